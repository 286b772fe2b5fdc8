"""Delimited text as grids of cells, before anything is known of their header."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.sources.tables.cells import restore
from anyshot.sources.tables.headers import ROW, is_known_header
from anyshot.sources.tables.text_files import TextFile

Grids = Callable[[], Iterator[pl.DataFrame]]
"""Parses a file from its start, in parts: cells of text after a column of row numbers."""

_NO_SEPARATOR = "\x1f"
_PREVIEW_ROWS = 200
_BATCH_ROWS = 5000

_T = TypeVar("_T")


def in_runs(items: Iterator[_T], size: int | None) -> Iterator[Iterator[_T]]:
    """Runs of `size` items, by default one of all. Each must be used up before the next."""
    for first in items:
        yield chain([first], islice(items, size and size - 1))


def delimited_grids(text: TextFile, size: int | None, careful: bool = True) -> Grids:
    """The records of a CSV-like file. Being `careful` finds stray quotes and R's NA."""
    separator, quoting = _separator(text), True
    # Tab-separated text is often written with no quoting, so that a quote is only text.
    if separator == "\t" or not text.name.lower().endswith(".csv"):
        try:
            deque(_records(text, separator, quoting, careful), maxlen=0)
        except AnyshotError:
            quoting = False
    return lambda: (
        as_grid(run).with_columns(restore(pl.exclude(ROW)))
        for run in in_runs(_records(text, separator, quoting, careful), size)
    )


def tab_separated(text: TextFile) -> list[list[str]]:
    """The first rows, if tabs split each into the same number of cells."""
    previews = (_preview(text, "\t", quoting) for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE))
    return next((rows for rows in previews if len({*map(len, rows)}) == 1 < len(rows[0])), [])


def _preview(text: TextFile, separator: str, quoting: Any = csv.QUOTE_MINIMAL) -> list[list[str]]:
    csv.field_size_limit(2**31 - 1)
    lines = islice(text, 10 * _PREVIEW_ROWS)
    reader = csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True)
    return [row for row in islice(reader, _PREVIEW_ROWS) if "".join(row).strip()]


def _separator(text: TextFile) -> str:
    """The separator that gives the most rows of one length; none for a single column."""
    best, most = _NO_SEPARATOR, 0.0
    for separator in "\t;|,":
        if not (rows := _preview(text, separator)):
            continue
        widths = Counter(len(row) for row in rows if len(row) > 1)
        agreement = max(widths.values(), default=0) / len(rows)
        # One familiar word may start a sentence, as in "Question, where is my parcel".
        known = max((sum(map(is_known_header, r)) for r in rows[:20] if len(r) > 1), default=0)
        one_column = len(rows[0]) == 1 and (agreement <= 0.5 or is_known_header(rows[0][0]))
        agreement = 0 if one_column and known < 2 else agreement + bool(known)
        if agreement > most:
            best, most = separator, agreement
    return best


def _records(
    text: TextFile, separator: str, quoting: bool, careful: bool
) -> Iterator[tuple[int, list[str]]]:
    """The records that are not blank, each with the line on which it starts."""
    lines: list[str] = []

    def remembered() -> Iterator[str]:
        for line in text:
            lines.append(line)
            yield line

    reader = csv.reader(
        remembered(),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    number, from_r = 1, False
    try:
        for record in reader:
            if len(lines) > 1 and careful and _are_rows(lines, separator, len(record)):
                raise csv.Error
            # R quotes every text, even in the header, and writes a missing value as a bare NA.
            if number == 1:
                from_r = careful and lines[0].count('"') == 2 * len(record) and '"' in lines[0]
            elif from_r and "NA" in record and '"NA"' not in "".join(lines):
                record = ["" if cell == "NA" else cell for cell in record]
            if "".join(record).strip():
                yield number, record
            number = reader.line_num + 1
            lines.clear()
    except csv.Error:
        raise AnyshotError(
            f"{text.name}, row {number}: a quoted cell does not end where it should, and would "
            'swallow the rows below. Close the quote, and write a quote inside a cell twice ("").'
        ) from None


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether each of the lines that a quoted cell spans would be a whole row by itself."""
    if width < 2 or any(line.count(separator) < width - 1 for line in lines if line.strip()):
        return False
    # In prose a comma has a space after it, and a line does not end or start with a short cell.
    mark, raw = re.escape(separator), "".join(lines)
    cell_at_break = rf"(?<!\d){mark}\w[\w -]*\n(?=.)|\n\w[\w -]*{mark}[^\s\d]"
    blank_last = len(lines) > 3 and raw.count(separator + "\n") == len(lines)
    return '""' not in raw and (
        separator == "\t" or blank_last or bool(re.search(cell_at_break, raw))
    )


def as_grid(records: Iterable[tuple[int, list[str]]]) -> pl.DataFrame:
    """The records padded with nulls, after a column of their row numbers."""
    frames, records = [pl.DataFrame(schema={ROW: pl.Int64})], iter(records)
    while batch := list(islice(records, _BATCH_ROWS)):
        numbers, rows = zip(*batch, strict=True)
        width = max(map(len, rows))
        flat = [cell for row in rows for cell in row + [""] * (width - len(row))]
        cells = pl.Series(flat, dtype=pl.String).replace("", None)
        columns = {str(column): cells.gather_every(width, column) for column in range(width)}
        frames.append(pl.DataFrame({ROW: numbers, **columns}))
    return pl.concat(frames, how="diagonal", rechunk=True)
