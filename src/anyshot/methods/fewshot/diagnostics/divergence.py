"""How far apart the learners' predictions are."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from anyshot.methods.contracts import confidence
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.features import chunks

FLOOR = 1e-8
"""The least probability that a logarithm is taken of."""
SURE = 0.2
"""The confidence above which a prediction counts as made, and the change in it that matters."""


@dataclass(frozen=True)
class LearnerComparison:
    confidences: FloatArray
    """(n_rows, n_learners)"""
    divergences: FloatArray
    """(n_learners, n_learners) mean symmetric Kullback-Leibler divergence: mu in Eq. 3."""

    def diversity(self, learners: IntArray) -> float:
        """Mean Jaccard index of the samples that two learners are sure of: low if diverse."""
        sure = (self.confidences[:, learners] > SURE).astype(np.float64)
        both = sure.T @ sure
        either = both.diagonal() + both.diagonal()[:, None] - both
        return _pair_mean(both / either.clip(1))

    def cooperation(self, learners: IntArray) -> float:
        """Mean divergence between two of the learners. Lower is more cooperative."""
        return _pair_mean(self.divergences[np.ix_(learners, learners)])


def compare(
    distributions: Callable[[int, IntArray], FloatArray],
    n_learners: int,
    n_classes: int,
    rows: IntArray,
) -> LearnerComparison:
    """Compare learners on `rows`, given `distributions(learner, rows)`, a chunk at a time."""
    confidences = np.empty((len(rows), n_learners), dtype=np.float32)
    cross = np.zeros((n_learners, n_learners))
    for chunk in chunks(len(rows), n_learners * n_classes):
        stack = np.stack([distributions(k, rows[chunk]) for k in range(n_learners)])
        confidences[chunk] = confidence(stack).T
        flat = stack.reshape(n_learners, -1)
        cross += flat @ np.log(flat.clip(FLOOR)).T
    directed = cross.diagonal()[:, None] - cross
    return LearnerComparison(confidences, (directed + directed.T).clip(0) / max(1, 2 * len(rows)))


def _pair_mean(matrix: FloatArray) -> float:
    return float(matrix[np.triu_indices(len(matrix), 1)].mean()) if len(matrix) > 1 else 0.0
