"""Priors as learners: from scores to distributions, abstaining on the classes not taught."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from anyshot.methods.contracts import Prior
from anyshot.numerics.arrays import BoolArray, FloatArray
from anyshot.numerics.features import at_most
from anyshot.numerics.softmax import softmax

PRIOR_SPREAD = 3.0
"""The standard deviation given to similarity scores as logits: about that of a vote of shots."""
PRIOR_ROWS = 10_000


@dataclass(frozen=True)
class PriorSoftmax:
    """Turns a prior's scores into distributions over the classes that it was `taught`."""

    taught: BoolArray
    scale: float

    @classmethod
    def fit(cls, prior: Prior, seed: int, spread: float = PRIOR_SPREAD) -> Self:
        scores = prior.scores[at_most(np.arange(len(prior.scores)), PRIOR_ROWS, seed)]
        taught = ~np.asarray(np.isnan(scores).all(axis=0))
        if prior.calibrated or not taught.any():
            return cls(taught, 1.0)
        deviation = float(np.sqrt(scores[:, taught].var(axis=1, dtype=np.float64).mean()))
        return cls(taught, spread / deviation if deviation > 0 else 1.0)

    def __call__(self, scores: FloatArray) -> FloatArray:
        if not self.taught.any():
            return np.zeros(scores.shape, dtype=np.float32)
        logits = np.fmax(scores.astype(np.float64) * self.scale, -1e30)
        return softmax(logits, self.taught).astype(np.float32)


@dataclass(frozen=True)
class PriorVote:
    distributions: FloatArray
    taught: BoolArray
    weight: float


def combined(priors: Sequence[PriorVote], has_shots: BoolArray) -> FloatArray:
    """Each class's mean probability over the priors that were taught it, else its base rate."""
    totals = np.sum([prior.weight * prior.taught for prior in priors], axis=0, dtype=np.float32)
    base_rate = 1 / np.count_nonzero(has_shots | (totals > 0))
    mean = np.zeros_like(priors[0].distributions)
    for prior in priors:
        # A learner that knows half of the classes has half of the probability to give.
        share = prior.weight * base_rate * np.count_nonzero(prior.taught)
        mean += prior.distributions * (share / np.where(totals > 0, totals, 1))
    mean[:, has_shots & (totals == 0)] = base_rate
    return mean / mean.sum(axis=1, keepdims=True)
