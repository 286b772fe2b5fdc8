"""How much doubt the students may have, set by their agreement on held-out samples.

A sample's doubt is the sum, over the classes, of a weight times the probability that the student
has wrongly added or missed that class. Weighting each class by its rarity makes this the expected
loss of macro-F1, so that passing on the most doubtful samples is the best use of the full model.
"""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray

AGREEMENT = 0.98
"""The least macro-F1 of the cascade's labels against the full model's."""
RARE_LOSS = 0.02
"""The most of a rare class's members that the students may be expected to miss."""
RARE = 0.5
"""A class is rare with less than this much of an even share."""
FEWEST_MEMBERS = 5
"""A smaller class is weighted as if it had this many, or it alone would send every sample on."""
_SCALES = np.geomspace(1e5, 1e-1, 128)
_DOUBLINGS = 12


@dataclass(frozen=True)
class Trial:
    """A student on held-out samples: (n_samples, n_classes) arrays."""

    chosen: BoolArray
    chances: FloatArray
    """That the full model's label has each class."""


@dataclass(frozen=True)
class Gate:
    weights: FloatArray
    """(n_classes,) a student answers where its doubt, under these, is below 1."""
    stages: IntArray
    """(n_samples,) which student answers each sample; their number stands for the full model."""
    agreement: float


def macro_f1(given: BoolArray, wanted: BoolArray) -> float:
    """A class that neither has counts as 0: nothing shows that a student would know it."""
    sizes = given.sum(axis=0) + wanted.sum(axis=0)
    return float(np.mean(2 * (given & wanted).sum(axis=0) / sizes.clip(1)))


def laxest_gate(trials: Sequence[Trial], wanted: BoolArray) -> Gate | None:
    """The gate that leaves most to the students, in their order. `wanted` is the full model's."""
    members = wanted.sum(axis=0).clip(FEWEST_MEMBERS)
    weights, rare = members.mean() / members, members < RARE * members.mean()
    wrong = [np.abs(trial.chosen - trial.chances) for trial in trials]
    missed = [trial.chances * ~trial.chosen for trial in trials]
    for _ in range(_DOUBLINGS):
        gate = _scaled(weights, [each @ weights for each in wrong], trials, wanted)
        if gate is None:
            break
        losses = sum(each[gate.stages == k].sum(axis=0) for k, each in enumerate(missed)) / members
        if not (neglected := rare & (losses > RARE_LOSS)).any():
            return gate
        weights = weights * (1 + neglected)
    return None


def _scaled(
    weights: FloatArray, doubts: Sequence[FloatArray], trials: Sequence[Trial], wanted: BoolArray
) -> Gate | None:
    """The weights at the least scale that keeps to `AGREEMENT`."""
    labels, rows = np.array([*(trial.chosen for trial in trials), wanted]), np.arange(len(wanted))

    def gate(scale: float) -> Gate:
        stages = np.argmax(scale * np.array([*doubts, np.zeros(len(rows))]) < 1, axis=0)
        return Gate(scale * weights, stages, macro_f1(labels[stages, rows], wanted))

    passing = bisect(_SCALES, False, key=lambda scale: gate(scale).agreement < AGREEMENT)
    return gate(_SCALES[passing - 1]) if passing else None
