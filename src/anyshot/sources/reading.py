"""Any source, read by the reader for its kind."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import counted, listed
from anyshot.progress import Progress, silent
from anyshot.sources.arrays.features import from_arrays
from anyshot.sources.arrays.numpy_files import read_npy, read_npz
from anyshot.sources.arrays.xlsa import read_xlsa
from anyshot.sources.cache import Cache
from anyshot.sources.classes.published import XLSA_FEATURES, XLSA_SPLITS
from anyshot.sources.file_trees import Folder
from anyshot.sources.images.decoding import IMAGE_SUFFIXES
from anyshot.sources.images.folders import read_images
from anyshot.sources.images.paths import MemoryFiles, MemoryImages
from anyshot.sources.memory import table_or_arrays
from anyshot.sources.names import merge_spellings
from anyshot.sources.samples import Source, SourceOptions
from anyshot.sources.table_samples import read_sample_parts, read_sample_table, table_samples
from anyshot.sources.tables.cells import may_repeat
from anyshot.sources.tables.headers import column_names
from anyshot.sources.tables.parts import PART_ROWS, TableParts
from anyshot.sources.tables.table import STREAMED_SUFFIXES, TABLE_SUFFIXES, Table, reading

WHOLE_BYTES = 16_000_000
"""`read_parts` streams a table from this size on. A smaller one gets the checks that span it."""
IN_MEMORY = "`source`"
"""What messages call data that has no file name."""


def read_source(
    path: str | PathLike[str],
    options: SourceOptions = SourceOptions(),  # noqa: B008
    progress: Progress = silent,
    cache: Path | None = None,
) -> Source:
    """The samples of a folder, zip, image, table or feature file. The source is only read.

    `cache` is a disposable folder for this source, with which reading it again costs only what
    has changed.
    """
    path = Path(path)
    with reading(path):
        source = _merge_classes(_read(path, options, progress, cache), path.name)
    if options.group_column and not options.every_row:
        columns = Table(path.name, source.columns, pl.Series())
        source = replace(source, group_column=columns.require(options.group_column))
    return replace(source, notes=(*source.notes, *_duplicate_notes(source.samples)))


def read_parts(
    data: Any, options: SourceOptions, progress: Progress
) -> Iterator[tuple[Source, int]]:
    """A source a few thousand samples at a time, each part with roughly the count of all.

    `data` is a path, or anything in memory that `keep_source` takes.
    """
    if isinstance(data, str | PathLike):
        with reading(path := Path(data)):
            streamed = path.suffix.lower() in STREAMED_SUFFIXES and path.is_file()
            if streamed and path.stat().st_size >= WHOLE_BYTES:
                parts = TableParts.survey(path, progress)
                yield from ((part, parts.rows) for part in read_sample_parts(parts, options))
                return
        source = read_source(path, options, progress)
    else:
        source = _read_memory(data, options, progress)
    for start in range(0, len(source), PART_ROWS):
        part = source.take(range(start, min(start + PART_ROWS, len(source))))
        yield replace(part, skipped=() if start else source.skipped), len(source)


def _read_memory(data: Any, options: SourceOptions, progress: Progress) -> Source:
    """It writes nothing to disk."""
    files: dict[str, bytes] = {}
    content, no_cache = table_or_arrays(data, files.__setitem__), Cache(None)
    if not isinstance(content, pl.DataFrame):
        return from_arrays(content, IN_MEMORY, no_cache, progress)
    if content.columns == ["text"]:
        # A list of texts has no header that could name another column.
        options = replace(options, text_columns=())
    names = dict(zip(content.columns, column_names(content.columns), strict=True))
    table = Table(IN_MEMORY, content.rename(names), pl.int_range(content.height, eager=True))
    images = partial(MemoryImages, MemoryFiles(files, Folder(Path.cwd())))
    return table_samples(table, options, images, no_cache, no_cache, progress)


def _read(path: Path, options: SourceOptions, progress: Progress, cache: Path | None) -> Source:
    suffix = path.suffix.lower()
    if path.name in (XLSA_FEATURES, XLSA_SPLITS):
        path = path.parent
    if (path / XLSA_SPLITS).is_file():
        return read_xlsa(path, cache, progress)
    if path.is_dir():
        return read_images(path, options, Cache(cache), progress)
    until_changed = Cache(cache, path)
    if suffix in TABLE_SUFFIXES:
        return read_sample_table(path, options, until_changed, Cache(cache), progress)
    if suffix in (".zip", *IMAGE_SUFFIXES):
        return read_images(path, options, until_changed, progress)
    if suffix in (".npy", ".npz"):
        arrays = read_npy(path) if suffix == ".npy" else read_npz(path, until_changed)
        return from_arrays(arrays, path.name, until_changed, progress)
    raise AnyshotError(
        f"Cannot tell what {path.name} is. Give a folder or zip of images, a table "
        "(.csv, .tsv, .xlsx, .parquet, .jsonl) or features (.npy, .npz)."
    )


def _merge_classes(source: Source, origin: str) -> Source:
    """Give each class one spelling, and declare every class that a label names."""
    used = pl.concat([source.samples["label"], source.samples["truth"]]).drop_nulls()
    counts = dict(used.to_frame().group_by("label", maintain_order=True).len().rows())
    # A spelling that the source declares outweighs any that its samples use.
    declared = {name: len(used) + counts.pop(name, 1) for name in source.classes}
    labels = declared | counts
    names, notes = merge_spellings(labels, origin)
    samples = source.samples
    if any(names.get(label) != label for label in labels):
        renamed = pl.col("label", "truth").replace_strict(
            names, default=None, return_dtype=pl.String
        )
        samples = samples.with_columns(renamed)
    # A class that only the ground truth has is not declared, or its name would reach a model.
    taught = {*map(names.get, source.classes), *samples["label"].unique()}
    classes = [name for name in dict.fromkeys(names.values()) if name in taught]
    if not source.classes:
        # Sorted, so that the order of the rows does not decide the classes' colours and keys.
        classes.sort(
            key=lambda name: (len(name) if name.isdecimal() else float("inf"), name.casefold())
        )
    return replace(source, samples=samples, classes=tuple(classes), notes=(*source.notes, *notes))


def _duplicate_notes(samples: pl.DataFrame) -> list[str]:
    samples = samples.filter(
        may_repeat(samples["fingerprint"]), pl.col("fingerprint").is_not_null()
    )
    repeats = samples["fingerprint"].filter(~samples["fingerprint"].is_first_distinct())
    if repeats.is_empty():
        return []
    twins = samples["id"].filter(samples["fingerprint"] == repeats[0]).to_list()
    return [f"Found {counted(len(repeats), 'exact duplicate')}: {listed(twins, 3)} are the same."]
