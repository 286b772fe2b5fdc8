"""Stage 2 for class names and attributes: their distributions, and how far shots bear them out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from anyshot.methods.contracts import Prior
from anyshot.methods.fewshot.auto import constants
from anyshot.methods.fewshot.auto.training_set import TrainingSet, one_hot
from anyshot.methods.fewshot.priors import PriorSoftmax, PriorVote, combined
from anyshot.numerics.arrays import BoolArray, FloatArray
from anyshot.numerics.linalg import inverse

LEAST_WEIGHT = 0.003
"""So that the user's weight can still raise a prior, and it still speaks for an unseen class."""


@dataclass(frozen=True)
class CentredPrior:
    """From one prior's scores to distributions over the classes that it knows."""

    softmax: PriorSoftmax
    offsets: FloatArray

    @classmethod
    def fit(cls, prior: Prior, training: TrainingSet) -> Self:
        """Similarities are put on a scale by the landmarks, or where there are none, the shots."""
        landmarks = training.embeddings.landmarks
        rows = landmarks if len(landmarks) else training.shots
        scores = prior.scores[rows] if len(rows) else prior.scores
        offsets = np.zeros(scores.shape[1], dtype=np.float32)
        if len(landmarks) and not prior.calibrated:
            means = scores.mean(axis=0, dtype=np.float64)
            offsets += np.nan_to_num(constants.NAME_CENTRING * means, neginf=0)
        centred = Prior(scores - offsets, prior.calibrated)
        return cls(PriorSoftmax.fit(centred, training.seed, constants.NAME_SPREAD), offsets)

    @property
    def classes(self) -> BoolArray:
        return self.softmax.taught

    def __call__(self, scores: FloatArray) -> FloatArray:
        return self.softmax(scores - self.offsets)


@dataclass(frozen=True)
class PriorMixture:
    """The priors that are on, and their weights, by learner number."""

    parts: Mapping[int, CentredPrior]
    weights: Mapping[int, float]
    has_shots: BoolArray

    @property
    def classes(self) -> BoolArray:
        """(n_classes,) those that any of the priors knows."""
        masks = [part.classes for part in self.parts.values()]
        return np.any([np.zeros_like(self.has_shots), *masks], axis=0)

    @property
    def total_weight(self) -> float:
        return sum(self.weights.values())

    @property
    def factors(self) -> FloatArray:
        """(n_classes,) the mixture's share of the mean. Shots lower it on their own classes."""
        return np.where(self.has_shots, min(1.0, self.total_weight), 1).astype(np.float32)

    def __call__(self, scores: Mapping[int, FloatArray], n_rows: int) -> FloatArray:
        """(n_rows, n_classes) distributions; all 0 if there is no prior."""
        if not self.parts:
            return np.broadcast_to(np.float32(0), (n_rows, len(self.has_shots)))
        votes = [PriorVote(p(scores[k]), p.classes, self.weights[k]) for k, p in self.parts.items()]
        return combined(votes, self.has_shots)


def weigh_priors(
    training: TrainingSet,
    priors: Mapping[int, CentredPrior],
    scores: Mapping[int, FloatArray],
    on: BoolArray,
) -> dict[int, float]:
    """Automatic weights that sum to at most 1, beside the feature learners that are `on`.

    They are the priors' coefficients in a generalised least-squares fit to the shots, and are equal
    while there are none.
    """
    if not priors:
        return {}
    rows = training.shots[training.judges]
    targets = one_hot(training.labels[training.judges], len(training.counts))
    means = [
        p(scores[k][rows]) - p.classes / np.float32(p.classes.sum()) for k, p in priors.items()
    ]
    kernel = 0.6 * training.grams[on].mean(axis=0) + constants.BIAS_VARIANCE
    weights = least_squares_weights(
        np.array(means, dtype=np.float32),
        targets - np.float32(1 / targets.shape[1]),
        inverse(kernel, constants.LINEAR_NOISE),
        np.full(len(priors), 1 / len(priors)),
    )
    weights /= max(1.0, weights.sum())
    return dict(zip(priors, weights.clip(LEAST_WEIGHT).tolist(), strict=True))


def least_squares_weights(
    means: FloatArray, targets: FloatArray, precision: FloatArray, start: FloatArray
) -> FloatArray:
    """The w >= 0 that minimises |targets - w @ means|² under `precision`, held near `start`."""
    whitened = (precision @ means).reshape(len(means), -1)
    strength = constants.PRIOR_STRENGTH
    gram = whitened @ means.reshape(len(means), -1).T + strength * np.eye(len(means))
    match = whitened @ targets.ravel() + strength * start
    weights = start.copy()
    # Coordinate descent, since SciPy's solver is slow to load.
    for k in np.tile(np.arange(len(means)), 50):
        weights[k] = max(0, weights[k] + (match[k] - gram[k] @ weights) / gram[k, k])
    return weights
