"""The labels that people gave in an export, or in the tool that it went to."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path, PureWindowsPath
from posixpath import basename, commonprefix
from typing import Any

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import counted, quoted
from anyshot.sources.file_trees import Archive, FileTree, Folder, Listing
from anyshot.sources.images.folders import EXPORTED_TABLE, POOL, exported_files, path_ids
from anyshot.sources.tables.cells import cell_text
from anyshot.sources.tables.table import Table, reading

TASKS = "tasks.json"
CHOICES = "label"
"""The name of the control that holds the class in Label Studio."""
FIFTYONE_LABELS = "labels.json"

_Row = tuple[int, Any, list[str]]
"""The number of an entry in its file, its sample's id, and the classes that it gives."""


def read_export(path: Path, decided: Collection[str]) -> Table | None:
    """`id` and `label` from an export's folder or zip, or from another tool's JSON; else None.

    An image that has not moved in class folders says nothing new about the `decided` ids.
    """
    with reading(path):
        if path.is_dir():
            return _from_store(path.resolve().name, Folder(path), decided)
        if path.suffix.lower() == ".zip":
            return _from_store(path.name, Archive(path), decided)
        if path.suffix.lower() == ".json":
            beside = EXPORTED_TABLE if path.with_name(EXPORTED_TABLE).is_file() else None
            return _from_json(path.name, path.read_bytes(), Folder(path.parent), beside)
    return None


def _from_store(name: str, store: Folder | Archive, decided: Collection[str]) -> Table:
    listing = store.listing()
    # A zip often wraps everything in a folder.
    shared = commonprefix(list(listing.stamps))
    root = shared.removesuffix(basename(shared))
    table = root + EXPORTED_TABLE if root + EXPORTED_TABLE in listing.stamps else None
    for file in (root + TASKS, root + FIFTYONE_LABELS):
        if file in listing.stamps:
            try:
                content = store.read(file)
            except AnyshotError as error:
                raise AnyshotError(f"Cannot read {quoted(file)} in {name}: {error}.") from None
            if found := _from_json(file, content, store, table):
                return found
            raise AnyshotError(
                f"{quoted(file)} in {name} is not Label Studio's or FiftyOne's JSON."
            )
    if table is None:
        raise AnyshotError(
            f"{name} has no {EXPORTED_TABLE}. Give a table, or a folder or zip that Anyshot wrote."
        )
    return _class_folders(name, exported_files(store, table), listing, root, decided)


def _class_folders(
    name: str, files: pl.DataFrame, listing: Listing, root: str, decided: Collection[str]
) -> Table:
    """The images that moved, and the shots that did not."""
    files = files.with_columns(folder=pl.col("file").str.extract("(.*)/"))
    # The commonest, since the label of a row may have been edited.
    counts = Counter(files["folder", "label"].rows())
    classes = dict(sorted(counts, key=counts.__getitem__))
    # An export gives no two files one name.
    exported = {basename(row["file"]): row for row in files.iter_rows(named=True)}
    places = []
    for file in path_ids([f.removeprefix(root) for f in listing.stamps if f.startswith(root)]):
        folder, _, rest = file.partition("/")
        if rest and folder.lower() not in POOL and basename(rest) in exported:
            places.append((exported[basename(rest)], folder))
    kept = {*path_ids([f.removeprefix(root) for f in listing.folders]), *(f for _, f in places)}
    renamed = _renamed(((row["folder"], folder) for row, folder in places), classes, kept)
    moved = [
        (row["id"], folder)
        for row, folder in places
        if folder != row["folder"]
        and (row["labelled_by"] == "person" or folder != renamed.get(row["folder"]))
    ]
    settled = {*decided, *(sample for sample, _ in moved)}
    shots = [
        (row["id"], folder)
        for row, folder in places
        if row["labelled_by"] == "person" and row["id"] not in settled
    ]
    notes = [
        f"{quoted(new)} looks like the folder {quoted(old)} renamed, so what the model put there "
        "stays in the pool."
        for old, new in renamed.items()
    ]
    rows = enumerate([*moved, *shots], 1)
    return _table(name, [(n, sample, [classes.get(f) or f]) for n, (sample, f) in rows], notes)


def _renamed(
    moves: Iterable[tuple[str, str]], exported: Collection[str], kept: Collection[str]
) -> dict[str, str]:
    """The new names of folders that are gone, and whose images lie in just one new folder."""
    homes = defaultdict(set)
    for old, new in moves:
        if old not in kept and new not in exported:
            homes[old].add(new)
    return {old: new.pop() for old, new in homes.items() if len(new) == 1}


def _from_json(name: str, content: bytes, store: FileTree, table: str | None) -> Table | None:
    try:
        parsed = json.loads(content)
    except (ValueError, RecursionError):
        return None
    try:
        match parsed:
            case [{"data": dict()}, *_]:
                return _label_studio(name, parsed)
            case {"labels": dict() as targets}:
                files = exported_files(store, table)["file", "id"].rows() if table else []
                ids = {PureWindowsPath(file).stem: sample for file, sample in files}
                return _fiftyone(name, targets, parsed.get("classes"), ids)
    except (AttributeError, LookupError, TypeError):
        raise AnyshotError(f"{name} is not as its tool writes it. Export it again.") from None
    return None


def _label_studio(name: str, tasks: list[Any]) -> Table:
    """Of a task's annotations, one marked as ground truth counts, or else the latest."""
    rows: list[_Row] = []
    disputed = predicted = blank = 0
    for number, task in enumerate(tasks, 1):
        annotations = sorted(
            (found for found in task.get("annotations") or () if not found.get("was_cancelled")),
            key=lambda found: (bool(found.get("ground_truth")), found.get("updated_at") or ""),
        )
        if answers := list(filter(None, map(_choices, annotations))):
            rows.append((number, task["data"].get("sample_id"), answers[-1]))
            disputed += any(answer != answers[-1] for answer in answers)
        elif annotations:
            blank += 1
        else:
            predicted += bool(task.get("predictions"))
    notes = _left_out(predicted)
    if blank:
        notes.append(f'Left out {counted(blank, "annotated task")} with no choice in "{CHOICES}".')
    if disputed:
        notes.append(
            f"The annotations of {counted(disputed, 'task')} disagree. "
            "The one marked as ground truth counts, or else the latest."
        )
    return _table(name, rows, notes)


def _choices(annotation: Any) -> list[str]:
    return [
        cell_text(choice)
        for result in annotation["result"] or ()
        if result.get("from_name") == CHOICES
        for choice in result["value"].get("choices", ())
    ]


def _fiftyone(
    name: str, targets: Mapping[str, Any], classes: list[str] | None, ids: Mapping[str, str]
) -> Table:
    """A target is a class's number or name, an object that holds one, or a list of such."""
    rows: list[_Row] = []
    predicted, numbered = 0, dict(enumerate(classes or ()))
    for number, (image, target) in enumerate(targets.items(), 1):
        entries = target if isinstance(target, list) else [target]
        entries = [entry if isinstance(entry, dict) else {"label": entry} for entry in entries]
        labels = [entry["label"] for entry in entries if entry.get("confidence") is None]
        predicted += len(labels) < len(entries)
        names = [
            cell_text(numbered[label] if numbered and type(label) is int else label)
            for label in labels
            if label is not None
        ]
        # FiftyOne names an image by its stem or, if asked to, by its full path.
        rows.append((number, ids.get(image) or ids.get(PureWindowsPath(image).stem, image), names))
    return _table(name, rows, _left_out(predicted))


def _left_out(predictions: int) -> list[str]:
    return [f"Left out {counted(predictions, 'prediction')}."] if predictions else []


def _table(name: str, rows: list[_Row], notes: list[str]) -> Table:
    frame = pl.DataFrame(
        [(number, cell_text(sample), labels) for number, sample, labels in rows if labels],
        {"row": pl.Int64, "id": pl.String, "label": pl.List(pl.String)},
        orient="row",
    )
    return Table(name, frame.drop("row"), frame["row"], notes=tuple(notes))
