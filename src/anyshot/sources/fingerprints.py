"""Hashes of a sample's content, and of nothing else about it."""

from collections.abc import Callable, Mapping
from hashlib import sha256
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from anyshot.errors import AnyshotError
from anyshot.messages import quoted
from anyshot.progress import Progress

_BLOCK_VALUES = 2_000_000
_KEY_DIGITS = 15
"""They fit in an integer, and tell a million samples apart."""


def fingerprint(content: bytes | memoryview) -> str:
    """128 bits of SHA-256, in hexadecimal."""
    return sha256(content).hexdigest()[:32]


def integer_keys(fingerprints: pl.Series) -> pl.Series:
    """The start of each fingerprint as a number, for lists of samples that a project stores."""
    return fingerprints.str.head(_KEY_DIGITS).str.to_integer(base=16)


def text_fingerprints(texts: pl.Series) -> pl.DataFrame:
    """A frame with the fingerprint of each text."""
    return _frame([fingerprint(text) for text in texts.cast(pl.Binary).to_list()])


def row_fingerprints(
    arrays: Mapping[str, NDArray[Any]], place: Callable[[int], str], progress: Progress
) -> pl.DataFrame:
    """A frame with the fingerprint of each row across all the arrays.

    This is the one pass over them, so it also refuses values that are not finite, naming
    `place(row)`.
    """
    count = len(next(iter(arrays.values())))
    step = max(1, _BLOCK_VALUES // sum(array[0].size for array in arrays.values()))
    frames = []
    for start in range(0, count, step):
        progress("Reading features", start, count)
        parts = []
        for name in sorted(arrays):
            block = np.ascontiguousarray(arrays[name][start : start + step])
            block = block.reshape(len(block), -1)
            with np.errstate(over="ignore"):
                finite = np.isfinite(block.astype(np.float32) if block.itemsize > 4 else block)
            if not finite.all():
                row, column = np.argwhere(~finite)[0]
                raise AnyshotError(
                    f"{place(start + int(row))}: {quoted(name)} holds {block[row, column]}. "
                    "Features must be finite 32-bit numbers; fill in the row or remove it."
                )
            parts.append(block.view(np.uint8))
        frames.append(_frame([fingerprint(row.data) for row in np.hstack(parts)]))
    progress("Reading features", count, count)
    return pl.concat(frames, rechunk=True)


def _frame(fingerprints: list[str]) -> pl.DataFrame:
    return pl.DataFrame({"fingerprint": fingerprints}, schema={"fingerprint": pl.String})
