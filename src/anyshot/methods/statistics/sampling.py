"""Random samples of a pool that grows: what a further audit draws, and what the answers stand for.

Each audit is a simple random sample of the rows in its scope. A row that joined later was in the
scope of fewer audits, so it had a lower chance to be asked about: its inclusion probability.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Self

import numpy as np

from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray

NEAR_ENOUGH = 0.9
"""Rows need no top-up if their inclusion probability is this share of the usual one."""


@dataclass(frozen=True)
class Design:
    inclusion: FloatArray
    """(n_samples,)."""
    answered: IntArray
    """The rows that were drawn, in the order of their draws."""
    unasked: BoolArray
    """(n_samples,) the rows that a further audit can draw."""

    @classmethod
    def of(cls, audits: Iterable[tuple[BoolArray, float, IntArray]], unasked: BoolArray) -> Self:
        """From each audit's scope, the share of the rows there that it drew, and those rows."""
        missed, answered = np.ones(len(unasked)), np.zeros(0, dtype=np.int64)
        for scope, rate, rows in audits:
            missed[scope] *= 1 - rate
            answered = np.append(answered, rows)
        return cls(1 - missed, answered, unasked)

    @cached_property
    def usual(self) -> float:
        """The inclusion probability of the median answer."""
        own = self.inclusion[self.answered]
        return float(np.quantile(own, 0.5, method="lower")) if len(own) else 0

    @cached_property
    def behind(self) -> BoolArray:
        """(n_samples,) the unasked rows that the answers hold too few of."""
        return self.unasked & (self.inclusion < NEAR_ENOUGH * self.usual)

    def top_ups(self) -> list[tuple[BoolArray, int]]:
        """Scopes, and how many to draw from each in turn, to raise all rows to the usual level."""
        levels = np.unique(self.inclusion[self.behind])
        steps = []
        for level, wanted in zip(levels, [*levels[1:], self.usual], strict=False):
            scope = self.inclusion <= level
            size = (wanted - level) / (1 - level) * (scope & self.unasked).sum()
            steps.append((scope, max(ceil(size - 1e-9), 1)))
        return steps

    def missing(self) -> int:
        """How many answers a top-up takes. As many as there are always do: they set a new usual."""
        return min(sum(size for _, size in self.top_ups()), len(self.answered))

    def draw(self, n: int, random: np.random.Generator) -> list[tuple[BoolArray, IntArray]]:
        """Up to `n` rows, in parts with their scopes: any top-ups, and then from all rows."""
        left, parts = self.unasked.copy(), []
        for scope, size in [*self.top_ups(), (np.ones_like(left), n)]:
            pool = np.flatnonzero(left & scope)
            if size := min(size, n, len(pool)):
                rows = random.choice(pool, size, replace=False)
                parts.append((scope, rows))
                left[rows], n = False, n - size
        return parts

    def representative(self) -> tuple[BoolArray, IntArray]:
        """Which rows the answers can stand for, and those answers that do so in due proportion.

        To take in rows that are `behind`, the answers from all others are thinned to their level.
        That is done if it raises the number of answers times the number of rows.
        """
        if not len(self.answered):
            return np.zeros_like(self.unasked), self.answered
        inclusion = self.inclusion[self.unasked]
        rest = inclusion.min(where=~self.behind[self.unasked], initial=self.usual)
        levels = np.append(np.unique(self.inclusion[self.behind]), rest)
        sizes = np.array([(inclusion >= level).sum() + len(self.answered) for level in levels])
        covered = self.inclusion >= (level := levels[np.argmax(levels * sizes**2)])
        rows = self.answered[covered[self.answered]]
        rows = rows[np.argsort(self.inclusion[rows], kind="stable")]
        due = np.floor(np.cumsum(level / self.inclusion[rows]) + 0.5)
        return covered, rows[np.diff(due, prepend=0) > 0]
