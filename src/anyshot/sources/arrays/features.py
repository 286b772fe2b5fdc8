"""Named arrays, such as features computed elsewhere, as samples."""

from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from anyshot.errors import AnyshotError
from anyshot.messages import listed, quoted
from anyshot.numerics.arrays import Arrays
from anyshot.progress import Progress
from anyshot.sources.cache import Cache
from anyshot.sources.classes.attribute_values import attribute_table
from anyshot.sources.fingerprints import row_fingerprints, text_fingerprints
from anyshot.sources.images.collections import ArrayImages
from anyshot.sources.images.pixels import from_array
from anyshot.sources.names import class_key, class_name
from anyshot.sources.samples import AttributeTable, Source, sample_frame
from anyshot.sources.tables.cells import as_text, check_ids

_PER_SAMPLE = ("ids", "labels", "truth", "groups", "images", "texts", "name_scores")
OTHER_ARRAYS = (*_PER_SAMPLE, "classes", "attributes", "attribute_names")
_ALIASES = {"y": "labels", "label": "labels", "id": "ids"}


def from_arrays(arrays: Arrays, origin: str, cache: Cache, progress: Progress) -> Source:
    """The source that named arrays describe. Rows in messages are counted from 0, like ids."""
    arrays = {
        key if _ALIASES.get(key) in arrays else _ALIASES.get(key, key): np.asarray(array)
        for key, array in arrays.items()
    }
    features = _features(arrays, origin)
    _check_lengths(features | {key: arrays[key] for key in _PER_SAMPLE if key in arrays}, origin)

    classes = _texts(arrays, "classes", origin)
    names = () if classes is None else _class_names(classes, origin)
    images = _images(arrays["images"], origin) if "images" in arrays else None
    if not features and images is None and "texts" not in arrays:
        raise AnyshotError(
            f"{origin} has no features: it needs a (samples, dims) array named features/NAME, "
            f"and has {listed(arrays) or 'nothing'}."
        )
    numbers = features or ({} if images is None else {"images": images})
    return Source(
        kind="vectors" if features else "texts" if images is None else "images",
        samples=cache.frame(
            "samples", partial(_samples, arrays, numbers, classes, origin, progress)
        ),
        columns=pl.DataFrame([_texts(arrays, "groups", origin)] if "groups" in arrays else []),
        numbered="ids" not in arrays,
        classes=names,
        images=None if images is None else ArrayImages(images),
        features=features,
        name_scores=arrays.get("name_scores"),
        attributes=_attributes(arrays, names, origin),
    )


def _samples(
    arrays: Arrays, numbers: Arrays, classes: pl.Series | None, origin: str, progress: Progress
) -> pl.DataFrame:
    """All that reads every row. A sample's content is its row of `numbers`, or else its text."""

    def place(row: int) -> str:
        return f"{origin}, row {row}"

    ids, texts = _texts(arrays, "ids", origin), _texts(arrays, "texts", origin)
    if ids is not None:
        check_ids(ids, place)
    labels, truth = (_labels(arrays, key, classes, origin) for key in ("labels", "truth"))
    scores, width = arrays.get("name_scores"), 0 if classes is None else len(classes)
    if scores is not None and (
        scores.shape[1:] != (width,) or scores.dtype.kind != "f" or not np.isfinite(scores).all()
    ):
        raise AnyshotError(f'{origin}: "name_scores" needs a number for each of "classes".')
    if numbers or texts is None:
        fingerprints = row_fingerprints(numbers, place, progress)
    elif texts.has_nulls():
        raise AnyshotError(f"{place(texts.is_null().arg_true()[0])}: the text is empty.")
    else:
        fingerprints = text_fingerprints(texts)
    return sample_frame(fingerprints.to_series(), ids, labels, truth, texts)


def _features(arrays: Arrays, origin: str) -> dict[str, NDArray[Any]]:
    """The arrays named features/NAME or, with none of those, every other matrix."""
    keys = [key for key in arrays if key.startswith("features/") or key == "features"]
    keys = keys or [key for key in arrays if key not in OTHER_ARRAYS and arrays[key].ndim == 2]
    features = {}
    for key in keys:
        array = arrays[key]
        if array.ndim != 2 or not array.shape[1] or array.dtype.kind not in "fiub":
            raise AnyshotError(
                f"{origin}: {quoted(key)} must be (samples, dims) numbers, "
                f"but is {array.shape} of {array.dtype}."
            )
        usable = array.dtype.kind == "f" and array.dtype.isnative
        features[key.removeprefix("features/")] = array if usable else array.astype(np.float32)
    return features


def _check_lengths(arrays: Arrays, origin: str) -> None:
    lengths = {key: len(array) if array.ndim else 0 for key, array in arrays.items()}
    first = next(iter(lengths), "")
    for key, length in lengths.items():
        if length != lengths[first]:
            raise AnyshotError(
                f"{origin}: {quoted(key)} has {length:,} rows, but {quoted(first)} has "
                f"{lengths[first]:,}. Each needs one row for every sample."
            )
        if not length:
            raise AnyshotError(f"{origin} has no samples.")


def _class_names(classes: pl.Series, origin: str) -> tuple[str, ...]:
    seen = {""}
    for name in classes:
        if (key := class_key(name or "")) in seen:
            raise AnyshotError(
                f"{origin}: the class name {quoted(name or '')} is blank or repeated."
            )
        seen.add(key)
    return tuple(map(class_name, classes))


def _images(pixels: NDArray[Any], origin: str) -> NDArray[Any]:
    if pixels.ndim not in (3, 4) or not pixels.size or pixels.dtype.kind not in "fiub":
        raise AnyshotError(
            f"{origin}: images must be (samples, height, width[, channels]) numbers."
        )
    from_array(pixels[0])  # Refuses a shape that no image has.
    return pixels


def _vector(arrays: Arrays, key: str, origin: str) -> NDArray[Any]:
    array = arrays[key]
    if array.shape[1:] not in ((), (1,)) or array.dtype.kind not in "fiubUS":
        raise AnyshotError(
            f"{origin}: {quoted(key)} must be a list of numbers or texts, "
            f"but is {array.shape} of {array.dtype}."
        )
    return array.reshape(-1).astype(array.dtype.newbyteorder("="), copy=False)


def _texts(arrays: Arrays, key: str, origin: str) -> pl.Series | None:
    if key not in arrays:
        return None
    values = _vector(arrays, key, origin)
    if values.dtype.kind == "S":
        try:
            values = np.strings.decode(values)
        except UnicodeDecodeError:
            raise AnyshotError(
                f"{origin}: {quoted(key)} is not UTF-8 text. Save it with dtype=str."
            ) from None
    return as_text(pl.Series(key, values))


def _labels(arrays: Arrays, key: str, classes: pl.Series | None, origin: str) -> pl.Series | None:
    """Class names, from names or from numbers, where -1 and NaN mean no label."""
    if key not in arrays or arrays[key].dtype.kind in "USb":
        return _texts(arrays, key, origin)
    numbers = _vector(arrays, key, origin)
    unlabelled = (numbers == -1) | np.isnan(numbers)
    if classes is None:
        return as_text(pl.Series(numbers).set(pl.Series(unlabelled), None))
    valid = unlabelled | np.isin(numbers, np.arange(len(classes)))
    if not valid.all():
        row = valid.argmin()
        raise AnyshotError(
            f"{origin}, row {row}: {quoted(key)} holds {numbers[row]}, which is neither -1 "
            f"nor the position of one of the {len(classes):,} classes."
        )
    positions = np.where(unlabelled, len(classes), numbers.astype(np.float64)).astype(np.int64)
    return classes.clone().extend_constant(None, 1).gather(positions)


def _attributes(arrays: Arrays, classes: tuple[str, ...], origin: str) -> AttributeTable | None:
    if "attributes" not in arrays:
        return None
    values, names = arrays["attributes"], _texts(arrays, "attribute_names", origin)
    if values.ndim != 2 or values.dtype.kind not in "fiub":
        raise AnyshotError(f'{origin}: "attributes" must be (classes, attributes) numbers.')
    return attribute_table(classes, None if names is None else names.to_list(), values, origin)
