"""How views take names and give samples."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from anyshot.numerics.arrays import IntArray
from anyshot.project.fitting.snapshot import Snapshot

Names = str | Iterable[str]
"""One name or several."""


def distinct(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))


def listing(snapshot: Snapshot, rows: IntArray, **columns: Any) -> pl.DataFrame:
    return pl.DataFrame({"row": rows, "id": snapshot.dataset.ids.gather(rows), **columns})


def texts(snapshot: Snapshot, rows: IntArray) -> dict[str, pl.Series]:
    """The column `text` for a table that a person reads, if the samples have texts."""
    column = snapshot.dataset.source.samples["text"]
    return {"text": column.gather(rows)} if column.is_not_null().any() else {}
