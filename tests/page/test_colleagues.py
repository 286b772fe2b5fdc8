"""Two people, each in a browser of their own, against one server."""

import polars as pl
import pytest
from playwright.sync_api import expect

from tests.page.label_page import answer_screenful, card_rows, in_view, shots
from tests.page.waiting import PATIENCE_MS, settle, until, watch_traffic

BO = '<b>Bø</b> "李"'


@pytest.fixture
def join(browser, blobs):
    """Open the project in a new browser, and give a name there."""
    url, contexts, errors = blobs.show(browser=False).url, [], []

    def open_as(name, tab):
        contexts.append(context := browser.new_context(viewport={"width": 1280, "height": 720}))
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: errors.append(error.error.stack))
        watch_traffic(context)
        (page := context.new_page()).goto(f"{url}#attributes")
        page.get_by_role("button", name=f"Your name: {blobs.by}").click()
        page.get_by_role("textbox", name="Name").fill(name)
        page.keyboard.press("Enter")
        go(page, tab)
        return page

    yield open_as
    for context in contexts:
        context.close()
    blobs.close()
    assert not errors, "\n".join(errors)


def go(page, tab):
    page.get_by_role("navigation").get_by_role("button", name=tab).click()
    settle(page)


def label_next(page, project):
    row = in_view(page)
    page.keyboard.press("1")
    until(page, lambda: row in shots(project))
    return row


def held(project):
    return project.hand_outs.table().filter("in_page")


def test_two_people_label_apart_and_undo_only_their_own(join, blobs):
    ann, bo = join("ann", "Label"), join(BO, "Label")
    assert in_view(ann) != in_view(bo)
    assert held(blobs)["id"].is_unique().all()
    anns, bos = label_next(ann, blobs), label_next(bo, blobs)
    assert [edit.author for edit in blobs.history()[1:]] == ["ann", BO]

    ann.keyboard.press("Backspace")
    until(ann, lambda: anns not in shots(blobs))
    expect(ann.get_by_role("figure")).to_have_attribute("data-row", str(anns))
    ann.keyboard.press("Backspace")
    expect(ann.get_by_role("dialog")).to_contain_text(f"an edit by {BO}")
    ann.get_by_role("button", name="Leave it").click()
    settle(ann)
    assert bos in shots(blobs)

    # A reload is the same tab, under the same name. A second tab is not.
    bo.reload()
    expect(bo.get_by_role("button", name=f"Your name: {BO}")).to_be_visible()
    (second := bo.context.new_page()).goto(bo.url)
    assert len({in_view(ann), in_view(bo), in_view(second)}) == 3
    second.keyboard.press("Control+z")
    expect(second.get_by_role("dialog")).to_contain_text("an edit made outside this tab")
    # Nor is a command, even under the same name.
    blobs.skip("239", by=BO)
    bo.keyboard.press("Control+z")
    until(bo, lambda: bos not in shots(blobs))
    assert blobs.info().passed_over == 1

    ann.goto("about:blank")
    until(bo, lambda: "ann" not in held(blobs)["by"])


def test_screenfuls_and_audits_are_shared_out(join, blobs):
    ann, bo = join("ann", "Label"), join("bo", "Label")
    for key in ("Alt+g", "m"):
        ann.keyboard.press(key)
        anns = card_rows(ann)
        bo.keyboard.press(key)
        assert anns
        assert not {*card_rows(bo)} & {*card_rows(ann)}

    # A colleague's answers do not change the screenful that is being read.
    bos = card_rows(bo)
    answer_screenful(ann, anns[::2])
    expect(bo.get_by_label("Counts")).to_contain_text(f"{len(shots(blobs))} shots")
    assert card_rows(bo) == bos

    blobs.audits.start(4)
    rows = [str(question.row) for question in blobs.audits.questions()]
    for page in ann, bo:
        go(page, "Attributes")
    for page, row in (ann, rows[0]), (bo, rows[3]):
        go(page, "Trust")
        expect(page.get_by_label("Sample to audit")).to_have_attribute("data-row", row)
    bo.keyboard.press("1")
    expect(bo.get_by_text("The rest are with a colleague")).to_be_visible()
    ann.goto("about:blank")
    expect(bo.get_by_label("Sample to audit")).to_have_attribute("data-row", rows[0])


def test_a_conflict_is_told_settled_and_restored_past_only_on_request(join, blobs, violations):
    blobs.assign(["20", "21"], "ant", by="ann")
    blobs.assign("21", "cat", by="cy")
    bo = join("bo", "Trust")
    bo.get_by_role("button", name="Keep ann").wait_for()
    assert violations(bo) == []
    bo.locator('.card[data-row="21"] .content').first.click()
    expect(bo.get_by_role("dialog")).to_contain_text("People disagree")
    bo.get_by_role("dialog").get_by_role("button", name="Keep ann").click()
    expect(bo.get_by_role("dialog")).to_contain_text("By ann and bo")
    bo.keyboard.press("Escape")
    expect(bo.get_by_text("Nobody disagrees")).to_be_visible()
    assert shots(blobs)[21] == "ant"

    bo.keyboard.press("h")
    expect(bo.get_by_role("row").nth(2)).to_contain_text("1 conflict with ann to settle")
    bo.get_by_role("button", name="Restore").last.click()
    expect(bo.get_by_role("dialog").last).to_contain_text("an edit by cy")
    assert 20 in shots(blobs)
    bo.get_by_role("button", name="Restore anyway").click()
    until(bo, lambda: 20 not in shots(blobs))


def test_a_hand_out_is_exported_and_released(join, blobs, violations):
    ann = join("ann", "Label")
    in_view(ann)
    ann.get_by_role("button", name="Export").click()
    ann.get_by_role("button", name="A hand-out for a colleague").click()
    ann.get_by_label("For", exact=True).fill("cy")
    ann.get_by_role("button", name="CSV").click()
    with ann.expect_download() as download:
        ann.get_by_role("dialog").get_by_role("button", name="Export").click()
    sheet = pl.read_csv(download.value.path(), infer_schema=False)
    assert (len(sheet), {*sheet["label_author"]}) == (100, {"cy"})
    assert not {*sheet["id"]} & {*held(blobs)["id"]}
    expect(ann.get_by_text("100 samples with cy")).to_be_visible()
    assert violations(ann) == []

    # Once all the rest is out, a newcomer waits until something comes back.
    blobs.suggest(240, by="dee")
    bo = join("bo", "Label")
    expect(bo.get_by_text("Nothing is left to label")).to_be_visible()
    ann.get_by_role("listitem").filter(has_text="cy").get_by_role("button").click()
    assert blobs.predictions()["id"][in_view(bo)] in sheet["id"]
