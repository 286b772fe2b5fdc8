"""A classifier's cascade, taught from the project's own samples at no cost in labels."""

from collections.abc import Collection, Mapping, Sequence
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
from anyshot.numerics import sets
from anyshot.numerics.arrays import Arrays, FloatArray, IntArray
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
DEAREST_STAGE = 2 / 3
"""As a share of the full model's cost."""


@dataclass(frozen=True)
class Taught:
    classifier: Classifier
    test_distributions: FloatArray | None = None
    """What its cascade gives the snapshot's `test_rows`; None if it has no cascade."""


def with_cascade(classifier: Classifier, loader: Loader, snapshot: Snapshot) -> Taught:
    """The snapshot's classifier with a cascade, or as it is where no student is good enough."""
    if not (snapshot.model.pool_used and any(relative_cost(s) for s, _ in classifier.encoders)):
        return Taught(classifier)
    if len(rows := _teaching_rows(snapshot)) < FEWEST_SAMPLES:
        return Taught(classifier)
    key = "cascade", digest(rows, snapshot.test_rows, classifier.classes)
    return snapshot.model.recent(key, lambda: _taught(classifier, loader, snapshot, rows))


def _taught(classifier: Classifier, loader: Loader, snapshot: Snapshot, rows: IntArray) -> Taught:
    dataset, test = snapshot.dataset, snapshot.test_rows
    wide, learners = _with_spare_inputs(classifier, loader, snapshot, np.r_[rows, test])

    def read(some: IntArray) -> tuple[dict[int, FloatArray], FloatArray]:
        raw = {k: learner.raw[some] for k, learner in learners.items()}
        return raw, classifier.full_distributions(raw, dataset.source.take(some))

    features, teacher = read(rows)
    task = Task(np.asarray(teacher.any(axis=0)), classifier.thresholds)
    related = _related(snapshot, rows, {k: features[k] for k in classifier.inputs})
    costs = np.array([relative_cost(spec) for spec, _ in wide.encoders])
    costs = costs / costs[: len(classifier.encoders)].sum()

    def candidate(encoders: Sequence[int]) -> Candidate:
        own = sorted(k for k, given in wide.inputs.items() if given.encoder in (None, *encoders))
        key = digest(rows, [(k, learners[k].name) for k in own])
        fitted = regress(
            {k: features[k] for k in own},
            task.scores(teacher),
            related,
            lambda name, compute: dataset.memo(f"{name}-{key}", compute),
        )
        return Candidate(fitted, {place: costs[place] for place in encoders})

    plan = distil(
        [candidate(encoders) for encoders in _encoder_sets(costs, len(classifier.encoders))],
        teacher,
        task,
        dict(enumerate(costs[: len(classifier.encoders)])),
    )
    if plan is None:
        return Taught(classifier)
    stages = []
    for student, share in zip(plan.students, plan.shares, strict=True):
        usual = familiarity_of(snapshot, {k: learners[k] for k in student.learners}, among=rows)
        if usual is None:
            return Taught(classifier)
        stages.append(Stage(student, usual, share))
    cascade = Cascade(stages, plan.agreement)
    needed = _reading_only(wide, {*classifier.inputs, *plan.students[-1].learners})
    on_test_set = cascade.distributions(*read(test)) if len(test) else teacher[:0]
    return Taught(replace(needed, cascade=cascade), on_test_set)


def _with_spare_inputs(
    classifier: Classifier, loader: Loader, snapshot: Snapshot, rows: IntArray
) -> tuple[Classifier, dict[int, FeatureLearner]]:
    """With all that a student may read, and those inputs' learners, which know these rows.

    That includes a draft, and the learners that are on but that the full model does without.
    """
    dataset, seed = snapshot.dataset, snapshot.decisions.settings.seed
    weights = snapshot.supervision.weights
    spare = {k: learner for k, learner in enumerate(dataset.learners) if weights[k]}
    on = {learner.encoder for learner in spare.values()}
    if draft := draft_of(s for s in loader.encoders(snapshot.decisions) if s.draft or s in on):
        spare |= enumerate(draft_learners(loader, dataset, draft, seed, rows), len(weights))
    learners = {k: dataset.learners[k] for k in classifier.inputs}
    inputs, encoders = dict(classifier.inputs), list(classifier.encoders)
    places = {learners[k].encoder: given.encoder for k, given in inputs.items()}
    for k, learner in spare.items():
        # A function, or features from a file, would be one more thing for its user to bring.
        if (spec := learner.encoder) is None or spec.backend == "function":
            continue
        if (place := places.get(spec)) is None:
            place = places[spec] = len(encoders)
            encoders.append((spec, loader.state(spec)))
        if learner.output in encoders[place][0].learners:
            learners[k], inputs[k] = learner, Input(learner.output, place)
    return replace(classifier, inputs=inputs, encoders=encoders), learners


def _reading_only(classifier: Classifier, learners: Collection[int]) -> Classifier:
    """Without its other inputs, and the encoders that only those need."""
    kept = classifier.encoders_of(learners)
    places: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
    inputs = {k: classifier.inputs[k] for k in sorted(learners)}
    return replace(
        classifier,
        inputs={k: Input(given.output, places.get(given.encoder)) for k, given in inputs.items()},
        encoders=[classifier.encoders[place] for place in kept],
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

    def encoded(some: IntArray) -> list[FloatArray]:
        def encode() -> Arrays:
            found = loader.encode(draft, dataset.source.take(some), None).features
            return {f"layer{k}": found[name] for k, name in enumerate(draft.learners)}

        # The project keeps these itself, so they outlast the shared cache.
        kept = dataset.memo(f"drafts-{digest(draft.key, some)}", encode)
        return [kept[f"layer{k}"] for k in range(len(draft.learners))]

    layers = [np.zeros((len(dataset), raw.shape[1]), raw.dtype) for raw in encoded(usual)]
    for some in filter(len, (usual, sets.difference(rows, usual))):
        for layer, raw in zip(layers, encoded(some), strict=True):
            layer[some] = raw
    named = zip(draft.learners, layers, strict=True)
    return [FeatureLearner(name, raw, name, draft) for name, raw in named]


def _random_rows(dataset: Dataset, seed: int) -> IntArray:
    distinct = np.flatnonzero(dataset.exact_copies == np.arange(len(dataset)))
    return at_most(distinct, MOST_SAMPLES, seed)


def _teaching_rows(snapshot: Snapshot) -> IntArray:
    """None is junk or has been audited, so that an audit tests the students as new samples do."""
    dataset, supervision = snapshot.dataset, snapshot.supervision
    seed, copies = snapshot.decisions.settings.seed, dataset.exact_copies
    shots = copies[at_most(supervision.shots, MOST_SHOTS, seed)]
    asked = [*dataset.by_row(snapshot.decisions, DecisionKind.QUESTION), *snapshot.test_rows]
    rows = sets.difference(np.r_[_random_rows(dataset, seed), shots], copies[np.array(asked, int)])
    return rows if supervision.junk is None else rows[~supervision.junk[rows]]


def _related(snapshot: Snapshot, rows: IntArray, raw: Mapping[int, FloatArray]) -> IntArray:
    dataset, seed = snapshot.dataset, snapshot.decisions.settings.seed
    groups = None if dataset.source.groups is None else dataset.source.groups[rows]

    def find() -> Arrays:
        vectors = [Transform(x.mean(axis=0, dtype=np.float32))(x) for _, x in sorted(raw.items())]
        return {"related": relatives(vectors, groups, seed)}

    return dataset.memo(f"relatives-{digest(rows, groups, sorted(raw), seed)}", find)["related"]


def _encoder_sets(costs: FloatArray, n_full: int) -> list[list[int]]:
    """What a stage might read: the free encoders with the cheapest other, and any one more.

    The full model has the first `n_full`. A stage that costs nearly as much would save nothing.
    """
    order = np.argsort(costs, kind="stable").tolist()
    n_first = min(int((costs == 0).sum()) + 1, max(map(order.index, range(n_full))))
    stages = [order[:n_first], *([*order[:n_first], place] for place in order[n_first:])]
    most = DEAREST_STAGE * costs[:n_full].sum()
    return [each for each in stages if n_first and costs[each].sum() <= most]
