"""Shots that look mislabelled."""

from dataclasses import dataclass

import numpy as np

from anyshot.methods.fewshot.auto import AutoFit, calibration
from anyshot.methods.fewshot.auto.gaussian_process import GaussianProcess
from anyshot.methods.fewshot.auto.self_training import class_boosts
from anyshot.numerics.arrays import FloatArray, IntArray

ERROR_RATE = 0.05
"""How often a label is taken to be wrong before looking."""
LABEL_NOISE = 0.5
"""More noise than for prediction, so that one wrong shot sways little."""
MEAN_SHARE = 0.5
"""The pool's clusters count for half, because the shot being judged has helped to shape them."""
PASSES = 3
WORTH_A_LOOK = 0.15


@dataclass(frozen=True)
class Suspects:
    """Every shot, the most suspect first."""

    rows: IntArray
    likely: IntArray
    """The class that the other shots suggest instead."""
    suspicion: FloatArray
    """From 0 to 1: a cautious estimate of the chance that the label is wrong."""

    @property
    def flagged(self) -> int:
        """How many of the leading rows are worth a second look."""
        return int(np.count_nonzero(self.suspicion > WORTH_A_LOOK))


def suspect_shots(fit: AutoFit) -> Suspects:
    """Judge each shot by the priors, the pool and the other shots, leaving out its near-duplicates
    and its group.

    A class's only shot is what defines the class, so it is not suspected.
    """
    shots, training = fit.supervision.shots, fit.training
    likely = training.labels
    suspicion: FloatArray = np.zeros(len(likely))
    if np.count_nonzero(training.counts) > 1:
        likely, suspicion = _judge(fit)
    _, first, repeat = np.unique(fit.repeats, return_index=True, return_inverse=True)
    representative = np.searchsorted(training.shots, shots[first[repeat]])
    order = np.argsort(-suspicion[representative], kind="stable")
    return Suspects(shots[order], likely[representative[order]], suspicion[representative[order]])


def _judge(fit: AutoFit) -> tuple[IntArray, FloatArray]:
    training, posterior = fit.training, fit.posterior
    shots, targets = posterior.inputs(training.shots), training.targets
    known = posterior.function.known | (training.counts > 0)
    gamma, every = posterior.process.gamma, np.arange(len(targets))
    process = GaussianProcess.fit(shots.vectors, training.labels, training.seed, gamma, LABEL_NOISE)
    means = posterior.function.means(shots) * MEAN_SHARE
    boosts = class_boosts(training, posterior.inputs.priors.total_weight)
    link = calibration.link(calibration.usual_log_scale(known.sum(), posterior.learners.purity))
    discounted = targets
    for _ in range(PASSES):
        scores = means + process.left_out(discounted - means, training.groups, every) * boosts
        chances = link(scores, known)
        own = chances[targets > 0].astype(np.float64)
        mislabelled = (1 - own).clip(0) * ERROR_RATE / (known.sum() - 1)
        suspicion = training.testable * mislabelled / (mislabelled + own * (1 - ERROR_RATE))
        # A wrong shot makes its neighbours look wrong too, until it is discounted.
        discounted = targets * (1 - suspicion[:, None]).astype(np.float32)
    return np.where((targets > 0) | ~known, -1, chances).argmax(axis=1), suspicion
