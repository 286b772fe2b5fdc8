"""One sheet of a workbook as a grid of cells."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError, iterparse
from zipfile import ZipFile, is_zipfile

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import listed, option, quoted
from anyshot.sources.file_trees import ARCHIVE_ERRORS, open_archive
from anyshot.sources.limits import MAX_SHEET_CELLS, check_count, check_text_expansion
from anyshot.sources.samples import SourceOptions
from anyshot.sources.tables.cells import cell_text
from anyshot.sources.tables.grids import as_grid
from anyshot.sources.tables.headers import header_key

_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


def read_sheet(
    path: Path, options: SourceOptions | None, wanted: Collection[str]
) -> tuple[pl.DataFrame, str, list[str]]:
    """A sheet's rows that are not blank, its name, and the names of the others that hold cells.

    It is the sheet with the most of the `wanted` headers. A source, which has `options`, can name
    its sheet, and must where the largest is another.
    """
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

    try:
        _check_size(path)
        with CalamineWorkbook.from_path(path) as book:
            given = options and options.sheet
            merged = path.suffix.lower() != ".ods"
            sheets = {
                found.name: book.get_sheet_by_name(found.name, load_merged_cells=merged)
                for found in book.sheets_metadata
                if found.visible == SheetVisibleEnum.Visible or found.name == given
            }
            sheets = {name: sheet for name, sheet in sheets.items() if sheet.height}
            if not sheets:
                raise AnyshotError(f"{path.name} is empty.")
            name = _chosen(sheets, path.name, options, wanted)
            rows = [[*map(cell_text, row)] for row in sheets[name].to_python(skip_empty_area=False)]
            _fill_down(rows, sheets[name].merged_cell_ranges if merged else [])
    except (CalamineError, *ARCHIVE_ERRORS) as error:
        if isinstance(error, PasswordError) or _ENCRYPTED in path.read_bytes():
            raise AnyshotError(
                f"{path.name} is locked with a password. Save a copy without one."
            ) from None
        raise AnyshotError(
            f"{path.name} is damaged, or not really {path.suffix}. Open it and save it as .xlsx."
        ) from None
    grid = as_grid((number, row) for number, row in enumerate(rows, 1) if "".join(row).strip())
    return grid, name, [other for other in sheets if other != name]


def _chosen(
    sheets: dict[str, Any], book: str, options: SourceOptions | None, wanted: Collection[str]
) -> str:
    by_key = {header_key(name): name for name in sheets}
    if options and options.sheet:
        if header_key(options.sheet) not in by_key:
            raise AnyshotError(
                f"{book} has no sheet {quoted(options.sheet)}, but {listed(sheets)}."
            )
        return options.sheet if options.sheet in sheets else by_key[header_key(options.sheet)]
    if options and options.usual.sheet in sheets:
        return str(options.usual.sheet)
    named = {*map(header_key, options.named() if options else ())}
    found, sizes = {}, {name: sheet.height * sheet.width for name, sheet in sheets.items()}
    for name, sheet in sheets.items():
        cells = {header_key(cell_text(cell)) for row in sheet.to_python(nrows=20) for cell in row}
        found[name] = len(cells & (named or {*wanted}))
    best = max(sheets, key=lambda name: (found[name], sizes[name]))
    for other in sheets.keys() - {best} if options else ():
        clear = found[other] < found[best] and (named or sizes[other] < sizes[best])
        if not clear and (found[other] or 3 * sizes[other] > sizes[best]):
            raise AnyshotError(
                f"It is not clear which sheet of {book} holds the samples: {listed(sheets, 12)}. "
                f"Name it with {option('sheet')}."
            )
    return best


def _fill_down(rows: list[list[str]], merged: list[Any]) -> None:
    """Copy a cell that is merged down a column, like a label for several samples, to each row."""
    for (top, column), (bottom, last_column) in merged:
        if column == last_column and top < len(rows) and column < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[column] = rows[top][column]


def _check_size(path: Path) -> None:
    """A sheet is loaded as a full rectangle, with a copy of a shared text in each of its cells."""
    if is_zipfile(path) and path.suffix.lower() != ".xls":
        with open_archive(path) as archive, suppress(ParseError):
            measure = _measure_ods if "content.xml" in archive.namelist() else _measure_xlsx
            for cells, characters in measure(archive):
                check_count(cells, MAX_SHEET_CELLS, "cells in a sheet", path.name)
                check_text_expansion(characters, path)


def _measure_xlsx(archive: ZipFile) -> Iterator[tuple[int, int]]:
    """The cells of a sheet and the characters of the workbook, growing as more is seen."""
    shared = b"".join(archive.read(n) for n in archive.namelist() if n == "xl/sharedStrings.xml")
    lengths, characters = dict(enumerate(map(len, shared.split(b"<si>")[1:]))), 0
    for name in archive.namelist():
        rows = columns = 0
        with archive.open(name) as stream:
            chunk = b""
            while name.startswith("xl/worksheets/") and (more := stream.read(1 << 24)):
                # With the end of the last chunk, which may have cut a tag in two.
                chunk = chunk[-1000:] + more
                cells = re.findall(rb' r="([A-Z]{1,3})(\d{1,9})"[^>/]*>', chunk)
                for letters in {letters for letters, _ in cells}:
                    number = sum((c - 64) * 26**i for i, c in enumerate(reversed(letters)))
                    columns = max(columns, number)
                rows = max([rows, *map(int, {digits for _, digits in cells})])
                uses = re.findall(rb't="s"[^>]*><v>(\d{1,9})<', chunk)
                characters += sum(lengths.get(int(use), 0) for use in uses)
                yield rows * columns, characters


def _measure_ods(archive: ZipFile) -> Iterator[tuple[int, int]]:
    """As `_measure_xlsx`. A row or a cell may say that it is repeated, and blank ones do."""
    rows = columns = characters = 0
    for _, element in iterparse(archive.open("content.xml")):
        if element.tag == _ODS + "table":
            rows = columns = 0
        elif element.tag == _ODS + "table-row":
            rows += (copies := int(element.get(_ODS + "number-rows-repeated", 1)))
            column = 0
            for cell in element:
                column += (times := int(cell.get(_ODS + "number-columns-repeated", 1)))
                if len(cell) or any(key.endswith("value-type") for key in cell.attrib):
                    columns = max(columns, column)
                    characters += copies * times * sum(map(len, cell.itertext()))
                    yield rows * columns, characters
            element.clear()
