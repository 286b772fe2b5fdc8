"""`method="auto"` for several labels a sample, as a whole and one class at a time."""

from dataclasses import dataclass

import numpy as np

from anyshot.cache.memory import MemoryCache
from anyshot.errors import AnyshotError
from anyshot.methods.contracts import UNLABELLED, Predictor, ShotAdvice, Supervision
from anyshot.methods.fewshot.duplicates import near_duplicates, one_of_each
from anyshot.methods.fewshot.multilabel import acquisition
from anyshot.methods.fewshot.multilabel.contracts import (
    ONE_CLASS,
    MultiLabelSupervision,
    numbered,
    two_classes,
    votes,
)
from anyshot.methods.fewshot.multilabel.posterior import FIRST_PRIOR_SLOPE, Evidence, Posterior
from anyshot.methods.fewshot.multilabel.priors import Standardisers, class_priors
from anyshot.methods.fewshot.weighting import search_weight
from anyshot.numerics import sets
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray, Memo, no_memo
from anyshot.numerics.features import Features, at_most

REFERENCE_ROWS = 20_000
"""The most samples that thresholds are set on, and that suggestions are drawn from."""
WORTH_KEEPING = 0.1
"""The least automatic weight, beside the heaviest, of a learner that is suggested."""
SEARCH_ROWS = 2_000


class AutoMultiLabel:
    """With `use_pool=False`, no unanswered sample has any influence on another's prediction."""

    def __init__(
        self,
        features: Features,
        seed: int = 0,
        memo: Memo = no_memo,
        use_pool: bool = True,
        groups: IntArray | None = None,
    ) -> None:
        self.features = features
        self.seed = seed
        self.use_pool = use_pool
        self.groups = np.arange(features.n_samples) if groups is None else groups
        self.near_duplicates = near_duplicates(features, seed, memo) if use_pool else None
        self.standardisers = Standardisers(seed, use_pool)

    def fit(self, supervision: Supervision) -> "AutoMultiLabelFit":
        assert isinstance(supervision, MultiLabelSupervision)
        return AutoMultiLabelFit(self, supervision)


class AutoMultiLabelFit:
    def __init__(self, method: AutoMultiLabel, supervision: MultiLabelSupervision) -> None:
        self.supervision = supervision
        self.method = method
        answered, answers = supervision.answered, supervision.answers
        alike = answered if method.near_duplicates is None else method.near_duplicates[answered]
        self.repeats = alike * len(answered) + numbered(np.hstack([answers == 1, answers == 0]))
        """Equal for near-duplicates that agree. One teaches, so that none vouches for another."""
        kept = one_of_each(np.arange(len(answered)), self.repeats)
        reference = np.arange(method.features.n_samples) if method.use_pool else answered
        self.evidence = Evidence(
            method.features,
            supervision,
            answered[kept],
            answers[kept],
            method.groups[answered[kept]],
            method.standardisers(supervision),
            at_most(reference, REFERENCE_ROWS, method.seed),
            method.seed,
        )
        self.posterior = Posterior(self.evidence, supervision.weights)
        self._others = MemoryCache(len(supervision.weights) + 1)

    def under(self, weights: FloatArray | None) -> Posterior:
        if weights is None or np.array_equal(weights, self.supervision.weights):
            return self.posterior
        return self._others(weights.tobytes(), lambda: Posterior(self.evidence, weights))

    def alone(self, learner: int) -> FloatArray:
        """The weights under which only this learner is on."""
        return np.eye(len(self.supervision.weights))[learner]

    @property
    def thresholds(self) -> FloatArray:
        return self.posterior.thresholds

    @property
    def weights(self) -> FloatArray:
        return _shares(self.posterior)

    def distributions(
        self, rows: IntArray | None = None, weights: FloatArray | None = None
    ) -> FloatArray:
        rows = np.arange(len(self.supervision.labels)) if rows is None else rows
        return self.under(weights).probabilities(rows)

    def learner_distributions(self, learner: int, rows: IntArray | None = None) -> FloatArray:
        return self.distributions(rows, self.alone(learner))

    def recommend_shots(
        self, n: int, region: IntArray | None = None, exclude: IntArray | None = None
    ) -> ShotAdvice:
        pool, _ = self.supervision.within(region)
        return self.suggest(n, pool, exclude, np.arange(self.supervision.n_classes))

    def suggest(
        self, n: int, pool: IntArray, exclude: IntArray | None, classes: IntArray
    ) -> ShotAdvice:
        """`n` of the `pool`, for the sake of some classes. No shot is redundant for all of them."""
        seed = self.method.seed
        pool = pool if exclude is None else pool[~np.isin(pool, exclude)]
        pool = at_most(pool, max(n, REFERENCE_ROWS), seed)
        if n < 1 or not len(pool):
            return ShotAdvice(pool[:0], pool[:0])
        is_open = self.supervision.answers_of(pool) == UNLABELLED
        doubts = acquisition.doubt((self.distributions(pool) * is_open)[:, classes])
        shared = [np.isin(own, classes).sum() for _, own in self.evidence.blocks]
        covariance = self.posterior.regressions[np.argmax(shared)].covariance
        add = acquisition.suggest(pool, doubts, covariance, min(n, len(pool)), seed)
        return ShotAdvice(add, pool[:0])

    def recommend_learners(self) -> BoolArray:
        shares = _shares(self.under(np.ones(len(self.supervision.weights))))
        keep = shares >= WORTH_KEEPING * shares[: self.method.features.n_learners].max()
        for k, prior in self.evidence.priors.items():
            keep[k] |= prior.known[self.supervision.members == 0].any()
        return keep

    def adjust_weight(self, learner: int, rows: IntArray, increase: bool) -> float | None:
        raise AnyshotError(ONE_CLASS)

    def predictor(self) -> Predictor:
        return self.posterior.predictor

    def of_class(self, number: int) -> "ClassFit":
        priors = class_priors(self.supervision, dict(self.evidence.priors), number)
        return ClassFit(self, number, self.supervision.of_class(number, priors))


def _shares(posterior: Posterior) -> FloatArray:
    """Before any answer, the priors together count as much as all the feature learners."""
    weights = np.append(posterior.learner_weights, posterior.prior_slopes / FIRST_PRIOR_SLOPE)
    return weights / (weights.sum() or 1)


@dataclass(frozen=True)
class ClassFit:
    """One class of a fit. Its distributions are `votes`, so that the likelier one is predicted."""

    whole: AutoMultiLabelFit
    number: int
    supervision: Supervision

    @property
    def weights(self) -> FloatArray:
        return self.whole.weights

    def distributions(
        self, rows: IntArray | None = None, weights: FloatArray | None = None
    ) -> FloatArray:
        probabilities = self.whole.distributions(rows, weights)[:, self.number]
        return two_classes(votes(probabilities, self.whole.under(weights).thresholds[self.number]))

    def learner_distributions(self, learner: int, rows: IntArray | None = None) -> FloatArray:
        whole, prior = self.whole, self.whole.evidence.priors.get(learner)
        knows = (whole.supervision.members if prior is None else prior.known)[self.number]
        return self.distributions(rows, whole.alone(learner)) * np.float32(bool(knows))

    def recommend_shots(
        self, n: int, region: IntArray | None = None, exclude: IntArray | None = None
    ) -> ShotAdvice:
        pool, _ = self.supervision.within(region)
        return self.whole.suggest(n, pool, exclude, np.array([self.number]))

    def recommend_learners(self) -> BoolArray:
        return self.whole.recommend_learners()

    def adjust_weight(self, learner: int, rows: IntArray, increase: bool) -> float | None:
        weights, seed, alone = self.supervision.weights, self.whole.method.seed, self.whole.alone
        others = weights * (1 - alone(learner))
        if not len(rows) or not others.any():
            return None
        chosen = at_most(rows, SEARCH_ROWS, seed)
        rest = sets.difference(np.arange(len(self.supervision.labels)), rows)
        judged = np.append(chosen, at_most(rest, SEARCH_ROWS, seed))

        def predicted(weights: FloatArray) -> IntArray:
            return self.distributions(judged, weights).argmax(axis=1)

        return search_weight(
            lambda weight: predicted(others + weight * alone(learner)),
            predicted(alone(learner) if increase else others),
            float(weights[learner]),
            np.arange(len(judged)) < len(chosen),
            increase,
            steps=6,
        )

    def predictor(self) -> Predictor:
        raise AnyshotError("A classifier has all of a project's classes. Export the whole project.")
