"""The Trust view."""

from dataclasses import dataclass, fields
from typing import Annotated, Any

import polars as pl
from fastapi import APIRouter, Body, Depends, Response

from anyshot.project.outcome import Outcome
from anyshot.project.samples.dataset import Rows
from anyshot.server.fields import Name, Row
from anyshot.server.responses import download
from anyshot.server.workbench import Order, ProjectDep
from anyshot.sources import table_bytes
from anyshot.sources.tables.label_sets import as_texts
from anyshot.views.trust import counts as counting
from anyshot.views.trust.audits import Audit, Question
from anyshot.views.trust.testset import Plan, ScoredStep, TradeOff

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
    test_score: Audit | None


@dataclass(frozen=True)
class Count:
    part: str | None
    """Its value of the column that is counted by."""
    name: str
    estimate: int
    low: int
    high: int


@dataclass(frozen=True)
class Counts:
    counts: list[Count]
    answers: int
    caveat: str
    columns: list[str]
    """Those that can be counted by."""


def _promised(
    precision: float | None = None,
    per_class: bool = False,
    recall: float | None = None,
    recall_of: str = "",
) -> dict[str, Any]:
    wanted = None if recall is None else {recall_of: recall}
    return {"precision": precision, "per_class": per_class, "recall": wanted}


Promised = Annotated[dict[str, Any], Depends(_promised)]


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
    audits = project.audits
    return Audits(audits.questions(), audits.results(), audits.test_score())


@router.get("/audits/steps")
def scored_steps(project: ProjectDep) -> list[ScoredStep]:
    return project.audits.steps()


@router.get("/audits/thresholds")
def thresholds(project: ProjectDep, promise: Promised, new: bool = False) -> Plan:
    return project.audits.thresholds(**promise, new=new)


@router.get("/audits/trade-off")
def trade_off(project: ProjectDep, per_class: bool = False, new: bool = False) -> TradeOff:
    return project.audits.trade_off(per_class=per_class, new=new)


@router.get("/counts")
def counts(project: ProjectDep, by_column: str | None = None) -> Counts:
    snapshot = project.workspace.whole()
    found = counting.counts(project.workspace, snapshot, by_column)
    part = pl.lit(None) if by_column is None else pl.first()
    table = found.table.select(part.cast(pl.String).alias("part"), pl.nth(-4, -3, -2, -1))
    listed = [Count(*row) for row in table.iter_rows()]
    return Counts(listed, found.answers, found.caveat, counting.count_columns(snapshot))


@router.get("/export/counts", response_class=Response)
def counts_table(project: ProjectDep, by_column: str | None = None) -> Response:
    return download(table_bytes(project.counts(by_column), "csv"), "counts.csv")


@router.post("/audits/start")
def start_audit(
    project: ProjectDep, n: Annotated[int, Body()], keep: Annotated[bool, Body()] = False
) -> Outcome:
    return project.audits.start(n, keep=keep)


@router.post("/audits/release")
def release_test_set(project: ProjectDep) -> Outcome:
    return project.audits.release()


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
