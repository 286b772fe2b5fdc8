"""Telling which format a folder, zip or JSON file of labels is in."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from posixpath import basename, commonprefix
from typing import Any

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.exchange import class_folders, fiftyone, label_studio
from anyshot.messages import counted, listed, quoted
from anyshot.sources.file_trees import Archive, Folder
from anyshot.sources.images.folders import EXPORTED_TABLE, exported_files
from anyshot.sources.tables.table import Table, reading

_WRITTEN = (label_studio.TASKS, fiftyone.LABELS)


def read_export(labels: Any, multilabel: bool = False) -> Any:
    """A table for an export's folder or zip, or for another tool's JSON. Else `labels` itself."""
    table = _read_export(labels)
    return table if multilabel or table is labels else _without_empty_lists(table)


def _without_empty_lists(table: Table) -> Table:
    """With one label a sample, to choose no class is to give no answer."""
    if not isinstance((labels := table.frame["label"]).dtype, pl.List):
        return table
    empty = labels.list.len() == 0
    note = f"Left out {counted(int(empty.sum()), 'annotated task')} with no choice."
    notes = (*table.notes, *[note] * empty.any())
    return replace(
        table, frame=table.frame.filter(~empty), rows=table.rows.filter(~empty), notes=notes
    )


def _read_export(labels: Any) -> Any:
    if not isinstance(labels, str | PathLike) or str(labels).casefold() == "none":
        return labels
    path = Path(labels)
    with reading(path):
        if path.is_dir():
            return _from_tree(path.resolve().name, Folder(path))
        if path.suffix.lower() == ".zip":
            return _from_tree(path.name, Archive(path))
        if path.suffix.lower() == ".json":
            beside = path.with_name(EXPORTED_TABLE).is_file()
            exported = (
                partial(exported_files, Folder(path.parent), EXPORTED_TABLE) if beside else None
            )
            return _from_json(path.name, path.read_bytes(), exported) or labels
    return labels


def _from_tree(name: str, tree: Folder | Archive) -> Table:
    listing = tree.listing()
    # A zip often wraps everything in a folder.
    shared = commonprefix(list(listing.stamps))
    root = shared.removesuffix(basename(shared))
    top = [file for path in listing.stamps if "/" not in (file := path.removeprefix(root))]
    try:
        contents = {file: tree.read(root + file) for file in top if file.lower().endswith(".json")}
    except AnyshotError as error:
        raise AnyshotError(f"Cannot read the JSON in {name}: {error}.") from None
    contents.pop(fiftyone.PREDICTIONS, None)
    exported = (
        partial(exported_files, tree, root + EXPORTED_TABLE) if EXPORTED_TABLE in top else None
    )
    tables = {
        file: table
        for file, content in contents.items()
        if (table := _from_json(file, content, exported))
    }
    # What a tool saved beside the file that Anyshot wrote is the later word.
    returned = [file for file in tables if file not in _WRITTEN] or list(tables)
    if len(returned) > 1:
        raise AnyshotError(
            f"{name} has labels in {listed(sorted(returned))}. Give the file that you mean."
        )
    if returned:
        return tables[returned[0]]
    if damaged := [file for file in _WRITTEN if file in contents]:
        raise AnyshotError(
            f"{quoted(damaged[0])} in {name} is not Label Studio's or FiftyOne's JSON."
        )
    if exported is None:
        raise AnyshotError(
            f"{name} has no {EXPORTED_TABLE}. Give a table, or a folder or zip that Anyshot wrote."
        )
    return class_folders.read(name, exported(), tree, listing, root)


def _from_json(
    name: str, content: bytes, exported: Callable[[], pl.DataFrame] | None
) -> Table | None:
    try:
        parsed = json.loads(content)
    except (ValueError, RecursionError):
        return None
    try:
        match parsed:
            case [{"data": dict()}, *_]:
                return label_studio.read(name, parsed)
            case {"labels": dict()}:
                return fiftyone.read(name, parsed, exported() if exported else None)
    except (AttributeError, LookupError, TypeError):
        raise AnyshotError(f"{name} is not as its tool writes it. Export it again.") from None
    return None
