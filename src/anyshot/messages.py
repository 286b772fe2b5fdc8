"""Users' text, counts and options, as they appear in messages."""

import re
from bisect import bisect
from collections.abc import Callable, Collection, Iterable
from difflib import get_close_matches
from itertools import islice

from anyshot.errors import AnyshotError

_LONGEST_QUOTE = 120
_NEIGHBOURS = 1000
_OPTION = re.compile(r'`([a-z_]+)=("[^`]*"|True|False|[0-9]*)`')


def quoted(text: str) -> str:
    """Text in quotes, shortened, with nothing in it that a terminal would obey."""
    if len(text) > _LONGEST_QUOTE:
        text = text[:_LONGEST_QUOTE] + "..."
    return '"' + "".join(c if c.isprintable() else repr(c)[1:-1] for c in text) + '"'


def listed(texts: Collection[str], most: int = 5) -> str:
    """The first few texts in quotes, and how many more there are."""
    shown = ", ".join(map(quoted, islice(texts, most)))
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def counted(count: int, noun: str) -> str:
    """A count with its noun: "1 class", "1,200 classes"."""
    plural = "" if count == 1 else "es" if noun.endswith("s") else "s"
    return f"{count:,} {noun}{plural}"


def closest(text: str, known: Iterable[str]) -> str:
    """A sentence naming the known text most like this one, after a space; empty if none is."""
    candidates = list(known)
    if len(candidates) > 4 * _NEIGHBOURS:
        # A slip leaves the start or the end of a text intact, so sorting brings the answer near.
        from_end = _neighbours(text[::-1], [candidate[::-1] for candidate in candidates])
        candidates = _neighbours(text, candidates) + [found[::-1] for found in from_end]
    matches = get_close_matches(text[: 2 * _LONGEST_QUOTE], candidates, n=1, cutoff=0.4)
    return f" The closest is {quoted(matches[0])}." if matches else ""


def unknown(noun: str, by: str, value: str, known: Iterable[str]) -> AnyshotError:
    """The error for something that does not exist, with the closest thing that does."""
    return AnyshotError(f"No {noun} has the {by} {quoted(value)}.{closest(value, known)}")


def _neighbours(text: str, texts: list[str]) -> list[str]:
    ordered = sorted(texts)
    place = bisect(ordered, text)
    return ordered[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS]


def option(name: str, value: str | int | None = None) -> str:
    """An option by its Python keyword, for a message: `id_column=`, or `among="all"`.

    Python shows this as it is. The command line and the page put it in their own terms with
    `reworded`, so the library never names a flag.
    """
    shown = "" if value is None else quoted(value) if isinstance(value, str) else value
    return f"`{name}={shown}`"


def reworded(message: str, wording: Callable[[str, str], str]) -> str:
    """The message with each `option` replaced by `wording(name, value or "")`."""
    return _OPTION.sub(lambda found: wording(found[1], found[2].strip('"')), message)


def in_words(message: str) -> str:
    """The message for a reader of the page or a report, who types neither flags nor keywords."""

    def wording(name: str, value: str) -> str:
        value = {"True": "on", "False": "off"}.get(value, value and f'"{value}"')
        return f'the "{name.replace("_", " ")}" option' + (value and f" set to {value}")

    return reworded(message, wording)
