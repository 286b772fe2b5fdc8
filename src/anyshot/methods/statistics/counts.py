"""How many samples each class has, by prediction-powered inference.

The predictions for all samples are added up, and a labelled random sample corrects the sum
(Angelopoulos et al. 2023). As in PPI++, a regression on the labelled samples decides how far the
predictions are believed, so poor ones cost next to nothing. Several audits may have been drawn from
different samples. Each sample is then shared among those that cover it (Hartley 1962).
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
LEAST_DOUBT = 0.02
"""Added to the variance that predictions expect, since they may be too sure."""


@dataclass(frozen=True)
class ClassAudit:
    """What one audit says of one class."""

    pool: IntArray
    """The rows that it was drawn from, in order."""
    probability: FloatArray
    predicted: BoolArray
    """Both for the `pool`, from before the draw."""
    audited: IntArray
    """The rows of a simple random sample of the `pool`."""
    members: BoolArray
    """Which of those are of the class."""
    settled: IntArray
    """The rows that it could not draw because they had their labels."""

    @property
    def doubt(self) -> float:
        """The variance that its predictions expect. The lower, the more it counts beside others.

        Going by its answers instead would favour the audit that was lucky.
        """
        probability = self.probability.clip(0, 1)
        return float(np.mean(probability * (1 - probability))) + LEAST_DOUBT


def listed_chances(
    distributions: FloatArray, predicted: BoolArray
) -> tuple[IntArray, IntArray, IntArray]:
    """The rows, classes and whole percents that are worth keeping of (n_rows, n_classes) arrays."""
    rows, classes = np.nonzero(predicted | (distributions >= LEAST_CHANCE))
    return rows, classes, np.round(100 * distributions[rows, classes]).astype(np.uint8)


def count(
    audits: Sequence[ClassAudit], members: BoolArray, is_open: BoolArray, parts: IntArray, n: int
) -> IntArray:
    """(3, n) one class's estimates, lows and highs in `n` parts of the samples, such as sites.

    `members` is known of the samples that are not `is_open`, and predicted for the others. Of
    those that no audit covers, the estimate counts predictions and the interval allows anything.
    """

    def total(which: BoolArray | IntArray) -> IntArray:
        return np.bincount(parts[which], minlength=n)

    worths, summed = [], np.zeros(len(parts))
    for audit in audits:
        worths.append(total(audit.audited) / total(audit.pool).clip(1) / audit.doubt)
        for rows in (audit.pool, audit.settled):
            summed[rows] += worths[-1][parts[rows]]
    uncovered = summed == 0
    summed[uncovered] = 1
    estimate = total(uncovered & members).astype(float)
    variance, largest, at_risk = np.zeros(n), np.zeros(n), np.zeros((2, n))
    for audit, worth in zip(audits, worths, strict=True):
        known = audit.settled[members[audit.settled]]
        own = _estimate(audit, worth[parts[audit.pool]] / summed[audit.pool], parts, n)
        estimate += own.count + worth * np.bincount(parts[known], 1 / summed[known], n)
        variance, at_risk = variance + own.variance, at_risk + own.at_risk
        largest = np.maximum(largest, own.error_variance)
    # A sample often holds none of a rare kind of error. Errors are added to those seen, so that
    # the interval is then Wilson's for the answers which could have shown one. As in Fay and
    # Feuer (1997), they are added once, where an answer stands for the most samples.
    below, above = Z * np.sqrt(variance + (Z * at_risk / (at_risk + Z**2)) ** 2 * largest)
    low = np.floor(estimate - below + 1e-6) - total(uncovered & is_open & members)
    high = np.ceil(estimate + above - 1e-6) + total(uncovered & is_open & ~members)
    sure = total(members & ~is_open)
    return np.clip([estimate.round(), low, high], sure, sure + total(is_open)).astype(np.int64)


@dataclass(frozen=True)
class _Estimate:
    """(n_parts,) arrays."""

    count: FloatArray
    variance: FloatArray
    error_variance: FloatArray
    """What one more wrong prediction among the answers would add to it."""
    at_risk: FloatArray
    """(2, n_parts) how many answers should be of the class, and how many not."""


def _estimate(audit: ClassAudit, weights: FloatArray, parts: IntArray, n_parts: int) -> _Estimate:
    """The sum of the `weights` of the members of the class in an audit's pool."""
    audited, members = np.searchsorted(audit.pool, audit.audited), audit.members
    predictors = np.column_stack([audit.probability, audit.predicted]).astype(float)
    centre = predictors[audited].mean(axis=0)
    centred = predictors[audited] - centre
    projection = np.linalg.solve(centred.T @ centred + RIDGE * np.eye(2), centred.T)
    slopes = projection @ (members - predictors[audited, 0]) + [1, 0]
    fitted = (predictors - centre) @ slopes + members.mean()
    residuals = members - fitted[audited]
    # As if each answer had been left out of the regression, which would otherwise flatter itself.
    unseen = residuals / (1 - np.vecdot(centred, projection.T))
    parts, own, own_weights = parts[audit.pool], parts[audit.audited], weights[audited]

    def of_pool(values: FloatArray | None) -> FloatArray:
        return np.bincount(parts, values, n_parts).astype(float)

    def of_answers(values: FloatArray | None) -> FloatArray:
        return np.bincount(own, values, n_parts).astype(float)

    def mean(values: FloatArray) -> FloatArray:
        return of_answers(own_weights * values) / of_answers(own_weights).clip(1e-12)

    size, answers = of_pool(weights), of_answers(None)
    estimate = of_pool(weights * fitted) + size * mean(residuals)
    # A single answer has no spread, so there the error of its probability stands in.
    spreads = np.where(
        answers[own] > 1,
        (unseen - mean(unseen)[own]) ** 2 * (answers / (answers - 1).clip(1))[own],
        (members - predictors[audited, 0]) ** 2,
    )
    unanswered = 1 - answers / of_pool(None).clip(1)
    scale = (size / of_answers(own_weights).clip(1e-12)) ** 2 * unanswered
    share, heaviest = (estimate / size.clip(1e-12)).clip(0, 1), np.zeros(n_parts)
    np.maximum.at(heaviest, parts, weights)
    return _Estimate(
        estimate,
        scale * of_answers(own_weights**2 * spreads),
        scale * heaviest**2,
        answers * np.array([share, 1 - share]),
    )
