"""What the attribute model is taught, and the class vectors that each method makes of it."""

from dataclasses import dataclass

import numpy as np

from anyshot.errors import AnyshotError
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.features import unit

SOFTENING = 0.75
"""The power of each value: "rarely" differs more from "never" than "often" does from "mostly"."""
LEAST_RANGE = 0.1
ENOUGH_SHOTS = 50


class TooLittleToFitError(AnyshotError):
    """The shots and the table cannot yet tie attributes to features. More shots will mend it."""


@dataclass(frozen=True)
class AttributeSupervision:
    """Everything that a person decided and an attribute model depends on."""

    labels: IntArray
    """(n_samples,) class numbers, -1 for the pool."""
    table: FloatArray
    """(n_classes, n_attributes), NaN where unknown. The model abstains on a row that is all NaN."""
    weights: FloatArray | None = None
    """(n_attributes,) the diagonal of D in Eq. 5; by default 1."""
    junk: BoolArray | None = None
    """(n_samples,) samples set aside: they are predicted, but teach nothing."""

    @property
    def shots(self) -> IntArray:
        return self._rows(self.labels >= 0)

    @property
    def pool(self) -> IntArray:
        return self._rows(self.labels < 0)

    @property
    def described(self) -> BoolArray:
        """(n_classes,) which classes have any known attribute."""
        return np.asarray(~np.isnan(self.table).all(axis=1))

    @property
    def counts(self) -> IntArray:
        """(n_classes,) shots a class."""
        return np.bincount(self.labels[self.shots], minlength=len(self.table))

    @property
    def seen(self) -> BoolArray:
        """(n_classes,) which classes have both attributes and shots."""
        return self.described & (self.counts > 0)

    @property
    def unseen(self) -> BoolArray:
        """(n_classes,) which classes have attributes alone."""
        return self.described & (self.counts == 0)

    @property
    def maturity(self) -> FloatArray:
        """(n_classes,) from 0 with no shots, to 1 with half as many as the well-taught classes.

        A class passes from unseen to seen by degrees, so that its first shots cost it nothing.
        """
        counts = self.counts
        enough = min(float(np.quantile(counts[self.seen], 0.75)) / 2, ENOUGH_SHOTS)
        return np.minimum(counts / enough, 1).astype(np.float32)

    @property
    def diagonal(self) -> FloatArray:
        return np.ones(self.table.shape[1]) if self.weights is None else self.weights

    def check(self) -> None:
        """Raise unless a model can be fitted."""
        weights, n_attributes = self.diagonal, self.table.shape[1]
        if np.isinf(self.table).any():
            raise AnyshotError("The attribute table holds infinity. Use NaN for an unknown value.")
        if weights.shape != (n_attributes,) or not (np.isfinite(weights) & (weights >= 0)).all():
            raise AnyshotError(
                f"The attribute weights must be {n_attributes} numbers, each 0 or more."
            )
        if (n_seen := self.seen.sum()) < 2:
            raise TooLittleToFitError(
                "Learning attributes needs at least 2 classes with both attributes and shots, "
                f"but there {'is only 1 class' if n_seen else 'are none'}. Label more samples."
            )
        if not np.ptp(_filled(self.table)[self.seen] * weights, axis=0).any():
            raise TooLittleToFitError(
                "The classes with shots differ in no attribute whose weight is above 0. "
                "Label samples of another class, or raise a weight."
            )

    def _rows(self, mask: BoolArray) -> IntArray:
        return np.flatnonzero(mask if self.junk is None else mask & ~self.junk)


def paper_vectors(supervision: AttributeSupervision) -> FloatArray:
    """D z for each class (Eq. 5): z is centred over the classes and of unit length."""
    return (unit(_centred(supervision.table)) * supervision.diagonal).astype(np.float32)


def auto_vectors(supervision: AttributeSupervision) -> FloatArray:
    """Unit class vectors. Weights apply first, so that an attribute at 0 is as good as removed."""
    table = supervision.table
    filled = _filled(table)
    low, high = filled.min(axis=0), filled.max(axis=0)
    ranges = high - low
    # On a shared scale, a narrow range marks an attribute that hardly varies and should count for
    # less. A range far from the usual one, or a yes/no column, is on a scale of its own.
    shares = ranges / np.quantile(ranges[ranges > 0], 0.75)
    binary = ((table == low) | (table == high) | np.isnan(table)).all(axis=0)
    shares = np.where(binary | (shares > 2), 1, np.maximum(shares, LEAST_RANGE))
    scaled = (table - low) * (shares / np.where(ranges > 0, ranges, 1))
    return unit(_centred(scaled**SOFTENING) * supervision.diagonal).astype(np.float32)


def _filled(table: FloatArray) -> FloatArray:
    """An unknown value is its attribute's mean."""
    known = ~np.isnan(table)
    means = np.nansum(table, axis=0) / np.maximum(known.sum(axis=0), 1)
    # Rounding may not move the mean of equal values outside them.
    means = np.fmin(np.fmax(means, np.fmin.reduce(table)), np.fmax.reduce(table))
    return np.where(known, table, means)


def _centred(table: FloatArray) -> FloatArray:
    filled = _filled(table)
    return np.where(np.isnan(table), 0, filled - filled.mean(axis=0))
