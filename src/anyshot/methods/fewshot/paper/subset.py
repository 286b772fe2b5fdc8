"""Sparse subset selection (Eq. 2): the problem, and the scale of Eq. 4's penalties."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from anyshot.numerics.arrays import FloatArray, IntArray

SolverName = Literal["fast", "admm"]


@dataclass(frozen=True)
class Problem:
    """Choose candidates so that every sample has a close one, paying a penalty for each."""

    distances: FloatArray
    """(n_samples, n_candidates)"""
    penalties: FloatArray
    """(n_candidates,)"""
    conflicts: FloatArray | None = None
    """(n_candidates, n_candidates) paid once for each chosen pair: Eq. 3's cooperation term."""

    def cost(self, chosen: IntArray) -> float:
        pairs = 0 if self.conflicts is None else self.conflicts[np.ix_(chosen, chosen)].sum() / 2
        nearest = self.distances[:, chosen].min(axis=1)
        return float(nearest.sum(dtype=np.float64) + self.penalties[chosen].sum() + pairs)


def lambda_max(distances: FloatArray) -> float:
    """The penalty above which one candidate is enough (Elhamifar et al. 2016)."""
    central = distances[:, [distances.sum(axis=0).argmin()]]
    return float(np.abs(distances - central).sum(axis=0).max() / 2)


def soften(values: FloatArray) -> FloatArray:
    """Non-negative values as factors near 1: square root, over the mean, averaged with 1."""
    roots = np.sqrt(values.clip(0), dtype=np.float64)
    return (roots / roots.mean() + 1) / 2 if roots.any() else np.ones_like(roots)
