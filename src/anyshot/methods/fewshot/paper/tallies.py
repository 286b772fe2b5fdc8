"""Votes that are kept from one fit to the next, so that a new shot costs only a few shots' votes.

A learner's distribution is a sum over the shots, divided by its total. Each class's shots are dealt
into parties, and each party's sum is kept. A party that changes is summed again whole: adding to
or taking from its old sum would leave rounding that depends on the order of the edits.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from anyshot.methods.fewshot.paper.learners import Shots
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.features import Features, consecutive
from anyshot.numerics.nearest import by_group

BLOCK = 2_048
"""Sums are kept for so many samples together."""
PARTY = (16, 256)
"""With fewer shots a class, sums are not kept. A class with more has several parties."""
LEAST_SHOTS = 512
MOST_VALUES = 125_000_000
"""The most learners times samples times parties: 500 MB. Parties grow to keep within it."""
SCATTER = 0x9E3779B97F4A7C15
"""Fibonacci hashing, which deals out evenly even rows that follow a pattern."""


class Tallies(dict[tuple[int, int], dict[int, FloatArray]]):
    """By learner and block, then by a party's `key`: the sum of its votes for each sample.

    An entry is replaced whole and never changed, so threads can share them.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy starts empty."""
        return Tallies, ()


@dataclass(frozen=True)
class Party:
    """Some shots of one class."""

    label: int
    positions: IntArray
    """Among all the shots."""
    key: int
    """Equal wherever the same samples make up a party."""

    @cached_property
    def shots(self) -> Shots:
        return Shots(np.zeros_like(self.positions), 1)


class Voters:
    """The shots of one fit, and how they vote on the project's own samples."""

    def __init__(self, features: Features, rows: IntArray, shots: Shots, tallies: Tallies) -> None:
        self._features, self._shots, self._tallies = features, shots, tallies
        self._rows, self._vectors = rows, features.matrix[rows]

    def vectors(self, learner: int) -> FloatArray:
        return self._vectors[:, self._features.slices[learner]]

    def vote(self, learner: int, rows: IntArray) -> FloatArray:
        """(n_rows, n_classes). Scattered rows are computed afresh, and others by the block."""
        if self._parties:
            blocks, numbers = np.unique(rows // BLOCK, return_inverse=True)
            if 4 * len(rows) >= min(BLOCK * len(blocks), self._features.n_samples):
                sums = np.empty((len(self._shots.counts), len(rows)), dtype=np.float32)
                members = by_group(numbers, len(blocks))
                for block, places in zip(blocks.tolist(), members, strict=True):
                    sums[:, places] = self._sums(learner, block)[:, rows[places] % BLOCK]
                return (sums / sums.sum(axis=0)).T
        samples = self._features.of(learner, consecutive(rows))
        return self._shots.vote(self.vectors(learner), samples)

    @cached_property
    def _parties(self) -> list[Party]:
        """Empty where keeping sums would save too little time, or take too much memory."""
        rows, labels, counts = self._rows, self._shots.labels, self._shots.counts
        most = MOST_VALUES // max(1, self._features.n_learners * self._features.n_samples)
        n_taught = int(np.count_nonzero(counts))
        if len(rows) < max(LEAST_SHOTS, PARTY[0] * n_taught) or n_taught > most:
            return []
        # Powers of two, so that a class is dealt anew only when it doubles.
        splits = 2 ** np.ceil(np.log2((counts / PARTY[1]).clip(1))).astype(np.intp)
        while splits[counts > 0].sum() > most:
            splits = (splits // 2).clip(1)
        lots = (rows.astype(np.uint64) * np.uint64(SCATTER) >> np.uint64(32)).astype(np.intp)
        numbers = (splits.cumsum() - splits)[labels] + (lots * splits[labels] >> 32)
        return [
            Party(int(labels[own[0]]), own, xxh3_64_intdigest(rows[own].tobytes()))
            for own in by_group(numbers, int(splits.sum()))
            if len(own)
        ]

    def _sums(self, learner: int, block: int) -> FloatArray:
        samples = self._features.of(learner, slice(block * BLOCK, (block + 1) * BLOCK))
        sums = np.zeros((len(self._shots.counts), len(samples)), dtype=np.float32)
        earlier, kept = self._tallies.get((learner, block), {}), {}
        for party in self._parties:
            own = earlier.get(party.key)
            if own is None:
                own = party.shots.sums(self.vectors(learner)[party.positions], samples)[0]
            kept[party.key] = own
            sums[party.label] += own
        self._tallies[learner, block] = kept
        return sums
