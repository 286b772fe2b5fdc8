import numpy as np
import polars as pl
from playwright.sync_api import expect

import anyshot
from tests.page.waiting import settle


def test_an_audit_by_keyboard_is_scored_before_it_teaches(blobs, show, violations):
    before = blobs.predictions()["label"]
    page = show(blobs, "trust")
    page.get_by_label("Samples to audit").fill("23")
    page.get_by_role("button", name="Audit 23 samples").dblclick()
    expect(page.get_by_role("figure", name="Sample to audit")).to_be_visible()
    assert violations(page) == []
    rows = [question.row for question in blobs.audits.questions()]
    # A wrong answer is undone before the page can have heard of either.
    page.keyboard.press(str((rows[0] + 1) % 4 + 1))
    page.keyboard.press("Backspace")
    settle(page)
    for row in rows:
        page.keyboard.press(str(row % 4 + 1))
    expect(page.get_by_text("23 of 23")).to_be_visible()
    assert blobs.info().shots == 8

    page.get_by_role("button", name="Score the audit").dblclick()
    right = sum(before[row] == blobs.classes[row % 4] for row in rows)
    expect(page.get_by_text(f"{right} of 23 predictions")).to_be_visible()
    assert blobs.info().shots == 31
    blobs.delete_class("dog")
    moved = blobs.audits.results()[0].moved
    panel = page.get_by_role("region", name="Accuracy")
    expect(panel.get_by_role("note")).to_contain_text(f"Out of date. {moved} of ")
    expect(panel).not_to_contain_text("you can stop")
    blobs.undo()
    page.keyboard.press("h")
    expect(page.get_by_role("dialog").get_by_role("row")).to_have_count(5)
    assert violations(page) == []


def test_every_class_can_be_clicked_or_typed_in_an_audit(blobs, show):
    blobs.add_classes([f"kind {letter}" for letter in "abcdefghij"] + ["Pasture", "jungle"])
    blobs.audits.start(6)
    page = show(blobs, "trust")
    buttons = page.get_by_role("group", name="Classes to choose from").get_by_role("button")
    expect(buttons).to_have_count(16)
    buttons.filter(has_text="kind j").click()
    page.keyboard.type("Pasture\njungle\nunusual\n")
    page.keyboard.press("Delete")
    expect(page.get_by_text("5 of 6")).to_be_visible()
    answers = [question.answer for question in blobs.audits.questions()]
    assert answers == ["kind j", "Pasture", "jungle", "unusual", "none of these", None]

    blobs.delete_class("jungle")
    expect(buttons.filter(has_text="jungle")).to_have_count(0)
    expect(buttons.filter(has_text="unusual")).to_have_count(1)
    page.get_by_role("button", name="Score so far").click()
    expect(page.get_by_text("of 5 predictions")).to_be_visible()
    assert {"jungle", "unusual"} & {*blobs.classes} == {"unusual"}


def test_a_test_set_leads_to_a_promise_counts_and_a_comparison(tmp_path, show, violations):
    truth, rng = np.arange(600) % 3, np.random.default_rng(0)
    vectors = 2.4 * np.eye(3, 20)[truth] + rng.normal(size=(600, 20))
    table = pl.DataFrame({"vector": vectors, "site": rng.choice(["north", "south"], 600)})
    names = np.array(["fox", "owl", "hare"])[truth]
    project = anyshot.create(table, tmp_path / "p", labels=dict(enumerate(names[:9])))
    page = show(project, "trust")
    page.get_by_role("button", name="Automate").click()
    page.get_by_role("button", name="Begin a test set of 300").click()
    expect(page.get_by_role("heading", name="Test set")).to_be_visible()
    project.audits.answer_table({q.id: names[q.row] for q in project.audits.questions()})
    page.get_by_role("button", name="Score the audit").click()
    expect(page.get_by_role("button", name="Release the test set")).to_be_visible()
    project.label({sample: names[int(sample)] for sample in project.suggest(30)["id"]})

    page.get_by_label("at least").fill("85")
    share = project.audits.thresholds(0.85).share
    expect(
        page.get_by_text(f"{int(100 * share + 0.5)}% are labelled automatically")
    ).to_be_visible()
    expect(page.get_by_role("img", name="Trade-off plot")).to_be_visible()
    assert violations(page) == []
    with page.expect_download() as download:
        page.get_by_role("button", name="Export predictions").click()
    labels = pl.read_csv(download.value.path())["label"]
    assert labels.equals(project.predictions(precision=0.85)["label"])
    page.get_by_role("button", name="Recall").click()
    expect(page.get_by_text("are labelled fox")).to_be_visible()

    page.get_by_role("button", name="Counts").click()
    page.get_by_label("Count by").select_option(label="By site")
    _, _, _, low, high = project.counts("site").row(-1)
    expect(page.get_by_role("row").last).to_contain_text(f"{low} to {high}")
    assert violations(page) == []
    page.keyboard.press("h")
    gain = project.audits.steps()[0].to_now.change
    expect(page.get_by_role("dialog")).to_contain_text(f"to {100 * gain.high:+.1f})")


def test_several_labels_get_a_promise_that_waits_for_a_top_up(tmp_path, show, violations):
    true = np.arange(700)[:, None] >> np.arange(3) & 1 > 0
    vectors = 3.2 * true @ np.eye(3, 12) + np.random.default_rng(0).normal(size=(700, 12))
    lists = [np.array(["card", "loan", "refund"])[row].tolist() for row in true]
    labels = dict(enumerate(lists[:48]))
    project = anyshot.create(vectors[:600], tmp_path / "p", labels=labels, multilabel=True)
    project.audits.start(276, keep=True)
    project.audits.answer_table({q.id: lists[q.row] for q in project.audits.questions()})
    project.audits.finish()
    project.add(vectors[600:])
    page = show(project, "trust")
    expect(page.get_by_role("note").filter(has_text="later samples")).to_contain_text("50 answers")
    page.get_by_role("button", name="Automate").click()
    page.get_by_label("at least").fill("85")
    share = int(100 * project.audits.thresholds(0.85).share + 0.5)
    expect(page.get_by_text(f"{share}% of the predicted labels are given")).to_be_visible()
    expect(page.get_by_text("Nothing is assured of 100 samples")).to_be_visible()
    expect(page.get_by_role("img", name="Trade-off plot")).to_be_visible()
    assert violations(page) == []


def test_doubts_are_shown_and_settled(tmp_path, show, violations):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(5, 32))[np.arange(150) % 5] + rng.normal(0, 0.6, (150, 32))
    vectors[100:102] = vectors[100] + [[0], [0.01]]
    labels = {row: "abcd"[row % 5] for row in range(25) if row % 5 < 4} | {6: "d"}
    project = anyshot.create(vectors, tmp_path / "p", labels=labels)
    page = show(project, "trust")
    page.locator('[data-row="6"]').get_by_role("button", name="Relabel").click()
    expect(page.get_by_text("No shot looks mislabelled")).to_be_visible()

    def label_group(view, action, name):
        page.get_by_role("button", name=view).click()
        settle(page)
        page.get_by_role("button", name=action).first.click()
        page.keyboard.type(name)
        page.keyboard.press("Enter")
        expect(page.get_by_text(f"samples as {name}").first).to_be_visible()

    label_group("None of these", "Make a class", "new")
    label_group("Near-duplicates", "Label together", "a")
    assert violations(page) == []
    shots = dict(project.predictions().filter(labelled_by="person").select("id", "label").rows())
    assert (shots["6"], shots["100"], shots["101"]) == ("b", "a", "a")
    assert {int(sample) % 5 for sample, name in shots.items() if name == "new"} == {4}
