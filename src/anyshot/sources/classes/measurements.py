"""Attribute values as a field guide gives them: with a unit ("6.5 kg") or as a range ("5-7")."""

import numpy as np
import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import quoted
from anyshot.numerics.arrays import FloatArray
from anyshot.sources.tables.cells import Place, as_numbers

_NUMBER = r"[+\-\u2212]?[0-9]*[.,]?[0-9]+(?:[.,][0-9]+)?"
_MEASUREMENT = (
    rf"^(?<low>{_NUMBER})(?:\s*(?:-|\u2013|to)\s*(?<high>{_NUMBER}))?"
    r"\s*(?<unit>[\p{L}°][\p{L}/²³]{0,15})?\.?$"
)
_CONVERTIBLE = (
    {"mg": 1e-3, "g": 1, "kg": 1e3, "t": 1e6, "oz": 28.349523125, "lb": 453.59237},
    {"mm": 1e-3, "cm": 1e-2, "m": 1, "km": 1e3, "in": 0.0254, "ft": 0.3048},
)


def is_measured(column: pl.Series) -> bool:
    """Whether most of these cells, in lower case, are measurements, and not all plain numbers."""
    parts = _parts(column)
    units, count = parts["unit"].drop_nulls(), parts["low"].count()
    if count <= column.count() / 2 or not (len(units) or parts["high"].count()):
        return False
    # "1st", "2nd" and "3rd" are words, which shows when the same few fill the column.
    repeated = column.drop_nulls().n_unique() <= count / 2
    return not repeated or _factors(units).keys() >= set(units)


def read_measurements(column: pl.Series, place: Place, notes: list[str]) -> FloatArray:
    """(rows,) numbers in the column's commonest unit, a range being its middle. Adds to `notes`."""
    parts, name = _parts(column), quoted(column.name)
    factors = _factors(parts["unit"].drop_nulls())
    unit = next(iter(factors), None)
    if len(odd := (~parts["unit"].is_in(list(factors))).arg_true()):
        raise AnyshotError(
            f"{place(odd[0])}: {quoted(column[odd[0]])} in the column {name} is not in "
            f"{quoted(str(unit))}, as others are. Use one unit for the column."
        )
    # A cell that is no measurement goes on as it is, for `as_numbers` to read or name.
    low = parts["low"].fill_null(column).alias(column.name)
    ends = pl.concat([low, parts["high"].fill_null(low).alias(column.name)])
    middles = as_numbers(ends.to_frame(), lambda row: place(row % len(low))).reshape(2, -1).mean(0)
    if unit:
        notes.append(f"The values of {name} are in {quoted(unit)}.")
    if parts["high"].count():
        notes.append(f"A range in {name} is read as its middle.")
    return middles * np.array([factors.get(unit, 1.0) for unit in parts["unit"]])


def _parts(column: pl.Series) -> pl.DataFrame:
    parts = column.str.extract_groups(_MEASUREMENT).struct.unnest()
    # A plural is the same unit, but "ms" is not "m".
    return parts.with_columns(pl.col("unit").str.replace(r"^(\p{L}{2,})s$", "${1}"))


def _factors(units: pl.Series) -> dict[str, float]:
    """The commonest unit, and those that convert to it, each with its size in that unit."""
    if units.is_empty():
        return {}
    main = units.filter(units.is_in(units.mode().implode()))[0]
    sizes = next((sizes for sizes in _CONVERTIBLE if main in sizes), {main: 1})
    return {main: 1.0} | {unit: size / sizes[main] for unit, size in sizes.items()}
