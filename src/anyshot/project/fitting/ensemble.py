"""A fitted ensemble with its predictions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from anyshot.cache.memo import Recent
from anyshot.errors import AnyshotError
from anyshot.methods.contracts import UNLABELLED, Fit
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.features import Features, chunks
from anyshot.project.fitting.priors import PriorLearner

Among = str | Sequence[str]
"""Candidate classes: "all", "unseen" (those without shots) or a sequence of names."""


@dataclass(frozen=True)
class Predictions:
    """(n_samples,) arrays. A class number is `UNLABELLED` where there is nothing to go by."""

    predicted: IntArray
    runner_up: IntArray
    probability: FloatArray
    confidence: FloatArray

    @classmethod
    def of(cls, distributions: FloatArray) -> "Predictions":
        # Two empty classes give every row a first and a second place.
        padded = np.zeros((len(distributions), distributions.shape[1] + 2), dtype=np.float32)
        padded[:, :-2] = distributions
        rows = np.arange(len(padded))
        places, chances = [], []
        for _ in range(2):
            best = padded.argmax(axis=1)
            chances.append(padded[rows, best])
            places.append(np.where(chances[-1] > 0, best, UNLABELLED))
            padded[rows, best] = 0
        return cls(places[0], places[1], chances[0], chances[0] - chances[1])

    @classmethod
    def joined(cls, parts: Sequence["Predictions"]) -> "Predictions":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def candidate_classes(among: Among, seen: BoolArray, number: Callable[[str], int]) -> BoolArray:
    """(n_classes,) the classes that `among` allows; `number` finds a class by its name."""
    if among == "all":
        return np.ones_like(seen)
    if among == "unseen":
        if seen.all():
            raise AnyshotError("Every class has shots, so none is unseen. Use `--among all`.")
        return ~seen
    return np.isin(np.arange(len(seen)), [number(name) for name in among])


def limited(distributions: FloatArray, candidates: BoolArray) -> FloatArray:
    """The distributions given that each sample belongs to one of the candidate classes."""
    if candidates.all():
        return distributions
    kept = distributions * candidates
    totals = kept.sum(axis=1, keepdims=True)
    return kept / np.where(totals > 0, totals, 1)


def named(numbers: IntArray, names: Sequence[str]) -> pl.Series:
    """The names for class numbers, null for `UNLABELLED`."""
    return pl.Series([*names, None], dtype=pl.String).gather(numbers)


class FittedEnsemble:
    """Shared by every revision of a project that teaches the same."""

    def __init__(
        self,
        fit: Fit,
        features: Features,
        learners: Sequence[str],
        priors: Sequence[PriorLearner],
        pool_used: bool,
    ) -> None:
        self.fit = fit
        self.pool_used = pool_used
        self.features = features
        self.learners = tuple(learners)
        """The names of the feature learners, then of the priors."""
        self.priors = tuple(priors)
        self.recent = Recent(64)
        """What views have derived from this model."""
        supervision = fit.supervision
        self.taught = (
            np.bincount(supervision.labels[supervision.shots], minlength=supervision.n_classes) > 0
        )
        """(n_classes,) which classes a learner that is on knows anything of."""
        for weight, prior in zip(
            supervision.weights[features.n_learners :], supervision.priors, strict=True
        ):
            self.taught |= (weight > 0) & ~np.isnan(prior.scores[0])
        self.predictions = self.predict(self.taught)

    def distributions(self, rows: IntArray, candidates: BoolArray | None = None) -> FloatArray:
        """(n_rows, n_classes), all zero while no class is taught, and certain for shots."""
        candidates = self.taught if candidates is None else candidates & self.taught
        labels = self.fit.supervision.labels[rows]
        shots = labels != UNLABELLED
        distributions = np.zeros((len(rows), len(candidates)), dtype=np.float32)
        distributions[shots, labels[shots]] = 1
        if candidates.any() and not shots.all():
            distributions[~shots] = limited(self.fit.distributions(rows[~shots]), candidates)
        return distributions

    def predict(self, candidates: BoolArray) -> Predictions:
        rows = np.arange(self.features.n_samples)
        parts = chunks(len(rows), len(candidates))
        return Predictions.joined(
            [Predictions.of(self.distributions(rows[part], candidates)) for part in parts]
        )
