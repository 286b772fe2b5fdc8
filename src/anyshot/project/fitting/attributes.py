"""The attribute model as a learner of the project."""

from dataclasses import dataclass, replace

import numpy as np

from anyshot.cache.keys import digest
from anyshot.classifier.scorers import AttributeScorer
from anyshot.encoders.runtime import Runtime
from anyshot.errors import AnyshotError
from anyshot.methods.contracts import Prior
from anyshot.methods.zeroshot import (
    AttributeModel,
    AttributeSupervision,
    TooLittleToFitError,
)
from anyshot.methods.zeroshot.fit import AttributeFit
from anyshot.numerics.arrays import BoolArray, IntArray, no_memo
from anyshot.numerics.features import Features
from anyshot.progress import Progress
from anyshot.project.fitting.attribute_table import StoredAttributes
from anyshot.project.fitting.attribute_words import attribute_words
from anyshot.project.fitting.ensemble import FittedEnsemble
from anyshot.project.fitting.priors import PriorLearner
from anyshot.project.samples.dataset import Dataset
from anyshot.project.storage.decisions import DecisionKind, Decisions, Settings

ATTRIBUTES = "attributes"
KEPT_NETWORKS = 12
"""The paper's networks are slow to train, so those of this many recent states stay on disk."""


@dataclass(frozen=True)
class AttributeLearner(PriorLearner):
    model: AttributeModel
    fit: AttributeFit


def attribute_supervision(
    dataset: Dataset,
    decisions: Decisions,
    labels: IntArray,
    junk: BoolArray | None,
    runtime: Runtime,
) -> AttributeSupervision:
    """What the attribute model learns from. The paper's method takes neither words nor answers."""
    table = StoredAttributes.of(decisions)
    supervision = AttributeSupervision(labels, table.values, table.weights, junk)
    if decisions.settings.method == "paper":
        return supervision
    places = {name: place for place, name in enumerate(table.names)}
    answers = sorted(
        (row, places[name], yes)
        for row, given in dataset.by_row(decisions, DecisionKind.ATTRIBUTE_ANSWER).items()
        for name, yes in given.items()
        if junk is None or not junk[row]
    )
    return replace(
        supervision,
        words=attribute_words(dataset, table, runtime),
        answers=np.array(answers, np.int64).reshape(-1, 3),
    )


def attribute_model(
    dataset: Dataset, features: Features, settings: Settings, use_pool: bool
) -> AttributeModel:
    memo = dataset.memo if use_pool else no_memo
    return dataset.attribute_models(
        (features.key, settings.method, settings.seed, use_pool),
        lambda: AttributeModel(
            features, settings.method, seed=settings.seed, use_pool=use_pool, memo=memo
        ),
    )


def attribute_learner(
    dataset: Dataset,
    features: Features,
    supervision: AttributeSupervision,
    settings: Settings,
    use_pool: bool,
    progress: Progress,
) -> AttributeLearner | None:
    """None where there is too little to fit; `why_unfitted` then tells the reason."""
    if why_unfitted(supervision):
        return None
    key = digest(features.key, settings.method, settings.seed, use_pool, supervision.key)

    def learn() -> AttributeLearner:
        model = attribute_model(dataset, features, settings, use_pool)
        slow = settings.method == "paper"
        memo = dataset.memo.rotating("networks", key, KEPT_NETWORKS) if slow else no_memo
        fit = model.fit(supervision, progress, memo=memo)
        scorer = AttributeScorer(range(features.n_learners), fit.predictor)
        prior = Prior(fit.log_probabilities(), calibrated=True)
        return AttributeLearner(ATTRIBUTES, key, prior, scorer, model, fit)

    return dataset.attribute_learners(key, learn)


def fitted(model: FittedEnsemble) -> AttributeLearner:
    for learner in model.priors:
        if isinstance(learner, AttributeLearner):
            return learner
    raise AnyshotError(
        "There is no attribute model yet. It needs a table of attributes, and either words "
        "for them that an encoder can read, or shots of at least 2 classes that differ in it."
    )


def why_unfitted(supervision: AttributeSupervision) -> str | None:
    try:
        supervision.check()
    except TooLittleToFitError as error:
        return str(error)
    return None
