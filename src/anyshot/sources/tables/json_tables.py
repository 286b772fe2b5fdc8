"""JSON Lines, or one JSON array, as a table."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.sources.tables.frames import record_columns
from anyshot.sources.tables.grids import in_runs, read_lines, read_text
from anyshot.sources.tables.headers import ROW


def json_frames(path: Path, size: int | None) -> Iterator[pl.DataFrame]:
    """The records after a column of their numbers, `size` at a time. An array is held whole."""
    for run in in_runs(_records(path), size):
        numbers, records = zip(*run, strict=True)
        yield pl.DataFrame([pl.Series(ROW, numbers, pl.Int64), *record_columns(records)])


def _records(path: Path) -> Iterator[tuple[int, Any]]:
    """One object on each line, or one array of objects or texts."""
    if next(filter(None, map(str.strip, read_lines(path))), "").startswith("["):
        items = _from_json(read_text(path), path, 1)
        values = enumerate(({"name": item} if isinstance(item, str) else item for item in items), 1)
        yield from ((number, _object(value, path, number)) for number, value in values)
        return
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            yield number, _object(_from_json(line.rstrip(), path, number), path, number)


def _from_json(text: str, path: Path, first_line: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        row = first_line + getattr(error, "lineno", 1) - 1
        raise AnyshotError(
            f"{path.name}, row {row}: this is not valid JSON. Write one object on each line."
        ) from None


def _object(value: Any, path: Path, number: int) -> Any:
    if not isinstance(value, dict):
        raise AnyshotError(f'{path.name}, row {number}: expected an object, like {{"id": 1}}.')
    return value
