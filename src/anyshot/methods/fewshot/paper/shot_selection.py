"""Shot selection (Eq. 4): the samples that represent all the others best."""

from dataclasses import dataclass

import numpy as np

from anyshot.methods.fewshot.paper import admm
from anyshot.methods.fewshot.paper.search import Selection
from anyshot.methods.fewshot.paper.subset import Problem, SolverName, lambda_max
from anyshot.numerics import sets
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.features import at_most
from anyshot.numerics.nearest import group_sums

STABILITY = 0.1
"""Beta: the share of its penalty that a sample pays if it is a shot already."""
DENSE_ROWS = 2_000
"""Up to this many samples, every pair's distance is computed."""
DRAFT_ROWS = 1_000
SWAPS = 7
"""How many other samples are tried in place of each of the draft's additions."""


@dataclass(frozen=True)
class Candidates:
    """The samples of one selection. Each is to be represented, and may represent others."""

    vectors: FloatArray
    """(n, width) joined features, whose dot products are mean cosines."""
    factors: FloatArray
    """(n,) each one's penalty as a multiple of alpha: beta times gamma."""
    allowed: BoolArray
    """(n,) those that may be added."""
    shots: BoolArray
    """(n,) those that are chosen at first, and may be dropped."""
    ceiling: FloatArray
    """(n,) the distance to the nearest shot that stays in any case."""

    def __getitem__(self, rows: IntArray) -> "Candidates":
        return Candidates(*(values[rows] for values in vars(self).values()))

    def distances(self, among: IntArray | slice = slice(None)) -> FloatArray:
        return 1 - self.vectors @ self.vectors[among].T

    def among(self, columns: IntArray, alpha: float) -> Problem:
        """Eq. 4 with only these samples to choose from."""
        distances = np.minimum(self.distances(columns), self.ceiling[:, None])
        return Problem(distances, alpha * self.factors[columns])

    def problem(self, n_shots: int) -> tuple[Problem, float]:
        """Eq. 4 for about `n_shots` in all, and its alpha."""
        distances = self.distances()
        alpha = lambda_max(distances) / n_shots
        return Problem(np.minimum(distances, self.ceiling[:, None]), alpha * self.factors), alpha


def select_shots(
    candidates: Candidates, n: int, n_shots: int, solver: SolverName, seed: int
) -> tuple[IntArray, IntArray]:
    """Minimise Eq. 4 with exactly `n` additions: (those, most useful first; the dropped shots).

    `n_shots` is the paper's N_s. Beyond `DENSE_ROWS` samples the solver works on a draft sample,
    and its choice is refined on all of them.
    """
    total = len(candidates.vectors)
    rows = np.arange(total)
    if total > DENSE_ROWS:
        allowed = at_most(np.flatnonzero(candidates.allowed), max(DRAFT_ROWS, 2 * n), seed)
        others: IntArray = np.flatnonzero(~candidates.allowed & ~candidates.shots)
        others = at_most(others, DRAFT_ROWS * len(others) // total, seed)
        rows = np.concatenate([allowed, others, np.flatnonzero(candidates.shots)])
    draft = candidates[rows]
    problem, alpha = draft.problem(n_shots)
    chosen = rows[_SOLVERS[solver](problem, n, draft.allowed, draft.shots)]
    alpha *= total / len(rows)

    columns = sets.union(chosen, np.flatnonzero(candidates.shots))
    problem, kept = candidates.among(columns, alpha), np.isin(columns, chosen)
    if len(rows) < total:
        swaps = _swap_candidates(candidates, columns[kept], problem.distances[:, kept], alpha)
        columns = sets.union(columns, swaps)
        problem = candidates.among(columns, alpha)
        selection = Selection(problem, np.isin(columns, chosen))
        selection.improve(candidates.allowed[columns], optional=candidates.shots[columns])
        kept = selection.chosen
    is_new = candidates.allowed[columns[kept]]
    order = Selection(Problem(problem.distances[:, kept], problem.penalties[kept]), ~is_new)
    return columns[kept][order.grow(n, is_new)], columns[candidates.shots[columns] & ~kept]


def _by_search(problem: Problem, n: int, allowed: BoolArray, shots: BoolArray) -> BoolArray:
    selection = Selection(problem, shots)
    selection.grow(n, allowed)
    selection.improve(allowed, optional=shots)
    return selection.chosen


def _by_admm(problem: Problem, n: int, allowed: BoolArray, shots: BoolArray) -> BoolArray:
    columns = np.flatnonzero(allowed | shots)
    shares = admm.relax(Problem(problem.distances[:, columns], problem.penalties[columns]))
    used = columns[admm.chosen(shares)]
    added = used[allowed[used]][:n]
    start = np.isin(np.arange(len(allowed)), np.append(added, used[shots[used]]))
    # Alpha sets the number only roughly: surplus additions are cut above, missing ones made up.
    selection = Selection(problem, start)
    selection.grow(n - len(added), allowed)
    return selection.chosen


_SOLVERS = {"fast": _by_search, "admm": _by_admm}


def _swap_candidates(
    candidates: Candidates, chosen: IntArray, distances: FloatArray, alpha: float
) -> IntArray:
    """For each addition among `chosen`, the samples that would best represent its group instead.

    Cosine distance is linear, so a sample's total distance to a group is one product with the
    group's sum, and no distances between members are needed.
    """
    owner = distances.argmin(axis=1)
    owner[distances.min(axis=1) >= candidates.ceiling] = len(chosen)
    sums = group_sums(candidates.vectors, owner, len(chosen) + 1)
    swaps = [chosen]
    for k in np.flatnonzero(candidates.allowed[chosen]):
        rows = np.flatnonzero((owner == k) & candidates.allowed)
        merit = candidates.vectors[rows] @ sums[k] - alpha * candidates.factors[rows]
        swaps.append(rows[np.argsort(-merit)[:SWAPS]])
    return np.concatenate(swaps)
