"""The stages of `auto` in the order that they run. docs/methods/auto.md has their equations.

Stage 1, `denoising`, runs once for a pool. Stage 7, `acquisition`, runs when shots are asked for.
"""

from collections.abc import Callable, Mapping
from dataclasses import astuple, dataclass, replace
from functools import cached_property

import numpy as np

from anyshot.cache.keys import digest
from anyshot.cache.memory import MemoryCache
from anyshot.methods.contracts import UNLABELLED, Prior
from anyshot.methods.fewshot.auto import calibration, constants, gaussian_process
from anyshot.methods.fewshot.auto.decision_function import DecisionFunction, Inputs, Mean
from anyshot.methods.fewshot.auto.gaussian_process import GaussianProcess, LeftOut
from anyshot.methods.fewshot.auto.learner_weights import Head, LearnerWeights, weigh_learners
from anyshot.methods.fewshot.auto.priors import CentredPrior, PriorMixture, weigh_priors
from anyshot.methods.fewshot.auto.self_training import class_boosts, self_train
from anyshot.methods.fewshot.auto.space import JointSpace
from anyshot.methods.fewshot.auto.training_set import TrainingSet
from anyshot.methods.fewshot.class_means import ClassMeans
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.features import at_most, chunks, consecutive

CLUSTERED = 2_048
"""How many samples the clusters are found in, unless there are many classes."""
SELF_TRAINED = (1_536, 400_000)
"""The most shots, and shots times classes, with which the pool is clustered. It takes a pass over
the landmarks for each round, and adds little to many shots or where a class has few landmarks."""
QUICK_WORK = 4_000_000_000
"""The multiplications that a step may spend on samples which only stand for the pool."""
COMPARED = 256
"""How many samples of the pool the tested shots' margins are compared with."""
TESTED_VALUES = 200_000
"""The most tested shots times classes, but never more than 2,000 shots."""


@dataclass(frozen=True)
class JointInputs:
    """Gives any rows of the pool as the decision function's inputs."""

    training: TrainingSet
    space: JointSpace
    priors: PriorMixture

    def __call__(self, rows: IntArray | slice) -> Inputs:
        vectors = self.space.of(self.training.features, self.training.embeddings, rows)
        scores = {k: _prior(self.training, k).scores[rows] for k in self.priors.parts}
        return Inputs(vectors, self.priors(scores, len(vectors)))


@dataclass(frozen=True)
class Posterior:
    """All that the stages give under one set of the user's weights."""

    automatic_weights: FloatArray
    """(n_learners,) the feature learners that are on share 1, and the priors at most 1."""
    learners: LearnerWeights
    inputs: JointInputs
    process: GaussianProcess
    function: DecisionFunction
    class_means: ClassMeans | None
    """What decides where classes are too many for a process, which then only serves to suggest."""

    def map(self, compute: Callable[[Inputs], FloatArray], rows: IntArray | None) -> FloatArray:
        """`compute` for the rows, or for None all of them, a chunk at a time."""
        n_rows = self.inputs.training.features.n_samples if rows is None else len(rows)
        shape = compute(self.inputs(slice(0, 0))).shape[1:]
        result = np.empty((n_rows, *shape), dtype=np.float32)
        # Small chunks stay in the processor's cache, but under 512 rows products are slow.
        widest = max(len(self.function.known), *self.process.centres.shape)
        for chunk in chunks(n_rows, 8 * min(widest, 1_024)):
            result[chunk] = compute(
                self.inputs(chunk if rows is None else consecutive(rows[chunk]))
            )
        return result

    def distributions(self, rows: IntArray | None = None) -> FloatArray:
        return self.map(self.function.distributions, rows)

    def affordable(self, least: int, most: int) -> int:
        """How many samples, within these bounds, can be scored while a person waits."""
        function = self.function
        work = 1 + function.centres.size + function.coefficients.size
        work += function.mean.cluster_directions.size
        return min(most, max(least, QUICK_WORK // work))


class Pipeline:
    """Runs the stages on one training set, and keeps what the user's weights do not change."""

    def __init__(self, training: TrainingSet, processes: MemoryCache) -> None:
        self.training = training
        self._processes = processes
        self._learner_weights, self._posteriors = MemoryCache(4), MemoryCache(2)

    def run(self, user_weights: FloatArray) -> Posterior:
        return self._posteriors(tuple(user_weights.tolist()), lambda: self._run(user_weights))

    def weigh(self, user_weights: FloatArray) -> tuple[FloatArray, LearnerWeights, PriorMixture]:
        """Stage 2: all the automatic weights, the feature learners' alone, and the priors."""
        on = self._chosen(user_weights) > 0
        prior_weights, priors = self._weigh_priors(on, user_weights)
        learners = self._weigh_learners(on, priors)
        automatic = np.append(learners.weights, [prior_weights.get(k, 0) for k in self.priors])
        return automatic, learners, priors

    def _run(self, user_weights: FloatArray) -> Posterior:
        training = self.training
        uses_features = bool(user_weights[: training.features.n_learners].any())

        # 2. Weigh the priors and the learners.
        automatic, learners, priors = self.weigh(user_weights)
        weights = learners.weights * self._chosen(user_weights)

        # 3. Join the learners in one space, for the kernel.
        plain_share = learners.between(constants.PLAIN_SHARE)
        space = JointSpace.choose(training.features, training.embeddings, weights, plain_share)
        inputs = JointInputs(training, space, priors)
        shots = inputs(training.shots)

        # 4. Condition a Gaussian process on the shots, with the priors as its mean. With
        # thousands of classes, the nearest class mean takes its place.
        process = self._process(space, shots, learners)
        feature_weight = float(weights.sum()) * uses_features
        plain = self._from_priors(priors, process, feature_weight, learners.clustering)
        tested, class_means = self._tested(process, priors), None
        if gaussian_process.suits(training.labels):
            residuals = plain.residuals(shots, training.labels)
            plain = replace(plain, coefficients=process.coefficients(residuals))
            held_out = LeftOut(process, training.groups, tested)(residuals, plain.coefficients)
            scores: FloatArray = plain.means(shots)[tested] + held_out
            # 5. Self-train on the pool.
            trained = self._self_train(plain, process, inputs, shots, learners)
        else:
            n_classes = len(plain.known)
            class_means = ClassMeans.fit(shots.vectors, training.labels, n_classes, training.groups)
            trained = plain = plain.by_class_means(class_means)
            scores = plain.left_out(class_means, shots, tested)
        # Keep classes with few shots from being crowded out.
        boosts = class_boosts(training, priors.total_weight)

        # 6. Calibrate on the scores of the shots that were left out in turn. Each has helped to
        # shape the clusters, so only the function before self-training can be tested fairly.
        if class_means is not None and len(tested) >= calibration.LEAST_TESTS:
            link = calibration.temper(scores * boosts, training.labels[tested], plain.known)
        else:
            link = calibration.calibrate(
                scores * boosts,
                training.labels[tested],
                plain.scores(inputs(self._pool(COMPARED))) * boosts,
                plain.known,
                len(training.independent),
                learners,
            )
        function = replace(trained.scaled(boosts), link=link)
        return Posterior(automatic, learners, inputs, process, function, class_means)

    @cached_property
    def heads(self) -> list[Head]:
        training = self.training
        return [
            Head.fit(training.denoised(k, training.shots), training.labels, len(training.counts))
            for k in range(training.features.n_learners)
        ]

    @cached_property
    def priors(self) -> dict[int, CentredPrior]:
        numbered = enumerate(self.training.supervision.priors, self.training.features.n_learners)
        return {k: CentredPrior.fit(prior, self.training) for k, prior in numbered}

    def _chosen(self, user_weights: FloatArray) -> FloatArray:
        """The feature learners' weights. With all off, suggestions still need some space."""
        own = user_weights[: self.training.features.n_learners]
        return own if own.any() else np.ones(len(own))

    def _pool(self, n: int) -> IntArray:
        """Up to `n` unlabelled landmarks; none if the pool may not teach."""
        training, landmarks = self.training, self.training.embeddings.landmarks
        labels, junk = training.supervision.labels, training.supervision.junk
        unlabelled = (labels[landmarks] == UNLABELLED) & (junk is None or ~junk[landmarks])
        return at_most(landmarks[unlabelled], n, training.seed)

    def _weigh_priors(
        self, on: BoolArray, user_weights: FloatArray
    ) -> tuple[Mapping[int, float], PriorMixture]:
        """The automatic weights, and the mixture under those times the user's."""
        parts = {k: p for k, p in self.priors.items() if user_weights[k] and p.classes.any()}
        scores = {k: _prior(self.training, k).scores for k in parts}
        automatic = weigh_priors(self.training, parts, scores, on)
        weights = {k: automatic[k] * float(user_weights[k]) for k in parts}
        return automatic, PriorMixture(parts, weights, self.training.counts > 0)

    def _weigh_learners(self, on: BoolArray, priors: PriorMixture) -> LearnerWeights:
        def weigh() -> LearnerWeights:
            landmarks = self.training.embeddings.landmarks
            scores = {k: _prior(self.training, k).scores[landmarks] for k in priors.parts}
            means = priors(scores, len(landmarks)) * priors.factors if priors.parts else None
            return weigh_learners(self.training, self.heads, on, means)

        return self._learner_weights(digest(on, [*priors.weights.items()]), weigh)

    def _process(
        self, space: JointSpace, shots: Inputs, learners: LearnerWeights
    ) -> GaussianProcess:
        """With many shots this is the costly step, and a change to the priors does not alter it."""
        training = self.training
        gamma, noise = map(learners.between, (constants.GAMMA, constants.NOISE))
        if not gaussian_process.suits(training.labels):
            some = at_most(
                np.arange(len(training.shots)), gaussian_process.CENTRES[0], training.seed
            )
            return GaussianProcess.fit(shots.vectors[some], some, training.seed, gamma, noise)
        return self._processes(
            digest(training.shots, training.labels, *astuple(space), gamma, noise),
            lambda: GaussianProcess.fit(
                shots.vectors, training.labels, training.seed, gamma, noise, training.kept_apart
            ),
        )

    def _from_priors(
        self,
        priors: PriorMixture,
        process: GaussianProcess,
        feature_weight: float,
        clustering: float,
    ) -> DecisionFunction:
        """The decision function before any shot has corrected it."""
        training = self.training
        known = priors.classes | ((training.counts > 0) & (feature_weight > 0))
        factors = priors.factors
        zeros, nothing = np.zeros_like(factors), np.zeros((0, len(known)), dtype=np.float32)
        # Unless classes are clusters, a sample far from every shot is likeliest of the commonest.
        rates = training.counts.astype(np.float32) / max(1, len(training.shots))
        base_rates = (1 - factors) * (1 - clustering) * rates
        # A calibrated prior stands in for the shots that a class lacks.
        lacking = (1 - training.counts / training.median_count).clip(0)
        reliance = np.full(len(known), np.nan, dtype=np.float32)
        for k, prior in priors.parts.items():
            if _prior(training, k).calibrated:
                reliance[prior.classes] = lacking[prior.classes]
        outweighs = priors.total_weight > 1.02 * feature_weight
        return DecisionFunction(
            known=known,
            mean=Mean(base_rates, factors, zeros, nothing, zeros),
            centres=process.centres,
            gamma=process.gamma,
            coefficients=nothing,
            link=calibration.link(0),
            prior_reliance=reliance,
            prior_mix=1 - feature_weight / priors.total_weight if outweighs else 0.0,
        )

    def _self_train(
        self,
        plain: DecisionFunction,
        process: GaussianProcess,
        inputs: JointInputs,
        shots: Inputs,
        learners: LearnerWeights,
    ) -> DecisionFunction:
        training, n_classes = self.training, int(plain.known.sum())
        pool = self._pool(max(CLUSTERED, 50 * n_classes))
        most_shots = min(SELF_TRAINED[0], SELF_TRAINED[1] // max(1, n_classes))
        if n_classes < 2 or not len(pool) or len(training.shots) > most_shots:
            return plain
        size = (len(pool) + len(training.shots)) / n_classes
        share = learners.between(constants.CLUSTER_SHARE) / (1 + constants.HALF_SHARE_SIZE / size)
        names = sum(
            w for k, w in inputs.priors.weights.items() if not _prior(training, k).calibrated
        )
        unaided = min(1.0, names) / (1 + len(training.shots) / (4 * n_classes))
        share = max(share, constants.NAMES_CLUSTER_SHARE * unaided)
        width = inputs.space.denoised_width
        return self_train(plain, process, shots, training.labels, inputs(pool), width, share)

    def _tested(self, process: GaussianProcess, priors: PriorMixture) -> IntArray:
        """The positions of the shots that are left out in turn."""
        training = self.training
        # A trusted prior knows a class even without its only shot.
        by_prior = priors.classes[training.labels] & (priors.total_weight > 0.5)
        fair = (training.testable | by_prior) & (process.design is None or training.kept_apart > 0)
        tested = training.independent[fair[training.independent]]
        limit = min(2_000, max(200, TESTED_VALUES // max(1, len(training.counts))))
        return at_most(tested, limit, training.seed)


def _prior(training: TrainingSet, learner: int) -> Prior:
    return training.supervision.priors[learner - training.features.n_learners]
