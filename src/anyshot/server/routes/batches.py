"""Adding a batch of samples."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, Field

from anyshot.api.batches import Added
from anyshot.api.project import Project
from anyshot.errors import AnyshotError
from anyshot.messages import in_words
from anyshot.server.fields import Name
from anyshot.server.uploads import UploadDep
from anyshot.server.workbench import ProjectDep, Workbench, WorkbenchDep

router = APIRouter()


class BatchChoices(BaseModel):
    batch: Name | None = None
    """Its name; by default the file's."""
    text_column: Name | None = None


class BatchPath(BatchChoices):
    path: str = Field(min_length=1, max_length=4096, pattern=r"^[^\x00]*$")
    """Of a file or folder on the server's machine."""


async def _is_shared(request: Request) -> bool:
    return request.app.state.access.is_shared


Shared = Annotated[bool, Depends(_is_shared)]
"""The token gives access to the project, and not to the other files of someone else's machine."""


@router.post("/uploads/batch")
def add_file(
    project: ProjectDep,
    workbench: WorkbenchDep,
    file: UploadDep,
    shared: Shared,
    batch: Annotated[Name | None, Query()] = None,
    text_column: Annotated[Name | None, Query()] = None,
) -> Added:
    """A table, a zip, an image or a feature file."""
    choices = BatchChoices(batch=batch, text_column=text_column)
    return _add(project, workbench, file, choices, shared)


@router.post("/batch/path")
def add_path(
    project: ProjectDep, workbench: WorkbenchDep, request: BatchPath, shared: Shared
) -> Added:
    if shared:
        raise AnyshotError(
            "This workbench can be reached from other machines, so it reads no paths. "
            "Choose a file instead, or a zip of the folder."
        )
    # A file manager's "Copy as path" adds quotes.
    typed = request.path.strip().strip("\"'")
    if not (path := Path(os.path.expanduser(typed))).is_absolute():  # noqa: PTH111
        raise AnyshotError(f"Give the whole path, such as {project.path.parent / 'today'}.")
    return _add(project, workbench, path, request, shared)


def _add(
    project: Project, workbench: Workbench, source: Path, choices: BatchChoices, shared: bool
) -> Added:
    added = project.add(
        source, name=choices.batch, text_column=choices.text_column, follow_paths=not shared
    )
    if project.workspace.snapshot().dataset.waiting:
        workbench.jobs.start("prepare", workbench.encode)
    return replace(added, notes=tuple(map(in_words, added.notes)))
