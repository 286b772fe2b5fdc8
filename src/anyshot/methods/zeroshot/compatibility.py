"""The form that both methods' models take, and its exact account of a score (Eq. 2 and 3)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from anyshot.numerics.arrays import Arrays, FloatArray, IntArray

_MAPS = ("mapping", "hidden", "shots", "pool")


@dataclass(frozen=True)
class Affine:
    matrix: FloatArray
    bias: FloatArray

    def __call__(self, x: FloatArray) -> FloatArray:
        result = x @ self.matrix
        result += self.bias
        return result

    def __add__(self, other: Self) -> "Affine":
        return Affine(self.matrix + other.matrix, self.bias + other.bias)

    def __mul__(self, factor: float) -> "Affine":
        return Affine(self.matrix * np.float32(factor), self.bias * np.float32(factor))


@dataclass(frozen=True)
class Account:
    """Why a sample's score for one class exceeds its score for another, term by term."""

    activations: FloatArray
    """(n_attributes,) f(x): above 0 where the model sees more of the attribute than is usual."""
    attributes: FloatArray
    """(n_attributes,) the summands of Eq. 3."""
    intercept: float
    """What does not depend on the sample: the prototypes' lengths and the seen/unseen offset."""
    shots: float
    """What shots show beyond the attributes: a class's own, and those of similar classes."""
    pool: float
    """What the pool step changed."""

    @property
    def gap(self) -> float:
        """The difference of the two log-probabilities."""
        return float(self.attributes.sum()) + self.intercept + self.shots + self.pool


@dataclass(frozen=True)
class Compatibility:
    """score(x, c) = f(x) . vectors[c] + intercept[c] + shots(x)[c] + pool(x)[c].

    f is `mapping`, after a ReLU layer if there is a `hidden` one.
    """

    vectors: FloatArray
    mapping: Affine
    intercept: FloatArray
    hidden: Affine | None = None
    shots: Affine | None = None
    pool: Affine | None = None

    @cached_property
    def total(self) -> Affine:
        """All the terms as one map, from the last layer's input to the classes."""
        total = Affine(
            self.mapping.matrix @ self.vectors.T, self.vectors @ self.mapping.bias + self.intercept
        )
        return sum((term for term in (self.shots, self.pool) if term), total)

    def scaled(self, factor: float) -> "Compatibility":
        shots, pool = (term and term * factor for term in (self.shots, self.pool))
        intercept = self.intercept * np.float32(factor)
        return Compatibility(
            self.vectors, self.mapping * factor, intercept, self.hidden, shots, pool
        )

    def scores(self, x: FloatArray) -> FloatArray:
        return self.total(self._layer(x))

    def activations(self, x: FloatArray) -> FloatArray:
        """(n_rows, n_attributes) f(x)."""
        return self.mapping(self._layer(x))

    def summands(
        self, x: FloatArray, classes: IntArray, against: IntArray
    ) -> tuple[FloatArray, FloatArray]:
        """f(x), and p^k of Eq. 3 for each row's pair of classes: both (n_rows, n_attributes)."""
        activations = self.activations(x)
        return activations, activations * (self.vectors[classes] - self.vectors[against])

    def account(self, sample: FloatArray, label: int, against: int) -> Account:
        def gap(scores: FloatArray) -> float:
            return float(scores[label] - scores[against])

        activations, summands = self.summands(sample[None], np.array([label]), np.array([against]))
        shots, pool = (gap(term(sample)) if term else 0.0 for term in (self.shots, self.pool))
        return Account(activations[0], summands[0], gap(self.intercept), shots, pool)

    def to_arrays(self, prefix: str = "") -> Arrays:
        arrays = {"vectors": self.vectors, "intercept": self.intercept}
        for name in _MAPS:
            if term := getattr(self, name):
                arrays |= {f"{name}_matrix": term.matrix, f"{name}_bias": term.bias}
        return {prefix + name: array for name, array in arrays.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, prefix: str = "") -> Self:
        terms = {
            name: Affine(arrays[f"{prefix}{name}_matrix"], arrays[f"{prefix}{name}_bias"])
            for name in _MAPS
            if f"{prefix}{name}_matrix" in arrays
        }
        return cls(arrays[f"{prefix}vectors"], intercept=arrays[f"{prefix}intercept"], **terms)

    def _layer(self, x: FloatArray) -> FloatArray:
        return np.maximum(self.hidden(x), 0) if self.hidden else x
