"""How a project of format 1 read its table, which it did not store.

It did store its samples' fingerprints, so each way to read the table is tried against them.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.progress import silent
from anyshot.sources.images.paths import ImagePlaces
from anyshot.sources.roles import longest_run, numeric_columns
from anyshot.sources.samples import Columns, Source, SourceOptions
from anyshot.sources.table_samples import TableSamples
from anyshot.sources.tables.header_rows import SEARCHED_ROWS
from anyshot.sources.tables.headers import ID, LABEL, is_known_header
from anyshot.sources.tables.table import (
    HEAD_ROWS,
    SHEET_SUFFIXES,
    TABLE_SUFFIXES,
    Table,
    table_parts,
)

_COMPARED_ROWS = 200
_SMALL_BYTES = 5_000_000


def recover(path: Path, options: SourceOptions, fingerprints: pl.Series) -> SourceOptions | None:
    """The options that give these samples or, if the table has changed since, the most of them."""
    best, most = None, 0
    if not path.is_file() or path.suffix.lower() not in TABLE_SUFFIXES:
        return options
    for tried, source in _readings(path, options):
        found, tried = source.samples["fingerprint"], replace(tried, usual=source.chosen)
        # A few rows may agree by chance.
        enough = len(found) >= min(len(fingerprints), _COMPARED_ROWS // 2)
        if enough and found.equals(fingerprints.head(len(found))):
            return tried
        if (known := int(found.is_in(fingerprints.implode()).sum())) > most:
            best, most = tried, known
    return best


def _readings(path: Path, options: SourceOptions) -> Iterator[tuple[SourceOptions, Source]]:
    """The first samples under each choice of sheet, header and columns, the likeliest first."""
    from python_calamine import CalamineError, CalamineWorkbook

    sheets: list[str | None] = [None]
    if path.suffix.lower() in SHEET_SUFFIXES:
        with suppress(CalamineError), CalamineWorkbook.from_path(path) as book:
            sheets = [*book.sheet_names]
    last = SEARCHED_ROWS if path.stat().st_size < _SMALL_BYTES else 1
    for header_row, sheet in product((None, 1, 0, *range(2, last + 1)), sheets):
        rows = replace(options, header_row=header_row, skip_rows=0, usual=Columns(sheet=sheet))
        try:
            table = next(table_parts(path, rows, HEAD_ROWS))
        except AnyshotError:
            continue
        # Only a familiar word made it pass over rows. Other rows above are new samples.
        words = re.split("[,;|]", ",".join(table.frame.columns))
        if (header_row or 0) > 1 and not any(map(is_known_header, words)):
            continue
        for usual in _columns(table, options):
            tried, head = replace(rows, usual=usual), [table.head(_COMPARED_ROWS)]
            with suppress(AnyshotError):
                ((source, _),) = TableSamples(head.copy, tried, ImagePlaces(path), silent)
                yield tried, source


def _columns(table: Table, options: SourceOptions) -> Iterator[Columns]:
    yield Columns()
    taken = {table.find(options.id_column, *ID), table.find(options.label_column, *LABEL)}
    taken |= {table.find("truth", "ground truth"), table.find("label", "class")}
    names = [name for name in table.frame.columns if name not in taken]
    numbers = tuple(numeric_columns(table, names))
    # Without the first, which may be row numbers; and with a "y" that is a measurement.
    all_numbers = tuple(numeric_columns(table, table.frame.columns))
    for vector in (longest_run(numbers), numbers, numbers[1:], all_numbers):
        yield Columns(numbers=vector)
    yield Columns(lists=tuple(names))
    yield from (Columns(texts=(name,)) for name in names[:50])
    yield from (Columns(image=name) for name in names[:50] if name not in numbers)
