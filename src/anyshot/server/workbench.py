"""What a server serves, and how routes reach it."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, cast
from urllib.parse import unquote

from fastapi import Depends, Header, HTTPException, Request

from anyshot.api.one_class import OneClass
from anyshot.api.project import Project
from anyshot.encoders.downloads import download_ahead
from anyshot.errors import AnyshotError, CancelledError
from anyshot.progress import both
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.growth import grow_in_steps
from anyshot.project.provisional import Stage, provisional
from anyshot.project.samples.dataset import RECOUNTED
from anyshot.project.storage.authors import act_as
from anyshot.project.workspace import Workspace
from anyshot.server.jobs import PAUSE_SECONDS, Job, Jobs

WAIT_SECONDS = 0.3
"""The longest wait of a request for work in the background. A browser has few connections."""
STALE_SECONDS = 15
"""A pass over the pool is dropped for a newer edit, until predictions have trailed this long."""


@dataclass(frozen=True)
class Status:
    samples: str | None
    """Changes when rows change their meaning; None until the project is ready.

    Sent back as the header X-Anyshot-Samples, it has a request about other rows refused.
    """
    saved: int
    """The revision that is stored."""
    revision: int
    """The one that is fitted, which the other routes answer for."""
    predicted: int
    """The one for which every sample has been predicted."""
    changed: int
    """How many predictions differ between that one and the one that was predicted before it."""
    predicting: float
    """The part of the pool, from 0 to 1, that a pass under way has predicted."""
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
    """Whether `prepare` was cancelled or failed, and has not been called since."""
    _predicting: float = 0
    _worked_at: float = -math.inf
    _trailing_since: float | None = None
    _preparing: threading.Lock = field(default_factory=threading.Lock)

    def prepare(self) -> None:
        """Read the source and encode it, or go on from where that was cancelled."""
        with self._preparing:
            self.paused = False
            try:
                if self.project is None:
                    assert self.load is not None
                    self.project = Project(self.load())
                if not (workspace := self.project.workspace).encoded:
                    specs = workspace.loader.encoders(workspace.decisions())
                    self.jobs.start("download", lambda: download_ahead(specs, self.jobs.report))
                workspace.prepare(early=True)
            except CancelledError:
                self.paused = True
            except AnyshotError:
                self.paused = True
                raise

    def encode(self) -> None:
        """`prepare`, and then encode the samples that wait, for as long as that takes."""
        self.prepare()
        if self.project is not None and not self.paused:
            grow_in_steps(self.project.workspace)

    def bring_in(self, choose: Callable[..., None], *arguments: Any) -> None:
        """If samples wait, begin to encode those that a function of `api.candidates` chooses."""
        workspace = self.project.workspace if self.project else None
        if workspace and workspace.latest and workspace.latest.dataset.waiting:
            self.jobs.start(choose, lambda: choose(workspace, *arguments))

    def status(self) -> Status:
        """It never waits. It begins the work that saved edits still need, whoever made them."""
        project, jobs = self.project, self.jobs
        snapshot = project.workspace.latest if project else None
        # An export finishes an encoding that was cancelled.
        paused = self.paused and (snapshot is None or snapshot.dataset.early)
        work = jobs.running(), jobs.failure, paused
        if project is None or snapshot is None:
            return Status(None, 0, 0, 0, 0, 0, "", *work)
        saved, fitted = self.catch_up(), snapshot.decisions.revision
        last = project.workspace.effects.latest
        predicted, changed = (last.revision, last.effect.changed) if last else (0, 0)
        order, layout = snapshot.dataset.order, project.map.version
        return Status(order, saved, fitted, predicted, changed, self._predicting, layout, *work)

    def catch_up(self, wait: bool = False) -> int:
        """Begin to fit the saved edits, or else to predict the pool. Gives the saved revision.

        One fit takes in all the edits that were saved during the fit before it.
        """
        if self.project is None or (snapshot := self.project.workspace.latest) is None:
            return 0
        workspace, work = self.project.workspace, None
        saved = workspace.revision()
        fitted = saved == snapshot.decisions.revision
        if not workspace.effects.are_measured(snapshot):
            self._trailing_since = since = self._trailing_since or time.monotonic()
            overdue = time.monotonic() - since > STALE_SECONDS
            if fitted or overdue:
                work = self.jobs.start("predict", lambda: self._predict(workspace, overdue))
        else:
            self._trailing_since = None
        if not fitted:
            work = self.jobs.start("fit", lambda: self._fit(workspace, snapshot))
        if work:
            self._worked_at = time.monotonic()
            work.join(WAIT_SECONDS if wait else 0)
        return saved

    def is_catching_up(self) -> bool:
        """Whether edits have lately needed work, for which the map's layout pauses."""
        return time.monotonic() - self._worked_at < 3 * WAIT_SECONDS

    def _fit(self, workspace: Workspace, before: Snapshot) -> None:
        # It does not queue behind an edit's own fit, which it would start again if cancelled.
        with self.jobs.tracking(urgent=True):
            snapshot = workspace.snapshot()
        if snapshot is not before and snapshot.model.is_quick:
            workspace.effects.measure(snapshot)
        deadline = time.monotonic() + WAIT_SECONDS
        while workspace.latest is before and time.monotonic() < deadline:
            time.sleep(PAUSE_SECONDS)

    def _predict(self, workspace: Workspace, overdue: bool) -> None:
        snapshot = workspace.latest
        assert snapshot is not None

        def show(_: str, done: int, total: int) -> None:
            self._predicting = done / total
            self.jobs.give_way()
            if self.jobs.stopping:
                raise CancelledError

        try:
            snapshot.model.predict_all(
                show if overdue else both(show, workspace.effects.until_edited(snapshot))
            )
            workspace.effects.measure(snapshot)
            self._trailing_since = None
        finally:
            self._predicting = 0


async def _workbench(request: Request) -> Workbench:
    return request.app.state.workbench


WorkbenchDep = Annotated[Workbench, Depends(_workbench)]

Order = Annotated[str | None, Header(alias="X-Anyshot-Samples", include_in_schema=False)]
"""What the page counts its rows in. An edit passes it on, since more samples can join meanwhile."""


ChosenClass = Annotated[int | None, Header(alias="X-Anyshot-Class", include_in_schema=False)]
"""The id of a multi-label project's class, to have the project answer as one of two classes."""


Awaited = Annotated[Stage, Header(alias="X-Anyshot-Wait", include_in_schema=False)]
"""The stage at which an edit is answered. With "saved", no request waits for a fit."""


By = Annotated[str, Header(alias="X-Anyshot-By", include_in_schema=False)]
"""The name of whoever asks, percent-encoded. Without it, the server's own name for them."""

Tab = Annotated[str | None, Header(alias="X-Anyshot-Tab", max_length=64, include_in_schema=False)]
"""Tells one browser tab from another, for hand-outs and undo."""


class _WithClassChosen:
    """A project whose views, and labels, are those of one class."""

    def __init__(self, project: Project, class_id: int) -> None:
        self._parts = OneClass(project.workspace, class_id), project

    def __getattr__(self, name: str) -> Any:
        one_class, project = self._parts
        return getattr(one_class if hasattr(one_class, name) else project, name)


async def _project(
    request: Request,
    workbench: WorkbenchDep,
    order: Order = None,
    chosen: ChosenClass = None,
    awaited: Awaited = "predicted",
    by: By = "",
    tab: Tab = None,
) -> Project:
    """Refuses a request whose rows were counted among other samples than the present ones.

    Downloads, which are all under /export, wait for the whole and current state. The rest do not.
    """
    # They are set either way, since a request can inherit the context of the one before it.
    provisional("/export/" not in request.url.path, awaited)
    act_as(unquote(by), tab)
    snapshot = workbench.project.workspace.latest if workbench.project else None
    if workbench.project is None or snapshot is None:
        raise HTTPException(409, "The project is still being prepared.")
    if order not in (None, snapshot.dataset.order):
        raise HTTPException(409, RECOUNTED)
    if chosen is None or not snapshot.decisions.settings.multilabel:
        return workbench.project
    return cast(Project, _WithClassChosen(workbench.project, chosen))


ProjectDep = Annotated[Project, Depends(_project)]
