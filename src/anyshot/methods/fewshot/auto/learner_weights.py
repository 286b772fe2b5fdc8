"""Stage 2: learner weights, from neighbourhood purity and marginal likelihood."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from anyshot.methods.fewshot.auto import constants
from anyshot.methods.fewshot.auto.space import NEGLIGIBLE
from anyshot.methods.fewshot.auto.training_set import TrainingSet, one_hot
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.linalg import inverse, inverse_root
from anyshot.numerics.nearest import group_sums

STAND_INS = 24
"""Until there are two classes, this many landmarks stand in for them."""
FLOOR = 0.005
"""The least automatic weight beside the heaviest, so that the user's can still raise a learner."""
ITERATIONS = 6


@dataclass(frozen=True)
class LearnerWeights:
    weights: FloatArray
    """(n_feature_learners,) summing to 1, and 0 for a learner that is off."""
    purity: float
    """How far neighbours in the pool share a class, from 0 to 1."""
    clustering: float
    """How far the pool's clusters are a guide to the classes, from 0 to 1."""

    def between(self, pair: tuple[float, float]) -> float:
        """The value of one of the paired `constants`."""
        return pair[0] + self.clustering * (pair[1] - pair[0])


@dataclass(frozen=True)
class Head:
    """One learner alone: a ridge regression from its vectors to the shots' classes."""

    coefficients: FloatArray
    """(width, n_classes) without the intercept, since suggested shots misstate classes' sizes."""
    fitness: float
    """The log marginal likelihood at the best scale, for each shot and class, less a constant."""

    @classmethod
    def fit(cls, vectors: FloatArray, labels: IntArray, n_classes: int) -> Self:
        penalty, even = constants.HEAD_PENALTY, 1 / max(1, n_classes)
        design = np.column_stack([vectors, np.full(len(vectors), penalty**0.5, vectors.dtype)])
        # The targets are 1 - even for a shot's own class, and -even for the others.
        sums = group_sums(design, labels, n_classes)
        moments = (sums - even * sums.sum(axis=0)).T
        if len(design) < design.shape[1]:
            root = inverse_root(design @ design.T, penalty)
            coefficients = design.T @ (root.T @ (root @ (one_hot(labels, n_classes) - even)))
        else:
            root = inverse_root(design.T @ design, penalty)
            coefficients = root.T @ (root @ moments)
        misfit = len(design) * (1 - even) - np.vdot(moments, coefficients)
        log_determinant = -np.log(penalty * root.diagonal() ** 2).sum()
        fitness = -(np.log(max(misfit, 1e-9)) + log_determinant / max(1, len(design))) / 2
        return cls(coefficients[:-1], float(fitness))


def weigh_learners(
    training: TrainingSet, heads: list[Head], on: BoolArray, prior_means: FloatArray | None
) -> LearnerWeights:
    """By purity as far as neighbours share their class, and otherwise by the shots alone.

    `prior_means` is (n_landmarks, n_classes): what names and attributes add to a head's scores.
    """
    weights: FloatArray = np.zeros(len(on))
    pure, clustering, by_purity = 0.0, 0.0, 0.0
    if training.embeddings.learners:
        weights, pure, cohesive = purity_weights(training, heads, on, prior_means)
        few_shots = float(np.interp(training.median_count, constants.MANY_SHOTS, (1, 0)))
        clustered = float(np.interp(cohesive, constants.COHESION, (0, 1)))
        # A class such as "other" is many clusters, and neighbours still share it.
        by_purity = few_shots * max(clustered, float(np.interp(pure, constants.PURITY, (0, 1))))
        n_classes = np.count_nonzero(training.counts)
        least = np.interp(n_classes, constants.MANY_CLASSES, (0, constants.LEAST_CLUSTERING))
        clustering = max(few_shots, float(least)) * clustered
    weights = by_purity * weights
    if by_purity < 1:
        targets = one_hot(training.labels[training.judges], len(training.counts))
        weights[on] += (1 - by_purity) * likelihood_weights(training.grams[on], targets)
    weights = weights.clip(FLOOR * weights.max()) * on
    return LearnerWeights(weights / weights.sum(), pure, clustering)


def purity(neighbours: IntArray, classes: IntArray) -> float:
    """How often neighbours share a class, from 0 for chance to 1 for always (Cohen's kappa)."""
    chance = np.square(np.bincount(classes) / len(classes)).sum()
    agreement = np.count_nonzero(classes[neighbours] == classes[:, None]) / neighbours.size
    return max(1e-3, (agreement - chance) / (1 - chance + 1e-6))


def breadth(variances: FloatArray) -> float:
    """How many directions a learner really uses. The fewer, the more of its purity is chance."""
    variances = variances + 1e-9
    return float(variances.sum() ** 2 / np.square(variances).sum())


def cohesion(vectors: FloatArray, classes: IntArray) -> float:
    """The share of the unit vectors' variance that their classes' means account for."""
    sizes = np.bincount(classes)
    sums = group_sums(vectors, classes, len(sizes))
    return float(np.vecdot(sums, sums) @ (1 / sizes.clip(1)) / len(vectors))


def purity_weights(
    training: TrainingSet, heads: list[Head], on: BoolArray, prior_means: FloatArray | None
) -> tuple[FloatArray, float, float]:
    """The weights, the weighted purity, and the heaviest learner's cohesion."""
    learners, labels = training.embeddings.learners, training.landmark_labels
    by_priors = prior_means is not None and prior_means.any(axis=0)
    has_classes = np.count_nonzero((training.counts > 0) | by_priors) > 1
    stand_ins = np.linspace(0, len(labels) - 1, STAND_INS).astype(np.intp)

    def predicted(votes: dict[int, float]) -> IntArray:
        """The landmarks' classes, by the weighted sum of some learners' scores."""
        directions = [
            weight
            * (heads[k].coefficients if has_classes else learners[k].at_landmarks[stand_ins].T)
            for k, weight in votes.items()
        ]
        scores = np.hstack([learners[k].at_landmarks for k in votes]) @ np.vstack(directions)
        if not has_classes:
            return scores.argmax(axis=1)
        if prior_means is not None:
            scores += prior_means
        return np.where(labels < 0, scores.argmax(axis=1), labels)

    own = np.array([purity(e.neighbours, predicted({k: 1})) for k, e in enumerate(learners)])
    # Purity alone favours a smooth learner, such as colour, that has little to do with the classes.
    fitness = np.array([head.fitness for head in heads]) * len(training.independent) ** 0.5
    logs = (
        constants.OWN_PURITY_POWER * np.log(own)
        + constants.FITNESS_POWER * fitness
        + constants.BREADTH_POWER * np.log([breadth(learner.variances) for learner in learners])
    )
    weights = on * np.exp((logs - logs[on].max()).clip(max=0))
    # Only once: a learner that came to lead the ensemble would go on vouching for itself.
    classes = predicted({k: w for k, w in enumerate(weights.tolist()) if w > NEGLIGIBLE})
    shared = np.array([purity(learner.neighbours, classes) for learner in learners])
    weights *= shared**constants.SHARED_PURITY_POWER
    weights /= weights.sum()
    heaviest = learners[weights.argmax()].at_landmarks
    return weights, float(weights @ shared), cohesion(heaviest, classes) if has_classes else 1.0


def likelihood_weights(grams: FloatArray, targets: FloatArray) -> FloatArray:
    """The mix of the learners' `grams` under which the `targets` are likeliest, held near equal.

    These are MacKay's fixed-point steps for the marginal likelihood (Rasmussen and Williams 2006,
    Eq. 5.9). Unlike leaving one out, it is not misled by shots that were chosen for being hard.
    """
    weights = np.full(len(grams), 1 / len(grams))
    centred = targets - np.float32(1 / max(1, targets.shape[1]))
    strength = constants.EQUAL_WEIGHTS_STRENGTH
    for _ in range(ITERATIONS if len(grams) > 1 and centred.any() else 0):
        mixed = np.tensordot(weights.astype(np.float32), grams, 1) + constants.BIAS_VARIANCE
        precision = inverse(mixed, constants.LINEAR_NOISE / 2)
        alpha = precision @ centred
        scale = np.vdot(alpha, centred) / len(targets)
        explained = np.tensordot(grams, alpha @ alpha.T, 2) / scale
        expected = np.tensordot(grams, precision, 2)
        weights = (weights * explained + strength / len(grams)) / (expected + strength)
        weights /= weights.sum()
    return weights
