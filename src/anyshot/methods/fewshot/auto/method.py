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
from anyshot.methods.fewshot.duplicates import (
    first_of_each,
    first_of_group,
    near_duplicates,
    one_of_each,
    repeated_shots,
)
from anyshot.methods.fewshot.weighting import judged_rows, search_weight
from anyshot.numerics import sets
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray, Memo, mask_of, no_memo
from anyshot.numerics.features import Features, at_most
from anyshot.numerics.softmax import softmax
from anyshot.progress import Progress, silent

HEAD_SCALE = 8.0
"""Turns a single learner's regression scores into logits, for the Learners view."""
WORTH_KEEPING = 0.1
"""The least automatic weight, beside the heaviest, of a learner that is suggested."""
SEARCH_ROWS = (500, 2_000)
"""The bounds on how many selected samples, and how many others, a weight is judged on."""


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

    def pipeline(self, supervision: Supervision) -> Pipeline:
        """Shared by fits in a row that differ only in the user's weights."""
        junk = np.flatnonzero([] if supervision.junk is None else supervision.junk)
        priors, labelled = [prior.key for prior in supervision.priors], supervision.shots
        key = digest(labelled, supervision.labels[labelled], junk, supervision.n_classes, priors)
        return self._pipelines(key, lambda: Pipeline(self._training(supervision), self._processes))

    def _training(self, supervision: Supervision) -> TrainingSet:
        shots, matrix = supervision.shots, self.features.matrix
        labels = supervision.labels[shots]
        alike = (
            self.duplicates[shots] if self.use_pool else first_of_group(matrix[shots], self.seed)
        )
        first = first_of_each(alike * supervision.n_classes + labels)
        repeats = repeated_shots(matrix, shots, labels, first, self.seed)
        # Near-duplicates that do teach are in their first one's group, so none vouches for another.
        groups = (shots if self.groups is None else self.groups[shots])[first[~repeats]]
        stand_ins = np.searchsorted(shots[~repeats], np.where(repeats, shots[first], shots))
        return TrainingSet(
            self.features,
            self.embeddings,
            supervision,
            shots[~repeats],
            stand_ins,
            groups,
            self.seed,
        )


class AutoFit:
    """The ensemble under one supervision. It is computed when first asked for."""

    def __init__(self, method: AutoMethod, supervision: Supervision) -> None:
        self.supervision = supervision
        self.method = method
        self.pipeline = method.pipeline(supervision)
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
        supervision, duplicates = self.supervision, self.method.duplicates
        pool, shots = supervision.within(region)
        pool = supervision.without(pool, exclude)
        n = max(0, min(n, len(pool)))
        junk = None if supervision.junk is None else np.flatnonzero(supervision.junk)
        passed = [rows for rows in (supervision.shots, exclude, junk) if rows is not None]
        met = mask_of(duplicates[np.concatenate(passed).astype(np.intp)], len(duplicates))
        fresh = pool[~met[duplicates[pool]]]
        add = suggest(self.posterior, one_of_each(fresh, duplicates[fresh]), n)
        if len(add) < n:
            add = np.append(
                add, suggest(self.posterior, supervision.without(pool, add), n - len(add))
            )
        return ShotAdvice(add, self._removals(shots))

    def recommend_learners(self) -> BoolArray:
        training = self.training
        weights = self.pipeline.weigh(np.ones(len(self.supervision.weights)))[0]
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
        most = self.posterior.affordable(*SEARCH_ROWS)
        judged, selected = judged_rows(rows, len(self.supervision.labels), most, seed)
        if increase:
            wanted = self.learner_distributions(learner, judged)
        else:
            wanted = self.distributions(judged, others)
        return search_weight(
            lambda weight: self.distributions(judged, others + weight * is_learner).argmax(axis=1),
            wanted.argmax(axis=1),
            float(weights[learner]),
            selected,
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
        return sets.union(shots[~trained_on], rows[repeats])
