"""The workbench's server."""

from collections.abc import Sequence
from functools import partial

from anyshot.errors import AnyshotError
from anyshot.server.app import PAGE, create_app
from anyshot.server.listening import Listener
from anyshot.server.workbench import Workbench


class Server(Listener):
    def __init__(
        self,
        workbench: Workbench,
        host: str = "127.0.0.1",
        port: int = 0,
        allow_hosts: Sequence[str] = (),
        proxy: str | None = None,
    ) -> None:
        if not (PAGE / "index.html").is_file():
            raise AnyshotError("This installation lacks the page. Install Anyshot again with pip.")
        super().__init__(partial(create_app, workbench), host, port, allow_hosts, proxy)
        self._workbench = workbench

    def stop(self) -> None:
        self._workbench.jobs.cancel()
        super().stop()
