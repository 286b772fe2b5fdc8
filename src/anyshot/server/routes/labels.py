"""Labelling."""

from fastapi import APIRouter
from pydantic import BaseModel

from anyshot.project.samples.dataset import Rows
from anyshot.project.workspace import Outcome
from anyshot.server.fields import Count, Name, Row
from anyshot.server.workbench import Order, ProjectDep
from anyshot.views.samples import Sample

router = APIRouter()


class Selection(BaseModel):
    rows: list[Row]


class Labels(Selection):
    labels: Name | list[Name | None] | None
    """One class for all the rows, or one each; null returns a shot to the pool."""


class Junk(Selection):
    junk: bool


class QueueRequest(BaseModel):
    n: Count
    exclude: list[Row] = []


@router.post("/queue")
def queue(project: ProjectDep, request: QueueRequest) -> list[Sample]:
    return project.samples.queue(request.n, Rows(request.exclude))


@router.post("/labels")
def label(project: ProjectDep, request: Labels, order: Order = None) -> Outcome:
    return project.assign(Rows(request.rows, order), request.labels)


@router.post("/skip")
def skip(project: ProjectDep, request: Selection, order: Order = None) -> Outcome:
    return project.skip(Rows(request.rows, order))


@router.post("/unskip")
def unskip(project: ProjectDep) -> Outcome:
    return project.unskip()


@router.post("/junk")
def set_aside(project: ProjectDep, request: Junk, order: Order = None) -> Outcome:
    return project.set_aside(Rows(request.rows, order), request.junk)
