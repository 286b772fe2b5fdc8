"""Running an application beside the caller, on a thread of its own."""

import asyncio
import ipaddress
import logging
import secrets
import socket
import sys
import threading
from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

# Requests that first needed SciPy's parts at the same moment could see them half imported.
import scipy.sparse
import scipy.special  # noqa: F401
import uvicorn
from starlette.types import ASGIApp

from anyshot.errors import AnyshotError
from anyshot.server.guard import Access


class Listener:
    """Accepts connections from the moment it is made; port 0 takes a free one."""

    def __init__(
        self,
        create_app: Callable[[Access], ASGIApp],
        host: str = "127.0.0.1",
        port: int = 0,
        allow_hosts: Sequence[str] = (),
        proxy: str | None = None,
        token: str | None = None,
        grace: int = 1,
    ) -> None:
        """`proxy` is the address at which a browser reaches `{port}`. Colab's is found unasked.

        When it stops, requests that are under way get `grace` seconds to finish.
        """
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            listener = socket.create_server((host, port), family=family)
        except OSError as error:
            raise AnyshotError(
                f"Cannot listen on {host}, port {port}: {error.strerror}. Try another port."
            ) from error
        # Accepted connections inherit this; without it each small answer waits 40 ms for an ack.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        bound, self.port = listener.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        name = socket.gethostname() if address.is_unspecified else host
        name = f"[{name}]" if ":" in name else name
        self.token = token or secrets.token_urlsafe(24)
        colab = None if proxy else _colab_address(self.port)
        outside = proxy.format(port=self.port) if proxy else colab
        self.url = f"{outside or f'http://{name}:{self.port}/'}?token={self.token}"
        proxies = [*allow_hosts, urlsplit(outside or "").netloc]
        own = [] if address.is_loopback else [name]
        access = Access(self.token, proxies, own_names=own, any_host=colab is not None)
        config = uvicorn.Config(
            create_app(access),
            log_level="error",
            ws="none",
            lifespan="off",
            server_header=False,
            # Longer than clients keep a connection, so that none is closed just as it is reused.
            timeout_keep_alive=600,
            timeout_graceful_shutdown=grace,
        )
        logging.getLogger("uvicorn.error").addFilter(_is_fault)
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=[[listener]], daemon=True)
        self._thread.start()

    def wait(self) -> None:
        # On Windows a join with no timeout cannot be interrupted.
        while self._thread.is_alive():
            self._thread.join(0.5)

    def stop(self) -> None:
        self._server.should_exit = True
        self._thread.join()


def _colab_address(port: int) -> str | None:
    """Where the browser reaches a port of Colab's machine, if this is Colab's kernel."""
    if "google.colab" not in sys.modules or "ipykernel" not in sys.modules:
        return None
    from google.colab.output import eval_js

    return eval_js(f"google.colab.kernel.proxyPort({port})").rstrip("/") + "/"


def _is_fault(record: logging.LogRecord) -> bool:
    """Stopping drops a request that is still at work, which uvicorn reports with a traceback."""
    dropped = record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError)
    return not dropped and "graceful shutdown" not in str(record.msg)
