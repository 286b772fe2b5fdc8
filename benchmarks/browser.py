"""Timing the page in Chromium."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Locator, expect, sync_playwright

PATIENCE_MS = 1_800_000

_TIMED = """async (target, [event, watched, property]) => {
    const read = () => [...document.querySelectorAll(watched)].map((e) => e[property]).join();
    const [before, start] = [read(), performance.now()];
    await new Promise((changed, missed) => {
        const observer = new MutationObserver(() => read() !== before && end());
        const end = () => (observer.disconnect(), requestAnimationFrame(changed));
        const all = { subtree: true, childList: true, attributes: true, characterData: true };
        observer.observe(document, all);
        setTimeout(() => missed(new Error(`${watched} did not change.`)), 120_000);
        target.dispatchEvent(new MouseEvent(event, { bubbles: true }));
    });
    await new Promise((painted) => setTimeout(painted));
    return performance.now() - start;
}"""


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def timed(
    target: Locator, watched: tuple[str, str], event: str = "click", rest_ms: int = 600
) -> float:
    """Milliseconds from an event until a (selector, property) has changed and been painted."""
    # The map is laid out again after a learner is switched, and would slow the next action.
    target.page.wait_for_timeout(rest_ms)
    expect(target.page.get_by_role("progressbar")).to_have_count(0, timeout=PATIENCE_MS)
    return float(target.evaluate(_TIMED, [event, *watched]))
