"""Columns of a CSV file or a sheet that can become numbers again without losing anything."""

from collections.abc import Sequence

import polars as pl

Forms = Sequence[str]
"""The patterns that every cell of a column fits."""

# A leading zero, more digits than a double holds, or "1.10" beside "1.1" marks a code.
_WHOLE = r"^(0|-?[1-9][0-9]{0,14})$"
_SHORTEST = r"^-?(0|[1-9][0-9]{0,14})(\.0)?$|^-?(0|[1-9][0-9]{0,8})\.[0-9]{0,18}[1-9]$"
_MONEY = r"^-?(0|[1-9][0-9]{0,12})\.[0-9]{2}$"
ANY_FORM: Forms = (_WHOLE, _SHORTEST, _MONEY)


def fitting(column: pl.Series, forms: Forms = ANY_FORM) -> Forms:
    """Those of `forms` that this column, or this part of one, fits."""
    if column.dtype != pl.String:
        return ()
    return [form for form in forms if column.str.contains(form).all()]


def typed(column: pl.Series, forms: Forms) -> pl.Series:
    """The column as numbers if it has a form left, else as it is."""
    return column.cast(pl.Int64 if _WHOLE in forms else pl.Float64) if forms else column
