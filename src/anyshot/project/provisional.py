"""How much of the work on an edit the present thread or task waits for."""

from contextvars import ContextVar
from typing import Literal

Stage = Literal["saved", "fitted", "predicted"]
"""What happens to an edit, in order: it is stored, the model is fitted, the pool is predicted."""

_provisional = ContextVar("provisional", default=False)
_awaited: ContextVar[Stage] = ContextVar("awaited", default="predicted")


def provisional(allowed: bool = True, awaited: Stage = "predicted") -> None:
    """Let the rest of this thread or task have a snapshot at once, in place of a complete one.

    It is for the page, which must not freeze, and asks again when a newer snapshot is ready.
    An edit then returns once it has reached the `awaited` stage.
    """
    _provisional.set(allowed)
    _awaited.set(awaited if allowed else "predicted")


def is_provisional() -> bool:
    return _provisional.get()


def awaited_stage() -> Stage:
    return _awaited.get()
