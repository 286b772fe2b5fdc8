"""Shots that look mislabelled."""

from dataclasses import dataclass

import numpy as np

from anyshot.methods.fewshot.auto import AutoFit
from anyshot.methods.fewshot.auto.classifier import logits
from anyshot.methods.fewshot.auto.gaussian_process import Process
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.softmax import softmax

ERROR_RATE = 0.05
"""How often a label is taken to be wrong before looking."""
LABEL_NOISE = 0.5
"""The process is smoothed more than for prediction, so that one wrong shot sways little."""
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
    """Judge each shot by the others, the priors and the pool, leaving out its near-duplicates.

    A class's only shot is what defines the class, so it is not suspected.
    """
    shots, lesson = fit.supervision.shots, fit.lesson
    likely = lesson.labels
    suspicion: FloatArray = np.zeros(len(likely))
    if np.count_nonzero(lesson.counts) > 1:
        likely, suspicion = _judge(fit)
    _, first, group = np.unique(fit.shot_groups, return_index=True, return_inverse=True)
    representative = np.searchsorted(lesson.shots, shots[first[group]])
    order = np.argsort(-suspicion[representative], kind="stable")
    return Suspects(shots[order], likely[representative[order]], suspicion[representative[order]])


def _judge(fit: AutoFit) -> tuple[IntArray, FloatArray]:
    lesson, ensemble = fit.lesson, fit.ensemble
    vectors, targets = ensemble.shots.vectors, lesson.targets
    known = ensemble.plain.known | (lesson.counts > 0)
    smoother = Process.fit(vectors, lesson.labels, lesson.seed, noise=LABEL_NOISE).smoother
    mean = ensemble.classifier.mean(vectors, ensemble.shots.hints) * MEAN_SHARE
    discounted = targets
    for _ in range(PASSES):
        residuals = discounted - mean
        scores = mean + smoother.left_out(residuals, smoother.coefficients(residuals))
        chances = softmax(logits(scores * ensemble.plain.boosts, known), known)
        own = chances[targets > 0].astype(np.float64)
        mislabelled = (1 - own).clip(0) * ERROR_RATE / (known.sum() - 1)
        suspicion = lesson.judged * mislabelled / (mislabelled + own * (1 - ERROR_RATE))
        # A wrong shot makes its neighbours look wrong too, until it is discounted.
        discounted = targets * (1 - suspicion[:, None]).astype(np.float32)
    return np.where((targets > 0) | ~known, -1, chances).argmax(axis=1), suspicion
