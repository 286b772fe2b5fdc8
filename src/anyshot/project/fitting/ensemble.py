"""A fitted ensemble with its predictions."""

import threading
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np

from anyshot.cache.memory import MemoryCache
from anyshot.classifier.candidates import limited
from anyshot.classifier.predictions import Predictions
from anyshot.methods.contracts import UNLABELLED, Fit
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.features import Features, chunks
from anyshot.progress import Progress, silent
from anyshot.project.fitting.priors import PriorLearner

QUICK_VALUES = 1_000_000
"""Up to this many samples times classes are predicted in some tens of milliseconds."""
SLOW_VALUES = 25_000_000
"""More than this many take about a second, or longer."""
LEAST_WIDTH = 50
"""With fewer classes than this, a sample's features cost more than its classes do."""
FINER = 4
"""A pass takes steps this much shorter than the usual chunks, so that it soon gives way."""


class FittedEnsemble:
    """Shared by every revision of a project that teaches the same.

    Making it fits the method. The pass over all samples waits until it is asked for.
    """

    shared_key = ""
    """Differs with whatever its learners depend on beside its own supervision."""

    def __init__(
        self,
        fit: Fit,
        features: Features,
        learners: Sequence[str],
        priors: Sequence[PriorLearner],
        pool_used: bool,
        candidates: BoolArray,
        noes: tuple[IntArray, BoolArray] | None = None,
    ) -> None:
        """`noes` are sorted rows, and for each the classes that a person said it is not of."""
        self._noes = noes
        self.fit = fit
        self.pool_used = pool_used
        self.features = features
        self.learners = tuple(learners)
        """The names of the feature learners, then of the priors."""
        self.priors = tuple(priors)
        self.recent = MemoryCache(64)
        """What views have derived from this model."""
        self.taught = self._taught()
        """(n_classes,) which classes a learner that is on knows anything of."""
        self.candidates = candidates
        """(n_classes,) the classes that the project's own setting lets predictions be among."""
        self._predictions: Predictions | None = None
        self._parts: list[Predictions] = []
        """What a pass that was stopped has predicted, for the next to go on from."""
        self._predicting = threading.Lock()
        self._finish_fit()

    @property
    def n_samples(self) -> int:
        return len(self.fit.supervision.labels)

    @property
    def predictions(self) -> Predictions:
        """Of every sample. For a few, `predictions_of` is quicker."""
        return self.predict_all()

    @property
    def is_quick(self) -> bool:
        """Whether `predictions` are there, or would be in a moment."""
        return self._values_left <= QUICK_VALUES

    @property
    def is_slow(self) -> bool:
        """Whether even a script should not wait for `predictions` that it has not asked for."""
        return self._values_left > SLOW_VALUES

    @property
    def _values_left(self) -> int:
        n_rows = self.n_samples if self._predictions is None else 0
        return n_rows * max(LEAST_WIDTH, len(self.candidates))

    @property
    def thresholds(self) -> FloatArray | None:
        """(n_classes,) above which each is predicted; None where a sample has one class."""
        return None

    def distributions(self, rows: IntArray, candidates: BoolArray | None = None) -> FloatArray:
        """(n_rows, n_classes), all zero while no class is taught, and certain for shots."""
        candidates = self.taught & (self.candidates if candidates is None else candidates)
        labels = self.fit.supervision.labels[rows]
        shots = labels != UNLABELLED
        distributions = np.zeros((len(rows), len(candidates)), dtype=np.float32)
        distributions[shots, labels[shots]] = 1
        if candidates.any() and not shots.all():
            distributions[~shots] = limited(self.fit.distributions(rows[~shots]), candidates)
        if self._noes is not None:
            answered, denied = self._noes
            known = np.flatnonzero(np.isin(rows, answered) & ~shots)
            allowed = ~denied[np.searchsorted(answered, rows[known])]
            distributions[known] = limited(distributions[known], allowed)
        return distributions

    def predict_all(self, progress: Progress = silent) -> Predictions:
        """Threads share one pass, so one whose `progress` waits holds up no other."""
        while self._predictions is None:
            progress("Predicting", sum(len(p.confidence) for p in self._parts), self.n_samples)
            with self._predicting:
                if self._predictions is None:
                    self._predict_next_part()
        return self._predictions

    def predictions_of(self, rows: IntArray, candidates: BoolArray | None = None) -> Predictions:
        if candidates is not None and not np.array_equal(candidates, self.candidates):
            return self._predict(rows, candidates)
        if not self.is_quick and 2 * len(rows) < self.n_samples:
            return self._predict(rows, self.candidates)
        every = self.predictions
        return type(every)(*(array[rows] for array in vars(every).values()))

    def standing_in(self, earlier: Predictions, numbers: IntArray, rows: IntArray) -> Self:
        """A copy that gives `earlier` predictions as its own, apart from those of some `rows`.

        `numbers` has each earlier class's number now, or `UNLABELLED`.
        """
        mixed = self._renumbered(earlier, numbers)
        for name, fresh in vars(self._predict(rows, self.candidates)).items():
            getattr(mixed, name)[rows] = fresh
        other = copy(self)
        other._predictions, other._predicting = mixed, threading.Lock()
        other.recent = MemoryCache(8)
        return other

    def steps(self, n_rows: int) -> Iterator[slice]:
        """The parts of a pass over so many rows, whose distributions would not fit in memory."""
        return chunks(n_rows, FINER * max(LEAST_WIDTH, len(self.candidates)))

    def _predict_next_part(self) -> None:
        every = [*self.steps(self.n_samples)]
        part = every[len(self._parts)]
        self._parts.append(self._decide(self.distributions(np.arange(part.start, part.stop))))
        if len(self._parts) == len(every):
            self._predictions, self._parts = self._parts[0].joined(self._parts), []

    def _finish_fit(self) -> None:
        """A fit is lazy, and whoever is given this ensemble expects it to answer at once."""
        self.distributions(self.fit.supervision.pool[:1])

    def _taught(self) -> BoolArray:
        supervision = self.fit.supervision
        shots = np.bincount(supervision.labels[supervision.shots], minlength=supervision.n_classes)
        taught = shots > 0
        for weight, prior in zip(
            supervision.weights[self.features.n_learners :], supervision.priors, strict=True
        ):
            taught |= (weight > 0) & ~np.isnan(prior.scores[0])
        return taught

    def _decide(self, distributions: FloatArray) -> Predictions:
        return Predictions.of(distributions)

    def _predict(self, rows: IntArray, candidates: BoolArray) -> Predictions:
        parts = [*self.steps(len(rows))] or [slice(0)]
        decided = [self._decide(self.distributions(rows[part], candidates)) for part in parts]
        return decided[0].joined(decided)

    def _renumbered(self, earlier: Predictions, numbers: IntArray) -> Predictions:
        """A copy, in which the classes have other numbers."""
        lookup = np.append(numbers, UNLABELLED)
        return replace(
            earlier,
            predicted=lookup[earlier.predicted],
            runner_up=lookup[earlier.runner_up],
            probability=earlier.probability.copy(),
            confidence=earlier.confidence.copy(),
        )
