"""Tables for other tools, in which users' text stays text and reads back unchanged."""

import sys
from collections.abc import Callable, Iterable
from io import BytesIO
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from anyshot.cache.atomic import atomic_write
from anyshot.errors import AnyshotError
from anyshot.messages import quoted
from anyshot.sources.tables.cells import as_text, defuse
from anyshot.sources.tables.label_sets import SEPARATOR

TABLE_FORMATS = ("csv", "tsv", "xlsx", "parquet", "jsonl")

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_576, 16_384, 32_767
_LABEL_COLUMNS = ("label", "predicted", "likely")
"""Their lists of classes are written as "a|b"."""
_EXACT_IN_SHEET = 10**15

Dress = Callable[[Any, Any], None]
"""Adds to an XlsxWriter workbook and its sheet, before the cells are written."""


def write_table(
    table: pl.DataFrame | Iterable[pl.DataFrame],
    path: str | PathLike[str] | None = None,
    *,
    json: bool = False,
    dress: Dress | None = None,
) -> None:
    """Write a file whole or not at all, or with no path, CSV or `json` lines to standard output.

    The table may come in parts with the same columns, of which one at a time is in memory.
    """
    parts = [table] if isinstance(table, pl.DataFrame) else table
    if path is None:
        if sys.stdout.isatty():
            harmless = pl.col(pl.String).str.replace_all(r"[\p{Cc}&&[^\n\t]]", "\ufffd")
            parts = (part.with_columns(harmless) for part in parts)
        sys.stdout.flush()
        # Bytes, so that neither the locale nor the system's line ends change the table.
        _write(parts, "jsonl" if json else "csv", sys.stdout.buffer)
        return
    suffix = Path(path).suffix.lower().removeprefix(".")
    format = _known_format("jsonl" if suffix == "ndjson" else suffix)
    try:
        with atomic_write(Path(path)) as stream:
            _write(parts, format, stream, dress)
    except OSError as error:
        raise AnyshotError(f"Cannot write {path}: {error.strerror or error}.") from error


def table_bytes(frame: pl.DataFrame, format: str) -> bytes:
    """The content of a file in one of `TABLE_FORMATS`."""
    stream = BytesIO()
    _write([frame], _known_format(format), stream)
    return stream.getvalue()


def _write(
    parts: Iterable[pl.DataFrame], format: str, stream: BinaryIO, dress: Dress | None = None
) -> None:
    if format == "parquet":
        _write_parquet(parts, stream)
    elif format == "xlsx":
        _write_sheet(map(_flat, parts), stream, dress)
    else:
        for number, part in enumerate(parts):
            stream.write(_lines(part, format, header=not number).encode())
            stream.flush()


def _lines(frame: pl.DataFrame, format: str, header: bool) -> str:
    if format == "jsonl":
        return frame.drop(pl.selectors.binary()).write_ndjson()
    cells = _flat(frame).with_columns(defuse(pl.col(pl.String)))
    names = pl.DataFrame({"name": cells.columns}, {"name": pl.String})
    cells.columns = names.select(defuse(pl.col("name"))).to_series().to_list()
    return cells.write_csv(include_header=header, separator="\t" if format == "tsv" else ",")


def _write_parquet(parts: Iterable[pl.DataFrame], stream: BinaryIO) -> None:
    """By PyArrow, which can append, and which passes on a full disk as the `OSError` that it is."""
    from pyarrow.parquet import ParquetWriter

    tables = (part.to_arrow() for part in parts)
    first = next(tables)
    with ParquetWriter(stream, first.schema, compression="zstd") as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def _known_format(format: str) -> str:
    if format not in TABLE_FORMATS:
        endings = ", ".join(f".{known}" for known in TABLE_FORMATS)
        raise AnyshotError(f"Cannot write a table as {quoted('.' + format)}. Use one of {endings}.")
    return format


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with only numbers, booleans and text. Raw bytes have no place in a cell."""
    columns = []
    for column in frame.drop(pl.selectors.binary()):
        if column.name in _LABEL_COLUMNS and column.dtype == pl.List(pl.String):
            column = column.list.join(SEPARATOR).replace("", None)
        elif column.dtype.is_nested() or column.dtype == pl.Duration:
            column = as_text(column)
        elif not column.dtype.is_numeric() and column.dtype != pl.Boolean:
            column = column.cast(pl.String)
        columns.append(column)
    return pl.DataFrame(columns)


def _write_sheet(parts: Iterable[pl.DataFrame], stream: BinaryIO, dress: Dress | None) -> None:
    from xlsxwriter.exceptions import FileCreateError

    # Zipped in memory: a zip that fails half-way tries to write again when it is collected.
    try:
        _fill_sheet(parts, content := BytesIO(), dress)
    except FileCreateError as error:
        raise error.args[0] from None
    stream.write(content.getbuffer())


def _fill_sheet(parts: Iterable[pl.DataFrame], stream: BinaryIO, dress: Dress | None) -> None:
    from xlsxwriter import Workbook

    with Workbook(stream, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        if dress:
            dress(book, sheet)
        start = 1
        for frame in parts:
            if start + frame.height > _SHEET_ROWS or frame.width > _SHEET_COLUMNS:
                raise AnyshotError(
                    "The table is too large for an .xlsx file. Write .csv or .parquet."
                )
            if start == 1:
                for column, name in enumerate(frame.columns):
                    sheet.write_string(0, column, name, bold)
            _write_rows(frame, sheet, start)
            start += frame.height


def _write_rows(frame: pl.DataFrame, sheet: Any, start: int) -> None:
    # A sheet's numbers are doubles: a float32 goes through its shortest decimal to shed its noise.
    frame = frame.with_columns(pl.col(pl.Float32).cast(pl.String).cast(pl.Float64))
    for row, values in enumerate(frame.fill_nan(None).iter_rows(), start):
        for column, value in enumerate(values):
            if isinstance(value, str) and len(value.encode("utf-16-le")) > 2 * _CELL_CHARACTERS:
                raise AnyshotError(
                    f"Row {row + 1} has a text too long for an .xlsx cell "
                    f"({_CELL_CHARACTERS:,} characters, where an emoji is two). "
                    "Write .csv or .parquet."
                )
            if isinstance(value, str) or (isinstance(value, int) and abs(value) >= _EXACT_IN_SHEET):
                sheet.write_string(row, column, str(value))
            elif value is not None:
                sheet.write(row, column, value)
