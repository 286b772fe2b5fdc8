import re

import numpy as np
from playwright.sync_api import expect

import anyshot
from tests.generated import photos
from tests.page.learners_page import cell, click_part, heading, panel
from tests.page.waiting import expect_selection, settle, until


def widths(bar, tone):
    """The drawn length of each part of a stacked bar, as a share of its cell."""
    path = bar.locator(f".{tone}")
    scale = path.evaluate("(path) => path.parentNode.viewBox.baseVal.width")
    boxes = re.findall(r"M\S+ ([\d.]+)h([\d.]+)v([\d.]+)", path.get_attribute("d"))
    drawn = {(top, thickness): float(size) / scale for top, size, thickness in boxes}
    return [drawn.get(place, 0) for place in (("0", "0.5"), ("0", "1"), ("0.5", "0.5"))]


def parts(tally, learner, label):
    return np.array([tally.learner_only, tally.both, tally.ensemble_only])[:, learner, label]


def test_bars_bins_and_weights(blobs, show, violations):
    view, page = blobs.learners, show(blobs, "samples")
    whole = view.matrix().tally
    scale = max(parts(whole, learner, 1).sum() for learner in range(3))
    expect(cell(page, "fair", "bee")).to_be_visible()
    assert np.allclose(widths(cell(page, "fair", "bee"), "pale"), parts(whole, 1, 1) / scale)

    # A click on a bar selects its samples, and they fill their share of the other bars.
    click_part(cell(page, "blurred", "bee"), "ensemble_only")
    chosen = view.find("blurred", "bee", "ensemble_only")
    expect_selection(page, blobs, chosen)
    expect(cell(page, "fair", "bee").locator(".solid")).not_to_have_attribute("d", "")
    solid = parts(view.tally(chosen), 1, 1) / scale
    assert np.allclose(widths(cell(page, "fair", "bee"), "solid"), solid)

    histogram = page.get_by_role("group", name="Confidence histogram")
    pairs = zip(whole.learner_bins[2][1], whole.ensemble_bins[1], strict=True)
    expect(histogram.get_by_role("button")).to_have_text([str(n) for pair in pairs for n in pair])
    expect(histogram.locator(".base")).to_have_count(8)
    fullest = int(np.argmax(whole.ensemble_bins[1]))
    histogram.get_by_role("button").nth(2 * fullest + 1).click()
    expect_selection(page, blobs, view.find([], "bee", "ensemble", fullest))
    assert violations(page) == []

    said = page.get_by_role("status", name="Weight", exact=True)
    click_part(cell(page, "sharp", "ant"), "both")
    expect_selection(page, blobs, view.find("sharp", "ant", "both"))
    page.get_by_role("button", name="Raise").click()
    expect(said).to_contain_text("No higher weight of sharp would help")

    page.get_by_role("button", name="differences of fair").click()
    expect_selection(page, blobs, view.find("fair"))
    page.get_by_role("button", name="fair", exact=True).click()
    page.get_by_role("button", name="Raise").click()
    expect(said).to_contain_text(re.compile(r"Raised fair from 1 to .* selected samples changed"))
    assert view.table()["weight"][1] > 1

    page.get_by_label("Your weight").fill("2.5")
    page.keyboard.press("Enter")
    expect(heading(page, "rowheader", "fair")).to_contain_text("×2.5")  # noqa: RUF001
    page.get_by_label("Your weight").fill("5000")
    page.keyboard.press("Enter")
    expect(page.get_by_text("A weight runs from 0 to 1,000")).to_be_visible()
    expect(page.get_by_label("Your weight")).to_have_value("2.5")
    page.get_by_role("button", name="Reset the weight").click()
    expect(page.get_by_label("Your weight")).to_have_value("1")

    for name in ("sharp", "fair", "blurred"):
        page.get_by_role("switch", name=f"Use {name}").click()
    expect(page.get_by_text("At least one learner must stay on")).to_be_visible()
    expect(page.get_by_role("switch", name="Use blurred")).to_be_checked()
    assert view.table()["on"].to_list() == [False, False, True]

    advice = view.recommend()
    page.get_by_role("button", name="Suggest learners").click()
    dialog = page.get_by_role("dialog", name="Suggested learners")
    expect(dialog.get_by_role("list", name="Switch on")).to_contain_text("sharp")
    expect(dialog.get_by_role("row", name="Diversity")).to_contain_text(
        f"{advice.every.diversity:.2f}"
    )
    assert violations(page) == []
    dialog.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("switch", name="Use sharp")).to_be_checked()
    assert view.recommend().present == advice.proposed

    blobs.label({"9": "bee"})
    expect(panel(page)).to_contain_text("The shots changed")


def test_clusters_are_arranged_by_pointer_and_keyboard_and_saved(blobs, show, violations):
    page = show(blobs, "samples")

    def members(axis):
        return [list(cluster.members) for cluster in blobs.learners.clusters(axis)]

    heading(page, "columnheader", "cat").drag_to(heading(page, "columnheader", "ant"))
    expect(cell(page, "sharp", "ant and cat")).to_be_visible()
    assert members("classes") == [["ant", "cat"], ["bee"], ["dog"]]
    ant, _, cat, _ = blobs.learners.matrix().classes
    mean = np.average([ant.confidence, cat.confidence], weights=[ant.predicted, cat.predicted])
    figures = page.get_by_role("row", name="mean confidence").get_by_role("gridcell")
    expect(figures.first).to_have_text(f"{mean:.2f}")

    page.get_by_role("button", name="ant, cat", exact=True).dblclick()
    expect(page.get_by_role("button", name="Collapse ant")).to_be_visible()
    settle(page)
    heading(page, "columnheader", "cat").hover()
    page.mouse.down()
    heading(page, "columnheader", "dog").hover()
    page.get_by_text("Drop here").hover()
    page.get_by_text("Drop here").hover(position={"x": 20, "y": 20})
    page.mouse.up()
    expect(page.get_by_role("button", name="Collapse ant")).to_have_count(0)
    assert members("classes") == [["ant"], ["cat"], ["bee"], ["dog"]]

    page.get_by_role("switch", name="Use blurred").focus()
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    menu = page.get_by_role("dialog", name="Arrange blurred")
    assert violations(page) == []
    menu.get_by_role("button", name="sharp").press("Enter")
    settle(page)
    expect(page.get_by_role("button", name="Arrange blurred")).to_be_focused()
    page.get_by_role("button", name="Collapse sharp and blurred").press("Enter")
    expect(cell(page, "sharp and blurred", "ant")).to_be_visible()
    assert ["sharp", "blurred"] in members("learners")

    # A collapsed row's numbers are those of the samples that they select.
    differing = blobs.learners.find(["sharp", "blurred"])
    page.get_by_role("button", name=f"{len(differing)} differences of sharp and blurred").click()
    expect_selection(page, blobs, differing)
    cell(page, "sharp and blurred", "ant").press("Enter")
    only = blobs.learners.find(["sharp", "blurred"], "ant", "learner_only")
    part = page.get_by_role("button", name="Learner only")
    expect(part).to_have_text(re.compile(f"{len(only)} selected of\\s+{len(only)}$"))
    part.click()
    expect_selection(page, blobs, only)

    cell(page, "fair", "ant").focus()
    for key in ("End", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(cell(page, "fair", "bee")).to_have_attribute("aria-selected", "true")
    page.keyboard.press("Shift+Tab")
    expect(page.get_by_role("button", name="How to read this view")).to_be_focused()
    page.keyboard.press("Tab")
    expect(cell(page, "fair", "bee")).to_be_focused()

    page.get_by_role("button", name="Arrange dog").press("Enter")
    page.get_by_role("button", name="Hide Predictions").click()
    expect(heading(page, "columnheader", "dog")).to_have_count(0)
    for key, collapsed in (("Control+z", 0), ("Control+Shift+z", 1)):
        page.keyboard.press(key)
        expect(cell(page, "sharp and blurred", "cat")).to_have_count(collapsed)
        expect(heading(page, "columnheader", "dog")).to_have_count(0)
    settle(page)
    page.reload()
    expect(cell(page, "sharp and blurred", "cat")).to_be_visible()
    page.get_by_role("group", name="Hidden clusters").get_by_role("button", name="dog").click()
    expect(cell(page, "fair", "dog")).to_be_visible()


def test_a_learner_of_many_shows_its_influence_and_stays_in_reach(tmp_path, show):
    rng, truth = np.random.default_rng(0), np.arange(200) % 20
    features = {
        f"features/l{k}": 2 * np.eye(20)[truth] + rng.normal(size=(200, 20)) for k in range(16)
    }
    labels = np.where(np.arange(200) < 40, truth, -1)
    np.savez(tmp_path / "s.npz", classes=np.arange(20).astype(str), labels=labels, **features)
    project = anyshot.create(tmp_path / "s.npz", tmp_path / "p", method="paper")
    page, last = show(project, "samples"), project.learners.clusters("learners")[-1].members[-1]
    page.get_by_role("button", name=last, exact=True).click()
    influence = project.learners.measure_influence(last)
    raised = np.flatnonzero(influence.change >= influence.threshold)
    page.get_by_role("button", name=f"surer of {len(raised)}").click()
    expect_selection(page, project, [str(row) for row in raised])
    page.get_by_role("button", name=f"changes {len(influence.decided)}").click()
    expect_selection(page, project, influence.decided["id"].to_list())

    # The pointer, unlike a locator, does not scroll to what is covered.
    switch = page.get_by_role("switch", name=f"Use {last}", exact=True)
    box = switch.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.get_by_text(f"{len(influence.decided)} predictions changed")).to_be_visible()


def test_late_answers_leave_alone_what_the_user_has_done_since(blobs, show):
    page = show(blobs, "samples")

    def hold(path, act):
        """Do something, and give the function that lets the request it causes go on."""
        held = []
        page.route(f"**/api/{path}", lambda route: held.append(route), times=1)
        act()
        until(page, lambda: held)
        return lambda: (held[0].continue_(), settle(page))

    release = hold("learners/find", page.get_by_role("button", name="differences of fair").click)
    page.get_by_role("application", name="Map").press("Enter")
    release()
    assert len(blobs.selection) == 240

    page.get_by_role("button", name="fair", exact=True).click()
    weight = page.get_by_label("Your weight")
    release = hold("learners", lambda: blobs.learners.set_weight("fair", 2))
    weight.fill("3")
    release()
    expect(weight).to_have_value("3")

    release = hold("learners/weight", lambda: weight.press("Enter"))
    page.get_by_role("button", name="Raise").click()
    switch = page.get_by_role("switch", name="Use sharp")
    switch.click()
    expect(switch).not_to_be_checked()
    assert blobs.learners.table()["weight"].to_list() == [1, 2, 1]
    may_leave = "dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    assert not page.evaluate(may_leave)
    release()
    assert page.evaluate(may_leave)
    assert blobs.learners.table()["on"].to_list() == [False, True, True]


def test_from_no_shots_to_new_learners_and_a_comparison(tmp_path, show, violations):
    folder = photos(tmp_path / "photos")
    project = anyshot.create(folder, tmp_path / "p", labels="none", encoder="hog")
    page = show(project, "samples")
    expect(panel(page)).to_contain_text("Nothing to compare yet")
    assert violations(page) == []
    project.label({f"{name}/shot.png": name for name in ("red", "green", "blue")})

    page.get_by_role("button", name="Add learners").click()
    page.get_by_role("button", name="colour", exact=True).click()
    page.get_by_role("button", name="Add encoder").click()
    expect(cell(page, "colour", "red")).to_be_visible()
    expect(page.get_by_role("dialog", name="Add learners")).to_be_hidden()

    page.get_by_role("button", name="Add learners").click()
    dialog = page.get_by_role("dialog", name="Add learners")
    for rows in (17, 18):
        np.save(tmp_path / "mine.npy", np.random.default_rng(0).normal(size=(rows, 4)))
        dialog.locator("input[type=file]").set_input_files(tmp_path / "mine.npy")
        if rows == 17:
            expect(dialog.get_by_role("alert")).to_contain_text("17 rows and the project 18")
            assert violations(page) == []
    expect(cell(page, "mine", "red")).to_be_visible()

    page.get_by_role("button", name="Compare two learners").click()
    settle(page)
    dialog = page.get_by_role("dialog", name="Compare two learners")
    pair = project.learners.compare("colour", "mine")
    dialog.get_by_role("gridcell", name=f"colour and mine disagree on {pair.different} ").click()
    expect(dialog.get_by_role("status")).to_contain_text(f"on {pair.different} of 15 samples")
    assert violations(page) == []
    dialog.get_by_role("button", name="colour calls red and mine does not").click()
    only = project.learners.find("colour", "red", "learner_only", against="mine")
    expect_selection(page, project, only)
