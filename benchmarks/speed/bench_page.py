"""The page on large pools, in headless Chromium, which draws without a GPU."""

import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import TypeVar

import psutil
from playwright.sync_api import Browser, Page

import anyshot
from benchmarks.browser import PATIENCE_MS, chromium, timed
from benchmarks.report import publish
from benchmarks.speed.pools import pool_file

CASES = ((100_000, 24), (1_000_000, 4))
"""Samples and learners."""
REPEATS = 3

T = TypeVar("T")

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
    project = anyshot.create(source, source.with_name("project"))
    project.map.refine()
    return project.path


def apart(work: Callable[..., T], *arguments: object) -> T:
    """In a process of its own, whose memory is then given back."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def edits(page: Page) -> dict[str, float]:
    """Median seconds from a click to its painted result."""
    strip = page.get_by_role("region", name="Samples strip")
    counts = "[aria-label=Counts]", "textContent"
    times: dict[str, list[float]] = {"Recommend 10 shots": [], "Label": [], "Weight": []}
    for _ in range(REPEATS):
        strip.get_by_role("button", name="Shots", exact=True).click()
        ask = page.get_by_role("button", name="Suggest shots")
        times["Recommend 10 shots"].append(timed(ask, (".item .sign", "textContent")))
        times["Label"].append(timed(strip.get_by_role("button", name="Confirm").first, counts))
    page.locator(".learner .name").first.click()
    for n in range(REPEATS):
        field = page.get_by_label("Your weight")
        field.evaluate(f"(input) => (input.value = {n + 2})")
        times["Weight"].append(timed(field, ("[role=rowheader]", "textContent"), "change"))
    return {name: median(taken) / 1000 for name, taken in times.items()}


def measure(browser: Browser, folder: Path) -> dict[str, str]:
    page = browser.new_page(viewport={"width": 1920, "height": 1080})
    page.set_default_timeout(PATIENCE_MS)
    start = time.perf_counter()
    project = anyshot.open(folder)
    page.goto(project.show(browser=False).url)
    surface = page.get_by_role("application", name="Map")
    surface.locator("canvas").last.wait_for()
    seconds = {"Reopen, to the map": time.perf_counter() - start}
    page.locator(".learner").first.wait_for()
    rates = {gesture: surface.evaluate(_FRAME_RATE, gesture) for gesture in ("pan", "zoom")}
    seconds |= edits(page)
    page.close()
    project.close()
    return {f"{name}, s": f"{taken:.2f}" for name, taken in seconds.items()} | {
        f"{gesture.title()}, frames a second": f"{rate:.0f}" for gesture, rate in rates.items()
    }


def column(n_samples: int, n_learners: int) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        source = apart(pool_file, Path(folder), n_samples, n_learners)
        with resident_sizes() as sizes:
            figures = measure(browser, apart(prepare, source))
    return figures | {"Peak memory, GB": f"{max(sizes) / 1e9:.1f}"}


def main(cases: Sequence[tuple[int, int]] = CASES) -> None:
    columns = [apart(column, *case) for case in cases]
    header = ["", *(f"{samples:,} samples, {learners} learners" for samples, learners in cases)]
    lines = [[name, *(figures[name] for figures in columns)] for name in columns[0]]
    publish("speed-page", header, lines)
