"""A Parquet file's rows, within the limit on how far a file may expand."""

import json
from collections.abc import Iterator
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
            _check_size(stream, footer, path)
            stream.seek(0)
            table, classes = pl.scan_parquet(stream), _classes(footer) if class_names else {}
            for start in range(0, footer.num_rows, size or footer.num_rows or 1):
                part = table.slice(start, size).collect()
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


def _check_size(stream: Any, footer: Any, path: Path) -> None:
    """The footer counts a text that many rows share only once, so texts are measured as well."""
    from pyarrow import parquet

    groups = map(footer.row_group, range(footer.num_row_groups))
    chunks = [group.column(k) for group in groups for k in range(footer.num_columns)]
    declared = sum(max(c.total_uncompressed_size, c.num_values * _VALUE_BYTES) for c in chunks)
    check_expansion(declared, path, "save it as CSV or JSON Lines")
    texts = [chunk for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"]
    # Texts that only say how they differ from the one before cannot be read as a dictionary.
    deltas = {c.path_in_schema for c in texts if any("DELTA" in name for name in c.encodings)}
    shared = {c.path_in_schema for c in texts if c.has_dictionary_page} - deltas
    file, total = parquet.ParquetFile(stream, read_dictionary=shared), 0
    for names, rows in ((shared, 8_192), (deltas, 32)):
        for batch in file.iter_batches(rows, columns=names, use_threads=False) if names else ():
            total += sum(map(_expanded_bytes, batch.columns))
            check_text_expansion(total, path)


def _expanded_bytes(array: Any) -> int:
    from pyarrow import compute, types

    if types.is_dictionary(array.type):
        return compute.binary_length(array.dictionary).take(array.indices).sum().as_py() or 0
    if types.is_struct(array.type):
        return sum(map(_expanded_bytes, array.flatten()))
    return _expanded_bytes(array.values) if types.is_nested(array.type) else array.nbytes
