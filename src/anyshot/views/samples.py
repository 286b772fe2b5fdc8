"""The Samples view and the queue: what the model says of each sample, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from anyshot.errors import AnyshotError
from anyshot.methods.contracts import UNLABELLED
from anyshot.methods.fewshot.diagnostics import neighbours
from anyshot.numerics import sets
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.project.fitting.multilabel import MultiLabelSnapshot
from anyshot.project.fitting.screening import Screen
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.fitting.whole import WholeDataset
from anyshot.project.growth import having
from anyshot.project.provisional import is_provisional
from anyshot.project.samples.dataset import Rows, Samples, only
from anyshot.project.workspace import Workspace
from anyshot.sources import thumbnail
from anyshot.sources.tables.label_sets import as_texts
from anyshot.views import search, suggestions
from anyshot.views.naming import listing
from anyshot.views.trust.conflicts import Conflict, authors_of, conflicts

LIKELIEST = 10
NEAREST_SHOTS = 6
MEASURED = 100
"""In a large project, a search by meaning gives at most this many results from full features."""


@dataclass(frozen=True)
class Vote:
    label: str
    probability: float


@dataclass(frozen=True)
class Sample:
    row: int
    id: str
    text: str | None
    label: str | None
    """The class that a person gave it, if it is a shot. Several are written "a|b"."""
    answers: dict[str, bool]
    """In a multi-label project, the classes that people have answered for it."""
    predicted: tuple[str, ...]
    """The classes that it is given: one at most, unless the project is multi-label."""
    junk: bool
    confidence: float
    likeliest: tuple[Vote, ...]
    """The model's likeliest classes, in order, but the `predicted` ones first."""


@dataclass(frozen=True)
class NearShot:
    sample: Sample
    similarity: float


@dataclass(frozen=True)
class LearnerVote:
    learner: str
    share: float
    """Its part of the ensemble; 0 if it is off."""
    likeliest: tuple[Vote, ...]


@dataclass(frozen=True)
class SampleEvidence:
    sample: Sample
    nearest_shots: tuple[NearShot, ...]
    votes: tuple[LearnerVote, ...]
    """The learners with the largest shares first."""
    columns: dict[str, str]
    """What the source's own columns say of it."""
    authors: tuple[str, ...]
    """Who gave its label or its answers."""
    conflict: Conflict | None


@dataclass(frozen=True)
class SampleStates:
    """One entry for each sample, as of one revision of the project."""

    revision: int
    predicted_revision: int
    """As in `Overview`."""
    classes: IntArray
    """The number of its label or predicted class; -1 if it has neither."""
    confidence: FloatArray
    shot: BoolArray
    junk: BoolArray


class SamplesView:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.selected = pl.Series("id", [], pl.String)

    def select(self, samples: Samples) -> None:
        dataset = self._workspace.snapshot().dataset
        self.selected = dataset.whole.samples["id"].gather(dataset.whole_rows(samples))

    def get(self, samples: Samples) -> list[Sample]:
        snapshot = (
            self._workspace.snapshot() if isinstance(samples, Rows) else self._workspace.whole()
        )
        return describe(snapshot, snapshot.dataset.rows(samples))

    def states(self) -> SampleStates:
        snapshot = self._workspace.shown()
        shot, junk = snapshot.supervision.labels != UNLABELLED, snapshot.supervision.junk
        return SampleStates(
            revision=snapshot.decisions.revision,
            predicted_revision=snapshot.predicted_revision,
            classes=search.classes_of(snapshot),
            confidence=snapshot.model.predictions.confidence,
            shot=shot,
            junk=np.zeros_like(shot) if junk is None else junk,
        )

    def source_rows(self) -> tuple[IntArray, str]:
        """Each sample's row in the source, and a digest of the source's content.

        These differ from the samples' own rows while some samples are not encoded.
        """
        dataset = self._workspace.snapshot().dataset
        return dataset.ready, dataset.reading.contents

    def queue(self, n: int, exclude: Samples = (), keep: Samples = ()) -> list[Sample]:
        """What to label next, most useful first. A tab holds these, and the samples to `keep`."""
        snapshot = self._workspace.snapshot()
        return describe(snapshot, suggestions.deal(self._workspace, snapshot, n, exclude, keep))

    def unanswered(self, name: str, n: int, likeliest: bool = True) -> list[Sample]:
        """Samples to ask about one class of a multi-label project: the likeliest or least sure."""
        snapshot = self._workspace.snapshot()
        if not isinstance(snapshot, MultiLabelSnapshot):
            raise AnyshotError("Only a multi-label project is asked about one class at a time.")
        of_class = snapshot.of_class(name)
        rows = sets.difference(of_class.supervision.pool, snapshot.skipped)
        predictions = of_class.model.predictions
        signs = np.where(predictions.predicted[rows] == 0, -1, 1) if likeliest else 1
        order = np.argsort(signs * predictions.confidence[rows], kind="stable")
        ranked, workspace = rows[order], self._workspace
        dealt = workspace.hand_outs.deal(
            workspace.author, snapshot.dataset, lambda taken: ranked[~np.isin(ranked, taken)][:n]
        )
        return describe(snapshot, dealt)

    def find(self, *, words: str = "", n: int | None = None, **criteria: Any) -> pl.DataFrame:
        """The first `n` samples that meet the `search.Criteria`: row, id.

        With `words`, those that fit their meaning best come first.
        """
        workspace = self._workspace
        snapshot = workspace.shown() if is_provisional() else workspace.widest()
        rows = search.matching(snapshot, search.Criteria(**criteria))
        if words and isinstance(snapshot.dataset, WholeDataset):
            rows = search.by_meaning_of_all(workspace, words, rows, min(n or MEASURED, MEASURED))
        elif words:
            rows = search.by_meaning(snapshot, words, rows, workspace.runtime.device)
        return listing(snapshot, rows[:n])

    def columns(self) -> list[search.SourceColumn]:
        """The source's own columns that `find` can filter by."""
        dataset = self._workspace.snapshot().dataset
        return dataset.recent("columns", lambda: search.columns(dataset.whole.columns))

    def similar(self, sample: Samples, n: int = 100, among: Samples | None = None) -> pl.DataFrame:
        """The `n` other samples most like this one, of all or `among` some: row, id, similarity."""
        workspace, snapshot = self._workspace, self._workspace.snapshot()
        own = snapshot.dataset.whole_rows(sample)
        rows, row = None if among is None else snapshot.dataset.whole_rows(among), only(own)
        if snapshot.dataset.waiting and not is_provisional():
            screen = Screen.of(workspace.loader, snapshot)
            near = neighbours.similar(screen.features, row, 2 * n, among=rows)
            snapshot = workspace.with_rows(snapshot, np.append(own, near.rows))
        dataset, model = snapshot.dataset, snapshot.model
        row = only(dataset.rows_of_whole(own))
        rows = None if rows is None else dataset.encoded_among(rows)
        found = neighbours.similar(model.features, row, n, model.fit.weights, rows)
        return listing(snapshot, found.rows, similarity=found.similarity)

    def evidence(self, sample: Samples) -> SampleEvidence:
        """What a sample's prediction rests on: its nearest shots, and each learner's vote."""
        snapshot, rows = having(self._workspace, sample)
        row, model = only(rows), snapshot.model
        shares, names = model.fit.weights, snapshot.decisions.class_names
        near = neighbours.similar(
            model.features, row, NEAREST_SHOTS, shares, snapshot.supervision.shots
        )
        voters = np.argsort(-shares, kind="stable").tolist() if model.taught.any() else []
        own = snapshot.dataset.source.columns
        return SampleEvidence(
            sample=describe(snapshot, rows)[0],
            nearest_shots=tuple(
                map(NearShot, describe(snapshot, near.rows), near.similarity.tolist())
            ),
            votes=tuple(
                LearnerVote(
                    model.learners[k],
                    float(shares[k]),
                    _likeliest(model.fit.learner_distributions(k, rows)[0], names),
                )
                for k in voters
            ),
            columns={
                column.name: str(value)
                for column in own
                if search.has_text_form(column) and (value := column[int(rows[0])]) is not None
            },
            authors=authors_of(self._workspace, snapshot, int(rows[0])),
            conflict=next(iter(conflicts(snapshot, rows.tolist())), None),
        )

    def picture(self, sample: Samples, size: int) -> bytes:
        """One sample's image, no larger than `size` pixels a side."""
        dataset = self._workspace.snapshot().dataset
        if dataset.whole.images is None:
            raise AnyshotError("This project's samples have no images.")
        return thumbnail(dataset.whole.images, only(dataset.whole_rows(sample)), size)


def describe(snapshot: Snapshot, rows: IntArray) -> list[Sample]:
    if not len(rows):
        return []
    names, supervision, model = snapshot.decisions.class_names, snapshot.supervision, snapshot.model
    distributions = model.distributions(rows)
    confidences = model.predictions_of(rows).confidence.tolist()
    contents = snapshot.dataset.source.samples[rows, ["id", "text"]].iter_rows()
    labels = as_texts(snapshot.labels(rows))
    predicted = [
        (p,) if isinstance(p, str) else tuple(p or ()) for p in snapshot.predicted(rows).to_list()
    ]
    return [
        Sample(
            row=int(row),
            id=sample,
            text=text,
            label=label,
            answers=_answers(snapshot, row),
            predicted=given,
            junk=supervision.junk is not None and bool(supervision.junk[row]),
            confidence=confidence,
            likeliest=_likeliest(shares, names, given),
        )
        for row, (sample, text), shares, label, given, confidence in zip(
            rows, contents, distributions, labels, predicted, confidences, strict=True
        )
    ]


def _answers(snapshot: Snapshot, row: int) -> dict[str, bool]:
    if not isinstance(snapshot, MultiLabelSnapshot):
        return {}
    answers = snapshot.supervision.answers_of(np.array([row]))[0]
    names = snapshot.decisions.class_names
    return {names[c]: bool(answers[c]) for c in np.flatnonzero(answers != UNLABELLED)}


def _likeliest(
    distribution: FloatArray, names: list[str], first: Sequence[str] = ()
) -> tuple[Vote, ...]:
    ranks = distribution.astype(float)
    ranks[[names.index(name) for name in first]] += 1
    best = np.argsort(-ranks, kind="stable")[: max(LIKELIEST, len(first))]
    return tuple(Vote(names[c], float(distribution[c])) for c in best if distribution[c] > 0)
