"""The Learners view."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Body
from pydantic import BaseModel, Field

from anyshot.api.learners import Adjustment
from anyshot.project.outcome import Outcome
from anyshot.project.samples.dataset import Rows
from anyshot.server.fields import Name, Row
from anyshot.server.responses import ArraysResponse, packed
from anyshot.server.uploads import UploadDep
from anyshot.server.workbench import ProjectDep, WorkbenchDep
from anyshot.views.learners.advice import LearnerAdvice
from anyshot.views.learners.bars import Bar, BarCount
from anyshot.views.learners.clusters import Axis, Cluster
from anyshot.views.learners.matrix import LearnerMatrix
from anyshot.views.learners.votes import LearnerPair, Part, Tally

router = APIRouter()


class LearnerNames(BaseModel):
    learners: list[str]


class LearnerBar(LearnerNames):
    classes: list[Name] | None = None
    part: Part
    bin: int | None = None
    against: str | None = None


class BarsRequest(BaseModel):
    bars: list[LearnerBar] = Field(max_length=1_000)
    rows: list[Row]


class LearnerSwitch(LearnerNames):
    on: bool


class LearnerWeight(BaseModel):
    learner: str
    weight: float


class WeightStep(BaseModel):
    learner: str
    rows: list[Row]
    increase: bool


class ChangedClusters(BaseModel):
    axis: Axis
    clusters: list[Cluster] = Field(max_length=1_000)


@router.get("/learners")
def learner_matrix(project: ProjectDep) -> LearnerMatrix:
    return project.learners.matrix()


@router.post("/learners/tally")
def learner_tally(project: ProjectDep, rows: Annotated[list[Row], Body(embed=True)]) -> Tally:
    return project.learners.tally(Rows(rows))


@router.post("/learners/find")
def find_in_bar(project: ProjectDep, bar: LearnerBar) -> list[int]:
    return project.learners.rows(Bar(**dict(bar))).tolist()


@router.post("/learners/count")
def count_in_bars(project: ProjectDep, request: BarsRequest) -> list[BarCount]:
    return project.learners.count([Bar(**dict(bar)) for bar in request.bars], Rows(request.rows))


@router.get("/learners/influence", response_class=ArraysResponse)
def learner_influence(project: ProjectDep, workbench: WorkbenchDep, learner: str) -> ArraysResponse:
    """The threshold and each sample's change of confidence (float32), then a byte for each sample:
    1 if its class depends on the learner.
    """
    influence = project.learners.measure_influence(
        learner, watcher=lambda *_: workbench.jobs.give_way()
    )
    decided = np.zeros(len(influence.change), np.uint8)
    decided[influence.decided["row"].to_numpy()] = 1
    return packed(np.append(influence.threshold, influence.change).astype("<f4"), decided)


@router.get("/learners/disagreements")
def learner_disagreements(project: ProjectDep) -> list[list[int]]:
    return project.learners.disagreements().tolist()


@router.get("/learners/compare")
def compare_learners(project: ProjectDep, first: str, second: str) -> LearnerPair:
    return project.learners.compare(first, second)


@router.get("/learners/recommend")
def recommend_learners(project: ProjectDep) -> LearnerAdvice:
    return project.learners.recommend()


@router.post("/learners/switch")
def switch_learners(project: ProjectDep, request: LearnerSwitch) -> Outcome:
    return project.learners.switch(request.learners, request.on)


@router.post("/learners/use")
def use_learners(project: ProjectDep, request: LearnerNames) -> Outcome:
    return project.learners.use(request.learners)


@router.post("/learners/weight")
def set_learner_weight(project: ProjectDep, request: LearnerWeight) -> Outcome:
    return project.learners.set_weight(request.learner, request.weight)


@router.post("/learners/reset")
def reset_learner_weight(
    project: ProjectDep, learner: Annotated[str | None, Body(embed=True)] = None
) -> Outcome:
    return project.learners.reset_weight(learner)


@router.post("/learners/adjust")
def adjust_learner_weight(project: ProjectDep, request: WeightStep) -> Adjustment:
    adjust = project.learners.raise_weight if request.increase else project.learners.lower_weight
    return adjust(request.learner, Rows(request.rows))


@router.post("/learners/arrange")
def arrange_clusters(project: ProjectDep, request: ChangedClusters) -> Outcome | None:
    return project.learners.arrange(request.axis, *request.clusters)


@router.post("/learners/regroup")
def regroup(project: ProjectDep, axis: Annotated[Axis, Body(embed=True)]) -> Outcome:
    return project.learners.regroup(axis)


@router.get("/learners/encoders")
def usual_encoders(project: ProjectDep) -> list[str]:
    return project.learners.encoders()


@router.post("/learners/encoders")
def add_encoder(project: ProjectDep, encoder: Annotated[Name, Body(embed=True)]) -> Outcome:
    return project.learners.add_encoder(encoder)


@router.post("/uploads/features")
def add_features(project: ProjectDep, file: UploadDep) -> Outcome:
    return project.learners.add_features(file)
