"""Stage 4: Gaussian-process regression on the shots (Rasmussen and Williams 2006)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from anyshot.methods.fewshot.auto.training_set import class_by_class
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.linalg import inverse

JITTER = 0.01
MAX_CENTRES = 1_536


def kernel(left: FloatArray, right: FloatArray, gamma: float) -> FloatArray:
    """exp(gamma * (cosine - 1)): the Gaussian kernel between unit vectors."""
    products = left @ right.T
    products -= 1
    products *= gamma
    return np.exp(products, out=products)


@dataclass(frozen=True)
class GaussianProcess:
    """The posterior given where the shots are, ready for any targets.

    Up to `MAX_CENTRES` shots it is exact (Eq. 2.25 and 2.26). Past that, some of them are the
    centres of a projected process (Eq. 8.26 and 8.27).
    """

    centres: FloatArray
    gamma: float
    noise: float
    design: FloatArray
    """(n_shots, n_centres) the kernel between the shots and the centres."""
    solver: FloatArray
    """The inverse that gives the coefficients."""

    @classmethod
    def fit(
        cls, shots: FloatArray, labels: IntArray, seed: int, gamma: float, noise: float
    ) -> Self:
        if len(shots) <= MAX_CENTRES:
            gram = kernel(shots, shots, gamma)
            return cls(shots, gamma, noise, gram, inverse(gram, noise))
        centres = shots[class_by_class(labels, seed)[:MAX_CENTRES]]
        design = kernel(shots, centres, gamma)
        # Most of each product is the mean's, which would swamp the rest in single precision.
        mean = design.mean(axis=0, dtype=np.float64)
        centred = design - mean.astype(np.float32)
        gram = centred.T @ centred + len(design) * np.outer(mean, mean)
        # Rounding can leave this sum short of positive definite.
        solver = np.linalg.inv(gram + noise * _jittered(centres, gamma))
        return cls(centres, gamma, noise, design, solver)

    @property
    def exact(self) -> bool:
        return len(self.design) == len(self.centres)

    def similarities(self, vectors: FloatArray) -> FloatArray:
        """(n, n_centres) the kernel between each vector and the centres."""
        return kernel(vectors, self.centres, self.gamma)

    def coefficients(self, targets: FloatArray) -> FloatArray:
        """The posterior mean is `similarities(vectors) @ coefficients(targets)`."""
        given = targets if self.exact else self.design.T.astype(np.float64) @ targets
        return (self.solver @ given).astype(np.float32, copy=False)

    def covariance(self, vectors: FloatArray) -> FloatArray:
        similarities = self.similarities(vectors)
        explained = similarities @ self._explained @ similarities.T
        return kernel(vectors, vectors, self.gamma) - explained.astype(np.float32, copy=False)

    def left_out(self, targets: FloatArray, groups: IntArray, shots: IntArray) -> FloatArray:
        """The targets of some `shots`, each as predicted by the shots of all the other `groups`.

        With the hat matrix H, a group's held-out residuals are (I - H[group, group])^-1 times its
        fitted residuals, which for a single shot is Eq. 5.12.
        """
        coefficients = self.coefficients(targets)

        def residuals(rows: IntArray) -> FloatArray:
            if self.exact:
                return self.noise * coefficients[rows]
            return targets[rows] - self.design[rows] @ coefficients

        if self.exact:
            unfitted = self.noise * self.solver.diagonal()[shots]
        else:
            unfitted = 1 - np.vecdot(self.design[shots] @ self.solver, self.design[shots])
        held_out = residuals(shots) / unfitted.clip(1e-4)[:, None]
        numbers, sizes = np.unique(groups, return_counts=True)
        for group in np.intersect1d(numbers[sizes > 1], groups[shots]):
            members, asked = np.flatnonzero(groups == group), groups[shots] == group
            solved = self._without(members, residuals(members))
            held_out[asked] = solved[np.searchsorted(members, shots[asked])]
        return (targets[shots] - held_out).astype(np.float32, copy=False)

    def _without(self, members: IntArray, residuals: FloatArray) -> FloatArray:
        if self.exact:
            return np.linalg.solve(self.noise * self.solver[np.ix_(members, members)], residuals)
        design = self.design[members].astype(np.float64)
        influence = design @ self.solver
        if len(members) <= len(self.centres):
            return np.linalg.solve(np.eye(len(members)) - influence @ design.T, residuals)
        # The same by Woodbury's identity, so that a huge group needs no huge matrix.
        inner = np.eye(len(self.centres)) - design.T @ influence
        return residuals + influence @ np.linalg.solve(inner, design.T @ residuals)

    @cached_property
    def _explained(self) -> FloatArray:
        if self.exact:
            return self.solver
        return inverse(_jittered(self.centres, self.gamma)) - self.noise * self.solver


def _jittered(centres: FloatArray, gamma: float) -> FloatArray:
    return kernel(centres, centres, gamma) + JITTER * np.eye(len(centres))
