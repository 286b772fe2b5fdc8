"""A snapshot of every sample of a large project, in which the cascade predicts the waiting ones.

It has predictions and labels, but neither features nor a fit: those are the encoded part's.
"""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import cast

import numpy as np
import polars as pl

from anyshot.cache.memory import MemoryCache
from anyshot.classifier.classifier import Classifier, Input
from anyshot.classifier.predictions import Predictions
from anyshot.errors import AnyshotWarning
from anyshot.methods.contracts import UNLABELLED, Fit, Supervision
from anyshot.methods.fewshot.duplicates import first_connected
from anyshot.methods.fewshot.multilabel.contracts import MultiLabelSupervision
from anyshot.numerics import sets
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.project.fitting.classifier import plain_classifier
from anyshot.project.fitting.ensemble import FittedEnsemble
from anyshot.project.fitting.snapshot import Snapshot, junk_of
from anyshot.project.samples.dataset import Dataset
from anyshot.project.samples.loading import Loader
from anyshot.project.samples.waiting import CHECKED, decided_rows
from anyshot.project.storage.anchors import MISSING
from anyshot.project.storage.decisions import LABEL_KINDS
from anyshot.sources.samples import Skipped, Source
from anyshot.sources.skipped import skipped_notes

ROWS_AT_ONCE = 4_096


class WholeDataset(Dataset):
    """Has a row for each of the source's, so that rows keep their numbers as more are encoded."""

    def __init__(self, part: Dataset) -> None:
        super().__init__(part.reading, np.arange(len(part.whole)), (), recipe=(), cache=part.cache)
        self.part, self.skipped, self.unreadable = part, part.skipped, part.unreadable
        self.snapshots = MemoryCache(1)
        self.cascaded = MemoryCache(2)

    def near_duplicates(self, seed: int) -> IntArray:
        """Of a waiting sample, only its exact copies are known."""

        def find() -> IntArray:
            encoded = self.part.ready
            firsts = encoded[self.part.near_duplicates(seed)]
            links = np.append(self.ready, encoded), np.append(self.exact_copies, firsts)
            return first_connected(*links, len(self))

        return self.recent(("near-duplicates", seed), find)


@dataclass(frozen=True)
class _NoFit:
    supervision: Supervision
    weights: FloatArray


@dataclass(frozen=True)
class _Cascaded:
    """The cascade's answers so far, by row."""

    distributions: FloatArray
    known: BoolArray
    lock: threading.Lock = field(default_factory=threading.Lock)


class WholeEnsemble(FittedEnsemble):
    """It encodes nothing until it is asked, and then only the rows that it is asked about."""

    def __init__(self, loader: Loader, part: Snapshot, dataset: WholeDataset) -> None:
        self._loader, self._part, self._dataset = loader, part, dataset
        reading, decisions, model = dataset.reading, part.decisions, part.model
        self._checked = decided_rows(reading, decisions, CHECKED)
        # An audited sample stands for the waiting ones, so it is predicted as they are.
        stand_ins = self._checked[loader.waiting.mask(decisions)[self._checked]]
        stand_ins = sets.difference(stand_ins, decided_rows(reading, decisions, LABEL_KINDS))
        self._own = part.dataset.row_of_whole.copy()
        self._own[stand_ins] = MISSING
        fit = cast(Fit, _NoFit(_widened(part, dataset), model.fit.weights))
        shared = model.features, model.learners, model.priors, model.pool_used, model.candidates
        super().__init__(fit, *shared)

    @property
    def is_quick(self) -> bool:
        return self._predictions is not None

    @property
    def thresholds(self) -> FloatArray | None:
        return self._part.model.thresholds

    def distributions(self, rows: IntArray, candidates: BoolArray | None = None) -> FloatArray:
        candidates = self.candidates if candidates is None else candidates
        distributions = np.zeros((len(rows), len(candidates)), dtype=np.float32)
        if (own := self._own[rows] != MISSING).any():
            distributions[own] = self._part.model.distributions(self._own[rows[own]], candidates)
        if not own.all() and (self.taught & candidates).any():
            distributions[~own] = self._by_cascade(rows[~own], candidates)
        return distributions

    def _finish_fit(self) -> None:
        """The part's is finished."""

    def _taught(self) -> BoolArray:
        return self._part.model.taught

    def _decide(self, distributions: FloatArray) -> Predictions:
        return self._part.model._decide(distributions)

    def _by_cascade(self, rows: IntArray, candidates: BoolArray) -> FloatArray:
        """Zeros for a sample that cannot be read."""
        n, runtime = len(self._dataset), self._loader.runtime
        kept = self._dataset.cascaded(
            (self._part.model, self._checked.tobytes(), candidates.tobytes()),
            lambda: _Cascaded(np.zeros((n, len(candidates)), np.float32), np.zeros(n, dtype=bool)),
        )
        with kept.lock:
            if not len(new := sets.union(rows[~kept.known[rows]])):
                return kept.distributions[rows]
            usual, names = (candidates == self.candidates).all(), self._part.decisions.class_names
            labeller = self._classifier().labeller(
                None if usual else [*compress(names, candidates)]
            )
            shards = labeller.run(self._sources(new), runtime.cluster, runtime.progress)
            skipped: list[Skipped] = []
            with closing(shards):
                for shard in shards:
                    done = new[shard.end - len(shard.distributions) : shard.end]
                    kept.distributions[done], kept.known[done] = shard.distributions, True
                    skipped += shard.skipped
        for note in skipped_notes(skipped):
            warnings.warn(note, AnyshotWarning, stacklevel=1)
        return kept.distributions[rows]

    def _classifier(self) -> Classifier:
        """It asks for added features by their learner's name, since two files may share theirs."""
        classifier, learners = (
            plain_classifier(self._loader, self._part),
            self._part.dataset.learners,
        )
        inputs = {
            k: Input(learners[k].name, None) if given.encoder is None else given
            for k, given in classifier.inputs.items()
        }
        return replace(classifier, inputs=inputs)

    def _sources(self, rows: IntArray) -> Iterator[tuple[Source, int]]:
        """The rows as new samples, with any features that were added to the project from files."""
        names = [learner.name for learner in self._part.dataset.learners if not learner.encoder]
        for start in range(0, len(rows), ROWS_AT_ONCE):
            some = self._dataset.source.take(rows[start : start + ROWS_AT_ONCE])
            added = self._loader.added_features(self._part.decisions, some)
            yield (
                replace(some, features=dict(zip(names, added, strict=True)), skipped=()),
                len(rows),
            )


def whole_snapshot(
    loader: Loader, part: Snapshot, true_names: Callable[[Dataset], pl.Series]
) -> Snapshot:
    dataset = part.dataset.recent("whole", lambda: WholeDataset(part.dataset))

    def widen() -> Snapshot:
        model = WholeEnsemble(loader, part, dataset)
        return type(part)(dataset, part.decisions, model, true_names(dataset))

    return dataset.snapshots((part.model, *sorted(part.decisions.revisions.items())), widen)


def _widened(part: Snapshot, dataset: Dataset) -> Supervision:
    """The part's supervision in the source's rows, without the priors' scores."""
    supervision, encoded = part.supervision, part.dataset.ready
    if isinstance(supervision, MultiLabelSupervision):
        supervision = replace(supervision, answered=encoded[supervision.answered])
    labels = np.full(len(dataset), UNLABELLED)
    labels[encoded] = supervision.labels
    return replace(supervision, labels=labels, priors=(), junk=junk_of(dataset, part.decisions))
