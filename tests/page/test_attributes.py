"""The Attributes view in Chromium."""

import re

import polars as pl
import pytest
from playwright.sync_api import expect

import anyshot
from tests.generated import TRAITS, creatures
from tests.page.samples_page import last_edit
from tests.page.waiting import settle

PASTE = """(input, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def control(page, attribute, which):
    return page.locator(f'[data-attribute="{attribute}"] [data-control={which}]')


def mark(page, name):
    return page.locator(f'g[data-class="{name}"]')


def listed_attributes(page):
    return page.locator("[data-attribute]").evaluate_all("all => all.map(e => e.dataset.attribute)")


def widths(parts):
    return parts.evaluate_all("all => all.map(e => parseFloat(e.style.width))")


def saved(page, summary):
    expect(last_edit(page)).to_contain_text(summary)


def weighed(page, view, weights):
    """Wait for these weights. Quick clicks are one steer, but a slow machine may make several."""
    expect(page.get_by_role("status", name="Retraining")).to_have_count(0)
    assert {name: weight for name, weight in view.weights().items() if weight != 1} == weights


def test_the_papers_case_study(data, show, tmp_path):
    project = anyshot.create(data / "awa.npz", tmp_path / "awa")
    view, page = project.attributes, show(project, "attributes")
    seen = ["moose", "ox", "deer"]

    # Step 1: a rectangle over moose, ox and deer, less the neighbours that it also takes in.
    boxes = [mark(page, name).bounding_box() for name in seen]
    page.mouse.move(min(b["x"] for b in boxes) - 2, min(b["y"] for b in boxes) - 2)
    page.mouse.down()
    page.mouse.move(*(max(b[axis] + b["width"] for b in boxes) for axis in "xy"), steps=3)
    page.mouse.up()
    brushed = page.locator("g[data-class]:has(circle.chosen)")
    names = set(brushed.evaluate_all("all => all.map(e => e.dataset.class)"))
    assert set(seen) <= names
    assert not page.locator("g[data-class] path.chosen").count()
    for name in names - set(seen):
        mark(page, name).click()
    bars = view.errors(seen)
    expect(page.get_by_text(f"{bars.errors:,} of {bars.shots:,} shots")).to_be_visible()

    # Step 2: sheep and horse, sorted by under-prediction and then by their values.
    for name in ("horse", "sheep"):
        mark(page, name).click()
        settle(page)
    expect(page.get_by_role("region", name="Likely confusions")).to_contain_text("cow")
    page.get_by_label("Sort by").select_option("under")
    under = {
        name: sum(segment.under[k] for segment in bars.segments)
        for k, name in enumerate(bars.attributes)
    }
    assert listed_attributes(page)[:10] == sorted(under, key=under.get, reverse=True)[:10]
    page.get_by_label("Sort by").select_option("unseen")
    assert "hooves" in listed_attributes(page)[:10]
    page.get_by_label("Find attributes").fill("brown")
    table = view.table()
    brown = dict(table.select("class", "brown").iter_rows())
    layers = [100 * brown[name] / table["brown"].max() for name in ("horse", "sheep")]
    assert widths(page.locator("[data-attribute=brown] .layer")) == pytest.approx(layers, abs=0.01)
    control(page, "brown", "over").locator("span").first.hover()
    wrong = view.breakdown("brown", bars.segments[0].classes, over=True).predicted[0]
    first = page.get_by_role("list", name="Wrong classes").get_by_role("listitem").first
    expect(first).to_have_text(f"{wrong.name.replace('+', ' ')} {wrong.samples}")

    # Step 3: brown and tail go down to 0.6.
    before = project.evaluate(among="unseen")
    for attribute in ("brown", "tail"):
        page.get_by_label("Find attributes").fill(attribute)
        control(page, attribute, "name").click(click_count=4)
    weighed(page, view, {"brown": 0.6, "tail": 0.6})
    button(page, "All").click()
    answer = page.get_by_role("status", name="Verdict")
    expect(answer).to_contain_text("All weights")
    expect(answer).to_contain_text(view.verdict("start", ["sheep", "horse"]).outcome.capitalize())
    after = project.evaluate(among="unseen")
    sheep = [c.accuracy for e in (before, after) for c in e.classes if c.name == "sheep"]
    expect(answer).to_contain_text(f"{before.per_class:.1%} → {after.per_class:.1%}")
    expect(answer).to_contain_text("sheep {:.1%} → {:.1%}".format(*sheep))

    # A steer reorders the legend, which must not move the chart under the next click.
    button(page, "List").click()
    for name in ("horse", "deer", "cow", "pig", "buffalo"):
        page.get_by_role("checkbox", name=name, exact=True).press("Space")
    page.get_by_label("Find attributes").fill("")
    page.get_by_label("Sort by").select_option("both")
    settle(page)
    name = control(page, listed_attributes(page)[0], "name")
    box = name.bounding_box()
    for _ in range(2):
        name.click(click_count=2)
        settle(page)
        assert name.bounding_box() == box


def test_diagnosing_and_steering_by_keyboard(show, violations, tmp_path):
    project = anyshot.create(creatures(tmp_path / "s.npz"), tmp_path / "p")
    view, page = project.attributes, show(project, "attributes")
    button(page, "List").click()
    for name in ("c1", "c4", "c9", "c10", "c11"):
        page.get_by_role("checkbox", name=name, exact=True).press("Space")
    expect(page.get_by_text("of c1 and c4")).to_be_visible()
    settle(page)
    expect(control(page, "size", "over").locator("span")).to_have_count(2)
    expect(page.locator("[data-attribute=size] .layer")).to_have_count(3)
    bars = view.errors(["c1", "c4"])
    drawn = [w for name in TRAITS for w in widths(control(page, name, "over").locator("span"))]
    scores = [segment.over[k] for k in range(len(TRAITS)) for segment in bars.segments]
    assert drawn == pytest.approx([s * max(drawn) / max(scores) for s in scores], abs=0.01)

    order = listed_attributes(page)
    control(page, order[0], "over").press("Enter")
    shot = view.breakdown(order[0], ["c1", "c4"], over=True).samples[0]
    card = page.get_by_role("region", name="Breakdown").locator("[data-row]").first
    expect(card).to_have_attribute("data-row", str(shot.row))
    card.get_by_role("button").press("Enter")
    gap = view.explain(shot.id, shot.predicted, shot.label).gap
    expect(page.get_by_role("row", name="Lead of")).to_contain_text(f"{gap:+.2f}")
    assert violations(page) == []
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)

    control(page, order[0], "name").press("ArrowDown")
    for key in "---+":
        page.keyboard.press(key)
    weighed(page, view, {order[1]: 0.8})
    control(page, order[0], "weight").fill("0")
    page.keyboard.press("Enter")
    saved(page, f"{order[0]} to 0")
    expect(page.get_by_role("status", name="Verdict")).to_contain_text(f"weight of {order[0]} to 0")
    assert violations(page) == []
    assert listed_attributes(page) == order
    page.get_by_role("button", name="Sort again").click()
    assert listed_attributes(page)[-1] == order[0]
    page.keyboard.press("Control+z")
    expect(control(page, order[0], "weight")).to_have_value("1")
    # An undo comes after the steer before it, even in the pause before that is sent.
    control(page, order[2], "name").press("-")
    page.keyboard.press("Control+z")
    saved(page, f"Undid: Set the weight of {order[2]} to 0.9")
    page.get_by_role("button", name="Reset").click()
    expect(control(page, order[1], "weight")).to_have_value("1")

    page.get_by_role("button", name="Group attributes").click()
    control(page, "colour::*", "name").click()
    saved(page, "Set 2 weights to 0.9")
    assert {k for k, w in view.weights().items() if w == 0.9} == {"colour::red", "colour::blue"}
    button(page, "Suggest weights").click()
    expect(page.get_by_role("dialog")).to_contain_text("supports no steer")
    page.keyboard.press("Escape")

    page.get_by_role("navigation").get_by_text("Samples").click()
    settle(page)
    page.get_by_role("region", name="Samples strip").locator("[data-row] .content").first.dblclick()
    page.get_by_text("What its attributes say").click()
    sample = page.get_by_role("dialog").get_attribute("aria-label").removeprefix("Sample ")
    expect(page.get_by_role("row", name="Lead of")).to_contain_text(
        f"{view.explain(sample).gap:+.2f}"
    )


@pytest.mark.filterwarnings("ignore:Each word in")
def test_starting_uploading_editing_and_exporting_a_table(show, violations, tmp_path):
    source = creatures(tmp_path / "s.npz", n_classes=4, n_unseen=0, with_table=False)
    project = anyshot.create(source, tmp_path / "p")
    view, page = project.attributes, show(project, "attributes")
    button(page, "Start a table here").click()
    page.keyboard.type("<b>big</b>\nspotted")
    button(page, "Add").click()
    expect(page.get_by_role("note")).to_contain_text("at least 2 classes")
    page.get_by_label("<b>big</b> of c0").click()
    page.keyboard.type("yes\nno\n")
    expect(button(page, "Errors")).to_be_enabled()
    settle(page)
    assert view.table()["<b>big</b>"].to_list() == [1, 0, None, None]
    page.keyboard.type("large\n")
    saved(page, "is not a number")
    expect(page.get_by_label("<b>big</b> of c2")).to_have_value("")
    assert violations(page) == []

    file = tmp_path / "traits.csv"
    file.write_text("class,legs,colour\nc0,4,red\nc1,2,blue\nc2,0,red\nc3,6,blue\nyak,4,blue\n")
    button(page, "Replace").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Use every row").click()
    chooser.value.set_files(file)
    expect(page.get_by_label("legs of yak")).to_have_value("4")

    button(page, "Describe a class").click()
    dialog = page.get_by_role("dialog", name="Describe a class")
    page.keyboard.type("spider")
    dialog.get_by_label("Start from").select_option("c3")
    dialog.get_by_label("legs", exact=True).fill("8")
    page.keyboard.press("Tab")
    assert violations(page) == []
    button(dialog, "Add the class").click()
    expect(page.get_by_label("legs of spider")).to_have_value("8")

    button(page, "Download").click()
    with page.expect_download() as download:
        button(page, "CSV").click()
    assert pl.read_csv(download.value.path()).row(-1) == ("spider", 8, 1, 0)
    button(page, "Errors").click()
    likely = page.get_by_role("region", name="Likely confusions")
    expect(likely).to_contain_text(re.compile("spider may be taken for.*c3.*Told apart by legs"))


def test_the_table_saves_what_was_typed_and_nothing_else(show, tmp_path):
    project = anyshot.create(creatures(tmp_path / "s.npz", noise=0.4), tmp_path / "p")
    view = project.attributes
    view.add(["mass", "claws"])
    view.edit({"c0": {"mass": 2345}, "c1": {"mass": 12.3456}})
    view.describe("pickup_truck", {"mass": 5}, like="c3")
    page = show(project, "attributes")
    button(page, "Table").click()
    expect(page.get_by_role("note")).to_contain_text('No class has a value for "claws"')
    cell = page.get_by_label("mass of c1", exact=True)
    expect(page.get_by_label("mass of c0")).to_have_value("2345")
    expect(cell).to_have_value("12.3")
    cell.click()
    expect(cell).to_have_value("12.3456")
    steps = len(project.history())
    page.keyboard.type("7")
    page.keyboard.press("Escape")
    expect(cell).to_have_value("12.3456")
    page.keyboard.press("Tab")
    settle(page)
    assert len(project.history()) == steps

    cell.click()
    page.keyboard.type("yes\n")
    expect(cell).to_have_value("2345")
    page.keyboard.press("Control+z")
    expect(cell).to_have_value("12.3")
    assert view.table()["mass"][1] == 12.3456

    cell.evaluate(PASTE, "1\t2\t3\n")
    saved(page, "The block has 1 row and 3 columns")
    cell.evaluate(PASTE, "6,5\tyes\r\n\tno\r\n")
    saved(page, "Changed 4 attribute values")
    assert view.table().select("mass", "claws")[1:3].rows() == [(6.5, 1), (None, 0)]

    button(page, "Describe a class").click()
    dialog = page.get_by_role("dialog", name="Describe a class")
    page.keyboard.type("pickup truck")
    expect(dialog).to_contain_text("exists already")
    dialog.get_by_label("Name").fill("C1")
    dialog.get_by_label("claws", exact=True).fill("no")
    dialog.get_by_label("Find attributes").press("Enter")
    button(dialog, "Add the class").click()
    expect(dialog.get_by_role("alert")).to_contain_text('There is already a class "c1"')
    expect(dialog.get_by_label("claws", exact=True)).to_have_value("no")
    dialog.get_by_label("Name").fill("c9")
    dialog.get_by_label("Start from").select_option("c10")
    dialog.get_by_label("Find attributes").press("Enter")
    button(dialog, "Change the class").click()
    expect(dialog).to_have_count(0)
    assert len(project.history()) == steps + 2

    button(page, "Errors").click()
    answer = page.get_by_role("status", name="Verdict")
    expect(answer).to_contain_text("Cannot be judged")
    expect(answer).to_contain_text(f"c9 is predicted for {view.verdict().moved[0].after} sample")
    button(page, "Table").click()
    button(page, "pickup_truck").click()
    button(page.get_by_role("dialog"), "Delete").click()
    expect(page.get_by_label("mass of pickup_truck")).to_have_count(0)
