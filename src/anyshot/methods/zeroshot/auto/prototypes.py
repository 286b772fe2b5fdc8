"""The closed form: class means are regressed from attributes, then scored as Gaussians."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from anyshot.methods.zeroshot.auto.gaussians import Metric, Moments
from anyshot.methods.zeroshot.compatibility import Affine, Compatibility
from anyshot.numerics.arrays import BoolArray, FloatArray

LIKENESS = 0.5
"""How much, beside the linear part, a class takes after the seen classes that it is most like."""
CONSTANT = 10.0
"""The prior variance of what all classes share: large, so that it is hardly penalised."""


@dataclass(frozen=True)
class Hyperparameters:
    ridge: float = 0.5
    shrinkage: float = 1.0
    """The multiple of the mean variance that is added to the covariance."""
    anchor: float = 3.0
    """How many samples a prototype that is predicted from attributes is worth."""
    factor: float = 1.0
    """From Gaussian scores to log-probabilities."""
    offset: float = 0.0
    """What an unseen class's score needs to be as likely as a seen class's."""
    lean: FloatArray | float = 0.0
    """For each class, the log of how much likelier than a seen class it is taken to be."""


def kernel(vectors: FloatArray, others: FloatArray) -> FloatArray:
    cosines = vectors @ others.T
    return cosines + LIKENESS * np.exp(2 * (cosines - 1)) + CONSTANT


@dataclass(frozen=True)
class Prototypes:
    """Class means as the attributes predict them: kernel ridge regression over the seen classes."""

    moments: Moments
    vectors: FloatArray
    seen: BoolArray
    duals: FloatArray
    predicted: FloatArray
    """(n_classes, width). A seen class's row is predicted from the other classes."""
    covariance: FloatArray
    """Of a sample about the prototype that attributes predict for its class."""

    @classmethod
    def fit(cls, moments: Moments, vectors: FloatArray, weights: FloatArray, ridge: float) -> Self:
        """`weights` says how much each class's mean counts: 0 if it has no attributes."""
        seen = (weights > 0) & (moments.counts > 0)
        across = kernel(vectors, vectors[seen])
        noise = np.diag(ridge / weights[seen].astype(float))
        inverse = np.linalg.inv(across[seen] + noise).astype(np.float32)
        duals = inverse @ moments.means[seen]
        residuals = duals / np.diag(inverse)[:, None]
        predicted = across @ duals
        predicted[seen] = moments.means[seen] - residuals
        residuals *= np.sqrt(weights[seen] / weights[seen].sum())[:, None]
        covariance = moments.within + residuals.T @ residuals
        return cls(moments, vectors, seen, duals, predicted, covariance)

    @property
    def variance(self) -> float:
        return max(float(np.trace(self.covariance)) / len(self.covariance), 1e-6)

    def metric(self, shrinkage: float) -> Metric:
        return Metric(self.covariance, shrinkage * self.variance)

    def doubt(self, anchor: float) -> FloatArray:
        """(n_classes,) the share of each prototype that rests on attributes, not its own shots."""
        return anchor / (anchor + self.moments.counts)

    def blended(self, anchor: float) -> FloatArray:
        """(n_classes, width) each prototype, from both its attributes and its own shots."""
        means = self.moments.means
        return means + self.doubt(anchor)[:, None] * (self.predicted - means)

    def scorer(self, settings: Hyperparameters) -> Compatibility:
        """The Gaussians about the blended prototypes, split into the terms of an account."""
        centre = self.moments.means[self.seen].sum(axis=0) / max(1, len(self.duals))
        metric = self.metric(settings.shrinkage)
        gaussians = metric.gaussians(self.blended(settings.anchor) - centre)
        slopes = metric.directions(self.duals) @ self.vectors[self.seen]
        rest = gaussians.matrix - slopes @ self.vectors.T
        scorer = Compatibility(
            self.vectors,
            Affine(slopes, -centre @ slopes),
            gaussians.bias,
            shots=Affine(rest, -centre @ rest),
        ).scaled(settings.factor)
        offsets = settings.offset * self.doubt(settings.anchor) + settings.lean
        return replace(scorer, intercept=scorer.intercept + offsets)
