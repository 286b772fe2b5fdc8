from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import anyshot
from tests.page.label_page import shots
from tests.page.samples_page import label_selection, lasso, last_edit, on_screen, strip
from tests.page.waiting import expect_selection, settle, until

PIXEL = """(canvas, [x, y]) => {
    const box = canvas.getBoundingClientRect();
    return [...canvas.getContext("2d").getImageData(x - box.x, y - box.y, 1, 1).data];
}"""


@pytest.fixture
def page(blobs, show, refine):
    refine(blobs.map)
    page = show(blobs, "samples")
    expect(page.locator("[data-shot]")).to_have_count(8)
    return page


def loners(places, apart):
    distances = np.linalg.norm(places[:, None] - places, axis=2) + np.diag([np.inf] * len(places))
    return np.flatnonzero(distances.min(axis=1) > apart)


def ids(rows):
    return [str(row) for row in rows]


def test_the_map_shows_predictions_and_selects_what_is_pointed_at(page, blobs, violations):
    places, table = on_screen(page, blobs), blobs.predictions()
    canvas = page.get_by_role("application").locator("canvas").last
    colours = {"ant": "4275d6", "bee": "ee8a2b", "cat": "3ca951", "dog": "e0484b"}
    apart = loners(places, 11).tolist()
    for row in apart:
        colour = colours[table["label"][row]] if table["confidence"][row] >= 0.2 else "a4a9b3"
        drawn = canvas.evaluate(PIXEL, places[row].tolist())[:3]
        assert drawn == pytest.approx(list(bytes.fromhex(colour)), abs=4)
    assert len(apart) > 10
    boxes = [label.bounding_box() for label in page.locator("[data-shot]").all()]
    corners = np.array([[box["x"], box["y"]] for box in boxes])
    gaps = np.abs(corners[:, None] - corners).max(axis=2) + 1e3 * np.eye(8)
    assert gaps.min() >= boxes[0]["width"]

    page.locator("[data-shot='0']").click()
    covered = blobs.shots.coverage("0")
    expect(page.get_by_role("tooltip")).to_contain_text("Sample 0")
    expect(page.get_by_role("group", name="Coverage")).to_contain_text(
        f"covers {len(covered)} samples"
    )
    places = on_screen(page, blobs)
    alone = covered.filter(np.isin(covered["row"], loners(places, 8)))["row"]
    closest, farthest = (canvas.evaluate(PIXEL, places[row].tolist()) for row in alone[[0, -1]])
    assert sum(closest[:3]) < sum(farthest[:3])
    page.get_by_role("button", name="Select them").click()
    expect_selection(page, blobs, covered["id"].to_list())

    page.keyboard.press("Escape")
    page.get_by_role("button", name="sharp", exact=True).click()
    influence = blobs.learners.measure_influence("sharp")
    raised = np.flatnonzero(influence.change >= influence.threshold)
    page.get_by_role("button", name=f"surer of {len(raised)}").click()
    expect_selection(page, blobs, ids(raised))
    assert violations(page) == []

    # The edge runs through the widest gap, so that no sample is a matter of rounding.
    places = on_screen(page, blobs)
    xs = np.sort(places[:, 0])[40:200]
    xs = xs[xs >= places[:8, 0].min()]  # The lasso holds a shot.
    edge = xs[np.diff(xs).argmax()] + np.diff(xs).max() / 2
    (left, top), (_, bottom) = places.min(axis=0) - 4, places.max(axis=0) + 4
    lasso(page, [(left, bottom), (left, top), (edge, top), (edge, bottom)])
    inside = np.flatnonzero(places[:, 0] < edge)
    expect_selection(page, blobs, ids(inside))
    label_selection(page, "eel", replacing=True)
    assert blobs.samples.find(classes=["eel"], role="shot")["row"].to_list() == inside.tolist()

    for kind in ("PNG", "SVG"):
        page.get_by_role("button", name="Save the map").click()
        with page.expect_download() as saved:
            page.get_by_role("button", name=f"Save as {kind}").click()
        if kind == "PNG":
            assert len(Image.open(saved.value.path()).getcolors(1 << 24)) > 100
        else:
            texts = list(ElementTree.parse(saved.value.path()).getroot().itertext())
            assert "Unsure" in texts
            assert "data:font/woff2" in texts[0]


def test_finding_inspecting_and_suggesting(page, blobs, violations):
    page.keyboard.press("/")
    page.keyboard.type("23")
    expect_selection(page, blobs, [id for id in ids(range(240)) if "23" in id])
    page.get_by_role("searchbox", name="Search").fill("")
    page.get_by_role("button", name="Filter").click()
    page.get_by_role("checkbox", name="bee").check()
    page.get_by_role("button", name="Unlabelled").click()
    bees = blobs.predictions().filter(label="bee", labelled_by="model")["id"].to_list()
    expect_selection(page, blobs, bees)
    assert violations(page) == []
    page.keyboard.press("Escape")

    page.get_by_role("button", name="Suggest shots").click()
    strip(page).get_by_label("How many shots").fill("3")
    page.keyboard.press("Enter")
    advice = blobs.shots.recommend(3, bees)
    settle(page)
    cards = strip(page).locator(".item")
    expect(cards).to_have_count(3 + len(advice.remove))
    for card, change in zip(cards.all(), advice.add + advice.remove, strict=True):
        expect(card).to_have_accessible_name(f"Sample {change.id}")
        expect(card).to_contain_text(change.reason)
    cards.first.get_by_role("button", name="Confirm").click()
    expect(last_edit(page)).to_contain_text(f"sample {advice.add[0].id} as bee")
    strip(page).get_by_role("button", name="Accept all").click()
    expect(cards).to_have_count(0)
    kept = set(ids(range(8))) - {change.id for change in advice.remove}
    assert set(blobs.shots.by_coverage()["id"]) == kept | {change.id for change in advice.add}

    page.keyboard.press("f")
    page.get_by_role("button", name="Reset", exact=True).click()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Switch between light and dark").click()
    settle(page)
    page.locator("[data-shot]").first.dblclick()
    dialog = page.get_by_role("dialog", name="Sample")
    expect(dialog.get_by_role("table").locator("tbody tr")).to_have_count(3)
    sample = dialog.get_attribute("aria-label").removeprefix("Sample ")
    nearest = blobs.samples.evidence(sample).nearest_shots[0]
    expect(dialog.locator(".card").first).to_contain_text(f"{nearest.similarity:.2f} alike")
    assert violations(page) == []
    dialog.get_by_role("button", name="Find samples like this").click()
    until(page, lambda: blobs.selection == [sample, *blobs.samples.similar(sample)["id"]])


def test_a_large_pool_is_sampled_until_zoomed_in(tmp_path, show):
    np.save(tmp_path / "many.npy", np.random.default_rng(0).normal(size=(6_000, 4)))
    project = anyshot.create(tmp_path / "many.npy", project=tmp_path / "many.anyshot")
    page = show(project, "samples")
    sampled = page.get_by_text("More samples: zoom in")
    expect(sampled).to_be_visible()
    page.get_by_role("application").press("Enter")
    expect(strip(page)).to_contain_text("6,000 selected")
    page.keyboard.press("Escape")
    page.keyboard.type("++++")
    expect(sampled).to_be_hidden()
    page.keyboard.press("0")
    expect(sampled).to_be_visible()


def selected(page, n):
    expect(strip(page).get_by_role("button", name=f"{n} selected", exact=True)).to_be_visible()


def shown_classes(page):
    """The class on each card of the strip, by row."""
    settle(page)
    read = "all => all.map(card => [+card.dataset.row, card.querySelector('.chip').innerText])"
    return {row: name.strip() for row, name in strip(page).locator(".card").evaluate_all(read)}


def correct(page, row, name):
    """Relabel a card, whose class list must leave the card in sight."""
    card = strip(page).locator(f".card[data-row='{row}']")
    card.get_by_role("button", name="Label as").click()
    settle(page)
    own, menu = card.bounding_box(), card.get_by_role("dialog").bounding_box()
    assert menu["x"] >= own["x"] + own["width"] or menu["x"] + menu["width"] <= own["x"]
    page.keyboard.type(f"{name}\n")
    expect(last_edit(page)).to_contain_text(f"sample {row} as {name}")


def test_a_selection_is_what_it_says_and_a_bulk_edit_asks_first(blobs, show, violations):
    blobs.set_aside(["21", "100"])
    page = show(blobs, "samples")
    search = page.get_by_role("searchbox", name="Search")
    for text, n in [("23", 13), ("23x", 0), ("23", 13), ("", 0)]:
        search.fill(text)
        selected(page, n)
        settle(page)
        expect(strip(page).get_by_role("button", name="Label all")).to_have_count(min(n, 1))

    table = blobs.predictions()
    page.get_by_role("button", name="Classes", exact=True).click()
    for name in blobs.classes:
        page.get_by_role("region", name="Classes").get_by_role("button", name=name).first.click()
        expect_selection(page, blobs, table.filter(label=name)["id"].to_list())

    search.fill("1")
    ones = [id for id in ids(range(240)) if "1" in id]
    expect_selection(page, blobs, ones)
    strip(page).locator("[data-row='10'] .content").click()
    page.get_by_role("button", name="Find samples like this").click()
    alike = [id for id in blobs.samples.similar("10", 240)["id"] if id in ones]
    until(page, lambda: blobs.selection == ["10", *alike[:100]])

    search.fill("")
    search.fill("1")
    expect_selection(page, blobs, ones)
    strip(page).get_by_role("button", name="Label all").click()
    page.keyboard.type("ant\n")
    question = page.get_by_role("dialog", name=f"Label {len(ones)} samples as ant?")
    expect(question).to_contain_text("replace the label of 1 shot of bee")
    expect(question).to_contain_text("bring back 2 samples from junk")
    assert violations(page) == []
    assert blobs.info().shots == 8
    page.keyboard.press("Enter")
    expect(last_edit(page)).to_contain_text(f"Labelled {len(ones) - 3} samples as ant")
    assert (shots(blobs)[1], blobs.info().junk) == ("bee", 2)
    steps = len(blobs.history())
    for key in ["j", "Delete"]:
        page.keyboard.press(key)
        question = page.get_by_role("dialog")
        expect(question).to_contain_text(f"remove the label of {len(ones) - 2} shots")
        page.keyboard.press("Escape")
    settle(page)
    assert len(blobs.history()) == steps


def test_cards_keep_their_class_and_order_and_are_saved_as_shown(blobs, show):
    page = show(blobs, "samples")
    page.keyboard.press("g")
    search = page.get_by_role("searchbox", name="Search")
    search.fill("22")
    selected(page, 12)
    strip(page).get_by_role("button", name="More for the selection").click()
    page.get_by_role("button", name="List the least sure first").click()
    before = shown_classes(page)
    first, *_, late = before
    strip(page).get_by_role("button", name="Confirm", exact=True).first.dblclick()
    expect(last_edit(page)).to_contain_text(f"Labelled sample {first} as {before[first]}")
    assert list(shown_classes(page)) == list(before) != sorted(before)
    assert blobs.info().shots == 9

    def accept_after_the_model_changes(late, button):
        """Correct a late card, turn the model against the others, and accept them all."""
        before = shown_classes(page)
        pool = [row for row in before if row not in shots(blobs)]
        correct(page, late, "eel")
        others = [row for row in range(240) if row not in before and row not in shots(blobs)]
        blobs.assign(others[:120], "yak")
        expect(strip(page).get_by_role("button", name="Update")).to_be_visible()
        assert shown_classes(page).items() - {(late, "eel")} <= before.items()
        strip(page).get_by_role("button", name=button).dblclick()
        expect(last_edit(page)).to_contain_text(f"Labelled {len(pool) - 1} samples")
        settle(page)
        expect(last_edit(page)).to_contain_text("Labelled")
        assert {row: shots(blobs)[row] for row in pool} == {
            row: "eel" if row == late else before[row] for row in pool
        }
        blobs.restore(1)
        expect(page.get_by_label("Counts")).to_contain_text("8 shots")

    accept_after_the_model_changes(late, "Confirm all")

    page.get_by_role("button", name="Suggest shots").click()
    assert all("22" in str(row) or row < 8 for row in shown_classes(page))
    search.fill("x")
    expect(strip(page)).to_contain_text("Nothing to add")
    search.fill("5")
    suggested = [row for row in shown_classes(page) if row >= 8]
    assert len(suggested) == 10
    assert all("5" in str(row) for row in suggested)

    strip(page).get_by_role("button", name="Dismiss this suggestion").first.click()
    strip(page).get_by_role("button", name="Suggest again").click()
    again = [row for row in shown_classes(page) if row >= 8]
    assert len(again) == 10
    assert suggested[0] not in again
    assert blobs.history()[-1].summary == f"Skipped sample {suggested[0]}"
    accept_after_the_model_changes(again[-1], "Accept all")
