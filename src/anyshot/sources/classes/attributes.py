"""Class-by-attribute tables, whichever way round they are written."""

from collections.abc import Collection
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import listed, quoted
from anyshot.sources.classes.attribute_values import (
    attribute_table,
    encode,
    holds_numbers,
    known_values,
)
from anyshot.sources.classes.published import is_published, read_published
from anyshot.sources.limits import MAX_ATTRIBUTES, MAX_CLASSES, check_count
from anyshot.sources.names import class_key, class_name, match_classes
from anyshot.sources.samples import AttributeTable
from anyshot.sources.tables.cells import Place, is_number
from anyshot.sources.tables.headers import (
    ATTRIBUTE,
    CLASS,
    DESCRIPTION,
    ID,
    column_names,
    header_key,
)
from anyshot.sources.tables.table import Table, read_table, reading

_NUMBERING = (*ID, "index")
_REMARKS = (*DESCRIPTION, "remarks", "remark", "comments", "comment")


def read_attributes(
    data: Any, classes: Collection[str] = (), names: Collection[str] = ()
) -> AttributeTable:
    """The attributes in a table, a data frame, or a folder in the AwA, CUB or xlsa17 layout.

    Given the `classes` already known, it spells their rows as they are spelled, and knows a table
    with classes in its columns for certain. A column that has one of the attribute `names` already
    known is never taken for remarks.
    """
    if isinstance(data, AttributeTable):
        attributes = data
    elif isinstance(data, str | PathLike) and is_published(Path(data)):
        with reading(Path(data)):
            attributes = read_published(Path(data))
    else:
        attributes = _from_table(read_table(data, "The attribute table"), classes, names)
    spellings = match_classes(attributes.classes, classes)
    spelled = tuple(spellings.get(name, name) for name in attributes.classes)
    return replace(attributes, classes=spelled)


def _from_table(table: Table, known: Collection[str], kept: Collection[str]) -> AttributeTable:
    if table.frame.is_empty() or table.frame.width < 2:
        raise AnyshotError(
            f"{table.name} needs a row for each class: its name, then a column for each attribute."
        )
    if table.frame.width == 3 and table.find(*CLASS) and table.find(*ATTRIBUTE):
        table = _pivot(table)
    check_count(table.frame.width - 1, MAX_ATTRIBUTES, "attributes", table.name)
    check_count(table.frame.height, MAX_CLASSES, "classes", table.name)

    key = _name_column(table)
    names = table.text(key)
    if names.has_nulls():
        raise AnyshotError(f"{table.place(names.is_null().arg_true()[0])}: {quoted(key)} is blank.")
    _check_distinct(names, table.place)
    others = (name for name in table.frame.columns if name != key and name not in kept)
    ignored = [name for name in others if _is_remark(table, name)]
    cells = pl.DataFrame([table.text(name) for name in table.frame.drop(key, *ignored).columns])
    if not cells.width:
        raise AnyshotError(f"{table.name} has no attributes. {table.column_list()}")
    notes = list(table.notes)
    if ignored:
        notes.append(f"Left out of the attributes: {listed(ignored)}.")

    classes, place = names.to_list(), table.place
    if _has_classes_in_columns(key, classes, cells, known):
        classes, cells = cells.columns, cells.transpose(column_names=column_names(classes))

        def place(row: int) -> str:
            return f"{table.name}, class {quoted(classes[row])}"

        _check_distinct(pl.Series(classes), place)
        notes.append(f"The classes of {table.name} are in its columns.")
    attributes, values, found = encode(cells, place, table.name)
    if np.isnan(values).all() and not set(attributes) <= set(kept):
        raise AnyshotError(f"{table.name} has no attribute values.")
    return attribute_table(
        [*map(class_name, classes)], attributes, values, table.name, notes + found
    )


def _pivot(table: Table) -> Table:
    """A row for each class, from rows of class, attribute and value."""
    key, attribute = str(table.find(*CLASS)), str(table.find(*ATTRIBUTE))
    (value,) = set(table.frame.columns) - {key, attribute}
    cells = pl.DataFrame([table.text(name) for name in (key, attribute, value)])
    if cells[key].is_unique().all():
        return table
    is_first = cells.select(pl.struct(key, attribute)).to_series().is_first_distinct()
    if len(repeats := (~is_first).arg_true()):
        raise AnyshotError(f"{table.place(repeats[0])}: this class already has this attribute.")
    check_count(cells[attribute].n_unique(), MAX_ATTRIBUTES, "attributes", table.name)
    check_count(cells[key].n_unique(), MAX_CLASSES, "classes", table.name)
    frame = cells.pivot(attribute, index=key, values=value)
    return replace(table, frame=frame, rows=table.rows.filter(cells[key].is_first_distinct()))


def _name_column(table: Table) -> str:
    """The column that names the rows. The first may only number them."""
    first, second = table.frame.columns[:2]
    if header_key(first) in (*ATTRIBUTE, "class"):
        return first
    counting = header_key(first) in _NUMBERING or table.is_unnamed(first)
    numbered = counting and is_number(table.text(first)).all()
    worded = not holds_numbers(known_values(table.text(second).to_frame())).any()
    named = table.find(*CLASS)
    if named and (named == first or table.text(named).is_unique().all()):
        return named
    return second if numbered and worded else first


def _is_remark(table: Table, column: str) -> bool:
    """Whether a column numbers the rows or comments on them, by its name and its cells."""
    key = header_key(column)
    if key not in (*_NUMBERING, *_REMARKS):
        return table.is_unnamed(column)
    cells = table.text(column)
    if (
        not cells.count()
        or holds_numbers(known_values(cells.to_frame())).sum() <= cells.count() / 2
    ):
        return True
    return key in _NUMBERING and cells.cast(pl.UInt64, strict=False).drop_nulls().n_unique() == len(
        cells
    )


def _check_distinct(names: pl.Series, place: Place) -> None:
    seen = set()
    for row, name in enumerate(names):
        if (key := class_key(name)) in seen:
            raise AnyshotError(
                f"{place(row)}: {quoted(name)} is listed twice. Keep one of the two."
            )
        seen.add(key)


def _has_classes_in_columns(
    corner: str, row_names: list[str], cells: pl.DataFrame, known: Collection[str]
) -> bool:
    in_rows, in_columns = (len(match_classes(names, known)) for names in (row_names, cells.columns))
    if in_rows != in_columns:
        return in_columns > in_rows
    if header_key(corner) in (*ATTRIBUTE, *CLASS):
        return header_key(corner) in ATTRIBUTE
    # An attribute is all numbers or all words, while a class may have both.
    values = known_values(cells)
    numbers = holds_numbers(values)
    words = values.select(pl.all().is_not_null()).to_numpy() & ~numbers
    mixed_columns, mixed_rows = ((numbers.any(axis) & words.any(axis)).mean() for axis in (0, 1))
    return bool(mixed_columns > 0.5 and mixed_rows == 0)
