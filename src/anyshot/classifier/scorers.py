"""The priors' scores for new samples, from class names and from attributes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from anyshot.errors import AnyshotError
from anyshot.methods.zeroshot.predictor import AttributePredictor
from anyshot.numerics.arrays import Arrays, FloatArray
from anyshot.numerics.features import check_width, chunks, unit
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
    """Cosine similarity to each class's words, from one learner's features or from the source."""

    learners: Sequence[int]
    vectors: FloatArray
    """(n_classes, width) unit vectors; with no learner, a 0/1 choice among the source's scores."""

    def scores(self, raw: Mapping[int, FloatArray], source: Source) -> FloatArray:
        if self.learners:
            check_width(raw[self.learners[0]], self.vectors.shape[1])
            return cosines(raw[self.learners[0]], self.vectors)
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


def cosines(raw: FloatArray, vectors: FloatArray) -> FloatArray:
    """(n_samples, n_vectors) similarity of raw features to unit vectors."""
    parts = chunks(len(raw), raw.shape[1])
    return np.concatenate([unit(raw[part].astype(np.float32)) @ vectors.T for part in parts])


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
