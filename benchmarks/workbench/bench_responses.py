"""From a gesture to the painted result in Chromium, at 2,000 samples and 24 learners."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import get_args

from playwright.sync_api import Locator, Page

import anyshot
from anyshot.methods.contracts import MethodName
from benchmarks.browser import chromium, timed
from benchmarks.data import DATA
from benchmarks.report import publish

REPEATS = 5

_MATRIX = "[aria-label='Learners by classes'] [role=gridcell]", "ariaLabel"
_SOLID = "[aria-label='Learners by classes'] .solid", "outerHTML"


def actions(page: Page) -> Iterator[tuple[str, Callable[[int], float]]]:
    """Each action, as a function from the repeat's number to milliseconds."""
    grid = page.get_by_role("grid", name="Learners by classes")
    rows = grid.locator(".learner")

    def bar(n: int, part: str) -> Locator:
        cell = rows.nth(n + 1).locator(".cell").nth(n)
        cell.hover()
        return cell.locator(f"[data-part={part}]")

    def hover(n: int) -> float:
        page.get_by_role("application", name="Map").dispatch_event("pointerleave")
        shot = page.locator("[data-shot]").nth(n)
        return timed(shot, ("[role=tooltip]", "textContent"), "pointermove")

    def add_shot(n: int) -> float:
        rows.nth(n).get_by_role("button", name="differences of").click()
        page.wait_for_timeout(500)
        confirm = page.get_by_role("button", name="Confirm", exact=True).first
        return timed(confirm, _MATRIX)

    def type_weight(n: int) -> float:
        field = page.get_by_label("Your weight")
        field.evaluate(f"(input) => (input.value = {10 ** (n % 2) * (n + 2)})")
        field.dispatch_event("input")
        return timed(field, ("[role=rowheader]", "textContent"), "change")

    def raise_weight(n: int) -> float:
        rows.nth(n + 1).get_by_role("button", name="differences of").click()
        rows.nth(n + 1).locator(".name").first.click()
        button = page.get_by_role("button", name="Raise")
        return timed(button, ("[role=status][aria-label=Weight]", "textContent"))

    yield "Hover over a sample", hover
    yield "Select a bar's samples", lambda n: timed(bar(n, "both"), _SOLID)
    yield "Type a weight", type_weight
    yield "Add a shot", add_shot
    yield (
        "Switch a learner off",
        lambda n: timed(rows.nth(n + 6).get_by_role("switch"), (".share", "textContent")),
    )
    yield "Raise a weight (Eq. 5)", raise_weight


def main() -> None:
    methods: tuple[MethodName, ...] = get_args(MethodName)
    lines: dict[str, list[str]] = {}
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        for method in methods:
            project = anyshot.create(DATA / "cifar-fs.npz", Path(folder, method), method=method)
            project.map.refine()
            page = browser.new_page(viewport={"width": 1920, "height": 1080})
            page.goto(project.show(browser=False).url)
            for name, act in actions(page):
                times = [act(n) for n in range(REPEATS)]
                lines.setdefault(name, [name]).append(f"{median(times):.0f} ({max(times):.0f})")
            page.close()
            project.close()
    header = ["Action", *(f"`{method}`: median (longest), ms" for method in methods)]
    publish("page-responses", header, lines.values())
