"""Which columns of a table hold its samples' ids, labels and content."""

import re
from collections import defaultdict
from dataclasses import dataclass

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import counted, listed, quoted
from anyshot.sources.images.decoding import IMAGE_SUFFIXES
from anyshot.sources.samples import SampleKind, SourceOptions
from anyshot.sources.tables.cells import as_text, is_number
from anyshot.sources.tables.headers import ID, LABEL, PATH, TEXT
from anyshot.sources.tables.table import Table

_PREVIEW_ROWS = 200
_WORD = r"\s|[\p{Han}\p{Hiragana}\p{Thai}]{2}"
"""What tells prose from codes: spaces, or a script that is written without them."""
_NUMBERED_RUN = 8
"""So many columns named alike, as e0, e1, e2, are a vector whatever else the table holds."""


@dataclass(frozen=True)
class Roles:
    kind: SampleKind
    id: str | None
    label: str | None
    truth: str | None
    texts: list[str]
    image: str | None = None
    lists: tuple[str, ...] = ()
    """Columns that hold a vector in each cell."""
    numbers: tuple[str, ...] = ()
    """Columns that together are one vector."""

    def note(self, use_labels: bool) -> str:
        """What was taken from where."""
        if self.kind == "vectors":
            columns = self.lists or self.numbers
            parts = [f"Vectors come from {counted(len(columns), 'column')} ({listed(columns, 3)})"]
        elif self.image:
            parts = [f"Images come from the column {quoted(self.image)}"]
        else:
            parts = [f"Texts come from {listed(self.texts)}"]
        named = (
            ("ids", self.id),
            ("labels", self.label if use_labels else None),
            ("ground truth", self.truth),
        )
        parts += [f"{role} from {quoted(column)}" for role, column in named if column]
        hint = (
            ""
            if self.label or not use_labels
            else " No column looks like labels; --label-column names one."
        )
        return ", ".join(parts) + "." + hint


def infer_roles(table: Table, options: SourceOptions) -> Roles:
    """Columns that the user names come first, then familiar names, then what the cells hold."""
    usual = options.usual_texts if all(map(table.find, options.usual_texts)) else ()
    texts = [table.require(name) for name in options.text_columns or usual]
    id_column = (
        table.require(options.id_column) if options.id_column else table.find(options.usual_id, *ID)
    )
    if options.label_column and options.use_labels:
        table.require(options.label_column)
    group = table.find(options.group_column)
    label = table.find(options.label_column, *(name for name in LABEL if table.find(name) != group))
    chosen = table.find(options.label_column)
    if label and not chosen and (label in texts or _holds_fractions(table, label)):
        label = None
    truth = table.find("truth", "ground truth")
    if truth == label:
        truth = None
    if texts:
        return Roles("texts", id_column, label, truth, texts)

    if options.vector_columns:
        ordered = tuple(map(table.require, options.vector_columns))
        return Roles("vectors", id_column, label, truth, [], numbers=ordered)

    # A column called "label" is no feature, even where the labels come from another.
    answers = (label, truth, table.find("label", "class"), group)
    previews = {
        column.name: (column.drop_nulls() if column.has_nulls() else column).head(_PREVIEW_ROWS)
        for column in table.frame
        if column.name not in answers and column.null_count() < len(column)
    }
    # Plain numbers are settled in one pass, since a table of vectors has thousands of columns.
    head = table.frame.head(_PREVIEW_ROWS).select(pl.selectors.string())
    parsed = head.cast(pl.Float64, strict=False)
    previews |= {
        column.name: column
        for column in parsed
        if column.name in previews and not column.has_nulls()
    }
    strings = {name: as_text(cells) for name, cells in previews.items() if cells.dtype == pl.String}
    images = [
        name for name, cells in strings.items() if _holds_paths(cells, name == table.find(*PATH))
    ]
    image = next(iter(images), None)
    previews.pop(id_column or "", None)

    lists = tuple(name for name, cells in previews.items() if _holds_vectors(cells))
    numbers = [name for name, cells in previews.items() if _holds_numbers(cells)]
    if numbers and table.frame.columns[0] == numbers[0] and _is_row_index(table):
        numbers.pop(0)
    lengths = {
        name: _mean(cells.str.len_chars())
        for name, cells in strings.items()
        if name in previews and name not in (*images, *lists, *numbers)
    }
    named = table.find(*TEXT)
    longest = max(lengths, key=lengths.__getitem__, default=None)
    if named and named in previews and named not in (*images, *lists):
        texts = [named]
    elif longest and (not numbers or _mean(strings[longest].str.count_matches(_WORD)) >= 2):
        # A column of texts that is blank is a fault to report, not a reason to read another.
        texts = [named if named and table.frame[named].is_null().all() else longest]

    run = _longest_run(numbers)
    if lists or len(run) >= _NUMBERED_RUN:
        return Roles("vectors", id_column, label, truth, texts, image, lists, () if lists else run)
    if image:
        return Roles("images", id_column, label, truth, [], image)
    if texts:
        return Roles("texts", id_column, label, truth, texts)
    if numbers:
        return Roles("vectors", id_column, label, truth, [], numbers=tuple(numbers))
    raise AnyshotError(
        f"{table.name} has no column of texts, image paths or numbers; name one with "
        f"--text-column. {table.column_list()}"
    )


def _mean(values: pl.Series) -> float:
    return float(values.sum()) / len(values)


def _holds_paths(cells: pl.Series, named_so: bool) -> bool:
    suffixes = "|".join(map(re.escape, IMAGE_SUFFIXES))
    share = _mean(cells.str.contains(f"(?i)({suffixes})$"))
    if cells.name == "image" and cells.str.contains(r"[/\\]").all():
        return True
    return share > (0 if named_so else 0.5)


def _holds_vectors(cells: pl.Series) -> bool:
    if isinstance(cells.dtype, pl.List | pl.Array):
        return cells.dtype.inner.is_numeric()
    written = r"^\s*\[\s*[-+0-9.][-+0-9.eE,\s]*\]\s*$"
    return cells.dtype == pl.String and _mean(cells.head(20).str.contains(written)) > 0.5


def _holds_numbers(cells: pl.Series) -> bool:
    if cells.dtype != pl.String:
        return cells.dtype.is_numeric()
    return _mean(is_number(as_text(cells))) > 0.5


def _holds_fractions(table: Table, column: str) -> bool:
    """Whether a column is a measurement, like the "y" of x, y, z, and so not labels."""
    cells = as_text(table.frame[column].head(_PREVIEW_ROWS)).drop_nulls()
    return column.lower() in ("y", "target") and cells.str.contains(r"^-?[0-9]*[.,]0*[1-9]").any()


def _is_row_index(table: Table) -> bool:
    """Whether the first column is the row numbers that pandas and R write under no name."""
    first, *others = map(table.is_unnamed, table.frame.columns[:2])
    return first and not any(others)


def _longest_run(names: list[str]) -> tuple[str, ...]:
    by_stem = defaultdict(list)
    for name in names:
        if (stem := name.rstrip("0123456789")) != name:
            by_stem[stem].append(name)
    return max(map(tuple, by_stem.values()), key=len, default=())
