"""Where the samples of the source as it was last read are now."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl

from anyshot.numerics.arrays import BoolArray, IntArray
from anyshot.progress import silent
from anyshot.project.storage.anchors import MISSING, Reading, other_cells, pair, plain_text
from anyshot.project.storage.store import Transaction, as_blob
from anyshot.sources.fingerprints import row_fingerprints
from anyshot.sources.labels import class_keys

MatchBy = Literal["id", "content"]
"""What a label stays with when its sample's id has other content than before."""

_SAMPLES, _LEARNERS = "fingerprints", "source-learners"
_TIE_BREAKERS: tuple[list[str], ...] = (
    *(["other_cells", "label", "id"], ["other_cells", "label"], ["other_cells"]),
    *(["label", "id"], ["label"], ["id"], []),
)
"""What tells samples with the same content apart, the best evidence first."""


def remember(transaction: Transaction, reading: Reading) -> None:
    """Store what the next reading of the source is compared with."""
    transaction.put_blob(_SAMPLES, as_blob(_comparable(reading)))
    transaction.put_blob(_LEARNERS, json.dumps(list(reading.own.features)).encode())


@dataclass(frozen=True)
class Followed:
    rows: IntArray
    """Where each sample is now, or `MISSING`."""
    was_there: BoolArray
    """Whether it was in the source when that was last read."""
    doubtful: BoolArray
    """Whether nothing but its id is the same."""


class Follower:
    def __init__(
        self, transaction: Transaction, reading: Reading, match_by: MatchBy | None
    ) -> None:
        self._source = reading.own
        self._by_id = match_by == "id" or (match_by is None and not reading.own.numbered)
        now, blob = _comparable(reading), transaction.blob(_SAMPLES)
        # A project of format 1 kept only the fingerprints.
        earlier = [now.clear(), *([pl.read_parquet(blob)] if blob else [])]
        self._earlier = pl.concat(earlier, how="diagonal")
        repeated = self._earlier.drop_nulls("other_cells")["fingerprint"]
        were_copies = now["fingerprint"].is_in(repeated.implode()).arg_true()
        self._now = now.with_columns(
            other_cells=other_cells(self._source, were_copies)
        ).with_row_index("row")
        self._learners = json.loads(transaction.blob(_LEARNERS) or "[]")

    def follow(self, wanted: pl.DataFrame) -> Followed:
        """Find samples by their `id` and `fingerprint`, and any `label` and `absent` column."""
        keys, earlier = ["id", "fingerprint"], self._earlier
        was_there = wanted["fingerprint"].is_in(earlier["fingerprint"].implode())
        was_there &= ~wanted.get_column("absent", default=pl.Series([False]))
        known = wanted.select(keys).join(earlier, keys, "left", maintain_order="left")
        if "label" in wanted.columns:
            known = known.with_columns(label=class_keys(wanted["label"]).fill_null(""))
        known = known.with_columns(pl.when(was_there).then(pl.exclude(*keys, "label")))
        # Exact copies that nobody asks about keep their rows, so that no other copy takes them.
        copies = earlier.drop_nulls("other_cells").join(known.filter(was_there), keys, "anti")
        seeking = pl.concat([known, copies], how="diagonal")
        present = np.concatenate([was_there.to_numpy(), np.ones(len(copies), dtype=bool)])

        rows = np.full(len(seeking), MISSING)
        self._find(
            rows,
            seeking.with_columns(pl.when(pl.Series(present)).then("fingerprint")),
            "fingerprint",
        )
        self._find(rows, seeking, "plain_text")
        rows = rows[: len(wanted)]
        self._find(rows, known, "fingerprint")
        if (rows == MISSING).any() and self._former_fingerprints is not None:
            now = self._now.with_columns(self._former_fingerprints)
            self._find(rows, known, "fingerprint", now)
        certain = rows != MISSING
        if self._by_id:
            # Content that was there before is not an edit, but another sample that took the id.
            fresh = self._now.filter(~pl.col("fingerprint").is_in(earlier["fingerprint"].implode()))
            pair(rows, known.select(pl.when(was_there).then("id")), fresh, ["id"])
        return Followed(rows, was_there.to_numpy(), ~certain & (rows != MISSING))

    def _find(
        self, rows: IntArray, wanted: pl.DataFrame, content: str, now: pl.DataFrame | None = None
    ) -> None:
        first = [] if self._source.numbered else [["id"]]
        for keys in (*first, *_TIE_BREAKERS):
            pair(rows, wanted, self._now if now is None else now, [content, *keys])

    @cached_property
    def _former_fingerprints(self) -> pl.Series | None:
        """The fingerprints as they would be without the learners that a feature file has gained."""
        features = self._source.features
        if not (self._learners and set(self._learners) < features.keys()):
            return None
        return row_fingerprints(
            {name: features[name] for name in self._learners}, str, silent
        ).to_series()


def _comparable(reading: Reading) -> pl.DataFrame:
    # Another version of Polars may hash differently, which costs a match and makes no wrong one.
    samples = reading.own.samples
    return samples.select(
        "fingerprint",
        "id",
        label=class_keys(samples["label"]).fill_null(""),
        other_cells=reading.other_cells,
        plain_text=pl.when(pl.col("text").is_not_null()).then(plain_text(pl.col("text")).hash()),
    )
