"""Editing the classes."""

from fastapi import APIRouter
from pydantic import BaseModel

from anyshot.project.outcome import Outcome
from anyshot.server.fields import Name, Text
from anyshot.server.workbench import ProjectDep

router = APIRouter(prefix="/classes")


class Named(BaseModel):
    name: Name


class Described(Named):
    description: Text = ""


class Moved(Named):
    to: Name


@router.post("/add")
def add_class(project: ProjectDep, request: Described) -> Outcome:
    return project.add_classes({request.name: request.description})


@router.post("/describe")
def describe_class(project: ProjectDep, request: Described) -> Outcome:
    return project.describe_class(request.name, request.description)


@router.post("/rename")
def rename_class(project: ProjectDep, request: Moved) -> Outcome:
    return project.rename_class(request.name, request.to)


@router.post("/merge")
def merge_classes(project: ProjectDep, request: Moved) -> Outcome:
    return project.merge_classes(request.name, request.to)


@router.post("/delete")
def delete_class(project: ProjectDep, request: Named) -> Outcome:
    return project.delete_class(request.name)
