"""Adding a batch of samples to a project, and what came of it."""

import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from anyshot.errors import AnyshotError, AnyshotWarning
from anyshot.exchange.importing import read_export
from anyshot.messages import counted, listed, option
from anyshot.methods.statistics.familiarity import Drift
from anyshot.project.batches.arrival import Arrival, prepare
from anyshot.project.batches.predicted import corrected
from anyshot.project.batches.reading import batch_name, check_self_contained, read_batch
from anyshot.project.edits import batches as edits
from anyshot.project.edits import given_labels
from anyshot.project.edits.draft import MAX_NAME, Draft
from anyshot.project.edits.given_labels import LabelChanges
from anyshot.project.fitting.drift import drift_of
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.label_tables.reading import LabelRows, read_labels
from anyshot.project.outcome import Outcome, restored
from anyshot.project.storage import inputs
from anyshot.project.storage.origin import Origin
from anyshot.project.workspace import Workspace
from anyshot.sources.batches.joining import BATCH, batches_of
from anyshot.sources.labels import KEY
from anyshot.sources.samples import Source, SourceOptions
from anyshot.sources.skipped import skipped_notes


@dataclass(frozen=True, repr=False, kw_only=True)
class Added(LabelChanges, Outcome):
    """An `Outcome` with the new batch. `added` counts its shots."""

    samples: int
    """How many joined the project."""
    repeated: int
    """How many it had already."""
    batches: tuple[str, ...]
    """The names of the new batches."""
    column: str | None
    """The column with each sample's batch: "batch", unless the source has one of that name."""
    drift: Drift | None
    """How like the earlier samples they are. None with too few, no class taught, or only tfidf."""

    def __repr__(self) -> str:
        if not self.saved:
            return (
                f"Nothing to add: the project has the {counted(self.repeated, 'sample')} already."
            )
        new = f" New classes: {listed(self.new_classes)}." if self.new_classes else ""
        return f"{self.summary}.{new}"


def add(
    workspace: Workspace,
    data: Any,
    name: str | None,
    labels: Any,
    truth: Any,
    given: SourceOptions,
    follow_paths: bool,
) -> Added:
    before = workspace.snapshot(wait=True)
    ignoring = isinstance(labels, str) and labels.casefold() == "none"
    with _reading(workspace, before, data, replace(given, use_labels=labels is None)) as new:
        if labels is None and KEY in new.columns.columns:
            raise AnyshotError(
                "Anyshot wrote this table, so its labels may be predictions. Import it as labels, "
                "and add the source that it was made from. To add the table itself, give it as "
                f"{option('labels')} too."
            )
        if not follow_paths:
            check_self_contained(new, data)
        new = _with_tables(new, before, None if ignoring else labels, truth)
        arrival = _arrival(workspace, before, new if name is None else _called(new, name))
    notes = [*new.notes, *skipped_notes(new.skipped)]
    made: list[LabelChanges] = []

    def change(draft: Draft) -> str:
        summary, changes = edits.add(draft, arrival, new, [*notes], own_labels=labels is None)
        made.append(changes)
        return summary

    size = len(arrival.after.source) - len(arrival.before.source)
    if size and arrival.addition is None:
        workspace.read_again()
        outcome = restored(counted(size, "sample"), before, workspace.snapshot(wait=True))
        made.append(LabelChanges(0, 0, 0, (), ()))
    else:
        outcome = workspace.edit_to(arrival.after, change, before)
    changes, drift = made[-1], None
    if arrival.addition:
        drift = drift_of(workspace.loader, before, workspace.snapshot(wait=True))
    if drift and drift.drifted:
        note = f"{drift} Their labels may be less accurate, so label some of them."
        changes = replace(changes, notes=(*changes.notes, note))
    for note in changes.notes:
        warnings.warn(note, AnyshotWarning, stacklevel=1)
    names = tuple(arrival.addition.names) if arrival.addition else ()
    inputs.remember(workspace.store, data, labels, truth)
    return Added(
        **vars(outcome),
        **vars(changes),
        samples=size,
        repeated=len(new) - size,
        batches=names,
        column=arrival.after.source.batch_column,
        drift=drift,
    )


def corrections(
    workspace: Workspace, before: Snapshot, rows: LabelRows, data: Any
) -> Arrival | None:
    """The samples that a table of predictions labels and the project lacks, ready to join it."""
    unlabelled = SourceOptions(use_labels=False)
    with nullcontext() if data is None else _reading(workspace, before, data, unlabelled) as given:
        new = corrected(rows, before.dataset.whole, workspace.folder, given)
        return None if new is None else _arrival(workspace, before, new, corrections=True)


@contextmanager
def _reading(
    workspace: Workspace, before: Snapshot, data: Any, given: SourceOptions
) -> Iterator[Source]:
    """A source of the project's kind. Its images can be read until the block ends."""
    own, origin = before.dataset.reading.own, Origin.of(before.decisions)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        yield read_batch(data, given, origin, own, Path(scratch), workspace.runtime.progress)


def _arrival(
    workspace: Workspace, before: Snapshot, new: Source, corrections: bool = False
) -> Arrival:
    first, progress = batch_name(Origin.of(before.decisions).path), workspace.runtime.progress
    return prepare(workspace.folder, before.dataset.reading, first, new, progress, corrections)


def _called(new: Source, name: str) -> Source:
    """A folder's tables keep their own names, after this one."""
    if not 0 < len(name := name.strip()) <= MAX_NAME or not name.isprintable():
        raise AnyshotError(f"A batch's name takes 1 to {MAX_NAME} printable characters.")
    batches = batches_of(new)
    names = pl.lit(name)
    if batches[BATCH].n_unique() > 1:
        names = pl.concat_str(names, BATCH, separator="/")
    return replace(new, batches=batches.with_columns(names.alias(BATCH)))


def _with_tables(new: Source, before: Snapshot, labels: Any, truth: Any) -> Source:
    """The batch with the labels and the ground truth of tables that use its own ids."""
    columns, notes = replace(Origin.of(before.decisions).columns, label_column=None), [*new.notes]
    for name, table in (("label", labels), ("truth", truth)):
        if table is not None:
            table, classes = read_export(table, columns.multilabel), before.decisions.class_names
            rows = read_labels(table, new, columns, classes, truth=name == "truth")
            said = given_labels.by_row(rows, new, notes)
            cells = pl.repeat(None, len(new), dtype=pl.String, eager=True)
            cells.scatter(sorted(said), pl.Series([said[k] for k in sorted(said)], dtype=pl.String))
            new = replace(new, samples=new.samples.with_columns(cells.alias(name)))
    return replace(new, notes=tuple(notes))
