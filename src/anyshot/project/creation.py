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
from anyshot.project import sync
from anyshot.project.edits import labels as edits
from anyshot.project.edits.answers import make_multilabel
from anyshot.project.edits.draft import Draft
from anyshot.project.edits.options import Options, apply
from anyshot.project.samples.following import MatchBy
from anyshot.project.storage import inputs
from anyshot.project.storage.anchors import Reading
from anyshot.project.storage.authors import current_author
from anyshot.project.storage.database import FILE
from anyshot.project.storage.decisions import DecisionKind, Decisions
from anyshot.project.storage.origin import NAMED_COLUMNS, Origin
from anyshot.project.storage.store import Store
from anyshot.project.workspace import Workspace
from anyshot.sources import keep_source, read_classes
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
    folder: Path,
    source: Path | None,
    columns: SourceOptions,
    options: Options,
    runtime: Runtime,
    match_by: MatchBy | None = None,
) -> Workspace:
    """An existing project, with any options that it has not had before as one more edit."""
    stored = earlier = _origin(folder)
    if source is not None and stored.find(folder) != source.resolve():
        if not source.exists():
            raise AnyshotError(f"{source} does not exist.")
        if _opens(folder, runtime):
            raise AnyshotError(
                f"{folder} is the project of {stored.find(folder)}. "
                f"Name another folder as {option('project')}."
            )
        stored = stored.at(source, folder)
    if columns.multilabel and not stored.multilabel:
        stored = _made_multilabel(stored, folder, runtime)
    stored = _with_choices(
        stored.migrated(folder), folder, _with_classes(columns, options), runtime
    )
    if stored != earlier:
        stored = stored.pinned(stored.read(folder, runtime.progress))
        with Store(folder).transaction(write=True) as transaction:
            transaction.note(stored.changes("path", "relative", "reading", *NAMED_COLUMNS))
    workspace = Workspace(folder, runtime, match_by=match_by)
    inputs.remember(workspace.store, *vars(options).values())
    fresh = options.beyond(stored.options)
    if any(value is not None for value in vars(fresh).values()):

        def change(draft: Draft) -> str:
            workspace.notes += apply(draft, fresh, stored.columns, runtime)
            draft.outside_history[DecisionKind.ORIGIN, "options"] = (
                stored.options | options.signature()
            )
            return "Applied new options"

        workspace.save(change)
    return workspace


def _with_choices(stored: Origin, folder: Path, given: SourceOptions, runtime: Runtime) -> Origin:
    """What would give other samples is taken only if the source cannot be read without it."""
    old, unset = stored.columns, vars(SourceOptions())
    new = {k: v for k, v in vars(given).items() if v not in (unset[k], getattr(old, k))}
    for name in new.keys() & {"classes", "no_label"}:
        new[name] = tuple(dict.fromkeys((*getattr(old, name), *new[name])))
    changed = stored.with_columns(replace(old, **new)) if new else stored
    if new.keys() <= {"classes", "no_label", "group_column", "image_folder"}:
        return changed
    try:
        stored.read(folder, runtime.progress)
    except AnyshotError:
        return changed
    raise AnyshotError(
        f"{folder} was made with other columns or rows, which cannot change. "
        f"Name another folder as {option('project')}."
    )


def _with_classes(columns: SourceOptions, options: Options) -> SourceOptions:
    """The classes that were given settle whether a label such as "NA" is one."""
    names = () if options.classes is None else read_classes(options.classes).names
    return replace(columns, classes=names)


def _made_multilabel(stored: Origin, folder: Path, runtime: Runtime) -> Origin:
    """Before the project is opened, since its source may already have several labels a sample."""
    stored = replace(stored, multilabel=True)
    source = stored.read(folder, runtime.progress)
    with Store(folder).transaction(write=True) as transaction:
        draft = Draft(Decisions().refreshed(transaction), source, None)
        draft.save(transaction, make_multilabel(draft))
    return stored


def _opens(folder: Path, runtime: Runtime) -> bool:
    """Whether the project finds its source, and most of its labelled samples in it."""
    try:
        Workspace(folder, runtime)
    except AnyshotError:
        return False
    return True


def _origin(folder: Path) -> Origin:
    with Store(folder).transaction() as transaction:
        return Origin.of(Decisions().refreshed(transaction))


def _fill(
    folder: Path, data: Any, columns: SourceOptions, options: Options, runtime: Runtime
) -> list[str]:
    path = keep_source(data, folder / "source")
    columns = _with_classes(columns, options)
    stored = Origin(labels_from_source=options.labels is None, options=options.signature())
    stored = replace(stored, multilabel=columns.multilabel).with_columns(columns).at(path, folder)
    source = stored.read(folder, runtime.progress)
    stored = stored.pinned(source)
    draft = Draft(Decisions(), source, {})
    if columns.multilabel:
        make_multilabel(draft)
        # A list answers only the classes that exist, so those that were given come first.
        edits.add_classes(draft, columns.classes)
    if stored.labels_from_source:
        edits.add_classes(draft, source.classes)
        edits.label(draft, sync.labels_of(source))
    encoders, notes = (options.encoders, []) if options.encoders else default_encoders(source)
    defaults = replace(
        options,
        encoders=encoders,
        seed=options.seed or 0,
        attributes=source.attributes if options.attributes is None else options.attributes,
    )
    draft.author = current_author()
    notes += apply(draft, defaults, columns, runtime)
    draft.outside_history |= stored.changes()
    store = Store.create(folder)
    inputs.remember(store, *vars(options).values())
    with store.transaction(write=True) as transaction:
        draft.save(transaction, "Created the project")
        sync.remember(transaction, Reading(source))
    return notes
