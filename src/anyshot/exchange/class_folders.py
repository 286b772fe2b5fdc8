"""A folder for each class, as `ImageFolder` loads it, and the moves that a person made in one."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from posixpath import basename
from typing import Any

import polars as pl

from anyshot.errors import AnyshotError, AnyshotWarning
from anyshot.exchange.file_names import FileNames
from anyshot.messages import counted, listed, quoted
from anyshot.sources.file_trees import IMAGE_SUFFIXES, FileTree, Listing
from anyshot.sources.fingerprints import fingerprint
from anyshot.sources.images.folders import EXPORTED_TABLE, path_ids
from anyshot.sources.images.layout import POOL
from anyshot.sources.tables.table import Table

CHECKSUM = "file_checksum"
"""The column of the exported table that tells a file again, whatever its name."""


def folders_for(labels: pl.Series) -> pl.Series:
    """Each sample's folder. A class without samples gets none, since `ImageFolder` refuses it."""
    names = labels.drop_nulls().unique().sort()
    if names.is_empty():
        raise AnyshotError("No sample has a label or a prediction to be sorted by.")
    free = FileNames(taken=[EXPORTED_TABLE, *POOL])
    folders = {name: free.claim(name) for name in names}
    if changed := [folder for name, folder in folders.items() if folder != name]:
        note = (
            f"Some folders differ from their classes' names, to load anywhere: {listed(changed)}."
        )
        warnings.warn(note, AnyshotWarning, stacklevel=1)
    if labels.has_nulls():
        note = f"Left out {counted(labels.null_count(), 'sample')} without a label."
        warnings.warn(note, AnyshotWarning, stacklevel=1)
    return labels.replace_strict(folders, default=None)


def read(name: str, exported: pl.DataFrame, tree: FileTree, listing: Listing, root: str) -> Table:
    """The exported table's rows for the images that are there, labelled by where they now lie."""
    exported = exported.with_columns(folder=pl.col("file").str.extract("(.*)/")).with_row_index(
        "line", 2
    )
    # The commonest, since the label of a row may have been edited.
    counts = Counter(exported["folder", "label"].rows())
    classes = dict(sorted(counts, key=counts.__getitem__))
    places = list(_places(name, exported, tree, listing, root))
    kept = {*path_ids([f.removeprefix(root) for f in listing.folders]), *(f for _, f in places)}
    renamed = _renamed(((row["folder"], folder) for row, folder in places), classes, kept)

    def label(row: dict[str, Any], folder: str) -> str | None:
        is_prediction = row["labelled_by"] != "person"
        if folder == row["folder"] or (is_prediction and folder == renamed.get(row["folder"])):
            return row["label"]
        return None if folder.lower() in POOL else classes.get(folder) or folder

    frame = exported[[row["line"] - 2 for row, _ in places]].with_columns(
        label=pl.Series([label(*place) for place in places], dtype=pl.String)
    )
    notes = [
        f"{quoted(new)} looks like the folder {quoted(old)} renamed, so what the model put there "
        "stays in the pool."
        for old, new in renamed.items()
    ]
    return Table(f"{name}/{EXPORTED_TABLE}", frame.drop("line"), frame["line"], notes=tuple(notes))


def _places(
    name: str, exported: pl.DataFrame, tree: FileTree, listing: Listing, root: str
) -> Iterator[tuple[dict[str, Any], str]]:
    """Each image's row and its folder. An image that has moved is known by its content."""
    by_name = {basename(row["file"]): row for row in exported.iter_rows(named=True)}
    by_checksum = {row.get(CHECKSUM): row for row in by_name.values()}
    stored = sorted(file for file in listing.stamps if file.lower().endswith(IMAGE_SUFFIXES))
    for file, path in zip(stored, path_ids([f.removeprefix(root) for f in stored]), strict=True):
        folder, _, rest = path.partition("/")
        row = by_name.get(basename(path))
        if rest and CHECKSUM in exported.columns and not (row and row["file"] == path):
            checksum = fingerprint(tree.read(file))
            row = row if row and row[CHECKSUM] == checksum else by_checksum.get(checksum)
            if row is None and folder.lower() not in POOL:
                raise AnyshotError(
                    f"{quoted(path)} in {name} is none of the exported images, or has been "
                    "edited. Take it out of the folder, or put the exported file back."
                )
        if rest and row:
            yield row, folder


def _renamed(
    moves: Iterable[tuple[str, str]], exported: Collection[str], kept: Collection[str]
) -> dict[str, str]:
    """The new names of folders that are gone, and whose images lie in just one new folder."""
    homes = defaultdict(set)
    for old, new in moves:
        if old not in kept and new not in exported and new.lower() not in POOL:
            homes[old].add(new)
    return {old: new.pop() for old, new in homes.items() if len(new) == 1}
