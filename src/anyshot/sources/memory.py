"""Data held in memory, as a table or as named arrays: to be read at once, or kept as files."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from io import BytesIO
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from PIL import Image

from anyshot.cache.atomic import atomic_write
from anyshot.errors import AnyshotError
from anyshot.numerics.arrays import Arrays
from anyshot.sources.arrays.features import OTHER_ARRAYS
from anyshot.sources.file_trees import IMAGE_SUFFIXES
from anyshot.sources.fingerprints import fingerprint
from anyshot.sources.images.decoding import upright
from anyshot.sources.images.paths import PATHS_FROM
from anyshot.sources.images.pixels import from_array
from anyshot.sources.tables.cells import cell_text, column_of
from anyshot.sources.tables.frames import as_frame, is_frame
from anyshot.sources.tables.headers import ID, header_key

KeepImage = Callable[[str, bytes], object]
"""Takes the name that an image has in its table, and its file's content."""


def keep_source(data: Any, folder: Path) -> Path:
    """Write `data` under `folder`, and give the path for `read_source`. A path is given back."""
    if isinstance(data, str | PathLike):
        return Path(data)

    def keep(name: str, content: bytes) -> None:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)

    content = table_or_arrays(data, keep)
    path = folder / ("samples.parquet" if isinstance(content, pl.DataFrame) else "samples.npz")
    with atomic_write(path) as stream:
        if isinstance(content, pl.DataFrame):
            # Through memory, since Polars takes a full disk for a fault of the table.
            content.write_parquet(packed := BytesIO(), metadata={PATHS_FROM: str(Path.cwd())})
            stream.write(packed.getbuffer())
        else:
            np.savez(stream, allow_pickle=False, **content)
    return path


def table_or_arrays(data: Any, keep: KeepImage) -> pl.DataFrame | Arrays:
    """What a Parquet or an .npz file of `data` would hold.

    `data` is a pandas or Polars DataFrame, a Hugging Face Dataset, a list of paths, images, texts,
    vectors or records, an array or tensor, or a mapping of arrays named as in an .npz file.
    """
    if is_frame(data):
        return _table(data, keep)
    if isinstance(data, Mapping):
        if any(_is_array(values) and values.ndim > 1 for values in data.values()):
            return _arrays(data)
        return _table(data, keep)
    if _is_array(data) and data.ndim > 1:
        return _arrays({"features" if data.ndim == 2 else "images": data})
    if not isinstance(data, Iterable):
        raise AnyshotError(f"Cannot read samples from a {type(data).__name__}.")
    items = list(data)
    first = next((item for item in items if item is not None), None)
    if first is None:
        raise AnyshotError("The source has no samples.")
    if isinstance(first, Mapping):
        return _table(items, keep)
    if isinstance(first, PathLike) or _is_image(first):
        return _table({"image": items}, keep)
    if isinstance(first, str):
        are_paths = all(str(item).lower().endswith(IMAGE_SUFFIXES) for item in items)
        return _table({"image" if are_paths else "text": items}, keep)
    return _table({"features": items}, keep)


def _is_array(value: Any) -> bool:
    return hasattr(value, "ndim")


def _is_image(value: Any) -> bool:
    return isinstance(value, Image.Image) or (_is_array(value) and value.ndim in (2, 3))


def _as_array(values: Any) -> NDArray[Any]:
    if hasattr(values, "detach"):
        values = values.detach().cpu().to_dense()
        values = values.float() if str(values.dtype) == "torch.bfloat16" else values
    if hasattr(values, "toarray"):
        values = values.toarray()
    return np.asarray(values)


def _arrays(data: Mapping[Any, Any]) -> Arrays:
    arrays = {}
    for key, values in data.items():
        try:
            array = _as_array(values)
        except ValueError:
            raise AnyshotError(f"The rows of {key!r} differ in length.") from None
        if array.dtype.hasobject and array.ndim == 1:
            array = np.array([cell_text(value) for value in array], dtype=str)
        if array.dtype.hasobject:
            raise AnyshotError(f"{key!r} holds Python objects; give an array of numbers.")
        name = str(key)
        is_learner = array.ndim == 2 and name not in OTHER_ARRAYS
        arrays["features/" + name.removeprefix("features/") if is_learner else name] = array
    return arrays


def _table(data: Any, keep: KeepImage) -> pl.DataFrame:
    frame = as_frame(data, partial(_column, keep))
    for column in frame.get_columns():
        # This is how Hugging Face holds images.
        if isinstance(column.dtype, pl.Struct) and set(column.struct.fields) == {"bytes", "path"}:
            frame = frame.with_columns(_column(keep, column.name, column.to_list()))
    # The name of an image that was kept here is a hash, which would make a poor id.
    kept = frame.select(pl.col(pl.String).str.contains(r"^images/\w{32}\.").any())
    has_ids = any(header_key(name) in ID for name in frame.columns)
    if any(column.item() for column in kept) and not has_ids:
        frame = frame.with_row_index("id")
    return frame


def _column(keep: KeepImage, name: str, values: Sequence[Any]) -> pl.Series:
    return column_of(name, [_cell(keep, value) for value in values])


def _cell(keep: KeepImage, value: Any) -> Any:
    """A value as a table can hold it: an image becomes the name that it is kept under."""
    if isinstance(value, PathLike):
        return fspath(value)
    if isinstance(value, dict) and set(value) == {"bytes", "path"}:
        return _keep_file(keep, value["bytes"]) if value["bytes"] else value["path"]
    if not _is_image(value):
        return value
    image = (
        upright(value.copy()) if isinstance(value, Image.Image) else from_array(_as_array(value))
    )
    stream = BytesIO()
    image.save(stream, "PNG", compress_level=1, icc_profile=None)
    return _keep_file(keep, stream.getvalue())


def _keep_file(keep: KeepImage, content: bytes) -> str:
    # Files are read by their content, so the suffix need only mark them as images.
    name = f"images/{fingerprint(content)}.png"
    keep(name, content)
    return name
