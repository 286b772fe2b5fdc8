"""Which samples to label next: those that most reduce the variance where classes are in doubt."""

from collections.abc import Callable

import numpy as np

from anyshot.methods.fewshot.multilabel.regression import NOISE
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.features import at_most

SHORTLIST = 1_024
MOST_PLANNED = 256
"""Past this many suggestions at once, the rest go by their doubt alone."""


def doubt(probabilities: FloatArray) -> FloatArray:
    """(n,) the variances of a sample's answers, summed so that a rare class's count for more."""
    variances = probabilities * (1 - probabilities) / np.sqrt(probabilities.sum(axis=0) + 1)
    return variances.sum(axis=1) + 1e-9


def suggest(
    rows: IntArray,
    doubts: FloatArray,
    covariance: Callable[[IntArray], FloatArray],
    n: int,
    seed: int,
) -> IntArray:
    """`n` of the rows, most useful first, each in the light of those before it (Cohn et al. 1996).

    The shortlist is the most doubtful rows, and as many at random to stand for the rest.
    """
    order = np.argsort(-doubts, kind="stable")
    half = SHORTLIST // 2
    short = np.append(order[:half], at_most(order[half:], half, seed))
    weights = (doubts[short] / doubts.mean()).astype(np.float32)
    left = covariance(rows[short])
    chosen: list[int] = []
    for _ in range(min(n, MOST_PLANNED)):
        gains = weights * (weights @ np.square(left)) / (left.diagonal().clip(0) + NOISE)
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        left -= np.outer(left[best], left[best] / (max(left[best, best], 0) + NOISE))
    return rows[np.append(short[chosen], order[~np.isin(order, short[chosen])])[:n]]
