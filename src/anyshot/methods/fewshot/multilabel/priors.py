"""Priors for yes-or-no questions: how far a score stands out, for its class and its sample."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from anyshot.cache.memory import MemoryCache
from anyshot.methods.contracts import Prior
from anyshot.methods.fewshot.multilabel.calibration import FIRST_CEILING, logit, sigmoid, usual_rate
from anyshot.methods.fewshot.multilabel.contracts import MultiLabelSupervision, two_classes
from anyshot.methods.fewshot.priors import PRIOR_ROWS
from anyshot.numerics.arrays import Arrays, BoolArray, FloatArray
from anyshot.numerics.features import at_most

FEW_CLASSES = 2
"""With about this many classes, a sample's mean score tells as much of them as of the sample."""
LEAST_SCORE = -1e4
"""Stands for the logarithm of a probability of zero."""


@dataclass(frozen=True)
class Standardiser:
    """Takes from each score its class's mean, then most of its sample's, and scales the rest.

    Some names are near every sample, and some samples near every name. Neither says who belongs.
    """

    known: BoolArray
    offsets: FloatArray
    centring: float
    scale: float

    @classmethod
    def fit(cls, scores: FloatArray, known: BoolArray) -> Self:
        offsets = np.where(known, np.fmax(scores, LEAST_SCORE).sum(axis=0), 0) / max(len(scores), 1)
        centring = float(known.sum() / (known.sum() + FEW_CLASSES))
        centred = cls(known, offsets.astype(np.float32), centring, 1)(scores)[:, known]
        spread = float(centred.std()) if centred.size else 0
        return cls(known, offsets.astype(np.float32), centring, 1 / spread if spread else 0)

    def __call__(self, scores: FloatArray) -> FloatArray:
        """(n, n_classes), of variance 1 over the pool, and 0 for a class that is not known."""
        centred = (np.fmax(scores, LEAST_SCORE, dtype=np.float32) - self.offsets) * self.known
        centred -= centred.sum(axis=1, keepdims=True) * (self.centring / max(self.known.sum(), 1))
        return centred * (self.known * np.float32(self.scale))

    def probabilities(self, scores: FloatArray, ceiling: float, intercept: float) -> FloatArray:
        """What the prior says on its own, along a `first_line`. NaN where it abstains."""
        chances = ceiling * sigmoid(self(scores) + intercept)
        return np.where(self.known, chances, np.nan).astype(np.float32)

    def to_arrays(self, learner: int) -> Arrays:
        return {
            f"prior_classes{learner}": self.known,
            f"prior_offsets{learner}": self.offsets,
            f"prior_centring{learner}": np.array(float(self.centring)),
            f"prior_scale{learner}": np.array(float(self.scale)),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, learner: int) -> Self:
        numbers = (float(arrays[f"prior_{name}{learner}"]) for name in ("centring", "scale"))
        return cls(arrays[f"prior_classes{learner}"], arrays[f"prior_offsets{learner}"], *numbers)


class Standardisers:
    """Fits each prior's standardiser once, to the pool or else to the samples with answers."""

    def __init__(self, seed: int, use_pool: bool) -> None:
        self._seed, self._use_pool = seed, use_pool
        self._fitted = MemoryCache(16)

    def __call__(self, supervision: MultiLabelSupervision) -> dict[int, Standardiser]:
        """By learner number."""
        rows = np.arange(len(supervision.labels)) if self._use_pool else supervision.answered
        rows = at_most(rows, PRIOR_ROWS, self._seed)

        def of(prior: Prior) -> Standardiser:
            return self._fitted(
                (prior.key, rows.tobytes()),
                lambda: Standardiser.fit(prior.scores[rows], ~np.isnan(prior.scores[0])),
            )

        first = len(supervision.weights) - len(supervision.priors)
        return {k: of(prior) for k, prior in enumerate(supervision.priors, first)}


def first_line(n_classes: int) -> tuple[float, float]:
    """The ceiling and intercept of a prior's probabilities, before any answer has tested it."""
    return FIRST_CEILING, logit(usual_rate(n_classes))


def class_priors(
    supervision: MultiLabelSupervision, standardisers: dict[int, Standardiser], number: int
) -> list[Prior]:
    """The priors of one class's two-class problem."""
    pairs = zip(supervision.priors, standardisers.values(), strict=True)
    line = first_line(supervision.n_classes)
    chances = (each.probabilities(prior.scores, *line)[:, number] for prior, each in pairs)
    return [Prior(np.log(two_classes(own)), calibrated=True) for own in chances]
