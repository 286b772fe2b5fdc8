"""The errors that users are meant to read."""


class AnyshotError(ValueError):
    """Input that Anyshot cannot use. The message names the cause and, where it can, the fix."""


class OthersEditError(AnyshotError):
    """An undo, redo or restore would change an edit that is not the asker's: that of `step`."""

    question: str
    """The message, without how to go on."""
    step: int


class CancelledError(Exception):
    """Raised by a progress callback to stop the work that called it."""


class AnyshotWarning(UserWarning):
    """Input that Anyshot used only in part, or read in a way that the user should know of."""


EXPECTED = (AnyshotError, OSError, MemoryError)
"""The failures that are no bug, and so are told in a sentence."""


def reason(error: BaseException) -> str:
    return "There is not enough memory." if isinstance(error, MemoryError) else str(error)
