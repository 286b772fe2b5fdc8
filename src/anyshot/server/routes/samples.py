"""The Samples view."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Body, Query, Response

from anyshot.api.candidates import bring_in_matches
from anyshot.api.project import Project
from anyshot.numerics.arrays import IntArray
from anyshot.project.provisional import provisional
from anyshot.project.samples.dataset import Rows
from anyshot.server.fields import Count, Row, Text
from anyshot.server.responses import ArraysResponse, packed
from anyshot.server.workbench import ProjectDep, WorkbenchDep
from anyshot.views.samples import Sample, SampleEvidence
from anyshot.views.search import Criteria, SourceColumn
from anyshot.views.shots import ShotRecommendation

router = APIRouter()

SHOT, JUNK = 1, 2
BEST_FITS = 100


@router.get("/predictions", response_class=ArraysResponse)
def predictions(project: ProjectDep) -> ArraysResponse:
    """Each sample's class (int32, -1 for none), confidence (float32) and flags (uint8)."""
    states = project.samples.states()
    return packed(
        states.classes.astype("<i4"),
        states.confidence.astype("<f4"),
        (SHOT * states.shot + JUNK * states.junk).astype(np.uint8),
        revision=states.revision,
        predicted=states.predicted_revision,
    )


@router.get("/source-rows", response_class=ArraysResponse)
def source_rows(project: ProjectDep) -> ArraysResponse:
    """Each sample's row in the source (int32), by which the page follows it during encoding."""
    rows, source = project.samples.source_rows()
    return packed(rows.astype("<i4"), source=source)


@router.get("/map", response_class=ArraysResponse)
def layout(project: ProjectDep, workbench: WorkbenchDep) -> ArraysResponse:
    """Each sample's x and y (float32). A rough layout comes at once, and then refines."""
    points = project.map.layout()
    if not points.refined:
        workbench.jobs.start("map", project.map.refine, workbench.is_catching_up)
    return packed(points.points.astype("<f4"), map=points.version)


@router.post("/samples")
def samples(
    project: ProjectDep, rows: Annotated[list[Row], Body(embed=True, max_length=2_000)]
) -> list[Sample]:
    return project.samples.get(Rows(rows))


@router.get("/samples/{row}/image", response_class=Response)
def image(
    project: ProjectDep, row: Row, size: Annotated[int, Query(ge=16, le=2_048)] = 128
) -> Response:
    """A browser may keep it, so its address should also carry the status's `samples`."""
    # An <img> can send no header, and an image has no need of the newest fit.
    provisional(awaited="saved")
    content = project.samples.picture(Rows([row]), size)
    return Response(
        content, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=3600"}
    )


@router.put("/selection", status_code=204)
def select(project: ProjectDep, rows: Annotated[list[Row], Body(embed=True)]) -> None:
    project.select(Rows(rows))


@router.get("/samples/{row}/evidence")
def sample_evidence(project: ProjectDep, row: Row) -> SampleEvidence:
    return project.samples.evidence(Rows([row]))


@router.post("/samples/{row}/similar")
def similar_samples(
    project: ProjectDep, row: Row, criteria: Criteria, words: Text = ""
) -> list[int]:
    """The sample itself, then those most like it among what /find would give."""
    among = Rows(_find(project, criteria, words))
    return [row, *project.samples.similar(Rows([row]), among=among)["row"]]


@router.get("/columns")
def source_columns(project: ProjectDep) -> list[SourceColumn]:
    return project.samples.columns()


@router.post("/find", response_class=ArraysResponse)
def find_samples(
    project: ProjectDep, workbench: WorkbenchDep, criteria: Criteria, words: Text = ""
) -> ArraysResponse:
    """The rows (int32) that meet the criteria; with `words`, those that fit them best."""
    if criteria.text:
        workbench.bring_in(bring_in_matches, criteria.text)
    return packed(_find(project, criteria, words).astype("<i4"))


def _find(project: Project, criteria: Criteria, words: str) -> IntArray:
    found = project.samples.find(words=words, n=BEST_FITS if words else None, **vars(criteria))
    return found["row"].to_numpy()


@router.get("/shots", response_class=ArraysResponse)
def shots_by_coverage(project: ProjectDep) -> ArraysResponse:
    """Each shot's row (int32), widest coverage first, and how many samples it covers (int32)."""
    shots = project.shots.by_coverage()
    return packed(*(shots[name].to_numpy().astype("<i4") for name in ("row", "covers")))


@router.get("/shots/{row}/coverage", response_class=ArraysResponse)
def shot_coverage(project: ProjectDep, row: Row) -> ArraysResponse:
    """The rows (int32) that a shot covers, most similar first, and their similarity (float32)."""
    covered = project.shots.coverage(Rows([row]))
    return packed(
        covered["row"].to_numpy().astype("<i4"), covered["similarity"].to_numpy().astype("<f4")
    )


@router.post("/shots/suggest")
def suggest_shots(
    project: ProjectDep,
    n: Annotated[Count, Body()],
    region: Annotated[list[Row] | None, Body()] = None,
) -> ShotRecommendation:
    return project.shots.recommend(n, None if region is None else Rows(region))
