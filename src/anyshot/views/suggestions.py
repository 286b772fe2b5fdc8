"""What to label next."""

from dataclasses import replace
from math import ceil

import numpy as np
import polars as pl

from anyshot.cache.keys import digest
from anyshot.errors import AnyshotError
from anyshot.methods.contracts import ShotAdvice, confidence
from anyshot.numerics import sets
from anyshot.numerics.arrays import IntArray
from anyshot.numerics.features import at_most
from anyshot.project.fitting.screening import Screen
from anyshot.project.fitting.snapshot import Snapshot, apart_from
from anyshot.project.samples.dataset import Samples
from anyshot.project.workspace import Workspace
from anyshot.views.naming import listing, texts
from anyshot.views.tables import with_keys

SCARCE = 20
"""A class is scarce with fewer unlabelled samples than this, and than a quarter of its share."""
USED_UP = 0.125
"""The share of the encoded samples that is asked about before unsure ones are brought in."""
SURVEYED = 16_384
"""The most waiting samples that are screened for suggestions."""
SPARE = 16
"""How many more candidates there are than suggestions, for the full model to choose among."""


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
    rows = pool if region is None else sets.intersection(pool, region)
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
    excluded = dataset.encoded_rows(exclude)

    def choose(taken: IntArray) -> IntArray:
        return suggest(snapshot, n, exclude=np.append(excluded, taken)).add

    return workspace.hand_outs.deal(workspace.author, dataset, choose, dataset.rows(keep))


def candidates(workspace: Workspace, snapshot: Snapshot, n: int) -> IntArray:
    """The source's rows that the cheap stage ranks highest, where the encoded part runs short.

    It runs short of a class that has few samples left in it, and of unsure samples once a good
    part of it has been asked about. Until then, a random part gives suggestions as good as any.
    """
    model, pool, whole = snapshot.model, snapshot.supervision.pool, workspace.whole(snapshot)
    taken = workspace.hand_outs.taken(workspace.author, whole.dataset)
    passed = np.concatenate([whole.skipped, whole.withheld, taken, whole.dataset.unreadable])
    rows = sets.difference(whole.supervision.pool, passed)
    left = model.predictions.counts(pool, len(model.taught))
    few = min(SCARCE, len(pool) / (4 * max(len(left), 1)))
    scarce = np.flatnonzero(model.taught & model.candidates & (left < few))
    scarce = scarce[np.argsort(snapshot.shots_by_class[scarce], kind="stable")][:n]
    unasked = np.count_nonzero(np.isin(snapshot.dataset.ready, rows))
    used_up = unasked - n < (1 - USED_UP) * len(snapshot.dataset)
    if not (len(scarce) or used_up):
        return rows[:0]
    if not model.taught.any():
        return at_most(rows, n, snapshot.decisions.settings.seed) if unasked < n else rows[:0]
    screen = Screen.of(workspace.loader, snapshot, SURVEYED + n)
    places = screen.places(rows)
    every = model.distributions(np.arange(len(snapshot.dataset)))
    chances = screen.estimate(snapshot, every)[places]
    count = n + SPARE
    found = [np.argsort(-chances[:, c])[: ceil(count / len(scarce))] for c in scarce]
    if used_up:
        thresholds = model.thresholds
        margins = confidence(chances) if thresholds is None else abs(chances - thresholds).min(1)
        found.append(np.argsort(margins)[:count])
    return screen.rows[places[np.concatenate(found)]]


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
