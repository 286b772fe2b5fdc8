"""The fast solver: Eq. 2 as the combinatorial problem that it is, with no relaxation."""

import numpy as np

from anyshot.methods.fewshot.paper.subset import Problem
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray

MAX_BRANCHES = 5_000
MAX_SWEEPS = 4
WORTHWHILE = 1e-5
"""The least saving that counts, above the rounding of float32 distances."""


def best_subset(problem: Problem) -> IntArray:
    """The cheapest non-empty subset of a few candidates, by branch and bound.

    What a candidate saves can only shrink as others join, so one that saves nothing is dropped for
    good, and the savings that remain bound a branch. Past `MAX_BRANCHES` the best so far is kept.
    """
    distances = np.ascontiguousarray(problem.distances.T)
    n = len(distances)
    conflicts = np.zeros((n, n)) if problem.conflicts is None else problem.conflicts
    best, best_cost, branches = [0], np.inf, 0

    def branch(subset: list[int], nearest: FloatArray, cost: float, rest: IntArray) -> None:
        nonlocal best, best_cost, branches
        branches += 1
        if subset and cost < best_cost:
            best, best_cost = subset, cost
        savings = np.maximum(nearest - distances[rest], 0).sum(axis=1, dtype=np.float64)
        savings -= problem.penalties[rest] + conflicts[rest][:, subset].sum(axis=1)
        order = np.argsort(-savings, kind="stable")
        if subset:
            order = order[savings[order] > WORTHWHILE]
        rest, savings = rest[order], savings[order]
        for i, k in enumerate(rest):
            bound = cost - savings[i] - savings[i + 1 :].clip(0).sum()
            if bound >= best_cost or branches > MAX_BRANCHES:
                break
            branch(
                [*subset, k], np.minimum(nearest, distances[k]), cost - savings[i], rest[i + 1 :]
            )

    farthest = distances.max(axis=0)
    branch([], farthest, float(farthest.sum(dtype=np.float64)), np.arange(n))
    return np.sort(best)


class Selection:
    """Chosen candidates, and what choosing each other one would save, kept up to date.

    A change touches only the samples that it reassigns, so trying to swap every chosen candidate
    costs a few passes over the distances in all.
    """

    def __init__(self, problem: Problem, start: BoolArray) -> None:
        self._distances = np.ascontiguousarray(problem.distances)
        self.chosen = start.copy()
        self._farthest = self._distances.max(axis=1)
        everyone = np.arange(len(self._distances))
        self._nearest = self._closest(everyone, start)
        self._savings = self._saved(everyone, self._nearest, None) - problem.penalties

    def grow(self, n: int, allowed: BoolArray) -> IntArray:
        """Add `n` allowed candidates greedily, and give them in that order."""
        return np.array([self._add(self._best(self._savings, allowed)) for _ in range(n)], np.intp)

    def improve(self, allowed: BoolArray, optional: BoolArray) -> None:
        """Swap `allowed` candidates one for one, and keep `optional` ones only where they pay."""
        for _ in range(MAX_SWEEPS):
            before = self.chosen.copy()
            for k in np.flatnonzero(before & allowed | optional):
                if self.chosen[k]:
                    self._swap_or_drop(k, allowed)
                elif self._savings[k] > WORTHWHILE:
                    self._add(k)
            if (before == self.chosen).all():
                break

    def _swap_or_drop(self, k: np.intp, allowed: BoolArray) -> None:
        """Drop `k` if that pays: for the best other if it is `allowed`, else for none."""
        others = self.chosen.copy()
        others[k] = False
        # A sample that is as far from every candidate loses nothing, and there may be many.
        served = (self._distances[:, k] == self._nearest) & (self._nearest < self._farthest)
        samples = np.flatnonzero(served)
        fallback = self._closest(samples, others)
        savings = self._savings + self._saved(samples, fallback, self._nearest[samples])
        other = self._best(savings, allowed)
        if allowed[k]:
            pays = allowed[other] and not others[other] and savings[other] > savings[k] + WORTHWHILE
        else:
            pays = others.any() and savings[k] <= 0
        if pays:
            self.chosen, self._savings, self._nearest[samples] = others, savings, fallback
            if allowed[k]:
                self._add(other)

    def _best(self, savings: FloatArray, allowed: BoolArray) -> np.intp:
        return np.where(allowed & ~self.chosen, savings, -np.inf).argmax()

    def _add(self, k: np.intp) -> np.intp:
        self.chosen[k] = True
        samples = np.flatnonzero(self._distances[:, k] < self._nearest)
        closer = self._distances[samples, k]
        self._savings -= self._saved(samples, self._nearest[samples], closer)
        self._nearest[samples] = closer
        return k

    def _closest(self, samples: IntArray, among: BoolArray) -> FloatArray:
        if not among.any():
            return self._farthest[samples]
        return self._distances[samples].compress(among, axis=1).min(axis=1)

    def _saved(self, samples: IntArray, far: FloatArray, near: FloatArray | None) -> FloatArray:
        """How much more each candidate saves on `samples` if they are `far` than if `near`."""
        gaps = self._distances[samples]
        if near is not None:
            np.maximum(gaps, near[:, None], out=gaps)
        np.subtract(far[:, None], gaps, out=gaps)
        np.maximum(gaps, 0, out=gaps)
        return (np.ones(len(gaps), dtype=gaps.dtype) @ gaps).astype(np.float64)
