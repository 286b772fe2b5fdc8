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
from anyshot.sources.tables.label_sets import (
    NONE_OF_THESE,
    ONE_LABEL,
    SEPARATOR,
    LabelSet,
    as_texts,
)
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
    cells = table.frame[column]
    notes: list[str] = []
    if options.multilabel:
        cells = as_texts(cells)
    elif isinstance(cells.dtype, pl.List):
        _refuse_several(table, cells.list.len() > 1)
        cells = cells.list.first()
    labels = as_text(cells)
    if options.format_1 and not options.multilabel:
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
    most = len(labels) if options.multilabel else 2 * MAX_CLASSES
    written = labels.drop_nulls().unique(maintain_order=True).head(most).to_list()
    numbered = all(_WHOLE.fullmatch(cell) for cell in written if cell[-1].isdigit())
    names: dict[str, str | None] = {}
    alone = settled | {*map(class_key, written)}
    for cell in written:
        if options.multilabel:
            names[cell] = None if class_key(cell) in no_label else _label_set(cell, settled, alone)
            continue
        found = [cell] if class_key(cell) in settled else _listed_classes(cell, alone)
        if len(found) > 1:
            _refuse_several(table, labels == cell)
        whole = _WHOLE.fullmatch(name := "".join(found))
        names[cell] = whole[1] if whole and numbered else name or None
        if class_key(name) in no_label:
            names[cell] = None

    ambiguous = () if options.format_1 else AMBIGUOUS
    doubtful = {c: n for c, n in names.items() if n in ambiguous and class_key(n) not in settled}
    if doubtful and options.classes:
        names |= dict.fromkeys(doubtful)
        notes.append(f"{listed(doubtful)} is not among the classes given, so it is no label.")
    elif doubtful and (labels.has_nulls() or no_label or {*names.values()} == {"-1", "1"}):
        notes.append(
            f"{listed(doubtful)} is read as a class. If it means no label, give it as "
            f"{option('no_label')}."
        )
    elif doubtful:
        cell, word = doubtful.popitem()
        raise AnyshotError(
            f"{table.place((labels == cell).arg_true()[0])}: {quoted(cell)} could be a class, or "
            f"mean no label. Say which, with {option('classes', word)} or "
            f"{option('no_label', word)}."
        )
    return labels.replace({c: name for c, name in names.items() if c != name}), notes


def _label_set(cell: str, settled: Collection[str], alone: Collection[str]) -> str | None:
    """The text of a cell's `LabelSet`. "|" and ";" join classes, and "," joins known ones."""
    if _NO_LABEL.fullmatch(cell):
        return None
    if (answers := LabelSet.parse(cell)).no is not None:
        return str(answers)
    if cell == "none" and cell not in settled:
        return NONE_OF_THESE

    def split(part: str) -> list[str]:
        if class_key(part) in settled:
            return [part]
        if "," in part and all(class_key(name) in alone for name in part.split(",")):
            return part.split(",")
        return [name for piece in part.split(";") for name in _listed_classes(piece, alone)]

    names = _literal_list(cell) if class_key(cell) not in settled else None
    if names is None:
        names = [name for part in cell.split(SEPARATOR) for name in split(part)]
    return str(LabelSet.of(names))


def _literal_list(cell: str) -> list[str] | None:
    """The items of a list as JSON or Python writes it, or of Label Studio's choices."""
    if cell.startswith(("[", '{"choices"')):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            value = ast.literal_eval(cell)
            items = value["choices"] if isinstance(value, dict) else value
            # A span of text or a region is itself a list, and no class of the whole sample.
            return [cell_text(part) for i in items for part in (i if type(i) is list else [i])]
    return None


def _listed_classes(cell: str, alone: Collection[str]) -> list[str]:
    """The classes in a cell, which may be a list as JSON or Python writes it, or "a#b"."""
    if _NO_LABEL.fullmatch(cell):
        return []
    if (items := _literal_list(cell)) is not None:
        return items
    parts = [part.strip() for part in re.split("[#|;]", cell)]
    joins = len(parts) > 1 and all(parts) and any(class_key(part) in alone for part in parts)
    return parts if joins else [cell]


def _refuse_several(table: Table, several: pl.Series) -> None:
    if len(rows := several.arg_true()):
        raise AnyshotError(f"{table.place(rows[0])}: there are several labels. {ONE_LABEL}")


def class_columns(table: Table, among: Sequence[str], multilabel: bool = False) -> tuple[str, ...]:
    """Those of the columns that are a class each, with 1 in the rows of that class; else none."""
    marks = _marks(table.head(200), among)
    marks = marks.select(c for c in marks if c.count() and c.is_in([0, 1]).all())
    if multilabel:
        return tuple(marks.columns)
    if sum(1 in column for column in marks) < 2:
        return ()
    ones = marks.filter(pl.any_horizontal(pl.all().is_not_null())).sum_horizontal()
    # Rows of zeros may be the pool, but they are also what two or three unrelated flags look like.
    exclusive = (ones == 1).all() or ((ones <= 1).all() and marks.width == len(among) > 2)
    return tuple(marks.columns) if exclusive else ()


def one_hot_labels(table: Table, columns: Sequence[str], multilabel: bool = False) -> pl.Series:
    """The name of the one of `class_columns` that is 1 in each row, or else all their answers."""
    marks = _marks(table, columns)
    if multilabel:
        return _answers(table, marks)
    _refuse_several(table, marks.sum_horizontal() > 1)
    return marks.select(
        pl.coalesce(pl.when(c == 1).then(pl.lit(c.name)) for c in marks)
    ).to_series()


def _answers(table: Table, marks: pl.DataFrame) -> pl.Series:
    """Each row's `LabelSet`, in which a blank cell leaves its class open."""
    for column in marks:
        if len(rows := (column == 2).arg_true()):
            raise AnyshotError(
                f"{table.place(rows[0])}: {quoted(column.name)} takes 1, 0 or a blank."
            )
    codes = marks.select(pl.concat_str(pl.all().cast(pl.String).fill_null("-"))).to_series()
    labels = {
        code: str(LabelSet.of_answers(answers))
        for code in codes.unique()
        if (answers := {n: m == "1" for n, m in zip(marks.columns, code, strict=True) if m != "-"})
    }
    return codes.replace_strict(labels, default=None, return_dtype=pl.String)


def with_blank_truths(truth: pl.Series) -> tuple[pl.Series, list[str]]:
    """Multi-label ground truth, in which a blank is no class if most cells are filled."""
    blanks = truth.null_count()
    if not blanks or 2 * blanks >= len(truth):
        return truth, []
    note = f"Took {counted(blanks, 'blank cell')} of the ground truth to mean no class."
    return truth.fill_null(NONE_OF_THESE), [note]


def _marks(table: Table, columns: Sequence[str]) -> pl.DataFrame:
    """The cells as 1, 0 or null, and 2 for anything else."""
    cells = pl.col([*columns]).cast(pl.String).str.strip_chars().str.to_lowercase()
    marks = cells.replace("", None).replace_strict(_ONE_OR_ZERO | {None: None}, default=2)
    return table.frame.select(marks)
