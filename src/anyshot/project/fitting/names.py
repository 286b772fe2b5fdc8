"""Class names and descriptions as a learner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from anyshot.cache.memo import digest
from anyshot.encoders import embed_words
from anyshot.errors import AnyshotError
from anyshot.methods.contracts import Prior
from anyshot.numerics.arrays import Arrays, FloatArray
from anyshot.numerics.features import chunks, unit
from anyshot.project.fitting.priors import PriorLearner
from anyshot.project.samples.dataset import Dataset
from anyshot.project.storage.decisions import Decisions
from anyshot.sources import spoken_name
from anyshot.sources.samples import Source

NAMES = "names"


@dataclass(frozen=True)
class NameScorer:
    """Cosine similarity to each class's words, from one learner's features or from the source."""

    learners: Sequence[int]
    vectors: FloatArray
    """(n_classes, width) unit vectors; with no learner, a 0/1 choice among the source's scores."""

    def scores(self, raw: Mapping[int, FloatArray], source: Source) -> FloatArray:
        if self.learners:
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


def word_learner(dataset: Dataset) -> int | None:
    """The first learner whose features can be compared with words."""
    for number, learner in enumerate(dataset.learners):
        if learner.encoder and learner.output == learner.encoder.word_learner:
            return number
    return None


def name_learner(dataset: Dataset, decisions: Decisions, device: str) -> PriorLearner | None:
    """None where neither an encoder nor the source relates the samples to the classes' names."""
    words = [[c.name, c.description, *c.aliases] for c in decisions.classes]
    key = digest(NAMES, words)
    return dataset.recent(key, lambda: _name_learner(dataset, decisions, key, device))


def _name_learner(
    dataset: Dataset, decisions: Decisions, key: str, device: str
) -> PriorLearner | None:
    number = word_learner(dataset)
    source = dataset.source
    if not decisions.classes:
        return None
    if number is not None and (encoder := dataset.learners[number].encoder):
        texts = [record.description or spoken_name(record.name) for record in decisions.classes]
        kept = dataset.memo(key, lambda: {"vectors": embed_words(encoder, texts, device=device)})
        scorer = NameScorer([number], kept["vectors"])
    elif source.name_scores is not None:
        choice = np.zeros((len(decisions.classes), len(source.classes)), dtype=np.float32)
        for column, name in enumerate(source.classes):
            if (found := decisions.find_class(name)) is not None:
                choice[found, column] = 1
        if not choice.any():
            return None
        scorer = NameScorer([], choice)
    else:
        return None
    raw = {k: dataset.learners[k].raw for k in scorer.learners}
    return PriorLearner(NAMES, key, Prior(scorer.scores(raw, source)), scorer)
