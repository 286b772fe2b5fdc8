"""Any source, read by the reader for its kind."""

import json
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from anyshot.cache.keys import digest
from anyshot.errors import AnyshotError, AnyshotWarning
from anyshot.messages import counted, listed
from anyshot.progress import Progress, silent
from anyshot.sources.arrays.features import from_arrays
from anyshot.sources.arrays.numpy_files import read_npy, read_npz
from anyshot.sources.arrays.xlsa import read_xlsa
from anyshot.sources.batches.table_folders import TableFolder, holds_tables
from anyshot.sources.cache import Cache
from anyshot.sources.classes.published import XLSA_FEATURES, XLSA_SPLITS
from anyshot.sources.file_trees import IMAGE_SUFFIXES
from anyshot.sources.images.folders import Tree, read_tree
from anyshot.sources.images.paths import ImagePlaces
from anyshot.sources.memory import table_or_arrays
from anyshot.sources.samples import Columns, Source, SourceOptions
from anyshot.sources.table_samples import TableSamples
from anyshot.sources.tables.cells import may_repeat
from anyshot.sources.tables.headers import ROW
from anyshot.sources.tables.label_sets import LabelSet, merge_labels
from anyshot.sources.tables.table import TABLE_SUFFIXES, Table, read_table, reading, table_parts
from anyshot.sources.tables.text_files import File

PART_ROWS = 8_192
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
        ((source, _),) = _read(path, options, progress, cache, None)
    source = _merge_classes(source, path.name, options.multilabel)
    if options.group_column:
        columns = Table(path.name, source.columns, pl.Series())
        source = replace(source, group_column=columns.require(options.group_column))
    return replace(source, notes=(*source.notes, *_duplicate_notes(source.samples)))


def read_parts(
    data: Any, options: SourceOptions, progress: Progress
) -> Iterator[tuple[Source, int]]:
    """A source a few thousand samples at a time, each part with the count of all.

    `data` is a path, a `Source`, or anything in memory that `keep_source` takes.
    """
    is_path = isinstance(data, str | PathLike)
    with reading(path := Path(data if is_path else ".")):
        parts = (
            _read(path, options, progress, None, PART_ROWS)
            if is_path
            else _read_memory(data, options, progress)
        )
        for source, total in parts:
            # The notes on a table say which of its rows are missing from the answer.
            for note in source.notes if source.chosen != Columns() else ():
                warnings.warn(note, AnyshotWarning, stacklevel=1)
            for start in range(0, len(source), PART_ROWS):
                part = source.take(range(start, min(start + PART_ROWS, len(source))))
                yield replace(part, skipped=() if start else source.skipped), total


def _read_memory(
    data: Any, options: SourceOptions, progress: Progress
) -> Iterable[tuple[Source, int]]:
    """It writes nothing to disk."""
    if isinstance(data, Source):
        # Whoever read it has told of what was inferred and skipped.
        return _whole(replace(data, notes=(), skipped=()))
    files: dict[str, bytes] = {}
    content = table_or_arrays(data, files.__setitem__)
    if not isinstance(content, pl.DataFrame):
        return _whole(from_arrays(content, IN_MEMORY, Cache(None), progress))
    if content.columns == ["text"]:
        # A list of texts has no header that could name another column.
        options = replace(options, text_columns=())
    places = ImagePlaces(Path.cwd() / "source", options.image_folder, files)
    return TableSamples(partial(list, [read_table(content, IN_MEMORY)]), options, places, progress)


def _read(
    path: Path, options: SourceOptions, progress: Progress, folder: Path | None, size: int | None
) -> Iterable[tuple[Source, int]]:
    """Only tables come in parts, of `size` rows."""
    suffix = path.suffix.lower()
    if path.name in (XLSA_FEATURES, XLSA_SPLITS):
        path = path.parent
    if (path / XLSA_SPLITS).is_file():
        return _whole(read_xlsa(path, folder, progress))
    if path.is_dir():
        return _read_tree(Tree(path, Cache(folder)), options, progress, folder, size)
    cache = _cache(folder, path, options)
    if suffix in (".npy", ".npz"):
        arrays = read_npy(path) if suffix == ".npy" else read_npz(path, cache)
        return _whole(from_arrays(arrays, path.name, cache, progress))
    file: File = path
    if suffix in (".zip", *IMAGE_SUFFIXES):
        tree = Tree(path, cache)
        if not tree.zipped_table:
            return _read_tree(tree, options, progress, folder, size)
        file = tree.store.file(tree.zipped_table)
    elif suffix not in TABLE_SUFFIXES:
        raise AnyshotError(
            f"Cannot tell what {path.name} is. Give a folder or zip of images or texts, a table "
            "(.csv, .tsv, .xlsx, .parquet, .jsonl) or features (.npy, .npz). "
            "Unpack any other archive first."
        )
    return _table_samples(file, path, options, progress, folder, size)


def _read_tree(
    tree: Tree, options: SourceOptions, progress: Progress, folder: Path | None, size: int | None
) -> Iterable[tuple[Source, int]]:
    if not holds_tables(tree, options):
        return _whole(read_tree(tree, options, progress))

    def reader(name: str) -> TableSamples:
        file = tree.store.file(name)
        own = folder and folder / "tables" / digest(name)
        on_disk = file if isinstance(file, Path) else tree.path
        return _table_samples(file, on_disk, options, progress, own, size)

    tables = TableFolder(tree, options, progress, reader)
    return tables.in_parts() if size else _whole(tables.whole())


def _table_samples(
    file: File,
    path: Path,
    options: SourceOptions,
    progress: Progress,
    folder: Path | None,
    size: int | None,
) -> TableSamples:
    """`path` is the `file` itself, or the zip that it is in."""
    cache = _cache(folder, path, options)
    tables: Callable[[], Iterable[Table]] = partial(table_parts, file, options, size)
    if size is None:
        # Parquet is as quick to read as the cache.
        is_parquet = path.suffix.lower() == ".parquet"
        tables = partial(list, [_kept(tables, Cache(None) if is_parquet else cache)])
    places = ImagePlaces(path.absolute(), options.image_folder)
    return TableSamples(tables, options, places, progress, cache, Cache(folder))


def _cache(folder: Path | None, path: Path, options: SourceOptions) -> Cache:
    rows = (options.sheet or options.usual.sheet, options.header_row, options.skip_rows)
    return Cache(folder, path, key=rows)


def _whole(source: Source) -> list[tuple[Source, int]]:
    return [(source, len(source))]


def _kept(tables: Callable[[], Iterable[Table]], cache: Cache) -> Table:
    """The one table, which is parsed only if the cache lacks it."""
    cells, about = cache.stored_frame("cells"), cache.stored_frame("about")
    if cells is not None and about is not None:
        return Table(frame=cells.drop(ROW), rows=cells[ROW], **json.loads(about.item()))
    (table,) = tables()
    rest = {name: getattr(table, name) for name in ("name", "notes", "sheet", "from_text")}
    cache.store_frame("cells", table.frame.with_columns(table.rows.alias(ROW)))
    cache.store_frame("about", pl.DataFrame([[json.dumps(rest)]]))
    return table


def _merge_classes(source: Source, origin: str, multilabel: bool) -> Source:
    """Give each class one spelling, and declare every class that a label names."""
    used = pl.concat([source.samples["label"], source.samples["truth"]]).drop_nulls()
    counts = dict(used.to_frame().group_by("label", maintain_order=True).len().rows())
    # A spelling that the source declares outweighs any that its samples use.
    declared = {name: len(used) + counts.pop(name, 1) for name in source.classes}
    labels = declared | counts
    names, notes = merge_labels(labels, origin, multilabel)
    samples = source.samples
    if any(names.get(label) != label for label in labels):
        renamed = pl.col("label", "truth").replace_strict(
            names, default=None, return_dtype=pl.String
        )
        samples = samples.with_columns(renamed)
    # A class that only the ground truth has is not declared, or its name would reach a model.
    taught = {*map(names.get, source.classes), *samples["label"].unique()}
    classes = [name for name in dict.fromkeys(names.values()) if name in taught]
    if multilabel:
        classes = list(dict.fromkeys(c for label in classes for c in LabelSet.parse(label).names))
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
    copies = samples["id"].filter(samples["fingerprint"] == repeats[0]).to_list()
    return [f"Found {counted(len(repeats), 'exact duplicate')}: {listed(copies, 3)} are the same."]
