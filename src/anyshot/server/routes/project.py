"""The project as a whole: its state, jobs, method and history."""

from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import APIRouter, Body

from anyshot.messages import in_words
from anyshot.methods.contracts import MethodName
from anyshot.project.storage.store import Edit
from anyshot.project.workspace import Outcome
from anyshot.server.jobs import Job
from anyshot.server.workbench import ProjectDep, WorkbenchDep
from anyshot.views.overview import Overview

router = APIRouter()


@dataclass(frozen=True)
class Status:
    samples: str | None
    """Changes when rows change their meaning; None until the project is ready.

    Sent back as the header X-Anyshot-Samples, it has a request about other rows refused.
    """
    revision: int
    """Of the predictions that the other routes give."""
    map: str
    """Changes when there is a newer layout to fetch."""
    jobs: list[Job]
    failure: str | None
    paused: bool
    """Whether reading or encoding the source was cancelled. POST /api/encode goes on."""


@router.get("/status")
def status(workbench: WorkbenchDep) -> Status:
    """Cheap enough to poll, which is how the server and the page learn of others' edits."""
    project, jobs = workbench.project, workbench.jobs
    snapshot = project.workspace.latest if project else None
    # An export finishes an encoding that was cancelled.
    paused = workbench.paused and not (snapshot and snapshot.dataset.complete)
    work = jobs.running(), jobs.failure, paused
    if project is None or snapshot is None:
        return Status(None, 0, "", *work)
    revision = snapshot.decisions.revision
    if project.workspace.decisions().revision != revision:
        jobs.start("fit", project.workspace.snapshot)
    return Status(snapshot.dataset.order, revision, project.map.version, *work)


@router.delete("/jobs/{job}", status_code=204)
async def cancel_job(workbench: WorkbenchDep, job: int) -> None:
    workbench.jobs.cancel(job)


@router.post("/encode", status_code=204)
async def resume_encoding(workbench: WorkbenchDep) -> None:
    """Go on with an encoding that was cancelled."""
    workbench.jobs.start("prepare", workbench.prepare)


@router.get("/overview")
def overview(project: ProjectDep) -> Overview:
    info = project.info()
    return replace(info, notes=tuple(map(in_words, info.notes)))


@router.post("/method")
def set_method(project: ProjectDep, method: Annotated[MethodName, Body(embed=True)]) -> Outcome:
    return project.set_method(method)


@router.get("/history")
def history(project: ProjectDep) -> list[Edit]:
    return project.history()


@router.post("/undo")
def undo(project: ProjectDep) -> Outcome:
    return project.undo()


@router.post("/redo")
def redo(project: ProjectDep) -> Outcome:
    return project.redo()


@router.post("/restore")
def restore(project: ProjectDep, step: Annotated[int, Body(embed=True)]) -> Outcome:
    return project.restore(step)
