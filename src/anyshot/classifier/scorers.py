"""The priors' scores for new samples, from class names and from attributes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from anyshot.encoders import word_scores
from anyshot.errors import AnyshotError
from anyshot.methods.zeroshot.predictor import AttributePredictor
from anyshot.numerics.arrays import Arrays, FloatArray
from anyshot.numerics.features import check_width
from anyshot.sources.samples import Source

NAMES = "names"


class PriorScorer(Protocol):
    """The part of a prior that scores new samples."""

    @property
    def learners(self) -> Sequence[int]:
        """The feature learners whose raw features it reads."""

    def scores(self, raw: Mapping[int, FloatArray], source: Source) -> FloatArray:
        """(n_new, n_classes), as in `Prior`."""

    def to_arrays(self) -> Arrays: ...


@dataclass(frozen=True)
class NameScorer:
    """Similarity to each class's words: a sum over some learners' features, or the source's own."""

    learners: Sequence[int]
    vectors: FloatArray
    """(n_classes, width) each learner's class vectors side by side, scaled by its weight; with no
    learner, a 0/1 choice among the source's scores."""

    def scores(self, raw: Mapping[int, FloatArray], source: Source) -> FloatArray:
        if self.learners:
            arrays = [raw[k] for k in self.learners]
            check_width(np.hstack([array[:0] for array in arrays]), self.vectors.shape[1])
            edges = np.cumsum([array.shape[1] for array in arrays])[:-1]
            parts = map(word_scores, arrays, np.hsplit(self.vectors, edges))
            return np.where(self.vectors.any(axis=1), sum(map(np.nan_to_num, parts)), np.nan)
        if source.name_scores is None or source.name_scores.shape[1] != self.vectors.shape[1]:
            raise AnyshotError(
                "The project uses its source's name_scores, so new samples need them too. "
                f'Add them to the file, or switch off the learner "{NAMES}".'
            )
        scores = source.name_scores[:, self.vectors.argmax(axis=1)].astype(np.float32)
        return np.where(self.vectors.any(axis=1), scores, np.nan)

    def to_arrays(self) -> Arrays:
        return {"learners": np.array(self.learners, dtype=int), "vectors": self.vectors}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(arrays["learners"].tolist(), arrays["vectors"])


@dataclass(frozen=True)
class AttributeScorer:
    learners: Sequence[int]
    predictor: AttributePredictor

    def scores(self, raw: Mapping[int, FloatArray], source: Source) -> FloatArray:
        return self.predictor.log_probabilities([raw[k] for k in self.learners])

    def to_arrays(self) -> Arrays:
        return {**self.predictor.to_arrays(), "learners": np.array(self.learners)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(arrays["learners"].tolist(), AttributePredictor.from_arrays(arrays))
