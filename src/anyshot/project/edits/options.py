"""The choices that come with a source, as edits of its project."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from anyshot.cache.keys import digest
from anyshot.classifier.candidates import read_among
from anyshot.encoders.runtime import Runtime
from anyshot.errors import AnyshotError
from anyshot.messages import counted
from anyshot.methods.contracts import MethodName
from anyshot.project.edits import attributes as attribute_edits
from anyshot.project.edits import given_labels
from anyshot.project.edits import labels as edits
from anyshot.project.edits.draft import Draft
from anyshot.project.edits.encoders import put_encoder
from anyshot.project.label_tables.reading import read_labels
from anyshot.project.samples import truth
from anyshot.project.storage.decisions import DecisionKind, all_names
from anyshot.sources import class_key, match_classes, read_attributes, read_classes
from anyshot.sources.samples import ClassList, SourceOptions
from anyshot.sources.tables.table import Table

Encoder = str | Callable[..., Any]


@dataclass(frozen=True)
class Options:
    """None leaves a choice to the source, the default or the project."""

    labels: Any = None
    """A label table or mapping, or "none" to ignore the source's own labels.

    An export's folder, zip or JSON comes as the table that `exchange.importing` makes of it.
    """
    truth: Any = None
    classes: Any = None
    attributes: Any = None
    encoders: Sequence[Encoder] | None = None
    method: MethodName | None = None
    seed: int | None = None
    among: Any = None
    use_pool: bool | None = None
    loaded_attributes: Any = None
    """An attribute table that the project has already, among whose rows `classes` now chooses."""

    def signature(self) -> dict[str, str]:
        """The choices that a command can make, and their files' contents, to recognise a repeat."""
        return {
            name: digest(_content(value))
            for name, value in vars(self).items()
            if isinstance(value, str | int | PathLike | list | Table)
        }

    def beyond(self, signature: Mapping[str, str]) -> "Options":
        """Only the choices that differ from an earlier `signature`."""
        same = {name for name, value in self.signature().items() if signature.get(name) == value}
        if self.attributes is not None and "attributes" not in same:
            # The classes say which rows of a new attribute table count.
            same.discard("classes")
        choosing = "attributes" in same and self.classes is not None and "classes" not in same
        loaded = self.attributes if choosing else None
        return replace(self, **dict.fromkeys(same), loaded_attributes=loaded)


def apply(draft: Draft, options: Options, columns: SourceOptions, runtime: Runtime) -> list[str]:
    """Make the draft follow the options, and give notes on what was inferred."""
    notes: list[str] = []
    classes = None if options.classes is None else read_classes(options.classes)
    labels: dict[int, str | None] = {}
    if options.labels is not None and not _is_none(options.labels):
        labels = given_labels.news(
            draft, read_labels(options.labels, draft.source, columns, _class_names(draft)), notes
        )
    if classes is not None:
        notes += classes.notes
        if options.attributes is not None or options.loaded_attributes is not None:
            classes = _respelled(classes, [*_class_names(draft), *filter(None, labels.values())])
        # A class that was renamed or merged since does not return under its old name.
        new = [name for name in classes.names if draft.find_class(name) is None]
        edits.add_classes(draft, new, classes.descriptions)
    _, changes = given_labels.apply(draft, _changed(draft, labels))
    notes += changes.notes
    if changes.replaced:
        notes.append(f"Replaced {counted(changes.replaced, 'earlier label')}.")
    if options.attributes is not None:
        table = read_attributes(
            options.attributes, _class_names(draft), attribute_edits.names_of(draft)
        )
        wanted = None if classes is None else classes.names
        attribute_edits.replace_table(draft, table, wanted)
    if classes is not None and options.loaded_attributes is not None:
        table = read_attributes(options.loaded_attributes, _class_names(draft))
        notes += attribute_edits.choose_rows(draft, table, classes.names)
    if options.truth is not None:
        rows = read_labels(options.truth, draft.source, columns, _class_names(draft), truth=True)
        name, content = truth.stored(draft.source, given_labels.by_row(rows, draft.source, notes))
        draft.blobs[name] = content
        draft.put(DecisionKind.SETTING, "truth", name)
    for encoder in options.encoders or ():
        described = {record.name: record.description for record in draft.classes.values()}
        put_encoder(draft, runtime.pin(encoder, draft.source.kind, described))
    if options.method is not None:
        set_method(draft, options.method)
    if options.seed is not None:
        if not 0 <= options.seed < 2**32:
            raise AnyshotError(f"The seed runs from 0 to {2**32 - 1}, not {options.seed}.")
        draft.put(DecisionKind.SETTING, "seed", options.seed)
    if options.use_pool is not None:
        draft.put(DecisionKind.SETTING, "use_pool", options.use_pool)
    if options.among is not None:
        among = read_among(options.among, all_names(draft.classes.values()))
        if not isinstance(among, str):
            among = [draft.existing_class(name).name for name in among]
        draft.put(DecisionKind.SETTING, "among", among)
    return notes


def _changed(draft: Draft, labels: Mapping[int, str | None]) -> dict[int, str | None]:
    """The labels that no earlier table gave, so that corrections made since then stand."""
    changed = {}
    for anchor, (row, name) in zip(draft.anchors(labels), labels.items(), strict=True):
        if name is None or class_key(draft.get(DecisionKind.GIVEN, anchor) or "") != class_key(
            name
        ):
            changed[row] = draft.outside_history[DecisionKind.GIVEN, anchor] = name
    return changed


def _class_names(draft: Draft) -> list[str]:
    return [record.name for record in draft.classes.values()]


def _respelled(classes: ClassList, known: Sequence[str]) -> ClassList:
    """A list from an attribute table's makers says "killer+whale" for a known "killer whale"."""
    spellings = match_classes(classes.names, known)
    return ClassList(
        tuple(spellings.get(name, name) for name in classes.names),
        {spellings.get(name, name): text for name, text in classes.descriptions.items()},
    )


def _content(value: Any) -> Any:
    """What changes when an option's file does, or when images move in its class folders."""
    if isinstance(value, Table):
        return value.frame.write_json().encode()
    # Unlike `Path.is_file`, this accepts a list of classes too long to be a file's name.
    if isinstance(value, str | PathLike) and os.path.isfile(value):  # noqa: PTH113
        return Path(value).read_bytes()
    return str(value)


def _is_none(labels: Any) -> bool:
    return isinstance(labels, str) and labels.casefold() == "none"


def set_method(draft: Draft, method: str) -> str:
    if method not in get_args(MethodName):
        raise AnyshotError(f'The method is "auto" or "paper", not "{method}".')
    if method != draft.decisions.settings.method:
        draft.put(DecisionKind.SETTING, "method", method)
    return f"Switched to the {method} method"
