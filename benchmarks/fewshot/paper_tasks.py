"""The set-up of FSLDiagnotor's section 7.1, which its three tables share."""

from dataclasses import replace

import numpy as np

from anyshot.methods.contracts import UNLABELLED, Supervision
from anyshot.methods.fewshot.paper import PaperMethod
from anyshot.methods.fewshot.paper.shot_selection import select_shots
from anyshot.numerics.arrays import FloatArray, IntArray

SETS = ("mnist", "cifar-fs")
TRIALS = 100
SHOTS_A_CLASS = 3
"""On average: the shots are drawn at random, so some classes get more and some none."""


def with_shots(supervision: Supervision, shots: IntArray, truth: IntArray) -> Supervision:
    labels = np.full(len(truth), UNLABELLED)
    labels[shots] = truth[shots]
    return replace(supervision, labels=labels)


def with_recommended_learners(method: PaperMethod, supervision: Supervision) -> Supervision:
    return replace(supervision, weights=method.fit(supervision).recommend_learners().astype(float))


def with_recommended_shots(
    method: PaperMethod, supervision: Supervision, truth: IntArray
) -> Supervision:
    """Eq. 4 with as many shots in all as before: a given shot is cheap, but takes up a place."""
    n, nothing = len(supervision.shots), supervision.shots[:0]
    rows = np.union1d(supervision.shots, method.sample(supervision.pool, len(truth)))
    candidates = method.fit(supervision).candidates(rows, rows, nothing, nothing)
    chosen, _ = select_shots(candidates, n, n, method.solver, method.seed)
    return with_shots(supervision, rows[chosen], truth)


def accuracy(distributions: FloatArray, supervision: Supervision, truth: IntArray) -> float:
    """On all samples except the shots."""
    return float((distributions.argmax(axis=1) == truth)[supervision.pool].mean())
