"""Intervals for samples that come in groups, such as the images of one patient."""

from dataclasses import dataclass

import numpy as np

from anyshot.methods.statistics.intervals import LEVEL, Share, share
from anyshot.numerics.arrays import BoolArray, IntArray

Z = 1.959964
"""The normal quantile for `LEVEL`."""


@dataclass(frozen=True)
class Difference:
    """Between two accuracies that were measured on the same samples."""

    gained: int
    """Samples that were wrong and are right."""
    lost: int
    of: int
    estimate: float
    low: float
    high: float


def typical_size(groups: IntArray) -> float:
    """The mean size of the group that a sample is in: Kish's largest design effect."""
    sizes = np.bincount(groups)
    return float(sizes @ sizes / len(groups)) if len(groups) else 1.0


def grouped_share(right: BoolArray, groups: IntArray) -> Share:
    """Clopper and Pearson's interval at the effective sample size (Korn and Graubard 1998).

    A few groups can all happen to be easy. So the design effect counts one more group, in which
    all samples share one fate, and with no error at all each group counts as a single sample.
    """
    hits, n, size = int(right.sum()), len(right), typical_size(groups)
    if size == 1:
        return share(hits, n)
    squares, quantile = _spread(right.astype(float), groups)
    independent = hits * (n - hits) / n
    effect = (squares + size**2 / 4) / (independent + size / 4) * (quantile / Z) ** 2
    effect = float(np.clip(effect, 1, size))
    effective = share(hits / effect, n / effect)  # type: ignore[arg-type]
    return Share(hits, n, effective.low, effective.high)


def difference(before: BoolArray, after: BoolArray, groups: IntArray) -> Difference:
    """The paired interval for the gain in accuracy from `before` to `after`.

    Like Bonett and Price's (2012), it adds some disagreements to those that were seen, so that it
    also holds when two states differ on few of the samples or none.
    """
    gains, n = after.astype(float) - before, len(after)
    if not n:
        return Difference(0, 0, 0, 0, -1, 1)
    squares, quantile = _spread(gains, groups)
    mean = float(gains.mean())
    reach = quantile * float(np.sqrt(squares + Z**2 * typical_size(groups))) / n
    gained, lost = int((gains > 0).sum()), int((gains < 0).sum())
    return Difference(gained, lost, n, mean, max(mean - reach, -1), min(mean + reach, 1))


def _spread(values: np.ndarray, groups: IntArray) -> tuple[float, float]:
    """The variance of the values' sum, with groups as the units, and Student's quantile for it."""
    from scipy.special import stdtrit

    sums = np.bincount(np.unique(groups, return_inverse=True)[1], values - values.mean())
    if len(sums) < 2:
        return 0, np.inf
    degrees = len(sums) - 1
    return float(sums @ sums) * len(sums) / degrees, float(stdtrit(degrees, (1 + LEVEL) / 2))
