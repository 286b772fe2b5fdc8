"""A Parquet file's rows, within the limit on how far a file may expand."""

import json
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.sources.limits import check_expansion, check_text_expansion
from anyshot.sources.tables.frames import with_class_names
from anyshot.sources.tables.headers import ROW

_VALUE_BYTES = 4


def parquet_frames(
    path: Path, size: int | None, class_names: bool = True
) -> Iterator[pl.DataFrame]:
    """The rows after a column of their numbers, `size` at a time, by default all at once.

    With `class_names`, the numbers in a Hugging Face label column become their classes' names.
    """
    from pyarrow import ArrowException, parquet

    with path.open("rb") as stream:
        try:
            footer = parquet.read_metadata(stream)
            texts, expanded = _check_size(stream, footer, path), 0
            stream.seek(0)
            table, classes = pl.scan_parquet(stream), _classes(footer) if class_names else {}
            for start in range(0, footer.num_rows, size or footer.num_rows or 1):
                part = table.slice(start, size).collect()
                # A text that many rows share is stored, and so far held, only once.
                expanded += sum(int(c.estimated_size()) for c in part if c.name in texts)
                check_text_expansion(expanded, path)
                named = (with_class_names(c, classes[c.name]) for c in part if c.name in classes)
                yield part.with_columns(named).with_row_index(ROW, start)
        except (ArrowException, OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException):
            raise AnyshotError(f"{path.name} is damaged, or not a Parquet file.") from None


def _classes(footer: Any) -> dict[str, list[str]]:
    try:
        features = json.loads(footer.metadata[b"huggingface"])["info"]["features"]
        return {name: [*kind["names"]] for name, kind in features.items() if "names" in kind}
    except (AttributeError, LookupError, TypeError, ValueError):
        return {}


def _check_size(stream: Any, footer: Any, path: Path) -> set[str]:
    """Refuse what would be too large once loaded, and name the columns of texts or bytes."""
    from pyarrow import parquet

    groups = map(footer.row_group, range(footer.num_row_groups))
    chunks = [group.column(k) for group in groups for k in range(footer.num_columns)]
    declared = sum(max(c.total_uncompressed_size, c.num_values * _VALUE_BYTES) for c in chunks)
    check_expansion(declared, path, "save it as CSV or JSON Lines")
    texts = [chunk for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"]
    # Texts that say only how they differ from the one before are measured a few at a time.
    if deltas := {c.path_in_schema for c in texts if "DELTA_BYTE_ARRAY" in c.encodings}:
        batches = parquet.ParquetFile(stream).iter_batches(32, columns=deltas)
        for size in accumulate(batch.nbytes for batch in batches):
            check_text_expansion(size, path)
    return {name for c in texts for name in (c.path_in_schema, c.path_in_schema.split(".")[0])}
