"""pandas, Polars and Hugging Face tables as Polars frames, without importing any but Polars."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import listed
from anyshot.sources.tables.cells import as_text, cell_text, column_of
from anyshot.sources.tables.headers import column_names

ToColumn = Callable[[str, Sequence[Any]], pl.Series]


def is_frame(data: Any) -> bool:
    return (
        isinstance(data, pl.LazyFrame) or hasattr(data, "columns") or hasattr(data, "column_names")
    )


def as_frame(data: Any, to_column: ToColumn = column_of) -> pl.DataFrame:
    """A data frame, a dataset, a mapping of columns or a list of records as a Polars frame.

    `to_column` converts the columns that hold Python objects.
    """
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if isinstance(data, pl.DataFrame):
        columns = [to_column(c.name, c.to_list()) if c.dtype == pl.Object else c for c in data]
    elif hasattr(data, "iloc"):
        columns = _from_pandas(data, to_column)
    elif hasattr(data, "with_format"):
        columns = _from_dataset(data)
    elif isinstance(data, Mapping):
        columns = [to_column(str(name), list(values)) for name, values in data.items()]
    elif isinstance(data, Sequence) and all(isinstance(record, Mapping) for record in data):
        columns = record_columns(data, to_column)
    else:
        raise AnyshotError(
            f"Cannot read a {type(data).__name__} as a table. "
            "Give a file, a pandas or Polars DataFrame, or a Hugging Face Dataset."
        )
    if len({len(column) for column in columns}) > 1:
        lengths = [f"{column.name}: {len(column):,}" for column in columns]
        raise AnyshotError(f"The columns differ in length: {listed(lengths)}.")
    names = column_names([column.name for column in columns])
    return pl.DataFrame(dict(zip(names, columns, strict=True)))


def record_columns(
    records: Sequence[Mapping[Any, Any]], to_column: ToColumn = column_of
) -> list[pl.Series]:
    """A column for each key that any record has."""
    keys = dict.fromkeys(key for record in records for key in record)
    return [to_column(str(key), [record.get(key) for record in records]) for key in keys]


def _from_pandas(table: Any, to_column: ToColumn) -> list[pl.Series]:
    # An index says something about the rows only if it has a name or is not a number.
    if any(table.index.names) or table.index.dtype.kind not in "iu":
        names = None if any(table.index.names) or table.index.nlevels > 1 else "id"
        if "id" not in table.columns or not names:
            table = table.reset_index(names=names, allow_duplicates=True)
    columns = []
    for name, series in table.items():
        if isinstance(series.dtype, np.dtype) and series.dtype.kind in "fiub":
            column = pl.Series(str(name), series.to_numpy(), nan_to_null=True)
        else:
            column = to_column(
                str(name), series.astype(object).where(series.notna(), None).tolist()
            )
        if series.dtype.name == "category" and column.dtype == pl.String:
            column = _with_classes(column, series.cat.categories)
        columns.append(column)
    return columns


def _from_dataset(dataset: Any) -> list[pl.Series]:
    if isinstance(dataset, Mapping):
        raise AnyshotError(f"Choose one split of the dataset: {listed(dataset)}.")
    if not hasattr(dataset, "__len__"):
        raise AnyshotError("Cannot read a streamed dataset. Load it without streaming=True.")
    columns = []
    for column in pl.DataFrame(dataset.with_format("arrow")[:]):
        if names := getattr(dataset.features[column.name], "names", None):
            column = with_class_names(column, names)
        columns.append(column)
    return columns


def with_class_names(numbers: pl.Series, names: Sequence[Any]) -> pl.Series:
    """A Hugging Face `ClassLabel` column by name. -1 is no label."""
    by_number = dict(enumerate(map(cell_text, names)))
    return _with_classes(numbers.replace_strict(by_number, default=None), names)


def _with_classes(labels: pl.Series, classes: Sequence[Any]) -> pl.Series:
    """The labels as an enum, which also keeps the classes that no row has."""
    names = as_text(pl.Series([cell_text(name) for name in classes], dtype=pl.String))
    return as_text(labels).cast(pl.Enum(names.drop_nulls().unique(maintain_order=True)))
