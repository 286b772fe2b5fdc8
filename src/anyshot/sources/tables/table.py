"""A table of any format, with its header found and its rows numbered as the user sees them."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import counted, listed, option, quoted
from anyshot.sources.samples import SourceOptions
from anyshot.sources.tables.cells import as_text
from anyshot.sources.tables.frames import as_frame
from anyshot.sources.tables.grids import Grids, delimited_grids, tab_separated
from anyshot.sources.tables.header_rows import SEARCHED_ROWS, extra_rows, header_position, is_header
from anyshot.sources.tables.headers import (
    ATTRIBUTE,
    ID,
    LABEL,
    PATH,
    ROW,
    TEXT,
    column_names,
    header_key,
    unnamed,
)
from anyshot.sources.tables.parquet import parquet_frames
from anyshot.sources.tables.records import json_frames, line_frames, line_pattern
from anyshot.sources.tables.sheets import read_sheet
from anyshot.sources.tables.text_files import File, TextFile

SHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_JSON = (".jsonl", ".ndjson", ".json")
_PARQUET = (".parquet", ".pq")
TABLE_SUFFIXES = (
    ".csv",
    ".tsv",
    ".tab",
    ".txt",
    *SHEET_SUFFIXES,
    *_JSON,
    *_PARQUET,
    ".xlsb",
    ".numbers",
)

HEAD_ROWS = 2_000
"""What a table's columns are and hold is judged from so many rows, whatever its size."""

_USUAL = (*ID, *PATH, *LABEL, *ATTRIBUTE)
_TOTALS = {"total", "totals", "sum", "grandtotal"}


@dataclass(frozen=True)
class Table:
    name: str
    frame: pl.DataFrame
    rows: pl.Series
    """The number of each row in its file."""
    header: "Table | None" = None
    """The row that was taken for the header, as data, if the format leaves that in doubt."""
    notes: tuple[str, ...] = ()
    sheet: str | None = None
    from_text: bool = False
    """Whether numbers too came as text, as they do from a CSV file."""

    def head(self, count: int) -> "Table":
        return replace(self, frame=self.frame.head(count), rows=self.rows.head(count))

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
        # Windows refuses to share a file that Excel has open.
        hint = " Is it open in another program?" * isinstance(error, PermissionError)
        raise AnyshotError(
            f"Cannot read {error.filename or path}: {error.strerror or error}.{hint}"
        ) from error


def read_table(data: Any, name: str = "The table", wanted: Collection[str] = _USUAL) -> Table:
    """A table from a file, or from a data frame, whose rows are counted from 0.

    Of a workbook, the sheet with the most of the `wanted` headers is read.
    """
    if isinstance(data, str | PathLike):
        with reading(path := Path(data)):
            return next(table_parts(path, wanted=wanted))
    frame = as_frame(data)
    return Table(name, frame, pl.int_range(frame.height, eager=True))


def table_parts(
    path: File,
    options: SourceOptions | None = None,
    size: int | None = None,
    wanted: Collection[str] = (*TEXT, *PATH),
) -> Iterator[Table]:
    """A file's rows, `size` at a time, by default all at once. A sheet always comes whole.

    Only a source has `options`, and so is refused where they are needed to settle a doubt.
    """
    suffix, sheet, notes = Path(path.name).suffix.lower(), None, []
    careful = not (options and options.format_1)
    frames: Iterable[pl.DataFrame] = ()
    grids: Grids | None = None
    if suffix in (".xlsb", ".numbers"):
        raise AnyshotError(f"Cannot read {suffix} files. Save {path.name} as .xlsx or .csv.")
    if suffix in SHEET_SUFFIXES + _PARQUET and not isinstance(path, Path):
        raise AnyshotError(f"Unpack {path.name} from its zip, and give that file.")
    if suffix in SHEET_SUFFIXES:
        grid, sheet, others = read_sheet(Path(str(path)), options, wanted)
        grids = partial(iter, [grid])
        if others:
            notes = [f"Read the sheet {quoted(sheet)} of {path.name}, not {listed(others)}."]
    elif suffix in _PARQUET:
        frames = parquet_frames(Path(str(path)), size, class_names=careful)
    else:
        text = TextFile(path)
        notes = text.notes
        if suffix in _JSON:
            frames = json_frames(text, size)
        elif suffix == ".txt" and _is_lines(text, options):
            frames = line_frames(text, size)
            if tab_separated(text):
                hint = f"If it is a table, give {option('header_row')}."
                notes = [*notes, f"Each line of {path.name} is one text, tabs and all. {hint}"]
        else:
            grids = delimited_grids(text, size, careful)
    tables = _under_header(path.name, grids, options) if grids else _named(path.name, frames)
    if (first := next(tables, None)) is None:
        raise AnyshotError(f"{path.name} is empty.")
    yield replace(first, notes=(*notes, *first.notes), sheet=sheet)
    yield from tables


def _is_lines(text: TextFile, options: SourceOptions | None) -> bool:
    if options is None:
        return line_pattern(text) is not None
    # Excel saves a table with tabs as .txt, and as UTF-16 if it is asked for "Unicode text".
    rows = tab_separated(text)
    headed = len(rows) > 1 and is_header(rows[0], rows[1:], options.named())
    return options.header_row is None and not (headed or (rows and "16" in text.encoding))


def _named(name: str, frames: Iterable[pl.DataFrame]) -> Iterator[Table]:
    for frame in frames:
        cells = frame.drop(ROW)
        cells.columns = column_names(cells.columns)
        if cells.width:
            yield Table(name, cells, frame[ROW])


def _under_header(name: str, grids: Grids, options: SourceOptions | None) -> Iterator[Table]:
    """The rows of samples in each part. What is decided from the first rows holds for all."""
    parts = grids()
    if (first := next(parts, None)) is None or first.is_empty():
        return
    body = _Body.of(name, first.head(HEAD_ROWS), options)
    table, notes = body.table(first), [*body.notes]
    if table.frame.width <= 2:
        # With no other cells to go by, these cannot be told from rows between two stray quotes.
        pattern = "\n" if table.frame.width == 1 else r"^(.*[,;]\n){2,}.*$"
        spanning = table.frame.select(pl.any_horizontal(pl.all().str.contains(pattern))).to_series()
        for row in spanning.arg_true().head(1):
            notes.append(f"{table.place(row)}: a quoted text spans several lines, as one sample.")
    table = replace(table, notes=tuple(notes))
    repeats = first.filter(pl.col(ROW) >= body.start).height - table.frame.height
    for grid in parts:
        yield table
        table = body.table(grid)
        repeats += grid.height - table.frame.height
    notes = [f"Skipped {counted(repeats, 'repeated header row')} in {name}."] if repeats else []
    # A class or a text may be called "total" too, so the row has to add up.
    if table.frame.height and _TOTALS & {*map(header_key, filter(None, table.frame.row(-1)))}:
        number = pl.all().str.replace(",", ".").cast(pl.Float64, strict=False)
        sums = pl.concat(body.table(grid).frame.select(number.sum()) for grid in grids()).sum()
        last = table.frame[-1].select(number)
        pairs = zip(sums.row(0), last.row(0), strict=True)
        if any(value and abs(total - 2 * value) < 1e-6 * abs(value) for total, value in pairs):
            notes.append(f"Skipped the totals in row {table.rows[-1]} of {name}.")
            table = table.head(table.frame.height - 1)
    yield replace(table, notes=(*table.notes, *notes))


@dataclass(frozen=True)
class _Body:
    """Where the rows of samples lie in a grid."""

    name: str
    columns: dict[str, str]
    """The grid's columns that are kept, with their names."""
    start: int
    """The number of the first row that may be a sample."""
    header: pl.DataFrame | None
    repeated: list[dict[str, str | None]]
    """The header's rows, which come again where files were joined end to end."""
    notes: tuple[str, ...]

    @classmethod
    def of(cls, name: str, head: pl.DataFrame, options: SourceOptions | None) -> "_Body":
        choices = options or SourceOptions()
        head = head.select(column for column in head if column.null_count() < head.height)
        numbers, cells = head[ROW].to_list(), head.drop(ROW)
        # So many cells are enough to tell a header by, however wide the table.
        enough = cells.head(max(2 * SEARCHED_ROWS, 50_000 // cells.width))
        rows = enough.select(pl.all().str.strip_chars().fill_null("")).rows()
        if choices.header_row is None:
            at = header_position(rows, numbers, choices.named())
            headed = is_header(rows[at], rows[at + 1 :], choices.named())
        elif choices.header_row in (0, *numbers[: len(rows)]):
            at, headed = bisect_left(numbers, choices.header_row), choices.header_row > 0
        else:
            raise AnyshotError(f"Row {choices.header_row} of {name} is blank, or too far down.")
        if options and headed is None:
            raise AnyshotError(
                f"It is not clear whether row {numbers[at]} of {name} is a header or a sample: "
                f"{listed(rows[at], 3)}. Give {option('header_row', numbers[at])} for a header, "
                f"or {option('header_row', 0)} if there is none."
            )
        notes = [f"Skipped {counted(at, 'row')} above the header of {name}."] if at else []
        names, start = list(rows[at]), at + 1
        if options and not headed:
            names, start = [""] * len(names), at
            notes.append(f"{name} has no header, so its columns are numbered.")
        extra = choices.skip_rows
        if extra is None:
            extra = extra_rows(rows[start:]) if headed else 0
        if options and extra is None:
            raise AnyshotError(
                f"It is not clear whether row {numbers[start]} of {name} belongs to the header: "
                f"{listed(rows[start], 3)}. Give {option('skip_rows', 1)} if it does, or "
                f"{option('skip_rows', 0)} if it is a sample."
            )
        extra = extra or 0
        if extra:
            notes.append(
                f"Skipped {counted(extra, 'row')} under the header of {name}. "
                f"To read them, give {option('skip_rows', 0)}."
            )
        # The answers to one question share its header, and have their own names in the next row.
        for row in rows[start : start + extra][:1]:
            names = [own or below for own, below in zip(names, row, strict=True)]
        # A column with no name is the table's only if it lies within it and holds something.
        edge = names if start > at else rows[at]
        width = max(k for k, cell in enumerate(edge) if cell) + 1
        kept = {
            column.name: names[k]
            for k, column in enumerate(cells[at:])
            if names[k] or ((k < width or choices.header_row == 0) and column.count())
        }
        columns = dict(zip(kept, column_names([*kept.values()]), strict=True))
        repeated = cells[at : start + extra].select([*kept][:10]).to_dicts()
        return cls(
            name,
            columns,
            numbers[start + extra] if start + extra < len(numbers) else numbers[-1] + 1,
            None if options else head[at],
            repeated if headed and len(kept) > 1 else [],
            tuple(notes),
        )

    def table(self, grid: pl.DataFrame) -> Table:
        blank = pl.DataFrame(schema=dict.fromkeys(self.columns, pl.String))
        grid = pl.concat([grid.filter(pl.col(ROW) >= self.start), blank], how="diagonal")
        for row in self.repeated:
            grid = grid.remove(pl.all_horizontal(pl.col(k).eq_missing(v) for k, v in row.items()))
        for column in grid.drop(ROW, *self.columns):
            if len(wrong := (column.str.strip_chars() != "").arg_true()):
                raise AnyshotError(
                    f"{self.name}, row {grid[ROW][wrong[0]]}: there are more cells than the "
                    f"header's {len(self.columns)}. Name every column, and put quotes around text "
                    "that holds the separator. "
                    f"If the header is elsewhere, give {option('header_row')}."
                )
        header = None if self.header is None else self._renamed(self.header)
        return replace(self._renamed(grid), header=header, from_text=True)

    def _renamed(self, grid: pl.DataFrame) -> Table:
        cells = grid[[*self.columns]]
        cells.columns = [*self.columns.values()]
        return Table(self.name, cells, grid[ROW])
