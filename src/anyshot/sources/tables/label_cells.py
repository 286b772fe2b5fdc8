"""The cells of a table as labels: which are classes, and which only say that there is none."""

import ast
import re
from collections.abc import Collection, Sequence
from contextlib import suppress

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import counted, listed, option, quoted
from anyshot.sources.limits import MAX_CLASSES
from anyshot.sources.names import class_key
from anyshot.sources.samples import SourceOptions
from anyshot.sources.tables.cells import as_text, cell_text
from anyshot.sources.tables.table import Table

AMBIGUOUS = {"NA", "N/A", "n/a", "nan", "NaN", "None", "null", "NULL", "-1", "-", "?"}
AMBIGUOUS |= {"unlabelled", "unlabeled", "Unlabelled", "Unlabeled"}
"""What some programs and people write for no label, and others mean as a class."""

_NO_LABEL = re.compile(r"#(N/A|NAME\?|(REF|VALUE|DIV/0|NUM|NULL)!)|<NA>|\\N")
_WHOLE = re.compile(r"(-?(?:0|[1-9][0-9]*))(\.0+)?")
_ONE_OR_ZERO = {"1": 1, "1.0": 1, "true": 1, "x": 1, "0": 0, "0.0": 0, "false": 0}


def label_cells(
    table: Table, column: str, options: SourceOptions, known: Collection[str] = ()
) -> tuple[pl.Series, list[str]]:
    """The class in each row, null where it has none, and notes on what was left out.

    A cell that names one of `options.classes` or of the `known` classes is always that class.
    """
    cells, notes = table.frame[column], []
    if isinstance(cells.dtype, pl.List):
        _refuse_several(table, cells.list.len() > 1)
        cells = cells.list.first()
    labels = as_text(cells)
    if options.format_1:
        return labels.replace(dict.fromkeys(options.no_label)), notes
    answer = table.find("answer")
    verdicts = table.text(answer) if answer and answer != column else pl.Series([""])
    if verdicts.is_in(["accept", "reject", "ignore"]).all():
        rejected = verdicts.is_in(["reject", "ignore"]).fill_null(False) & labels.is_not_null()
        labels = labels.set(rejected, None)
        if rejected.any():
            notes.append(f"Left out {counted(int(rejected.sum()), 'label')} rejected in Prodigy.")

    declared = cells.dtype.categories if isinstance(cells.dtype, pl.Enum) else ()
    settled = {*map(class_key, (*options.classes, *known, *declared))}
    no_label = {*map(class_key, options.no_label)}
    # Any more than this are refused as too many classes.
    written = labels.drop_nulls().unique(maintain_order=True).head(2 * MAX_CLASSES).to_list()
    numbered = all(_WHOLE.fullmatch(cell) for cell in written if cell[-1].isdigit())
    names: dict[str, str | None] = {}
    alone = {*written}
    for cell in written:
        found = [cell] if class_key(cell) in settled else _listed_classes(cell, alone)
        if len(found) > 1:
            _refuse_several(table, labels == cell)
        whole = _WHOLE.fullmatch(name := "".join(found))
        names[cell] = whole[1] if whole and numbered else name or None
        if class_key(name) in no_label:
            names[cell] = None

    doubtful = {c: n for c, n in names.items() if n in AMBIGUOUS and class_key(n) not in settled}
    if doubtful and options.classes:
        names |= dict.fromkeys(doubtful)
        notes.append(f"{listed(doubtful)} is not among the classes given, so it is no label.")
    elif doubtful and (labels.has_nulls() or no_label or {*names.values()} == {"-1", "1"}):
        notes.append(
            f"{listed(doubtful)} is read as a class. If it means no label, give it as "
            f"{option('no_label')}."
        )
    elif doubtful:
        cell, name = doubtful.popitem()
        raise AnyshotError(
            f"{table.place((labels == cell).arg_true()[0])}: {quoted(cell)} could be a class, or "
            f"mean no label. Say which, with {option('classes', name)} or "
            f"{option('no_label', name)}."
        )
    return labels.replace({c: name for c, name in names.items() if c != name}), notes


def _listed_classes(cell: str, alone: Collection[str]) -> list[str]:
    """The classes in a cell, which may be a list as JSON or Python writes it, or "a#b"."""
    if _NO_LABEL.fullmatch(cell):
        return []
    if cell.startswith(("[", '{"choices"')):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            value = ast.literal_eval(cell)
            items = value["choices"] if isinstance(value, dict) else value
            # A span of text or a region is itself a list, and no class of the whole sample.
            return [cell_text(part) for i in items for part in (i if type(i) is list else [i])]
    parts = [part.strip() for part in re.split("[#|;]", cell)]
    return parts if len(parts) > 1 and all(parts) and any(p in alone for p in parts) else [cell]


def _refuse_several(table: Table, several: pl.Series) -> None:
    if len(rows := several.arg_true()):
        raise AnyshotError(
            f"{table.place(rows[0])}: there are several labels. A sample has one label."
        )


def class_columns(table: Table, among: Sequence[str]) -> tuple[str, ...]:
    """Those of the columns that are a class each, with 1 in the rows of that class; else none."""
    marks = _marks(table.head(200), among)
    marks = marks.select(c for c in marks if c.count() and c.is_in([0, 1]).all())
    if sum(1 in column for column in marks) < 2:
        return ()
    ones = marks.filter(pl.any_horizontal(pl.all().is_not_null())).sum_horizontal()
    # Rows of zeros may be the pool, but they are also what two or three unrelated flags look like.
    exclusive = (ones == 1).all() or ((ones <= 1).all() and marks.width == len(among) > 2)
    return tuple(marks.columns) if exclusive else ()


def one_hot_labels(table: Table, columns: Sequence[str]) -> pl.Series:
    """The name of the one of `class_columns` that is 1 in each row."""
    marks = _marks(table, columns)
    _refuse_several(table, marks.sum_horizontal() > 1)
    return marks.select(
        pl.coalesce(pl.when(c == 1).then(pl.lit(c.name)) for c in marks)
    ).to_series()


def _marks(table: Table, columns: Sequence[str]) -> pl.DataFrame:
    """The cells as 1, 0 or null, and 2 for anything else."""
    cells = pl.col([*columns]).cast(pl.String).str.strip_chars().str.to_lowercase()
    marks = cells.replace("", None).replace_strict(_ONE_OR_ZERO | {None: None}, default=2)
    return table.frame.select(marks)
