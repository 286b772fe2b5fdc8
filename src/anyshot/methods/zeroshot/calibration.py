"""From scores to probabilities, by a logistic fit on held-out samples."""

import numpy as np

from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.softmax import softmax

FLOOR = 60
"""No score counts as further below the best, since subnormal numbers slow every later product."""


def allowing(candidates: BoolArray) -> FloatArray:
    """What to add to scores so that only the candidates count. Finite, so sums stay defined."""
    return np.where(candidates, np.float32(0), np.float32(-1e9))


def class_weights(labels: IntArray) -> FloatArray:
    """A weight for each sample: every class weighs the same, and all weigh 1."""
    counts = np.bincount(labels)
    return (1 / (counts[labels] * np.count_nonzero(counts))).astype(np.float32)


def calibrate(
    terms: FloatArray, allowed: FloatArray, labels: IntArray, weights: FloatArray, usual: FloatArray
) -> tuple[FloatArray, float]:
    """The factors of `terms` (n_terms, n_rows, n_classes) that predict best, and their log loss.

    `allowed` comes from `allowing` each row's candidates. A weak prior holds each factor
    near its `usual` value, so that a few samples that are all right do not give certainty.
    """
    rows = np.arange(len(labels))
    observed = terms[:, rows, labels] @ weights
    stiffness = 1 / (len(labels) * np.maximum(usual, 1e-6) ** 2)

    def evaluate(factors: FloatArray) -> tuple[float, FloatArray]:
        scores = np.tensordot(factors.astype(np.float32), terms, 1) + allowed
        probabilities = softmax(scores, floor=FLOOR)
        loss = -np.log(probabilities[rows, labels]) @ weights
        return float(loss + stiffness @ (factors - usual) ** 2 / 2), probabilities

    # Newton's method is safest from flat probabilities, where the curvature is greatest.
    factors = usual / 4
    loss, probabilities = evaluate(factors)
    for _ in range(30):
        weighted = terms * probabilities
        means = weighted.sum(axis=2)
        gradient = means @ weights - observed + stiffness * (factors - usual)
        hessian = np.tensordot(weighted * weights[:, None], terms, ([1, 2], [1, 2]))
        hessian = hessian - (means * weights) @ means.T + np.diag(stiffness)
        step = np.linalg.lstsq(hessian, gradient)[0]
        if step @ gradient < 1e-3:
            break
        while (trial := evaluate(factors - step))[0] > loss and step @ gradient > 1e-6:
            step /= 2
        factors, (loss, probabilities) = factors - step, trial
    return factors, loss


def temperature(scores: FloatArray, labels: IntArray, candidates: BoolArray) -> float:
    """The one factor that calibrates `scores`. It is above 0, so it changes no prediction."""
    if not len(labels):
        return 1.0
    weights = class_weights(labels)
    factors = calibrate(scores[None], allowing(candidates), labels, weights, np.ones(1))[0]
    return max(float(factors[0]), 0.01)
