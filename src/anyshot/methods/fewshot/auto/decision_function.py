"""What the stages fit: from a sample's vector and prior to its scores and probabilities."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from anyshot.methods.fewshot.auto.gaussian_process import kernel
from anyshot.methods.fewshot.class_means import ClassMeans
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.softmax import softmax


@dataclass(frozen=True)
class Inputs:
    """Some samples as the decision function sees them."""

    vectors: FloatArray
    """(n, width) in the joint space."""
    prior: FloatArray
    """(n, n_classes) the priors' distribution; 0 if there is none."""


@dataclass(frozen=True)
class Mean:
    """The Gaussian process's mean: a constant, the prior and the pool's clusters, by class."""

    base_rates: FloatArray
    prior_factors: FloatArray
    cluster_factors: FloatArray
    cluster_directions: FloatArray
    """(n_columns, n_classes) for the leading columns of the joint space, if any."""
    cluster_biases: FloatArray


@dataclass(frozen=True)
class Link:
    """From scores, which are about 1 where a class is certain and 0 where not, to probabilities."""

    blur: float
    power: float
    power_slope: float
    uniform_share: float = 0.0

    def __call__(self, scores: FloatArray, known: BoolArray) -> FloatArray:
        """Each probability follows a power of the positive part of its score.

        A lone class shares the uniform part with "anything else", so its row sums to less than 1.
        """
        logits = scores * scores + self.blur**2
        np.sqrt(logits, out=logits)
        logits += scores
        np.log(logits.clip(1e-12, out=logits), out=logits)
        logits *= self.power + self.power_slope * scores.max(axis=1, keepdims=True).clip(0, 1)
        distributions = softmax(logits, known)
        distributions *= 1 - self.uniform_share
        distributions += known * np.float32(self.uniform_share / max(2, known.sum()))
        return distributions


@dataclass(frozen=True)
class DecisionFunction:
    known: BoolArray
    """(n_classes,) the classes that there is any evidence for."""
    mean: Mean
    centres: FloatArray
    gamma: float
    coefficients: FloatArray
    link: Link
    prior_reliance: FloatArray
    """(n_classes,) how far a class keeps the probability that a calibrated prior gives it; NaN if
    no such prior knows it."""
    prior_mix: float
    """How far the user's weights hand the result over to the priors, from 0 to 1."""

    def means(self, inputs: Inputs) -> FloatArray:
        mean, means = self.mean, self.mean.base_rates
        # Without priors or clusters all rows are equal, and take no memory.
        if inputs.prior.any():
            means = means + mean.prior_factors * inputs.prior
        if width := len(mean.cluster_directions):
            logits = inputs.vectors[:, :width] @ mean.cluster_directions + mean.cluster_biases
            means = means + mean.cluster_factors * softmax(logits, self.known)
        return np.broadcast_to(means, inputs.prior.shape)

    def scores(self, inputs: Inputs) -> FloatArray:
        scores = kernel(inputs.vectors, self.centres, self.gamma) @ self.coefficients
        scores += self.means(inputs)
        return scores

    def distributions(self, inputs: Inputs) -> FloatArray:
        prior = inputs.prior
        if not self.known.any():
            return np.full(prior.shape, 1 / max(1, len(self.known)), dtype=np.float32)
        result = self.link(self.scores(inputs), self.known)
        if (self.prior_reliance > 0).any():
            which = ~np.isnan(self.prior_reliance)
            result[:, which] = _rely(result[:, which], prior[:, which], self.prior_reliance[which])
        return result + self.prior_mix * (prior - result) if self.prior_mix else result

    def residuals(self, shots: Inputs, labels: IntArray) -> FloatArray:
        """What the mean gets wrong at the shots, whose targets are 1 for their class and else 0."""
        residuals = np.negative(self.means(shots), order="C")
        residuals[np.arange(len(labels)), labels] += 1
        return residuals

    def by_class_means(self, means: ClassMeans) -> Self:
        """With no kernel. Where a class has shots, they count at least as much as the priors."""
        has_shots, factors = means.biases == 0, self.mean.prior_factors
        mean = Mean(
            base_rates=np.zeros_like(factors),
            prior_factors=np.where(has_shots, factors / 2, factors),
            cluster_factors=has_shots * (1 - factors / 2),
            cluster_directions=means.directions,
            cluster_biases=means.biases,
        )
        return replace(
            self, mean=mean, centres=self.centres[:0], coefficients=self.coefficients[:0]
        )

    def left_out(self, means: ClassMeans, shots: Inputs, positions: IntArray) -> FloatArray:
        """The scores of some shots without their own groups, if this is `by_class_means`."""
        by_priors = self.mean.prior_factors * shots.prior[positions]
        return by_priors + self.mean.cluster_factors * means.left_out(positions)

    def scaled(self, factors: FloatArray) -> Self:
        """With each class's scores multiplied by its factor."""
        mean = replace(
            self.mean,
            base_rates=self.mean.base_rates * factors,
            prior_factors=self.mean.prior_factors * factors,
            cluster_factors=self.mean.cluster_factors * factors,
        )
        return replace(self, mean=mean, coefficients=self.coefficients * factors)


def _rely(own: FloatArray, prior: FloatArray, reliance: FloatArray) -> FloatArray:
    """Each class keeps its `reliance` of what the prior gives it, and `own` shares out the rest."""
    # If the prior's first choice lacks shots, its rivals rely on the prior just as much. Otherwise
    # a rival would win merely because shots make its probability sharper.
    reliance = np.maximum(reliance, reliance[prior.argmax(axis=1), None])
    kept = reliance * shares(prior)
    rest = shares((1 - reliance) * own) * (1 - kept.sum(axis=1, keepdims=True)).clip(0)
    return (kept + rest) * own.sum(axis=1, keepdims=True)


def shares(amounts: FloatArray) -> FloatArray:
    """Each row scaled to sum to 1."""
    return amounts / amounts.sum(axis=1, keepdims=True).clip(1e-30)
