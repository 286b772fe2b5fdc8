"""`method="paper"`: the published equations behind the interface that both methods share."""

from dataclasses import dataclass, field
from math import ceil
from typing import get_args

import numpy as np

from anyshot.errors import AnyshotError
from anyshot.methods.contracts import ShotAdvice, Supervision, confidence
from anyshot.methods.fewshot.diagnostics.divergence import FLOOR, LearnerComparison, compare
from anyshot.methods.fewshot.paper.ensemble import PaperPredictor, combine
from anyshot.methods.fewshot.paper.learner_selection import select_learners
from anyshot.methods.fewshot.paper.learners import Shots
from anyshot.methods.fewshot.paper.shot_selection import STABILITY, Candidates, select_shots
from anyshot.methods.fewshot.paper.subset import SolverName, soften
from anyshot.methods.fewshot.paper.tallies import Tallies, Voters
from anyshot.methods.fewshot.priors import PriorSoftmax, PriorVote
from anyshot.methods.fewshot.weighting import judged_rows, search_weight, solve_weight
from anyshot.numerics import sets
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.features import Features, at_most, chunks
from anyshot.numerics.nearest import nearest

LEARNER_ROWS = 5_000
"""The most samples that learners are judged on."""
SELECTION_WORK = 400_000_000
"""Shot selection takes fewer samples where samples times shots times columns would exceed this."""
SELECTION_ROWS = (1_200, 20_000)
"""The bounds on that number of samples."""
WEIGHT_WORK, WEIGHT_ROWS = 4_000_000_000, (500, 20_000)
"""The same for how many selected samples, and how many others, a weight is judged on."""
BATCH = 1_000
"""The most additions, and the most shots open to removal, in one shot selection."""


@dataclass(frozen=True)
class PaperMethod:
    """`sampling_ratio` is the share of the pool that learners and shots are selected from."""

    features: Features
    seed: int = 0
    solver: SolverName = "fast"
    sampling_ratio: float = 1.0
    tallies: Tallies = field(default_factory=Tallies, compare=False, repr=False)

    def __post_init__(self) -> None:
        if self.solver not in get_args(SolverName):
            raise AnyshotError(f"solver must be 'fast' or 'admm', not {self.solver!r}.")
        if not 0 < self.sampling_ratio <= 1:
            raise AnyshotError(
                f"sampling_ratio must be above 0 and at most 1, not {self.sampling_ratio!r}."
            )

    def fit(self, supervision: Supervision) -> "PaperFit":
        return PaperFit(self, supervision)

    def sample(self, rows: IntArray, limit: int, least: int = 1) -> IntArray:
        """The sampling ratio's share of `rows`: no more than `limit`, no fewer than `least`."""
        size = min(limit, ceil(self.sampling_ratio * len(rows)))
        return at_most(rows, max(least, size), self.seed)


class PaperFit:
    """The ensemble under one supervision. Nothing is computed until it is asked for."""

    def __init__(self, method: PaperMethod, supervision: Supervision) -> None:
        self.supervision = supervision
        self._method = method
        self._features = method.features
        self._shot_rows = supervision.shots
        self._shots = Shots(supervision.labels[self._shot_rows], supervision.n_classes)
        self._has_shots = self._shots.counts > 0
        self._voters = Voters(self._features, self._shot_rows, self._shots, method.tallies)
        self._priors = {
            k: PriorSoftmax.fit(prior, method.seed)
            for k, prior in enumerate(supervision.priors, start=self._features.n_learners)
        }

    @property
    def weights(self) -> FloatArray:
        return self.supervision.weights / (self.supervision.weights.sum() or 1)

    def distributions(
        self, rows: IntArray | None = None, weights: FloatArray | None = None
    ) -> FloatArray:
        weights = self.supervision.weights if weights is None else weights
        rows = np.arange(self._features.n_samples) if rows is None else rows
        result = np.empty((len(rows), self.supervision.n_classes), dtype=np.float32)
        for chunk in chunks(len(rows), max(result.shape[1], self._features.matrix.shape[1])):
            votes = np.zeros_like(result[chunk], order="F")
            priors = []
            for k in np.flatnonzero(weights).tolist():
                own = self.learner_distributions(k, rows[chunk])
                if k in self._priors:
                    priors.append(PriorVote(own, self._priors[k].taught, float(weights[k])))
                else:
                    votes += float(weights[k]) * own
            result[chunk] = combine(votes, self._has_shots, priors)
        return result

    def learner_distributions(self, learner: int, rows: IntArray | None = None) -> FloatArray:
        rows = np.arange(self._features.n_samples) if rows is None else rows
        if learner in self._priors:
            scores = self.supervision.priors[learner - self._features.n_learners].scores
            return self._priors[learner](scores[rows])
        return self._voters.vote(learner, rows)

    def recommend_shots(
        self, n: int, region: IntArray | None = None, exclude: IntArray | None = None
    ) -> ShotAdvice:
        pool, shots = self.supervision.within(region)
        allowed = self.supervision.without(pool, exclude)
        n = max(0, min(n, len(allowed)))
        add, remove = self._select(min(n, BATCH), pool, allowed, self._removable(shots), pool[:0])
        while len(add) < n:
            left = self.supervision.without(allowed, add)
            more, _ = self._select(min(n - len(add), BATCH), left, left, pool[:0], add)
            add = np.append(add, more)
        return ShotAdvice(add, remove)

    def candidates(
        self, rows: IntArray, allowed: IntArray, removable: IntArray, fixed: IntArray
    ) -> Candidates:
        """The terms of Eq. 4 for `rows`, beside `fixed` shots that stay whatever is chosen."""
        weights = self.supervision.weights
        vectors = self._features.joined(weights, rows)
        confidences = np.zeros(len(rows))
        for k in np.flatnonzero(weights):
            confidences += confidence(self.learner_distributions(int(k), rows))
        ceiling = np.full(len(rows), 2, dtype=np.float32)
        if len(fixed):
            ceiling = 1 - nearest(vectors, self._features.joined(weights, fixed), 1)[1][:, 0]
        factors = soften(confidences) * np.where(np.isin(rows, self._shot_rows), STABILITY, 1)
        return Candidates(
            vectors, factors, np.isin(rows, allowed), np.isin(rows, removable), ceiling
        )

    def learner_terms(self) -> tuple[LearnerComparison, FloatArray]:
        """The terms of Eq. 3: the learners compared on the classes with shots, and their losses."""
        pool = self.supervision.pool
        rows = self._method.sample(pool if len(pool) else self._shot_rows, LEARNER_ROWS)
        n_learners = len(self.supervision.weights)

        def among_shots(learner: int, rows: IntArray) -> FloatArray:
            part = self.learner_distributions(learner, rows)[:, self._has_shots]
            return part / part.sum(axis=1, keepdims=True).clip(FLOOR)

        comparison = compare(among_shots, n_learners, int(self._has_shots.sum()), rows)
        return comparison, np.array([self._loss(k) for k in range(n_learners)])

    def recommend_learners(self) -> BoolArray:
        keep = np.ones(len(self.supervision.weights), dtype=bool)
        if self._has_shots.sum() < 2:
            return keep
        comparison, losses = self.learner_terms()
        chosen = select_learners(
            comparison.confidences, losses, comparison.divergences, self._method.solver
        )
        keep = np.isin(np.arange(len(keep)), chosen)
        for k, prior in self._priors.items():
            keep[k] |= (prior.taught & ~self._has_shots).any()
        return keep

    def adjust_weight(self, learner: int, rows: IntArray, increase: bool) -> float | None:
        if self.supervision.n_classes < 2 or not len(rows):
            return None
        weights = self.supervision.weights
        current, is_learner = float(weights[learner]), np.arange(len(weights)) == learner
        others = np.where(is_learner, 0, weights)
        if not others.any():
            return None
        work = max(1, len(self._shot_rows)) * self._features.matrix.shape[1]
        most = int(np.clip(WEIGHT_WORK // work, *WEIGHT_ROWS))
        judged, selected = judged_rows(rows, self._features.n_samples, most, self._method.seed)
        own = self.learner_distributions(learner, judged)
        rest = self.distributions(judged, others)
        if all(prior.taught.all() and self._has_shots.all() for prior in self._priors.values()):
            return solve_weight(rest * float(others.sum()), own, current, selected, increase)
        # Once a learner abstains, the ensemble is no longer linear in the weights.
        return search_weight(
            lambda weight: self.distributions(judged, others + weight * is_learner).argmax(axis=1),
            (own if increase else rest).argmax(axis=1),
            current,
            selected,
            increase,
        )

    def predictor(self) -> PaperPredictor:
        weights = self.supervision.weights
        priors = {k: prior for k, prior in self._priors.items() if weights[k]}
        voters = [
            k for k in range(self._features.n_learners) if weights[k] and len(self._shot_rows)
        ]
        # With no learner at all, one is still needed to tell how many samples there are.
        voters = voters if voters or priors else [0]
        return PaperPredictor(
            shots=self._shots,
            weights=weights,
            transforms={k: self._features.transforms[k] for k in voters},
            vectors={k: self._voters.vectors(k) for k in voters},
            priors=priors,
        )

    def _loss(self, learner: int) -> float:
        """Leave-one-out negative log-likelihood, over shots with another in their class."""
        labels = self._shots.labels
        held = at_most(np.flatnonzero(self._shots.counts[labels] > 1), BATCH, self._method.seed)
        if not len(held):
            return 0.0
        if learner in self._priors:
            distributions = self.learner_distributions(learner, self._shot_rows[held])
        else:
            vectors = self._voters.vectors(learner)
            distributions = self._shots.vote(vectors, vectors[held], own=held)
        return float(-np.log(distributions[np.arange(len(held)), labels[held]].clip(FLOOR)).mean())

    def _removable(self, shots: IntArray) -> IntArray:
        """All but the first shot of each class, since a class would vanish with its last."""
        first = self._shot_rows[np.unique(self._shots.labels, return_index=True)[1]]
        return at_most(shots[~np.isin(shots, first)], BATCH, self._method.seed)

    def _select(
        self, n: int, pool: IntArray, allowed: IntArray, removable: IntArray, added: IntArray
    ) -> tuple[IntArray, IntArray]:
        """One solution of Eq. 4 on a sample of `pool`, as rows to add and rows to remove."""
        if not n and not len(removable):
            return removable, removable
        fixed = np.append(self._shot_rows[~np.isin(self._shot_rows, removable)], added)
        n_shots = n + len(removable) + len(fixed)
        width = self._features.joined(self.supervision.weights, pool[:0]).shape[1]
        limit = int(np.clip(SELECTION_WORK // (n_shots * width), *SELECTION_ROWS))
        sample = self._method.sample(pool, limit)
        if np.isin(sample, allowed).sum() < 2 * n:
            sample = sets.union(sample, at_most(allowed, 2 * n, self._method.seed + 1))
        rows = sets.union(sample, removable)
        candidates = self.candidates(rows, allowed, removable, fixed)
        add, remove = select_shots(candidates, n, n_shots, self._method.solver, self._method.seed)
        return rows[add], rows[remove]
