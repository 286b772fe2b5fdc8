"""How many samples each class has: the predictions, corrected by the audits.

Each audit corrects the predictions as they were when it began. Later shots are no random sample,
so they only bound a count.
"""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from anyshot.errors import AnyshotError, AnyshotWarning
from anyshot.messages import listed, quoted, unknown
from anyshot.methods.contracts import UNLABELLED, AnswerArray
from anyshot.methods.statistics.counts import Estimate, combined, estimate, listed_chances, within
from anyshot.numerics.arrays import BoolArray, IntArray
from anyshot.numerics.features import chunks
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.storage.decisions import DecisionKind
from anyshot.project.workspace import Workspace
from anyshot.sources.tables.headers import header_key
from anyshot.sources.tables.label_sets import classes_in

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
    pool: BoolArray
    """(n_samples,) what it was drawn from."""
    rows: IntArray
    answers: list[set[str]]
    chances: Mapping[str, pl.DataFrame]
    """`class_chances`, by the classes' present names."""
    offered: set[str]
    """The classes that its answers speak of."""
    errors: float

    def estimate(
        self, name: str, known: AnswerArray, members: BoolArray, parts: IntArray, n_parts: int
    ) -> Estimate:
        """The samples that it was not drawn from count as `members` has them."""
        probability, predicted = np.zeros((2, len(parts)))
        if (chances := self.chances.get(name)) is not None:
            rows = chances["row"].to_numpy()
            # Classes that have been merged since can share a row.
            np.add.at(probability, rows, chances["percent"].to_numpy() / 100)
            np.maximum.at(predicted, rows, chances["predicted"].to_numpy())
        said = np.array([name in answer for answer in self.answers])
        said = np.where(known[self.rows] == UNLABELLED, said, known[self.rows] == 1)
        pool, audited = self.pool, np.cumsum(self.pool)[self.rows] - 1
        found = estimate(
            probability[pool], predicted[pool] > 0, parts[pool], n_parts, audited, said
        )
        return replace(found, count=found.count + np.bincount(parts, members & ~pool, n_parts))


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
    columns = snapshot.dataset.source.columns

    def find() -> list[str]:
        most = min(MOST_PARTS, len(columns) // 2)
        plain = columns.select(~(pl.selectors.nested() | pl.selectors.binary()))
        few = (c for c in plain if _values(c.head(20 * MOST_PARTS)).n_unique() <= most)
        return [column.name for column in few if 1 < _values(column).n_unique() <= most]

    return snapshot.dataset.recent("count columns", find)


def counts(workspace: Workspace, snapshot: Snapshot, by_column: str | None = None) -> Counts:
    names = snapshot.decisions.class_names
    if not names:
        raise AnyshotError("The project has no class to count yet.")
    values, parts = _parts(snapshot, by_column)
    n_parts = 1 if values is None else len(values)
    records = snapshot.decisions.ordered(DecisionKind.AUDIT)
    audits = [
        _read(workspace, snapshot, record)
        for record in records
        if "rows" in record and record["order"] == snapshot.dataset.order
    ]
    tested, tables, unaudited = _tested(snapshot), [], []
    for number, name in enumerate(names):
        known = snapshot.answers(number)
        known[snapshot.test_rows] = [name in answer for answer in tested]
        if snapshot.supervision.junk is not None:
            known[snapshot.supervision.junk] = 0
        usable = [audit for audit in audits if name in audit.offered]
        figures = _count(snapshot, number, known, usable, parts, n_parts)
        unaudited += [name] if not usable and (known == UNLABELLED).any() else []
        columns = {"part": np.arange(n_parts), "class": [name] * n_parts}
        tables.append(pl.DataFrame(columns | dict(zip(_FIGURES, figures, strict=True))))
    table = pl.concat(tables).sort("part", maintain_order=True)
    by, table = table["part"], table.drop("part")
    if values is not None:
        name = f"source_{values.name}" if values.name.casefold() in table.columns else values.name
        table = table.insert_column(0, values.gather(by).alias(name))
    answers = sum(len(audit.rows) for audit in audits)
    return Counts(table, answers, _caveat(unaudited, bool(records), bool(audits)))


def _count(
    snapshot: Snapshot,
    number: int,
    known: AnswerArray,
    audits: list[_Audit],
    parts: IntArray,
    n_parts: int,
) -> IntArray:
    """(3, n_parts) one class's estimates, lows and highs."""

    def total(which: BoolArray) -> IntArray:
        return np.bincount(parts[which], minlength=n_parts)

    is_open, name = known == UNLABELLED, snapshot.decisions.class_names[number]
    members = np.where(is_open, snapshot.model.predictions.has_any([number]), known == 1)
    sure, unsure = total(known == 1), total(is_open)
    if not audits:
        return np.array([total(members), sure, sure + unsure])
    estimates = [audit.estimate(name, known, members, parts, n_parts) for audit in audits]
    figures = within(combined(estimates, [audit.errors for audit in audits]), sure, unsure)
    # A sample that lost its label after an audit began is neither known nor covered by it.
    loose = is_open & ~np.logical_and.reduce([audit.pool for audit in audits])
    figures[1] -= total(loose & members)
    figures[2] += total(loose & ~members)
    return figures.clip(sure, sure + unsure)


def _tested(snapshot: Snapshot) -> list[set[str]]:
    multilabel = snapshot.decisions.settings.multilabel
    return [{*classes_in(answer, multilabel)} for answer in snapshot.test_answers]


def _read(workspace: Workspace, snapshot: Snapshot, record: Mapping[str, Any]) -> _Audit:
    now = snapshot.decisions.name_now
    with workspace.store.transaction() as transaction:
        pool = pl.read_parquet(transaction.blob(record["predictions"]) or b"", columns=["pool"])
        chances = pl.read_parquet(transaction.blob(record["chances"]) or b"")
    renamed = {name: now(name) for name in chances["class"].unique()}
    by_class = chances.with_columns(pl.col("class").replace(renamed)).partition_by("class")
    pairs = record["pairs"]
    return _Audit(
        pool["pool"].to_numpy(),
        np.array(record["rows"]),
        [{*map(now, classes_in(answer, "classes" in record))} for _, answer in pairs],
        {table["class"][0]: table for table in by_class},
        {*map(now, record["offered"])},
        (sum(predicted != answer for predicted, answer in pairs) + 2) / (len(pairs) + 4),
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
    cells = _values(columns[name])
    values = cells.unique().sort(nulls_last=True)
    if len(values) > MOST_PARTS:
        raise AnyshotError(
            f"The column {quoted(name)} has {len(values):,} values. Count by one with at most "
            f"{MOST_PARTS:,}."
        )
    places = cells.rank("dense").fill_null(len(values)) - 1
    return values, places.to_numpy().astype(np.int64)


def _values(column: pl.Series) -> pl.Series:
    """Texts without outer spaces, and dates, or texts that begin as 2026-03-14 does, by month."""
    if column.dtype.is_numeric() or column.dtype == pl.Boolean:
        return column
    texts = column.cast(pl.String).str.strip_chars().replace("", None)
    dates = texts.drop_nulls().str.contains(r"^\d{4}[-/:]\d\d[-/:]\d\d($|[T ])").all()
    return texts.str.head(7) if dates else texts


def _caveat(unaudited: list[str], has_audits: bool, has_usable: bool) -> str:
    if not unaudited:
        return ""
    if has_usable:
        cause = f"No audit could answer {listed(unaudited, 3)}, which came later, so there the"
    else:
        cause = "No audit was drawn from the samples as they are now" * has_audits
        cause = f"{cause or 'The project has had no audit'}, so the"
    return (
        f"{cause} estimates only count predictions, and the intervals hold all that is possible. "
        "An audit corrects them."
    )
