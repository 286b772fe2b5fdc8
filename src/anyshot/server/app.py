"""The application: the API and the page."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from anyshot.server.failures import explain_failures
from anyshot.server.guard import Access, Guard
from anyshot.server.jobs import Jobs
from anyshot.server.routes import (
    attributes,
    batches,
    classes,
    colleagues,
    exports,
    find,
    labels,
    learners,
    project,
    samples,
    trust,
)
from anyshot.server.workbench import Workbench

PAGE = Path(__file__).parent / "static"
ROUTES = (
    project,
    batches,
    labels,
    find,
    classes,
    samples,
    learners,
    attributes,
    trust,
    colleagues,
    exports,
)


def create_app(workbench: Workbench, access: Access) -> FastAPI:
    app = FastAPI(
        title="Anyshot",
        openapi_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.workbench, app.state.access = workbench, access
    for module in ROUTES:
        app.include_router(module.router, prefix="/api")
    if PAGE.is_dir():
        # Windows' registry can call these plain text, which a browser then refuses to use.
        mimetypes.add_type("text/javascript", ".js")
        mimetypes.add_type("text/css", ".css")
        app.mount("/", StaticFiles(directory=PAGE, html=True))
    explain_failures(app)
    app.add_middleware(_Tracked, jobs=workbench.jobs)
    app.add_middleware(Guard, access=access, public="/|/assets/.*")
    return app


class _Tracked:
    """Makes each request a job, so that a slow one shows its progress and can be cancelled."""

    def __init__(self, app: ASGIApp, jobs: Jobs) -> None:
        self._app = app
        self._jobs = jobs

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        polling = scope.get("path", "").endswith(("/api/status", "/api/catch-up"))
        with self._jobs.tracking(urgent=not polling):
            await self._app(scope, receive, send)
