"""What a server serves, and how routes reach it."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, cast

from fastapi import Depends, Header, HTTPException, Request

from anyshot.api.one_class import OneClass
from anyshot.api.project import Project
from anyshot.errors import CancelledError
from anyshot.project.samples.dataset import RECOUNTED
from anyshot.project.workspace import Workspace, provisional
from anyshot.server.jobs import Job, Jobs


@dataclass(frozen=True)
class Status:
    samples: str | None
    """Changes when rows change their meaning; None until the project is ready.

    Sent back as the header X-Anyshot-Samples, it has a request about other rows refused.
    """
    revision: int
    """Of the predictions that the other routes give."""
    map: str
    """Changes when there is a newer layout to fetch."""
    jobs: list[Job]
    failure: str | None
    paused: bool
    """Whether reading or encoding the source was cancelled. POST /api/encode goes on."""


@dataclass
class Workbench:
    project: Project | None = None
    """None while the source is first being read."""
    load: Callable[[], Workspace] | None = None
    """Reads it."""
    jobs: Jobs = field(default_factory=Jobs)
    paused: bool = False
    """Whether `prepare` was cancelled, and has not been called since."""
    _preparing: threading.Lock = field(default_factory=threading.Lock)

    def prepare(self) -> None:
        """Read the source and encode it, or go on from where that was cancelled."""
        with self._preparing:
            self.paused = False
            try:
                if self.project is None:
                    assert self.load is not None
                    self.project = Project(self.load())
                self.project.workspace.prepare(early=True)
            except CancelledError:
                self.paused = True

    def status(self) -> Status:
        """It never waits. If another process has edited the project, a fit is begun."""
        project, jobs = self.project, self.jobs
        snapshot = project.workspace.latest if project else None
        # An export finishes an encoding that was cancelled.
        paused = self.paused and not (snapshot and snapshot.dataset.complete)
        work = jobs.running(), jobs.failure, paused
        if project is None or snapshot is None:
            return Status(None, 0, "", *work)
        revision = snapshot.decisions.revision
        if project.workspace.decisions().revision != revision:
            jobs.start("fit", project.workspace.snapshot)
        return Status(snapshot.dataset.order, revision, project.map.version, *work)


async def _workbench(request: Request) -> Workbench:
    return request.app.state.workbench


WorkbenchDep = Annotated[Workbench, Depends(_workbench)]

Order = Annotated[str | None, Header(alias="X-Anyshot-Samples", include_in_schema=False)]
"""What the page counts its rows in. An edit passes it on, since more samples can join meanwhile."""


ChosenClass = Annotated[int | None, Header(alias="X-Anyshot-Class", include_in_schema=False)]
"""The id of a multi-label project's class, to have the project answer as one of two classes."""


class _WithClassChosen:
    """A project whose views, and labels, are those of one class."""

    def __init__(self, project: Project, class_id: int) -> None:
        self._parts = OneClass(project.workspace, class_id), project

    def __getattr__(self, name: str) -> Any:
        one_class, project = self._parts
        return getattr(one_class if hasattr(one_class, name) else project, name)


async def _project(
    request: Request, workbench: WorkbenchDep, order: Order = None, chosen: ChosenClass = None
) -> Project:
    """Refuses a request whose rows were counted among other samples than the present ones.

    Downloads, which are all under /export, wait for the whole and current state. The rest do not.
    """
    # It is set either way, since a request can inherit the context of the one before it.
    provisional("/export/" not in request.url.path)
    snapshot = workbench.project.workspace.latest if workbench.project else None
    if workbench.project is None or snapshot is None:
        raise HTTPException(409, "The project is still being prepared.")
    if order not in (None, snapshot.dataset.order):
        raise HTTPException(409, RECOUNTED)
    if chosen is None or not snapshot.decisions.settings.multilabel:
        return workbench.project
    return cast(Project, _WithClassChosen(workbench.project, chosen))


ProjectDep = Annotated[Project, Depends(_project)]
