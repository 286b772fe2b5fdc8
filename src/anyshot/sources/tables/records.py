"""Files with a record on each line, as JSON or as plain text, and JSON arrays."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.sources.file_trees import IMAGE_PATH
from anyshot.sources.tables.frames import record_columns
from anyshot.sources.tables.grids import in_runs
from anyshot.sources.tables.headers import ROW, unnamed
from anyshot.sources.tables.label_studio_tasks import deciding, task_answers
from anyshot.sources.tables.text_files import TextFile

_FASTTEXT = r"^(?P<label>(?:__label__\S+\s+)+)(?P<text>.*)"
_IMAGE_LIST = rf"^(?P<image>.+{IMAGE_PATH})\s+(?P<label>\S+)$"


def line_frames(text: TextFile, size: int | None) -> Iterator[pl.DataFrame]:
    """The lines that are not blank, after a column of their numbers, `size` at a time."""
    pattern = line_pattern(text)
    for run in in_runs(_lines(text), size):
        numbers, lines = zip(*run, strict=True)
        frame = pl.DataFrame({unnamed(0): lines})
        if pattern:
            frame = frame.to_series().str.extract_groups(pattern).struct.unnest()
            labels = pl.col("label").str.replace_all("__label__", "").str.extract_all(r"\S+")
            # A line that lacks a label is all text, or all path.
            content = pl.exclude("label").fill_null(pl.Series(lines))
            frame = frame.with_columns(labels, content)
        yield frame.insert_column(0, pl.Series(ROW, numbers))


def line_pattern(text: TextFile) -> str | None:
    """How the lines hold labels, if they are fastText's or a list of images with their classes."""
    lines = [line for _, line in islice(_lines(text), 100)]
    patterns = (_FASTTEXT, _IMAGE_LIST) if lines else ()
    return next((p for p in patterns if all(re.match(p, line) for line in lines)), None)


def _lines(text: TextFile) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(map(str.strip, text), 1) if line)


def json_frames(text: TextFile, size: int | None) -> Iterator[pl.DataFrame]:
    """The records after a column of their numbers, `size` at a time. An array is held whole."""
    values: Iterator[tuple[int, Any]]
    if next(_lines(text), (0, ""))[1].startswith("["):
        items = _from_json("".join(text), text.name, 1)
        values = enumerate(({"name": item} if isinstance(item, str) else item for item in items), 1)
    else:
        values = ((number, _from_json(line, text.name, number)) for number, line in _lines(text))
    for run in in_runs(values, size):
        numbers, records = zip(
            *((n, _record(value, text.name, n)) for n, value in run), strict=True
        )
        yield pl.DataFrame([pl.Series(ROW, numbers, pl.Int64), *record_columns(records)])


def _from_json(text: str, name: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        row = first_line + getattr(error, "lineno", 1) - 1
        raise AnyshotError(
            f"{name}, row {row}: this is not valid JSON. Write one object on each line."
        ) from None


def _record(value: Any, name: str, number: int) -> Any:
    if not isinstance(value, dict):
        raise AnyshotError(f'{name}, row {number}: expected an object, like {{"id": 1}}.')
    if not isinstance(value.get("data"), dict) or value.keys() & {"text", "label"}:
        return value
    try:
        return value["data"] | {"label": deciding(task_answers(value))}
    except (AttributeError, LookupError, TypeError):
        raise AnyshotError(f"{name}, row {number}: this is not a task of Label Studio.") from None
