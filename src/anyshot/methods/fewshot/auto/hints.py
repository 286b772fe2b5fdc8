"""What class names and attributes say of a sample, and how far the shots bear them out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from anyshot.methods.contracts import Prior
from anyshot.methods.fewshot.auto.gaussian_process import Process
from anyshot.methods.fewshot.priors import PriorSoftmax, PriorVote, belief
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray

CENTRING = 0.6
"""Some names are close to every sample. But a common class looks the same, so only this share of
each name's mean score is taken off."""
GOODWILL = 0.5
"""How much evidence, in shots' worth of squared residual, stands for full trust at the start."""


@dataclass(frozen=True)
class Hint:
    """One prior, as distributions over the classes that it was taught."""

    learner: PriorSoftmax
    offsets: FloatArray

    @classmethod
    def fit(cls, prior: Prior, landmarks: IntArray, shots: IntArray, seed: int) -> Self:
        """Similarities are put on a scale by the landmarks, or where there are none, the shots."""
        rows = landmarks if len(landmarks) else shots
        scores = prior.scores[rows] if len(rows) else prior.scores
        offsets = np.zeros(scores.shape[1], dtype=np.float32)
        if len(landmarks) and not prior.calibrated:
            offsets += np.nan_to_num(CENTRING * scores.mean(axis=0, dtype=np.float64), neginf=0)
        return cls(PriorSoftmax.fit(Prior(scores - offsets, prior.calibrated), seed), offsets)

    def __call__(self, scores: FloatArray) -> FloatArray:
        return self.learner(scores - self.offsets)


@dataclass(frozen=True)
class Hints:
    """The priors that are on, by learner number, and their say among themselves."""

    parts: Mapping[int, Hint]
    weights: Mapping[int, float]
    has_shots: BoolArray

    @property
    def taught(self) -> BoolArray:
        masks = [part.learner.taught for part in self.parts.values()]
        return np.any([np.zeros_like(self.has_shots), *masks], axis=0)

    def __call__(self, scores: Mapping[int, FloatArray], n_rows: int) -> FloatArray:
        """(n_rows, n_classes) the priors' joint belief; all 0 if there is none."""
        if not self.parts:
            return np.zeros((n_rows, len(self.has_shots)), dtype=np.float32)
        votes = [
            PriorVote(part(scores[k]), part.learner.taught, self.weights[k])
            for k, part in self.parts.items()
        ]
        return belief(votes, self.has_shots)


def trust(process: Process, hints: FloatArray, targets: FloatArray) -> float:
    """From 0 to 1, how much of the shots' `targets` the `hints` explain that the kernel does not.

    This is the generalised least-squares coefficient of the hints as the process's mean, squared
    so that middling hints fade fast.
    """
    hints = hints * targets.any(axis=0)
    smoother = process.smoother
    # What the process leaves unexplained is the inverse covariance, up to the noise as a factor.
    surprise = (hints - smoother.design @ smoother.coefficients(hints)) / process.noise
    slope = (np.vdot(surprise, targets) + GOODWILL) / (np.vdot(surprise, hints) + GOODWILL)
    return float(np.clip(slope, 0, 1) ** 2)
