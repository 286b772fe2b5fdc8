"""Stage 5: each class's cluster in the pool becomes part of the Gaussian process's mean."""

from dataclasses import replace

import numpy as np

from anyshot.methods.contracts import confidence
from anyshot.methods.fewshot.auto import constants
from anyshot.methods.fewshot.auto.decision_function import DecisionFunction, Inputs, Mean, shares
from anyshot.methods.fewshot.auto.gaussian_process import GaussianProcess
from anyshot.methods.fewshot.auto.training_set import TrainingSet, one_hot
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.linalg import inverse


def self_train(
    start: DecisionFunction,
    process: GaussianProcess,
    shots: Inputs,
    labels: IntArray,
    pool: Inputs,
    width: int,
    share: float,
) -> DecisionFunction:
    """Alternate between discriminant analysis of the pool's predicted classes, and the shots.

    The discriminant uses the first `width` columns. It has no term for a class's size, so no class
    gains or loses by that.
    """
    vectors = np.concatenate([pool.vectors[:, :width], shots.vectors[:, :width]])
    similarities = process.similarities(pool.vectors)
    function, targets = start, one_hot(labels, len(start.known))
    for turn in range(constants.ROUNDS):
        scores = function.means(pool) + similarities @ function.coefficients
        predicted = shares((scores.clip(1e-4) * start.known) ** constants.MEMBERSHIP_POWER)
        members = np.concatenate([predicted, targets])
        sizes = members.sum(axis=0).clip(1e-12)
        centres = vectors.T @ members / sizes
        # The spread within clusters hardly changes after the first round, and is costly to invert.
        if not turn:
            within = (vectors.T @ vectors - (centres * sizes) @ centres.T) / len(vectors)
            shrinkage = constants.CLUSTER_SHRINKAGE * np.trace(within) / width + 1e-6
            precision = inverse(within, shrinkage)
        directions = precision @ centres
        biases = -np.einsum("ij,ij->j", directions, centres) / 2
        # Halfway, in logs, between the discriminant's own scale and one that is the same for all.
        margin = confidence((vectors @ directions + biases)[:, start.known]).mean()
        sharpness = np.float32(constants.CLUSTER_SHARPNESS / np.sqrt(max(margin, 1e-6)))
        mean = Mean(
            base_rates=(1 - share) * start.mean.base_rates,
            prior_factors=(1 - share) * start.mean.prior_factors,
            cluster_factors=np.full(len(sizes), share, dtype=np.float32),
            cluster_directions=sharpness * directions,
            cluster_biases=sharpness * biases,
        )
        function = replace(start, mean=mean)
        coefficients = process.coefficients(function.residuals(shots, labels))
        function = replace(function, coefficients=coefficients)
    return function


def class_boosts(training: TrainingSet, prior_weight: float) -> FloatArray:
    """(n_classes,) above 1 for a class that those with far more shots would crowd out.

    A trusted prior already speaks for such a class, so it takes the boost's place.
    """
    crowding = training.median_count / (constants.CROWDED * training.counts.clip(1))
    power = constants.BOOST_POWER * (1 - min(1.0, prior_weight))
    return (np.where(training.counts > 0, crowding.clip(1), 1) ** power).astype(np.float32)
