"""Who is at work. A name is all there is to a person: there are no accounts."""

import getpass
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache

from anyshot.errors import AnyshotError
from anyshot.sources.names import class_name, folded, printable

MAX_NAME = 80

_given: ContextVar[tuple[str | None, str | None]] = ContextVar("author", default=(None, None))


@dataclass(frozen=True)
class Author:
    name: str
    tab: str | None = None
    """The browser tab that they work in, if any."""
    anonymous: bool = False
    """Whether nobody gave a name, so that `name` is the login name. Such a caller holds no
    samples, and undoes the last edit, whoever made it."""


def person_name(typed: str) -> str:
    """A name without padding or control characters."""
    name = class_name(printable(str(typed)).encode(errors="replace").decode())
    if not 0 < len(name) <= MAX_NAME:
        raise AnyshotError(f"A person's name takes 1 to {MAX_NAME} characters.")
    return name


@lru_cache
def person_key(name: str) -> str:
    """What is equal for two spellings of one name, such as "ann" and "Ann "."""
    return folded(name)


def current_author(default: str | None = None) -> Author:
    """Whoever `acting` or `act_as` has named, else the `default` name, else the login name."""
    name, tab = _given.get()
    name = name or default
    return Author(name or _login_name(), tab, anonymous=not (name or tab))


def act_as(name: str | None, tab: str | None) -> None:
    """Name the author for the rest of this thread or task, as a server does for each request."""
    _given.set((person_name(name) if name else None, tab))


@contextmanager
def acting(name: str | None) -> Iterator[None]:
    """Have the block's work be this person's. None changes nothing."""
    token = _given.set(_given.get() if name is None else (person_name(name), None))
    try:
        yield
    finally:
        _given.reset(token)


def _login_name() -> str:
    try:
        return person_name(getpass.getuser())
    except (KeyError, ImportError, OSError, AnyshotError):
        # A container may run under a user id that has no name.
        return "anonymous"
