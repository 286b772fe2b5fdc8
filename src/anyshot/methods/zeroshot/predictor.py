"""The part of a fit that classifies new samples, and can be stored without the pool."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from anyshot.errors import AnyshotError
from anyshot.methods.zeroshot.calibration import FLOOR
from anyshot.methods.zeroshot.compatibility import Account, Compatibility
from anyshot.methods.zeroshot.projection import Projection
from anyshot.numerics.arrays import Arrays, BoolArray, FloatArray
from anyshot.numerics.features import chunks


def normalised(scores: FloatArray, described: BoolArray, among: BoolArray | None) -> FloatArray:
    """Log-probabilities over the described classes `among` the candidates; NaN for the others."""
    candidates = described if among is None else described & among
    if not candidates.any():
        raise AnyshotError("None of the candidate classes has attributes. Choose other classes.")
    scores = scores - scores.max(axis=1, keepdims=True, where=candidates, initial=-np.inf)
    scores -= np.log(np.exp(scores.clip(-FLOOR, 0)) @ candidates.astype(np.float32))[:, None]
    scores[:, ~candidates] = np.nan
    return scores


@dataclass(frozen=True)
class AttributePredictor:
    space: Projection
    scorer: Compatibility
    described: BoolArray

    def log_probabilities(
        self, arrays: Sequence[FloatArray], among: BoolArray | None = None
    ) -> FloatArray:
        """(n_new, n_classes) from each learner's raw features; NaN where the model abstains."""
        result = np.empty((len(arrays[0]), len(self.described)))
        for chunk in chunks(len(result), sum(raw.shape[1] for raw in arrays) + result.shape[1]):
            scores = self.scorer.scores(self.space([raw[chunk] for raw in arrays]))
            result[chunk] = normalised(scores, self.described, among)
        return result

    def account(self, sample: Sequence[FloatArray], label: int, against: int) -> Account:
        """Why `label` outscores `against` for one new sample, given as a vector a learner."""
        self.require(label, against)
        return self.scorer.account(self.space([raw[None] for raw in sample])[0], label, against)

    def require(self, *labels: int) -> None:
        if not self.described[list(labels)].all():
            raise AnyshotError("That class has no attributes. Fill in its row of the table first.")

    def to_arrays(self) -> Arrays:
        return {**self.space.to_arrays(), **self.scorer.to_arrays(), "described": self.described}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(
            Projection.from_arrays(arrays), Compatibility.from_arrays(arrays), arrays["described"]
        )
