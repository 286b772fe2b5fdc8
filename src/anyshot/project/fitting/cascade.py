"""A classifier's cascade, taught from the project's own samples at no cost in labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from anyshot.cache.keys import digest
from anyshot.classifier.cascade import Cascade, Stage
from anyshot.classifier.classifier import Classifier, Input
from anyshot.encoders import EncoderSpec
from anyshot.encoders.drafts import draft_of, relative_cost
from anyshot.methods.cascade.distillation import Candidate, distil
from anyshot.methods.cascade.regression import regress
from anyshot.methods.cascade.student import Task
from anyshot.methods.statistics.familiarity import relatives
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.features import Transform, at_most
from anyshot.project.fitting.familiarity import familiarity_of
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.samples.dataset import Dataset, FeatureLearner
from anyshot.project.samples.loading import Loader
from anyshot.project.storage.decisions import DecisionKind

FEWEST_SAMPLES = 400
"""Fewer neither teach a student nor show how well it agrees."""
MOST_SAMPLES = 2_500
MOST_SHOTS = 500
"""Shots join the random samples, since a rare class may have no other member among those."""


@dataclass(frozen=True)
class Taught:
    classifier: Classifier
    test_distributions: FloatArray | None = None
    """What its cascade gives the snapshot's `test_rows`; None if it has no cascade."""


def with_cascade(classifier: Classifier, loader: Loader, snapshot: Snapshot) -> Taught:
    """The snapshot's classifier with a cascade, or as it is where no student is good enough."""
    pretrained = any(spec.backend != "builtin" for spec, _ in classifier.encoders)
    if not (pretrained and snapshot.model.pool_used):
        return Taught(classifier)
    if len(rows := _teaching_rows(snapshot)) < FEWEST_SAMPLES:
        return Taught(classifier)
    key = "cascade", digest(rows, snapshot.test_rows, classifier.classes)
    return snapshot.model.recent(key, lambda: _taught(classifier, loader, snapshot, rows))


def _taught(classifier: Classifier, loader: Loader, snapshot: Snapshot, rows: IntArray) -> Taught:
    dataset, seed = snapshot.dataset, snapshot.decisions.settings.seed
    specs = [spec for spec, _ in classifier.encoders]
    learners = {k: dataset.learners[k] for k in classifier.inputs}
    inputs = dict(classifier.inputs)
    if draft := draft_of(specs):
        drafted = draft_learners(loader, dataset, draft, seed, np.r_[rows, snapshot.test_rows])
        for k, learner in enumerate(drafted, len(snapshot.model.learners)):
            learners[k], inputs[k] = learner, Input(learner.output, len(specs))
        specs.append(draft)

    def raw(some: IntArray) -> dict[int, FloatArray]:
        return {k: learner.raw[some] for k, learner in learners.items()}

    def full(some: IntArray) -> FloatArray:
        return classifier.full_distributions(raw(some), dataset.source.take(some))

    features, teacher = raw(rows), full(rows)
    related = dataset.memo(
        f"relatives-{digest(rows, sorted(classifier.inputs), seed)}",
        lambda: {"related": _related(snapshot, rows, [features[k] for k in classifier.inputs])},
    )["related"]
    costs = np.array([relative_cost(spec) for spec in specs])
    costs = costs / costs[: len(classifier.encoders)].sum()

    def candidate(encoders: Sequence[int]) -> Candidate:
        read = sorted(k for k, given in inputs.items() if given.encoder in (None, *encoders))
        key = digest(rows, read, [specs[place].key for place in encoders])
        fitted = regress(
            {k: features[k] for k in read},
            teacher,
            related,
            lambda name, compute: dataset.memo(f"{name}-{key}", compute),
        )
        return Candidate(fitted, {place: costs[place] for place in encoders})

    plan = distil(
        [candidate(encoders) for encoders in _encoder_sets(costs)],
        teacher,
        Task(np.asarray(teacher.any(axis=0)), classifier.thresholds),
        dict(enumerate(costs[: len(classifier.encoders)])),
    )
    if plan is None:
        return Taught(classifier)
    stages = []
    for student, share in zip(plan.students, plan.shares, strict=True):
        own = {k: learners[k] for k in student.learners}
        if (usual := familiarity_of(snapshot, own, among=rows)) is None:
            return Taught(classifier)
        stages.append(Stage(student, usual, share))
    cascade, test = Cascade(stages, plan.agreement), snapshot.test_rows
    if draft and any(inputs[k].encoder == len(specs) - 1 for k in plan.students[-1].learners):
        classifier = replace(
            classifier, inputs=inputs, encoders=[*classifier.encoders, (draft, None)]
        )
    return Taught(
        replace(classifier, cascade=cascade),
        cascade.distributions(raw(test), full(test)) if len(test) else teacher[:0],
    )


def prepare_drafts(loader: Loader, snapshot: Snapshot) -> None:
    """Encode what a cascade will be taught from, so that the first new sample need not wait."""
    dataset, seed = snapshot.dataset, snapshot.decisions.settings.seed
    draft = draft_of(loader.encoders(snapshot.decisions))
    if draft and len(rows := _random_rows(dataset, seed)) >= FEWEST_SAMPLES:
        draft_learners(loader, dataset, draft, seed, rows)


def draft_learners(
    loader: Loader, dataset: Dataset, draft: EncoderSpec, seed: int, rows: IntArray
) -> list[FeatureLearner]:
    """The draft's outputs as learners, whose features are zeros outside these rows."""
    usual = _random_rows(dataset, seed)
    parts: list[tuple[IntArray, Mapping[str, FloatArray]]] = []
    for some, name in ((usual, "drafts"), (np.setdiff1d(rows, usual), "further-drafts")):
        if len(some):
            # The project keeps these itself, so they outlast the shared cache.
            folder = loader.cache / "features" / name
            parts.append((some, loader.encode(draft, dataset.source.take(some), folder).features))
    learners = []
    for name, first in parts[0][1].items():
        spread = np.zeros((len(dataset), first.shape[1]), first.dtype)
        for some, features in parts:
            spread[some] = features[name]
        learners.append(FeatureLearner(name, spread, name, draft))
    return learners


def _random_rows(dataset: Dataset, seed: int) -> IntArray:
    distinct = np.flatnonzero(dataset.exact_copies == np.arange(len(dataset)))
    return at_most(distinct, MOST_SAMPLES, seed)


def _teaching_rows(snapshot: Snapshot) -> IntArray:
    """None is junk or has been audited, so that an audit tests the students as new samples do."""
    dataset, supervision = snapshot.dataset, snapshot.supervision
    seed, copies = snapshot.decisions.settings.seed, dataset.exact_copies
    shots = copies[at_most(supervision.shots, MOST_SHOTS, seed)]
    asked = [*dataset.by_row(snapshot.decisions, DecisionKind.QUESTION), *snapshot.test_rows]
    rows = np.setdiff1d(np.r_[_random_rows(dataset, seed), shots], copies[np.array(asked, int)])
    return rows if supervision.junk is None else rows[~supervision.junk[rows]]


def _related(snapshot: Snapshot, rows: IntArray, raw: Sequence[FloatArray]) -> IntArray:
    groups = snapshot.dataset.source.groups
    vectors = [Transform(x.mean(axis=0, dtype=np.float32))(x) for x in raw]
    seed = snapshot.decisions.settings.seed
    return relatives(vectors, None if groups is None else groups[rows], seed)


def _encoder_sets(costs: FloatArray) -> list[list[int]]:
    """What a stage might read: the free encoders with the cheapest other, and any one more.

    The dearest is never among them, since only leaving it out saves much.
    """
    cheaper = np.argsort(costs, kind="stable")[:-1].tolist()
    n_first = int((costs == 0).sum()) + 1
    first = cheaper[:n_first]
    return [first, *([*first, place] for place in cheaper[n_first:])] if first else []
