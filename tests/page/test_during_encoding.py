"""The page keeps still when more samples join, although every row then has another number."""

import re
from contextlib import suppress

import numpy as np
import pytest
from playwright.sync_api import expect

from anyshot.api.project import Project
from anyshot.encoders.runtime import Runtime
from anyshot.errors import CancelledError
from anyshot.project import creation
from anyshot.project.edits.options import Options
from anyshot.project.samples import waiting
from anyshot.sources import SourceOptions
from tests.page.label_page import shots
from tests.page.samples_page import last_edit, strip
from tests.page.waiting import settle, until

N = 400


def parity(texts):
    numbers = np.array([int(text.split()[1]) for text in texts])
    return np.column_stack([numbers % 2, 1 - numbers % 2, np.sin(numbers), np.cos(numbers)])


@pytest.fixture
def growing(tmp_path, monkeypatch):
    """A project with its first part encoded, and a function that encodes the next part."""
    monkeypatch.setattr(waiting, "FIRST_STEP", 40)
    monkeypatch.setattr(waiting, "GROWTH", 2)
    options = Options(encoders=[parity], labels={"0": "even", "1": "odd"})
    texts = [f"number {n}" for n in range(N)]
    workspace = creation.create(texts, tmp_path / "p", SourceOptions(), options, Runtime())

    def grow():
        before, progress = workspace.latest, workspace.runtime.progress

        def stop_after_a_part(stage, *_):
            if workspace.latest is not before and stage.startswith("Encoding"):
                raise CancelledError

        workspace.runtime.progress = stop_after_a_part
        with suppress(CancelledError):
            workspace.prepare(early=True)
        workspace.runtime.progress = progress
        return len(workspace.latest.dataset)

    grow()
    return Project(workspace), grow


def numbers(locator):
    return [int(re.search(r"number (\d+)", text)[1]) for text in locator.all_inner_texts()]


def test_nothing_moves_when_more_samples_are_ready(growing, show):
    project, grow = growing
    page = show(project, "label")

    def arrive():
        ready = grow()
        expect(page.locator("footer")).to_contain_text(f"{ready} of {N} samples are ready")
        settle(page)

    # A half-typed name, and the sample that it is for.
    figure = page.get_by_role("figure", name="Sample to label")
    expect(figure).to_contain_text("number")
    (first,) = numbers(figure)
    page.keyboard.type("pri")
    arrive()
    assert numbers(figure) == [first]
    page.keyboard.type("me\n")
    expect(last_edit(page)).to_contain_text(f"Labelled sample {first} as prime")

    # A page of Many at once, its ticks, and a dialog above it.
    page.get_by_role("button", name="Many at once").click()
    page.keyboard.press("n")
    settle(page)
    cards = page.get_by_role("checkbox")
    cards.first.click()
    left_out, *ticked = numbers(cards)
    page.get_by_role("button", name="Edit odd").click()
    page.get_by_label("Description").fill("not even")
    arrive()
    expect(page.get_by_label("Description")).to_have_value("not even")
    page.keyboard.press("Escape")
    assert numbers(cards) == [left_out, *ticked]
    page.get_by_role("button", name=f"Confirm {len(ticked)}").click()
    expect(last_edit(page)).to_contain_text(f"Labelled {len(ticked)} samples as odd")

    # A search, an open sample, and a label that is on its way when the last samples join.
    page.get_by_role("button", name="Samples", exact=True).click()
    page.get_by_role("searchbox", name="Search").fill(f"number {left_out}")
    strip(page).get_by_role("group", name=f"Sample {left_out}", exact=True).locator(
        ".content"
    ).click()
    dialog = page.get_by_role("dialog", name=f"Sample {left_out}")
    held = []
    page.route("**/api/labels", lambda route: held.append(route), times=1)
    dialog.get_by_role("button", name="Label as").click()
    page.keyboard.type("last\n")
    until(page, lambda: held)
    project.workspace.prepare(early=True)
    held[0].continue_()
    expect(dialog).to_contain_text("A shot, labelled")
    given = {0: "even", 1: "odd", first: "prime", left_out: "last"}
    assert shots(project) == given | dict.fromkeys(ticked, "odd")
    found = [str(n) for n in range(N) if str(n).startswith(str(left_out))]
    until(page, lambda: sorted(project.selection) == sorted(found))


def test_the_learners_can_be_arranged_while_an_audit_must_wait(growing, show):
    project, grow = growing
    page = show(project, "trust")
    expect(page.get_by_role("button", name="Audit samples")).to_be_disabled()
    page.get_by_role("navigation").get_by_text("Samples").click()
    page.get_by_role("button", name="Arrange odd").press("Enter")
    page.get_by_role("button", name="Hide Predictions").click()
    hidden = page.get_by_role("group", name="Hidden clusters")
    expect(hidden).to_contain_text("odd")
    page.get_by_role("button", name="Add learners").click()
    page.keyboard.type("half/typed")
    ready = grow()
    assert ready < N
    expect(page.locator("footer")).to_contain_text(f"{ready} of {N} samples are ready")
    settle(page)
    expect(page.get_by_role("dialog").get_by_role("textbox")).to_have_value("half/typed")
    expect(hidden).to_contain_text("odd")
