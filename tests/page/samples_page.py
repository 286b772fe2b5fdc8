"""Working the Samples view as a user would."""

import numpy as np
from playwright.sync_api import expect

from tests.page.waiting import settle


def strip(page):
    return page.get_by_role("region", name="Samples strip")


def last_edit(page):
    return page.get_by_role("status", name="Last edit")


def on_screen(page, project):
    """(n_samples, 2) where each sample is in the window."""
    settle(page)
    plane = page.get_by_role("application", name="Map").locator(".plane")
    scale, shift = plane.evaluate("g => (m => [[m.a, m.d], [m.e, m.f]])(g.getScreenCTM())")
    return project.map.layout().points * np.array(scale) + shift


def lasso(page, corners, frame=None):
    """Draw a lasso through these places in the window."""
    first, *others = np.asarray(corners).tolist()
    page.keyboard.down("Shift")
    page.mouse.move(*first)
    page.mouse.down()
    for corner in others:
        page.mouse.move(*corner)
    page.mouse.up()
    page.keyboard.up("Shift")
    expect(strip(frame or page)).to_contain_text("in the lasso")


def label_selection(page, name, replacing=False):
    strip(page).get_by_role("button", name="Label all").click()
    page.get_by_role("combobox", name="Find or create a class").fill(name)
    page.keyboard.press("Enter")
    if replacing:
        page.get_by_role("dialog").get_by_role("button", name="Label all").click()
    expect(last_edit(page)).to_contain_text(f"as {name}")
