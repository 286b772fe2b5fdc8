"""Finding more of one class."""

from fastapi import APIRouter
from pydantic import BaseModel

from anyshot.api.candidates import bring_in_candidates
from anyshot.project.outcome import Outcome
from anyshot.server.fields import Count, Name, Text
from anyshot.server.workbench import ProjectDep, WorkbenchDep
from anyshot.views.find import FindProgress
from anyshot.views.samples import Sample

router = APIRouter(prefix="/find-more")


class Sought(BaseModel):
    name: Name


class SoughtByWords(Sought):
    words: Text


class SoughtCount(Sought):
    n: Count


@router.post("/start")
def start_finding(project: ProjectDep, request: SoughtByWords) -> Outcome:
    return project.find.start(request.name, request.words)


@router.post("/queue")
def find_queue(project: ProjectDep, workbench: WorkbenchDep, request: SoughtCount) -> list[Sample]:
    workbench.bring_in(bring_in_candidates, request.n, request.name)
    return project.find.queue(request.name, request.n)


@router.post("/progress")
def find_progress(project: ProjectDep, request: Sought) -> FindProgress:
    return project.find.progress(request.name)


@router.post("/draw")
def draw_at_random(project: ProjectDep, request: SoughtCount) -> Outcome:
    return project.find.draw(request.name, request.n)


@router.post("/stop-drawing")
def stop_drawing(project: ProjectDep, request: Sought) -> Outcome:
    return project.find.stop_drawing(request.name)
