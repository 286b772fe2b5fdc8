"""Giving a project labels, directly or from files, and what came of it."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from anyshot.api import batches, colleagues
from anyshot.errors import AnyshotError, AnyshotWarning
from anyshot.exchange.importing import read_export
from anyshot.messages import counted, listed
from anyshot.numerics.arrays import IntArray
from anyshot.project.edits import answers as answer_edits
from anyshot.project.edits import batches as batch_edits
from anyshot.project.edits import given_labels
from anyshot.project.edits.draft import Draft
from anyshot.project.edits.given_labels import LabelChanges
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.label_tables.reading import LabelRows, read_labels
from anyshot.project.outcome import Outcome
from anyshot.project.samples.dataset import Samples
from anyshot.project.storage.anchors import MISSING, Reading
from anyshot.project.storage.decisions import Decisions
from anyshot.project.storage.origin import Origin
from anyshot.project.workspace import Workspace
from anyshot.sources.labels import KEY, Cell
from anyshot.sources.names import typo_notes
from anyshot.sources.tables.label_sets import as_texts, classes_in
from anyshot.sources.tables.table import TABLE_SUFFIXES, read_table


@dataclass(frozen=True, repr=False)
class Labelled(LabelChanges, Outcome):
    """An `Outcome` with the numbers of shots `added`, `replaced` and `removed`."""

    def __repr__(self) -> str:
        sentences = [Outcome.__repr__(self)]
        if self.replaced:
            sentences.append(f"Replaced {counted(self.replaced, 'earlier label')}.")
        if self.new_classes:
            sentences.append(f"New classes: {listed(self.new_classes)}.")
        return " ".join(sentences)


def assign(workspace: Workspace, samples: Samples, labels: Any) -> Labelled:
    before = workspace.snapshot()
    rows = given_labels.paired(
        before.dataset, samples, labels, before.decisions.settings.multilabel
    )
    return _edit(workspace, before, lambda *_: rows)


def answer(workspace: Workspace, samples: Samples, name: str, answers: Any) -> Outcome:
    before = workspace.snapshot()
    return answer_rows(workspace, before, before.dataset.whole_rows(samples), name, answers)


def answer_rows(
    workspace: Workspace, before: Snapshot, whole_rows: IntArray, name: str, answers: Any
) -> Outcome:
    rows = whole_rows.tolist()
    given = list(answers) if isinstance(answers, Iterable) else [answers] * len(rows)
    if any(each not in (True, False, None) for each in given):
        raise AnyshotError("The answer for a class is True, False or None.")
    if len(given) != len(rows):
        raise AnyshotError(f"Got {len(given):,} answers for {len(rows):,} samples.")
    pairs = {row: a if a is None else bool(a) for row, a in zip(rows, given, strict=True)}
    return workspace.edit(lambda draft: answer_edits.answer(draft, name, pairs), before)


def import_table(
    workspace: Workspace, table: Any, own: bool, batch: str | None, source: Any
) -> Labelled:
    """With `own`, what was filled in is the importer's, whomever the table names."""
    before = workspace.snapshot()
    reading, predicted = before.dataset.reading, partial(_predicted, before)
    rows = _read(table, reading, before.decisions, batch=batch, predicted=predicted)
    if own:
        filled = pl.when(cell=Cell.NEW.value).then(pl.lit(workspace.author.name))
        rows = replace(rows, frame=rows.frame.with_columns(author=filled.otherwise("author")))
    if rows.settles:
        verdicts = given_labels.by_row(rows, before.dataset.whole, [], only_new=True)
        outcome = workspace.edit(lambda draft: colleagues.settle(draft, verdicts), before)
        return Labelled(**vars(outcome), **vars(LabelChanges(0, 0, 0, (), ())))
    arrival = batches.corrections(workspace, before, rows, source)

    def news(draft: Draft, notes: list[str]) -> Mapping[int, str | None]:
        if arrival is not None:
            notes.append(f"{batch_edits.enter(draft, arrival, [])}.")
        return given_labels.news(draft, rows, notes)

    return _edit(workspace, before, news, arrival.after if arrival else None)


def _predicted(snapshot: Snapshot, whole_rows: IntArray) -> pl.Series:
    rows = snapshot.dataset.row_of_whole[whole_rows]
    return as_texts(snapshot.predicted(rows.clip(0))).set(pl.Series(rows == MISSING), None)


def by_row(snapshot: Snapshot, table: Any) -> dict[int, str]:
    """Ground truth, by row of the whole source."""
    return dict(matched(snapshot, table).select("row", "label").iter_rows())


def matched(snapshot: Snapshot, table: Any, only_new: bool = False) -> pl.DataFrame:
    """A table's `label` and `author` by `row`, with a warning for each thing inferred.

    It is ground truth, unless `only_new` asks for just what a person has filled in.
    """
    notes: list[str] = []
    rows = _read(table, snapshot.dataset.reading, snapshot.decisions, truth=not only_new)
    found = given_labels.matched(rows, snapshot.dataset.whole, notes, only_new)
    known = snapshot.decisions
    multilabel = known.settings.multilabel
    names = (name for label in {*found["label"]} for name in classes_in(label, multilabel))
    unknown = (name for name in sorted({*names}) if known.find_class(name) is None)
    _warn([*notes, *typo_notes(unknown, known.class_names)])
    return found


def keep_answers(workspace: Workspace, output: Path) -> None:
    """Refuse to replace a file that holds answers which the project does not have."""
    if not output.is_file() or output.suffix.lower() not in TABLE_SUFFIXES:
        return
    reading, decisions = workspace.loader.reading, workspace.decisions()
    try:
        rows = _read(output, reading, decisions)
    except AnyshotError as error:
        if _was_written_for_labels(output):
            raise AnyshotError(f"{output} has been edited, and is left as it is. {error}") from None
        return
    draft = Draft(decisions, reading.source, reading.anchors(decisions))
    if count := given_labels.unimported(draft, rows):
        raise AnyshotError(
            f"{output} holds {counted(count, 'answer')} that the project does not have, and is "
            "left as it is. Import it first, or delete it, or write to another file."
        )


def _was_written_for_labels(path: Path) -> bool:
    with suppress(AnyshotError):
        table = read_table(path)
        return bool(table.find(KEY) and table.find("label"))
    return False


def _read(table: Any, reading: Reading, decisions: Decisions, **choices: Any) -> LabelRows:
    columns = Origin.of(decisions).columns
    table = read_export(table, columns.multilabel)
    return read_labels(table, reading.source, columns, decisions.class_names, **choices)


def _edit(
    workspace: Workspace,
    before: Snapshot,
    labels: Callable[[Draft, list[str]], Mapping[int, str | None]],
    reading: Reading | None = None,
) -> Labelled:
    """`reading` has the samples that come in with their labels, if any do."""
    made: list[LabelChanges] = []

    def change(draft: Draft) -> str:
        notes: list[str] = []
        summary, changes = given_labels.apply(draft, labels(draft, notes), notes)
        made.append(changes)
        return summary

    if reading is None:
        outcome = workspace.edit(change, before)
    else:
        outcome = workspace.edit_to(reading, change, before)
    _warn(made[-1].notes)
    return Labelled(**vars(outcome), **vars(made[-1]))


def _warn(notes: Sequence[str]) -> None:
    for note in notes:
        warnings.warn(note, AnyshotWarning, stacklevel=1)
