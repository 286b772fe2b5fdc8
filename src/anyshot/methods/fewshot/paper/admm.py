"""The paper's solver: Eq. 2 relaxed to fractions, by ADMM (Elhamifar, Sapiro and Sastry 2016)."""

import numpy as np

from anyshot.methods.fewshot.paper.subset import Problem
from anyshot.numerics.arrays import FloatArray, IntArray

MU = 0.1
TOLERANCE = 1e-5
MAX_ITERATIONS = 3_000
CUT = 0.1
"""A candidate is chosen if its largest share reaches this part of the largest of all."""


def relax(problem: Problem, tolerance: float = TOLERANCE) -> FloatArray:
    """z, (n_samples, n_candidates): how much each candidate represents each sample."""
    distances = problem.distances.astype(np.float32) / MU
    shares = np.zeros_like(distances)
    shares[np.arange(len(shares)), distances.argmin(axis=1)] = 1
    dual = np.zeros_like(distances)
    for _ in range(MAX_ITERATIONS):
        penalties = problem.penalties
        if problem.conflicts is not None:
            # The pairwise term is not convex, so each step takes the other candidates as they are.
            penalties = penalties + problem.conflicts @ shares.max(axis=0)
        free = shares - dual
        cap = _level(np.abs(free.T, order="C"), penalties / MU).clip(0)
        sparse = free.clip(-cap, cap)
        free = sparse + dual - distances
        previous, shares = shares, (free - _level(free, np.ones(len(free)))[:, None]).clip(0)
        residual = sparse - shares
        dual += residual
        if max(np.abs(residual).mean(), np.abs(shares - previous).mean()) < tolerance:
            break
    return shares


def chosen(shares: FloatArray) -> IntArray:
    """The candidates that a relaxed solution uses, those that represent most first."""
    strength = shares.max(axis=0)
    order = np.argsort(-shares.sum(axis=0), kind="stable")
    return order[strength[order] >= CUT * strength.max()]


def _level(values: FloatArray, totals: FloatArray) -> FloatArray:
    """For each row, the level that its values exceed by `totals` in all.

    Cutting below it projects on a simplex; cutting above it is the proximal step of the maximum.
    """
    sums = np.cumsum(np.sort(values, axis=1)[:, ::-1], axis=1)
    sums -= totals[:, None].astype(np.float32)
    sums /= np.arange(1, values.shape[1] + 1, dtype=np.float32)
    return sums.max(axis=1)
