"""How many samples each class has: the predictions, corrected by the audits.

Each audit corrects the predictions as they were when it began. Later shots are no random sample,
so they only bound a count. An audit corrects only the samples that it was drawn from.
"""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import compress

import numpy as np
import polars as pl

from anyshot.errors import AnyshotError, AnyshotWarning
from anyshot.messages import counted, listed, quoted, unknown
from anyshot.methods.contracts import UNLABELLED, AnswerArray
from anyshot.methods.statistics.counts import ClassAudit, count, listed_chances
from anyshot.numerics.arrays import IntArray
from anyshot.numerics.features import chunks
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.storage.anchors import MISSING
from anyshot.project.storage.decisions import DecisionKind
from anyshot.project.workspace import Workspace
from anyshot.sources.samples import Source
from anyshot.sources.tables.headers import header_key
from anyshot.sources.tables.label_sets import classes_in
from anyshot.views.trust.frames import Frame, dataset_rows, design, frames, rows_now, stored_table

MOST_PARTS = 1000
_FIGURES = ("estimate", "low", "high")


@dataclass(frozen=True)
class Counts:
    table: pl.DataFrame
    """The column that it is counted by, if any, then class, estimate, low and high."""
    answers: int
    """Of the audits that correct it."""
    caveat: str
    """Why some intervals are as wide as can be; empty if none is."""

    def warn(self) -> None:
        if self.caveat:
            warnings.warn(self.caveat, AnyshotWarning, stacklevel=1)


@dataclass(frozen=True)
class _Audit:
    frame: Frame
    answers: list[set[str]]
    """For `frame.answered`."""
    chances: Mapping[str, pl.DataFrame]
    """`class_chances` of its pool, by the classes' present names. A `row` is a place in that."""
    offered: set[str]
    """The classes that its answers speak of."""

    def of_class(self, name: str, known: AnswerArray) -> ClassAudit:
        frame, rows = self.frame, self.frame.answered
        probability, predicted = np.zeros((2, len(pool := np.flatnonzero(frame.pool))))
        if (chances := self.chances.get(name)) is not None:
            places = chances["row"].to_numpy()
            # Classes that have been merged since can share a row.
            np.add.at(probability, places, chances["percent"].to_numpy() / 100)
            np.maximum.at(predicted, places, chances["predicted"].to_numpy())
        said = np.array([name in answer for answer in self.answers])
        said = np.where(known[rows] == UNLABELLED, said, known[rows] == 1)
        settled = np.flatnonzero(frame.scope & ~frame.pool & (known != UNLABELLED))
        return ClassAudit(pool, probability, predicted > 0, rows, said, settled)


def class_chances(snapshot: Snapshot) -> pl.DataFrame:
    """What an audit keeps of the pool's distributions: row, class, percent, predicted."""
    model, pool, tables = snapshot.model, snapshot.supervision.pool, []
    for rows in (pool[part] for part in chunks(len(pool), snapshot.supervision.n_classes)):
        distributions = model.distributions(rows)
        if model.thresholds is None:
            chosen = model.predictions.predicted[rows, None] == np.arange(distributions.shape[1])
        else:
            chosen = distributions > model.thresholds
        places, numbers, percents = listed_chances(distributions, chosen)
        columns = {"row": rows[places].astype(np.uint32), "class": snapshot.class_names(numbers)}
        tables.append(
            pl.DataFrame(columns | {"percent": percents, "predicted": chosen[places, numbers]})
        )
    return pl.concat(tables)


def count_columns(snapshot: Snapshot) -> list[str]:
    """The source's columns that have few enough values to count by."""
    source = snapshot.dataset.source
    columns, values = source.columns, partial(_values, source)

    def find() -> list[str]:
        most = min(MOST_PARTS, len(columns) // 2)
        plain = columns.select(~(pl.selectors.nested() | pl.selectors.binary()))
        few = (c for c in plain if values(c.head(20 * MOST_PARTS)).n_unique() <= most)
        return [column.name for column in few if 1 < values(column).n_unique() <= most]

    return snapshot.dataset.recent("count columns", find)


def counts(workspace: Workspace, snapshot: Snapshot, by_column: str | None = None) -> Counts:
    names = snapshot.decisions.class_names
    if not names:
        raise AnyshotError("The project has no class to count yet.")
    values, parts = _parts(snapshot, by_column)
    n_parts = 1 if values is None else len(values)
    audits = [_read(workspace, snapshot, frame) for frame in frames(workspace, snapshot)]
    tested, tables, unaudited = _tested(snapshot), [], []
    for number, name in enumerate(names):
        known = snapshot.answers(number)
        known[snapshot.test_rows] = [name in answer for answer in tested]
        if snapshot.supervision.junk is not None:
            known[snapshot.supervision.junk] = 0
        is_open = known == UNLABELLED
        members = np.where(is_open, snapshot.model.predictions.has_any([number]), known == 1)
        usable = [audit.of_class(name, known) for audit in audits if name in audit.offered]
        figures = count(usable, members, is_open, parts, n_parts)
        unaudited += [name] if not usable and is_open.any() else []
        columns = {"part": np.arange(n_parts), "class": [name] * n_parts}
        tables.append(pl.DataFrame(columns | dict(zip(_FIGURES, figures, strict=True))))
    table = pl.concat(tables).sort("part", maintain_order=True)
    by, table = table["part"], table.drop("part")
    if values is not None:
        name = f"source_{values.name}" if values.name.casefold() in table.columns else values.name
        table = table.insert_column(0, values.gather(by).alias(name))
    answers = sum(len(audit.answers) for audit in audits)
    return Counts(table, answers, _caveat(workspace, snapshot, unaudited, bool(audits)))


def _tested(snapshot: Snapshot) -> list[set[str]]:
    multilabel = snapshot.decisions.settings.multilabel
    return [{*classes_in(answer, multilabel)} for answer in snapshot.test_answers]


def _read(workspace: Workspace, snapshot: Snapshot, frame: Frame) -> _Audit:
    now, record, dataset = snapshot.decisions.name_now, frame.record, snapshot.dataset
    chances, whole = (
        stored_table(workspace, record["chances"]),
        rows_now(workspace, dataset, record),
    )
    assert whole is not None
    rows = dataset_rows(dataset, whole)[chances["row"].to_numpy()]
    renamed = {name: now(name) for name in chances["class"].unique()}
    places = (np.cumsum(frame.pool) - 1)[rows]
    chances = chances.with_columns(pl.col("class").replace(renamed), row=places)
    by_class = chances.filter((rows != MISSING) & frame.pool[rows]).partition_by("class")
    pairs = list(compress(record["pairs"], frame.rows != MISSING))
    return _Audit(
        frame,
        [{*map(now, classes_in(answer, "classes" in record))} for _, answer in pairs],
        {table["class"][0]: table for table in by_class},
        {*map(now, record["offered"])},
    )


def _parts(snapshot: Snapshot, by_column: str | None) -> tuple[pl.Series | None, IntArray]:
    """The column's values in order, and each sample's place among them."""
    columns = snapshot.dataset.source.columns
    if by_column is None:
        return None, np.zeros(len(snapshot.dataset), dtype=np.int64)
    spelled = {header_key(name): name for name in columns.columns}
    name = by_column if by_column in columns.columns else spelled.get(header_key(by_column))
    if name is None:
        raise unknown("column", "name", by_column, columns.columns)
    if columns[name].dtype.is_nested() or columns[name].dtype == pl.Binary:
        raise AnyshotError(f"The column {quoted(name)} holds neither texts, numbers nor dates.")
    cells = _values(snapshot.dataset.source, columns[name])
    values = cells.unique().sort(nulls_last=True)
    if len(values) > MOST_PARTS:
        raise AnyshotError(
            f"The column {quoted(name)} has {len(values):,} values. Count by one with at most "
            f"{MOST_PARTS:,}."
        )
    places = cells.rank("dense").fill_null(len(values)) - 1
    return values, places.to_numpy().astype(np.int64)


def _values(source: Source, column: pl.Series) -> pl.Series:
    """Texts without outer spaces, and dates, or texts that begin as 2026-03-14 does, by month."""
    if (
        column.dtype.is_numeric()
        or column.dtype == pl.Boolean
        or column.name == source.batch_column
    ):
        return column
    texts = column.cast(pl.String).str.strip_chars().replace("", None)
    dates = texts.drop_nulls().str.contains(r"^\d{4}[-/:]\d\d[-/:]\d\d($|[T ])").all()
    return texts.str.head(7) if dates else texts


def _caveat(workspace: Workspace, snapshot: Snapshot, unaudited: list[str], audited: bool) -> str:
    drawn, remedy = design(workspace, snapshot, kept=False), "An audit corrects them."
    later = int((drawn.unasked & (drawn.inclusion == 0)).sum())
    if audited and unaudited:
        cause = f"No audit could answer {listed(unaudited, 3)}, which came later, so there the"
    elif audited and later:
        cause = (
            f"No audit covers {counted(later, 'sample')} that joined the pool later, so there the"
        )
        remedy = f"An audit of {counted(drawn.missing(), 'sample')} corrects them."
    elif unaudited and snapshot.decisions[DecisionKind.AUDIT]:
        cause = "No audit was drawn from the samples as they are now, so the"
    elif unaudited:
        cause = "The project has had no audit, so the"
    else:
        return ""
    return (
        f"{cause} estimates only count predictions, and the intervals hold all that is possible. "
        + remedy
    )
