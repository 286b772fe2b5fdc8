"""Find more, by keyboard."""

import polars as pl
from playwright.sync_api import expect

import anyshot
from anyshot.project import hand_outs
from tests.generated import tickets
from tests.page.label_page import answer_screenful, card_rows
from tests.page.samples_page import last_edit

MEMBERS = range(3, 120, 10)


def test_a_rare_class_is_found_by_keyboard_across_a_restart(tmp_path, serve, visit, violations):
    pl.DataFrame({"text": tickets(120, "<b>stolen", MEMBERS)}).write_csv(tmp_path / "s.csv")
    project = anyshot.create(tmp_path / "s.csv", tmp_path / "p.anyshot", encoder="tfidf")
    server = serve(project.path)
    page = visit(server.url, "label")
    expect(page.get_by_role("figure", name="Sample to label")).to_be_visible()
    page.keyboard.press("Alt+m")
    expect(page.get_by_text("What are you looking for?")).to_be_visible()
    page.keyboard.press("c")
    page.keyboard.type("theft")
    page.keyboard.press("Enter")
    expect(page.get_by_text('Nothing tells yet what "theft" looks like')).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.type("stolen")
    page.keyboard.press("Enter")
    expect(page.get_by_role("checkbox").first).to_contain_text("<b>stolen")

    first = answer_screenful(page, MEMBERS)
    assert {*first} <= {*MEMBERS}
    finds = page.get_by_role("region", name="Finds")
    expect(finds).to_contain_text(f"Found {len(first)} in {len(first)} labels")
    page.keyboard.press("u")
    expect(finds).to_contain_text("Found 0")
    assert card_rows(page) == first
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(len(first))
    page.keyboard.press("Enter")
    expect(finds).to_contain_text(f"Found {len(first)}")
    spent = len(first) + len(answer_screenful(page, MEMBERS))
    expect(finds).to_contain_text(f"Found 12 in {spent} labels")
    page.keyboard.press("r")
    expect(finds).to_contain_text("to go")
    assert violations(page) == []
    drawn = card_rows(page)

    server.kill()
    # The first tab would otherwise hold its questions for two more minutes.
    (project.path / hand_outs.FILE).unlink()
    page = visit(serve(project.path).url, "label")
    expect(page.get_by_role("figure", name="Sample to label")).to_be_visible()
    page.keyboard.press("Alt+m")
    expect(page.get_by_label("Search words")).to_have_value("stolen")
    assert card_rows(page) == drawn
    page.keyboard.press("ArrowRight")
    page.keyboard.press("s")
    expect(last_edit(page)).to_contain_text(f"Skipped sample {drawn[0]}")
    assert answer_screenful(page, MEMBERS)[0] == drawn[1]
    page.keyboard.press("r")
    expect(last_edit(page)).to_contain_text("Stopped the random sample")
    progress = project.find.progress("theft")
    assert (progress.waiting, progress.remaining.sampled) == (0, len(drawn) + 1)
    finds = page.get_by_role("region", name="Finds")
    expect(finds).to_contain_text(f"0 to {progress.remaining.high} more")
    assert project.classes == ["theft"]
