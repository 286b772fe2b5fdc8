"""The classes' sizes in the pool: measured, never assumed.

Clustering gives unequal sizes even to equal classes, and evening them out then mends many errors.
So sizes are evened only as far as their spread is no more than that noise. `shares` is always
(n_classes, n_samples), each sample's probabilities.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from anyshot.numerics.arrays import BoolArray, FloatArray

NOISE = 0.23
"""The standard deviation of log sizes that the clusters of equal classes can show."""
MOST_EVENNESS = 0.95
PADDING = 0.2
"""This part of the usual size is added to each, so that an empty cluster has a logarithm."""


@dataclass(frozen=True)
class Sizes:
    groups: list[BoolArray]
    """Classes are compared within their group. Each group's part of the pool is left free."""
    evenness: FloatArray
    """(n_classes,) the part of the variance of a group's log sizes that noise explains."""

    @classmethod
    def unknown(cls, groups: list[BoolArray]) -> Self:
        """No class is favoured yet, so that a cluster's size does not feed on itself."""
        return cls([group for group in groups if group.any()], np.ones(len(groups[0]), np.float32))

    def measured(self, shares: FloatArray) -> Self:
        evenness = np.zeros_like(self.evenness)
        for group in self.groups:
            own = shares[group]
            sizes = np.bincount(own.argmax(axis=0), own.sum(axis=0), minlength=len(own))
            spread = float(np.var(np.log(sizes + PADDING * sizes.mean())))
            evenness[group] = min(MOST_EVENNESS, NOISE**2 / max(spread, 1e-6))
        return replace(self, evenness=evenness)

    def log_priors(self, shares: FloatArray) -> FloatArray:
        """(n_classes, 1): a class's own size counts once most of the spread is real."""
        sizes = shares.sum(axis=1)
        usual = self._usual(sizes)
        own = np.log((sizes / usual + PADDING) / (1 + PADDING))
        for group in self.groups:
            # A group that is hardly in the pool has only strays, which should not attract more.
            own[group] *= sizes[group].sum() / sizes.sum()
        return (np.log(usual) + np.maximum(1 - 2 * self.evenness, 0) * own)[:, None]

    def evened(self, shares: FloatArray) -> FloatArray:
        """Unbalanced Sinkhorn scaling: 0 leaves a class alone, 1 gives it the usual size."""
        usual = self._usual(shares.sum(axis=1))
        scales = np.ones_like(usual)
        for _ in range(20):
            drawn = shares @ (1 / (scales @ shares)) + 1e-3
            before, scales = scales, ((usual / drawn) ** self.evenness).clip(1e-8, 1e8)
            if np.abs(scales / before - 1).max() < 0.01:
                break
        scaled = shares * scales[:, None]
        scaled /= scales @ shares
        return scaled

    def _usual(self, sizes: FloatArray) -> FloatArray:
        usual = np.full_like(sizes, 1e-3)
        for group in self.groups:
            usual[group] += sizes[group].mean()
        return usual
