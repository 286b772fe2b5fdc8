"""The page on pools of every size, in headless Chromium, which draws without a GPU.

The map keeps its first, rough layout, since t-SNE would take minutes at a million samples.
"""

import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from unittest.mock import patch

import psutil
from playwright.sync_api import Page

import anyshot
from anyshot.views.map import MapView
from benchmarks.browser import PATIENCE_MS, chromium, timed
from benchmarks.report import apart, publish
from benchmarks.speed.pools import pool_file

CASES = ((2_000, 24, False), (100_000, 24, False), (1_000_000, 4, True))
"""Samples, learners, and whether to measure again with `MANY_CLASSES`."""
MANY_CLASSES, SHOTS_EACH = 1_000, 2
KEYS, KEY_MS = 25, 300
REPEATS = 3

Figures = dict[str, str]

_FRAME_RATE = """async (map, gesture) => {
    const FRAMES = 80;
    const { x, y, width, height } = map.getBoundingClientRect();
    const at = (dx) => ({
        clientX: x + width / 2 + dx, clientY: y + height / 2,
        buttons: 1, bubbles: true, view: window,
    });
    if (gesture === "pan") map.dispatchEvent(new MouseEvent("mousedown", at(0)));
    const start = performance.now();
    for (let frame = 0; frame < FRAMES; frame++) {
        const deltaY = frame < FRAMES / 2 ? -40 : 40;
        map.dispatchEvent(
            gesture === "pan"
                ? new MouseEvent("mousemove", at(100 * Math.sin(frame / 6)))
                : new WheelEvent("wheel", { ...at(0), deltaY, cancelable: true }),
        );
        await new Promise(requestAnimationFrame);
    }
    map.dispatchEvent(new MouseEvent("mouseup", at(0)));
    return (1000 * FRAMES) / (performance.now() - start);
}"""

# Time runs from when a key is due, so that a page too busy to take it counts as slow.
_LABELLING = """async ([keys, interval]) => {
    const figure = () => document.querySelector("figure[data-row]");
    const frame = () => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    const times = [];
    for (let due = performance.now(); times.length < keys; ) {
        due = Math.max(due + interval, performance.now());
        await new Promise((go) => setTimeout(go, due - performance.now()));
        const { row } = figure().dataset;
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
        await Promise.resolve();
        const loaded = () => figure()?.querySelector("img").complete;
        while (!loaded() || figure().dataset.row === row) await frame();
        await frame();
        times.push(performance.now() - due);
    }
    return times;
}"""


@contextmanager
def resident_sizes() -> Iterator[list[int]]:
    """The bytes that this process and its children hold together, twice a second."""
    sizes, done, this = [], threading.Event(), psutil.Process()

    def watch() -> None:
        while not done.wait(0.5):
            with suppress(psutil.NoSuchProcess):
                sizes.append(sum(p.memory_info().rss for p in [this, *this.children(True)]))

    threading.Thread(target=watch, daemon=True).start()
    yield sizes
    done.set()


def prepare(source: Path) -> Path:
    return anyshot.create(source, source.with_name("project")).path


def spread(times: Sequence[float]) -> str:
    return f"{median(times):,.0f} ({max(times):,.0f})"


def catch_up(page: Page, project: anyshot.Project) -> float:
    """Seconds until the page has every sample's prediction under the last edit."""
    start, workspace = time.perf_counter(), project.workspace
    while not (last := workspace.effects.latest) or last.revision < workspace.revision():
        page.wait_for_timeout(20)
    page.get_by_label("Updating predictions").wait_for(state="detached")
    return time.perf_counter() - start


def labelling(page: Page) -> Figures:
    page.get_by_role("navigation").get_by_text("Label").click()
    page.locator("figure[data-row] img").wait_for()
    page.evaluate("document.activeElement.blur()")
    times = page.evaluate(_LABELLING, [KEYS, KEY_MS])
    page.get_by_text("Saving…").first.wait_for(state="detached")
    return {"Key to the next sample, ms": spread(times)}


def edits(page: Page) -> Figures:
    """From a click to its painted result. Each edit follows the last without waiting for more."""
    strip = page.get_by_role("region", name="Samples strip")
    counts, shares = ("[aria-label=Counts] li:nth-child(3)", "textContent"), (".share", "outerHTML")
    learners, times = page.locator(".learner"), dict[str, list[float]]()

    def take(name: str, *arguments: object) -> None:
        times.setdefault(f"{name}, ms", []).append(timed(*arguments))

    for _ in range(REPEATS):
        strip.get_by_role("button", name="Shots", exact=True).click()
        ask = page.get_by_role("button", name="Suggest shots")
        take("Suggest 10 shots", ask, (".item .sign", "textContent"))
        take("Add a shot", strip.get_by_role("button", name="Confirm").first, counts)
    for _ in range(REPEATS):
        take("Undo", page.get_by_role("button", name="Undo"), counts)
    learners.locator(".name").first.click()
    for n in range(REPEATS):
        field = page.get_by_label("Your weight")
        field.evaluate(f"(input) => (input.value = {2 ** (n + 1)})")
        field.dispatch_event("input")
        take("Type a weight", field, shares, "change")
    page.locator("[role=columnheader] button.name").first.click()
    answer = "[role=status][aria-label=Weight]", "textContent"
    for n in range(REPEATS):
        learners.nth(n + 1).locator(".name").first.click()
        take("Raise a weight", page.get_by_role("button", name="Raise"), answer)
    learners.nth(REPEATS).locator(".name").first.click()
    for _ in range(REPEATS):
        take("Switch a learner", learners.nth(1).get_by_role("switch"), shares)
    return {name: spread(taken) for name, taken in times.items()}


def measure(page: Page, project: anyshot.Project) -> Figures:
    figures = labelling(page)
    figures["Last key to every prediction, s"] = f"{catch_up(page, project):.1f}"
    page.get_by_role("navigation").get_by_text("Samples").click()
    page.locator(".learner").first.wait_for()
    surface = page.get_by_role("application", name="Map")
    for gesture in ("pan", "zoom"):
        rate = surface.evaluate(_FRAME_RATE, gesture)
        figures[f"{gesture.title()}, frames a second"] = f"{rate:.0f}"
    return figures | edits(page)


def split_classes(page: Page, project: anyshot.Project, folder: Path) -> None:
    """Deal each class's first samples into smaller classes, through the Label tab's import."""
    names, n = project.classes, MANY_CLASSES
    names += [f"class {number}" for number in range(len(names), n)]
    lines = (f"{row},{names[row % n]}\n" for row in range(SHOTS_EACH * n))
    (table := folder / "labels.csv").write_text("".join(["id,label\n", *lines]), encoding="utf-8")
    page.get_by_role("navigation").get_by_text("Label").click()
    page.get_by_role("button", name="Import labels").click()
    page.get_by_role("dialog").locator("input[type=file]").set_input_files(table)
    page.get_by_label("Counts").get_by_text(f"{n:,} classes").wait_for()
    page.keyboard.press("Escape")


def columns(folder: Path, many_classes: bool) -> list[Figures]:
    with chromium() as browser, patch.object(MapView, "refine"), resident_sizes() as sizes:
        page = browser.new_page(viewport={"width": 1920, "height": 1080})
        page.set_default_timeout(PATIENCE_MS)
        start = time.perf_counter()
        project = anyshot.open(folder)
        page.goto(project.show(browser=False).url)
        page.get_by_role("application", name="Map").locator("canvas").last.wait_for()
        found = [{"Reopen, to the map, s": f"{time.perf_counter() - start:.1f}"}]
        page.locator(".learner").first.wait_for()
        for split in range(1 + many_classes):
            if split:
                split_classes(page, project, folder.parent)
                found.append({})
            info = project.workspace.latest.supervision
            shape = f"{len(info.labels):,} samples, {len(info.weights)} learners"
            found[-1] |= {"": f"{shape}, {info.n_classes:,} classes"} | measure(page, project)
            found[-1]["Peak memory, GB"] = f"{max(sizes) / 1e9:.1f}"
        page.close()
        project.close()
    return found


def main(cases: Sequence[tuple[int, int, bool]] = CASES) -> None:
    found = []
    for n_samples, n_learners, many_classes in cases:
        with tempfile.TemporaryDirectory() as folder:
            source = apart(pool_file, Path(folder), n_samples, n_learners)
            found += apart(columns, apart(prepare, source), many_classes)
    lines = {name: [name, *(figures.get(name, "") for figures in found)] for name in found[0]}
    publish("speed-page", lines.pop(""), lines.values())
