"""The test set: audit answers that never teach, and how a state of the project does on them."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from xxhash import xxh3_64_intdigest

from anyshot.numerics.arrays import BoolArray, IntArray

_RIGHT, _NEW_GROUP = 1, 2
_FLAGS = _RIGHT | _NEW_GROUP


@dataclass(frozen=True)
class Marks:
    """Which answers of the test set one state predicted rightly, as the history keeps it."""

    keys: IntArray
    """Each stands for a sample with its answer, so that a corrected answer is another one."""
    right: BoolArray
    new_group: BoolArray
    """Whether no shot was of the sample's group."""

    def to_bytes(self) -> bytes:
        packed = self.keys | self.right * _RIGHT | self.new_group * _NEW_GROUP
        return np.sort(packed).astype("<i8").tobytes()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Marks":
        packed = np.frombuffer(content, "<i8")
        return cls(packed & ~_FLAGS, packed & _RIGHT > 0, packed & _NEW_GROUP > 0)


@dataclass(frozen=True)
class TestSet:
    """The answers that a state is scored on: (n_answers,) arrays and series."""

    rows: IntArray
    answers: pl.Series
    """Labels as texts, under the classes' present names."""
    predicted: pl.Series
    groups: IntArray
    """From the group column. Without one, each sample is a group."""
    marks: Marks
    left_out: int
    """Answers that do not count, since a near-duplicate of their sample is a shot."""

    def __len__(self) -> int:
        return len(self.rows)


def answer_keys(samples: pl.DataFrame, answers: list[str]) -> IntArray:
    """`Marks.keys`, from the samples' contents and their answers as they were given."""
    # Exact copies are told apart by their turn, which unlike an id survives a change of order.
    named = samples.select("fingerprint", turn=pl.int_range(pl.len()).over("fingerprint"))
    texts = (f"{sample}{answer}" for sample, answer in zip(named.rows(), answers, strict=True))
    return np.array([xxh3_64_intdigest(t.encode()) >> 1 & ~_FLAGS for t in texts], dtype=np.int64)
