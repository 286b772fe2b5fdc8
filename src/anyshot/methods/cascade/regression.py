"""Ridge regression from some learners' features, with every sample's held-out prediction."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from anyshot.numerics.arrays import Arrays, FloatArray, IntArray, Memo, no_memo
from anyshot.numerics.features import Transform
from anyshot.numerics.linalg import inverse

PENALTY = 0.4
"""For joined vectors of unit length. From 0.1 to 1 it makes little difference."""


@dataclass(frozen=True)
class Regression:
    transforms: Mapping[int, Transform]
    coefficients: Mapping[int, FloatArray]
    intercepts: FloatArray
    held_out: FloatArray
    """(n_samples, n_targets) each sample's scores from a fit without it and its relatives."""


def regress(
    raw: Mapping[int, FloatArray], targets: FloatArray, related: IntArray, memo: Memo = no_memo
) -> Regression:
    """`related` numbers the groups that are held out together. `memo` is particular to `raw`."""
    transforms = {k: Transform(x.mean(axis=0, dtype=np.float32)) for k, x in raw.items()}
    vectors = {k: transforms[k](x) for k, x in raw.items()}

    def solve() -> Arrays:
        # The 1 is a constant feature, whose coefficients are the intercepts.
        joined = np.hstack([*vectors.values()])
        kernel = 1 + joined @ joined.T / len(vectors)
        return {"inverse": inverse(kernel, PENALTY)}

    precision = np.asarray(memo("ridge", solve)["inverse"])
    duals = precision @ targets.astype(np.float32)
    # Rasmussen and Williams (2006), Eq. 5.12, and its form for a block of rows.
    residuals = duals / np.diag(precision)[:, None]
    for group in np.flatnonzero(np.bincount(related) > 1):
        rows = np.flatnonzero(related == group)
        residuals[rows] = np.linalg.solve(precision[np.ix_(rows, rows)], duals[rows])
    coefficients = {k: x.T @ duals / len(vectors) for k, x in vectors.items()}
    return Regression(transforms, coefficients, duals.sum(axis=0), targets - residuals)
