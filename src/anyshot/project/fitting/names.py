"""Class names and descriptions as a learner."""

import numpy as np

from anyshot.cache.keys import digest
from anyshot.classifier.scorers import NAMES, NameScorer
from anyshot.encoders import embed_words
from anyshot.methods.contracts import Prior
from anyshot.project.fitting.priors import PriorLearner
from anyshot.project.samples.dataset import Dataset
from anyshot.project.storage.decisions import Decisions
from anyshot.sources import spoken_name


def word_learner(dataset: Dataset) -> int | None:
    """The first learner whose features can be compared with any words, as a reader's cannot."""
    for number, learner in enumerate(dataset.learners):
        encoder = learner.encoder
        if encoder and not encoder.reads and learner.output == encoder.word_learner:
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
