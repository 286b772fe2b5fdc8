"""The samples that each audit was drawn from, found again among the project's present ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from anyshot.cache.keys import digest
from anyshot.methods.statistics.sampling import Design
from anyshot.numerics.arrays import BoolArray, IntArray
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.samples.dataset import Dataset
from anyshot.project.storage.anchors import MISSING, locate
from anyshot.project.storage.decisions import DecisionKind
from anyshot.project.workspace import Workspace
from anyshot.sources.fingerprints import integer_keys


@dataclass(frozen=True)
class Frame:
    """A finished audit's sampling frame, in the rows of the present dataset."""

    record: Mapping[str, Any]
    scope: BoolArray
    """(n_samples,) those that the project had then. For a top-up, those that it was for."""
    pool: BoolArray
    """(n_samples,) those of the `scope` that it could draw."""
    rows: IntArray
    """For each of its answers, `MISSING` if the sample is gone."""
    rate: float
    """The share of its pool that it drew."""

    @property
    def answered(self) -> IntArray:
        return self.rows[self.rows != MISSING]


def sample_keys(dataset: Dataset) -> pl.DataFrame:
    """What an audit keeps of every sample, to find it again. Only exact copies need their id."""
    return _whole_keys(dataset)[dataset.ready].with_columns(
        pl.when(pl.col("fingerprint").is_duplicated()).then("id")
    )


def frames(workspace: Workspace, snapshot: Snapshot) -> list[Frame]:
    """Of the audits that have an answer among the present samples, oldest first."""
    records = snapshot.decisions.ordered(DecisionKind.AUDIT)

    def find() -> list[Frame]:
        found = (_frame(workspace, snapshot.dataset, each) for each in records if "rows" in each)
        return [frame for frame in found if frame]

    drawn = [[*map(each.get, ("order", "predictions", "frame", "rows"))] for each in records]
    return snapshot.dataset.recent(("audit frames", repr(drawn)), find)


def design(workspace: Workspace, snapshot: Snapshot, kept: bool) -> Design:
    """Of the audits whose answers are `kept` in the test set, or else of all.

    Its rows are those of `Workspace.whole`, since audits also draw samples that wait.
    """
    snapshot = workspace.whole(snapshot)
    unasked = np.zeros(len(snapshot.dataset), dtype=bool)
    unasked[snapshot.supervision.pool] = True
    unasked[snapshot.test_rows] = False
    audits: Sequence[Frame] = frames(workspace, snapshot)
    if kept:
        audits = [a for a in audits if np.isin(a.answered, snapshot.test_rows).mean() > 0.5]
    # A sample that lost its label after an audit began had no chance to be drawn by it.
    return Design.of(((a.scope & (a.pool | ~unasked), a.rate, a.answered) for a in audits), unasked)


def rows_now(workspace: Workspace, dataset: Dataset, record: Mapping[str, Any]) -> IntArray | None:
    """For each sample of an audit's time, its row of `dataset.whole` or `MISSING`.

    None for an audit of format 2, which kept no `sample_keys`, if the project's own source changed.
    """
    if record.get("order") == dataset.order:
        return dataset.ready
    if "samples" not in record:
        reading, n = dataset.reading, len(dataset.reading.own)
        own = dataset.ready[dataset.ready < n], np.arange(n)
        return next((r for r in own if digest(reading.own_contents, r) == record["order"]), None)
    then, now = stored_table(workspace, record["samples"]), _whole_keys(dataset)
    if then["fingerprint"].equals(now["fingerprint"].head(len(then))):
        return np.arange(len(then))
    return locate(then, now)


def dataset_rows(dataset: Dataset, whole_rows: IntArray) -> IntArray:
    return np.where(whole_rows == MISSING, MISSING, dataset.row_of_whole[whole_rows])


def stored_table(workspace: Workspace, blob: str) -> pl.DataFrame:
    with workspace.store.transaction() as transaction:
        return pl.read_parquet(transaction.blob(blob) or b"")


def _frame(workspace: Workspace, dataset: Dataset, record: Mapping[str, Any]) -> Frame | None:
    if (whole := rows_now(workspace, dataset, record)) is None:
        return None
    scope, rows = whole != MISSING, dataset_rows(dataset, whole)
    # Format 2 had no top-ups, and kept the pool beside the predictions.
    drawn_from = stored_table(workspace, record.get("frame", record["predictions"]))
    scope &= drawn_from["scope"].to_numpy() if "scope" in drawn_from else True
    pool = scope & drawn_from["pool"].to_numpy()
    answered = rows[record["rows"]]
    if not (n_answers := np.count_nonzero(answered != MISSING)):
        return None
    now = np.zeros((2, len(dataset)), dtype=bool)
    now[:, rows[rows != MISSING]] = np.array([scope, pool])[:, rows != MISSING]
    return Frame(record, now[0], now[1], answered, n_answers / pool.sum())


def _whole_keys(dataset: Dataset) -> pl.DataFrame:
    samples = dataset.whole.samples
    return dataset.recent(
        "sample keys", lambda: samples.select("id", integer_keys(samples["fingerprint"]))
    )
