"""Intervals for a share that was counted on a random sample."""

from dataclasses import dataclass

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
    from scipy.special import betaincinv

    tail = (1 - LEVEL) / 2
    low = float(betaincinv(right, of - right + 1, tail)) if right else 0.0
    high = float(betaincinv(right + 1, of - right, 1 - tail)) if right < of else 1.0
    return Share(right, of, low, high)
