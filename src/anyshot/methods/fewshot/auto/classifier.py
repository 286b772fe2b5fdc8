"""From a sample's vector and hints to its class probabilities."""

from dataclasses import dataclass, replace
from math import log

import numpy as np

from anyshot.methods.fewshot.auto.gaussian_process import Process, kernel
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.linalg import inverse
from anyshot.numerics.softmax import softmax

ROUNDS = 4
SHRINKAGE = 2.0
CLUSTER_TEMPERATURE = 15.0
BLUR = 0.025
"""Scores within about this of 0 are noise."""
POWER = (0.7, 0.13)
"""The least power that scores are raised to: a constant, and a factor on log(classes)."""


@dataclass(frozen=True)
class Classifier:
    """A class's score is a mean, from the hints and the pool, plus the shots' correction to it.

    Scores regress on 0 and 1, so they are about 1 where a class is certain.
    """

    known: BoolArray
    """(n_classes,) the classes that there is any evidence for."""
    hint_scales: FloatArray
    base_rates: FloatArray
    """(n_classes,) the mean is `base_rates + hint_scales * hints`, before the pool moves it."""
    boosts: FloatArray
    """(n_classes,) above 1 for a class that would be crowded out by those with far more shots."""
    reliance: FloatArray
    """(n_classes,) how far a class keeps the probability that a calibrated prior gives it; NaN if
    none describes it."""
    deference: float
    """How far the user's weights hand the result over to the hints, from 0 to 1."""
    centres: FloatArray
    sharpness: float
    coefficients: FloatArray
    directions: FloatArray
    """(embedded width, n_classes) towards each class's cluster in the pool."""
    pool_share: float = 0.0
    boldness: float = 1.0
    """A factor on the logits."""
    blur: float = BLUR
    power: tuple[float, float] = POWER

    def mean(self, vectors: FloatArray, hints: FloatArray) -> FloatArray:
        mean = self.base_rates + self.hint_scales * hints
        if not self.pool_share:
            return mean
        clusters = softmax(vectors[:, : len(self.directions)] @ self.directions, self.known)
        return mean + self.pool_share * (clusters - mean)

    def scores(self, vectors: FloatArray, hints: FloatArray) -> FloatArray:
        correction = kernel(vectors, self.centres, self.sharpness) @ self.coefficients
        return (self.mean(vectors, hints) + correction) * self.boosts

    def distributions(self, vectors: FloatArray, hints: FloatArray) -> FloatArray:
        if not self.known.any():
            return np.full(hints.shape, 1 / max(1, len(self.known)), dtype=np.float32)
        values = logits(self.scores(vectors, hints), self.known, self.blur, self.power)
        result = softmax(self.boldness * values, self.known)
        if (self.reliance > 0).any():
            described = ~np.isnan(self.reliance)
            result[:, described] = _abstain(
                result[:, described], hints[:, described], self.reliance[described]
            )
        return result + self.deference * (hints - result) if self.deference else result


def _abstain(own: FloatArray, hints: FloatArray, reliance: FloatArray) -> FloatArray:
    """Each class keeps its `reliance` of what the hints give it, and `own` shares out the rest."""
    # Where the hints lead with a class that relies on them, sharper rivals must not overtake it.
    reliance = np.maximum(reliance, reliance[hints.argmax(axis=1), None])
    kept = reliance * _shares(hints)
    rest = _shares((1 - reliance) * own) * (1 - kept.sum(axis=1, keepdims=True)).clip(0)
    return (kept + rest) * own.sum(axis=1, keepdims=True)


def _shares(amounts: FloatArray) -> FloatArray:
    return amounts / amounts.sum(axis=1, keepdims=True).clip(1e-30)


def logits(
    scores: FloatArray, known: BoolArray, blur: float = BLUR, least: tuple[float, float] = POWER
) -> FloatArray:
    """Logits that make each probability a power of the positive part of its score.

    Regression shrinks scores towards each other, the more so where classes are many and one leads.
    The power is one function for all data, since a few suggested shots are no random sample.
    """
    positive = scores * scores + blur**2
    np.sqrt(positive, out=positive)
    positive += scores
    np.log(positive.clip(1e-12, out=positive), out=positive)
    power = scores.max(axis=1, keepdims=True).clip(0, 1) + (least[0] + least[1] * log(known.sum()))
    return np.multiply(positive, power, out=positive)


def boldness(left_out: FloatArray, labels: IntArray, known: BoolArray) -> float:
    """The factor on the logits under which shots' leave-one-out scores are best calibrated."""
    values = logits(left_out, known)
    right = np.mean(left_out.argmax(axis=1) == labels)
    factors = np.geomspace(0.5, 2.5, 9)
    claimed = [softmax(float(f) * values, known).max(axis=1).mean() for f in factors]
    return float(np.interp(right, claimed, factors))


@dataclass(frozen=True)
class Rows:
    """Some samples as the classifier sees them."""

    vectors: FloatArray
    hints: FloatArray


def corrected(start: Classifier, process: Process, shots: Rows, targets: FloatArray) -> Classifier:
    """With the coefficients that make up for what the mean gets wrong at the shots."""
    residuals = targets - start.mean(shots.vectors, shots.hints)
    return replace(start, coefficients=process.smoother.coefficients(residuals))


def self_trained(
    classifier: Classifier,
    process: Process,
    shots: Rows,
    targets: FloatArray,
    pool: Rows,
    width: int,
    share: float,
) -> Classifier:
    """Alternate between finding each class's cluster in the pool and correcting it by the shots.

    Clusters are compared by whitened cosine, in which no class gains from its size or loses by it.
    """
    vectors = np.concatenate([pool.vectors[:, :width], shots.vectors[:, :width]])
    moments = vectors.T @ vectors / len(vectors)
    reach = process.reach(pool.vectors)
    for turn in range(ROUNDS):
        scores = classifier.mean(pool.vectors, pool.hints) + reach @ classifier.coefficients
        scores = scores.clip(1e-4) * classifier.boosts * classifier.known
        members = np.concatenate([_shares(scores * scores * scores), targets])
        sizes = members.sum(axis=0).clip(1e-12)
        means = vectors.T @ members / sizes
        # The spread within clusters hardly changes after the first round, and is costly to invert.
        if not turn:
            within = moments - (means * (sizes / len(vectors))) @ means.T
            precision = inverse(within, SHRINKAGE * np.trace(within) / width + 1e-6)
        directions = precision @ means
        lengths = np.einsum("ij,ij->j", directions, means) * np.vdot(precision, moments)
        directions *= CLUSTER_TEMPERATURE / np.sqrt(lengths.clip(1e-12))
        moved = replace(classifier, directions=directions, pool_share=share)
        classifier = corrected(moved, process, shots, targets)
    return classifier
