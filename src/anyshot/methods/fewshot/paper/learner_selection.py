"""Learner selection (Eq. 3): few learners that are confident, fit the shots and cooperate."""

import numpy as np

from anyshot.methods.fewshot.paper import admm
from anyshot.methods.fewshot.paper.search import best_subset
from anyshot.methods.fewshot.paper.subset import Problem, SolverName, alpha_max, soften
from anyshot.numerics.arrays import FloatArray, IntArray

MAX_HALVINGS = 12


def learner_problem(
    confidences: FloatArray, losses: FloatArray, divergences: FloatArray, scale: float = 1.0
) -> Problem:
    """Eq. 3, with both alphas at `scale` times the paper's.

    `confidences` is (n_samples, n_learners), `losses` each learner's negative log-likelihood on the
    shots, and `divergences` the symmetric KL divergence of each pair.
    """
    distances = 1 - confidences
    alpha = scale * alpha_max(distances) / 2
    return Problem(distances, alpha * soften(losses), alpha * divergences)


def select_learners(
    confidences: FloatArray, losses: FloatArray, divergences: FloatArray, solver: SolverName
) -> IntArray:
    """The learners that minimise Eq. 3, with alpha halved until they are an ensemble of two."""
    if len(losses) <= 2:
        return np.arange(len(losses))
    for halvings in range(MAX_HALVINGS):
        problem = learner_problem(confidences, losses, divergences, 0.5**halvings)
        chosen = best_subset(problem) if solver == "fast" else admm.chosen(admm.relax(problem))
        if len(chosen) >= 2:
            return chosen
    # One learner is the surest on every sample, so a second is paid for and saves nothing.
    pairs = [np.append(chosen, k) for k in range(len(losses)) if k not in chosen]
    return min(pairs, key=problem.cost)
