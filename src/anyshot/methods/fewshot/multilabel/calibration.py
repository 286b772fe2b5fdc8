"""From scores to probabilities, and from probabilities to each class's threshold."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from anyshot.methods.contracts import UNLABELLED, AnswerArray
from anyshot.numerics.arrays import BoolArray, FloatArray

PIVOT = 0.4
"""About the score at which a class becomes likely. Lines turn about it."""
FIRST_SLOPE = 10.0
SHARED_SPREAD = (3.0, 1.5)
"""Prior standard deviations of the slope and height of the line that all classes share."""
CLASS_SPREAD = (1.5, 0.5)
"""The same for how far one class's line lies from that."""
FIRST_CEILING = 0.6
"""The highest probability before any answer: names can be wrong, and not merely vague."""
NEWTON_STEPS = 8
LEAST_THRESHOLD = 0.1
LEAST_LIFT = 1.5
"""A predicted sample is at least this many times likelier than the average one, or likely."""


def sigmoid(logits: FloatArray) -> FloatArray:
    return 1 / (1 + np.exp(-logits.clip(-30, 30)))


def logit(probability: float) -> float:
    return float(np.log(probability / (1 - probability)))


def usual_rate(n_classes: int) -> float:
    """The share of answers that is taken to be yes before any is given: up to two a sample."""
    return 2 / (n_classes + 5)


@dataclass(frozen=True)
class Calibration:
    """p = ceiling * sigmoid(slope * score + intercept), with (n_classes,) arrays (Platt 1999)."""

    slopes: FloatArray
    intercepts: FloatArray
    ceilings: FloatArray

    @classmethod
    def fit(cls, left_out: FloatArray, answers: AnswerArray, rate: float) -> Self:
        """From leave-one-out scores: one line for all classes, then each class's own near it."""
        given, yes = answers != UNLABELLED, answers == 1
        scores = np.where(given, left_out - PIVOT, 0).astype(np.float64)
        # At first, the line gives the base rate to a score that is the base rate.
        first = np.array([[FIRST_SLOPE, logit(rate) + FIRST_SLOPE * (PIVOT - rate)]])
        shared = _lines(
            scores.reshape(-1, 1), yes.reshape(-1, 1), given.reshape(-1, 1), first, SHARED_SPREAD
        )
        slopes, heights = _lines(scores, yes, given, shared, CLASS_SPREAD).T
        # Left out, a lone yes scores lowest of all, which is no reason to turn the order round.
        slopes = slopes.clip(0.1)
        support = np.minimum(given.sum(axis=0), yes.sum())
        ceilings = 1 - (1 - FIRST_CEILING) / (1 + support / 2)
        return cls(*(each.astype("f") for each in (slopes, heights - slopes * PIVOT, ceilings)))


def _lines(
    scores: Any, yes: Any, given: Any, start: FloatArray, spread: tuple[float, float]
) -> FloatArray:
    """(n_columns, 2) logistic regressions' slopes and heights, with a Gaussian prior at `start`."""
    precision = 1 / np.square(spread)

    def derivatives(lines: FloatArray) -> tuple[FloatArray, FloatArray]:
        chances = sigmoid(lines[:, 0] * scores + lines[:, 1])
        errors, weights = given * (chances - yes), given * chances * (1 - chances)
        gradient = np.column_stack([(errors * scores).sum(axis=0), errors.sum(axis=0)])
        moments = [(weights * scores**power).sum(axis=0) for power in (2, 1, 0)]
        hessian = np.array([moments[:2], moments[1:]]).transpose(2, 0, 1)
        return gradient + precision * (lines - start), hessian + np.diag(precision)

    def loss(lines: FloatArray) -> FloatArray:
        logits = lines[:, 0] * scores + lines[:, 1]
        misfit = (given * (np.logaddexp(0, logits) - yes * logits)).sum(axis=0)
        return misfit + np.square(lines - start) @ precision / 2

    lines = np.tile(start, (scores.shape[1], 1))
    losses = loss(lines)
    for _ in range(NEWTON_STEPS):
        gradient, hessian = derivatives(lines)
        step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
        if np.abs(step).max(initial=0) < 1e-2:
            break
        # Far from the optimum, a full step can overshoot.
        while (worse := (tried := loss(lines - step)) > losses + 1e-6).any():
            step[worse] /= 2
        lines, losses = lines - step, tried
    return lines


def best_thresholds(probabilities: FloatArray, taught: BoolArray) -> FloatArray:
    """(n_classes,) half of each class's best expected F1, which attains it (Lipton et al. 2014).

    Where a class can hardly be told, that rule would give it to every sample, so it has a floor.
    """
    if not len(probabilities):
        return np.where(taught, 0.5, 1).astype(np.float32)
    found = np.sort(probabilities.T, axis=1)[:, ::-1].cumsum(axis=1)
    members = found[:, -1:]
    halves = (found / (np.arange(1, found.shape[1] + 1, dtype="f") + members)).max(axis=1)
    floor = (LEAST_LIFT * members[:, 0] / found.shape[1]).clip(LEAST_THRESHOLD, 0.5)
    return np.where(taught, np.maximum(halves, floor), 1).astype(np.float32)
