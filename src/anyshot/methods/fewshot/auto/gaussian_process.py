"""Gaussian-process regression on the shots (Rasmussen and Williams 2006, chapters 2, 5 and 8)."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.linalg import inverse, inverse_root

SHARPNESS = 2.5
NOISE = 0.05
JITTER = 0.01
MAX_CENTRES = 1_536


def kernel(left: FloatArray, right: FloatArray, sharpness: float) -> FloatArray:
    """The Gaussian kernel between unit vectors: 1 for equal ones."""
    products = left @ right.T
    products -= 1
    products *= sharpness
    return np.exp(products, out=products)


@dataclass(frozen=True)
class Smoother:
    """A penalised regression, solved for any targets at once."""

    design: FloatArray
    """(n, n_coefficients) what the coefficients multiply to give the fitted values."""
    solver: FloatArray
    """Gives the coefficients: from `design.T @ targets` if `normal`, else from the targets."""
    normal: bool
    _freedoms: dict[bytes, FloatArray] = field(default_factory=dict)
    """One less the leverages, by the rows asked for. They are costly and fit any targets."""

    def coefficients(self, targets: FloatArray) -> FloatArray:
        given = self.design.T @ targets if self.normal else targets
        return (self.solver @ given).astype(np.float32, copy=False)

    def left_out(
        self, targets: FloatArray, coefficients: FloatArray, rows: IntArray | None = None
    ) -> FloatArray:
        """What each row's targets are predicted to be by a fit on all the other rows."""
        rows = np.arange(len(targets)) if rows is None else rows
        design, key = self.design[rows], rows.tobytes()
        if key not in self._freedoms:
            influence = design @ self.solver if self.normal else self.solver.T[rows]
            self._freedoms[key] = (1 - np.vecdot(design, influence)).clip(1e-4).astype(np.float32)
        residuals = targets[rows] - design @ coefficients
        return targets[rows] - residuals / self._freedoms[key][:, None]


def ridge(design: FloatArray, penalty: float) -> tuple[Smoother, float]:
    """The regression, and log det(I + design @ design.T / penalty)."""
    normal = len(design) >= design.shape[1]
    root = inverse_root(design.T @ design if normal else design @ design.T, penalty)
    solver = root.T @ root if normal else design.T @ root.T @ root
    return Smoother(design, solver, normal), -float(np.log(penalty * root.diagonal() ** 2).sum())


@dataclass(frozen=True)
class Process:
    """The posterior given where the shots are. Past `MAX_CENTRES` it is the projected process."""

    centres: FloatArray
    sharpness: float
    noise: float
    smoother: Smoother

    @classmethod
    def fit(
        cls,
        shots: FloatArray,
        labels: IntArray,
        seed: int,
        sharpness: float = SHARPNESS,
        noise: float = NOISE,
    ) -> Self:
        if len(shots) <= MAX_CENTRES:
            gram = kernel(shots, shots, sharpness)
            return cls(shots, sharpness, noise, Smoother(gram, inverse(gram, noise), normal=False))
        centres = shots[class_by_class(labels, seed)[:MAX_CENTRES]]
        design = kernel(shots, centres, sharpness)
        # Most of each product is the mean's, which would swamp the rest in single precision.
        mean = design.mean(axis=0, dtype=np.float64)
        centred = design - mean.astype(np.float32)
        gram = centred.T @ centred + len(design) * np.outer(mean, mean)
        # Rounding can leave this sum short of positive definite.
        solver = np.linalg.inv(gram + noise * _steadied(centres, sharpness))
        return cls(centres, sharpness, noise, Smoother(design, solver, normal=True))

    def reach(self, vectors: FloatArray) -> FloatArray:
        """(n, n_centres) the kernel between each vector and the centres."""
        return kernel(vectors, self.centres, self.sharpness)

    def covariance(self, vectors: FloatArray) -> FloatArray:
        reach = self.reach(vectors)
        explained = (reach @ self._explained @ reach.T).astype(np.float32, copy=False)
        return kernel(vectors, vectors, self.sharpness) - explained

    @cached_property
    def _explained(self) -> FloatArray:
        if not self.smoother.normal:
            return self.smoother.solver
        prior = inverse(_steadied(self.centres, self.sharpness))
        return prior - self.noise * self.smoother.solver


def _steadied(centres: FloatArray, sharpness: float) -> FloatArray:
    return kernel(centres, centres, sharpness) + JITTER * np.eye(len(centres))


def class_by_class(labels: IntArray, seed: int) -> IntArray:
    """Positions in an order that takes one of each class at random, then another, and so on."""
    order = np.lexsort((np.random.default_rng(seed).random(len(labels)), labels))
    turn = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return order[np.argsort(turn, kind="stable")]
