"""Making a project for a source, or taking up the one that it has."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from anyshot.cache.folders import SUFFIX, new_folder
from anyshot.encoders import default_encoders
from anyshot.encoders.runtime import Runtime
from anyshot.errors import AnyshotError
from anyshot.messages import option
from anyshot.project.edits import labels as edits
from anyshot.project.edits.draft import Draft
from anyshot.project.edits.options import Options, apply
from anyshot.project.samples import sync
from anyshot.project.storage import inputs
from anyshot.project.storage.anchors import Reading
from anyshot.project.storage.database import FILE
from anyshot.project.storage.decisions import DecisionKind, Decisions
from anyshot.project.storage.origin import Origin
from anyshot.project.storage.store import Store
from anyshot.project.workspace import Workspace
from anyshot.sources import keep_source
from anyshot.sources.samples import SourceOptions


def is_project(path: Path) -> bool:
    return (path / FILE).is_file()


def default_folder(source: Any) -> Path:
    """`NAME.anyshot` in the current folder, after the source's name."""
    if not isinstance(source, str | os.PathLike):
        return Path(f"samples{SUFFIX}")
    path = Path(source).resolve()
    return Path(f"{(path.name if path.is_dir() else path.stem) or 'samples'}{SUFFIX}")


def create(
    source: Any, folder: Path, columns: SourceOptions, options: Options, runtime: Runtime
) -> Workspace:
    """A new project, not yet encoded. It appears whole or not at all, and replaces nothing."""
    if is_project(folder) and isinstance(source, str | os.PathLike):
        stored = _origin(folder)
        same = (
            stored.find(folder) == Path(source).resolve() and stored.options == options.signature()
        )
        if same and not stored.encoded:
            return resume(folder, Path(source), columns, options, runtime)
    if is_project(folder):
        raise AnyshotError(
            f"{folder} already exists, and is left as it is. "
            f"Open it, or name another folder as {option('project')}."
        )
    if isinstance(source, str | os.PathLike) and not Path(source).exists():
        raise AnyshotError(f"{source} does not exist.")
    with new_folder(folder) as draft:
        notes = _fill(draft, source, columns, options, runtime)
    return Workspace(folder, runtime, notes)


def resume(
    folder: Path, source: Path | None, columns: SourceOptions, options: Options, runtime: Runtime
) -> Workspace:
    """An existing project, with any options that it has not had before as one more edit."""
    stored = _origin(folder)
    for name in ("text_columns", "label_column", "id_column"):
        if getattr(columns, name) not in (None, (), getattr(stored.columns, name)):
            raise AnyshotError(
                f"{folder} was made with other columns, which cannot change. "
                f"Name another folder as {option('project')}."
            )
    if source is not None and stored.find(folder) != source.resolve():
        if not source.exists():
            raise AnyshotError(f"{source} does not exist.")
        if stored.find(folder) is not None:
            raise AnyshotError(
                f"{folder} is the project of {stored.find(folder)}. "
                f"Name another folder as {option('project')}."
            )
        moved = stored.at(source, folder)
        moved.read(folder, runtime.progress)
        with Store(folder).transaction(write=True) as transaction:
            transaction.note(moved.changes("path", "relative"))
    workspace = Workspace(folder, runtime)
    inputs.remember(workspace.store, *vars(options).values())
    fresh = options.beyond(stored.options)
    if any(value is not None for value in vars(fresh).values()):

        def change(draft: Draft) -> str:
            workspace.notes += apply(draft, fresh, stored.columns, runtime)
            draft.notes[DecisionKind.ORIGIN, "options"] = stored.options | options.signature()
            return "Applied new options"

        workspace.save(change)
    return workspace


def _origin(folder: Path) -> Origin:
    with Store(folder).transaction() as transaction:
        return Origin.of(Decisions().refreshed(transaction))


def _fill(
    folder: Path, data: Any, columns: SourceOptions, options: Options, runtime: Runtime
) -> list[str]:
    path = keep_source(data, folder / "source")
    stored = Origin(
        text_columns=list(columns.text_columns),
        label_column=columns.label_column,
        id_column=columns.id_column,
        labels_from_source=options.labels is None,
        options=options.signature(),
    ).at(path, folder)
    source = stored.read(folder, runtime.progress)
    draft = Draft(Decisions(), source, {})
    if stored.labels_from_source:
        edits.add_classes(draft, source.classes)
        edits.label(draft, sync.labels_of(source))
    defaults = replace(
        options,
        encoders=options.encoders or default_encoders(source.kind),
        seed=options.seed or 0,
        attributes=source.attributes if options.attributes is None else options.attributes,
    )
    notes = apply(draft, defaults, columns, runtime)
    draft.notes |= stored.changes()
    store = Store.create(folder)
    inputs.remember(store, *vars(options).values())
    with store.transaction(write=True) as transaction:
        draft.save(transaction, "Created the project")
        sync.remember(transaction, Reading(source))
    return notes
