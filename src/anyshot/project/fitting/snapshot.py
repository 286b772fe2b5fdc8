"""One revision of a project, fitted: what every answer is computed from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from anyshot.cache.keys import digest
from anyshot.cache.memory import MemoryCache
from anyshot.classifier.candidates import Among, candidate_classes
from anyshot.classifier.predictions import Predictions, named
from anyshot.encoders.runtime import Runtime
from anyshot.messages import option, unknown
from anyshot.methods.contracts import UNLABELLED, AnswerArray, Supervision
from anyshot.methods.zeroshot import AttributeSupervision
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.project.fitting.attribute_table import StoredAttributes
from anyshot.project.fitting.attributes import attribute_learner, attribute_supervision
from anyshot.project.fitting.ensemble import FittedEnsemble
from anyshot.project.fitting.names import name_learner
from anyshot.project.fitting.testset import Marks, TestSet, answer_keys
from anyshot.project.samples import feature_files, truth
from anyshot.project.samples.dataset import Dataset
from anyshot.project.storage.anchors import MISSING
from anyshot.project.storage.answers import Answers, as_array
from anyshot.project.storage.decisions import LABEL_KINDS, DecisionKind, Decisions
from anyshot.project.storage.store import Effect
from anyshot.sources.tables.label_sets import as_texts, respelled


@dataclass(frozen=True)
class Snapshot:
    dataset: Dataset
    decisions: Decisions
    model: FittedEnsemble
    true_names: pl.Series
    earlier: "Snapshot | None" = field(default=None, kw_only=True)
    """The snapshot whose predictions it gives, if it was made by `standing_in`."""

    @property
    def predicted_revision(self) -> int:
        return (self.earlier or self).decisions.revision

    @property
    def supervision(self) -> Supervision:
        return self.model.fit.supervision

    @cached_property
    def shots_by_class(self) -> IntArray:
        labels = self.supervision.labels
        return np.bincount(labels[labels != UNLABELLED], minlength=self.supervision.n_classes)

    @property
    def shot_classes(self) -> IntArray:
        """(n_samples,) each shot's one class, which no shot of a multi-label project has."""
        return self.supervision.labels

    def answers(self, number: int) -> AnswerArray:
        """(n_samples,) whether people said that each sample is of this class."""
        labels = self.supervision.labels
        stored = self.dataset.by_row(self.decisions, DecisionKind.ANSWER)
        said = list(map(Answers.read, stored.values()))
        answers = np.full(len(labels), UNLABELLED, dtype=np.int8)
        answers[list(stored)] = as_array(said, [self.decisions.classes[number].id])[:, 0]
        return np.where(labels == UNLABELLED, answers, labels == number).astype(np.int8)

    @cached_property
    def skipped(self) -> IntArray:
        """Rows that the user passed over in the queue."""
        return np.fromiter(self.dataset.by_row(self.decisions, DecisionKind.SKIP), dtype=np.int64)

    @cached_property
    def near_duplicates(self) -> IntArray:
        """For each row, the first of its near-duplicates: itself, if it has none."""
        return self.dataset.near_duplicates(self.decisions.settings.seed)

    @cached_property
    def test_rows(self) -> IntArray:
        """The test set, in order. It stays in the pool, and its answers reach no model."""
        return np.array(sorted(self._test_answers), dtype=np.int64)

    @cached_property
    def test_answers(self) -> pl.Series:
        """For `test_rows`, each label as a text."""
        given = [self._test_answers[row] for row in self.test_rows.tolist()]
        return self.names_now(pl.Series(given, dtype=pl.String))

    @cached_property
    def withheld(self) -> IntArray:
        """Rows never to suggest: the test set, and those that the audit under way is to add."""
        asked = self.dataset.by_row(self.decisions, DecisionKind.QUESTION)
        joining = [row for row, question in asked.items() if question.get("keep")]
        return np.array([*self.test_rows, *joining], dtype=np.int64)

    @cached_property
    def test_set(self) -> TestSet:
        """The test set with its predictions. A near-duplicate of a shot would flatter them."""
        rows, groups = self.test_rows, self.dataset.source.groups
        given = [self._test_answers[row] for row in rows.tolist()]
        keys, counts = answer_keys(self.dataset.source.samples[rows], given), np.ones_like(rows) > 0
        if len(rows):
            counts = np.isin(rows, apart_from(rows, self.supervision.shots, self.near_duplicates))
        rows, answers = rows[counts], self.test_answers.filter(counts)
        predicted = as_texts(self.predicted(rows))
        marks = Marks(
            keys[counts], predicted.eq_missing(answers).to_numpy(), self.in_new_group(rows)
        )
        own = np.arange(len(rows)) if groups is None else groups[rows]
        return TestSet(rows, answers, predicted, own, marks, int((~counts).sum()))

    @cached_property
    def _test_answers(self) -> dict[int, str]:
        kept = self.dataset.by_row(self.decisions, DecisionKind.TEST)
        return {row: each["answer"] for row, each in kept.items()}

    def in_new_group(self, rows: IntArray, shots: IntArray | None = None) -> BoolArray:
        """Which rows share no value of the group column with a shot: all, if there is none."""
        if (groups := self.dataset.source.groups) is None:
            return np.ones(len(rows), dtype=bool)
        return ~np.isin(groups[rows], groups[self.supervision.shots if shots is None else shots])

    def names_now(self, labels: pl.Series) -> pl.Series:
        """Labels as texts, with their classes as they are called after any renaming or merging."""
        if self.decisions.settings.multilabel:
            return respelled(labels, self.decisions.name_now)
        names = labels.drop_nulls().unique()
        return labels.replace({name: self.decisions.name_now(name) for name in names})

    @cached_property
    def truth(self) -> IntArray:
        key = "true classes", self.decisions.settings.truth, self.decisions.classes
        return self.dataset.recent(key, lambda: truth.numbers(self.true_names, self.decisions))

    @cached_property
    def attribute_table(self) -> StoredAttributes:
        return StoredAttributes.of(self.decisions)

    @cached_property
    def attribute_supervision(self) -> AttributeSupervision:
        # The fit has embedded the words already, so no device is needed.
        labels, junk = self.shot_classes, self.supervision.junk
        return attribute_supervision(self.dataset, self.decisions, labels, junk, Runtime())

    def learner_number(self, name: str) -> int:
        if name not in self.model.learners:
            raise unknown("learner", "name", name, list(self.model.learners))
        return self.model.learners.index(name)

    def class_names(self, numbers: IntArray) -> pl.Series:
        """The names for class numbers, null for `UNLABELLED`."""
        return named(numbers, self.decisions.class_names)

    def labels(self, rows: IntArray) -> pl.Series:
        """What people labelled these rows, null for the pool. Lists in a multi-label project."""
        return self.class_names(self.supervision.labels[rows])

    def predicted(self, rows: IntArray) -> pl.Series:
        """The predictions for these rows, in the form of `labels`. A shot's is its label."""
        return self.class_names(self.model.predictions_of(rows).predicted)

    def single_label(self) -> "Snapshot":
        """Itself, for work that takes each sample to have one class. Else an error."""
        return self

    def candidates(self, among: Among | None = None) -> BoolArray:
        """(n_classes,) the classes that `among`, by default the project's own setting, allows."""
        if among is None:
            return self.model.candidates
        return candidate_classes(among, self.shots_by_class > 0, self.decisions.class_number)

    def score(self, truth: IntArray, candidates: BoolArray) -> tuple[IntArray, BoolArray]:
        """The rows that accuracy is measured on, and which of them are predicted rightly.

        They are the pool samples whose true class is known and, if the candidates are limited, one
        of them. An exact copy of a shot is as good as trained on, and is left out.
        """
        rows = self.supervision.pool
        rows = rows[truth[rows] != UNLABELLED]
        if not candidates.all():
            rows = rows[np.isin(truth[rows], np.flatnonzero(candidates))]
        if len(rows):
            rows = apart_from(rows, self.supervision.shots, self.dataset.exact_copies)
        return rows, self.model.predictions_of(rows, candidates).predicted == truth[rows]

    def right(self) -> BoolArray:
        """Whether each sample that the project's ground truth scores is predicted rightly."""
        return self.score(self.truth, self.model.candidates)[1]

    def accuracy(self) -> float | None:
        """Against the project's ground truth, if it has any for the pool."""
        right = self.right()
        return float(right.mean()) if len(right) else None

    def notes(self) -> list[str]:
        """What the user should know of the learners and classes that predictions leave out."""
        notes = [feature_files.lost_note(name) for name in self.dataset.lost]
        allowed = self.model.candidates
        if not allowed.all():
            unseen = self.decisions.settings.among == "unseen"
            notes.append(
                f"Only {allowed.sum():,} of {len(allowed):,} classes are predicted, as "
                f"{option('among')} asks."
                + (" A class is no longer one of them once it has a shot." if unseen else "")
            )
        return notes

    def effect(self, before: "Snapshot | None") -> Effect:
        """How things stand, and how many predictions differ from those `before`."""
        pool, model = self.supervision.pool, self.model
        predicting = len(pool) > 0 and bool(model.taught.any())
        return Effect(
            changed=self.changed(before, pool),
            shots=len(self.supervision.shots),
            mean_confidence=float(model.predictions.confidence[pool].mean())
            if predicting
            else None,
            accuracy=self.accuracy() if predicting else None,
            test_accuracy=float(self.test_set.marks.right.mean()) if len(self.test_set) else None,
        )

    def changed(self, before: "Snapshot | None", rows: IntArray) -> int:
        """How many of the rows had another class `before`; 0 if the source was another then."""
        if before is None or before.dataset.reading.contents != self.dataset.reading.contents:
            return 0
        then = before.dataset.row_of_whole[self.dataset.ready[rows]]
        if not (common := then != MISSING).any():
            return 0
        old = before._ids(before.model.predictions_of(then[common]))
        new = self._ids(self.model.predictions_of(rows[common]))
        return int(np.count_nonzero(old != new))

    def follows(self, earlier: "Snapshot") -> bool:
        """Whether it is a later state of the same samples, and of the same kind of task."""
        same = type(earlier) is type(self) and earlier.dataset.order == self.dataset.order
        return same and earlier.decisions.revision < self.decisions.revision

    def standing_in(self, earlier: "Snapshot") -> Self:
        """Itself, with the predictions of one that it `follows`, to show until its own are ready.

        Only the samples that have been labelled or unlabelled since are predicted afresh.
        """
        then, now = earlier.decisions, self.decisions
        by_id = {record.id: number for number, record in enumerate(now.classes)}
        # A class that has been merged is found by its name.
        found = (by_id.get(record.id, now.find_class(record.name)) for record in then.classes)
        numbers = np.array([UNLABELLED if each is None else each for each in found], dtype=np.int64)
        anchors = self.dataset.reading.anchors(now)
        differing = {
            anchors[key]
            for was, has in ((then[kind], now[kind]) for kind in LABEL_KINDS)
            for key in was.keys() | has.keys()
            if was.get(key) != has.get(key) and key in anchors
        }
        rows = self.dataset.row_of_whole[sorted(differing)]
        fresh = rows[rows != MISSING]
        model = self.model.standing_in(earlier.model.predictions, numbers, fresh)
        return replace(self, model=model, earlier=earlier)

    def _ids(self, predictions: Predictions) -> IntArray:
        """The predicted classes by their ids, which are the same in every revision."""
        ids = np.array([*(record.id for record in self.decisions.classes), UNLABELLED])
        return ids[predictions.predicted]


def apart_from(rows: IntArray, others: IntArray, groups: IntArray) -> IntArray:
    """Those of the rows that share no group, of copies or near-duplicates, with the `others`."""
    met = np.zeros(len(groups), dtype=bool)
    met[groups[others]] = True
    return rows[~met[groups[rows]]]


def fit_model(
    dataset: Dataset, decisions: Decisions, runtime: Runtime, models: MemoryCache
) -> FittedEnsemble:
    """The ensemble under these decisions, from `models` if they teach what a recent one did."""
    settings = decisions.settings
    numbers = {record.id: number for number, record in enumerate(decisions.classes)}
    shots = dataset.by_row(decisions, DecisionKind.LABEL)
    labels = np.full(len(dataset), UNLABELLED)
    labels[list(shots)] = [numbers[class_id] for class_id in shots.values()]
    junk = junk_of(dataset, decisions)

    use_pool = settings.use_pool and runtime.use_pool
    fit_rows = None if use_pool else np.flatnonzero(labels != UNLABELLED)
    features = dataset.features(settings.seed, fit_rows)
    attributes = attribute_supervision(dataset, decisions, labels, junk, runtime)
    by_names = name_learner(dataset, decisions, runtime.device)
    by_attributes = attribute_learner(
        dataset, features, attributes, settings, use_pool, runtime.progress
    )
    priors = [prior for prior in (by_names, by_attributes) if prior]
    learners = [learner.name for learner in dataset.learners] + [prior.name for prior in priors]
    weights = user_weights(decisions, learners)
    supervision = Supervision(labels, len(numbers), weights, tuple(p.prior for p in priors), junk)

    candidates = usual_candidates(decisions, np.isin(np.arange(len(numbers)), labels))

    noes = _noes(dataset, decisions)

    def fit() -> FittedEnsemble:
        method = dataset.method(
            settings.method, features, settings.seed, use_pool, runtime.progress
        )
        fitted = method.fit(supervision)
        return FittedEnsemble(fitted, features, learners, priors, use_pool, candidates, noes)

    setup = [dataset.key, features.key, settings.method, len(numbers), *(p.key for p in priors)]
    return models(digest(setup, labels, weights, junk, candidates, *noes or ()), fit)


def _noes(dataset: Dataset, decisions: Decisions) -> tuple[IntArray, BoolArray] | None:
    """The rows that have the answer no for some class, and for which classes."""
    stored = dict(sorted(dataset.by_row(decisions, DecisionKind.ANSWER).items()))
    if not stored:
        return None
    said = list(map(Answers.read, stored.values()))
    return np.array(list(stored)), as_array(said, [c.id for c in decisions.classes]) == 0


def junk_of(dataset: Dataset, decisions: Decisions) -> BoolArray | None:
    """(n_samples,) which samples are set aside; None if none is."""
    junk = np.zeros(len(dataset), dtype=bool)
    junk[list(dataset.by_row(decisions, DecisionKind.JUNK))] = True
    return junk if junk.any() else None


def usual_candidates(decisions: Decisions, seen: BoolArray) -> BoolArray:
    """The classes that the project's setting allows; all of them, once it would leave none."""
    among = decisions.settings.among
    if not isinstance(among, str):
        # The setting outlives a class that is deleted.
        among = [name for name in among if decisions.find_class(name) is not None]
    if not among or (among == "unseen" and seen.all()):
        among = "all"
    return candidate_classes(among, seen, decisions.class_number)


def user_weights(decisions: Decisions, learners: Sequence[str]) -> FloatArray:
    off, weights = decisions[DecisionKind.OFF], decisions[DecisionKind.WEIGHT]
    chosen = np.array([0.0 if name in off else weights.get(name, 1.0) for name in learners])
    # The last learner that was on can vanish, as names do when their classes are deleted.
    return chosen if chosen.any() else np.ones(len(learners))
