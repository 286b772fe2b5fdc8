"""Delimited text and spreadsheets as grids of text, before anything is known of their header."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.sources.file_trees import ARCHIVE_ERRORS, open_archive
from anyshot.sources.limits import MAX_SHEET_CELLS, check_count
from anyshot.sources.tables.cells import cell_text, restore
from anyshot.sources.tables.headers import ROW, is_known_header

_SEPARATORS = "\t;|,"
_NO_SEPARATOR = "\x1f"
_PREVIEW_ROWS = 200
_BATCH_ROWS = 5000

_T = TypeVar("_T")


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file, with plain line ends, and out of any Markdown fence."""
    try:
        with path.open(encoding="utf-8-sig") as stream:
            start = stream.readline()
            if start.startswith("```"):
                start += stream.read()
            fenced = re.fullmatch(r"```\w*(\n.*\n)```\s*", start, re.DOTALL)
            yield from StringIO(fenced[1] if fenced else start)
            yield from stream
    except UnicodeDecodeError:
        raise AnyshotError(
            f'{path.name} is not UTF-8 text. Save it as UTF-8 ("CSV UTF-8" in Excel).'
        ) from None


def read_text(path: Path) -> str:
    return "".join(read_lines(path))


def in_runs(items: Iterator[_T], size: int | None) -> Iterator[Iterator[_T]]:
    """Runs of `size` items, by default one of all. Each must be used up before the next."""
    for first in items:
        yield chain([first], islice(items, size and size - 1))


def delimited_grids(path: Path, size: int | None) -> Iterator[pl.DataFrame]:
    """The records of a CSV-like file, `size` at a time, with the line on which each starts."""
    csv.field_size_limit(max(csv.field_size_limit(), min(path.stat().st_size, 2**31 - 1)))
    preview = "".join(islice(read_lines(path), 10 * _PREVIEW_ROWS))[:2_000_000]
    separator = _separator(preview, prose=path.suffix.lower() == ".txt")
    quotes = True
    # Tab-separated and plain text is often written with no quoting, so a quote is just text.
    if separator == "\t" or path.suffix.lower() != ".csv":
        try:
            deque(_records(path, separator, quotes), maxlen=0)
        except AnyshotError:
            quotes = False
    for records in in_runs(_records(path, separator, quotes), size):
        yield _grid(records).with_columns(restore(pl.exclude(ROW)))


def _separator(text: str, prose: bool) -> str:
    """The separator that gives the most rows of one length; none for a single column.

    In a file that may be `prose`, a separator with a space after it is only punctuation.
    """
    best, most = _NO_SEPARATOR, 0.0
    for separator in _SEPARATORS:
        reader = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True)
        rows = [row for row in islice(reader, _PREVIEW_ROWS) if row]
        if not rows:
            break
        widths = Counter(len(row) for row in rows if len(row) > 1)
        agreement = max(widths.values(), default=0) / len(rows)
        if any(len(row) > 1 and any(map(is_known_header, row)) for row in rows[:20]):
            agreement += 1
        elif len(rows[0]) == 1 and (agreement <= 0.5 or is_known_header(rows[0][0])):
            agreement = 0
        if prose and agreement <= 1 and (agreement < 1 or separator + " " in text):
            agreement = 0
        if agreement > most:
            best, most = separator, agreement
    return best


def _records(path: Path, separator: str, quotes: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        read_lines(path),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for record in reader:
            yield line, record
            line = reader.line_num + 1
    except csv.Error:
        raise AnyshotError(
            f"{path.name}, row {line}: a quoted cell does not end where it should. "
            'Close the quote, and write a quote inside a cell twice ("").'
        ) from None


def sheet_grid(path: Path) -> pl.DataFrame:
    """The first visible sheet that has a familiar header, or else the largest."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    largest: list[list[str]] = []
    try:
        _check_sheet_sizes(path)
        with CalamineWorkbook.from_path(path) as book:
            for sheet in book.sheets_metadata:
                if sheet.visible == SheetVisibleEnum.Visible:
                    found = book.get_sheet_by_name(sheet.name, load_merged_cells=True)
                    cells = found.to_python(skip_empty_area=False)
                    rows = [[cell_text(cell) for cell in row] for row in cells]
                    _fill_down(rows, found.merged_cell_ranges)
                    largest = max(largest, rows, key=len)
                    if any(is_known_header(cell) for row in rows[:20] for cell in row):
                        return _grid(enumerate(rows, 1))
    except (CalamineError, *ARCHIVE_ERRORS):
        raise AnyshotError(f"{path.name} is damaged, or protected by a password.") from None
    return _grid(enumerate(largest, 1))


def _fill_down(
    rows: list[list[str]], merged: list[tuple[tuple[int, int], tuple[int, int]]]
) -> None:
    """Copy a cell that is merged down a column, like a label for several samples, to each row."""
    for (top, column), (bottom, last_column) in merged:
        if column == last_column and top < len(rows) and column < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[column] = rows[top][column]


def _check_sheet_sizes(path: Path) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell can cost gigabytes."""
    with open_archive(path) as archive:
        for name in archive.namelist():
            if not name.startswith("xl/worksheets/"):
                continue
            rows = columns = 0
            with archive.open(name) as stream:
                chunk = b""
                while more := stream.read(1 << 24):
                    # With the end of the last chunk, which may have cut a tag in two.
                    chunk = chunk[-1000:] + more
                    cells = re.findall(rb' r="([A-Z]{1,3})(\d{1,9})"[^>/]*>', chunk)
                    for letters in {letters for letters, _ in cells}:
                        number = sum((c - 64) * 26**i for i, c in enumerate(reversed(letters)))
                        columns = max(columns, number)
                    rows = max([rows, *map(int, {digits for _, digits in cells})])
                    check_count(rows * columns, MAX_SHEET_CELLS, "cells in a sheet", path.name)


def _grid(records: Iterable[tuple[int, list[str]]]) -> pl.DataFrame:
    """The records that are not blank, padded with nulls, after a column of their row numbers."""
    filled = ((number, cells) for number, cells in records if "".join(cells).strip())
    frames = [pl.DataFrame(schema={ROW: pl.Int64})]
    while batch := list(islice(filled, _BATCH_ROWS)):
        numbers, rows = zip(*batch, strict=True)
        width = max(map(len, rows))
        flat = [cell for row in rows for cell in row + [""] * (width - len(row))]
        cells = pl.Series(flat, dtype=pl.String).replace("", None)
        columns = {str(column): cells.gather_every(width, column) for column in range(width)}
        frames.append(pl.DataFrame({ROW: numbers, **columns}))
    return pl.concat(frames, how="diagonal", rechunk=True)
