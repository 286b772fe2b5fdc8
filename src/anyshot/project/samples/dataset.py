"""The samples that are ready to work on, with each learner's features."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from anyshot.cache.disk import DiskCache
from anyshot.cache.keys import digest
from anyshot.cache.memory import MemoryCache
from anyshot.encoders import EncoderSpec
from anyshot.errors import AnyshotError
from anyshot.messages import quoted, unknown
from anyshot.methods.contracts import Method, MethodName
from anyshot.methods.fewshot import build_method
from anyshot.methods.fewshot.duplicates import near_duplicates
from anyshot.numerics.arrays import FloatArray, IntArray, no_memo
from anyshot.numerics.features import Features
from anyshot.progress import Progress
from anyshot.project.storage.anchors import MISSING, Reading
from anyshot.project.storage.decisions import Decisions
from anyshot.sources.samples import Skipped


@dataclass(frozen=True)
class Rows:
    """Samples by their place in the project's order, where ids would otherwise be taken."""

    numbers: Sequence[int] | IntArray
    order: str | None = None
    """The `Dataset.order` that they were counted in, to have them refused in any other."""


RECOUNTED = "The project's samples have changed since. Please try that again."
ENCODE_ALL = "`anyshot encode PROJECT`, or `project.encode()` in Python, encodes them all."

Samples = str | int | Iterable[str | int] | Rows
"""One sample id or several; one given as a number is read as text."""


@dataclass(frozen=True)
class FeatureLearner:
    name: str
    raw: FloatArray
    output: str
    """Its name among its encoder's outputs or in its file; `name` differs if that was taken."""
    encoder: EncoderSpec | None = None
    """What makes its features for new samples; None if they came in a file."""


class Dataset:
    """`source` is the part of `whole` that has features; rows everywhere count within it."""

    def __init__(
        self,
        reading: Reading,
        ready: IntArray,
        learners: Sequence[FeatureLearner],
        *,
        recipe: Sequence[str],
        cache: Path,
        failed: Mapping[int, Skipped] | None = None,
        early: bool = False,
        choice: str = "",
        lost: Sequence[str] = (),
    ) -> None:
        self.reading = reading
        self.whole = whole = reading.source
        self.ready = ready
        self.source = whole if len(ready) == len(whole) else whole.take(ready)
        self.learners = tuple(learners)
        self.recipe = recipe
        """The encoders and feature files that the learners come from."""
        self.lost = tuple(lost)
        """The feature files of the recipe that are gone or damaged, and so give no learner."""
        layout = [(k.name, k.raw.shape, k.raw.dtype.str) for k in self.learners]
        self.key = digest(reading.contents, ready, recipe, self.lost, layout)
        """Differs wherever the samples, the learners, the order of either or the features do."""
        failed = failed or {}
        self.skipped = (*whole.skipped, *failed.values())
        self.unreadable = np.array(list(failed), dtype=np.int64)
        """The rows of `whole` that could not be encoded."""
        self.waiting = len(whole) - len(ready) - len(failed)
        """How many of the source's samples are not encoded yet."""
        self.early = early
        """Whether it only lets the page begin, until the project's own dataset is encoded."""
        self.choice = choice
        """Differs with the decisions that say which samples wait."""
        self.cache = cache
        self.recent = MemoryCache(32)
        """Small results that labels do not change."""
        self.attribute_models = MemoryCache(2)
        self.attribute_learners = MemoryCache(4)
        self.votes = MemoryCache(2)
        self._features = MemoryCache(1)
        self._methods = MemoryCache(2)

    def __len__(self) -> int:
        return len(self.ready)

    @cached_property
    def memo(self) -> DiskCache:
        return DiskCache(self.cache.parent).rotating(self.cache.name, self.key, keep=3)

    @property
    def ids(self) -> pl.Series:
        return self.source.samples["id"]

    def features(self, seed: int, fit_rows: IntArray | None = None) -> Features:
        arrays = [learner.raw for learner in self.learners]
        given = [k for k, learner in enumerate(self.learners) if learner.encoder is None]
        if fit_rows is None:
            return self._features(seed, lambda: Features(arrays, seed, self.memo, given=given))
        key = seed, fit_rows.tobytes()
        return self._features(key, lambda: Features(arrays, seed, fit_rows=fit_rows, given=given))

    def method(
        self, name: MethodName, features: Features, seed: int, use_pool: bool, progress: Progress
    ) -> Method:
        # Without the pool the features change with each shot, so nothing is worth keeping.
        memo = self.memo if use_pool else no_memo
        return self._methods(
            (name, features.key, use_pool),
            lambda: build_method(
                name,
                features,
                seed=seed,
                memo=memo,
                use_pool=use_pool,
                progress=progress,
                groups=self.source.groups,
            ),
        )

    def near_duplicates(self, seed: int) -> IntArray:
        """For each row, the first of its near-duplicates: itself, if it has none."""

        def find() -> IntArray:
            return near_duplicates(self.features(seed), seed, self.memo)[self.exact_copies]

        return self.recent(("near-duplicates", seed), find)

    def rows(self, samples: Samples) -> IntArray:
        """The rows of these samples, in their order."""
        if not isinstance(samples, Rows):
            return self.rows_of_whole(self.whole_rows(samples))
        if samples.order not in (None, self.order):
            raise AnyshotError(RECOUNTED)
        numbers = samples.numbers
        if len(numbers) and not 0 <= np.min(numbers) <= np.max(numbers) < len(self):
            raise AnyshotError(f"Rows run from 0 to {len(self) - 1}.")
        return np.asarray(numbers, dtype=np.int64)

    def row(self, sample: Samples) -> int:
        return only(self.rows(sample))

    def whole_rows(self, samples: Samples) -> IntArray:
        """Rows of `whole`, so that a sample can be labelled by id before it is encoded."""
        if isinstance(samples, Rows):
            return self.ready[self.rows(samples)]
        return rows_of(samples, self.whole.samples["id"])

    def encoded_rows(self, samples: Samples) -> IntArray:
        """The rows of those of the samples that are encoded."""
        return self.encoded_among(self.whole_rows(samples))

    def encoded_among(self, whole_rows: IntArray) -> IntArray:
        rows = self.row_of_whole[whole_rows]
        return rows[rows != MISSING]

    def rows_of_whole(self, wanted: IntArray) -> IntArray:
        """The rows of these of the source's, which must be encoded."""
        if len(absent := wanted[self.row_of_whole[wanted] == MISSING]):
            sample = quoted(self.whole.samples["id"][int(absent[0])])
            if absent[0] in self.unreadable:
                raise AnyshotError(f"The sample {sample} could not be encoded.")
            raise AnyshotError(f"The sample {sample} waits to be encoded. {ENCODE_ALL}")
        return self.row_of_whole[wanted]

    def by_row(self, decisions: Decisions, kind: str) -> dict[int, Any]:
        """The decisions of a kind that is keyed by anchor, for the samples that are ready."""
        anchors = self.reading.anchors(decisions)
        found = [key for key in decisions[kind] if key in anchors]
        rows = self.row_of_whole[[anchors[key] for key in found]].tolist()
        values = decisions[kind]
        return {row: values[key] for row, key in zip(rows, found, strict=True) if row != MISSING}

    @cached_property
    def order(self) -> str:
        """Differs wherever a row would mean another sample, or one with other content."""
        return self.reading.order(self.ready)

    @cached_property
    def row_of_whole(self) -> IntArray:
        rows = np.full(len(self.whole), MISSING)
        rows[self.ready] = np.arange(len(self))
        return rows

    @cached_property
    def exact_copies(self) -> IntArray:
        """For each row, the first row with exactly the same content."""
        numbered = self.source.samples.select("fingerprint").with_row_index("row")
        first = numbered.select(pl.col("row").min().over("fingerprint"))
        return first.to_series().to_numpy().astype(np.int64)


def only(rows: IntArray) -> int:
    if len(rows) != 1:
        raise AnyshotError(f"This takes one sample, not {len(rows):,}.")
    return int(rows[0])


def rows_of(samples: str | int | Iterable[str | int], ids: pl.Series) -> IntArray:
    if isinstance(samples, str) or not isinstance(samples, Iterable):
        samples = [samples]
    wanted = [str(sample) for sample in samples]
    rows = ids.is_in(wanted).arg_true()
    found = dict(zip(ids.gather(rows), rows, strict=True))
    for sample in wanted:
        if sample not in found:
            raise unknown("sample", "id", sample, ids)
    return np.array([found[sample] for sample in wanted], dtype=np.int64)
