"""A project whose samples wait to be encoded: the page says so, and reaches them."""

from playwright.sync_api import expect

from tests.page.label_page import in_view
from tests.page.samples_page import strip
from tests.page.waiting import settle
from tests.project.large import points
from tests.project.large.points import N, encoded, true_labels, waiting_ids


def test_the_page_tells_what_waits_and_reaches_it(tmp_path, monkeypatch, show, violations):
    points.make_small(monkeypatch)
    project = points.make(tmp_path, labels=true_labels([*range(30), 79, 159]))
    page = show(project, "samples")
    footer, legend = page.locator("footer"), page.get_by_text("Not drawn:")
    expect(footer).to_contain_text("532 of 2,000 samples are ready")
    expect(legend).to_contain_text("1,468 that wait to be encoded")
    assert violations(page) == []

    sample = waiting_ids(project, range(1_000, N))[0]
    page.get_by_role("searchbox", name="Search").fill(f"point {sample}")
    expect(strip(page).get_by_role("group", name=f"Sample {sample}", exact=True)).to_be_visible()
    expect(footer).to_contain_text("533 of 2,000")

    part, tabs = encoded(project), page.get_by_role("navigation")
    tabs.get_by_text("Trust").click()
    page.get_by_role("button", name="Near-duplicates").click()
    expect(page.get_by_text("This leaves out the 1,467 samples")).to_be_visible()
    page.get_by_label("Samples to audit").fill("20")
    page.get_by_role("button", name="Audit 20 samples").click()
    expect(page.get_by_role("figure", name="Sample to audit")).to_be_visible()
    asked = {question.id for question in project.audits.questions()}
    assert len(asked) == 20
    assert len(asked - part) >= 10

    tabs.get_by_text("Label").click()
    in_view(page)
    settle(page)
    page.keyboard.press("1")
    expect(page.get_by_label("Counts")).to_contain_text("33 shots")
    page.get_by_role("button", name="Encode the rest").click()
    expect(footer).not_to_contain_text("are ready")
    tabs.get_by_text("Samples").click()
    expect(page.get_by_role("application", name="Map")).to_be_visible()
    expect(legend).to_have_count(0)
    assert (project.info().encoded, project.info().shots) == (N, 33)
