"""Votes that are kept from one fit to the next, so that a new shot costs only its own vote.

A learner's distribution is a sum over the shots, divided by its total. With many shots a class,
those sums take far less memory than the work that they save.
"""

from functools import cached_property
from typing import Any

import numpy as np

from anyshot.cache.keys import digest
from anyshot.cache.memory import MemoryCache
from anyshot.methods.fewshot.paper.learners import Shots
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.features import Features, consecutive
from anyshot.numerics.nearest import by_group

BLOCK = 2_048
"""Sums are kept for so many samples together."""
LEAST_SHOTS = 512
MOST_VALUES = 100_000_000
"""They are kept from that many shots on, if learners by samples by classes is within this."""


class Tallies(dict[tuple[int, int], tuple[str, IntArray, FloatArray]]):
    """By learner and block: a key of the shots, their `pairs`, and (n_classes, n_rows) sums.

    An entry is replaced whole and never changed, so threads can share them.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy starts empty."""
        return Tallies, ()


class Voters:
    """The shots of one fit, and how they vote on the project's own samples."""

    def __init__(self, features: Features, rows: IntArray, shots: Shots, tallies: Tallies) -> None:
        self._features, self._shots, self._tallies = features, shots, tallies
        self._vectors = features.matrix[rows]
        n_classes = len(shots.counts)
        self._pairs = rows * n_classes + shots.labels
        n_values = features.n_learners * features.n_samples * n_classes
        self._keeps = len(rows) >= LEAST_SHOTS and n_values <= MOST_VALUES
        self._changes = MemoryCache(4)

    def vectors(self, learner: int) -> FloatArray:
        return self._vectors[:, self._features.slices[learner]]

    def vote(self, learner: int, rows: IntArray) -> FloatArray:
        """(n_rows, n_classes). Scattered rows are computed afresh, and the others by the block."""
        if not self._keeps:
            return self._afresh(learner, rows)
        votes = np.empty((len(rows), len(self._shots.counts)), dtype=np.float32)
        blocks, numbers = np.unique(rows // BLOCK, return_inverse=True)
        scattered = np.ones(len(rows), dtype=bool)
        for block, places in zip(blocks.tolist(), by_group(numbers, len(blocks)), strict=True):
            if 4 * len(places) >= min(BLOCK, self._features.n_samples - block * BLOCK):
                sums = self._sums(learner, block).take(rows[places] % BLOCK, axis=1)
                votes[places], scattered[places] = (sums / sums.sum(axis=0)).T, False
        votes[scattered] = self._afresh(learner, rows[scattered])
        return votes

    def _afresh(self, learner: int, rows: IntArray) -> FloatArray:
        samples = self._features.of(learner, consecutive(rows))
        return self._shots.vote(self.vectors(learner), samples)

    @cached_property
    def _key(self) -> str:
        return digest(self._pairs, len(self._shots.counts))

    def _sums(self, learner: int, block: int) -> FloatArray:
        samples = self._features.of(learner, slice(block * BLOCK, (block + 1) * BLOCK))
        kept = self._tallies.get((learner, block))
        if kept is None or len(kept[2]) != len(self._shots.counts):
            sums = self._shots.sums(self.vectors(learner), samples)
        else:
            key, pairs, sums = kept
            if key != self._key:
                intact, added, shots = self._changes(key, lambda: self._since(pairs))
                sums = sums * intact[:, None] + shots.sums(self.vectors(learner)[added], samples)
        self._tallies[learner, block] = self._key, self._pairs, sums
        return sums

    def _since(self, pairs: IntArray) -> tuple[BoolArray, IntArray, Shots]:
        """The classes whose earlier sums still count, and the shots that those sums lack.

        A class that lost a shot starts again, since subtracting it could leave only rounding.
        """
        labels, n_classes = self._shots.labels, len(self._shots.counts)
        intact = ~np.isin(np.arange(n_classes), np.setdiff1d(pairs, self._pairs) % n_classes)
        added = np.flatnonzero(~np.isin(self._pairs, pairs) | ~intact[labels])
        return intact, added, Shots(labels[added], n_classes)
