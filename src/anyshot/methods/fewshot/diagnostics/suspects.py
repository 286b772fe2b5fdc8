"""Shots that look mislabelled."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from anyshot.methods.fewshot.auto import AutoFit, calibration
from anyshot.methods.fewshot.auto.gaussian_process import GaussianProcess, LeftOut
from anyshot.methods.fewshot.auto.self_training import class_boosts
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.features import chunks

ERROR_RATE = 0.05
"""How often a label is taken to be wrong before looking."""
LABEL_NOISE = 0.5
"""More noise than for prediction, so that one wrong shot sways little."""
MEAN_SHARE = 0.5
"""The pool's clusters count for half, because the shot being judged has helped to shape them."""
PASSES = 3
NEGLIGIBLE = 0.01
"""A class is scored again only once the suspicion of one of its shots has moved by this much."""
WORTH_A_LOOK = 0.15

Rescore = Callable[[FloatArray, IntArray], Callable[[slice], FloatArray]]
"""From the trust in each shot, and the classes where it changed, to any shots' left-out scores."""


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
    order = np.argsort(-suspicion[training.stand_ins], kind="stable")
    places = training.stand_ins[order]
    return Suspects(shots[order], likely[places], suspicion[places])


def _judge(fit: AutoFit) -> tuple[IntArray, FloatArray]:
    training, posterior = fit.training, fit.posterior
    labels, known = training.labels, posterior.function.known | (training.counts > 0)
    rescore = _by_process(fit) if posterior.class_means is None else _by_class_means(fit)
    link = calibration.link(calibration.usual_log_scale(known.sum(), posterior.learners.purity))
    likely, own = labels.copy(), np.empty(len(labels))
    trust, stale = np.ones(len(labels), dtype=np.float32), np.arange(len(known))
    for _ in range(PASSES):
        scores_of = rescore(trust, stale)
        for chunk in chunks(len(labels), 4 * len(known)):
            chances = link(scores_of(chunk), known)
            given = np.arange(len(chances)), labels[chunk]
            own[chunk] = chances[given]
            chances[given], chances[:, ~known] = -1, -1
            likely[chunk] = chances.argmax(axis=1)
        mislabelled = (1 - own).clip(0) * ERROR_RATE / (known.sum() - 1)
        suspicion = training.testable * mislabelled / (mislabelled + own * (1 - ERROR_RATE))
        # A wrong shot makes its neighbours look wrong too, until it is discounted.
        stale = np.unique(labels[np.abs(1 - suspicion - trust) > NEGLIGIBLE])
        if not len(stale):
            break
        trust = np.where(np.isin(labels, stale), 1 - suspicion, trust).astype(np.float32)
    return likely, suspicion


def _by_process(fit: AutoFit) -> Rescore:
    training, posterior = fit.training, fit.posterior
    shots, labels, gamma = (
        posterior.inputs(training.shots),
        training.labels,
        posterior.process.gamma,
    )
    process = GaussianProcess.fit(
        shots.vectors, labels, training.seed, gamma, LABEL_NOISE, training.groups
    )
    left_out = LeftOut(process, training.groups, np.arange(len(labels)))
    boosts = class_boosts(training, posterior.inputs.priors.total_weight)
    means = posterior.function.means(shots)
    scores = np.empty(means.shape, dtype=np.float32)

    def rescore(trust: FloatArray, stale: IntArray) -> Callable[[slice], FloatArray]:
        for chunk in chunks(len(stale), len(labels) // 4):
            classes = stale[chunk]
            part = means[:, classes] * MEAN_SHARE
            targets = (labels[:, None] == classes) * trust[:, None] - part
            scores[:, classes] = part + left_out(targets) * boosts[classes]
        return scores.__getitem__

    return rescore


def _by_class_means(fit: AutoFit) -> Rescore:
    posterior, every = fit.posterior, np.arange(len(fit.training.shots))
    shots, fitted = posterior.inputs(fit.training.shots), posterior.class_means
    assert fitted is not None

    def rescore(trust: FloatArray, stale: IntArray) -> Callable[[slice], FloatArray]:
        means = replace(fitted, weights=trust)
        return lambda chunk: posterior.function.left_out(means, shots, every[chunk])

    return rescore
