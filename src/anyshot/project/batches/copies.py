"""A source's samples in files of the project's own, so that the source may change or go."""

import os
from dataclasses import asdict, replace
from io import BytesIO
from pathlib import Path
from posixpath import splitext
from typing import Any

import numpy as np
import polars as pl
from pydantic import TypeAdapter

from anyshot.cache.atomic import atomic_write
from anyshot.cache.disk import Entry
from anyshot.errors import AnyshotError
from anyshot.messages import quoted
from anyshot.progress import Progress
from anyshot.project.storage.store import as_blob
from anyshot.sources.batches.joining import BATCH, batches_of
from anyshot.sources.file_trees import IMAGE_SUFFIXES, Archive, Folder
from anyshot.sources.fingerprints import fingerprint
from anyshot.sources.images.collections import ArrayImages, FileImages, unjoined
from anyshot.sources.images.paths import ImagePlaces
from anyshot.sources.samples import Columns, Images, Skipped, Source

_IMAGES = "images"
_COLUMNS = TypeAdapter(Columns)
_FEATURES = "features/"
_MAPPED_BYTES = 50_000_000
"""Smaller arrays are loaded, since each memory map holds a file open and batches may be many."""


def write_lasting(entry: Entry, source: Source, progress: Progress) -> None:
    """A whole copy, images included, which is on the disk when this returns."""
    files = None
    if source.images is not None and not isinstance(source.images, ArrayImages):
        names = []
        for row in range(len(source)):
            progress("Copying images", row, len(source))
            names.append(_copy_image(source, row, entry.folder / _IMAGES))
        progress("Copying images", len(source), len(source))
        files = pl.Series(names, dtype=pl.String)
    _write(entry, source, files, _IMAGES)
    for path in entry.folder.glob(f"{entry.key}*"):
        with path.open("rb+") as file:
            os.fsync(file.fileno())


def write_light(entry: Entry, source: Source) -> None:
    """A copy that only refers to the images that are files."""
    images, files, root = source.images, None, ""
    if isinstance(images, FileImages):
        if isinstance(store := images.store, Folder | Archive):
            files = pl.Series(images.names, dtype=pl.String)
            root = str(store.root if isinstance(store, Folder) else store.path)
        else:
            contents = [store.read(name) if store.stamp(name) else None for name in images.names]
            files = pl.Series(contents, dtype=pl.Binary)
    _write(entry, source, files, root)


def read(entry: Entry) -> Source | None:
    """None if the copy is gone or damaged."""
    if (found := entry.read()) is None:
        return None
    arrays = {k: a if a.nbytes > _MAPPED_BYTES else np.array(a) for k, a in found[0].items()}
    details = found[1]
    table = pl.read_parquet(BytesIO(arrays["samples"].tobytes()))
    images: Images | None = ArrayImages(arrays["pixels"]) if "pixels" in arrays else None
    if "file" in table.columns:
        root, files = entry.folder / details["root"], table["file"]
        if files.dtype == pl.Binary:
            images = ImagePlaces(root).images(files, None)
        else:
            store = Archive(root) if root.is_file() else Folder(root)
            images = FileImages[Any](store, files.fill_null("").to_list())
    return Source(
        kind=details["kind"],
        samples=table.drop(BATCH, "own_id", "file", strict=False),
        columns=pl.read_parquet(BytesIO(arrays["columns"].tobytes())),
        numbered=details["numbered"],
        classes=tuple(details["classes"]),
        images=images,
        features={k[len(_FEATURES) :]: a for k, a in arrays.items() if k.startswith(_FEATURES)},
        name_scores=arrays.get("name_scores"),
        chosen=_COLUMNS.validate_python(details["chosen"]),
        batches=table.select(BATCH, id="own_id"),
        batch_column=details["batch_column"],
        skipped=tuple(Skipped(*each) for each in details["skipped"]),
    )


def _write(entry: Entry, source: Source, files: pl.Series | None, root: str) -> None:
    table = source.samples.with_columns(batches_of(source).rename({"id": "own_id"}))
    if files is not None:
        table = table.with_columns(file=files)
    arrays: dict[str, np.ndarray] = {
        "samples": np.frombuffer(as_blob(table), np.uint8),
        "columns": np.frombuffer(as_blob(source.columns), np.uint8),
        **{_FEATURES + name: array for name, array in source.features.items()},
    }
    if source.name_scores is not None:
        arrays["name_scores"] = source.name_scores
    if isinstance(source.images, ArrayImages):
        arrays["pixels"] = source.images.pixels
    details = {
        "kind": source.kind,
        "numbered": source.numbered,
        "classes": source.classes,
        # The names of a vector's columns would be repeated in every copy, and are not needed.
        "chosen": asdict(replace(source.chosen, numbers=())),
        "batch_column": source.batch_column,
        "skipped": [(sample.id, sample.reason) for sample in source.skipped],
        "root": root,
    }
    entry.write(arrays, details)


def _copy_image(source: Source, row: int, folder: Path) -> str | None:
    """Copy an image's file under a name made of its content, so that equal files are kept once."""
    assert source.images is not None
    try:
        images, place = unjoined(source.images, row)
        if not isinstance(images, FileImages):
            raise AnyshotError("it is no file")
        content, suffix = images.store.read(file := images.names[place]), splitext(file)[1]
        if source.kind == "images" and fingerprint(content) != source.samples["fingerprint"][row]:
            raise AnyshotError("it has changed since it was read")
    except AnyshotError as error:
        if source.kind != "images":
            return None  # Beside vectors, images are only for show.
        sample = quoted(source.samples["id"][row])
        raise AnyshotError(f"Cannot copy the image {sample} into the project: {error}.") from None
    name = fingerprint(content) + (suffix.lower() if suffix.lower() in IMAGE_SUFFIXES else "")
    if not (folder / name).is_file() or (folder / name).read_bytes() != content:
        with atomic_write(folder / name) as stream:
            stream.write(content)
    return name
