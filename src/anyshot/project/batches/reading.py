"""Reading a new batch as the project read its own source, and refusing one of another kind."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import listed, option, quoted
from anyshot.progress import Progress
from anyshot.project.storage.origin import Origin
from anyshot.sources import class_key, keep_source, read_source
from anyshot.sources.batches.joining import as_batch, with_features_of
from anyshot.sources.file_trees import Archive, Folder
from anyshot.sources.images.collections import FileImages, unjoined
from anyshot.sources.images.folders import path_ids
from anyshot.sources.roles import longest_run
from anyshot.sources.samples import Source, SourceOptions
from anyshot.sources.tables.headers import header_key
from anyshot.sources.tables.table import Table

IN_MEMORY = "added"
"""The name of a batch that came from Python's memory."""


def batch_name(data: Any) -> str:
    if not isinstance(data, str | os.PathLike):
        return IN_MEMORY
    path = Path(os.path.abspath(data))  # noqa: PTH100
    return path_ids([(path.name if path.is_dir() else path.stem) or IN_MEMORY]).item()


def read_batch(
    data: Any, given: SourceOptions, origin: Origin, own: Source, scratch: Path, progress: Progress
) -> Source:
    """`own` is the project's source. Data from memory is written under `scratch`."""
    if isinstance(data, str) and not os.path.exists(data):  # noqa: PTH110
        raise AnyshotError(f"{quoted(data)} does not exist. To add texts, give a list.")
    path, stored = keep_source(data, scratch), origin.columns
    name = "The batch" if path.parent == scratch else path.name
    # Folders or a column that the project was told to ignore are no labels in a batch either.
    offered = own.chosen.label or own.samples["label"].count() or "folder_1" in own.columns.columns
    ignored = bool(offered and not stored.use_labels and not given.label_column)
    options = replace(
        given,
        usual=replace(own.chosen, label=own.chosen.label or stored.label_column),
        use_labels=given.use_labels and not ignored,
        multilabel=stored.multilabel,
        no_label=(*stored.no_label, *given.no_label),
        classes=stored.classes,
        group_column=None if own.group_column == own.batch_column else own.group_column,
    )
    if stored.label_column and not own.chosen.label:
        # For folders, a label column is a level of them, and one that is absent is passed over.
        is_tree = path.is_dir() or path.suffix.lower() == ".zip"
        options = replace(options, label_column=given.label_column or is_tree * stored.label_column)
    # A file of the same type as the first is likely to have its header in the same place.
    rows = {k: getattr(stored, k) for k in ("header_row", "skip_rows") if getattr(given, k) is None}
    attempts = [options]
    if path.suffix == Path(origin.path).suffix and replace(options, **rows) != options:
        attempts.insert(0, replace(options, **rows))
    errors = []
    for attempt in attempts:
        try:
            new = of_the_kind(own, read_source(path, attempt, progress), name)
            _check_texts(own, new, given, name)
            # An id column may hold just the row numbers, as it does for images from memory.
            numbers = pl.int_range(len(new), eager=True).cast(pl.String)
            new = replace(new, numbered=new.numbered or numbers.equals(new.samples["id"]))
            return as_batch(_with_trusted_labels(own, new, given, ignored), batch_name(data))
        except AnyshotError as error:
            errors.append(error)
    raise errors[0]


def of_the_kind(own: Source, new: Source, name: str) -> Source:
    """The batch with the learners of the project's `own` source, if it has them."""
    if new.kind != own.kind:
        raise AnyshotError(f"{name} holds {new.kind}, and the project {own.kind}.")
    # Read by the project's names, a longer vector would lose its end unseen.
    numbers, run = new.chosen.numbers, longest_run([*new.chosen.numbers, *new.columns.columns])
    if numbers and {*numbers} < {*run} and not {*run} - {*numbers} <= {*own.columns.columns}:
        raise AnyshotError(
            f"{name} has {len(run):,} numbers a sample, and the earlier samples have "
            f"{len(numbers):,}. They must come from the same model."
        )
    new = with_features_of(own, new, name)
    if own.name_scores is None:
        return replace(new, name_scores=None)
    places = {class_key(each): place for place, each in enumerate(new.classes)}
    if new.name_scores is None or not places.keys() >= {*map(class_key, own.classes)}:
        raise AnyshotError(
            f'{name} needs "name_scores" for {listed(own.classes)}, as the earlier samples have.'
        )
    order = [places[class_key(each)] for each in own.classes]
    order += sorted({*places.values()} - {*order})
    scores = np.asarray(new.name_scores)[:, order[: len(own.classes)]]
    return replace(new, name_scores=scores, classes=tuple(new.classes[k] for k in order))


def check_self_contained(new: Source, file: Any) -> None:
    """Refuse a source whose images are other files than itself."""
    for row in range(len(new) if new.images else 0):
        assert new.images is not None
        images, place = unjoined(new.images, row)
        if isinstance(images, FileImages) and not isinstance(store := images.store, Archive):
            name = images.names[place]
            if not (
                store.root / name == file if isinstance(store, Folder) else name in store.contents
            ):
                raise AnyshotError("The table names images that are not in it. Give a zip of them.")


def _check_texts(own: Source, new: Source, given: SourceOptions, name: str) -> None:
    """Another column of prose, such as a subject line, would pass for the text unseen."""
    usual, read = own.chosen.texts, new.chosen.texts
    if new.kind != "texts" or given.text_columns or not usual or not read:
        return
    others = {*new.columns.columns} - {*read, new.batch_column}
    if others and [*map(header_key, read)] not in ([*map(header_key, usual)], ["text"]):
        table = Table(name, new.columns, pl.Series())
        raise AnyshotError(
            f"{name} has no column {listed([c for c in usual if not table.find(c)])}, where the "
            f"project's texts are. {table.column_list()}\n"
            f"Name the column of its texts with {option('text_column')}."
        )


def _with_trusted_labels(own: Source, new: Source, given: SourceOptions, ignored: bool) -> Source:
    usual, read = own.chosen.label, new.chosen.label
    # Where the project's label column is absent, a "category" is some other fact.
    other = usual and read and header_key(read) not in (header_key(usual), "label")
    if given.label_column or (given.use_labels and not ignored and not other):
        return new
    notes = new.notes
    if given.use_labels and (column := read or ("folder_1" in new.columns.columns and "folder_1")):
        why = "ignores its source's labels" if ignored else f"has them in {quoted(usual or '')}"
        advice = f"To take them, give {option('label_column', column)}."
        notes = (*notes, f"Took no labels from the batch, since the project {why}. {advice}")
    return replace(
        new,
        samples=new.samples.with_columns(label=pl.lit(None, pl.String)),
        classes=own.classes if new.name_scores is not None else (),
        chosen=replace(new.chosen, label=None) if other else new.chosen,
        notes=notes,
    )
