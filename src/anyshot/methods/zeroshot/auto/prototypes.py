"""Stages 3 and 4: class means are regressed from attributes, then scored as Gaussians."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from anyshot.methods.zeroshot.auto import constants
from anyshot.methods.zeroshot.auto.gaussians import Metric, Moments, mean_variance
from anyshot.methods.zeroshot.auto.words import Start
from anyshot.methods.zeroshot.compatibility import Affine, Compatibility
from anyshot.methods.zeroshot.supervision import AttributeSupervision
from anyshot.numerics.arrays import BoolArray, FloatArray
from anyshot.numerics.features import unit


@dataclass(frozen=True)
class Hyperparameters:
    ridge: float
    """lambda."""
    anchor: float
    """kappa, how many shots a prototype that is predicted from attributes is worth."""
    logit_scale: float = 1.0
    """From Gaussian scores to log-probabilities."""
    unseen_offset: float = 0.0
    """What an unseen class's score needs to be as likely as a seen class's."""
    log_priors: FloatArray | float = 0.0
    """For each class, the log of how much likelier than a seen class it is taken to be."""


def seen_weights(supervision: AttributeSupervision) -> FloatArray:
    """(n_classes,) how far each class counts as seen: fully with half the usual number of shots.

    A class passes from unseen to seen by degrees, so that its first shots cost it nothing.
    """
    counts = supervision.counts
    usual = np.quantile(counts[supervision.seen], 0.75) if supervision.seen.any() else 1
    return np.minimum(counts / min(usual / 2, constants.MATURE_SHOTS), 1, dtype=np.float32)


def kernel(start: Start, seen: BoolArray) -> FloatArray:
    """(n_classes, n_seen) between every class's vector and the `seen` ones'."""
    vectors, directions = start.vectors, unit(start.vectors)
    gaussian = np.exp(2 * (directions @ directions[seen].T - 1))
    constant = 0 if start.centred else constants.CONSTANT_VARIANCE
    return vectors @ vectors[seen].T + constants.RBF_WEIGHT * gaussian + constant


def word_means(start: Start, width: int) -> FloatArray:
    """(n_classes, width) the class means that the words predict."""
    if start.slopes is None:
        return np.zeros((len(start.vectors), width), np.float32)
    return start.vectors @ start.slopes


@dataclass(frozen=True)
class Prototypes:
    """Class means as the words predict them, plus kernel ridge regression of what they miss."""

    moments: Moments
    start: Start
    seen: BoolArray
    duals: FloatArray
    predicted: FloatArray
    """(n_classes, width). A seen class's row is predicted from the other classes."""
    covariance: FloatArray
    """Of a sample about the prototype that attributes predict for its class."""

    @classmethod
    def fit(
        cls, moments: Moments, start: Start, weights: FloatArray, settings: Hyperparameters
    ) -> Self:
        """`weights` says how much each class's mean counts: 0 if it has no attributes."""
        seen = (weights > 0) & (moments.counts > 0)
        across = kernel(start, seen)
        noise = np.diag(settings.ridge / weights[seen].astype(float))
        inverse = np.linalg.inv(across[seen] + noise).astype(np.float32)
        predicted = word_means(start, len(moments.squares))
        duals = inverse @ (moments.means - predicted)[seen]
        predicted += across @ duals
        # Leave-one-out residuals in closed form: Rasmussen and Williams (2006), Eq. 5.12.
        residuals = duals / np.diag(inverse)[:, None]
        predicted[seen] = moments.means[seen] - residuals
        residuals *= np.sqrt(weights[seen] / weights[seen].sum())[:, None]
        covariance = start.mixed(moments.within + residuals.T @ residuals)
        return cls(moments, start, seen, duals, predicted, covariance)

    @cached_property
    def metric(self) -> Metric:
        return Metric.shrunk(self.covariance, constants.SHRINKAGE)

    @cached_property
    def cluster_metric(self) -> Metric:
        """For the pool step. The fewer the shots a dimension, the less their shape is believed."""
        within = self.start.mixed(self.moments.within)
        shrinkage = constants.POOL_SHRINKAGE * len(within) / max(self.moments.freedom, 1)
        shrinkage = min(constants.MAX_POOL_SHRINKAGE, shrinkage)
        return Metric(within, shrinkage * mean_variance(self.covariance))

    def attribute_shares(self, anchor: float) -> FloatArray:
        """(n_classes,) the share of each prototype that rests on attributes, not its own shots."""
        return anchor / (anchor + self.moments.counts)

    def blended(self, anchor: float) -> FloatArray:
        """(n_classes, width) each prototype, from both its attributes and its own shots."""
        means = self.moments.means
        return means + self.attribute_shares(anchor)[:, None] * (self.predicted - means)

    def scorer(self, settings: Hyperparameters) -> Compatibility:
        """The Gaussians about the blended prototypes, split into the terms of an account."""
        vectors, metric = self.start.vectors, self.metric
        gaussians = metric.gaussians(self.blended(settings.anchor))
        slopes = metric.directions(self.duals) @ vectors[self.seen]
        if self.start.slopes is not None:
            slopes += metric.directions(self.start.slopes)
        rest = Affine(gaussians.matrix - slopes @ vectors.T, np.zeros_like(gaussians.bias))
        scorer = Compatibility(
            vectors,
            Affine(slopes, np.zeros(vectors.shape[1], np.float32)),
            gaussians.bias,
            shots=rest if self.moments.counts.any() else None,
        ).scaled(settings.logit_scale)
        offsets = settings.unseen_offset * self.attribute_shares(settings.anchor)
        return replace(scorer, intercept=scorer.intercept + offsets + settings.log_priors)
