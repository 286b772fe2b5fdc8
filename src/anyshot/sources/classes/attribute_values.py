"""Columns of numbers, yes and no, or words as a checked table of attributes."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from anyshot.errors import AnyshotError
from anyshot.messages import listed, quoted
from anyshot.numerics.arrays import FloatArray
from anyshot.sources.limits import MAX_ATTRIBUTES, MAX_CLASSES, check_count
from anyshot.sources.names import folded
from anyshot.sources.samples import AttributeTable
from anyshot.sources.tables.cells import Place, as_numbers, is_number
from anyshot.sources.tables.headers import column_names

_UNKNOWN = ["?", "-", "\u2013", "\u2014", "na", "n/a", "#n/a", "nan", "null", "unknown"]
_TICKS = ["x", "\u2713", "\u2714"]
_YES_NO = dict.fromkeys(["yes", "y", "true", *_TICKS], "1") | dict.fromkeys(
    ["no", "n", "false"], "0"
)
_WORD_BREAK = re.compile(r"[,;|]|\.$")


def attribute_table(
    classes: Sequence[str],
    names: Sequence[str | None] | None,
    values: ArrayLike,
    origin: str,
    notes: Sequence[str] = (),
) -> AttributeTable:
    """The table, once it is known to be usable, with notes on classes that it cannot tell apart."""
    check_count(len(classes), MAX_CLASSES, "classes", origin)
    check_count(np.shape(values)[1], MAX_ATTRIBUTES, "attributes", origin)
    matrix = np.array(values, dtype=np.float64)
    if names is None:
        names = [f"attribute {number + 1}" for number in range(matrix.shape[1])]
    if matrix.shape != (len(classes), len(names)):
        raise AnyshotError(
            f"{origin} has {matrix.shape[0]:,} by {matrix.shape[1]:,} attribute values, for "
            f"{len(classes):,} classes and {len(names):,} attributes."
        )
    if np.isinf(matrix).any():
        name = classes[np.argwhere(np.isinf(matrix))[0, 0]]
        raise AnyshotError(f"{origin}: an attribute of {quoted(name)} is infinite.")
    if np.isnan(matrix).all():
        raise AnyshotError(f"{origin} has no attribute values.")

    twins = defaultdict(list)
    for name, row in zip(classes, np.nan_to_num(matrix, nan=np.inf) + 0.0, strict=True):
        twins[row.tobytes()].append(name)
    alike = [
        f"{listed(group)} have the same attributes, so attributes cannot tell them apart."
        for group in twins.values()
        if len(group) > 1
    ]
    distinct = column_names([name or "" for name in names])
    return AttributeTable(tuple(classes), tuple(distinct), matrix, (*notes, *alike[:10]))


def known_values(cells: pl.DataFrame) -> pl.DataFrame:
    """Cells of text in lower case, with yes and no as 1 and 0, and null where unknown."""
    return cells.select(pl.all().str.to_lowercase().replace(_YES_NO | dict.fromkeys(_UNKNOWN)))


def holds_numbers(known: pl.DataFrame) -> np.ndarray[tuple[int, ...], np.dtype[np.bool_]]:
    """(rows, columns) whether each cell is a number."""
    return is_number(pl.concat(known.get_columns())).to_numpy().reshape(known.width, -1).T


def encode(
    cells: pl.DataFrame, place: Place, origin: str
) -> tuple[list[str], FloatArray, list[str]]:
    """Attribute names, (rows, attributes) values and notes, from a frame of text.

    A column of words becomes a 0 or 1 attribute for each word, named as in CUB: `colour::red`.
    """
    known = known_values(cells)
    filled = known.select(pl.all().is_not_null()).to_numpy()
    written = holds_numbers(cells) & filled
    # A stray word among numbers is a slip, which `as_numbers` names; among yes and no, a value.
    numeric = (written.sum(0) > filled.sum(0) / 2) | (holds_numbers(known) == filled).all(0)
    number_names = [name for name, keep in zip(cells.columns, numeric, strict=True) if keep]
    numbers = as_numbers(known[number_names], place) if number_names else np.empty((0, 0))
    by_name = dict(zip(number_names, numbers.T, strict=True))

    columns: dict[str, FloatArray] = {}
    ticked, worded = [], []
    for position, column in enumerate(cells):
        if column.name not in by_name:
            worded.append(column.name)
            words = _words(column.set(pl.Series(~filled[:, position]), None))
            check_count(
                len(columns) + len(set().union(*words)), MAX_ATTRIBUTES, "attributes", origin
            )
            for word in sorted(set().union(*words)):
                has_word = [float(word in row) if row else np.nan for row in words]
                columns[f"{column.name}::{word}"] = np.array(has_word)
        elif filled[:, position].any():
            columns[column.name] = values = by_name[column.name]
            if (values[filled[:, position]] == 1).all() and _only_ticks(column):
                ticked.append(column.name)
                columns[column.name] = np.nan_to_num(values)
    notes = [f"Each word in {listed(worded)} is an attribute of its own."] if worded else []
    if ticked:
        notes.append(f"{listed(ticked)} hold only ticks, so a blank there is read as no.")
    return list(columns), np.array([*columns.values()]).reshape(len(columns), cells.height).T, notes


def _words(cells: pl.Series) -> list[set[str]]:
    return [{*map(folded, _WORD_BREAK.split(cell or ""))} - {""} for cell in cells]


def _only_ticks(cells: pl.Series) -> bool:
    return cells.str.to_lowercase().is_in(_TICKS).all()
