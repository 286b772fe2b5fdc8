"""Stage 6: probabilities that are as sure as the shots have shown the predictions to be."""

from math import exp, log

import numpy as np

from anyshot.methods.contracts import confidence
from anyshot.methods.fewshot.auto import constants
from anyshot.methods.fewshot.auto.decision_function import Link
from anyshot.methods.fewshot.auto.learner_weights import LearnerWeights
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray

STEPS = np.linspace(-2.5, 1.5, 9)
"""The logs of the scales that are tried, about the usual one."""
POWERS = np.geomspace(0.125, 4, 21)
LEAST_TESTS = 50
NO_BLUR = 1e-12


def link(log_scale: float, uniform_share: float = 0.0) -> Link:
    scale = exp(log_scale)
    return Link(constants.BLUR, scale, scale * constants.TOP_SCORE_SLOPE, uniform_share)


def usual_log_scale(n_classes: int, purity: float) -> float:
    """Regression shrinks scores towards each other, the more so where classes are many."""
    return float(np.dot(constants.USUAL_LOG_SCALE, (1, log(max(2, n_classes)), purity)))


def calibrate(
    left_out: FloatArray,
    labels: IntArray,
    pool_scores: FloatArray,
    known: BoolArray,
    n_shots: int,
    learners: LearnerWeights,
) -> Link:
    """The link under which tested shots are as often right as it says.

    `left_out` holds their scores, each without its own label. Suggested shots are the hardest
    samples and say little about the easy ones, so a test counts by how its margin compares with
    those of `pool_scores`.
    """
    usual = usual_log_scale(known.sum(), learners.purity)
    if known.sum() < 2:
        return link(usual, uniform_share=1.0)
    untested = constants.UNTESTED_SHARE / (1 + (n_shots / constants.HALF_TESTED) ** 2)
    if not len(labels):
        return link(usual, untested)
    margins = confidence(left_out[:, known])
    typical = (confidence(pool_scores[:, known]) if len(pool_scores) else margins).mean()
    weights = (margins / max(typical, 1e-9)).clip(
        0, constants.MOST_MARGIN
    ) ** constants.MARGIN_POWER
    weights *= learners.between(constants.TEST_WEIGHT)
    wrong = weights @ (np.where(known, left_out, -np.inf).argmax(axis=1) != labels)
    n_tests = weights.sum() + constants.RIGHT_TESTS
    error = wrong / n_tests
    # Half a standard error higher, so that a few lucky tests do not make noise look sure.
    error += np.sqrt(error * (1 - error) / n_tests) / 2
    guessing = 1 - 1 / known.sum()
    uniform = min(0.95, float(untested + constants.ERROR_SHARE * error**2 / guessing**3))
    expected = [
        weights @ (1 - link(usual + s, uniform)(left_out, known).max(axis=1)) for s in STEPS
    ]
    excess = wrong - np.array(expected) + constants.SCALE_STRENGTH * STEPS
    return link(usual + float(np.interp(0, excess, STEPS)), uniform)


def temper(left_out: FloatArray, labels: IntArray, known: BoolArray) -> Link:
    """For scores that are a softmax already: their power under which the tests are likeliest."""
    links = [Link(NO_BLUR, float(power), 0.0, constants.LEAST_UNIFORM_SHARE) for power in POWERS]
    given = np.arange(len(labels)), labels
    return max(links, key=lambda each: float(np.log(each(left_out, known)[given] + 1e-12).sum()))
