"""A table of any format, with its header found and its rows numbered as the user sees them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import counted, listed, quoted
from anyshot.sources.tables.cells import as_text
from anyshot.sources.tables.frames import as_frame
from anyshot.sources.tables.grids import delimited_grids, sheet_grid
from anyshot.sources.tables.headers import ROW, column_names, header_key, is_known_header, unnamed
from anyshot.sources.tables.json_tables import json_frames
from anyshot.sources.tables.parquet import parquet_frames

_DELIMITED = (".csv", ".tsv", ".tab", ".txt")
_SHEETS = (".xlsx", ".xlsm")
_JSON = (".jsonl", ".ndjson", ".json")
_PARQUET = (".parquet", ".pq")
TABLE_SUFFIXES = (*_DELIMITED, *_SHEETS, *_JSON, *_PARQUET)
STREAMED_SUFFIXES = (*_DELIMITED, *_JSON, *_PARQUET)

_HEADER_SEARCH_ROWS = 20


@dataclass(frozen=True)
class Table:
    name: str
    frame: pl.DataFrame
    rows: pl.Series
    """The number of each row in its file."""
    header: "Table | None" = None
    """The row that was taken for the header, as data, if the format leaves that in doubt."""
    notes: tuple[str, ...] = ()

    def place(self, row: int) -> str:
        return f"{self.name}, row {self.rows[row]}"

    def text(self, column: str) -> pl.Series:
        return as_text(self.frame[column])

    def find(self, *names: str | None) -> str | None:
        """The column that goes by the earliest of these names, whatever its case and padding."""
        for name in filter(None, names):
            if name in self.frame.columns:
                return name
            if header_key(name) in self._by_key:
                return self._by_key[header_key(name)]
        return None

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {header_key(column): column for column in reversed(self.frame.columns)}

    def require(self, name: str) -> str:
        if column := self.find(name):
            return column
        raise AnyshotError(f"{self.name} has no column {quoted(name)}. {self.column_list()}")

    def column_list(self) -> str:
        names = listed(self.frame.columns, 12)
        return f"Its columns are {names}." if names else "It has no columns."

    def is_unnamed(self, column: str) -> bool:
        """Whether the column had no header, like the row numbers that pandas and R write."""
        position = self.frame.get_column_index(column)
        return column in (unnamed(position), f"Unnamed: {position}")

    def headless(self) -> "Table":
        """The table whose header turns out to be its first row."""
        if self.header is None:
            return self
        frame = pl.concat([self.header.frame, self.frame])
        frame.columns = [unnamed(position) for position in range(frame.width)]
        return replace(
            self, frame=frame, rows=pl.concat([self.header.rows, self.rows]), header=None
        )


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure to open `path`, or a file under it, into a plain message."""
    try:
        yield
    except FileNotFoundError as error:
        raise AnyshotError(f"{error.filename or path} does not exist.") from None
    except OSError as error:
        raise AnyshotError(
            f"Cannot read {error.filename or path}: {error.strerror or error}."
        ) from error


def read_table(data: Any, name: str = "The table") -> Table:
    """A table from a file, or from a data frame, whose rows are counted from 0."""
    if isinstance(data, str | PathLike):
        path = Path(data)
        with reading(path):
            return to_table(path, parse_table(path))
    frame = as_frame(data)
    return Table(name, frame, pl.int_range(frame.height, eager=True))


def parse_table(path: Path) -> pl.DataFrame:
    """The slow half of reading a file: its cells, after a column of row numbers."""
    return next(parse_parts(path, None), pl.DataFrame(schema={ROW: pl.Int64}))


def parse_parts(path: Path, size: int | None) -> Iterator[pl.DataFrame]:
    """What `parse_table` gives, `size` rows at a time. A sheet comes whole."""
    suffix = path.suffix.lower()
    if suffix in (".xls", ".xlsb", ".ods", ".numbers"):
        raise AnyshotError(f"Cannot read {suffix} files. Save {path.name} as .xlsx or .csv.")
    if suffix in _SHEETS:
        yield sheet_grid(path)
    elif suffix in _JSON:
        yield from json_frames(path, size)
    elif suffix in _PARQUET:
        yield from parquet_frames(path, size)
    else:
        yield from delimited_grids(path, size)


def is_grid(path: Path) -> bool:
    """Whether the header of a file is only one of its rows."""
    return path.suffix.lower() not in _JSON + _PARQUET


def to_table(path: Path, parsed: pl.DataFrame) -> Table:
    """The quick half of reading a file: finding its header."""
    rows, cells = parsed[ROW], parsed.drop(ROW)
    if cells.is_empty():
        raise AnyshotError(f"{path.name} is empty.")
    if not is_grid(path):
        cells.columns = column_names(cells.columns)
        return Table(path.name, cells, rows)

    start = header_row(parsed)
    grid = parsed[start:]
    table = under_header(
        path.name, grid.select(column.name for column in grid if column.null_count() < grid.height)
    )
    notes = [f"Skipped {counted(start, 'row')} above the header of {path.name}."] if start else []
    if _ends_with_totals(table.frame):
        notes.append(f"Skipped the totals in row {table.rows[-1]} of {path.name}.")
        table = replace(table, frame=table.frame[:-1], rows=table.rows[:-1])
    return replace(table, notes=tuple(notes))


def under_header(name: str, grid: pl.DataFrame) -> Table:
    """The table of a grid whose first row is its header."""
    rows, cells = grid[ROW], grid.drop(ROW)
    header = [(cell or "").strip() for cell in cells.row(0)]
    _check_overflow(name, header, cells, rows)
    cells.columns = column_names(header)
    # Files that were joined end to end repeat their header.
    differs = pl.any_horizontal(pl.all().ne_missing(pl.all().first()))
    repeats = cells.width > 1 and any(map(is_known_header, header))
    body = cells.select(differs if repeats else pl.int_range(pl.len()) > 0).to_series()
    return Table(name, cells.filter(body), rows.filter(body), Table(name, cells[:1], rows[:1]))


def _ends_with_totals(cells: pl.DataFrame) -> bool:
    """Whether the last row is called a total and is one, since a class may be called so too."""
    if cells.height < 3 or not {"total", "totals", "sum"} & {
        *map(header_key, filter(None, cells.row(-1)))
    }:
        return False
    number = pl.all().str.replace(",", ".").cast(pl.Float64, strict=False)
    is_sum = (number.sum() - 2 * number.last()).abs() < 1e-6 * number.last().abs()
    return any(cells.select(is_sum).row(0))


def header_row(grid: pl.DataFrame) -> int:
    """The position of the header, below any title or remarks."""
    preview, numbers = grid.drop(ROW).head(_HEADER_SEARCH_ROWS + 100).rows(), grid[ROW]
    rows = [[cell for cell in row if cell and cell.strip()] for row in preview]
    sizes = sorted(map(len, rows))
    usual = sizes[len(sizes) // 2]
    # The corner above a column of row names may be blank.
    full = [
        position
        for position, row in enumerate(rows[:_HEADER_SEARCH_ROWS])
        if len(row) >= usual
        or (len(row) == usual - 1 and not preview[position][0] and usual > 2)
        or (len(row) > 1 and any(map(is_known_header, row)))
        or (len(row) == 1 and is_known_header(row[0]) and position == 0)
    ]
    for position in full:
        known = sum(map(is_known_header, rows[position]))
        lines_above = 1 + "".join(rows[position - 1]).count("\n")
        below_title = position == full[0] or numbers[position] > numbers[position - 1] + lines_above
        if known > 1 or (known and (below_title or len(rows[position]) > len(rows[full[0]]))):
            return position
    return full[0] if full else 0


def _check_overflow(name: str, header: list[str], cells: pl.DataFrame, rows: pl.Series) -> None:
    """Refuse cells beyond the header's end, the mark of a separator inside unquoted text."""
    width = max(position for position, cell in enumerate(header) if cell) + 1
    if width < cells.width:
        extra = cells[:, width:].select(pl.any_horizontal(pl.all().str.strip_chars() != ""))
        if len(wrong := extra.to_series().arg_true()):
            raise AnyshotError(
                f"{name}, row {rows[wrong[0]]}: there are more cells than the header's {width}. "
                "Name every column, and put quotes around text that holds the separator."
            )
