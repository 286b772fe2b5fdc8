"""A table that may not fit in memory, a few thousand rows at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from anyshot.progress import Progress
from anyshot.sources.tables.cells import as_text
from anyshot.sources.tables.headers import ROW
from anyshot.sources.tables.number_forms import ANY_FORM, Forms, fitting
from anyshot.sources.tables.table import (
    Table,
    header_row,
    is_grid,
    parse_parts,
    to_table,
    under_header,
)

PART_ROWS = 8_192


@dataclass(frozen=True)
class TableParts:
    """Tables with the same columns, of the same types, that together are one file."""

    path: Path
    rows: int
    schema: pl.Schema
    forms: Sequence[Forms]
    """For each column, how it writes numbers, if it is text that holds nothing else."""

    @classmethod
    def survey(cls, path: Path, progress: Progress) -> "TableParts":
        """A first pass, which finds a column that begins late, and damage before any work."""
        rows = 0
        types: dict[str, set[pl.DataType]] = defaultdict(set)
        forms: dict[str, Forms] = defaultdict(lambda: ANY_FORM if is_grid(path) else ())
        for part in parse_parts(path, PART_ROWS):
            progress("Checking the table", rows, rows + part.height)
            if is_grid(path) and part.height:
                for column in part[0 if rows else header_row(part) + 1 :]:
                    forms[column.name] = fitting(column, forms[column.name])
            rows += part.height
            for column in part:
                if column.null_count() < part.height:
                    types[column.name].add(column.dtype)
                elif not is_grid(path):
                    types.setdefault(column.name, set())
        names = sorted(types.keys() - {ROW}, key=int) if is_grid(path) else types
        schema = pl.Schema({name: _common(types[name]) for name in (ROW, *names)})
        return cls(path, rows, schema, [forms[name] for name in schema if name != ROW])

    def __iter__(self) -> Iterator[Table]:
        header = None
        for parsed in parse_parts(self.path, PART_ROWS):
            part = pl.DataFrame([_column(parsed, *column) for column in self.schema.items()])
            if not is_grid(self.path):
                yield to_table(self.path, part)
                continue
            if header is None:
                start = header_row(part)
                header, part = part[start], part[start + 1 :]
            yield under_header(self.path.name, pl.concat([header, part]))


def _common(types: set[pl.DataType]) -> pl.DataType:
    if len(types) == 1:
        return next(iter(types))
    return pl.Float64() if types and all(kind.is_numeric() for kind in types) else pl.String()


def _column(part: pl.DataFrame, name: str, kind: pl.DataType) -> pl.Series:
    column = part.get_column(name, default=None)
    if column is None or column.null_count() == part.height:
        return pl.Series(name, dtype=kind).extend_constant(None, part.height)
    return as_text(column) if kind == pl.String and column.dtype != kind else column.cast(kind)
