"""Downloads."""

from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from anyshot.exchange import ExportFormat
from anyshot.server.responses import download, zipped
from anyshot.server.routes.trust import Promised
from anyshot.server.workbench import ProjectDep, WorkbenchDep
from anyshot.sources import table_bytes

router = APIRouter(prefix="/export")

Probability = Annotated[float, Query(ge=0, le=1)]


@router.get("/predictions", response_class=Response)
def export_predictions(
    project: ProjectDep,
    promise: Promised,
    format: Literal["csv", "xlsx", "parquet", "jsonl"] = "csv",
    probabilities: bool = False,
    min_probability: Probability = 0,
) -> Response:
    table = project.predictions(
        probabilities=probabilities, min_probability=min_probability, **promise
    )
    return download(table_bytes(table, format), f"predictions.{format}")


@router.get("/folder", response_class=Response)
def export_folder(
    project: ProjectDep,
    workbench: WorkbenchDep,
    promise: Promised,
    format: ExportFormat,
    min_probability: Probability = 0,
) -> Response:
    write = partial(project.export, format=format, min_probability=min_probability, **promise)
    return zipped(write, format, workbench.jobs.report)


@router.get("/report", response_class=Response)
def export_report(project: ProjectDep) -> Response:
    from anyshot.exchange.report import render

    return download(render(project.workspace, project.map), "report.html")
