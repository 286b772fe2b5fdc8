"""Columns of numbers, measurements, yes and no, or words as a checked table of attributes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from anyshot.errors import AnyshotError
from anyshot.messages import listed, quoted
from anyshot.numerics.arrays import BoolArray, FloatArray
from anyshot.sources.classes.measurements import is_measured, read_measurements
from anyshot.sources.limits import MAX_ATTRIBUTES, MAX_CLASSES, check_count
from anyshot.sources.names import folded
from anyshot.sources.samples import AttributeTable
from anyshot.sources.tables.cells import Place, as_numbers, is_number
from anyshot.sources.tables.headers import column_names

YES, NO = "yes", "no"
_DASHES = ["-", "\u2013", "\u2014"]
_UNKNOWN = ["?", "na", "n/a", "#n/a", "nan", "null", "unknown", *_DASHES]
_TICKS = ["\u2713", "\u2714", "\u2705", "\u2611", "\u221a"]
_CROSSES = ["x", "\u00d7"]
"""These mark a yes, unless ticks or the word do: then they are its opposite."""
_SPELLINGS = (
    dict.fromkeys(["y", "true", "+", *_TICKS], YES)
    | dict.fromkeys(["n", "false", "\u2715", "\u2716", "\u2717", "\u2718", "\u274c", "\u2610"], NO)
    | dict.fromkeys(_UNKNOWN)
)
_WORD_BREAK = re.compile(r"[,;|]|\.$")
_MOST_COMPARED = 200
"""A column with more words than this is not searched for misspellings."""


def attribute_table(
    classes: Sequence[str],
    names: Sequence[str | None] | None,
    values: ArrayLike,
    origin: str,
    notes: Sequence[str] = (),
) -> AttributeTable:
    """The table, once it is known to be usable."""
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
    distinct = column_names([name or "" for name in names])
    return AttributeTable(tuple(classes), tuple(distinct), matrix, tuple(notes))


def known_values(cells: pl.DataFrame) -> pl.DataFrame:
    """Cells of text in lower case, with one spelling for yes, one for no, and null for unknown."""
    # U+FE0F asks for a tick's emoji form.
    lower = cells.select(pl.all().str.to_lowercase().str.strip_chars_end("\ufe0f"))
    ticked = any(lower.select(pl.all().is_in(_TICKS).any()).row(0))
    cell = pl.all().replace(_SPELLINGS)
    cross = pl.when((cell == YES).any() | ticked).then(pl.lit(NO)).otherwise(pl.lit(YES))
    return lower.select(pl.when(cell.is_in(_CROSSES)).then(cross).otherwise(cell).name.keep())


def holds_numbers(known: pl.DataFrame) -> BoolArray:
    """(rows, columns) whether each of these `known_values` is a number, a yes or a no."""
    cells = pl.concat(known.get_columns())
    numbers = is_number(cells) | cells.is_in([YES, NO]).fill_null(False)
    return numbers.to_numpy().reshape(known.width, -1).T


def to_numbers(known: pl.DataFrame, place: Place, largest: float = 0) -> FloatArray:
    """(rows, columns) numbers from `known_values`, NaN where unknown.

    No is 0. Yes is 1 or, among other numbers, the top of its column's scale: the largest of them,
    or `largest`.
    """
    numbers = as_numbers(known.select(pl.all().replace({YES: "0", NO: "0"})), place)
    tops = np.fmax.reduce(numbers, initial=max(1.0, largest))
    return np.where(known.select(pl.all().eq_missing(YES)).to_numpy(), tops, numbers)


def encode(
    cells: pl.DataFrame, place: Place, origin: str
) -> tuple[list[str], FloatArray, list[str]]:
    """Attribute names, (rows, attributes) values and notes, from a frame of text.

    A column of words becomes a 0 or 1 attribute for each word, named as in CUB: `colour::red`.
    """
    notes: list[str] = []
    known = known_values(cells)
    filled = known.select(pl.all().is_not_null()).to_numpy()
    plain = (holds_numbers(known) == filled).all(axis=0)
    columns: dict[str, FloatArray] = {}
    words: dict[str, list[set[str]]] = {}
    for position in np.flatnonzero(~plain).tolist():
        column = _respelled(known[:, position], notes)
        known.replace_column(position, column)
        answers = column.is_in([YES, NO]).sum()
        if is_measured(column):
            columns[column.name] = read_measurements(column, place, notes)
        # A stray word among numbers is a slip, which `to_numbers` names; among yes and no, a value.
        elif answers < column.count() and is_number(column).sum() <= column.count() / 2:
            texts = cells[:, position].zip_with(column.is_not_null(), column)
            words[column.name] = [_words(text) for text in texts]

    if numeric := [name for name in known.columns if name not in columns and name not in words]:
        columns |= zip(numeric, to_numbers(known[numeric], place).T, strict=True)
        notes += _read_answers(cells[numeric], known[numeric], columns)
    attributes: dict[str, FloatArray] = {}
    for name in cells.columns:
        if name in columns:
            attributes[name] = columns[name]
            continue
        counts = Counter(word for row in words[name] for word in row)
        check_count(len(attributes) + len(counts), MAX_ATTRIBUTES, "attributes", origin)
        for word in sorted(counts):
            has_word = [float(word in row) if row else np.nan for row in words[name]]
            attributes[f"{name}::{word}"] = np.array(has_word)
        notes += _likely_misspellings(name, counts)
    if words:
        notes.append(f"Each word in {listed(words)} is an attribute of its own.")
    values = np.array([*attributes.values()]).reshape(len(attributes), cells.height).T
    return list(attributes), values, notes


def _respelled(column: pl.Series, notes: list[str]) -> pl.Series:
    """A column that is mostly yes and no, with misspellings of those mended."""
    is_answer = column.is_in([YES, NO])
    if is_answer.sum() <= column.count() / 2:
        return column
    answers = {YES: YES, NO: NO, "true": YES, "false": NO}
    for word in column.filter(~is_answer).unique(maintain_order=True).head(_MOST_COMPARED):
        if close := get_close_matches(word, answers, n=1, cutoff=0.66):
            column = column.replace(word, answers[close[0]])
            notes.append(f"Read {quoted(word)} in {quoted(column.name)} as {answers[close[0]]}.")
    return column


def _read_answers(
    cells: pl.DataFrame, known: pl.DataFrame, columns: dict[str, FloatArray]
) -> Iterator[str]:
    """Make a blank a no in those of `columns` that only say yes, and tell how yes was read."""
    says_yes = pl.all() == YES
    some, only = (known.select(test).row(0) for test in (says_yes.any(), says_yes.all()))
    marked, scaled = [], []
    for column, some_yes, only_yes in zip(cells, some, only, strict=True):
        if not some_yes:
            continue
        values, blank = columns[column.name], column.is_in(_DASHES).fill_null(True).to_numpy()
        if only_yes and blank.any():
            values[blank] = 0
            marked.append(column.name)
        elif np.nanmax(values) > 1:
            scaled.append(column.name)
    if marked:
        yield f"Only a yes is marked in {listed(marked)}, so a blank there is read as no."
    if scaled:
        yield f"Among the numbers of {listed(scaled)}, a yes is read as the largest of them."


def _words(cell: str | None) -> set[str]:
    return {*map(folded, _WORD_BREAK.split(cell or ""))} - {""}


def _likely_misspellings(column: str, counts: Counter[str]) -> Iterator[str]:
    """Notes on words that occur once and are close to a commoner one. They may be meant."""
    if len(counts) > _MOST_COMPARED:
        return
    common = [word for word, count in counts.items() if count > 1]
    for word in sorted(counts.keys() - common):
        for close in get_close_matches(word, common, n=1, cutoff=0.8):
            yield f"{quoted(word)} in {quoted(column)} may be a misspelling of {quoted(close)}."
