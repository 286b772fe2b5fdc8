"""A small model on cheap features, which imitates the full model and knows when it may not."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from anyshot.methods.cascade.regression import Polynomial
from anyshot.numerics.arrays import Arrays, BoolArray, FloatArray
from anyshot.numerics.softmax import softmax

_SLOPE_PENALTY = 0.1
"""It keeps a class's own slope near the one that all share, where the class has few members."""
_WEAK_PENALTY = 0.01
_LOG_RANGE = 4.6
"""A student need not learn how far below a hundredth of the likeliest class another one lies."""


@dataclass(frozen=True)
class Task:
    """Which classes can be given, and how their probabilities become a label."""

    classes: BoolArray
    """(n_classes,)"""
    thresholds: FloatArray | None = None
    """With several labels a sample, each class is given above its threshold."""

    def probabilities(self, logits: FloatArray) -> FloatArray:
        if self.thresholds is None:
            return softmax(logits, self.classes)
        return np.exp(-np.logaddexp(0, -logits)).clip(1e-9, 1 - 1e-6) * self.classes

    def scores(self, probabilities: FloatArray) -> FloatArray:
        """What a student is fitted to: the logits of the full model, scaled to within ±1."""
        logits = np.log(probabilities.clip(1e-9))
        if self.thresholds is not None:
            return ((logits - np.log((1 - probabilities).clip(1e-9))) / _LOG_RANGE).clip(-1, 1)
        below_best = ((logits - logits.max(axis=1, keepdims=True)) / _LOG_RANGE).clip(-1)
        return below_best - below_best.mean(axis=1, keepdims=True)

    def chosen(self, probabilities: FloatArray) -> BoolArray:
        """(n_samples, n_classes) the classes that each sample is given."""
        if self.thresholds is None:
            return np.asarray(np.arange(len(self.classes)) == probabilities.argmax(axis=1)[:, None])
        return probabilities > self.thresholds

    def log_loss(self, probabilities: FloatArray, targets: FloatArray) -> float:
        loss = -np.vdot(targets, np.log(probabilities.clip(1e-300)))
        if self.thresholds is not None:
            loss -= np.vdot(1 - targets, np.log1p(-probabilities))
        return float(loss)


@dataclass(frozen=True)
class Link:
    """From scores to logits, with a slope and a bias a class: vector scaling (Guo et al. 2017)."""

    slopes: FloatArray
    biases: FloatArray

    @classmethod
    def fit(cls, scores: FloatArray, targets: FloatArray, task: Task) -> Self:
        """By penalised maximum likelihood. The scores must be of held-out samples."""
        from scipy.optimize import minimize

        n_classes = scores.shape[1]
        # One shared slope, then each class's departure from it, then the biases.
        penalties = np.repeat([_WEAK_PENALTY, _SLOPE_PENALTY, _WEAK_PENALTY], [1, *[n_classes] * 2])

        def split(values: FloatArray) -> tuple[FloatArray, FloatArray]:
            return values[0] + values[1 : 1 + n_classes], values[1 + n_classes :]

        def objective(values: FloatArray) -> tuple[float, FloatArray]:
            found = task.probabilities(cls(*split(values))(scores))
            errors = found - targets
            slopes = np.einsum("ij,ij->j", errors, scores)
            gradient = np.r_[slopes.sum(), slopes, errors.sum(axis=0)] + penalties * values
            return task.log_loss(found, targets) + penalties @ values**2 / 2, gradient

        start, limits = np.r_[5, np.zeros(2 * n_classes)], {"maxiter": 100, "ftol": 1e-6}
        return cls(
            *split(minimize(objective, start, jac=True, method="L-BFGS-B", options=limits).x)
        )

    def __call__(self, scores: FloatArray) -> FloatArray:
        return scores * self.slopes + self.biases


@dataclass(frozen=True)
class Student:
    task: Task
    polynomial: Polynomial
    probability: Link
    """To the probabilities that the full model gives, on average, to samples with these scores."""
    agreement: Link
    """To the probability that the full model's label has each class."""
    weights: FloatArray
    """(n_classes,) what it costs to add or miss each class, where a doubt of 1 is too much."""

    @property
    def learners(self) -> tuple[int, ...]:
        return tuple(self.polynomial.transforms)

    def __call__(self, raw: Mapping[int, FloatArray]) -> tuple[FloatArray, BoolArray]:
        """The (n_samples, n_classes) probabilities, and for which samples they may stand."""
        scores = self.polynomial(raw)
        found = self.task.probabilities(self.probability(scores))
        wrong = np.abs(self.task.chosen(found) - self.task.probabilities(self.agreement(scores)))
        return found.astype(np.float32), wrong @ self.weights < 1

    def to_arrays(self) -> Arrays:
        return {
            **self.polynomial.to_arrays(),
            "given": self.task.classes,
            "probability_slopes": self.probability.slopes,
            "probability_biases": self.probability.biases,
            "agreement_slopes": self.agreement.slopes,
            "agreement_biases": self.agreement.biases,
            "doubt_weights": self.weights,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, thresholds: FloatArray | None) -> Self:
        return cls(
            Task(arrays["given"], thresholds),
            Polynomial.from_arrays(arrays),
            Link(arrays["probability_slopes"], arrays["probability_biases"]),
            Link(arrays["agreement_slopes"], arrays["agreement_biases"]),
            arrays["doubt_weights"],
        )
