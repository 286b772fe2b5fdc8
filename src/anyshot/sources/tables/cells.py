"""The cells of a table as text, ids and numbers, whatever the machine's locale."""

import json
from collections.abc import Callable, Sequence
from datetime import datetime, time
from typing import Any

import numpy as np
import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import option, quoted
from anyshot.numerics.arrays import is_missing

Place = Callable[[int], str]
"""How a message names a row, such as "labels.csv, row 14"."""

_EXPONENT = r"([eE][+-]?[0-9]+)?$"
_WITH_POINT = r"^[+-]?([1-9][0-9]{0,2}(,[0-9]{3})+|[0-9]*)(\.[0-9]*)?" + _EXPONENT
_WITH_COMMA = r"^[+-]?([1-9][0-9]{0,2}(\.[0-9]{3})+|[0-9]*)(,[0-9]*)?" + _EXPONENT

# A spreadsheet runs text that starts like this, unless an apostrophe comes first. Text that
# already has apostrophes there gets one more, so that removing one always restores it.
_FORMULA = r"'*\s*[=+\-@\t\r]"
_PLAIN_NUMBER = r"^[+-][0-9]+(\.[0-9]+)?" + _EXPONENT


def defuse(text: pl.Expr) -> pl.Expr:
    """Text as it is written to CSV, so that a spreadsheet cannot take it for a formula."""
    risky = text.str.contains(f"^{_FORMULA}") & ~text.str.contains(_PLAIN_NUMBER)
    return pl.when(risky).then(text.str.replace("^", "'")).otherwise(text)


def restore(text: pl.Expr) -> pl.Expr:
    """The inverse of `defuse`."""
    return text.str.replace(f"^'({_FORMULA})", "${1}")


def cell_text(value: object) -> str:
    """One value as a person would have typed it."""
    match value:
        case str():
            return value
        case _ if is_missing(value):
            return ""
        case bool():
            return str(value).lower()
        case float() if value.is_integer() and abs(value) < 1e18:
            return str(int(value))
        case datetime() if value.time() == time():
            return str(value.date())
        case list() | dict():
            return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def as_text(column: pl.Series) -> pl.Series:
    """A column as text without padding, null where blank. Whole floats lose their ".0"."""
    if column.dtype.is_float() or column.dtype.is_nested() or column.dtype == pl.Duration:
        column = pl.Series(column.name, map(cell_text, column.to_list()), pl.String)
    return column.cast(pl.String).str.strip_chars().replace("", None)


def column_of(name: str, values: Sequence[Any]) -> pl.Series:
    """Python values as a column: of their own type if they share one, else of text."""
    values = [value.tolist() if hasattr(value, "tolist") else value for value in values]
    kinds = {type(value) for value in values} - {type(None)}
    try:
        if kinds and kinds <= {list, tuple}:
            first = next((value[0] for value in values if value), None)
            return pl.Series(name, values, pl.List(str if isinstance(first, str) else float))
        if kinds == {int, float}:
            return pl.Series(name, values, pl.Float64)
        if len(kinds) == 1 and kinds != {dict}:
            column = pl.Series(name, values)
            if column.dtype != pl.Object:
                return column
    except (TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
        pass  # Such as mixed lists, or integers beyond 64 bits, which text holds exactly.
    texts = [cell_text(value).encode(errors="replace").decode() or None for value in values]
    return pl.Series(name, texts, pl.String)


def common_type(types: set[pl.DataType]) -> pl.DataType:
    if len(types) == 1:
        return next(iter(types))
    return pl.Float64() if types and all(kind.is_numeric() for kind in types) else pl.String()


def as_type(part: pl.DataFrame, name: str, kind: pl.DataType | None) -> pl.Series:
    """A column of a part as that of the whole, whose parts may each have types of their own."""
    column = part.get_column(name, default=None)
    if column is None or not column.count():
        return pl.Series(name, dtype=kind).extend_constant(None, part.height)
    if kind is None or column.dtype == kind:
        return column
    return as_text(column) if kind == pl.String else column.cast(kind)


def may_repeat(column: pl.Series) -> pl.Series:
    """A mask that holds every repeated value and hardly any other, several times quicker."""
    hashes = column.hash()
    ordered = np.sort(hashes.to_numpy())
    return hashes.is_in(pl.Series(ordered[1:][ordered[1:] == ordered[:-1]]).implode())


def check_ids(ids: pl.Series, place: Place) -> None:
    """Refuse an id that is blank or repeated."""
    if ids.has_nulls():
        row = ids.is_null().arg_true()[0]
        raise AnyshotError(f"{place(row)}: the id is blank. Give every row an id of its own.")
    if ids.filter(may_repeat(ids)).is_duplicated().any():
        row = (~ids.is_first_distinct()).arg_true()[0]
        first = place((ids == ids[row]).arg_true()[0]).rpartition(", ")[2]
        raise AnyshotError(
            f"{place(row)}: the id {quoted(ids[row])} is already in {first}. "
            f"Give every row an id of its own, or choose another {option('id_column')}."
        )


def _readings(cells: pl.Series) -> pl.DataFrame:
    """Each cell as a number if the decimal mark is a `point`, and if it is a `comma`."""
    cell = pl.col("cell")
    bare = cell.str.replace(r"^[$€£]\s*|\s*[%$€£]$", "").str.replace("\u2212", "-")
    bare = bare.str.replace_all(r"([0-9])[\s'\u2019]([0-9]{3})", "${1}${2}")
    scale = pl.when(cell.str.ends_with("%")).then(100.0).otherwise(1.0)
    point = cell.str.replace_all(",", "", literal=True)
    comma = cell.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
    return (
        pl.DataFrame({"cell": cells})
        .select(cell=bare, scale=scale)
        .select(
            point=pl.when(cell.str.contains(_WITH_POINT)).then(point.cast(float, strict=False))
            / pl.col("scale"),
            comma=pl.when(cell.str.contains(_WITH_COMMA)).then(comma.cast(float, strict=False))
            / pl.col("scale"),
        )
    )


def is_number(cells: pl.Series) -> pl.Series:
    """Whether each cell of text is a number, with either decimal mark."""
    readings = _readings(cells)
    return readings["point"].is_not_null() | readings["comma"].is_not_null()


def as_numbers(frame: pl.DataFrame, place: Place) -> np.ndarray[Any, np.dtype[np.float64]]:
    """(rows, columns) numbers, NaN where blank.

    The cells that can be read only one way decide whether "1,234" has a decimal comma.
    """
    plain = frame.select(pl.all().cast(pl.Float64, strict=False))
    if plain.null_count().equals(frame.null_count()):
        return plain.to_numpy(order="c")
    cells = pl.concat([as_text(column) for column in frame])
    readings = _readings(cells)
    point, comma = readings["point"], readings["comma"]
    uses_point = (point.is_not_null() & comma.is_null()).any()
    uses_comma = (comma.is_not_null() & point.is_null()).any()

    def refuse(wrong: pl.Series, why: str) -> None:
        if wrong.any():
            index = wrong.arg_true()[0]
            column, row = divmod(index, frame.height)
            where = f"{quoted(cells[index])} in the column {quoted(frame.columns[column])}"
            raise AnyshotError(f"{place(row)}: {where} {why}")

    refuse(cells.is_not_null() & point.is_null() & comma.is_null(), "is not a number.")
    if uses_point == uses_comma:
        doubtful = (point != comma) & (cells.str.contains(",") | uses_comma)
        refuse(doubtful, "could hold decimals or thousands. Write it without a thousands mark.")
    first, second = (comma, point) if uses_comma else (point, comma)
    return np.ascontiguousarray(first.fill_null(second).to_numpy().reshape(frame.width, -1).T)
