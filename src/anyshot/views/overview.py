"""A project at a glance."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from anyshot.messages import counted
from anyshot.methods.contracts import MethodName
from anyshot.project.fitting.names import word_learner
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.provisional import is_provisional
from anyshot.project.samples.dataset import ENCODE_ALL
from anyshot.project.storage.answers import Answers
from anyshot.project.storage.decisions import DecisionKind
from anyshot.project.storage.store import FIRST_EDIT
from anyshot.project.undoing import own_steps
from anyshot.project.workspace import Workspace
from anyshot.sources.names import spoken_name
from anyshot.sources.samples import SampleKind, Skipped
from anyshot.views.next_step import NextStep, is_unchecked, next_step
from anyshot.views.notes import sample_notes, source_changes
from anyshot.views.palette import class_colour
from anyshot.views.trust.audits import latest_audit
from anyshot.views.trust.conflicts import conflict_rows

UNSURE = 0.2
"""The confidence below which a prediction is shown in grey (FSLDiagnotor, section 6.2)."""


@dataclass(frozen=True)
class ClassSummary:
    name: str
    spoken: str
    """The name as plain words, without a serial number or underscores."""
    id: int
    """A number that stays with the class for as long as it exists."""
    aliases: tuple[str, ...]
    """Its earlier names, and those of the classes that were merged into it."""
    colour: str
    """As CSS writes it."""
    description: str
    shots: int
    predicted: int
    """Pool samples predicted to be of it."""
    threshold: float | None
    """In a multi-label project, the probability above which it is predicted."""
    taught_by: tuple[str, ...]
    """Among "shots", "names" and "attributes"."""


@dataclass(frozen=True)
class LearnerSummary:
    name: str
    on: bool
    weight: float
    """The user's weight, which is kept while the learner is off."""
    share: float
    """Its part of the ensemble, from the automatic weight times the user's."""


@dataclass(frozen=True)
class Overview:
    name: str
    revision: int
    predicted_revision: int
    """That of the figures about predictions. In the page it trails while they are being updated."""
    source: str
    kind: SampleKind
    has_images: bool
    has_texts: bool
    text_length: int
    """About nine texts in ten have no more characters than this."""
    has_words: bool
    """Whether an encoder relates the samples to words, for class names and search."""
    multilabel: bool
    """Whether a sample may have any number of classes. `accuracy` is then micro-F1."""
    method: MethodName
    pool_used: bool
    samples: int
    encoded: int
    """The samples that are encoded so far, which rows count through. The figures are of those."""
    early: bool
    """Whether they only let the page begin, and are too few to predict the others from."""
    shots: int
    junk: int
    passed_over: int
    """Samples skipped in the queue."""
    unsure: int
    """Pool samples whose confidence is less than `unsure_below`."""
    unsure_below: float
    unchecked: bool
    """Whether too few labels have tested the predictions for them to be relied on."""
    mean_confidence: float | None
    accuracy: float | None
    """On the pool, where there is ground truth."""
    classes: tuple[ClassSummary, ...]
    """In the order of the class numbers in every array."""
    learners: tuple[LearnerSummary, ...]
    skipped: tuple[Skipped, ...]
    notes: tuple[str, ...]
    changes: tuple[str, ...]
    """Those of the notes that tell of changes in the source, which last until dismissed."""
    conflicts: int
    """Samples that people disagree on."""
    by: str
    """The name of whoever asks."""
    step: int
    """The id of the history's last step that is not undone: for a named person, their own."""
    undo: str | None
    redo: str | None
    next_step: NextStep

    def __repr__(self) -> str:
        counts = [counted(self.samples, "sample"), counted(len(self.classes), "class")]
        counts += [counted(self.shots, "shot"), counted(len(self.learners), "learner")]
        counts += ["multi-label"] * self.multilabel
        counts += [counted(self.conflicts, "conflict")] * bool(self.conflicts)
        if self.skipped:
            counts.append(f"{len(self.skipped):,} skipped")
        return f"{self.name}: {', '.join(counts)}; method {self.method}."


@dataclass(frozen=True)
class Unfinished:
    """What is known of a project before its samples are encoded."""

    name: str
    source: str
    samples: int
    classes: list[str]
    shots: int

    @classmethod
    def of(cls, workspace: Workspace) -> "Unfinished":
        decisions = workspace.decisions()
        return cls(
            workspace.name,
            str(workspace.source_path),
            len(workspace.loader.source),
            decisions.class_names,
            len(decisions[DecisionKind.LABEL])
            + sum(Answers.read(each).shot for each in decisions[DecisionKind.ANSWER].values()),
        )

    def __repr__(self) -> str:
        counts = map(
            counted, (self.samples, len(self.classes), self.shots), ("sample", "class", "shot")
        )
        return f"{self.name}: {', '.join(counts)}; not all encoded yet."


def overview(workspace: Workspace, whole: bool = False) -> Overview:
    """It encodes nothing, unless the figures are to be of the `whole` of a large project."""
    snapshot = workspace.shown()
    dataset, decisions = snapshot.dataset, snapshot.decisions
    counted_in = workspace.whole(snapshot) if whole else snapshot
    model, partial = counted_in.model, dataset.waiting and not (whole or is_provisional())
    with workspace.store.transaction() as transaction:
        last, undone = transaction.neighbours()
        own_last, own_undone = own_steps(transaction, author := workspace.author)
        by = transaction.spelling(author.name)
    undo, redo = own_last or last, own_undone or undone
    effect = counted_in.effect(None)
    pool = counted_in.supervision.pool
    classes = _classes(counted_in)
    unsure = int((model.predictions.confidence[pool] < UNSURE).sum())
    return Overview(
        name=workspace.name,
        revision=decisions.revision,
        predicted_revision=snapshot.predicted_revision,
        source=str(workspace.source_path),
        kind=dataset.whole.kind,
        has_images=dataset.whole.images is not None,
        has_texts=dataset.whole.samples["text"].is_not_null().any(),
        text_length=_text_length(dataset.whole.samples["text"]),
        has_words=word_learner(dataset) is not None,
        multilabel=decisions.settings.multilabel,
        method=decisions.settings.method,
        pool_used=model.pool_used,
        samples=len(dataset) + dataset.waiting,
        encoded=len(dataset),
        early=dataset.early,
        shots=effect.shots,
        junk=len(counted_in.dataset) - len(pool) - effect.shots,
        passed_over=len(snapshot.skipped),
        unsure=unsure,
        unsure_below=UNSURE,
        unchecked=is_unchecked(snapshot),
        mean_confidence=effect.mean_confidence,
        accuracy=effect.accuracy,
        classes=classes,
        learners=learners(snapshot),
        skipped=dataset.skipped,
        notes=tuple(
            dict.fromkeys(
                [
                    *workspace.store.notes(),
                    *([_partial_note(snapshot)] if partial else []),
                    *snapshot.notes(),
                    *sample_notes(snapshot),
                    *workspace.notes,
                ]
            )
        ),
        conflicts=len(conflict_rows(snapshot)),
        by=by,
        step=own_last.id if own_last else FIRST_EDIT,
        changes=tuple(source_changes(decisions)),
        undo=undo.summary if undo else None,
        redo=redo.summary if redo else None,
        next_step=next_step(snapshot, last, latest_audit(workspace, snapshot)),
    )


def _partial_note(snapshot: Snapshot) -> str:
    encoded, waiting = len(snapshot.dataset), snapshot.dataset.waiting
    return (
        f"{encoded:,} of {encoded + waiting:,} samples are encoded, and the figures here are of "
        f"those. Predictions, counts, audits and exports cover every sample. {ENCODE_ALL}"
    )


def learners(snapshot: Snapshot) -> tuple[LearnerSummary, ...]:
    weights = snapshot.decisions[DecisionKind.WEIGHT]
    rows = zip(
        snapshot.model.learners,
        snapshot.supervision.weights,
        snapshot.model.fit.weights,
        strict=True,
    )
    return tuple(
        LearnerSummary(name, bool(weight > 0), weights.get(name, 1.0), float(share))
        for name, weight, share in rows
    )


def _text_length(texts: pl.Series) -> int:
    some = texts.gather_every(len(texts) // 1_000 + 1).cast(pl.String)
    return int(some.str.len_chars().quantile(0.9) or 0)


def _classes(snapshot: Snapshot) -> tuple[ClassSummary, ...]:
    model = snapshot.model
    counts = model.predictions.counts(snapshot.supervision.pool, len(model.taught))
    teachers = {"shots": snapshot.shots_by_class > 0}
    teachers |= {learner.name: ~np.isnan(learner.prior.scores[0]) for learner in model.priors}
    return tuple(
        ClassSummary(
            name=record.name,
            spoken=spoken_name(record.name),
            id=record.id,
            aliases=tuple(record.aliases),
            colour=class_colour(record.id),
            description=record.description,
            shots=int(snapshot.shots_by_class[number]),
            predicted=int(counts[number]),
            threshold=None if model.thresholds is None else float(model.thresholds[number]),
            taught_by=tuple(way for way, taught in teachers.items() if taught[number]),
        )
        for number, record in enumerate(snapshot.decisions.classes)
    )
