"""Finding samples again after the source has changed.

Decisions refer to a sample through an anchor: its id and fingerprint when it was last seen.
"""

from collections.abc import Iterable, Mapping

import numpy as np
import polars as pl

from anyshot.cache.keys import digest
from anyshot.cache.memory import MemoryCache
from anyshot.numerics.arrays import IntArray
from anyshot.project.storage.decisions import DecisionKind, Decisions
from anyshot.sources.samples import Source

MISSING = -1


class Reading:
    """The source as it was when it was read, and where a project's anchors lie in it."""

    def __init__(self, source: Source) -> None:
        self.source = source
        line = pl.concat_str("id", "fingerprint", pl.col("label").fill_null(""), separator="\0")
        self.contents = digest(source.samples.select(line.str.join("\n")).item().encode())
        """Differs wherever the samples' ids, contents, labels or order do."""
        self._recent = MemoryCache(2)

    def anchors(self, decisions: Decisions) -> Mapping[str, int]:
        """The row for each anchor whose sample is in the source."""
        anchors = decisions[DecisionKind.ANCHOR]
        return self._recent(
            decisions.revisions.get(DecisionKind.ANCHOR),
            lambda: found(anchors, locate(anchor_table(anchors), self.source.samples)),
        )


def found(anchors: Iterable[str], rows: IntArray) -> dict[str, int]:
    return {key: row for key, row in zip(anchors, rows.tolist(), strict=True) if row != MISSING}


def anchor_table(anchors: Mapping[str, list[str | None]]) -> pl.DataFrame:
    schema = dict.fromkeys(("id", "fingerprint", "label"), pl.String)
    return pl.DataFrame(list(anchors.values()), schema, orient="row")


def locate(wanted: pl.DataFrame, samples: pl.DataFrame) -> IntArray:
    """The row of `samples` for each wanted (id, fingerprint), or `MISSING`; no row comes twice.

    Content outranks the id, so a sample is found after a rename or a change of order.
    """
    rows = np.full(len(wanted), MISSING)
    for keys in (["id", "fingerprint"], ["fingerprint"]):
        _pair(rows, wanted, samples.with_row_index("row"), keys)
    return rows


def follow_changed(
    rows: IntArray, wanted: pl.DataFrame, samples: pl.DataFrame, earlier: pl.Series
) -> None:
    """Fill in the `rows` of wanted samples that kept their id while their content changed.

    Content among the `earlier` fingerprints is not a change, but another sample that took the id.
    """
    fresh = samples.with_row_index("row").filter(~pl.col("fingerprint").is_in(earlier.implode()))
    _pair(rows, wanted, fresh, ["id"])


def _pair(rows: IntArray, wanted: pl.DataFrame, samples: pl.DataFrame, keys: list[str]) -> None:
    """Give missing places the unclaimed rows that share their keys, copies pairing off in order."""
    if not (rows == MISSING).any():
        return
    turn = pl.int_range(pl.len()).over(keys).alias("turn")
    seeking = wanted.select(keys).with_row_index("place").filter(rows == MISSING)
    free = (
        samples.select("row", *keys)
        .filter(pl.col(keys[0]).is_in(seeking[keys[0]].implode()))
        .filter(~pl.col("row").cast(pl.Int64).is_in(pl.Series(rows, dtype=pl.Int64).implode()))
    )
    pairs = seeking.with_columns(turn).join(free.with_columns(turn), on=[*keys, "turn"])
    rows[pairs["place"].to_numpy()] = pairs["row"].to_numpy()
