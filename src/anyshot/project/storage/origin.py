"""Where a project's samples come from, and how they are read."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import TypeAdapter

from anyshot.errors import AnyshotError
from anyshot.messages import option
from anyshot.progress import Progress
from anyshot.project.storage.decisions import DecisionKind, Decisions
from anyshot.project.storage.format_1_source import recover
from anyshot.project.storage.store import Changes, Store
from anyshot.sources import read_source
from anyshot.sources.samples import Columns, Source, SourceOptions
from anyshot.sources.tables.label_cells import AMBIGUOUS
from anyshot.sources.tables.table import reading

NAMED_COLUMNS = ("text_columns", "label_column", "id_column")
_OPTIONS = TypeAdapter(SourceOptions)


@dataclass(frozen=True)
class Origin:
    path: str = ""
    relative: str | None = None
    """From the project's folder, which finds a source that moved together with it."""
    text_columns: list[str] = field(default_factory=list)
    label_column: str | None = None
    id_column: str | None = None
    labels_from_source: bool = True
    """Whether class folders or a label column teach, as they do unless `--labels` was given."""
    reading: dict[str, Any] | None = None
    """The other `SourceOptions`, with the columns that were chosen. Format 1 did not store them."""
    contents: str | None = None
    """A digest of the samples as last seen."""
    encoded: bool = False
    """Whether creation ran to its end."""
    options: dict[str, Any] = field(default_factory=dict)
    """The options last given with the source, so that repeating a command repeats no edit."""
    multilabel: bool = False
    """A setting, which undo can take back, so it is not stored with the rest."""

    @classmethod
    def of(cls, decisions: Decisions) -> "Origin":
        return cls(**decisions[DecisionKind.ORIGIN], multilabel=decisions.settings.multilabel)

    @property
    def columns(self) -> SourceOptions:
        named = {name: getattr(self, name) for name in NAMED_COLUMNS}
        named |= {"use_labels": self.labels_from_source, "multilabel": self.multilabel}
        # Before format 3, no folder was read as tables.
        stored: dict[str, Any] = {"tables": ()} | (self.reading or {"format_1": True})
        return _OPTIONS.validate_python(stored | named)

    def with_columns(self, options: SourceOptions) -> "Origin":
        reading = _OPTIONS.dump_python(options, mode="json")
        del reading["use_labels"], reading["multilabel"]
        named = {name: reading.pop(name) for name in NAMED_COLUMNS}
        return replace(self, reading=reading, **named)

    def pinned(self, source: Source) -> "Origin":
        """With all that was inferred from `source` settled, so that a change cannot overturn it."""
        options = self.columns
        folder = options.image_folder
        if folder and not (Path(self.path).parent / folder).is_dir():
            folder = str(Path(folder).resolve())
        classes = (*options.classes, *sorted(AMBIGUOUS & {*source.classes} - {*options.classes}))
        usual = source.chosen if options.usual == Columns() else options.usual
        return self.with_columns(
            replace(
                options, usual=usual, classes=classes, image_folder=folder, tables=source.tables
            )
        )

    def changes(self, *names: str) -> Changes:
        """What stores these fields, by default all."""
        stored = names or [name for name in vars(self) if name != "multilabel"]
        return {(DecisionKind.ORIGIN, name): getattr(self, name) for name in stored}

    def at(self, source: Path, folder: Path) -> "Origin":
        source, folder = source.resolve(), folder.resolve()
        one_drive = source.anchor == folder.anchor
        relative = Path(os.path.relpath(source, folder)).as_posix() if one_drive else None
        return replace(self, path=str(source), relative=relative)

    def find(self, folder: Path) -> Path | None:
        places = [folder / self.relative] if self.relative else []
        return next((p.resolve() for p in (*places, Path(self.path)) if p.exists()), None)

    def read(self, folder: Path, progress: Progress) -> Source:
        path = self.find(folder)
        if path is None:
            raise AnyshotError(
                f"The project's source is no longer at {self.path}. Its labels are safe: "
                f"open the source at its new place, with {folder} as {option('project')}."
            )
        options = self.migrated(folder).columns
        return read_source(path, options, progress=progress, cache=folder / "cache" / "source")

    def migrated(self, folder: Path) -> "Origin":
        """For a project of format 1, with the way that it read its source found and stored."""
        if self.reading is not None or (path := self.find(folder)) is None:
            return self
        with Store(folder).transaction() as transaction:
            earlier = transaction.blob("fingerprints")
        with reading(path):
            found = earlier and recover(path, self.columns, pl.read_parquet(earlier).to_series())
        if not found:
            return self
        with Store(folder).transaction(write=True) as transaction:
            transaction.note(self.with_columns(found).changes("reading"))
        return self.with_columns(found)
