"""The default method's stages, in order. docs/methods/zeroshot.md has each one's equation."""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from anyshot.methods.zeroshot.auto import hyperparameters, pool, prototypes, vectors, words
from anyshot.methods.zeroshot.auto.gaussians import Moments
from anyshot.methods.zeroshot.auto.prototypes import Prototypes
from anyshot.methods.zeroshot.compatibility import Compatibility
from anyshot.methods.zeroshot.projection import Projection
from anyshot.methods.zeroshot.supervision import AttributeSupervision
from anyshot.methods.zeroshot.trainer import Recipe
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.features import unit
from anyshot.progress import Progress

STAGE = "Fitting the attribute model"
QUICK_CLUSTERING = 50_000_000
"""Up to this much work, each fold clusters the pool anew, so that no shot seeds its own cluster."""


class Pipeline:
    """The default method on one set of labels. `x` holds every sample's coordinates in `space`.

    `pool_rows` are the unlabelled samples that a fit may learn from.
    """

    repeats = 4

    def __init__(
        self,
        space: Projection,
        x: FloatArray,
        supervision: AttributeSupervision,
        pool_rows: IntArray,
        seed: int,
    ) -> None:
        self._space, self._x, self._seed = space, x, seed
        self._pool_rows, rows = pool_rows, supervision.shots
        self._shots, self._labels = x[rows], supervision.labels[rows]
        self._moments = Moments.of(self._shots, self._labels, len(supervision.table))

    def recipe(
        self, supervision: AttributeSupervision, progress: Progress, *, pool_step: bool
    ) -> Recipe:
        progress(STAGE, 0, 1)
        shots, labels, seed = self._shots, self._labels, self._seed
        seen = prototypes.seen_weights(supervision)
        weights = seen * supervision.described

        # 1 and 2. Class vectors, and the class means that the attributes' words predict.
        start = self._start(supervision, weights)

        # 3. Regression of the seen classes' means on their vectors, which corrects the words.
        settings = hyperparameters.tune(self._moments, start, weights)

        def regress(left_out: BoolArray | None, steered: AttributeSupervision) -> Prototypes:
            moments = self._moments
            if left_out is not None:
                moments -= Moments.of(shots[left_out], labels[left_out], len(weights))
            own = start if steered is supervision else self._start(steered, weights)
            return Prototypes.fit(moments, own, weights, settings)

        # 4 and 5. Gaussian scores, calibrated on held-out classes.
        held = hyperparameters.hold_out(
            settings, shots, labels, self._moments, start, weights, seed
        )
        settings = hyperparameters.calibrated(settings, start, held)
        settings = hyperparameters.favouring_unseen(settings, weights, supervision.described, held)
        if not (pool_step and len(self._pool_rows)):
            return Recipe(lambda left_out, steered, _: regress(left_out, steered).scorer(settings))

        # 6. The pool step. A class with shots and no attributes takes part, to keep its samples.
        samples, active = self._x[self._pool_rows], supervision.described | (seen > 0)
        groups = [group for group in (active & (seen < 0.5), seen >= 0.5) if group.any()]

        def cluster(model: Prototypes, progress: Progress) -> pool.Clusters:
            return pool.cluster(model, settings, samples, groups, seed, partial(progress, STAGE))

        whole = regress(None, supervision)
        shared = cluster(whole, progress)

        def train(
            left_out: BoolArray | None, steered: AttributeSupervision, progress: Progress
        ) -> Compatibility:
            same = left_out is None and steered is supervision
            model = whole if same else regress(left_out, steered)
            anew = left_out is not None and samples.size * len(seen) <= QUICK_CLUSTERING
            return (cluster(model, progress) if anew else shared).added_to(model, settings)

        return Recipe(train)

    def detectors(self, supervision: AttributeSupervision) -> words.Detectors:
        n_attributes = supervision.table.shape[1]
        directions = self._space.directions(supervision.words, n_attributes)
        embeddings = np.hstack(
            [np.zeros((n_attributes, 1), np.float32), *supervision.words.values()]
        )
        answered = words.answered(directions, self._x, supervision.answers, self._covariance)
        return words.Detectors(answered, unit(embeddings))

    def _start(self, supervision: AttributeSupervision, weights: FloatArray) -> words.Start:
        classes = vectors.class_vectors(supervision)
        if supervision.needs_shots:
            return words.Start(classes)
        detectors = self.detectors(supervision)
        seen, means = hyperparameters.well_seen(weights), self._moments.means
        start = words.start_from(
            detectors, classes, supervision.diagonal, self._covariance, seen, means
        )
        has_pool = len(self._pool_rows) > len(self._shots)
        return replace(start, centred=has_pool and start.slopes is not None)

    @cached_property
    def _covariance(self) -> FloatArray:
        return words.pool_covariance(self._x[self._pool_rows])
