"""Class names and descriptions as a learner."""

import numpy as np

from anyshot.cache.keys import digest
from anyshot.classifier.scorers import NAMES, NameScorer
from anyshot.encoders import EncoderSpec, class_vectors
from anyshot.encoders.question import asks_about
from anyshot.methods.contracts import Prior
from anyshot.numerics.arrays import BoolArray, FloatArray
from anyshot.project.fitting.attribute_words import word_encoders
from anyshot.project.fitting.priors import PriorLearner
from anyshot.project.samples.dataset import Dataset
from anyshot.project.storage.decisions import DecisionKind, Decisions
from anyshot.sources.names import are_codes

READER_WEIGHT = 15.0
"""A reader's scores vary about a sixth as much as a sentence encoder's cosines, so with this it
counts about twice as much as those together, and less where it hardly tells the classes apart.
"""


def word_learner(dataset: Dataset) -> int | None:
    """The first learner whose features can be compared with any words, as a reader's cannot."""
    return next(iter(word_encoders(dataset)), None)


def name_learner(dataset: Dataset, decisions: Decisions, device: str) -> PriorLearner | None:
    """None where neither an encoder nor the source relates the samples to the classes' names."""
    words = [[c.name, c.description, *c.aliases] for c in decisions.classes]
    key = digest(NAMES, words, _coded(decisions))
    return dataset.recent(key, lambda: _name_learner(dataset, decisions, key, device))


def _name_learner(
    dataset: Dataset, decisions: Decisions, key: str, device: str
) -> PriorLearner | None:
    source = dataset.source
    encoders = {
        number: spec
        for number, learner in enumerate(dataset.learners)
        if (spec := learner.encoder)
        and learner.output == spec.word_learner
        and (spec.options is None or asks_about(spec.options, decisions.descriptions))
    }
    if not decisions.classes or (encoders and _coded(decisions).all()):
        return None
    if encoders:
        classes, specs = decisions.descriptions, list(encoders.values())
        kept = dataset.memo(key, lambda: {"vectors": _joined_vectors(specs, classes, device)})
        scorer = NameScorer(list(encoders), kept["vectors"] * ~_coded(decisions)[:, None])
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


def _coded(decisions: Decisions) -> BoolArray:
    """(n_classes,) the classes with attributes, and a name that would only add noise."""
    names, rows = decisions.class_names, decisions[DecisionKind.ATTRIBUTE_ROW]
    # Encoders can read a digit, so the names of ten digits are no codes.
    digits = all(len(name) == 1 and name.isdigit() for name in names)
    pairs = zip(decisions.classes, are_codes(names), strict=True)
    return np.array(
        [code and not digits and not c.description and str(c.id) in rows for c, code in pairs], bool
    )


def _joined_vectors(specs: list[EncoderSpec], classes: dict[str, str], device: str) -> FloatArray:
    """The encoders' class vectors side by side, scaled so that their scores can be added."""
    n_others = sum(not spec.reads for spec in specs)
    parts = []
    for spec in specs:
        vectors = class_vectors(spec, classes, device)
        readable = np.asarray(vectors.any(axis=1))
        if spec.reads and n_others and readable.any():
            # A name that the reader cannot read stays at 0, which is then the others' mean.
            vectors = (vectors - vectors[readable].mean(axis=0)) * readable[:, None]
            length = np.sqrt(np.square(vectors[readable]).sum(axis=1).mean())
            vectors *= READER_WEIGHT / max(length, 1e-6)
        parts.append(vectors if spec.reads else vectors / n_others)
    return np.hstack(parts, dtype=np.float32)
