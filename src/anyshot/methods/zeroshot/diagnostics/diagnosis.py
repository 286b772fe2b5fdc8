"""Which attributes are behind the model's errors on the shots (Eq. 4)."""

from dataclasses import dataclass

import numpy as np

from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.nearest import group_sums

Some = IntArray | int
"""One attribute or class, or several."""


@dataclass(frozen=True)
class Diagnosis:
    """The shots that are mispredicted among the seen classes when they are out of fold.

    A bar is one attribute, one true class and one side: `over` or under.
    """

    counts: IntArray
    """(n_classes,) the shots that were predicted, rightly or not."""
    rows: IntArray
    labels: IntArray
    predicted: IntArray
    blame: FloatArray
    """(n_errors, n_attributes) each summand of Eq. 3 that is above 0, with the sign of f_k(x)."""

    @property
    def errors(self) -> IntArray:
        """(n_classes,) the shots that were mispredicted."""
        return np.bincount(self.labels, minlength=len(self.counts))

    def bars(self, over: bool) -> FloatArray:
        """(n_attributes, n_classes) q+ or q- of Eq. 4, each class divided by its size."""
        sums = group_sums(_side(self.blame, over), self.labels, len(self.counts))
        return sums.T / np.maximum(self.counts, 1)

    def heights(self, attributes: Some, labels: Some, over: bool) -> FloatArray:
        """(n_errors,) each error's part of the bars of these attributes and true classes."""
        blame = _side(self.blame[:, np.atleast_1d(attributes)], over).sum(axis=1)
        return blame / self.counts[self.labels] * np.isin(self.labels, labels)

    def breakdown(self, attributes: Some, labels: Some, over: bool) -> FloatArray:
        """(n_classes,) those bars by the class wrongly predicted."""
        heights = self.heights(attributes, labels, over)
        return np.bincount(self.predicted, heights, minlength=len(self.counts)).astype(float)

    def behind(
        self, attributes: Some, labels: Some, over: bool, predicted: int | None = None
    ) -> IntArray:
        """The errors behind those bars, largest first, as places in `rows` and its fellows."""
        heights = self.heights(attributes, labels, over)
        if predicted is not None:
            heights *= self.predicted == predicted
        return tallest(heights)


def tallest(heights: FloatArray) -> IntArray:
    """The places of the heights above 0, largest first."""
    return np.argsort(-heights, kind="stable")[: np.count_nonzero(heights)]


def _side(blame: FloatArray, over: bool) -> FloatArray:
    return np.maximum(blame if over else -blame, 0)
