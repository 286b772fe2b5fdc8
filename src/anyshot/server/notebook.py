"""A running workbench, as Python and a notebook see it."""

import html
from dataclasses import dataclass

from anyshot.server.serving import Server


@dataclass(frozen=True)
class Page:
    """A running workbench, which a notebook displays."""

    url: str
    height: int
    _server: Server

    def wait(self) -> None:
        """Keep serving until Ctrl-C, as a script that has nothing else to do must."""
        self._server.wait()

    def _repr_html_(self) -> str:
        return (
            f'<iframe src="{html.escape(self.url)}" title="Anyshot" '
            f'style="width: 100%; height: {self.height:d}px; border: 0"></iframe>'
        )
