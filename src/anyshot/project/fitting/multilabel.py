"""The snapshot of a multi-label project, and the two-class snapshot of each of its classes."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np
import polars as pl

from anyshot.cache.keys import digest
from anyshot.cache.memory import MemoryCache
from anyshot.classifier.predictions import Predictions, SetPredictions, named_sets
from anyshot.encoders.runtime import Runtime
from anyshot.errors import AnyshotError
from anyshot.methods.contracts import UNLABELLED, AnswerArray, MethodName
from anyshot.methods.fewshot.multilabel import build_multilabel_method
from anyshot.methods.fewshot.multilabel.auto import AutoMultiLabel
from anyshot.methods.fewshot.multilabel.contracts import (
    ONE_CLASS,
    MultiLabelFit,
    MultiLabelSupervision,
    two_classes,
    votes,
)
from anyshot.methods.fewshot.multilabel.paper import PaperMultiLabel
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray, no_memo
from anyshot.numerics.features import Features, chunks
from anyshot.project.fitting.ensemble import FittedEnsemble
from anyshot.project.fitting.names import name_learner
from anyshot.project.fitting.priors import PriorLearner
from anyshot.project.fitting.snapshot import (
    Snapshot,
    apart_from,
    junk_of,
    user_weights,
    usual_candidates,
)
from anyshot.project.samples import truth
from anyshot.project.samples.dataset import Dataset
from anyshot.project.storage.answers import Answers, as_array
from anyshot.project.storage.decisions import REST, ClassRecord, DecisionKind, Decisions


class MultiLabelEnsemble(FittedEnsemble):
    fit: MultiLabelFit

    @property
    def predictions(self) -> SetPredictions:
        return cast(SetPredictions, self.predict_all())

    @property
    def thresholds(self) -> FloatArray:
        return self.fit.thresholds

    def distributions(self, rows: IntArray, candidates: BoolArray | None = None) -> FloatArray:
        """(n_rows, n_classes) each class's own probability, and certain where it is answered."""
        candidates = self.taught & (self.candidates if candidates is None else candidates)
        answers = self.fit.supervision.answers_of(rows)
        # In a table, a row of zeros means that nothing is known of the sample.
        open_ones = self.fit.distributions(rows).clip(1e-9) * candidates if candidates.any() else 0
        return np.where(answers == UNLABELLED, open_ones, answers).astype(np.float32)

    def _taught(self) -> BoolArray:
        return self.fit.supervision.taught

    def _decide(self, distributions: FloatArray) -> Predictions:
        return SetPredictions.above(distributions, self.thresholds)

    def _renumbered(self, earlier: Predictions, numbers: IntArray) -> Predictions:
        moved = cast(SetPredictions, super()._renumbered(earlier, numbers))
        chosen = np.zeros((len(moved.chosen), len(self.candidates)), dtype=bool)
        kept = numbers != UNLABELLED
        chosen[:, numbers[kept]] = moved.chosen[:, kept]
        return replace(moved, chosen=chosen)


class ClassEnsemble(FittedEnsemble):
    """One class of a multi-label ensemble, then the rest."""

    def __init__(self, whole: MultiLabelEnsemble, number: int) -> None:
        self._whole, self._number = whole, number
        answers = whole.fit.supervision.answered, whole.fit.supervision.answers
        self.shared_key = digest(number, *answers)
        fit = whole.fit.of_class(number)
        priors = [
            replace(learner, key=prior.key, prior=prior)
            for learner, prior in zip(whole.priors, fit.supervision.priors, strict=True)
        ]
        both = np.ones(2, dtype=bool)
        super().__init__(fit, whole.features, whole.learners, priors, whole.pool_used, both)

    def distributions(self, rows: IntArray, candidates: BoolArray | None = None) -> FloatArray:
        every = np.ones_like(self._whole.candidates)
        distributions = two_classes(self._whole.distributions(rows, every)[:, self._number])
        answered = self.fit.supervision.labels[rows] != UNLABELLED
        return distributions * (answered | self.taught.any())[:, None]

    def _taught(self) -> BoolArray:
        return np.full(2, self._whole.taught[self._number])

    def _decide(self, distributions: FloatArray) -> Predictions:
        threshold = self._whole.thresholds[self._number]
        known = distributions.any(axis=1, keepdims=True)
        return Predictions.of(two_classes(votes(distributions[:, 0], threshold)) * known)


@dataclass(frozen=True)
class MultiLabelSnapshot(Snapshot):
    model: MultiLabelEnsemble

    @property
    def supervision(self) -> MultiLabelSupervision:
        return self.model.fit.supervision

    @cached_property
    def shots_by_class(self) -> IntArray:
        return self.supervision.members

    @property
    def shot_classes(self) -> IntArray:
        return np.full(len(self.dataset), UNLABELLED)

    def answers(self, number: int) -> AnswerArray:
        answers = np.full(len(self.dataset), UNLABELLED, dtype=np.int8)
        answers[self.supervision.answered] = self.supervision.answers[:, number]
        return answers

    def labels(self, rows: IntArray) -> pl.Series:
        is_shot = self.supervision.labels[rows] != UNLABELLED
        return named_sets(
            self.supervision.answers_of(rows) == 1, self.decisions.class_names, is_shot
        )

    def predicted(self, rows: IntArray, candidates: BoolArray | None = None) -> pl.Series:
        found = cast(SetPredictions, self.model.predictions_of(rows, candidates))
        # A sample that waited, and then could not be read, has no likeliest class on either side.
        read = np.maximum(found.predicted, found.runner_up) != UNLABELLED
        read |= np.isin(rows, self.supervision.answered) & self.model.taught.any()
        known = read | (self.supervision.labels[rows] != UNLABELLED)
        return named_sets(found.chosen, self.decisions.class_names, known)

    def single_label(self) -> Snapshot:
        raise AnyshotError(ONE_CLASS)

    def of_class(self, name: str) -> "ClassSnapshot":
        number = self.decisions.class_number(name)
        record = self.decisions.classes[number]
        rest = ClassRecord(REST, f"not {record.name}")
        values: dict[str, Mapping[str, Any]] = {
            DecisionKind.CLASS: {"0": asdict(replace(record, aliases=())), "1": asdict(rest)},
            DecisionKind.SETTING: vars(self.decisions.settings) | {"multilabel": False},
            DecisionKind.AUDIT: {},
            DecisionKind.ATTRIBUTES: {},
        }
        decisions = Decisions(self.decisions.revisions, {**self.decisions.values, **values})
        names = pl.Series([rest.name, record.name, None]).gather(self.true_answers[:, number])
        model = self.model.recent(("class", number), lambda: ClassEnsemble(self.model, number))
        return ClassSnapshot(self.dataset, decisions, model, names, self)

    @cached_property
    def true_answers(self) -> AnswerArray:
        """(n_samples, n_classes) the ground truth."""
        key = "true answers", self.decisions.settings.truth, self.decisions.classes
        return self.dataset.recent(key, lambda: truth.answers(self.true_names, self.decisions))

    def scored_rows(self, true_names: pl.Series) -> IntArray:
        """The samples with ground truth and no answer, without exact copies of those with one."""
        rows = self.supervision.pool
        rows = rows[true_names.is_not_null().to_numpy()[rows]]
        return apart_from(rows, self.supervision.answered, self.dataset.exact_copies)

    def right(self) -> BoolArray:
        true, chosen = self._scored_cells()
        return np.asarray((true == chosen).all(axis=1))

    def accuracy(self) -> float | None:
        """Micro-F1, which stands for accuracy wherever a project's progress is one figure."""
        true, chosen = self._scored_cells()
        return f1(*(int(cells.sum()) for cells in (true & chosen, chosen, true)))

    def _scored_cells(self) -> tuple[BoolArray, BoolArray]:
        """(n_scored, n_classes) the true classes and the predicted, among those with a truth."""
        rows = self.scored_rows(self.true_names)
        if not len(rows):
            return self.model.predictions.chosen[:0], self.model.predictions.chosen[:0]
        true = np.where(self.model.candidates, self.true_answers[rows], UNLABELLED)
        return true == 1, self.model.predictions.chosen[rows] & (true != UNLABELLED)

    def _ids(self, predictions: Predictions) -> IntArray:
        """A class's id for that class alone, as in a single-label project; else a hash of them."""
        ids = np.array([record.id for record in self.decisions.classes], dtype=np.int64)
        salts = np.random.default_rng(0).integers(2**40, 2**48, ids.max(initial=0) + 1)[ids]
        chosen = cast(SetPredictions, predictions).chosen
        hashes = np.concatenate([chosen[part] @ salts for part in chunks(*chosen.shape)])
        return np.where(chosen.sum(axis=1) > 1, hashes, super()._ids(predictions))


@dataclass(frozen=True)
class ClassSnapshot(Snapshot):
    """An ordinary snapshot of two classes: one of a multi-label project's, and "not" that one."""

    whole: MultiLabelSnapshot

    def answers(self, number: int) -> AnswerArray:
        labels = self.supervision.labels
        return np.where(labels == UNLABELLED, UNLABELLED, labels == number).astype(np.int8)


def f1(right: int, predicted: int, true: int) -> float | None:
    return 2 * right / (predicted + true) if predicted + true else None


def multilabel_method(
    dataset: Dataset, name: MethodName, features: Features, seed: int, use_pool: bool
) -> AutoMultiLabel | PaperMultiLabel:
    def build() -> AutoMultiLabel | PaperMultiLabel:
        memo = dataset.memo if use_pool else no_memo
        return build_multilabel_method(
            name, features, seed=seed, memo=memo, use_pool=use_pool, groups=dataset.source.groups
        )

    # Without the pool the features change with each shot, so nothing is worth keeping.
    return dataset.recent(("multi-label", name, features.key), build) if use_pool else build()


def fit_multilabel_model(
    dataset: Dataset, decisions: Decisions, runtime: Runtime, models: MemoryCache
) -> MultiLabelEnsemble:
    """The ensemble under these decisions, from `models` if they teach what a recent one did."""
    settings = decisions.settings
    stored = sorted(dataset.by_row(decisions, DecisionKind.ANSWER).items())
    rows = np.array([row for row, _ in stored], dtype=np.int64)
    given = [Answers.read(value) for _, value in stored]
    answers = as_array(given, [record.id for record in decisions.classes])
    is_shot = np.array([each.shot for each in given], dtype=bool)
    junk = junk_of(dataset, decisions)

    use_pool = settings.use_pool and runtime.use_pool
    features = dataset.features(settings.seed, None if use_pool else rows)
    priors: Sequence[PriorLearner] = list(
        filter(None, [name_learner(dataset, decisions, runtime.device)])
    )
    learners = [learner.name for learner in dataset.learners] + [prior.name for prior in priors]
    weights = user_weights(decisions, learners)
    supervision = MultiLabelSupervision.of(
        len(dataset), rows, answers, is_shot, weights, [p.prior for p in priors], junk
    )
    candidates = usual_candidates(decisions, supervision.members > 0)

    def fit() -> MultiLabelEnsemble:
        method = multilabel_method(dataset, settings.method, features, settings.seed, use_pool)
        fitted = method.fit(supervision)
        return MultiLabelEnsemble(fitted, features, learners, priors, use_pool, candidates)

    setup = [dataset.key, features.key, settings.method, answers.shape, *(p.key for p in priors)]
    return models(digest(setup, rows, answers, is_shot, weights, junk, candidates), fit)
