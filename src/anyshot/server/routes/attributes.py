"""The Attributes view."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, Response
from pydantic import BaseModel, Field, FiniteFloat

from anyshot.project.outcome import Outcome
from anyshot.project.samples.dataset import Rows
from anyshot.server.fields import Count, Name, Row, Text
from anyshot.server.responses import download
from anyshot.server.uploads import UploadDep
from anyshot.server.workbench import Order, ProjectDep
from anyshot.sources import table_bytes
from anyshot.views.attributes.errors import AttributeAccount, ErrorBars, ErrorBreakdown, Lookalike
from anyshot.views.attributes.steers import RealChange, Since, SteerAdvice, SteerVerdict
from anyshot.views.attributes.summary import AttributeSummary, AttributeValues, ClassPoint
from anyshot.views.attributes.view import EXAMPLES, SEGMENTS
from anyshot.views.attributes.words import AttributeExamples, AttributeReading

router = APIRouter()

Cells = dict[Text, FiniteFloat | Text | None]
Classes = Annotated[list[Name], Body(embed=True)]


class BreakdownRequest(BaseModel):
    attributes: list[Text]
    classes: list[Name]
    over: bool
    predicted: Name | None = None
    samples: Annotated[int, Field(ge=0, le=1_000)] = 0


class AccountRequest(BaseModel):
    row: Row
    label: Name | None = None
    against: Name | None = None


class VerdictRequest(BaseModel):
    since: Since
    focus: list[Name] = []


class ClassDescription(BaseModel):
    name: Name
    values: Cells
    like: Name | None = None


class AttributeRenaming(BaseModel):
    attribute: Text
    new_name: Name


class AttributeRewording(BaseModel):
    attribute: Text
    description: Text


class AttributeAnswer(BaseModel):
    attribute: Text
    rows: list[Row]
    has: bool | None


@router.get("/attributes")
def attribute_summary(project: ProjectDep) -> AttributeSummary:
    return project.attributes.summary()


@router.get("/attributes/values")
def attribute_values(project: ProjectDep) -> AttributeValues:
    return project.attributes.values()


@router.get("/attributes/map")
def class_map(project: ProjectDep) -> list[ClassPoint]:
    return project.attributes.map()


@router.get("/attributes/readings")
def attribute_readings(project: ProjectDep) -> list[AttributeReading]:
    return project.attributes.readings()


@router.get("/attributes/examples")
def attribute_examples(
    project: ProjectDep, attribute: Text, n: Count = EXAMPLES
) -> AttributeExamples:
    return project.attributes.examples(attribute, n)


@router.post("/attributes/reword")
def reword_attribute(project: ProjectDep, request: AttributeRewording) -> Outcome:
    return project.attributes.reword(request.attribute, request.description)


@router.post("/attributes/answer")
def answer_attribute(project: ProjectDep, request: AttributeAnswer, order: Order = None) -> Outcome:
    return project.attributes.answer(request.attribute, Rows(request.rows, order), request.has)


@router.post("/attributes/errors")
def error_bars(
    project: ProjectDep, classes: Classes, segments: Annotated[Count, Body()] = SEGMENTS
) -> ErrorBars:
    return project.attributes.errors(classes, segments)


@router.post("/attributes/breakdown")
def error_breakdown(project: ProjectDep, request: BreakdownRequest) -> ErrorBreakdown:
    return project.attributes.breakdown(**dict(request))


@router.post("/attributes/account")
def attribute_account(project: ProjectDep, request: AccountRequest) -> AttributeAccount:
    return project.attributes.explain(Rows([request.row]), request.label, request.against)


@router.get("/attributes/lookalikes")
def lookalikes(project: ProjectDep, name: Name) -> list[Lookalike]:
    return project.attributes.lookalikes(name)


@router.post("/attributes/verdict")
def steer_verdict(project: ProjectDep, request: VerdictRequest) -> SteerVerdict | None:
    return project.attributes.verdict(request.since, request.focus)


@router.get("/attributes/real-change")
def real_change(project: ProjectDep, since: Since) -> RealChange | None:
    return project.attributes.real_change(since)


@router.post("/attributes/suggestion")
def steer_advice(project: ProjectDep, focus: Classes) -> SteerAdvice | None:
    return project.attributes.suggest(focus)


@router.post("/attributes/weights")
def steer(
    project: ProjectDep, weights: Annotated[dict[Text, FiniteFloat], Body(embed=True)]
) -> Outcome:
    return project.attributes.steer(weights)


@router.delete("/attributes/weights")
def reset_attribute_weights(project: ProjectDep) -> Outcome:
    return project.attributes.reset_weights()


@router.post("/attributes/values")
def edit_attribute_values(
    project: ProjectDep, values: Annotated[dict[Name, Cells], Body(embed=True)]
) -> Outcome:
    return project.attributes.edit(values)


@router.post("/attributes/describe")
def describe_by_attributes(project: ProjectDep, request: ClassDescription) -> Outcome:
    return project.attributes.describe(request.name, request.values, request.like)


@router.post("/attributes/add")
def add_attributes(
    project: ProjectDep, attributes: Annotated[list[Name], Body(embed=True, min_length=1)]
) -> Outcome:
    return project.attributes.add(attributes)


@router.post("/attributes/rename")
def rename_attribute(project: ProjectDep, request: AttributeRenaming) -> Outcome:
    return project.attributes.rename(request.attribute, request.new_name)


@router.post("/attributes/delete")
def delete_attribute(project: ProjectDep, attribute: Annotated[Text, Body(embed=True)]) -> Outcome:
    return project.attributes.delete(attribute)


@router.post("/uploads/attributes")
def load_attributes(project: ProjectDep, file: UploadDep, new_classes: bool = True) -> Outcome:
    """Without `new_classes`, rows that name none of the project's classes are left out."""
    return project.attributes.load(file, None if new_classes else project.classes)


@router.get("/export/attributes", response_class=Response)
def export_attributes(
    project: ProjectDep, format: Literal["csv", "xlsx", "parquet"] = "csv"
) -> Response:
    return download(table_bytes(project.attributes.table(), format), f"attributes.{format}")
