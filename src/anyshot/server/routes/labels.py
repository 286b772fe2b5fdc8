"""Labelling."""

from dataclasses import replace

from fastapi import APIRouter
from pydantic import BaseModel

from anyshot.api.candidates import bring_in_candidates
from anyshot.api.labels import Labelled
from anyshot.messages import in_words
from anyshot.project.outcome import Outcome
from anyshot.project.samples.dataset import Rows
from anyshot.server.fields import Count, Name, Row
from anyshot.server.uploads import UploadDep
from anyshot.server.workbench import Order, ProjectDep, WorkbenchDep
from anyshot.views.samples import Sample

router = APIRouter()


class Selection(BaseModel):
    rows: list[Row]


class Labels(Selection):
    labels: Name | list[Name | list[Name] | None] | None
    """One class for all the rows, or one class or list each; null returns a shot to the pool."""


class ClassAnswers(Selection):
    name: Name
    answers: bool | list[bool | None] | None
    """Whether the rows are of this class, for all or for each; null takes an answer back."""


class Junk(Selection):
    junk: bool


class QueueRequest(BaseModel):
    n: Count
    exclude: list[Row] = []
    keep: list[Row] = []
    """Rows that the tab still shows, and so goes on holding."""


class ClassQueueRequest(BaseModel):
    name: Name
    n: Count
    likeliest: bool


@router.post("/queue")
def queue(project: ProjectDep, workbench: WorkbenchDep, request: QueueRequest) -> list[Sample]:
    workbench.bring_in(bring_in_candidates, request.n)
    return project.samples.queue(request.n, Rows(request.exclude), Rows(request.keep))


@router.post("/answers/queue")
def answer_queue(project: ProjectDep, request: ClassQueueRequest) -> list[Sample]:
    return project.samples.unanswered(request.name, request.n, request.likeliest)


@router.post("/labels")
def label(project: ProjectDep, request: Labels, order: Order = None) -> Labelled:
    return project.assign(Rows(request.rows, order), request.labels)


@router.post("/uploads/labels")
def import_labels(project: ProjectDep, file: UploadDep) -> Labelled:
    """A table of labels, another tool's JSON, or the zip of an export."""
    labelled = project.label(file)
    return replace(labelled, notes=tuple(map(in_words, labelled.notes)))


@router.post("/changes/dismiss", status_code=204)
def dismiss_changes(project: ProjectDep) -> None:
    project.dismiss_changes()


@router.post("/answers")
def answer(project: ProjectDep, request: ClassAnswers, order: Order = None) -> Outcome:
    return project.answer(Rows(request.rows, order), request.name, request.answers)


@router.post("/skip")
def skip(project: ProjectDep, request: Selection, order: Order = None) -> Outcome:
    return project.skip(Rows(request.rows, order))


@router.post("/unskip")
def unskip(project: ProjectDep) -> Outcome:
    return project.unskip()


@router.post("/junk")
def set_aside(project: ProjectDep, request: Junk, order: Order = None) -> Outcome:
    return project.set_aside(Rows(request.rows, order), request.junk)
