"""The real server, and the page in a real Chromium."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

import anyshot
from anyshot.views.map import MapView
from tests.page.waiting import PATIENCE_MS, settle, watch_traffic
from tests.serving import Server

AXE = Path(__file__).parents[2] / "web" / "node_modules" / "axe-core" / "axe.min.js"

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(autouse=True)
def refine(monkeypatch):
    """Holds maps still until `refine(project.map)`.

    In the background, t-SNE would start from wherever the last run had got to, which is chance.
    """
    run = MapView.refine
    monkeypatch.setattr(MapView, "refine", lambda view: None)
    return run


@pytest.fixture
def serve():
    """Start a server in a process of its own: `serve(project.path).url`."""
    servers = []

    def start(*arguments):
        servers.append(Server("open", *arguments))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()


@pytest.fixture(scope="session")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    installed = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=installed,
            args=["--disable-background-networking", "--disable-component-update"],
        )
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser, serve):
    """Open a page: `visit(url, tab)`. The test fails if the page throws or logs an error."""
    context = browser.new_context(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE_MS)
    watch_traffic(context)
    errors = []

    def note(message):
        # The browser logs each refused request, which the page handles and tests provoke.
        refused = message.text.startswith("Failed to load resource") and "500" not in message.text
        if message.type == "error" and not refused:
            errors.append(message.text)

    context.on("console", note)
    context.on("weberror", lambda error: errors.append(error.error.stack))

    def open_page(url, tab=None):
        page = context.new_page()
        page.goto(f"{url}#{tab}" if tab else url)
        return page

    yield open_page
    context.close()
    assert not errors, "\n".join(errors)


@pytest.fixture
def show(visit):
    """Open a project, served from this process as for a notebook: `show(project, tab)`."""
    shown = []

    def open_project(project, tab=None):
        page = visit(project.show(browser=False).url, tab)
        shown.append((page, project))
        expect(page.get_by_role("navigation")).to_be_visible()
        settle(page)
        return page

    yield open_project
    for page, project in shown:
        page.close()
        project.close()


@pytest.fixture
def violations():
    """The serious and critical accessibility faults of a page, once it has settled."""

    def run_axe(page):
        settle(page)
        page.evaluate(AXE.read_text(encoding="utf-8"))
        found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        return [
            (fault["id"], node["html"], node["failureSummary"])
            for fault in found
            for node in fault["nodes"]
            if fault["impact"] in ("serious", "critical")
        ]

    return run_axe


@pytest.fixture
def blobs(tmp_path):
    """240 images of 4 overlapping classes, with 3 learners, 2 shots a class and ground truth."""
    random = np.random.default_rng(0)
    truth = np.arange(240) % 4
    features = {
        f"features/{name}": random.normal(size=(4, 8))[truth] + random.normal(0, noise, (240, 8))
        for name, noise in {"sharp": 0.8, "fair": 1.3, "blurred": 3}.items()
    }
    np.savez(
        tmp_path / "blobs.npz",
        **features,
        classes=["ant", "bee", "cat", "dog"],
        labels=np.where(np.arange(240) < 8, truth, -1),
        truth=truth,
        images=random.integers(0, 256, (240, 8, 8, 3), dtype=np.uint8),
    )
    return anyshot.create(tmp_path / "blobs.npz", project=tmp_path / "blobs.anyshot")
