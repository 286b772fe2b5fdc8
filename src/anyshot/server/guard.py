"""What keeps the server its owner's: the token, host and origin checks, and size limits."""

import ipaddress
import re
import secrets
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from anyshot.messages import in_words, option

MAX_JSON_BYTES = 32 << 20
MAX_UPLOAD_BYTES = 2 << 30
UPLOADS = "/api/uploads/"
"""Routes under this path stream their body to disk."""

# With no frame-ancestors a notebook can show the page; a page that lacks the token frames nothing.
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
        "object-src 'none'; base-uri 'none'; form-action 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Access:
    token: str
    proxies: Collection[str] = ()
    """Names under which a proxy shows the page: welcome as hosts and as origins."""
    own_names: Collection[str] = ()
    """The machine's names, if the server listens beyond loopback; its addresses then count too."""
    any_host: bool = False
    """For a proxy that sends a host name of its own making. The origin and token still count."""

    @property
    def is_shared(self) -> bool:
        """Whether other machines can reach the server."""
        return bool(self.own_names or any(self.proxies) or self.any_host)

    def knows(self, host: str) -> bool:
        name = _name(host)
        if self.any_host or self.is_proxy(host):
            return True
        if name in ("localhost", *map(_name, self.own_names)):
            return True
        try:
            return ipaddress.ip_address(name).is_loopback or bool(self.own_names)
        except ValueError:
            return False

    def is_proxy(self, host: str) -> bool:
        return bool(_name(host)) and _name(host) in map(_name, self.proxies)


class Guard:
    def __init__(self, app: ASGIApp, access: Access, public: str) -> None:
        """`public` is a pattern for the paths that need no token."""
        self._public = re.compile(public)
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        limit = MAX_UPLOAD_BYTES if scope["path"].startswith(UPLOADS) else MAX_JSON_BYTES
        too_large = HTTPException(413, f"This request may hold at most {limit >> 20:,} MB.")
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise too_large
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope)
        refusal = self._refusal(request)
        if refusal is None and int(request.headers.get("content-length", 0)) > limit:
            refusal = too_large
        app = (
            self._app
            if refusal is None
            else JSONResponse({"detail": refusal.detail}, refusal.status_code)
        )
        return await app(scope, receive_within_limit, send_with_headers)

    def _refusal(self, request: Request) -> HTTPException | None:
        host = request.headers.get("host", "")
        if not self._access.knows(host):
            advice = f"To admit a proxy's name, give it as {option('allow_host')}."
            return HTTPException(403, in_words(f"Unknown host. {advice}"))
        origin = request.headers.get("origin")
        if origin is not None:
            place = origin.partition("://")[2]
            if place != host and not self._access.is_proxy(place):
                return HTTPException(403, "Requests from other sites are refused.")
        if self._public.fullmatch(request.scope["path"]):
            return None
        header = request.headers.get("authorization", "").removeprefix("Bearer ")
        # The page has a header of its own, since a notebook's proxy may keep the usual one.
        own = request.headers.get("x-anyshot-token", "")
        tokens = (header, own, request.query_params.get("token", ""))
        if any(secrets.compare_digest(t.encode(), self._access.token.encode()) for t in tokens):
            return None
        return HTTPException(401, "Open the address that Anyshot printed, with its token.")


def _name(host: str) -> str:
    """The name or address in a Host header, without its port."""
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
