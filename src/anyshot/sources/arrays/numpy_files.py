"""The arrays of an .npy or .npz file, mapped rather than loaded."""

import math
import shutil
import struct
import tempfile
from pathlib import Path
from tokenize import TokenError
from typing import Any, Literal
from zipfile import ZIP_STORED, ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from anyshot.errors import AnyshotError
from anyshot.messages import quoted
from anyshot.numerics.arrays import Arrays
from anyshot.sources.cache import Cache
from anyshot.sources.file_trees import ARCHIVE_ERRORS, open_archive

_DAMAGE = (ValueError, SyntaxError, TokenError, *ARCHIVE_ERRORS)
_UNREADABLE = (
    "is damaged, or holds Python objects, which Anyshot never loads. "
    "Save rows of equal length as a numeric array, and text with dtype=str."
)


def read_npy(path: Path) -> Arrays:
    """The array, under the name that it would have in an .npz file."""
    try:
        array = npy.open_memmap(path, mode="r")
    except _DAMAGE:
        raise AnyshotError(f"{path.name} {_UNREADABLE}") from None
    key = "texts" if array.dtype.kind == "U" else "images" if array.ndim > 2 else "features"
    return {key: array}


def read_npz(path: Path, cache: Cache) -> Arrays:
    arrays = {}
    with open_archive(path) as archive:
        for member in archive.infolist():
            key = member.filename.removesuffix(".npy")
            try:
                arrays[key] = _member_array(path, archive, member, cache)
            except _DAMAGE:
                raise AnyshotError(f"{path.name}: {quoted(key)} {_UNREADABLE}") from None
    return arrays


def _member_array(path: Path, archive: ZipFile, member: ZipInfo, cache: Cache) -> NDArray[Any]:
    """An array of an .npz file, mapped in place, or from an unpacked copy if it is compressed."""
    with archive.open(member) as stream:
        major, _ = npy.read_magic(stream)
        read_header = npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0
        shape, by_column, dtype = read_header(stream)
        start, size = stream.tell(), math.prod(shape) * dtype.itemsize
        if dtype.hasobject or not dtype.itemsize or start + size > member.file_size:
            raise ValueError(member.filename)
        order: Literal["F", "C"] = "F" if by_column else "C"

        def unpacked() -> NDArray[Any]:
            # Through a file, since the array may be larger than memory.
            with tempfile.TemporaryFile() as file:
                shutil.copyfileobj(stream, file)
                file.flush()
                return np.memmap(file, dtype, "r", 0, shape, order)

        if not size:
            return np.empty(shape, dtype)
        if member.compress_type != ZIP_STORED:
            return cache.array(member.filename, unpacked)
    with path.open("rb") as file:
        # The member's data follows a 30-byte header, which ends with the lengths of two fields.
        file.seek(member.header_offset + 26)
        start += member.header_offset + 30 + sum(struct.unpack("<HH", file.read(4)))
    return np.memmap(path, dtype, "r", start, shape, order)
