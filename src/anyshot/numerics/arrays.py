"""Array types shared by every layer."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]

Arrays = Mapping[str, NDArray[Any]]
"""Named numeric arrays: the form in which anything computed is stored, since nothing is pickled."""

Memo = Callable[[str, Callable[[], Arrays]], Arrays]
"""`memo(key, compute)` gives `compute()`, or a read-only copy that was kept under `key`.

It lets the mathematics keep costly work between runs without knowing about files.
"""


def no_memo(key: str, compute: Callable[[], Arrays]) -> Arrays:
    """Keep nothing."""
    return compute()


def mask_of(rows: IntArray, n_rows: int) -> BoolArray:
    """(n_rows,) true for these rows. Looking rows up in it is several times quicker than `isin`."""
    mask = np.zeros(n_rows, dtype=bool)
    mask[np.asarray(rows, dtype=np.intp)] = True
    return mask


def is_missing(value: object) -> bool:
    """Whether a cell is None, NaN or pandas' NA, which refuses to be compared."""
    return (
        value is None
        or type(value).__name__ == "NAType"
        or (isinstance(value, float | np.floating) and math.isnan(value))
    )
