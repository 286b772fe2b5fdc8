"""`method="paper"` class by class: each class is the paper's two-class problem."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from anyshot.errors import AnyshotError
from anyshot.methods.contracts import UNLABELLED, AnswerArray, ShotAdvice, Supervision
from anyshot.methods.fewshot.multilabel.contracts import (
    ONE_CLASS,
    YES,
    MultiLabelSupervision,
    two_classes,
)
from anyshot.methods.fewshot.multilabel.predictor import by_learner
from anyshot.methods.fewshot.multilabel.priors import (
    Standardiser,
    Standardisers,
    class_priors,
    first_line,
)
from anyshot.methods.fewshot.paper.ensemble import combine
from anyshot.methods.fewshot.paper.learners import TEMPERATURE
from anyshot.methods.fewshot.paper.method import PaperFit, PaperMethod
from anyshot.methods.fewshot.priors import PriorVote
from anyshot.numerics.arrays import Arrays, BoolArray, FloatArray, IntArray
from anyshot.numerics.features import Transform, chunks

CLASSES_A_ROUND = 4
"""Suggestions are shared among this many classes, since each solves its own Eq. 4."""


@dataclass(frozen=True)
class PaperMultiLabelPredictor:
    """Eq. 1 for every class at once. The classes share only the shots' affinities."""

    answers: AnswerArray
    weights: FloatArray
    transforms: Mapping[int, Transform]
    shots: Mapping[int, FloatArray]
    priors: Mapping[int, Standardiser]
    prior_line: tuple[float, float]
    temperature: float = TEMPERATURE

    @property
    def learners(self) -> tuple[int, ...]:
        return (*self.transforms, *self.priors)

    def distributions(self, inputs: Mapping[int, FloatArray]) -> FloatArray:
        return self.probabilities(
            len(inputs[self.learners[0]]),
            lambda k: self.transforms[k](inputs[k]).astype(np.float64),
            inputs.__getitem__,
        )

    def probabilities(
        self, n: int, vectors: Callable[[int], FloatArray], scores: Callable[[int], FloatArray]
    ) -> FloatArray:
        """(n, n_classes), from each learner's unit `vectors` and each prior's `scores`."""
        sides = np.stack([self.answers == 1, self.answers == 0]).astype(np.float32)
        votes = np.zeros((2, n, sides.shape[2]), dtype=np.float32)
        for k, shots in self.shots.items():
            samples = vectors(k)
            for chunk in chunks(n, len(shots)):
                sums = np.exp(samples[chunk] @ shots.T * (2 / self.temperature)) @ sides
                votes[:, chunk] += self.weights[k] * sums / sums.sum(axis=0).clip(1e-30)
        chances = {
            k: prior.probabilities(scores(k), *self.prior_line) for k, prior in self.priors.items()
        }
        combined = np.empty_like(votes[0])
        for c, has_shots in enumerate(sides.sum(axis=1).T > 0):
            priors = [
                PriorVote(two_classes(chances[k][:, c]), np.ones(2, bool), float(self.weights[k]))
                for k, prior in self.priors.items()
                if prior.known[c]
            ]
            combined[:, c] = combine(votes[..., c].T, has_shots, priors)[:, YES]
        return combined

    def to_arrays(self) -> Arrays:
        arrays = {
            "yes": self.answers == 1,
            "no": self.answers == 0,
            "prior_ceiling": np.array(self.prior_line[0]),
            "prior_intercept": np.array(self.prior_line[1]),
            "temperature": np.array(self.temperature),
            "weights": self.weights.astype(float),
        }
        for k, transform in self.transforms.items():
            arrays |= {**transform.to_arrays(k), f"shots{k}": self.shots[k]}
        for k, prior in self.priors.items():
            arrays |= prior.to_arrays(k)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        shots = by_learner(arrays, "shots")
        return cls(
            np.select([arrays["yes"], arrays["no"]], [1, 0], UNLABELLED).astype(np.int8),
            arrays["weights"],
            {k: Transform.from_arrays(arrays, k) for k in shots},
            shots,
            {k: Standardiser.from_arrays(arrays, k) for k in by_learner(arrays, "prior_classes")},
            (float(arrays["prior_ceiling"]), float(arrays["prior_intercept"])),
            float(arrays["temperature"]),
        )


class PaperMultiLabel:
    def __init__(self, method: PaperMethod, use_pool: bool = True) -> None:
        self.method = method
        self.standardisers = Standardisers(method.seed, use_pool)

    def fit(self, supervision: Supervision) -> "PaperMultiLabelFit":
        assert isinstance(supervision, MultiLabelSupervision)
        return PaperMultiLabelFit(self.method, supervision, self.standardisers(supervision))


@dataclass(frozen=True)
class PaperMultiLabelFit:
    method: PaperMethod
    supervision: MultiLabelSupervision
    priors: dict[int, Standardiser]

    @property
    def weights(self) -> FloatArray:
        return self.supervision.weights / (self.supervision.weights.sum() or 1)

    @cached_property
    def thresholds(self) -> FloatArray:
        return np.where(self.supervision.taught, 0.5, 1).astype(np.float32)

    def distributions(
        self, rows: IntArray | None = None, weights: FloatArray | None = None
    ) -> FloatArray:
        features, priors = self.method.features, self.supervision.priors
        which = np.arange(features.n_samples) if rows is None else rows
        return self.predictor(weights).probabilities(
            len(which),
            lambda k: features.of(k, which),
            lambda k: priors[k - features.n_learners].scores[which],
        )

    def learner_distributions(self, learner: int, rows: IntArray | None = None) -> FloatArray:
        return self.distributions(rows, np.eye(len(self.supervision.weights))[learner])

    def recommend_shots(
        self, n: int, region: IntArray | None = None, exclude: IntArray | None = None
    ) -> ShotAdvice:
        """The classes take turns from one round of labels to the next, so that none is starved."""
        supervision = self.supervision
        pool, _ = supervision.within(region)
        pool = pool if exclude is None else pool[~np.isin(pool, exclude)]
        n, add = max(0, min(n, len(pool))), pool[:0]
        random = np.random.default_rng([self.method.seed, len(supervision.answered)])
        turns = random.permutation(supervision.n_classes)[: min(n, CLASSES_A_ROUND)]
        for done, number in enumerate(turns):
            share = (n - len(add)) // (len(turns) - done)
            add = np.append(add, self.of_class(number).recommend_shots(share, pool, add).add)
        if len(add) < n:
            blank = Supervision(np.full_like(supervision.labels, UNLABELLED), 0, self._on)
            add = np.append(
                add, self.method.fit(blank).recommend_shots(n - len(add), pool, add).add
            )
        return ShotAdvice(add, pool[:0])

    @property
    def _on(self) -> FloatArray:
        return self.method.features.shares(self.supervision.weights)

    def recommend_learners(self) -> BoolArray:
        """Those that any class keeps."""
        judged = np.flatnonzero(self.supervision.members).tolist()
        kept = [self.of_class(number).recommend_learners() for number in judged]
        return np.any(kept or [np.ones(len(self.supervision.weights), bool)], axis=0)

    def adjust_weight(self, learner: int, rows: IntArray, increase: bool) -> float | None:
        raise AnyshotError(ONE_CLASS)

    def predictor(self, weights: FloatArray | None = None) -> PaperMultiLabelPredictor:
        features, supervision = self.method.features, self.supervision
        weights = supervision.weights if weights is None else weights
        voters = [k for k in range(features.n_learners) if weights[k]]
        return PaperMultiLabelPredictor(
            supervision.answers,
            weights,
            {k: features.transforms[k] for k in voters},
            {k: features.of(k, supervision.answered) for k in voters},
            {k: prior for k, prior in self.priors.items() if weights[k]},
            first_line(supervision.n_classes),
        )

    def of_class(self, number: int) -> PaperFit:
        priors = class_priors(self.supervision, self.priors, number)
        return self.method.fit(self.supervision.of_class(number, priors))
