"""Where a project's samples come from, and how they are read."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from anyshot.errors import AnyshotError
from anyshot.progress import Progress
from anyshot.project.storage.decisions import DecisionKind, Decisions
from anyshot.project.storage.store import Changes
from anyshot.sources import read_source
from anyshot.sources.samples import Source, SourceOptions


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
    contents: str | None = None
    """A digest of the samples as last seen."""
    encoded: bool = False
    """Whether creation ran to its end."""
    options: dict[str, Any] = field(default_factory=dict)
    """The options last given with the source, so that repeating a command repeats no edit."""

    @classmethod
    def of(cls, decisions: Decisions) -> "Origin":
        return cls(**decisions[DecisionKind.ORIGIN])

    @property
    def columns(self) -> SourceOptions:
        return SourceOptions(
            tuple(self.text_columns), self.label_column, self.id_column, self.labels_from_source
        )

    def changes(self, *names: str) -> Changes:
        """What stores these fields, by default all."""
        return {(DecisionKind.ORIGIN, name): getattr(self, name) for name in names or vars(self)}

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
                f"run `anyshot open NEW_PLACE --project {folder}`."
            )
        return read_source(path, self.columns, progress=progress, cache=folder / "cache" / "source")
