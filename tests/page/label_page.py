"""Working the Label tab as a user would."""

import re

import polars as pl
from playwright.sync_api import expect

from tests.page.waiting import settle


def in_view(page):
    """The row of the sample to label, once there is one."""
    figure = page.get_by_role("figure", name="Sample to label")
    expect(figure).to_have_attribute("data-row", re.compile(r"\d"))
    return int(figure.get_attribute("data-row"))


def shots(project):
    """Each shot's class, by row."""
    given = (
        project.predictions()
        .with_row_index()
        .filter(pl.col("label").is_not_null(), labelled_by="person")
    )
    return dict(given.select("index", "label").iter_rows())


def card_rows(page):
    settle(page)
    return page.locator(".card").evaluate_all("all => all.map(card => Number(card.dataset.row))")


def answer_screenful(page, members):
    """Tick the members and no others by keyboard, confirm, and give the rows that were shown."""
    rows = card_rows(page)
    for row, box in zip(rows, page.locator(".card").get_by_role("checkbox").all(), strict=True):
        page.keyboard.press("ArrowRight")
        if box.is_checked() != (row in members):
            page.keyboard.press("Space")
    page.keyboard.press("Enter")
    expect(page.locator(f'.card[data-row="{rows[0]}"]')).to_have_count(0)
    settle(page)
    return rows
