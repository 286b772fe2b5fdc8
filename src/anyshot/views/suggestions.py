"""What to label next."""

from dataclasses import replace

import numpy as np
import polars as pl

from anyshot.cache.keys import digest
from anyshot.errors import AnyshotError
from anyshot.methods.contracts import ShotAdvice
from anyshot.numerics.arrays import IntArray
from anyshot.project.fitting.snapshot import Snapshot, apart_from
from anyshot.project.samples.dataset import Samples
from anyshot.project.workspace import Workspace
from anyshot.views.naming import listing, texts
from anyshot.views.tables import with_keys


def suggest(
    snapshot: Snapshot, n: int, region: IntArray | None = None, exclude: IntArray | None = None
) -> ShotAdvice:
    """The method's suggestions, with no skipped or test sample and no copy.

    Near-duplicates come last.
    """
    if n < 1:
        raise AnyshotError(f"Ask for 1 suggestion or more, not {n}.")
    passed = [snapshot.skipped, snapshot.supervision.shots, snapshot.withheld]
    passed += [] if exclude is None else [exclude]
    first = _one_of_each(snapshot, n, region, snapshot.near_duplicates, passed)
    if len(first.add) == n:
        return first
    copies = snapshot.dataset.exact_copies
    more = _one_of_each(snapshot, n - len(first.add), region, copies, [*passed, first.add])
    return replace(first, add=np.concatenate([first.add, more.add]))


def _one_of_each(
    snapshot: Snapshot, n: int, region: IntArray | None, groups: IntArray, passed: list[IntArray]
) -> ShotAdvice:
    """Suggestions among the first pool sample of each of the `groups` with no `passed` row."""
    pool = snapshot.supervision.pool
    rows = pool if region is None else np.intersect1d(pool, region)
    fresh = apart_from(rows, np.concatenate(passed), groups)
    first = np.full(len(groups), len(groups))
    np.minimum.at(first, groups[fresh], fresh)
    excluded = rows[first[groups[rows]] != rows]
    key = "suggestions", n, digest(region, excluded)
    fit = snapshot.model.fit
    return snapshot.model.recent(
        key, lambda: fit.recommend_shots(min(n, len(groups)), region, excluded)
    )


def deal(
    workspace: Workspace, snapshot: Snapshot, n: int, exclude: Samples = (), keep: Samples = ()
) -> IntArray:
    """Hand the asker `n` suggestions that nobody else has. A tab also holds the rows to `keep`."""
    dataset = snapshot.dataset
    excluded = dataset.rows(exclude)

    def choose(taken: IntArray) -> IntArray:
        return suggest(snapshot, n, exclude=np.append(excluded, taken)).add

    return workspace.hand_outs.deal(workspace.author, dataset, choose, dataset.rows(keep))


def table(snapshot: Snapshot, rows: IntArray) -> pl.DataFrame:
    """Suggestions with an empty `label` column: once it is filled in, this is a label table."""
    return with_keys(snapshot, listed(snapshot, rows)).drop("row")


def listed(snapshot: Snapshot, rows: IntArray) -> pl.DataFrame:
    predicted = snapshot.predicted(rows)
    return listing(
        snapshot,
        rows,
        label=predicted.clear(len(rows)),
        predicted=predicted,
        confidence=snapshot.model.predictions_of(rows).confidence.astype(float).round(4),
        **texts(snapshot, rows),
    )
