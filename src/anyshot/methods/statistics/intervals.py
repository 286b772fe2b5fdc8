"""Intervals for a share that was counted on a random sample."""

from dataclasses import dataclass

from anyshot.numerics.arrays import IntArray

LEVEL = 0.95


@dataclass(frozen=True)
class Share:
    right: int
    of: int
    low: float
    high: float


def share(right: int, of: int) -> Share:
    """Clopper and Pearson's (1934) interval, which covers at least `LEVEL` at any count.

    An audit has few samples of each class and rates near 1, where the usual approximations do not.
    """
    return Share(right, of, *_bounds(right, of))


def ratio_interval(parts: IntArray, wholes: IntArray) -> tuple[float, float, float]:
    """(estimate, low, high) for the ratio of two sums over a random sample, such as micro-F1.

    It is that same interval, at the number of independent trials that would give the ratio's
    variance (Korn and Graubard 1998).
    """
    ratio = float(parts.sum() / wholes.sum())
    variance = float(((parts - ratio * wholes) ** 2).sum() / wholes.sum() ** 2)
    trials = ratio * (1 - ratio) / variance if variance > 1e-12 else int((wholes > 0).sum())
    trials = min(trials, float(wholes.sum()) / 2)
    return ratio, *_bounds(ratio * trials, trials)


def _bounds(right: float, of: float) -> tuple[float, float]:
    from scipy.special import betaincinv

    tail = (1 - LEVEL) / 2
    low = float(betaincinv(right, of - right + 1, tail)) if right else 0.0
    high = float(betaincinv(right + 1, of - right, 1 - tail)) if right < of else 1.0
    return low, high
