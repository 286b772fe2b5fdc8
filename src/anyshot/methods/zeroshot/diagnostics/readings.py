"""What each attribute's words and answers see in the samples, and whether the labels agree."""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

from anyshot.methods.zeroshot.supervision import AttributeSupervision, centred
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.features import unit
from anyshot.numerics.nearest import group_sums

LEVEL = 0.9
"""The share of intervals, here and of verdicts, that hold the true value."""
LEAST_CLASSES = 4
"""A correlation over fewer classes has no interval."""
RIDGE = 0.5


@dataclass(frozen=True)
class Agreement:
    """(n_attributes,) how what is seen of each attribute correlates with the table's values.

    The correlation is over the seen classes, and `low` and `high` are the ends of its interval.
    All are NaN where the seen classes do not differ, or are too few to tell.
    """

    correlation: FloatArray
    low: FloatArray
    high: FloatArray


@dataclass(frozen=True)
class Readings:
    """A reading is a sample's product with an attribute's direction. No label shapes it."""

    supervision: AttributeSupervision
    x: FloatArray
    directions: FloatArray
    """(n_attributes, width), zero for an attribute that is not `readable`."""

    def of(self, attribute: int, rows: IntArray | slice = slice(None)) -> FloatArray:
        """(n_rows,) higher where more of the attribute is seen."""
        return self.x[rows] @ self.directions[attribute]

    def agreement(self) -> Agreement:
        """Of the readings or, for an attribute without any, the root of `left_out_r2`.

        With too few classes, it is the readings' correlation over the shots, with no interval.
        """
        supervision = self.supervision
        nothing: FloatArray = np.full(len(self.directions), np.nan)
        if len(supervision.shots) < LEAST_CLASSES:
            return Agreement(nothing, nothing, nothing)
        classes, means = self._class_means(np.ones(len(supervision.shots), bool))
        readable, known = supervision.readable, ~np.isnan(supervision.table)
        if len(classes) < LEAST_CLASSES:
            labels = supervision.labels[supervision.shots]
            by_shot = self.x[supervision.shots] @ self.directions.T
            found = correlations(by_shot, self._values[labels], known[labels])
            return Agreement(found, nothing, nothing)
        wanted, known = self._values[classes], known[classes]
        read = correlations(means @ self.directions.T, wanted, known)
        found = np.where(readable, read, np.sqrt(left_out_r2(means, wanted).clip(0)))
        n = known.sum(axis=0)
        # Fisher's z transformation.
        margin = NormalDist().inv_cdf((1 + LEVEL) / 2) / np.sqrt(np.where(n > 3, n - 3, np.nan))
        z = np.arctanh(found.clip(-0.999, 0.999))
        return Agreement(found, np.tanh(z - margin), np.tanh(z + margin))

    def explained(self, kept: BoolArray) -> FloatArray:
        """(n_attributes,) the share of each one's variance that is seen in a class left out.

        It is that of the regression or of the readings, whichever is more, from the `kept` shots.
        """
        classes, means = self._class_means(kept)
        wanted, known = self._values[classes], ~np.isnan(self.supervision.table[classes])
        read = correlations(means @ self.directions.T, wanted, known)
        return np.fmax(left_out_r2(means, wanted), read * np.abs(read))

    @cached_property
    def _values(self) -> FloatArray:
        """The table, standardised. Class vectors would differ even where the classes agree."""
        values = centred(self.supervision.table)
        return values / np.maximum(values.std(axis=0), 1e-30)

    def _class_means(self, kept: BoolArray) -> tuple[IntArray, FloatArray]:
        supervision = self.supervision
        rows = supervision.shots[kept]
        labels, n_classes = supervision.labels[rows], len(supervision.table)
        counts = np.bincount(labels, minlength=n_classes) * supervision.described
        classes = np.flatnonzero(counts)
        return classes, group_sums(self.x[rows], labels, n_classes)[classes] / counts[classes, None]


def left_out_r2(means: FloatArray, values: FloatArray) -> FloatArray:
    """R squared of ridge regression from class means to each column, leaving one class out."""
    directions = unit(means - means.mean(axis=0))
    # Without a constant of its own, the regression could read a class off the others' centring.
    inverse = np.linalg.inv(directions @ directions.T + 10 + RIDGE * np.eye(len(means)))
    centred = values - values.mean(axis=0)
    missed, total = (inverse @ centred / np.diag(inverse)[:, None]) ** 2, (centred**2).sum(axis=0)
    return 1 - missed.sum(axis=0) / np.where(total > 1e-12, total, np.nan)


def correlations(first: FloatArray, second: FloatArray, known: BoolArray) -> FloatArray:
    """Column by column, over the `known` cells; NaN where either does not vary."""
    n = np.maximum(known.sum(axis=0), 1)
    a, b = (known * (v - (v * known).sum(axis=0, dtype=float) / n) for v in (first, second))
    scale = np.sqrt((a * a).sum(axis=0) * (b * b).sum(axis=0))
    return (a * b).sum(axis=0) / np.where(scale > 1e-12, scale, np.nan)
