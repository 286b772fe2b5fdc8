"""A Parquet file's rows, within the limit on how far a file may expand."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.sources.limits import check_expansion
from anyshot.sources.tables.headers import ROW

_VALUE_BYTES = 4
_REMEDY = "save it as CSV or JSON Lines"


def parquet_frames(path: Path, size: int | None) -> Iterator[pl.DataFrame]:
    """The rows after a column of their numbers, `size` at a time, by default all at once."""
    from pyarrow import ArrowException, parquet

    with path.open("rb") as stream:
        try:
            # Polars does not tell the sizes that the footer holds.
            footer = parquet.read_metadata(stream)
            check_expansion(_declared_bytes(footer), path, _REMEDY)
            stream.seek(0)
            table, expanded = pl.scan_parquet(stream), 0
            for start in range(0, footer.num_rows, size or footer.num_rows or 1):
                part = table.slice(start, size).collect()
                # A text that many rows share is stored, and so far held, only once.
                expanded += int(part.estimated_size())
                check_expansion(expanded, path, _REMEDY)
                yield part.with_row_index(ROW, start)
        except (ArrowException, OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException):
            raise AnyshotError(f"{path.name} is damaged, or not a Parquet file.") from None


def _declared_bytes(footer: Any) -> int:
    groups = map(footer.row_group, range(footer.num_row_groups))
    chunks = (group.column(k) for group in groups for k in range(footer.num_columns))
    return sum(max(c.total_uncompressed_size, c.num_values * _VALUE_BYTES) for c in chunks)
