"""Finding samples again after the source has changed.

Decisions refer to a sample through an anchor: its id and fingerprint when it was last seen.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
import polars.selectors as cs

from anyshot.cache.keys import digest
from anyshot.cache.memory import MemoryCache
from anyshot.numerics.arrays import IntArray
from anyshot.project.storage.decisions import DecisionKind, Decisions
from anyshot.sources.samples import Source
from anyshot.sources.tables.cells import as_text, may_repeat

MISSING = -1
ABSENT = "absent"
"""The last item of an anchor whose sample has left the source."""
ADDED = "added"
"""The last item of an anchor whose sample is of a batch that was added."""


class Reading:
    """A project's samples as they were when they were read, and where its anchors lie in them.

    `source` has the samples of the project's `own` source, and then those of its `batches`.
    """

    def __init__(
        self, own: Source, source: Source | None = None, batches: Sequence[Mapping[str, Any]] = ()
    ) -> None:
        self.own, self.source, self.batches = own, own if source is None else source, [*batches]
        fingerprints = own.samples["fingerprint"]
        repeated = may_repeat(fingerprints).arg_true()
        copies = repeated.filter(fingerprints.gather(repeated).is_duplicated())
        self.other_cells = other_cells(own, copies)
        """For each own sample that has an exact copy, the rest of its row as text; else null."""
        parts = "id", "fingerprint", pl.col("label").fill_null(""), self.other_cells.fill_null("")
        line = pl.concat_str(parts, separator="\0")
        self.own_contents = digest(own.samples.select(line.str.join("\n")).item().encode())
        self.contents = self.own_contents
        """Differs wherever the samples' ids, contents, labels or order do."""
        if self.batches:
            self.contents = digest(self.own_contents, self.batches, len(self.source))
        self._recent = MemoryCache(2)
        self._last: tuple[Mapping[str, Any], dict[str, int]] = {}, {}

    def is_current(self, decisions: Decisions) -> bool:
        """Whether these are the samples that the decisions are about."""
        same_source = decisions[DecisionKind.ORIGIN].get("contents") == self.own_contents
        return same_source and decisions.ordered(DecisionKind.BATCH) == self.batches

    def order(self, rows: IntArray) -> str:
        """Differs wherever a place among these rows would mean another sample."""
        return digest(self.contents, rows)

    def anchors(self, decisions: Decisions) -> Mapping[str, int]:
        """The row for each anchor whose sample is there."""
        anchors = decisions[DecisionKind.ANCHOR]

        def find() -> dict[str, int]:
            rows = self._extended(anchors)
            self._last = anchors, (rows := find_all() if rows is None else rows)
            return rows

        def find_all() -> dict[str, int]:
            own = {key: anchor for key, anchor in anchors.items() if not anchor[3:]}
            added = {key: anchor for key, anchor in anchors.items() if ADDED in anchor[3:]}
            rows = found(own, locate(anchor_table(own), self.own.samples))
            return rows | (found(added, self.added_rows(anchor_table(added))) if added else {})

        return self._recent(decisions.revisions.get(DecisionKind.ANCHOR), find)

    def _extended(self, anchors: Mapping[str, Any]) -> dict[str, int] | None:
        """The last answer and some new anchors' rows, as after a label; None if more changed."""
        before, rows = self._last
        if not before or any(anchors.get(key) != anchor for key, anchor in before.items()):
            return None
        new = {key: anchor for key, anchor in anchors.items() if key not in before}
        places = np.full(len(new), MISSING)
        own = self.own.samples.with_row_index("row")
        pair(places, anchor_table(new), own, ["id", "fingerprint"])
        is_plain = all(len(anchor) == 3 for anchor in new.values()) and MISSING not in places
        if not is_plain or not {*places.tolist()}.isdisjoint(rows.values()):
            return None
        return rows | found(new, places)

    def added_rows(self, wanted: pl.DataFrame) -> IntArray:
        """Like `locate`, among the batches. They never change, so no exact copy stands in."""
        rows, start = np.full(len(wanted), MISSING), len(self.own)
        added = self.source.samples[start:].with_row_index("row", start)
        pair(rows, wanted, added, ["id", "fingerprint"])
        return rows


def other_cells(source: Source, rows: pl.Series) -> pl.Series:
    """For each of these rows, its cells apart from its content and label; null for the others."""
    cells = pl.repeat(None, len(source), dtype=pl.String, eager=True)
    if rows.is_empty():
        return cells
    # The label is compared on its own, so that a copy is still known after its label is edited.
    parts = [pl.repeat("", len(rows), eager=True)]
    for column in source.columns.select(~(cs.nested() | cs.binary())):
        text = as_text(column.gather(rows))
        if column.name not in (*source.chosen.texts, source.chosen.label):
            parts.append(text.fill_null(""))
    return cells.scatter(rows, pl.select(pl.concat_str(parts, separator="\t")).to_series())


def plain_text(text: pl.Expr) -> pl.Expr:
    """What is equal for texts that differ only in letter case and white space."""
    return text.str.to_lowercase().str.replace_all(r"\s+", " ").str.strip_chars()


def found(anchors: Iterable[str], rows: IntArray) -> dict[str, int]:
    return {key: row for key, row in zip(anchors, rows.tolist(), strict=True) if row != MISSING}


def anchor_table(anchors: Mapping[str, list[str | None]]) -> pl.DataFrame:
    schema = dict.fromkeys(("id", "fingerprint", "label"), pl.String) | {"absent": pl.Boolean}
    rows = [(*anchor[:3], ABSENT in anchor[3:]) for anchor in anchors.values()]
    return pl.DataFrame(rows, schema, orient="row")


def locate(wanted: pl.DataFrame, samples: pl.DataFrame) -> IntArray:
    """The row of `samples` for each wanted (id, fingerprint), or `MISSING`; no row comes twice.

    Content outranks the id, so a sample is found after a rename or a change of order.
    """
    rows = np.full(len(wanted), MISSING)
    for keys in (["id", "fingerprint"], ["fingerprint"]):
        pair(rows, wanted, samples.with_row_index("row"), keys)
    return rows


def pair(rows: IntArray, wanted: pl.DataFrame, samples: pl.DataFrame, keys: list[str]) -> None:
    """Give missing places the unclaimed rows that share their keys, copies pairing off in order."""
    seeking = wanted.select(keys).with_row_index("place").filter(rows == MISSING).drop_nulls()
    if seeking.is_empty():
        return
    turn = pl.int_range(pl.len()).over(keys).alias("turn")
    free = (
        samples.select("row", *keys)
        .filter(pl.col(keys[0]).is_in(seeking[keys[0]].implode()))
        .filter(~pl.col("row").cast(pl.Int64).is_in(pl.Series(rows, dtype=pl.Int64).implode()))
    )
    pairs = seeking.with_columns(turn).join(free.with_columns(turn), on=[*keys, "turn"])
    rows[pairs["place"].to_numpy()] = pairs["row"].to_numpy()
