"""Stage 4: Gaussian-process regression on the shots (Rasmussen and Williams 2006)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from anyshot.methods.fewshot.auto.training_set import class_by_class
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.features import chunks, consecutive, unit
from anyshot.numerics.linalg import inverse_root, lower_product, upper_product
from anyshot.numerics.nearest import by_group, group_sums

JITTER = 0.01
CENTRES = (1_024, 2_048)
"""A projected process has two centres a class, within these bounds."""
EXACT_RATIO = 2
"""Up to this many shots a centre, the exact process is the quicker one to fit."""
SPARSE_CLASSES = 64
"""From this many columns, it pays to look whether targets are sparse."""


def suits(labels: IntArray) -> bool:
    """Whether a process on shots of these classes has a centre for each, as it must."""
    return len(labels) <= EXACT_RATIO * CENTRES[1] or len(np.unique(labels)) <= CENTRES[1]


def kernel(left: FloatArray, right: FloatArray, gamma: float) -> FloatArray:
    """exp(gamma * (cosine - 1)): the Gaussian kernel between unit vectors."""
    products = left @ right.T
    products -= 1
    products *= gamma
    return np.exp(products, out=products)


@dataclass(frozen=True)
class Design:
    """The (n_shots, n_centres) kernel between the shots and the centres.

    Most of any product with it is the mean row's, which would swamp the rest in single precision,
    so the two are kept apart.
    """

    centred: FloatArray
    mean: FloatArray

    @classmethod
    def of(cls, shots: FloatArray, centres: FloatArray, gamma: float) -> Self:
        design = kernel(shots, centres, gamma)
        mean = design.mean(axis=0, dtype=np.float64).astype(np.float32)
        design -= mean
        return cls(design, mean)

    def __getitem__(self, shots: IntArray) -> FloatArray:
        return self.centred[shots] + self.mean

    def gram(self) -> FloatArray:
        """DᵀD, with enough on its diagonal that rounding leaves it positive definite."""
        spread, mean = (self.centred.T @ self.centred).astype(np.float64), self.mean.astype(float)
        spread.flat[:: len(spread) + 1] += np.finfo(np.float32).epsneg * np.trace(spread)
        sums = self.centred.sum(axis=0, dtype=np.float64) + len(self.centred) * mean / 2
        cross = np.outer(sums, mean)
        return spread + cross + cross.T

    def project(self, targets: FloatArray) -> FloatArray:
        """Dᵀ targets, in double precision."""
        totals = targets.sum(axis=0, dtype=np.float64)
        if targets.ndim == 2 and targets.shape[1] >= SPARSE_CLASSES:
            # Without priors, each class's targets are one number, but for those of its own shots.
            least = targets.min(axis=0)
            if np.count_nonzero(raised := targets != least) <= len(targets):
                shots, classes = raised.nonzero()
                rises = self.centred[shots] * (targets[shots, classes] - least[classes])[:, None]
                flat = np.outer(self.centred.sum(axis=0, dtype=np.float64), least)
                return group_sums(rises, classes, len(least)).T + flat + np.outer(self.mean, totals)
        return self.centred.T @ targets + np.multiply.outer(self.mean, totals)


@dataclass(frozen=True)
class GaussianProcess:
    """The posterior given where the shots are, ready for any targets.

    With few shots it is exact (Eq. 2.25 and 2.26), and they are its centres. With many it is a
    projected process (Eq. 8.26 and 8.27), whose centres are the means of like shots.
    """

    centres: FloatArray
    gamma: float
    noise: float
    root: FloatArray
    """Lower triangular. `root.T @ root` is the inverse that gives the coefficients."""
    design: Design | None = None
    """Of a projected process."""

    @classmethod
    def fit(
        cls,
        shots: FloatArray,
        labels: IntArray,
        seed: int,
        gamma: float,
        noise: float,
        apart: IntArray | int = 0,
    ) -> Self:
        """Shots with different numbers in `apart` share no centre.

        A shot that shares one is predicted too well when it is left out, unless they all are.
        """
        n_centres = int(np.clip(2 * len(np.unique(labels)), *CENTRES))
        if len(shots) <= EXACT_RATIO * n_centres:
            return cls(shots, gamma, noise, inverse_root(kernel(shots, shots, gamma), noise))
        centres = cluster_means(shots, labels, apart, n_centres, seed)
        design = Design.of(shots, centres, gamma)
        gram = design.gram() + noise * kernel(centres, centres, gamma)
        return cls(centres, gamma, noise, inverse_root(gram, noise * JITTER), design)

    def similarities(self, vectors: FloatArray) -> FloatArray:
        """(n, n_centres) the kernel between each vector and the centres."""
        return kernel(vectors, self.centres, self.gamma)

    def coefficients(self, targets: FloatArray) -> FloatArray:
        """The posterior mean is `similarities(vectors) @ coefficients(targets)`."""
        given = targets if self.design is None else self.design.project(targets)
        solved = upper_product(self.root, lower_product(self.root, given))
        return solved.astype(np.float32, copy=False)

    def whitened(self, similarities: FloatArray) -> FloatArray:
        """(n, n_centres) rows whose dot products are those of the similarities under the inverse.

        In an exact process, that is how much of their covariance the shots account for.
        """
        return lower_product(self.root.astype(similarities.dtype, copy=False), similarities.T).T

    def covariance(self, vectors: FloatArray) -> FloatArray:
        similarities, prior = self.similarities(vectors), kernel(vectors, vectors, self.gamma)
        whitened = self.whitened(similarities)
        if self.design is None:
            return prior - whitened @ whitened.T
        spanned = lower_product(self._root_of_centres, similarities.T)
        return prior - spanned.T @ spanned + self.noise * (whitened @ whitened.T)

    @cached_property
    def _root_of_centres(self) -> FloatArray:
        return inverse_root(kernel(self.centres, self.centres, self.gamma), JITTER)


class LeftOut:
    """Predicts the targets of some `shots`, each from the shots of all the other `groups`.

    With the hat matrix H, a group's held-out residuals are (I - H[group, group])^-1 times its
    fitted residuals, which for a single shot is Eq. 5.12.
    """

    def __init__(self, process: GaussianProcess, groups: IntArray, shots: IntArray) -> None:
        self._process, self._shots = process, shots
        self._unfitted = np.empty(len(shots), dtype=np.float32)
        for chunk in chunks(len(shots), len(process.centres)):
            squares = np.square(self._factor(shots[chunk], np.float32)).sum(axis=1)
            self._unfitted[chunk] = squares if process.design is None else 1 - squares
        _, numbers, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        self._related = np.flatnonzero((sizes[numbers] > 1) & np.isin(numbers, numbers[shots]))
        found, numbers = np.unique(numbers[self._related], return_inverse=True)
        self._groups = by_group(numbers, len(found))
        self._factors = self._factor(self._related, np.float64)

    def __call__(self, targets: FloatArray, coefficients: FloatArray | None = None) -> FloatArray:
        """(len(shots), n_columns), from all shots' targets and, if known, their `coefficients`."""
        process, shots, related = self._process, self._shots, self._related
        if coefficients is None:
            coefficients = process.coefficients(targets)

        def residuals(rows: IntArray) -> FloatArray:
            if process.design is None:
                return process.noise * coefficients[rows]
            centred = process.design.centred[consecutive(rows)]
            return targets[rows] - centred @ coefficients - process.design.mean @ coefficients

        held_out = residuals(shots) / self._unfitted.clip(1e-4)[:, None]
        together, asked = residuals(related), np.isin(shots, related)
        for members in self._groups:
            together[members] = self._solve(self._factors[members], together[members])
        held_out[asked] = together[np.searchsorted(related, shots[asked])]
        return (targets[shots] - held_out).astype(np.float32, copy=False)

    def _factor(self, shots: IntArray, dtype: type) -> FloatArray:
        """Rows whose dot products are those shots' I - H, or in a projected process their H."""
        process = self._process
        if process.design is None:
            return process.noise**0.5 * process.root.take(shots, axis=1).T.astype(dtype)
        return process.whitened(process.design[shots].astype(dtype, copy=False))

    def _solve(self, factor: FloatArray, residuals: FloatArray) -> FloatArray:
        n_members, n_centres = factor.shape
        if self._process.design is None:
            return np.linalg.solve(factor @ factor.T, residuals)
        if n_members <= n_centres:
            return np.linalg.solve(np.eye(n_members) - factor @ factor.T, residuals)
        # The same by Woodbury's identity, so that a huge group needs no huge matrix.
        inner = np.eye(n_centres) - factor.T @ factor
        return residuals + factor @ np.linalg.solve(inner, factor.T @ residuals)


def cluster_means(
    shots: FloatArray, labels: IntArray, apart: IntArray | int, n: int, seed: int
) -> FloatArray:
    """`n` unit vectors, shared out evenly among the classes: each the mean of like shots of one.

    They span the shots far better than `n` of the shots would. A shot of each class is drawn in
    turn, and every other shot joins the nearest one of its class that it is not kept `apart` from.
    """
    drawn = class_by_class(labels, seed)[:n]
    found, kinds = np.unique(apart * (labels.max() + 1) + labels, return_inverse=True)
    members, joins = by_group(kinds, len(found)), np.full(len(shots), n)
    for own, places in zip(members, by_group(kinds[drawn], len(found)), strict=True):
        if 0 < len(places) < len(own):
            joins[own] = places[(shots[own] @ shots[drawn[places]].T).argmax(axis=1)]
    joins[drawn] = np.arange(n)
    return unit(group_sums(shots, joins, n + 1)[:n])
