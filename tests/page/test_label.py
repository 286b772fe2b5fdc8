import math
import threading

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect

import anyshot
from anyshot.project import workspace
from anyshot.project.fitting import ensemble
from tests.page.label_page import card_rows, in_view, shots
from tests.page.samples_page import last_edit
from tests.page.waiting import settle, until

MARKUP = "<img src=x onerror=alert(1)>"


def test_labels_given_by_keyboard_outlast_the_server(blobs, serve, visit):
    expected = shots(blobs)
    server = serve(blobs.path)
    page = visit(server.url, "label")
    names = page.get_by_role("list", name="Likeliest classes").locator(".name")
    for place, key in enumerate(["Enter", "2", "3"]):
        row = in_view(page)
        expected[row] = names.nth(place).inner_text().strip()
        page.keyboard.press(key)
        expect(last_edit(page)).to_contain_text(f"Labelled sample {row} as {expected[row]}")
        settle(page)
        changed = blobs.history()[-1].effect.changed
        expect(last_edit(page)).to_contain_text(f"{changed} prediction")
    page.keyboard.press("Control+z")
    del expected[row]
    expect(page.get_by_label("Counts")).to_contain_text("10 shots")
    assert in_view(page) == row

    server.kill()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.keyboard.press("1")
    expect(last_edit(page)).to_contain_text("Not saved")
    expect(page.get_by_text("1 decision not saved")).to_be_visible()
    page.keyboard.press("Backspace")
    expect(page.get_by_role("region", name="Just decided").locator(".card")).to_have_count(2)
    assert in_view(page) == row

    page = visit(serve(blobs.path).url, "label")
    expect(page.get_by_label("Counts")).to_contain_text("10 shots")
    assert shots(blobs) == expected
    page.get_by_role("button", name="Redo").click()
    page.get_by_role("button", name="Redo that edit").click()
    expect(page.get_by_label("Counts")).to_contain_text("11 shots")


def test_labelling_goes_on_while_the_model_is_fitted(blobs, show, monkeypatch, violations):
    page = show(blobs, "label")
    expected, fit_model, go_on = shots(blobs), workspace.fit_model, threading.Event()
    monkeypatch.setattr(ensemble, "QUICK_VALUES", 0)
    monkeypatch.setattr(workspace, "fit_model", lambda *given: go_on.wait(60) and fit_model(*given))
    first = page.get_by_role("list", name="Likeliest classes").locator(".name").first
    for _ in range(20):
        row = in_view(page)
        expected[row] = first.inner_text().strip()
        page.keyboard.press("Enter")
    page.keyboard.press("Backspace")
    del expected[row]
    expect(last_edit(page)).to_contain_text("Undid")
    assert in_view(page) == row
    assert len(blobs.history()) == 21
    expect(page.get_by_label("Updating predictions")).to_be_attached()
    expect(page.get_by_label("Counts")).to_contain_text("8 shots")

    go_on.set()
    expect(page.get_by_label("Updating predictions")).to_have_count(0)
    expect(page.get_by_label("Counts")).to_contain_text("27 shots")
    assert (in_view(page), shots(blobs)) == (row, expected)

    page.route("**/api/labels", lambda route: route.abort(), times=1)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("1 decision not saved")
    assert violations(page) == []
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_label("Counts")).to_contain_text("28 shots")
    assert row in shots(blobs)


def test_a_long_list_of_classes_grows_as_it_is_scrolled(blobs, show):
    blobs.add_classes([f"kind {number}" for number in range(250)])
    page = show(blobs, "label")
    lines = page.get_by_role("region", name="Classes").get_by_role("listitem")
    for drawn in (100, 200):
        expect(lines).to_have_count(drawn)
        lines.last.scroll_into_view_if_needed()
    expect(lines.last).to_contain_text("kind 249")
    page.get_by_label("Find in the classes").fill("kind 240")
    expect(lines).to_have_count(1)


def test_classes_are_named_on_the_way_and_text_stays_text(tmp_path, show, violations):
    random = np.random.default_rng(0)
    features = random.normal(size=(90, 6)) + 4 * np.eye(6)[np.arange(90) % 3]
    texts = [f"{MARKUP} {row}" for row in range(90)]
    np.savez(tmp_path / "bare.npz", **{"features/only": features}, texts=texts)
    project = anyshot.create(tmp_path / "bare.npz", project=tmp_path / "bare.anyshot")
    page = show(project)

    given = {}
    for name in [MARKUP, "second", "Second"]:
        row = in_view(page)
        expect(page.get_by_role("figure")).to_contain_text(texts[row])
        page.keyboard.type(name)
        page.keyboard.press("Enter")
        given[row] = "second" if name == "Second" else name
        expect(last_edit(page)).to_contain_text(f"sample {row} as {given[row]}")
    assert shots(project) == given
    expect(page.get_by_role("region", name="Up next")).not_to_contain_text("No prediction")
    for key, summary in [("ArrowRight", "Skipped"), ("Alt+j", "Set aside")]:
        row = in_view(page)
        page.keyboard.press(key)
        expect(last_edit(page)).to_contain_text(f"{summary} sample {row}")
    assert in_view(page) != row
    assert (project.info().passed_over, project.info().junk) == (1, 1)
    expect(page.locator("main img")).to_have_count(0)
    assert violations(page) == []

    predicted = project.predictions().with_row_index().filter(labelled_by="model", label=MARKUP)
    page.keyboard.press("Alt+g")
    rows = card_rows(page)
    assert set(rows) <= set(predicted["index"])
    assert predicted.filter(pl.col("index") == rows[0])["confidence"][0] == max(
        predicted["confidence"]
    )
    for key in ["ArrowRight", "ArrowRight", "Space", "Enter"]:
        page.keyboard.press(key)
    expect(last_edit(page)).to_contain_text(f"Labelled {len(rows) - 1} samples")
    assert shots(project) == given | dict.fromkeys([rows[0], *rows[2:]], MARKUP)
    assert violations(page) == []


@pytest.mark.filterwarnings("ignore:.*looks like a typo")
def test_a_typed_name_is_only_ever_a_name_and_no_key_is_lost(tmp_path, show):
    vectors = np.random.default_rng(0).normal(size=(60, 6))
    project = anyshot.create(vectors, project=tmp_path / "bare.anyshot")
    page = show(project)
    in_view(page)

    # Typed blind, without a pause, so that most keys fall between two samples.
    names = ["woman", "fox", "Industrial", "Pasture", "sheep", "man", "unhewn jug", "FOX", "3d"]
    page.keyboard.type("\n".join(names[:-1]) + "\n/3d\n")
    expect(page.get_by_label("Counts")).to_contain_text("9 shots")
    saved = [edit.summary.partition(" as ")[2] for edit in project.history()[1:]]
    assert saved == [name.replace("FOX", "fox") for name in names]

    # The start of a name may be short for it or a new one, so Enter alone saves neither.
    page.keyboard.type("she\n")
    expect(page.get_by_role("option", selected=True)).to_contain_text("sheep")
    page.keyboard.press("Shift+Enter")
    expect(last_edit(page)).to_contain_text("as she")
    page.keyboard.type("past\n\n")
    expect(last_edit(page)).to_contain_text("as Pasture")
    page.keyboard.type("3d\n")
    expect(last_edit(page)).to_contain_text("as 3d")

    # A correction goes to the sample that was taken back, however quickly it is typed.
    row = in_view(page)
    page.keyboard.type("fox\n")
    page.keyboard.press("Backspace")
    page.keyboard.type("man\n")
    expect(last_edit(page)).to_contain_text(f"sample {row} as man")
    for key in ["Enter", "2", "ArrowRight", "Delete"]:
        page.keyboard.press(key)
    expect(last_edit(page)).to_contain_text("as junk")
    info = project.info()
    assert (info.shots, info.passed_over, info.junk) == (15, 1, 1)

    in_view(page)
    page.get_by_role("list", name="Likeliest classes").get_by_role("button").first.dblclick()
    expect(page.get_by_label("Counts")).to_contain_text("16 shots")
    settle(page)
    assert project.info().shots == 16

    # With no sample left, the letters of a name are still no shortcuts, and label nothing later.
    project.skip([str(row) for row in range(60)])
    page.reload()
    expect(page.get_by_text("Nothing is left to label")).to_be_visible()
    page.keyboard.type("jug\n")
    page.get_by_role("button", name="Bring back").click()
    in_view(page)
    settle(page)
    assert (project.info().shots, project.info().junk) == (16, 1)


def test_many_at_once_counts_truly_keeps_still_and_goes_back(blobs, show):
    page = show(blobs, "label")
    page.keyboard.press("Alt+g")
    page.keyboard.press("n")
    footer = page.locator(".foot.toolbar")
    bees = blobs.info().classes[1].predicted
    first = card_rows(page)
    expect(footer).to_contain_text(f"{bees - len(first)} more after this page")
    page.get_by_role("checkbox").first.click()

    # The rename waits behind another edit until after its dialog has been closed.
    held = []
    page.route("**/api/method", lambda route: held.append(route), times=1)
    page.get_by_role("button", name="Auto").click()
    page.get_by_role("button", name="Edit bee").click()
    page.get_by_label("Name", exact=True).fill("wasp")
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    until(page, lambda: held)
    held[0].continue_()
    expect(last_edit(page)).to_contain_text("Renamed bee to wasp")
    assert card_rows(page) == first
    expect(page.get_by_role("checkbox", checked=False)).to_have_count(1)

    page.keyboard.type("s" * math.ceil(bees / len(first)))
    expect(page.get_by_text(f"You passed over {bees} samples")).to_be_visible()
    page.keyboard.type("b" * math.ceil(bees / len(first)))
    assert card_rows(page) == first

    page.get_by_role("button", name="Confirm").dblclick()
    expect(last_edit(page)).to_contain_text(f"Labelled {len(first) - 1} samples as wasp")
    assert not set(card_rows(page)) & set(first)
    assert blobs.info().shots == 8 + len(first) - 1
    page.keyboard.press("u")
    expect(last_edit(page)).to_contain_text("Undid")
    assert card_rows(page) == first

    blobs.merge_classes("cat", "wasp")
    info = blobs.info()
    expect(page.get_by_label("Counts")).to_contain_text("3 classes")
    assert card_rows(page) == first
    strayed = sum(blobs.predictions()["label"][row] != "wasp" for row in first)
    ahead = info.classes[1].predicted - len(first) + strayed
    expect(footer).to_contain_text(f"{ahead} more after this page")


def test_long_texts_can_be_read_and_digits_are_on_their_own_keys(tmp_path, show):
    random = np.random.default_rng(0)
    texts = [
        f"{row} " + "some words of a long complaint " * (8 + 90 * (row == 7)) for row in range(30)
    ]
    np.savez(
        tmp_path / "long.npz",
        **{"features/only": random.normal(size=(30, 4)) + 4 * np.eye(4)[np.arange(30) % 3]},
        texts=texts,
        classes=["seven", "zero", "other"],
        labels=np.where(np.arange(30) < 3, np.arange(30), -1),
    )
    page = show(anyshot.create(tmp_path / "long.npz", project=tmp_path / "long.anyshot"), "label")
    for key, name in [("7", "seven"), ("0", "zero"), ("1", "other")]:
        row = in_view(page)
        page.keyboard.press(key)
        expect(last_edit(page)).to_contain_text(f"sample {row} as {name}")

    page.get_by_role("button", name="Many at once").click()
    rows = card_rows(page)
    cut = "all => all.filter(text => text.scrollHeight > text.clientHeight + 1).length"
    assert page.locator(".card:not([data-row='7']) .excerpt").evaluate_all(cut) == 0
    page.keyboard.press("ArrowRight")
    page.keyboard.press("w")
    expect(page.get_by_role("dialog")).to_contain_text(texts[rows[0]].strip())


@pytest.mark.filterwarnings("ignore::anyshot.errors.AnyshotWarning")
def test_labels_are_imported_and_a_changed_source_is_told_of(tmp_path, show, violations):
    source, file = tmp_path / "pets.csv", tmp_path / "labels.csv"
    names = ["kitten", "puppy"] * 10
    table = pl.DataFrame(
        {
            "id": [f"p{row}" for row in range(20)],
            "text": [f"a {name} aged {row}" for row, name in enumerate(names)],
        }
    )
    table.write_csv(source)
    labels = {f"p{row}": names[row] for row in range(6)}
    anyshot.create(source, project=tmp_path / "p", encoder="tfidf", labels=labels)
    table.with_columns(pl.col("text").replace("a kitten aged 2", "a newt")).write_csv(source)
    project = anyshot.open(tmp_path / "p")
    page = show(project, "label")

    banner = page.get_by_role("region", name="Changes in the source")
    expect(banner).to_contain_text(project.info().changes[0])
    assert violations(page) == []
    banner.get_by_role("button", name="Dismiss").click()
    expect(banner).to_have_count(0)
    assert project.info().changes == ()

    def upload(content):
        file.write_text(content, encoding="utf-8")
        with page.expect_file_chooser() as chooser:
            dialog.get_by_role("button", name="Choose").click()
        chooser.value.set_files(file)

    before = shots(project)
    page.get_by_role("button", name="Import labels").click()
    dialog = page.get_by_role("dialog", name="Import labels")
    upload("id,label\np10,kitten\nq99,puppy\n")
    expect(dialog.get_by_role("alert")).to_contain_text("Not saved. labels.csv")
    assert shots(project) == before
    upload("id,label\np10,kitten\np0,puppy\np12,kiten\n")
    expect(dialog).to_contain_text("labels.csv added 2 labels, replaced 1 and removed 0")
    expect(dialog).to_contain_text("New classes: kiten")
    expect(dialog.get_by_role("alert")).to_have_count(0)
    assert shots(project) == before | {10: "kitten", 0: "puppy", 12: "kiten"}
    dialog.get_by_role("button", name="Undo the import").click()
    expect(dialog).to_have_count(0)
    assert shots(project) == before

    page.keyboard.type("kitetn\n")
    expect(last_edit(page)).to_contain_text('"kitten"')
