"""Weight adjustment (Eq. 5): follow a learner, or stop doing so, on selected samples only."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray, mask_of
from anyshot.numerics.features import at_most, chunks

MAX_WEIGHT = 1000.0
"""Enough to give the lead to a learner that `auto` has all but muted."""
SMALLEST_STEP = 0.01
NARROWEST = 1e-5
"""A range of weights narrower than this, relative to its end, is an artefact of rounding."""


def judged_rows(rows: IntArray, n_samples: int, most: int, seed: int) -> tuple[IntArray, BoolArray]:
    """Up to `most` of the selected rows and as many of the others, and which are the selected."""
    chosen = at_most(rows, most, seed)
    judged = np.append(chosen, at_most(np.flatnonzero(~mask_of(rows, n_samples)), most, seed))
    return judged, np.arange(len(judged)) < len(chosen)


def stakes(selected: BoolArray) -> FloatArray:
    """What each sample adds to Eq. 5 if it gets its target: 1 over the size of its group."""
    n_selected = int(selected.sum())
    return np.where(selected, 1 / max(1, n_selected), 1 / max(1, len(selected) - n_selected))


def solve_weight(
    rest: FloatArray, own: FloatArray, current: float, selected: BoolArray, increase: bool
) -> float | None:
    """Eq. 5 exactly, for an ensemble whose (n, n_classes) scores are `rest + weight * own`.

    Each sample gets its target over one range of weights, so the objective is constant between the
    ends of those ranges. Gives the middle of the best such step, the one nearest `current` among
    equals, or None if no step on the side asked for beats `current`.
    """
    start, stop = (current, MAX_WEIGHT) if increase else (0.0, current)
    if start >= stop or not rest.any() or not own.any():
        return None
    before = (rest + current * own).argmax(axis=1)
    targets = np.where(selected, (own if increase else rest).argmax(axis=1), before)
    low, high = np.empty((2, len(targets)))
    for chunk in chunks(len(targets), 8 * rest.shape[1]):
        low[chunk], high[chunk] = _winning_range(rest[chunk], own[chunk], targets[chunk])
    low, high = low.clip(start, stop), high.clip(start, stop)
    worth = stakes(selected)
    held = worth * (low < high)
    edges, at = np.unique(np.concatenate([low, high, [start, stop]]), return_inverse=True)
    objective = np.bincount(at, np.concatenate([held, -held, [0, 0]])).cumsum()[:-1]
    objective[np.diff(edges) < NARROWEST * edges[1:]] = -np.inf
    best = _nearest_best(objective, worth @ (before == targets), increase)
    if best is None:
        return None
    # The last step may run on to the limit; there is no reason to go that far.
    return float(min(edges[best : best + 2].mean(), 2 * edges[best] + 1))


def search_weight(
    predict: Callable[[float], IntArray],
    wanted: IntArray,
    current: float,
    selected: BoolArray,
    increase: bool,
    steps: int = 24,
) -> float | None:
    """Eq. 5 on a geometric grid, for any ensemble that can `predict` classes under a weight.

    `wanted` holds the classes that the selected samples should get. Each prediction may be a whole
    fit, so this is branch and bound: further from `current`, the selected samples are taken only to
    gain, and the others only to lose.
    """
    before = predict(current)
    targets, worth = np.where(selected, wanted, before), stakes(selected)
    if increase:
        grid = np.geomspace(current or SMALLEST_STEP, max(current, MAX_WEIGHT), steps + 1)
    else:
        grid = current * np.append(np.geomspace(1, SMALLEST_STEP, steps), 0)
    # The two terms of Eq. 5 by step, from `current` on, with the most that the first could reach.
    gained, kept = {len(grid): 1.0}, {}

    def judge(step: int, classes: IntArray) -> None:
        met = worth * (classes == targets)
        gained[step], kept[step] = met[selected].sum(), met[~selected].sum()

    def merit(gaining: int, keeping: int) -> tuple[float, int]:
        """Of two steps that are as good, the nearer is better."""
        return round(gained[gaining] + kept[keeping], 9), -keeping

    judge(0, before)
    while True:
        best = max(kept, key=lambda step: merit(step, step))
        gaps = [(far, near) for near, far in pairwise(sorted(gained)) if far - near > 1]
        gaps = [gap for gap in gaps if merit(*gap) > merit(best, best)]
        if not gaps:
            return float(grid[best]) if best else None
        step = sum(max(gaps, key=lambda gap: merit(*gap))) // 2
        judge(step, predict(grid[step]))


def _winning_range(
    rest: FloatArray, own: FloatArray, targets: IntArray
) -> tuple[FloatArray, FloatArray]:
    """The weights between which each sample's target class leads every other class."""
    lead = np.take_along_axis(rest, targets[:, None], axis=1).astype(np.float64) - rest
    slope = np.take_along_axis(own, targets[:, None], axis=1).astype(np.float64) - own
    crossing = -lead / np.where(slope == 0, 1, slope)
    low = np.where(slope > 0, crossing, -np.inf).max(axis=1)
    high = np.where(slope < 0, crossing, np.inf).min(axis=1)
    return low, np.where(((slope == 0) & (lead < 0)).any(axis=1), -np.inf, high)


def _nearest_best(objective: FloatArray, now: float, increase: bool) -> int | None:
    """Of weights in rising order, the best that is nearest the present one, if it beats `now`."""
    slack = 1e-9
    if objective.max() <= now + slack:
        return None
    return int(np.flatnonzero(objective >= objective.max() - slack)[0 if increase else -1])
