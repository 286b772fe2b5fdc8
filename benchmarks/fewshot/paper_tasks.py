"""The set-up of FSLDiagnotor's section 7.1, which its three tables share."""

from dataclasses import replace

import numpy as np

from anyshot.methods.contracts import UNLABELLED, Supervision
from anyshot.methods.fewshot.paper import PaperFit, PaperMethod
from anyshot.methods.fewshot.paper.search import best_subset
from anyshot.methods.fewshot.paper.shot_selection import select_shots
from anyshot.methods.fewshot.paper.subset import Problem, lambda_max, soften
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray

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


def learners_by_lambda_max(fit: PaperFit) -> BoolArray:
    """Another reading of Eq. 3: alpha_max is Elhamifar's lambda_max, and the losses are softened.

    That often keeps one learner, so both alphas are halved until two are kept.
    """
    comparison, losses = fit.learner_terms()
    distances = 1 - comparison.confidences
    for alpha in lambda_max(distances) / 2.0 ** np.arange(1, 13):
        problem = Problem(distances, alpha * soften(losses), alpha * comparison.divergences)
        if len(chosen := best_subset(problem)) > 1:
            break
    return np.isin(np.arange(len(losses)), chosen)


READINGS = {"printed": PaperFit.recommend_learners, "lambda_max": learners_by_lambda_max}
"""Of alpha_max in Eq. 3. A baseline is worth most in its stronger form."""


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
