"""Who labelled a sample, and the samples that people disagree on."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from anyshot.project.edits import opinions
from anyshot.project.edits.draft import Draft
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.storage.decisions import DecisionKind
from anyshot.project.storage.opinions import Opinion, author_names, disputed_classes
from anyshot.project.workspace import Workspace
from anyshot.sources.labels import OPINIONS
from anyshot.sources.tables.label_sets import NONE_OF_THESE
from anyshot.views.naming import listing, texts
from anyshot.views.tables import with_keys


@dataclass(frozen=True)
class Side:
    by: str
    yes: tuple[str, ...]
    no: tuple[str, ...]
    """Of answers for several classes, these two hold only the classes in dispute."""
    in_use: bool
    """Whether the project goes by this until the conflict is settled."""

    def __str__(self) -> str:
        said = [*self.yes, *(f"not {name}" for name in self.no)]
        return f"{self.by}: {', '.join(said) or NONE_OF_THESE}"


@dataclass(frozen=True)
class Conflict:
    row: int
    id: str
    text: str | None
    audit: bool
    """Whether it is about an answer of the audit under way, or of the test set."""
    sides: tuple[Side, ...]
    """In the order in which they were given."""


def conflict_rows(snapshot: Snapshot) -> list[int]:
    return sorted(snapshot.dataset.by_row(snapshot.decisions, DecisionKind.CONFLICT))


def conflicts(snapshot: Snapshot, rows: Iterable[int]) -> list[Conflict]:
    """For those of the rows that are in conflict."""
    dataset, draft, found = snapshot.dataset, _draft(snapshot), []
    for row in rows:
        anchor = draft.anchored.get(int(dataset.ready[row]), "")
        if not (said := opinions.in_conflict(draft, anchor)):
            continue
        sample, text = dataset.source.samples[row, ["id", "text"]].row(0)
        question = draft.get(DecisionKind.TEST, anchor) or draft.get(DecisionKind.QUESTION, anchor)
        audit = "answer" in (question or ())
        used = opinions.of_answer(draft, question) if audit else opinions.held(draft, anchor)
        disputed = disputed_classes(said)
        sides = (_side(by, opinion, disputed, used) for by, opinion in said.items())
        found.append(Conflict(row, sample, text, audit, tuple(filter(None, sides))))
    return found


def conflict_table(snapshot: Snapshot) -> pl.DataFrame:
    """With an empty `label` column: once it is filled in, `label` settles its rows."""
    found = conflicts(snapshot, conflict_rows(snapshot))
    rows = np.array([each.row for each in found], dtype=np.int64)
    columns: dict[str, list[str | None]] = {
        "label": [None] * len(found),
        OPINIONS: ["; ".join(map(str, each.sides)) for each in found],
        "in_use": [", ".join(side.by for side in each.sides if side.in_use) for each in found],
    }
    cells = {name: pl.Series(values, dtype=pl.String) for name, values in columns.items()}
    return with_keys(snapshot, listing(snapshot, rows, **cells, **texts(snapshot, rows))).drop(
        "row"
    )


def authors_of(workspace: Workspace, snapshot: Snapshot, row: int) -> tuple[str, ...]:
    draft = _draft(snapshot)
    anchor = draft.anchored.get(int(snapshot.dataset.ready[row]), "")
    if opinions.held(draft, anchor) is None:
        return ()
    with workspace.store.transaction() as transaction:
        return tuple(author_names(transaction.decision(DecisionKind.AUTHOR, anchor)))


def _draft(snapshot: Snapshot) -> Draft:
    """It is only read."""
    dataset, decisions = snapshot.dataset, snapshot.decisions
    return Draft(decisions, dataset.whole, dataset.reading.anchors(decisions))


def _side(by: str, said: Opinion, disputed: frozenset[str], used: Opinion | None) -> Side | None:
    """None for someone who has answered only classes that nobody disputes."""
    part = said.about(disputed)
    if part == Opinion.of((), ()):
        return None
    in_use = used is not None and part.within(used) == part
    return Side(by, tuple(sorted(part.yes)), tuple(sorted(part.no or ())), in_use)
