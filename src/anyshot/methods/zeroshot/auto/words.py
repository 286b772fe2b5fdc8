"""Stage 2: what the attributes' words, and answers on samples, say before any class is seen."""

from dataclasses import dataclass

import numpy as np

from anyshot.methods.zeroshot.auto import constants
from anyshot.methods.zeroshot.auto.gaussians import Metric
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.linalg import inverse


@dataclass(frozen=True)
class Detectors:
    """A direction for each attribute. Its product with a sample is the attribute's *reading*."""

    directions: FloatArray
    """(n_attributes, width), zero for an attribute with neither words nor answers."""
    embeddings: FloatArray
    """(n_attributes, raw width) the words in their encoders' own spaces: of unit length, or 0."""


@dataclass(frozen=True)
class Start:
    """The regression's prior: the class means that it predicts with no seen class."""

    vectors: FloatArray
    """(n_classes, n_attributes) the class vectors."""
    slopes: FloatArray | None = None
    """(n_attributes, width) how each attribute moves a class's mean; None without detectors."""
    covariance: FloatArray | None = None
    """Of the pool."""
    pool_share: float = 0.0
    """How far that stands in for the shots' covariance."""
    centred: bool = False
    """Whether these means lie about the pool's, which places them better than a few shots can."""

    def mixed(self, covariance: FloatArray) -> FloatArray:
        if self.covariance is None:
            return covariance
        return covariance + np.float32(self.pool_share) * (self.covariance - covariance)


def pool_covariance(x: FloatArray) -> FloatArray:
    """The covariance of the pool, tending to an isotropic one as its samples become few."""
    centred = x - x.sum(axis=0) / max(len(x), 1)
    scatter = centred.T @ centred
    scatter.flat[:: len(scatter) + 1] += constants.PRIOR_SAMPLES * constants.PRIOR_VARIANCE
    return scatter / np.float32(len(x) + constants.PRIOR_SAMPLES)


def answered(
    words: FloatArray, x: FloatArray, answers: IntArray, covariance: FloatArray
) -> FloatArray:
    """The words' directions, moved by ridge regression until they agree with the answers.

    `answers` is as in `AttributeSupervision`, and its rows count in `x`.
    """
    directions = words.copy()
    spreads = np.sqrt(np.einsum("kd,kd->k", words @ covariance, words))
    usual = np.median(spreads[spreads > 0]) if spreads.any() else constants.PRIOR_VARIANCE**0.5
    noise = constants.ANSWER_NOISE * float(np.trace(covariance))
    for attribute in np.unique(answers[:, 1]):
        rows, _, yes = answers[answers[:, 1] == attribute].T
        samples, signs = x[rows], 2 * yes - 1
        # A reading that is already past the margin is left where it is.
        short = constants.ANSWER_MARGIN * usual - signs * (samples @ words[attribute])
        duals = inverse(samples @ samples.T, noise) @ (signs * short.clip(0))
        directions[attribute] += duals @ samples
    return directions


def start_from(
    detectors: Detectors,
    vectors: FloatArray,
    weights: FloatArray,
    covariance: FloatArray,
    seen: BoolArray,
    means: FloatArray,
) -> Start:
    """Class means that follow the classes' vectors, as strongly as the `seen` ones' `means` do."""
    roots = np.sqrt(weights, dtype=np.float32)[:, None]
    directions = separated(roots * detectors.directions, roots * detectors.embeddings)
    # The pool shows which other features vary together with each reading.
    slopes = directions @ covariance
    metric = Metric.shrunk(covariance, constants.SHRINKAGE)
    spreads = score_spreads(metric.directions(vectors @ slopes), covariance)
    if not spreads.any():
        return Start(vectors)
    # A class whose words happen to vary much over the samples would otherwise gather them.
    usual = np.median(spreads[spreads > 0])
    scaled, slopes = vectors * (usual / spreads.clip(usual / 2, usual * 2))[:, None], slopes / usual
    strength = fit_strength(means[seen], scaled[seen] @ slopes, metric)
    trust = min(1, strength - constants.LEAST_STRENGTH)
    if trust <= 0:
        return Start(vectors)
    share = trust * constants.POOL_CLASSES / (constants.POOL_CLASSES + seen.sum())
    return Start(scaled, slopes * np.float32(strength), covariance, float(share))


def fit_strength(means: FloatArray, guesses: FloatArray, metric: Metric) -> float:
    """The least-squares factor from the words' `guesses` to the class `means`, with a prior."""
    directions = metric.directions(guesses).T
    along, lengths = (float(np.vdot(directions, each)) for each in (means, guesses))
    slope = max(0.0, along / max(lengths, 1e-12))
    share = constants.STRENGTH_CLASSES / (constants.STRENGTH_CLASSES + len(means))
    return float(slope + share * (constants.WORD_STRENGTH - slope))


def separated(directions: FloatArray, embeddings: FloatArray) -> FloatArray:
    """(E E' + lambda I)^-1 W. Words overlap: "blue wing" and "blue back" both read blue."""
    ridge = constants.WORD_RIDGE
    if len(embeddings) <= embeddings.shape[1]:
        return inverse(embeddings @ embeddings.T, ridge) @ directions
    # The same by the Woodbury identity, for more attributes than dimensions.
    shared = inverse(embeddings.T @ embeddings, ridge) @ (embeddings.T @ directions)
    return (directions - embeddings @ shared) / np.float32(ridge)


def score_spreads(directions: FloatArray, covariance: FloatArray) -> FloatArray:
    """(n,) the standard deviation of the samples along each of the (width, n) directions."""
    return np.sqrt(np.einsum("dc,dc->c", covariance @ directions, directions).clip(0))
