"""`thresholds` for samples with several labels, where each class that is given is one label.

A class's precision and recall are tested as for one label, since a sample gives each class at most
once. The precision of all labels together is not: one sample's labels can be wrong together. Its
test takes samples as the units and bets on each in turn (Waudby-Smith and Ramdas 2024), which is
valid at any size and however the labels of a sample depend on each other.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from anyshot.methods.statistics.groups import typical_size
from anyshot.methods.statistics.thresholds import STEPS, Curve, Evidence, excess, threshold_steps
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray

OVERFLOW = 0.002
"""A bet's size depends on the most labels that a sample has. This share of the pool's labels may
lie beyond that number, and counts as wrong, so that a few very long lists do not shrink it."""
NOT_GIVEN = -1.0
"""The `probability` of a true class that was not predicted, which no threshold keeps."""


@dataclass(frozen=True)
class SetCurve(Curve):
    most: FloatArray
    labels_by_sample: FloatArray
    right_by_sample: FloatArray
    """Both (STEPS, n_answers), in a random order."""
    other_samples: float
    """Those whose labels are the `unanswered`."""

    def p_values(self, precision: float, risk: float) -> FloatArray:
        """One over the wealth from betting that the precision is reached."""
        rate, most = min(precision / (1 - OVERFLOW), 1 - 1e-9), self.most[:, None]
        labels, n = self.labels_by_sample, self.labels_by_sample.shape[1]
        # The precision is reached if the mean gain is 0 or more. A gain is at least -rate * most.
        gains = (self.right_by_sample - rate * labels) * most / np.maximum(labels, most)
        # With `grown`, each sample stands for several.
        repeats = self.answers[-1] / max(labels[-1].sum(), 1)
        if self.other_samples >= 1:
            # If the others' gains add up to less than 0, this bounds the mean of what is left.
            left = np.cumsum(gains[:, ::-1], axis=1)[:, ::-1]
            gains = gains - left.clip(0) / (self.other_samples / repeats + np.arange(n, 0, -1))
        variance = rate * (1 - rate) * (self.expected * self.most[-1]).clip(1e-9)
        bets = np.minimum(np.sqrt(-2 * np.log(risk) / variance), 1 / self.most)
        log_wealth = repeats * np.log((1 + bets[:, None] * gains).clip(1e-9)).sum(axis=1)
        errors = excess(self.stand_in_errors, self.stand_ins, precision)
        log_wealth += errors * np.log1p(-bets * rate)
        return np.asarray(np.exp(-log_wealth.clip(0) / self.group_sizes))

    def grown(self, factor: float) -> Self:
        fewer = self.other_samples - (factor - 1) * self.labels_by_sample.shape[1]
        return replace(super().grown(factor), other_samples=fewer)


@dataclass(frozen=True, kw_only=True)
class SetEvidence(Evidence):
    """A row is one class of one sample, that is true, predicted or both."""

    samples: IntArray
    """(n_rows,) each row's sample: its place in `groups`, or the length of that for a stand-in."""
    most: FloatArray
    """(STEPS,) how many labels a sample keeps at most, but for the `OVERFLOW`."""

    @classmethod
    def of_sets(
        cls,
        probabilities: FloatArray,
        chosen: BoolArray,
        true: BoolArray,
        groups: IntArray,
        pool: tuple[IntArray, IntArray, FloatArray],
        n_pool: int,
        unanswered: int,
        states: int = 1,
    ) -> Self:
        """The first three are (n_answers, n_classes).

        `pool` has the sample, class and probability of each label that its samples are given.
        """
        cells = _cells(probabilities, chosen, true)
        steps, shares = threshold_steps(*pool[1:], chosen.shape[1], n_pool)
        return cls(
            *cells[1:],
            np.unique(groups, return_inverse=True)[1],
            steps,
            shares,
            unanswered,
            states,
            samples=cells[0],
            most=_most_labels(pool[0], pool[2], steps[-1]),
        )

    def with_set_stand_ins(
        self, probabilities: FloatArray, chosen: BoolArray, true: BoolArray, weight: float
    ) -> Self:
        samples, *rows = _cells(probabilities, chosen, true)
        places = np.append(self.samples, np.full(len(samples), len(self.groups)))
        return replace(self._with_rows(rows, weight), samples=places)

    @property
    def places(self) -> IntArray:
        return self.samples

    def _curve(self, number: int | None) -> Curve:
        curve = super()._curve(number)
        if number is not None:
            return curve
        n, tested = len(self.groups), self.tested
        turns = np.random.default_rng(0).permutation(n)[self.samples[tested]]
        kept = self.probability[tested] >= self.steps[-1, :, None]
        right = kept & (self.predicted == self.answers)[tested]
        labels, rights = (
            np.array([np.bincount(turns, row, n) for row in flags], dtype=float)
            for flags in (kept, right)
        )
        size = typical_size(self.groups)
        own = {
            "group_sizes": np.full(STEPS, size),
            "expected": self.shares[-1] * n / size / self.most[-1],
        }
        return SetCurve(
            **vars(curve) | own,
            most=self.most,
            labels_by_sample=labels,
            right_by_sample=rights,
            other_samples=self.unanswered,
        )


def _cells(
    probabilities: FloatArray, chosen: BoolArray, true: BoolArray
) -> tuple[IntArray, IntArray, IntArray, FloatArray, FloatArray]:
    """Each row's sample, and then the first four arrays of an `Evidence`."""
    cells = samples, classes = np.nonzero(chosen | true)
    return (
        samples,
        np.where(true[cells], classes, true.shape[1]),
        classes,
        np.where(chosen[cells], probabilities[cells], NOT_GIVEN),
        probabilities[cells] * true[cells],
    )


def _most_labels(samples: IntArray, probability: FloatArray, thresholds: FloatArray) -> FloatArray:
    order = np.lexsort((-probability, samples))
    samples, probability = samples[order], probability[order]
    ranks = np.arange(len(samples)) - np.searchsorted(samples, samples)
    # (STEPS, ranks): how many labels each step keeps that are a sample's first, second and so on.
    counts = np.zeros((STEPS, ranks.max(initial=0) + 1))
    np.add.at(counts, (np.searchsorted(-thresholds, -probability), ranks), 1)
    from_rank_on = counts.cumsum(axis=0)[:, ::-1].cumsum(axis=1)[:, ::-1]
    return (from_rank_on > OVERFLOW * from_rank_on[:, :1]).sum(axis=1).clip(1).astype(float)
