"""`method="auto"` behind the interface that both methods share."""

from functools import cached_property

import numpy as np

from anyshot.cache.keys import digest
from anyshot.cache.memory import MemoryCache
from anyshot.methods.contracts import ShotAdvice, Supervision
from anyshot.methods.fewshot.auto.acquisition import SHORTLIST, choose, redundant
from anyshot.methods.fewshot.auto.embedding import Embeddings
from anyshot.methods.fewshot.auto.ensemble import Ensemble
from anyshot.methods.fewshot.auto.learner_weights import TEMPERATURE
from anyshot.methods.fewshot.auto.lesson import Lesson
from anyshot.methods.fewshot.auto.predictor import AutoPredictor
from anyshot.methods.fewshot.duplicates import first_twins, near_duplicates, one_of_each
from anyshot.methods.fewshot.weighting import search_weight
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray, Memo, no_memo
from anyshot.numerics.features import Features, at_most
from anyshot.numerics.softmax import softmax
from anyshot.progress import Progress, silent

WORTH_KEEPING = 0.1
"""The least automatic weight, beside the heaviest, of a learner that is recommended."""
SEARCH_ROWS = 2_000


class AutoMethod:
    """With `use_pool=False`, no unlabelled sample has any influence on another's prediction."""

    def __init__(
        self,
        features: Features,
        seed: int = 0,
        memo: Memo = no_memo,
        use_pool: bool = True,
        progress: Progress = silent,
    ) -> None:
        self.features = features
        self.seed = seed
        self.use_pool = use_pool
        self.twins = near_duplicates(features, seed, memo)
        distinct = np.flatnonzero((self.twins == np.arange(features.n_samples)) & use_pool)
        self.embeddings = Embeddings.fit(features, distinct, seed, memo, progress)
        self._processes, self._lessons = MemoryCache(1), MemoryCache(1)

    def fit(self, supervision: Supervision) -> "AutoFit":
        return AutoFit(self, supervision)

    def lesson(self, supervision: Supervision, shots: IntArray) -> Lesson:
        """Shared by teachings in a row that differ only in weights."""
        priors = [prior.key for prior in supervision.priors]
        junk = np.flatnonzero([] if supervision.junk is None else supervision.junk)
        labelled = supervision.shots
        key = digest(labelled, supervision.labels[labelled], junk, supervision.n_classes, priors)
        setup = self.features, self.embeddings, supervision, shots, self.seed, self._processes
        return self._lessons(key, lambda: Lesson(*setup))


class AutoFit:
    """The ensemble under one supervision. Nothing is computed until it is asked for."""

    def __init__(self, method: AutoMethod, supervision: Supervision) -> None:
        self.supervision = supervision
        self.method = method
        shots = supervision.shots
        if method.use_pool:
            twins = method.twins[shots]
        else:
            twins = first_twins(method.features.matrix[shots], method.seed)
        self.shot_groups = twins * supervision.n_classes + supervision.labels[shots]
        """Equal for twins of one class. One of them teaches, so that none vouches for another."""
        self.lesson = method.lesson(supervision, one_of_each(shots, self.shot_groups))
        self.ensemble = Ensemble(self.lesson, supervision.weights)

    @cached_property
    def weights(self) -> FloatArray:
        weights = self.ensemble.automatic * self.supervision.weights
        return weights / (weights.sum() or 1)

    def distributions(
        self, rows: IntArray | None = None, weights: FloatArray | None = None
    ) -> FloatArray:
        ensemble = self.ensemble
        if weights is not None and not np.array_equal(weights, self.supervision.weights):
            ensemble = Ensemble(self.lesson, weights)
        return ensemble.map(ensemble.classifier.distributions, rows)

    def learner_distributions(self, learner: int, rows: IntArray | None = None) -> FloatArray:
        lesson, which = self.lesson, slice(None) if rows is None else rows
        if learner in lesson.priors:
            return lesson.priors[learner](lesson.prior(learner).scores[which])
        # Classes come first, so that every pass runs along the long axis.
        logits = (
            TEMPERATURE * lesson.heads[learner].coefficients.T @ lesson.vectors(learner, which).T
        )
        if not len(lesson.shots):
            return logits.T
        return softmax(logits.T, lesson.counts > 0)

    def recommend_shots(
        self, n: int, region: IntArray | None = None, exclude: IntArray | None = None
    ) -> ShotAdvice:
        pool, shots = self.supervision.within(region)
        met, twins = self.supervision.shots, self.method.twins
        if exclude is not None:
            pool, met = pool[~np.isin(pool, exclude)], np.append(met, exclude).astype(np.intp)
        if self.supervision.junk is not None:
            met = np.append(met, np.flatnonzero(self.supervision.junk))
        n = max(0, min(n, len(pool)))
        fresh = pool[~np.isin(twins[pool], twins[met])]
        add = choose(self.ensemble, one_of_each(fresh, twins[fresh]), n)
        if len(add) < n:
            add = np.append(add, choose(self.ensemble, pool[~np.isin(pool, add)], n - len(add)))
        return ShotAdvice(add, self._removals(shots))

    def recommend_learners(self) -> BoolArray:
        lesson = self.lesson
        weights = Ensemble(lesson, np.ones(len(self.supervision.weights))).automatic
        keep = weights >= WORTH_KEEPING * weights[: lesson.features.n_learners].max()
        for k, prior in lesson.priors.items():
            keep[k] = weights[k] >= WORTH_KEEPING or prior.learner.taught[lesson.counts == 0].any()
        return keep

    def adjust_weight(self, learner: int, rows: IntArray, increase: bool) -> float | None:
        weights, seed = self.supervision.weights, self.method.seed
        is_learner = np.arange(len(weights)) == learner
        others = np.where(is_learner, 0, weights)
        if self.supervision.n_classes < 2 or not len(rows) or not others.any():
            return None
        rest = np.flatnonzero(~np.isin(np.arange(len(self.supervision.labels)), rows))
        chosen = at_most(rows, SEARCH_ROWS, seed)
        judged = np.append(chosen, at_most(rest, SEARCH_ROWS, seed))
        if increase:
            wanted = self.learner_distributions(learner, judged)
        else:
            wanted = self.distributions(judged, others)
        return search_weight(
            lambda weight: self.distributions(judged, others + weight * is_learner).argmax(axis=1),
            wanted.argmax(axis=1),
            float(weights[learner]),
            np.arange(len(judged)) < len(chosen),
            increase,
            steps=6,
        )

    def predictor(self) -> AutoPredictor:
        ensemble, method = self.ensemble, self.method
        space = ensemble.space
        return AutoPredictor(
            transforms={k: method.features.transforms[k] for k in space.learners},
            axes={k: method.embeddings.learners[k].axes for k in space.learners if space.widths[k]},
            space=space,
            hints=ensemble.hints,
            classifier=ensemble.classifier,
        )

    def _removals(self, shots: IntArray) -> IntArray:
        teaches = np.isin(shots, self.lesson.shots)
        rows = at_most(shots[teaches], SHORTLIST, self.method.seed)
        repeats = redundant(self.ensemble.rows(rows).vectors, self.supervision.labels[rows])
        return np.union1d(shots[~teaches], rows[repeats])
