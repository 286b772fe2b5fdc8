"""Conflicts between people, and the samples that are handed out to them."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Response
from pydantic import BaseModel

from anyshot.exchange.hand_outs import HandOutFormat
from anyshot.project.outcome import Outcome
from anyshot.project.samples.dataset import Rows
from anyshot.server.fields import Count, Name, Row
from anyshot.server.responses import download, zipped
from anyshot.server.workbench import Order, ProjectDep, WorkbenchDep
from anyshot.views.trust.conflicts import Conflict

router = APIRouter()

MOST_LISTED = 200


class Settlement(BaseModel):
    rows: list[Row] | None = None
    """Null stands for every conflict."""
    side: Name | None = None
    label: Name | None = None


class HandOutRequest(BaseModel):
    by: Name
    n: Count
    format: Literal["xlsx", "csv", "label-studio"]


@dataclass(frozen=True)
class StillOut:
    by: str
    unlabelled: int


@router.get("/conflicts")
def conflicts(project: ProjectDep) -> list[Conflict]:
    return project.conflicts.open(MOST_LISTED)


@router.post("/conflicts/settle")
def settle(project: ProjectDep, request: Settlement, order: Order = None) -> Outcome:
    rows = None if request.rows is None else Rows(request.rows, order)
    return project.conflicts.settle(rows, request.label, side=request.side)


@router.put("/hand-outs/tab")
def hold(
    project: ProjectDep, rows: Annotated[list[Row], Body()], audit: Annotated[bool, Body()] = False
) -> list[int]:
    """Hold these rows for the tab, unless others do. Gives all the rows that others hold."""
    return project.hand_outs.hold(Rows(rows), audit).tolist()


@router.post("/hand-outs/tab", status_code=204)
def renew(project: ProjectDep) -> None:
    project.hand_outs.renew()


@router.delete("/hand-outs/tab", status_code=204)
def release(project: ProjectDep) -> None:
    project.hand_outs.release()


@router.get("/hand-outs/exported")
def exported_hand_outs(project: ProjectDep) -> list[StillOut]:
    counts = project.hand_outs.table().filter(in_page=False)["by"].value_counts().sort("by")
    return [StillOut(*row) for row in counts.iter_rows()]


@router.post("/hand-outs/exported/release", status_code=204)
def release_exported(project: ProjectDep, by: Annotated[Name, Body(embed=True)]) -> None:
    project.hand_outs.release(by)


@router.post("/export/hand-out", response_class=Response)
def export_hand_out(
    project: ProjectDep, workbench: WorkbenchDep, request: HandOutRequest
) -> Response:
    def write(path: Path) -> None:
        format: HandOutFormat = "label-studio" if request.format == "label-studio" else "table"
        project.hand_outs.export(path, request.n, format, by=request.by)

    if request.format == "label-studio":
        return zipped(write, "hand-out", workbench.jobs.report)
    with TemporaryDirectory() as folder:
        write(file := Path(folder, f"hand-out.{request.format}"))
        return download(file.read_bytes(), file.name)
