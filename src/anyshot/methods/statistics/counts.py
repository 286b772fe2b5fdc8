"""How many samples each class has, by prediction-powered inference.

The predictions for all samples are added up, and a labelled random sample corrects the sum
(Angelopoulos et al. 2023). As in PPI++, a regression on the labelled samples decides how far the
predictions are believed, so poor ones cost next to nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from anyshot.methods.statistics.groups import Z
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray

RIDGE = 0.5
"""Pulls the regression towards the probabilities as they are, where few answers say otherwise."""
LEAST_CHANCE = 0.05
"""Lower probabilities count as 0, so that those of a million samples take little room."""


@dataclass(frozen=True)
class Estimate:
    """(n_parts,) arrays: one class's count in each part of the samples, such as each site."""

    count: FloatArray
    variance_below: FloatArray
    variance_above: FloatArray
    answers: IntArray
    """Where a part has none and is not all known, its variances are infinite."""

    @property
    def low(self) -> FloatArray:
        return self.count - Z * np.sqrt(self.variance_below)

    @property
    def high(self) -> FloatArray:
        return self.count + Z * np.sqrt(self.variance_above)


def listed_chances(
    distributions: FloatArray, predicted: BoolArray
) -> tuple[IntArray, IntArray, IntArray]:
    """The rows, classes and whole percents that are worth keeping of (n_rows, n_classes) arrays."""
    rows, classes = np.nonzero(predicted | (distributions >= LEAST_CHANCE))
    return rows, classes, np.round(100 * distributions[rows, classes]).astype(np.uint8)


def estimate(
    probability: FloatArray,
    predicted: BoolArray,
    parts: IntArray,
    n_parts: int,
    audited: IntArray,
    members: BoolArray,
) -> Estimate:
    """Count one class, from its (n_samples,) `probability` and whether it was `predicted`.

    `audited` is a simple random sample of the rows, drawn after the predictions were made, and
    `members` says which of those are of the class.
    """
    predictors = np.column_stack([probability, predicted]).astype(float)
    centre = predictors[audited].mean(axis=0)
    centred = predictors[audited] - centre
    projection = np.linalg.solve(centred.T @ centred + RIDGE * np.eye(2), centred.T)
    slopes = projection @ (members - predictors[audited, 0]) + [1, 0]
    fitted = (predictors - centre) @ slopes + members.mean()
    residuals = members - fitted[audited]
    # As if each answer had been left out of the regression, which would otherwise flatter itself.
    unseen = residuals / (1 - np.vecdot(centred, projection.T))

    def by_part(values: FloatArray | None) -> FloatArray:
        return np.bincount(parts[audited], values, n_parts).astype(float)

    sizes, answers = np.bincount(parts, minlength=n_parts), by_part(None)
    n = answers.clip(1)
    count = np.bincount(parts, fitted, n_parts) + sizes * by_part(residuals) / n
    squares = (by_part(unseen**2) - by_part(unseen) ** 2 / n).clip(0) * n / (n - 1).clip(1)
    share = (count / sizes.clip(1)).clip(0, 1)

    def variance(at_risk: FloatArray) -> FloatArray:
        # A sample often holds none of a rare kind of error. Errors are added to those seen, so
        # that the interval is then Wilson's for the answers which could have shown one.
        added = (Z * at_risk / (at_risk + Z**2)) ** 2
        unknown = (answers == 0) & (sizes > 0)
        return np.where(unknown, np.inf, (squares + added) * sizes * (sizes - answers) / n**2)

    return Estimate(count, variance(n * share), variance(n * (1 - share)), answers.astype(np.int64))


def combined(estimates: Sequence[Estimate], errors: Sequence[float]) -> Estimate:
    """Several audits' estimates as one. Each counts by its answers, over its rate of `errors`."""
    answers = np.array([each.answers for each in estimates])
    weights = answers / np.array(errors)[:, None]
    weights[-1, ~answers.any(axis=0)] = 1
    weights /= weights.sum(axis=0)

    def total(values: Sequence[FloatArray], power: int) -> FloatArray:
        return np.sum(np.where(weights > 0, values, 0) * weights**power, axis=0)

    return Estimate(
        total([each.count for each in estimates], 1),
        total([each.variance_below for each in estimates], 2),
        total([each.variance_above for each in estimates], 2),
        answers.sum(axis=0),
    )


def within(found: Estimate, known: IntArray, unknown: IntArray) -> IntArray:
    """(3, n_parts) whole estimates, lows and highs, given so many members and open samples."""
    figures = np.round(found.count), np.floor(found.low + 1e-6), np.ceil(found.high - 1e-6)
    return np.clip(figures, known, known + unknown).astype(np.int64)
