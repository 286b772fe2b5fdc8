"""How much each learner deserves to be heard."""

from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np

from anyshot.methods.fewshot.auto.embedding import Embedding, Embeddings
from anyshot.methods.fewshot.auto.gaussian_process import ridge
from anyshot.methods.fewshot.auto.space import NEGLIGIBLE
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.nearest import group_sums

PENALTY = 0.3
CONSTANT = 0.3
"""The prior variance of a class's base rate, in a single learner's regression."""
TEMPERATURE = 8.0
"""Turns a single learner's regression scores into logits."""
FITNESS_POWER = 14.0
USUAL_SHOTS = 16
"""Fitness has that power at this many shots, and grows with their square root."""
OWN_POWER, SHARED_POWER = 12, 8
"""Of a learner's purity under its own predictions, and under the ensemble's."""
BREADTH_POWER = 1.0
STAND_INS = 24
"""Until there are two classes, this many landmarks stand in for them."""
STACKING_JUDGES = 200
"""With this many, the mix that best predicts the shots counts as much as purity and fitness."""
FLOOR = 0.005
"""The least automatic weight beside the heaviest, so that the user's can still raise a learner."""


@dataclass(frozen=True)
class Head:
    """One learner alone: ridge regression from its vectors to the shots' classes."""

    coefficients: FloatArray
    """(width, n_classes) without the base rates, which suggested shots would misstate."""
    left_out: FloatArray
    """(n_judges, n_classes) the scores of the judges, each from the other shots."""
    fitness: float
    """The shots' log marginal likelihood, for each shot and class, but for a constant.

    Suggested shots are those that the others predict worst, so leaving one out would judge badly.
    """

    @classmethod
    def fit(cls, shots: FloatArray, targets: FloatArray, judges: IntArray) -> Self:
        design = np.pad(shots, [(0, 0), (0, 1)], constant_values=CONSTANT**0.5)
        centred = targets - np.float32(1 / max(1, targets.shape[1]))
        smoother, volume = ridge(design, PENALTY)
        coefficients = smoother.coefficients(centred)
        left_out = smoother.left_out(centred, coefficients, judges) + (targets - centred)[judges]
        # The targets' scale is whichever makes them likeliest.
        misfit = np.vdot(centred, centred) - np.vdot(design.T @ centred, coefficients)
        fitness = -(np.log(max(misfit, 1e-9)) + volume / max(1, len(shots))) / 2
        return cls(coefficients[:-1], left_out, fitness)


@dataclass(frozen=True)
class Evidence:
    weights: FloatArray
    """(n_feature_learners,) automatic weights; those of the learners that are on sum to 1."""
    purity: float
    """How far neighbours in the pool share a class, from 0 to 1."""
    cohesion: float
    """How far each class is one cluster, from 0 to 1. A class such as "other" is many."""


def purity(neighbours: IntArray, classes: IntArray) -> float:
    """How often neighbours share a class, from 0 for chance to 1 for always (Cohen's kappa)."""
    chance = np.square(np.bincount(classes) / len(classes)).sum()
    agreement = np.count_nonzero(classes[neighbours] == classes[:, None]) / neighbours.size
    return max(1e-3, (agreement - chance) / (1 - chance + 1e-6))


def cohesion(vectors: FloatArray, classes: IntArray) -> float:
    """The share of the unit vectors' variance that their classes' means account for."""
    sizes = np.bincount(classes)
    sums = group_sums(vectors, classes, len(sizes))
    return float(np.vecdot(sums, sums) @ (1 / sizes.clip(1)) / len(vectors))


def weigh(
    embeddings: Embeddings,
    heads: list[Head],
    on: BoolArray,
    targets: FloatArray,
    judges: IntArray,
    labels: IntArray,
    hints: FloatArray,
) -> Evidence:
    """Weigh all the feature learners. Those that are `on` do the judging.

    A learner counts by its fitness to the shots' `targets`, and by how pure its neighbourhoods are.
    `labels` and the priors' `hints` are those of the landmarks.
    """
    learners = embeddings.learners
    power = FITNESS_POWER * (len(targets) / USUAL_SHOTS) ** 0.5
    standing = power * np.array([head.fitness for head in heads])
    stacked = len(judges) / STACKING_JUDGES * _stacked(heads, targets[judges], on)
    if not learners:
        return Evidence(_relative(np.log(_relative(standing, on) + stacked), on), 0.0, 1.0)

    taught = np.count_nonzero(targets.any(axis=0) | hints.any(axis=0)) > 1
    seeds = np.linspace(0, len(labels) - 1, STAND_INS).astype(np.intp)

    def opinion(k: int) -> FloatArray:
        vectors = learners[k].at_landmarks
        return vectors @ (heads[k].coefficients if taught else vectors[seeds].T)

    def decided(scores: FloatArray) -> IntArray:
        if not taught:
            return scores.argmax(axis=1)
        return np.where(labels < 0, (scores + hints).argmax(axis=1), labels)

    for k, learner in enumerate(learners):
        own = purity(learner.neighbours, decided(opinion(k)))
        standing[k] += OWN_POWER * np.log(own) + _breadth(learner)
    # Only once: a smooth learner that came to lead the ensemble would go on vouching for itself.
    weights = _relative(standing, on)
    heard = np.flatnonzero(on & (weights > NEGLIGIBLE * weights.max())).tolist()
    classes = decided(reduce(np.add, (float(weights[k]) * opinion(k) for k in heard)))
    purities = [purity(learner.neighbours, classes) for learner in learners]
    weights = _relative(standing + SHARED_POWER * np.log(purities), on)
    weights = _relative(np.log(weights + stacked), on)
    if not taught or classes.min() == classes.max():
        return Evidence(weights, purity=1.0, cohesion=1.0)
    heaviest = learners[(weights * on).argmax()].at_landmarks
    return Evidence(weights, float((weights * on) @ purities), cohesion(heaviest, classes))


def _breadth(learner: Embedding) -> float:
    """The log of how many directions it uses. The fewer, the more of its purity comes by chance."""
    variances = learner.variances + 1e-9
    return BREADTH_POWER * float(np.log(variances.sum() ** 2 / np.square(variances).sum()))


def _relative(logs: FloatArray, on: BoolArray) -> FloatArray:
    weights = np.exp((logs - logs[on].max()).clip(np.log(FLOOR), 0))
    return weights / weights[on].sum()


def _stacked(heads: list[Head], answers: FloatArray, on: BoolArray) -> FloatArray:
    """The non-negative mix of the heads that best predicts the judges (Breiman 1996)."""
    scores = np.array([head.left_out.ravel() for head in heads])
    gram, match = scores @ scores.T, scores @ answers.ravel()
    gram += np.diag(0.1 * gram.diagonal() + 1e-9)
    mix = np.zeros(len(heads))
    for k in np.tile(np.flatnonzero(on), 20):
        mix[k] = max(0, mix[k] + (match[k] - gram[k] @ mix) / gram[k, k])
    return mix / (mix.sum() or 1)
