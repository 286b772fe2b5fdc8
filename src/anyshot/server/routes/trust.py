"""The Trust view."""

from dataclasses import dataclass, fields
from typing import Annotated

import polars as pl
from fastapi import APIRouter, Body

from anyshot.project.samples.dataset import Rows
from anyshot.project.workspace import Outcome
from anyshot.server.fields import Name, Row
from anyshot.server.workbench import Order, ProjectDep
from anyshot.sources.tables.label_sets import as_texts
from anyshot.views.trust.audits import Audit, Question

router = APIRouter()

MOST_LISTED = 200


@dataclass(frozen=True)
class Suspect:
    row: int
    label: str
    likely: str
    suspicion: float
    flagged: bool


@dataclass(frozen=True)
class Group:
    rows: list[int]
    labels: list[str]
    """The classes of the shots among them."""


@dataclass(frozen=True)
class Groups:
    groups: list[Group]
    total: int
    """How many groups there are, of which only the first may be listed."""
    ungrouped: list[int]


@dataclass(frozen=True)
class Audits:
    questions: list[Question]
    results: list[Audit]


@router.get("/doubts/suspects")
def suspects(project: ProjectDep) -> list[Suspect]:
    table = (
        project.doubts.suspects().select(field.name for field in fields(Suspect)).head(MOST_LISTED)
    )
    table = table.with_columns(as_texts(table["label"]), as_texts(table["likely"]))
    return [Suspect(**row) for row in table.iter_rows(named=True)]


@router.get("/doubts/strangers")
def strangers(project: ProjectDep) -> Groups:
    flagged = project.doubts.strangers().filter("flagged").sort("rank", maintain_order=True)
    return _grouped(flagged.with_columns(label=pl.lit(None, pl.String)))


@router.get("/doubts/duplicates")
def duplicates(project: ProjectDep) -> Groups:
    return _grouped(project.doubts.duplicates())


def _grouped(table: pl.DataFrame) -> Groups:
    members = "row", pl.col("label").drop_nulls().unique(maintain_order=True)
    groups = table.drop_nulls("group").group_by("group").agg(members).sort("group")
    listed = [Group(rows, labels) for _, rows, labels in groups.head(MOST_LISTED).iter_rows()]
    return Groups(listed, len(groups), table.filter(pl.col("group").is_null())["row"].to_list())


@router.get("/audits")
def audits(project: ProjectDep) -> Audits:
    return Audits(project.audits.questions(), project.audits.results())


@router.post("/audits/start")
def start_audit(project: ProjectDep, n: Annotated[int, Body(embed=True)]) -> Outcome:
    return project.audits.start(n)


@router.post("/audits/answer")
def answer_audit(
    project: ProjectDep,
    row: Annotated[Row, Body()],
    label: Annotated[Name | list[Name], Body()],
    order: Order = None,
) -> Outcome:
    return project.audits.answer(Rows([row], order), [label])


@router.post("/audits/finish")
def finish_audit(project: ProjectDep) -> Outcome:
    return project.audits.finish()


@router.post("/audits/discard")
def discard_audit(project: ProjectDep) -> Outcome:
    return project.audits.discard()
