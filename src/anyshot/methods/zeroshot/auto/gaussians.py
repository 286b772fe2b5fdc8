"""Classes as Gaussians that share one covariance."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from anyshot.methods.zeroshot.compatibility import Affine
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.linalg import inverse_root, lower_product, upper_product
from anyshot.numerics.nearest import group_sums


@dataclass(frozen=True)
class Moments:
    """Sufficient statistics of samples by class, from which a fold's can be subtracted."""

    counts: FloatArray
    sums: FloatArray
    squares: FloatArray

    @classmethod
    def of(cls, x: FloatArray, labels: IntArray, n_classes: int) -> Self:
        counts = np.bincount(labels, minlength=n_classes).astype(np.float32)
        return cls(counts, group_sums(x, labels, n_classes), x.T @ x)

    def __sub__(self, other: Self) -> "Moments":
        counts = self.counts - other.counts
        sums = (self.sums - other.sums) * (counts > 0)[:, None]
        return Moments(counts, sums, self.squares - other.squares)

    @cached_property
    def means(self) -> FloatArray:
        return self.sums / np.maximum(self.counts, 1e-6)[:, None]

    @property
    def freedom(self) -> float:
        """The degrees of freedom of `within`."""
        return float(np.maximum(self.counts - 1, 0).sum())

    @cached_property
    def within(self) -> FloatArray:
        """The covariance of samples about their class's mean."""
        if self.freedom < 1:
            return np.zeros_like(self.squares)
        return (self.squares - self.means.T @ self.sums) / np.float32(self.freedom)


def mean_variance(covariance: FloatArray) -> float:
    return max(float(np.trace(covariance)) / len(covariance), 1e-6)


class Metric:
    """Mahalanobis distance under a covariance with `floor` added to its diagonal."""

    def __init__(self, covariance: FloatArray, floor: float) -> None:
        self._root = inverse_root(covariance, floor)

    @classmethod
    def shrunk(cls, covariance: FloatArray, shrinkage: float) -> Self:
        """With `shrinkage` times the mean variance as the floor."""
        return cls(covariance, shrinkage * mean_variance(covariance))

    def directions(self, vectors: FloatArray) -> FloatArray:
        """(width, n): the inverse covariance times each of the n vectors."""
        return upper_product(self._root, lower_product(self._root, vectors.T))

    def gaussians(self, prototypes: FloatArray) -> Affine:
        """Log-densities about each prototype, but for a term that all share."""
        directions = self.directions(prototypes)
        return Affine(directions, -np.einsum("ij,ji->i", prototypes, directions) / 2)
