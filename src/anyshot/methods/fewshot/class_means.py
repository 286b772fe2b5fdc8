"""The nearest class mean, after whitening: what `auto` uses for thousands of classes.

A Gaussian process cannot predict a class that has no centre, and its cost grows with the cube of
their number. This costs shots times classes at most.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from anyshot.methods.contracts import confidence
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.features import unit
from anyshot.numerics.linalg import inverse_root
from anyshot.numerics.nearest import group_sums
from anyshot.numerics.softmax import softmax

SHRINKAGE = 0.3
"""The least multiple of the mean variance that is added before whitening."""
SCALE_ROWS = 256
NEVER = -1e4
"""The logit of a class without shots."""


@dataclass(frozen=True)
class ClassMeans:
    """The probabilities of vectors `z` are `softmax(z @ directions + biases)`."""

    axes: FloatArray
    """(width, width) that whiten the spread within classes."""
    shots: FloatArray
    """(n_shots, width) whitened."""
    labels: IntArray
    n_classes: int
    groups: IntArray
    weights: FloatArray
    """(n_shots,) how much each counts in its class's mean."""

    @classmethod
    def fit(cls, shots: FloatArray, labels: IntArray, n_classes: int, groups: IntArray) -> Self:
        counts, width = np.bincount(labels, minlength=n_classes), shots.shape[1]
        means = group_sums(shots, labels, n_classes) / counts.clip(1).astype(np.float32)[:, None]
        gaps = shots - means[labels]
        within = gaps.T @ gaps / len(shots)
        shrinkage = SHRINKAGE + width / max(1, len(shots) - np.count_nonzero(counts))
        axes = inverse_root(within, shrinkage * np.trace(within) / width + 1e-6).T
        return cls(axes, shots @ axes, labels, n_classes, groups, np.ones(len(shots), np.float32))

    @property
    def directions(self) -> FloatArray:
        return self.axes @ self._unit_means.T * self._scale

    @cached_property
    def biases(self) -> FloatArray:
        counts = np.bincount(self.labels, minlength=self.n_classes)
        return np.where(counts > 0, 0, NEVER).astype(np.float32)

    def left_out(self, positions: IntArray) -> FloatArray:
        """Some shots' probabilities, each with its group left out of its own class's mean."""
        shots, labels = self.shots[positions], self.labels[positions]
        pairs, pair_sums, alone = self._pairs
        logits = shots @ self._unit_means.T
        logits *= self._scale
        logits += self.biases
        own = np.vecdot(shots, unit(self._sums[labels] - pair_sums[pairs[positions]])) * self._scale
        logits[np.arange(len(labels)), labels] = np.where(alone[labels], NEVER, own)
        return softmax(logits)

    @cached_property
    def _sums(self) -> FloatArray:
        return group_sums(self.shots * self.weights[:, None], self.labels, self.n_classes)

    @cached_property
    def _unit_means(self) -> FloatArray:
        return unit(self._sums)

    @cached_property
    def _pairs(self) -> tuple[IntArray, FloatArray, BoolArray]:
        """A number for each shot's group and class, those pairs' sums, and classes of one pair."""
        found, pairs = np.unique(self.groups * self.n_classes + self.labels, return_inverse=True)
        sums = group_sums(self.shots * self.weights[:, None], pairs, len(found))
        return pairs, sums, np.bincount(found % self.n_classes, minlength=self.n_classes) == 1

    @cached_property
    def _scale(self) -> np.float32:
        """A shot's two nearest other classes are then one logit apart, on average."""
        some = slice(None, None, 1 + len(self.labels) // SCALE_ROWS)
        logits = self.shots[some] @ self._unit_means.T + self.biases
        logits[np.arange(len(logits)), self.labels[some]] = NEVER
        return np.float32(1 / max(float(confidence(logits).mean()), 1e-3))
