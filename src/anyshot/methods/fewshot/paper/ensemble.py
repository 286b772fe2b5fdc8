"""The ensemble of Eq. 1, extended to learners that abstain, and its stored form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from anyshot.methods.fewshot.paper.learners import Shots
from anyshot.methods.fewshot.priors import PriorSoftmax, PriorVote, combined
from anyshot.numerics.arrays import Arrays, BoolArray, FloatArray
from anyshot.numerics.features import Transform


def combine(votes: FloatArray, has_shots: BoolArray, priors: Sequence[PriorVote]) -> FloatArray:
    """Eq. 1, from the weighted sum of the shots' `votes` and from the priors that are on.

    Shots say nothing of a class that has none. Such a class keeps the probability that the priors
    give it, and the shots share out the rest. With no learner at all, the result is uniform.
    """
    priors = [prior for prior in priors if prior.taught.any()]
    if priors:
        prior_mean = combined(priors, has_shots)
        shot_weight = votes.sum(axis=1, keepdims=True)
        votes = (
            votes * prior_mean[:, has_shots].sum(axis=1, keepdims=True)
            + prior_mean * shot_weight * ~has_shots
            + prior_mean * sum(prior.weight for prior in priors)
        )
    if not votes[:1].any():
        votes = np.ones_like(votes)
    return np.divide(votes, votes.sum(axis=1, keepdims=True), order="C", dtype=np.float32)


@dataclass(frozen=True)
class PaperPredictor:
    """The learners that are on, by number, with the shots' unit vectors in each feature space."""

    shots: Shots
    weights: FloatArray
    transforms: Mapping[int, Transform]
    vectors: Mapping[int, FloatArray]
    priors: Mapping[int, PriorSoftmax]

    @property
    def learners(self) -> tuple[int, ...]:
        return (*self.transforms, *self.priors)

    def distributions(self, inputs: Mapping[int, FloatArray]) -> FloatArray:
        votes = np.zeros((len(inputs[self.learners[0]]), len(self.shots.counts)), dtype=np.float32)
        for k, transform in self.transforms.items():
            # In single precision, a sample's result would vary with the size of its batch.
            samples = transform(inputs[k]).astype(np.float64)
            votes += float(self.weights[k]) * self.shots.vote(self.vectors[k], samples)
        priors = [
            PriorVote(prior(inputs[k]), prior.taught, float(self.weights[k]))
            for k, prior in self.priors.items()
        ]
        return combine(votes, self.shots.counts > 0, priors)

    def to_arrays(self) -> Arrays:
        """Every number that the answers depend on, as `classifier/schema.py` lists them."""
        arrays = {
            "labels": self.shots.labels,
            "has_shots": self.shots.counts > 0,
            "temperature": np.array(self.shots.temperature),
            "weights": self.weights.astype(float),
        }
        for k, transform in self.transforms.items():
            arrays |= {**transform.to_arrays(k), f"shots{k}": self.vectors[k]}
        for k, prior in self.priors.items():
            arrays |= {f"prior_classes{k}": prior.taught, f"prior_scale{k}": np.array(prior.scale)}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        numbers = range(len(arrays["weights"]))
        vectors = {k: arrays[f"shots{k}"] for k in numbers if f"shots{k}" in arrays}
        return cls(
            shots=Shots(arrays["labels"], len(arrays["has_shots"]), float(arrays["temperature"])),
            weights=arrays["weights"],
            transforms={k: Transform.from_arrays(arrays, k) for k in vectors},
            vectors=vectors,
            priors={
                k: PriorSoftmax(arrays[f"prior_classes{k}"], float(arrays[f"prior_scale{k}"]))
                for k in numbers
                if f"prior_classes{k}" in arrays
            },
        )
