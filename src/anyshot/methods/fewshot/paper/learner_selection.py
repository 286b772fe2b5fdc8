"""Learner selection (Eq. 3): few learners that are confident, fit the shots and cooperate."""

from anyshot.methods.fewshot.paper import admm
from anyshot.methods.fewshot.paper.search import best_subset
from anyshot.methods.fewshot.paper.subset import Problem, SolverName
from anyshot.numerics.arrays import FloatArray, IntArray


def learner_problem(
    confidences: FloatArray, losses: FloatArray, divergences: FloatArray
) -> Problem:
    """Eq. 3, with alpha_1 = alpha_2 = half the largest distance.

    `confidences` (m) is (n_samples, n_learners), `losses` (lambda) each learner's negative
    log-likelihood on the shots, and `divergences` (mu) the symmetric KL divergence of each pair.
    """
    distances = 1 - confidences
    alpha = 0.5 * float(distances.max())
    return Problem(distances, alpha * losses, alpha * divergences)


def select_learners(
    confidences: FloatArray, losses: FloatArray, divergences: FloatArray, solver: SolverName
) -> IntArray:
    """The learners that minimise Eq. 3."""
    problem = learner_problem(confidences, losses, divergences)
    return best_subset(problem) if solver == "fast" else admm.chosen(admm.relax(problem))
