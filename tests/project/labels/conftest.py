import polars as pl
import pytest

import anyshot
from tests.sources.conftest import file, saved

__all__ = ["file", "saved"]

WORDS = {
    "refund": "money back invoice",
    "card_arrival": "parcel courier late",
    "login": "password reset",
}


@pytest.fixture
def tickets(tmp_path):
    """Twelve texts without ids, the first three labelled. Row % 3 is a text's class."""
    classes = list(WORDS) * 4
    table = pl.DataFrame(
        {
            "text": [f"My {WORDS[name]} no {row}" for row, name in enumerate(classes)],
            "category": [*classes[:3], *[None] * 9],
        }
    )
    table.write_csv(tmp_path / "tickets.csv")
    return table


@pytest.fixture
def desk(tickets, tmp_path):
    """The project of the tickets."""
    return anyshot.create(tmp_path / "tickets.csv", tmp_path / "desk", encoder="tfidf")


@pytest.fixture
def rewritten(tmp_path):
    """Replaces the tickets' file, and opens their project again."""

    def rewrite(table, **options):
        table.write_csv(tmp_path / "tickets.csv")
        return anyshot.open(tmp_path / "desk", **options)

    return rewrite
