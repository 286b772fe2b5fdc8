"""The project as a whole: its state, jobs, method and history."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Body, Query

from anyshot.messages import in_words
from anyshot.methods.contracts import MethodName
from anyshot.project.outcome import Outcome
from anyshot.project.storage.store import Edit
from anyshot.server.workbench import ProjectDep, Status, WorkbenchDep
from anyshot.views.overview import Overview

router = APIRouter()

Confirm = Annotated[int | None, Query()]
"""The step of another's edit, from the refusal with status 423 that asked about it."""


@router.get("/status")
def status(workbench: WorkbenchDep) -> Status:
    """Cheap enough to poll, which is how the server and the page learn of others' edits."""
    return workbench.status()


@router.post("/catch-up", status_code=204)
def catch_up(workbench: WorkbenchDep) -> None:
    """Answers when the next stage of work on the saved edits ends, or else after a moment."""
    workbench.catch_up(wait=True)


@router.delete("/jobs/{job}", status_code=204)
async def cancel_job(workbench: WorkbenchDep, job: int) -> None:
    workbench.jobs.cancel(job)


@router.post("/encode", status_code=204)
async def resume_encoding(workbench: WorkbenchDep) -> None:
    """Go on with an encoding that was cancelled, or encode the samples that wait."""
    workbench.jobs.start("prepare", workbench.encode)


@router.get("/overview")
def overview(project: ProjectDep) -> Overview:
    info = project.info()
    return replace(info, notes=tuple(map(in_words, info.notes)))


@router.post("/method")
def set_method(project: ProjectDep, method: Annotated[MethodName, Body(embed=True)]) -> Outcome:
    return project.set_method(method)


@router.post("/multi-label")
def make_multilabel(project: ProjectDep) -> Outcome:
    return project.make_multilabel()


@router.get("/history")
def history(project: ProjectDep) -> list[Edit]:
    return project.history()


@router.post("/undo")
def undo(project: ProjectDep, confirm: Confirm = None) -> Outcome:
    return project.undo(confirm=confirm)


@router.post("/redo")
def redo(project: ProjectDep, confirm: Confirm = None) -> Outcome:
    return project.redo(confirm=confirm)


@router.post("/restore")
def restore(
    project: ProjectDep, step: Annotated[int, Body(embed=True)], confirm: Confirm = None
) -> Outcome:
    return project.restore(step, confirm=confirm)
