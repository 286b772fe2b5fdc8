"""Which class each learner predicts and how surely, and the counts that the bars show."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from anyshot.cache.keys import digest
from anyshot.classifier.candidates import limited
from anyshot.classifier.predictions import Predictions
from anyshot.methods.contracts import UNLABELLED, Fit
from anyshot.numerics.arrays import BoolArray, IntArray
from anyshot.numerics.features import at_most, chunks
from anyshot.project.fitting.snapshot import Snapshot

N_BINS = 4
"""Confidence is counted in equal bins from 0 to 1."""
COUNTED_VALUES = 12_000_000
"""Counts are exact up to this many samples times learners times classes, and estimates beyond."""
LEAST_COUNTED = 5_000
_UNKNOWN = -2

Part = Literal["learner_only", "both", "ensemble_only", "learner", "ensemble", "different"]
"""Who predicts a class. "learner" and "ensemble" ignore what the other says, and "different" is
all that the two disagree on."""
PARTS: tuple[Part, ...] = get_args(Part)


@dataclass(frozen=True)
class LearnerPredictions:
    """(n_rows,) classes, `UNLABELLED` where there is nothing to go by, and confidence bins."""

    predicted: IntArray
    bins: IntArray

    @classmethod
    def of(cls, predictions: Predictions, rows: IntArray | slice) -> "LearnerPredictions":
        bins = (predictions.confidence[rows] * N_BINS).astype(np.intp).clip(0, N_BINS - 1)
        return cls(predictions.predicted[rows], bins)

    def histogram(self, n_classes: int) -> IntArray:
        """(n_classes, N_BINS) how many samples each class is predicted for."""
        cells = (self.predicted * N_BINS + self.bins)[self.predicted != UNLABELLED]
        return np.bincount(cells, minlength=n_classes * N_BINS).reshape(n_classes, N_BINS)

    def agreed(self, other: "LearnerPredictions", n_classes: int) -> IntArray:
        """(n_classes,) how many samples both predict each class for."""
        same = (self.predicted == other.predicted) & (self.predicted != UNLABELLED)
        return np.bincount(self.predicted[same], minlength=n_classes)

    def differs(self, other: "LearnerPredictions") -> BoolArray:
        """Where both predict a class, and not the same one."""
        both = (self.predicted != UNLABELLED) & (other.predicted != UNLABELLED)
        return both & (self.predicted != other.predicted)

    def holds(
        self,
        ensemble: "LearnerPredictions",
        part: Part,
        classes: IntArray,
        confidence_bin: int | None,
    ) -> BoolArray:
        """Which samples lie in a part of the bar of any of `classes`."""
        same = self.predicted == ensemble.predicted
        own, theirs = np.isin(self.predicted, classes), np.isin(ensemble.predicted, classes)
        held = {
            "learner_only": own & ~same,
            "both": own & same,
            "ensemble_only": theirs & ~same,
            "learner": own,
            "ensemble": theirs,
            "different": (own | theirs) & self.differs(ensemble),
        }[part]
        if confidence_bin is None:
            return held
        return held & ((ensemble if part.startswith("ensemble") else self).bins == confidence_bin)


class Votes:
    """Every learner's votes under one set of shots, each computed when it is first asked for."""

    def __init__(self, fit: Fit, candidates: BoolArray, seed: int) -> None:
        self._candidates = candidates
        self._fit = fit
        self._seed = seed
        self.n_learners, self.n_classes = len(fit.supervision.weights), fit.supervision.n_classes
        shape = self.n_learners, len(fit.supervision.labels)
        self._predicted = np.full(shape, _UNKNOWN, dtype=np.int16)
        self._bins = np.zeros(shape, dtype=np.int8)

    @classmethod
    def at(cls, snapshot: Snapshot) -> "Votes":
        """Shared by the revisions that differ only in weights, on which no learner depends."""
        model, supervision, settings = (
            snapshot.single_label().model,
            snapshot.supervision,
            snapshot.decisions.settings,
        )
        setup = [model.features.key, settings.method, model.candidates.tolist()]
        key = digest(
            setup,
            model.shared_key,
            [prior.key for prior in model.priors],
            supervision.labels,
            supervision.pool,
        )
        return snapshot.dataset.votes(key, lambda: cls(model.fit, model.candidates, settings.seed))

    def of(self, learner: int, rows: IntArray) -> LearnerPredictions:
        predicted, bins = self._predicted[learner], self._bins[learner]
        missing = rows[predicted[rows] == _UNKNOWN] if self.n_classes else rows[:0]
        for chunk in chunks(len(missing), max(self.n_classes, 256)):
            part = missing[chunk]
            distributions = limited(
                self._fit.learner_distributions(learner, part), self._candidates
            )
            vote = LearnerPredictions.of(Predictions.of(distributions), slice(None))
            # Other threads take a known class to mean that its bin is known too.
            bins[part] = vote.bins
            predicted[part] = vote.predicted
        return LearnerPredictions(
            predicted[rows].clip(UNLABELLED).astype(np.intp), bins[rows].astype(np.intp)
        )

    def counted(self, rows: IntArray) -> "Counted":
        limit = COUNTED_VALUES // (self.n_learners * max(self.n_classes, 20))
        return Counted(at_most(rows, max(LEAST_COUNTED, limit), self._seed), len(rows))


@dataclass(frozen=True)
class Counted:
    """The rows that stand for `total` samples: all of them, or a random part of very many."""

    rows: IntArray
    total: int

    def scaled(self, counts: IntArray) -> IntArray:
        return np.rint(counts * (self.total / max(1, len(self.rows)))).astype(np.int64)


@dataclass(frozen=True)
class Tally:
    """Counts of pool samples, by learner, then class, then confidence bin."""

    samples: int
    exact: bool
    """False if the learners' counts are scaled up from a random part of the samples."""
    different: list[int]
    """For which a learner predicts another class than the ensemble."""
    learner_only: list[list[int]]
    both: list[list[int]]
    ensemble_only: list[list[int]]
    learner_bins: list[list[list[int]]]
    ensemble_bins: list[list[int]]


def tally(votes: Votes, predictions: Predictions, rows: IntArray) -> Tally:
    counted, n_classes = votes.counted(rows), votes.n_classes
    ensemble = LearnerPredictions.of(predictions, counted.rows)
    learners = [votes.of(learner, counted.rows) for learner in range(votes.n_learners)]
    bins = np.array([vote.histogram(n_classes) for vote in learners])
    both = np.array([vote.agreed(ensemble, n_classes) for vote in learners])
    different = np.array([vote.differs(ensemble).sum() for vote in learners])
    return Tally(
        samples=len(rows),
        exact=len(counted.rows) == len(rows),
        different=counted.scaled(different).tolist(),
        learner_only=counted.scaled(bins.sum(axis=2) - both).tolist(),
        both=counted.scaled(both).tolist(),
        ensemble_only=counted.scaled(ensemble.histogram(n_classes).sum(axis=1) - both).tolist(),
        learner_bins=counted.scaled(bins).tolist(),
        ensemble_bins=LearnerPredictions.of(predictions, rows).histogram(n_classes).tolist(),
    )


@dataclass(frozen=True)
class LearnerPair:
    """Two learners on the pool (FSLDiagnotor, Fig. 5). The lists run over the classes."""

    samples: int
    different: int
    first_only: list[int]
    both: list[int]
    second_only: list[int]


def compare(votes: Votes, first: int, second: int, rows: IntArray) -> LearnerPair:
    one, other = votes.of(first, rows), votes.of(second, rows)
    both = one.agreed(other, votes.n_classes)
    return LearnerPair(
        samples=len(rows),
        different=int(one.differs(other).sum()),
        first_only=(one.histogram(votes.n_classes).sum(axis=1) - both).tolist(),
        both=both.tolist(),
        second_only=(other.histogram(votes.n_classes).sum(axis=1) - both).tolist(),
    )


def disagreements(votes: Votes, rows: IntArray) -> IntArray:
    """(n_learners, n_learners) how many samples each pair predicts differently."""
    counted = votes.counted(rows)
    learners = [votes.of(learner, counted.rows) for learner in range(votes.n_learners)]
    return counted.scaled(np.array([[a.differs(b).sum() for b in learners] for a in learners]))
