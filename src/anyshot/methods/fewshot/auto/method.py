"""`method="auto"` behind the interface that both methods share."""

from functools import cached_property

import numpy as np

from anyshot.cache.keys import digest
from anyshot.cache.memory import MemoryCache
from anyshot.methods.contracts import ShotAdvice, Supervision
from anyshot.methods.fewshot.auto.acquisition import SHORTLIST, redundant, suggest
from anyshot.methods.fewshot.auto.denoising import Embeddings
from anyshot.methods.fewshot.auto.pipeline import Pipeline, Posterior
from anyshot.methods.fewshot.auto.predictor import AutoPredictor
from anyshot.methods.fewshot.auto.training_set import TrainingSet
from anyshot.methods.fewshot.duplicates import first_of_group, near_duplicates, one_of_each
from anyshot.methods.fewshot.weighting import search_weight
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray, Memo, no_memo
from anyshot.numerics.features import Features, at_most
from anyshot.numerics.softmax import softmax
from anyshot.progress import Progress, silent

HEAD_SCALE = 8.0
"""Turns a single learner's regression scores into logits, for the Learners view."""
WORTH_KEEPING = 0.1
"""The least automatic weight, beside the heaviest, of a learner that is suggested."""
SEARCH_ROWS = 2_000


class AutoMethod:
    """With `use_pool=False`, no unlabelled sample has any influence on another's prediction.

    `groups` is (n_samples,), equal for related samples such as those of one patient.
    """

    def __init__(
        self,
        features: Features,
        seed: int = 0,
        memo: Memo = no_memo,
        use_pool: bool = True,
        progress: Progress = silent,
        groups: IntArray | None = None,
    ) -> None:
        self.features = features
        self.seed = seed
        self.use_pool = use_pool
        self.groups = groups
        self.duplicates = near_duplicates(features, seed, memo)
        distinct = np.flatnonzero((self.duplicates == np.arange(features.n_samples)) & use_pool)
        self.embeddings = Embeddings.fit(features, distinct, groups, seed, memo, progress)
        self._processes, self._pipelines = MemoryCache(1), MemoryCache(1)

    def fit(self, supervision: Supervision) -> "AutoFit":
        return AutoFit(self, supervision)

    def pipeline(self, supervision: Supervision, shots: IntArray) -> Pipeline:
        """Shared by fits in a row that differ only in the user's weights."""
        junk = np.flatnonzero([] if supervision.junk is None else supervision.junk)
        priors, labelled = [prior.key for prior in supervision.priors], supervision.shots
        key = digest(labelled, supervision.labels[labelled], junk, supervision.n_classes, priors)
        groups = shots if self.groups is None else self.groups[shots]
        training = TrainingSet(
            self.features, self.embeddings, supervision, shots, groups, self.seed
        )
        return self._pipelines(key, lambda: Pipeline(training, self._processes))


class AutoFit:
    """The ensemble under one supervision. It is computed when first asked for."""

    def __init__(self, method: AutoMethod, supervision: Supervision) -> None:
        self.supervision = supervision
        self.method = method
        shots = supervision.shots
        if method.use_pool:
            duplicates = method.duplicates[shots]
        else:
            duplicates = first_of_group(method.features.matrix[shots], method.seed)
        self.repeats = duplicates * supervision.n_classes + supervision.labels[shots]
        """Equal for near-duplicate shots of one class. Only the first of them is trained on."""
        self.pipeline = method.pipeline(supervision, one_of_each(shots, self.repeats))
        self.training = self.pipeline.training

    @cached_property
    def posterior(self) -> Posterior:
        return self.pipeline.run(self.supervision.weights)

    @cached_property
    def weights(self) -> FloatArray:
        weights = self.posterior.automatic_weights * self.supervision.weights
        return weights / (weights.sum() or 1)

    def distributions(
        self, rows: IntArray | None = None, weights: FloatArray | None = None
    ) -> FloatArray:
        if weights is None or np.array_equal(weights, self.supervision.weights):
            return self.posterior.distributions(rows)
        return self.pipeline.run(weights).distributions(rows)

    def learner_distributions(self, learner: int, rows: IntArray | None = None) -> FloatArray:
        training, which = self.training, slice(None) if rows is None else rows
        if learner in self.pipeline.priors:
            prior = self.supervision.priors[learner - training.features.n_learners]
            return self.pipeline.priors[learner](prior.scores[which])
        # Classes come first, so that every pass runs along the long axis.
        head = self.pipeline.heads[learner]
        logits = HEAD_SCALE * head.coefficients.T @ training.denoised(learner, which).T
        return softmax(logits.T, training.counts > 0) if len(training.shots) else logits.T

    def recommend_shots(
        self, n: int, region: IntArray | None = None, exclude: IntArray | None = None
    ) -> ShotAdvice:
        pool, shots = self.supervision.within(region)
        met, duplicates = self.supervision.shots, self.method.duplicates
        if exclude is not None:
            pool, met = pool[~np.isin(pool, exclude)], np.append(met, exclude).astype(np.intp)
        if self.supervision.junk is not None:
            met = np.append(met, np.flatnonzero(self.supervision.junk))
        n = max(0, min(n, len(pool)))
        fresh = pool[~np.isin(duplicates[pool], duplicates[met])]
        add = suggest(self.posterior, one_of_each(fresh, duplicates[fresh]), n)
        if len(add) < n:
            add = np.append(add, suggest(self.posterior, pool[~np.isin(pool, add)], n - len(add)))
        return ShotAdvice(add, self._removals(shots))

    def recommend_learners(self) -> BoolArray:
        training = self.training
        weights = self.pipeline.run(np.ones(len(self.supervision.weights))).automatic_weights
        keep = weights >= WORTH_KEEPING * weights[: training.features.n_learners].max()
        for k, prior in self.pipeline.priors.items():
            keep[k] = weights[k] >= WORTH_KEEPING or prior.classes[training.counts == 0].any()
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
        method, inputs = self.method, self.posterior.inputs
        space = inputs.space
        return AutoPredictor(
            transforms={k: method.features.transforms[k] for k in space.learners},
            axes={k: method.embeddings.learners[k].axes for k in space.learners if space.widths[k]},
            space=space,
            priors=inputs.priors,
            function=self.posterior.function,
        )

    def _removals(self, shots: IntArray) -> IntArray:
        trained_on = np.isin(shots, self.training.shots)
        rows = at_most(shots[trained_on], SHORTLIST, self.method.seed)
        repeats = redundant(self.posterior.inputs(rows).vectors, self.supervision.labels[rows])
        return np.union1d(shots[~trained_on], rows[repeats])
