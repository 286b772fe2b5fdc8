"""Quadratic ridge regression from some learners' features, with each sample's held-out scores.

Linear scores cannot keep dozens of classes apart. A Gaussian kernel can, but a classifier would
then hold the features of every unlabelled sample. Squares and products along a few principal axes
do as well, and leave only sums over the samples.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from anyshot.numerics.arrays import Arrays, FloatArray, IntArray, Memo, no_memo
from anyshot.numerics.features import Transform, principal_axes
from anyshot.numerics.linalg import inverse

PENALTY = 0.4
"""For joined vectors of unit length. From 0.1 to 1 it makes little difference."""
QUADRATIC_AXES = 64
SHARPNESS = 4
"""A learner counts by this power of its alignment, or those that see little drown the best."""
_LEVELS = 16
"""Weights are rounded, so that most edits leave them, and the inverse, as they were."""


@dataclass(frozen=True)
class Polynomial:
    """From raw features to a score for each class."""

    transforms: Mapping[int, Transform]
    intercepts: FloatArray
    linear: FloatArray
    """(joined, n_classes)"""
    axes: FloatArray
    """(joined, n_axes)"""
    quadratic: FloatArray
    """(n_classes, n_axes, n_axes)"""

    def __call__(self, raw: Mapping[int, FloatArray]) -> FloatArray:
        # In single precision, a sample's result would vary with the size of its batch.
        joined = _joined(self.transforms, raw).astype(np.float64)
        turned = joined @ self.axes
        products = [np.vecdot(turned @ form, turned) for form in self.quadratic]
        return self.intercepts + joined @ self.linear + np.transpose(products)

    def to_arrays(self) -> Arrays:
        arrays = {name: getattr(self, name) for name in _COEFFICIENTS}
        for k, transform in self.transforms.items():
            arrays |= transform.to_arrays(k)
        return {"learners": np.array([*self.transforms]), **arrays}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        transforms = {k: Transform.from_arrays(arrays, k) for k in arrays["learners"].tolist()}
        return cls(transforms, *(arrays[name] for name in _COEFFICIENTS))


_COEFFICIENTS = ("intercepts", "linear", "axes", "quadratic")


@dataclass(frozen=True)
class Regression:
    polynomial: Polynomial
    held_out: FloatArray
    """(n_samples, n_targets) each sample's scores from a fit without it and its relatives."""


def regress(
    raw: Mapping[int, FloatArray], targets: FloatArray, related: IntArray, memo: Memo = no_memo
) -> Regression:
    """`related` numbers the groups that are held out together. `memo` is particular to `raw`."""
    transforms = {k: Transform(x.mean(axis=0, dtype=np.float32)) for k, x in raw.items()}
    vectors = [make(raw[k]) for k, make in transforms.items()]
    levels = np.round(_LEVELS * alignments(vectors, targets) ** SHARPNESS).astype(int)
    widths = [each.shape[1] for each in vectors]
    scales = np.repeat(np.sqrt(levels / levels.mean(), dtype=np.float32), widths)
    joined = _joined(transforms, raw) * scales

    def solve() -> Arrays:
        axes = principal_axes(joined, QUADRATIC_AXES, seed=0)
        turned = joined @ axes
        # Its terms give the intercepts, the linear coefficients and the quadratic ones.
        kernel = 1 + joined @ joined.T + (turned @ turned.T) ** 2
        return {"axes": axes, "inverse": inverse(kernel, PENALTY)}

    solved = memo("-".join(["ridge", *map(str, levels)]), solve)
    axes, precision = np.array(solved["axes"]), np.asarray(solved["inverse"])
    duals = precision @ targets.astype(np.float32)
    # Rasmussen and Williams (2006), Eq. 5.12, and its form for a block of rows.
    residuals = duals / np.diag(precision)[:, None]
    for group in np.flatnonzero(np.bincount(related) > 1):
        rows = np.flatnonzero(related == group)
        residuals[rows] = np.linalg.solve(precision[np.ix_(rows, rows)], duals[rows])
    turned = joined @ axes
    quadratic = np.array([(turned.T * dual) @ turned for dual in duals.T])
    linear, axes = (scales[:, None] * each for each in (joined.T @ duals, axes))
    polynomial = Polynomial(transforms, duals.sum(axis=0), linear, axes, quadratic)
    return Regression(polynomial, targets - residuals)


def alignments(vectors: Sequence[FloatArray], targets: FloatArray) -> FloatArray:
    """Each learner's kernel-target alignment (Cortes et al. 2012), as a share of the best."""
    centred = (targets - targets.mean(axis=0)).astype(np.float32)
    found = [np.square(x.T @ centred).sum() / (np.linalg.norm(x.T @ x) or 1) for x in vectors]
    return np.array(found) / max(found) if max(found) else np.ones(len(found))


def _joined(transforms: Mapping[int, Transform], raw: Mapping[int, FloatArray]) -> FloatArray:
    """The learners' unit vectors side by side, scaled to unit length together."""
    return np.hstack([make(raw[k]) for k, make in transforms.items()]) / len(transforms) ** 0.5
