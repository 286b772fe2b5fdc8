"""The attributes guide in Chromium: from a field guide and no labels to a judged steer."""

import polars as pl
from playwright.sync_api import expect

import anyshot
from tests.field_guide import birds
from tests.page.samples_page import last_edit
from tests.page.waiting import settle


def test_the_guide(data, show, violations, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    birds(data, per_class=8)
    truth = dict(pl.read_csv("truth.csv").iter_rows())
    # Under code names, all that is right comes from the attributes' words.
    codes = {name: f"species {number}" for number, name in enumerate(sorted({*truth.values()}))}
    project = anyshot.create(
        "birds",
        attributes=pl.read_csv("traits.csv").with_columns(pl.col("class").replace(codes)),
        truth={photo: codes[name] for photo, name in truth.items()},
        encoder="google/siglip-base-patch16-224",
    )
    assert project.evaluate().per_class > 0.85
    view, page = project.attributes, show(project, "attributes")
    photos = project.predictions()["id"]
    most, verdict = page.get_by_role("region", name="Seen most in"), page.get_by_label("Verdict")

    def choose(attribute):
        page.locator(f'[data-reading="{attribute}"]').click()
        settle(page)

    def cards():
        return most.locator("[data-row]").evaluate_all("all => all.map(e => +e.dataset.row)")

    def leading(n):
        return {truth[photos[row]] for row in cards()[:n]}

    choose("colour::red")
    assert leading(6) == {"Scarlet Tanager"}
    assert not violations(page)

    choose("wf")
    expect(page.get_by_text("Its name is only a code")).to_be_visible()
    page.get_by_label("Look for").fill("webbed feet")
    page.get_by_label("Look for").press("Enter")
    expect(verdict).to_contain_text("Cannot be judged")
    settle(page)
    assert leading(6) <= {"Ivory Gull", "Brown Pelican"}

    # The cards stay where they are, so that quick answers land on the photos that were meant.
    before = cards()
    for place, answer in [(0, "Yes"), (-1, "No"), (-2, "No")]:
        most.get_by_role("button", name=answer, exact=True).nth(place).click()
    expect(page.get_by_role("region", name="Answered")).to_contain_text("Answered on 3")
    settle(page)
    assert cards() == before
    answered = {each.row: each.answer for each in view.examples("wf").answered}
    assert answered == {before[0]: True, before[-1]: False, before[-2]: False}
    most.get_by_role("button", name="No", exact=True).last.click()
    expect(last_edit(page)).to_contain_text("Took back the answer")

    choose("long bill")
    page.get_by_role("button", name="Lower the weight of long bill").click()
    expect(page.locator('[data-reading="long bill"]')).to_contain_text("weight 0.9")
    expect(last_edit(page)).to_contain_text("Set the weight")

    shots = [p for p in photos if truth[p] != "Ivory Gull" and p[-5] in "012"]
    project.label({photo: codes[truth[photo]] for photo in shots})
    expect(page.locator('[data-reading="colour::red"]')).to_contain_text("reliable")
    expect(verdict).to_contain_text("on the shots of 4 classes")
    assert not violations(page)
    page.get_by_role("button", name="Errors", exact=True).click()
    expect(page.get_by_text("of 12 shots")).to_be_visible()
