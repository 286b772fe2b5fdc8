"""`project.conflicts` and `project.hand_outs`: what several people need to share a project."""

import warnings
from collections.abc import Mapping
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import Any, get_args

import numpy as np
import polars as pl

from anyshot.api.candidates import with_candidates
from anyshot.errors import AnyshotError, AnyshotWarning
from anyshot.exchange.hand_outs import HandOutFormat, write_sheet, write_tasks
from anyshot.messages import counted, option, quoted, unknown
from anyshot.numerics import sets
from anyshot.numerics.arrays import IntArray
from anyshot.project.edits import conflicts as edits
from anyshot.project.edits import given_labels, opinions
from anyshot.project.edits.draft import Draft
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.outcome import Outcome
from anyshot.project.samples.dataset import Samples
from anyshot.project.storage.authors import acting, person_key, person_name
from anyshot.project.storage.decisions import DecisionKind
from anyshot.project.storage.opinions import Opinion, disputed_classes
from anyshot.project.workspace import Workspace
from anyshot.sources.labels import AUTHOR
from anyshot.views import suggestions
from anyshot.views.find import ClassSearch
from anyshot.views.trust.audits import AuditsView
from anyshot.views.trust.conflicts import Conflict, conflict_rows, conflict_table, conflicts


class Conflicts:
    """Labels and audit answers that contradict another person's."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def open(self, n: int | None = None) -> list[Conflict]:
        """The first `n` that wait to be settled, each with what every person said."""
        snapshot = self._workspace.snapshot()
        return conflicts(snapshot, conflict_rows(snapshot)[:n])

    def table(self) -> pl.DataFrame:
        """id, an empty label, opinions, in_use. `Project.label` settles the rows filled in."""
        return conflict_table(self._workspace.snapshot())

    def settle(
        self,
        samples: Samples | None = None,
        labels: Any = None,
        *,
        side: str | None = None,
        by: str | None = None,
    ) -> Outcome:
        """End the conflicts about some samples, or all.

        Give the `labels` that are to hold, as for `Project.assign`, or the person whose `side` to
        take. With neither, the labels in use stay.
        """
        if labels is not None and (side is not None or samples is None):
            raise AnyshotError(f"Labels go with their samples, and without {option('side')}.")
        before = self._workspace.snapshot()
        dataset, multilabel = before.dataset, before.decisions.settings.multilabel
        if samples is None:
            given = dict.fromkeys(dataset.ready[conflict_rows(before)].tolist())
        else:
            given = given_labels.paired(dataset, samples, labels, multilabel)
        with acting(by):
            return self._workspace.edit(lambda draft: settle(draft, given, side), before)


def settle(draft: Draft, labels: Mapping[int, str | None], side: str | None = None) -> str:
    """Settle those of the rows that are still in conflict, and in which any `side` has a say."""
    verdicts: dict[int, Opinion | None] = {}
    for row, label in labels.items():
        said = opinions.in_conflict(draft, draft.anchored.get(row, ""))
        if said and side is None:
            verdicts[row] = None if label is None else opinions.of_label(draft, label)
        for person, opinion in said.items():
            if side is not None and person_key(person) == person_key(side):
                verdicts[row] = opinion.about(disputed_classes(said))
    if left := len(labels) - len(verdicts):
        whose = "" if side is None else f" in which {quoted(side)} has a say"
        note = f"Left out {counted(left, 'sample')} with no conflict{whose}."
        warnings.warn(note, AnyshotWarning, stacklevel=1)
    return edits.settle(draft, verdicts)


class HandOuts:
    """The samples that are out with someone, and so are suggested to nobody else."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def table(self) -> pl.DataFrame:
        """Those that still lack a label or an audit's answer: id, by, in_page, until."""
        snapshot = self._workspace.whole()
        dataset = snapshot.dataset
        asked = dataset.by_row(snapshot.decisions, DecisionKind.QUESTION)
        answered = [row for row, question in asked.items() if "answer" in question]
        pool = sets.difference(snapshot.supervision.pool, [*answered, *snapshot.test_rows])
        listed = [
            (sample, each.name, each.tab is not None, datetime.fromtimestamp(int(each.until), UTC))
            for each in self._workspace.hand_outs.current()
            for sample in dataset.ids.gather(sets.intersection(each.rows_in(dataset), pool))
        ]
        schema: dict[str, Any] = {"id": pl.String, "by": pl.String, "in_page": pl.Boolean}
        table = pl.DataFrame(listed, schema | {"until": pl.Datetime("us", UTC)}, orient="row")
        return table.unique(["id", "by"], keep="last", maintain_order=True)

    def export(
        self,
        path: str | PathLike[str],
        n: int = 100,
        format: HandOutFormat = "table",
        *,
        find: str | None = None,
        by: str | None = None,
    ) -> pl.DataFrame:
        """Write what `Project.suggest` gives as a table, or as a new folder for "label-studio".

        An .xlsx table shows the images. `Project.label` takes either back.
        """
        if format not in get_args(HandOutFormat):
            raise unknown("hand-out format", "name", format, get_args(HandOutFormat))
        workspace = self._workspace
        workspace.check_output(Path(path))
        with acting(by), workspace.pinned(), workspace.hand_outs.tentatively(workspace.author):
            snapshot = with_candidates(workspace, n, find)
            table = suggested(workspace, n, find, snapshot)
            if format == "table":
                write_sheet(snapshot, table, Path(path))
            else:
                write_tasks(workspace, snapshot, table, Path(path))
        return table

    def audit(self, n: int, *, by: str | None = None) -> pl.DataFrame:
        """A share of the audit under way: `n` open questions that nobody else has, as a table."""
        if n < 1:
            raise AnyshotError(f"Take 1 question or more, not {n}.")
        with acting(by), self._workspace.pinned() as snapshot:
            audits, author = AuditsView(self._workspace), self._workspace.author
            if not (questions := audits.questions()):
                raise AnyshotError("No audit is under way.")
            waiting = np.array([q.row for q in questions if q.answer is None], dtype=np.int64)
            rows, _ = self._workspace.hand_outs.hold(author, snapshot.dataset, waiting, n, True)
            table = audits.table().filter(np.isin([q.row for q in questions], rows))
        return table.with_columns(pl.lit(author.name).alias(AUTHOR))

    def shares_audit(self) -> bool:
        """Whether a question of the audit under way has been handed out."""
        snapshot = self._workspace.snapshot()
        asked = list(snapshot.dataset.by_row(snapshot.decisions, DecisionKind.QUESTION))
        audits = (each for each in self._workspace.hand_outs.current() if each.audit)
        return any(np.isin(each.rows_in(snapshot.dataset), asked).any() for each in audits)

    def release(self, by: str | None = None) -> None:
        """Let others have the samples that were exported for one person."""
        names = sorted({each.name for each in self._workspace.hand_outs.current() if not each.tab})
        if by is not None and person_key(person_name(by)) not in map(person_key, names):
            raise unknown("person with a hand-out", "name", by, names)
        with acting(by):
            self._workspace.hand_outs.release(self._workspace.author)

    def renew(self) -> None:
        """Keep what one holds from lapsing, as a tab does while it is in use."""
        self._workspace.hand_outs.renew(self._workspace.author)

    def hold(self, samples: Samples, audit: bool = False) -> IntArray:
        """Hold those of the samples that nobody else does. Gives the rows that others hold."""
        workspace, dataset = self._workspace, self._workspace.snapshot().dataset
        rows = dataset.rows(samples)
        return workspace.hand_outs.hold(workspace.author, dataset, rows, len(rows), audit)[1]


def suggested(
    workspace: Workspace, n: int, find: str | None, snapshot: Snapshot | None = None
) -> pl.DataFrame:
    """A table of suggestions. For a named person, it says whose they are."""
    snapshot, author = snapshot or with_candidates(workspace, n, find), workspace.author
    if find is None:
        table = suggestions.table(snapshot, suggestions.deal(workspace, snapshot, n))
    else:
        search = ClassSearch(workspace, snapshot, find)
        table = search.table(search.deal(n))
    return table if author.anonymous else table.with_columns(pl.lit(author.name).alias(AUTHOR))
