"""A project with several labels a sample, by keyboard."""

from playwright.sync_api import expect

import anyshot
from tests.page.label_page import answer_screenful, in_view
from tests.page.samples_page import last_edit
from tests.page.waiting import settle


def answers(project, row):
    return project.samples.get(row)[0].answers


def ticked(page):
    boxes = page.get_by_role("list", name="Likeliest classes").get_by_role("checkbox", checked=True)
    return {name.strip() for name in boxes.locator(".name").all_inner_texts()}


def test_several_labels_are_given_by_keyboard_across_a_restart(blobs, serve, visit, violations):
    server = serve(blobs.path)
    page = visit(server.url, "label")
    page.get_by_role("button", name="Allow several labels a sample").press("Enter")
    page.keyboard.press("Enter")
    expect(last_edit(page)).to_contain_text("Allowed several labels")
    expect(page.get_by_role("dialog")).to_have_count(0)
    settle(page)

    row = in_view(page)
    likely = {*blobs.samples.get(row)[0].predicted}
    assert ticked(page) == likely
    names = page.get_by_role("list", name="Likeliest classes").locator(".name")
    wanted = likely ^ {names.nth(place).inner_text().strip() for place in (0, 2)} | {"owl"}
    page.keyboard.press("1")
    page.keyboard.press("3")
    page.keyboard.type("owl")
    page.keyboard.press("Enter")
    assert ticked(page) == wanted
    assert violations(page) == []
    page.keyboard.press("Enter")
    expect(page.get_by_label("Counts")).to_contain_text("5 classes 9 shots")
    page.keyboard.press("Backspace")
    expect(page.get_by_label("Counts")).to_contain_text("4 classes 8 shots")
    assert (in_view(page), ticked(page)) == (row, wanted)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Counts")).to_contain_text("9 shots")

    page.keyboard.press("Alt+g")
    expect(page.locator(".card").get_by_role("checkbox").first).to_be_checked()
    asked = answer_screenful(page, range(0, 240, 4))

    server.kill()
    page = visit(serve(blobs.path).url, "label")
    expect(page.get_by_label("Counts")).to_contain_text("5 classes 9 shots")
    assert answers(blobs, row) == {name: name in wanted for name in blobs.classes}
    assert [answers(blobs, each) for each in asked] == [{"ant": each % 4 == 0} for each in asked]


def test_each_tab_serves_several_labels(blobs, show, violations):
    blobs.make_multilabel()
    page = show(blobs, "samples")
    expect(page.get_by_role("region", name="Learners")).to_contain_text("not ant")
    page.keyboard.press(".")
    expect(page.get_by_role("region", name="Learners")).to_contain_text("not bee")
    expect(page.get_by_label("Class shown")).to_have_value("1")
    expect(page.get_by_label("Counts")).to_contain_text("4 classes")
    assert violations(page) == []
    page.get_by_role("button", name="Classes", exact=True).click()
    page.get_by_role("region", name="Classes").get_by_role("button", name="not bee").first.click()
    page.get_by_role("button", name="Label all…").click()
    page.get_by_role("option", name="not bee").click()
    expect(last_edit(page)).to_contain_text("Answered bee")
    assert {tuple(s.answers.items()) for s in blobs.samples.get(range(8, 240))} == {
        (),
        (("bee", False),),
    }
    blobs.delete_class("bee")
    expect(page.get_by_role("region", name="Learners")).to_contain_text("not ant")
    blobs.restore(2)

    page.get_by_role("button", name="Attributes").click()
    expect(page.get_by_text("Attributes need one label a sample")).to_be_visible()

    blobs.audits.start(3)
    page.get_by_role("button", name="Trust").click()
    rows = [question.row for question in blobs.audits.questions()]
    for row, keys in zip(rows, ["13", "", "242"], strict=True):
        expect(page.get_by_label("Sample to audit")).to_have_attribute("data-row", str(row))
        page.keyboard.type(keys)
        page.keyboard.press("Enter")
    page.get_by_role("button", name="Score the audit").press("Enter")
    expect(page.get_by_role("region", name="Accuracy")).to_contain_text("had every class right")
    labels = [sample.label for sample in blobs.samples.get(rows)]
    assert labels == ["ant|cat", "none of these", "dog"]
    assert violations(page) == []

    page.get_by_role("button", name="Samples", exact=True).click()
    expect(page.get_by_label("Class shown")).to_be_visible()
    anyshot.open(blobs.path).restore(1)
    expect(page.get_by_label("Class shown")).to_have_count(0)
    expect(page.get_by_role("region", name="Learners")).to_contain_text("dog")
