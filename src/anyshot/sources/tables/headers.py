"""The column names that Anyshot recognises, likeliest first."""

import re
from collections.abc import Sequence

from anyshot.sources.names import class_key

ROW = "\x00row"
"""The column in which a grid keeps its row numbers; no header is named so."""

ID = ("id", "sampleid", "imageid", "uid", "uuid")
PATH = ("path", "filepath", "imagepath", "filename", "file", "image", "imagename", "img", "photo")
LABEL = ("label", "class", "classname", "category", "intent", "labels", "target", "species", "y")
TEXT = (
    *("text", "sentence", "message", "question", "query", "utterance"),
    *("review", "content", "body", "comment", "tweet", "document"),
)
CLASS = ("class", "classname", "label", "name", "category", "species", "intent", "classes")
DESCRIPTION = ("description", "descriptions", "prompt", "definition", "notes", "note")
ATTRIBUTE = ("attribute", "attributes", "attributename", "feature", "trait", "predicate")

_KNOWN = {*ID, *PATH, *LABEL, *TEXT, *CLASS, *DESCRIPTION, *ATTRIBUTE} - {"y"}


def header_key(name: str) -> str:
    """What is equal for headers that differ only in case, padding or word breaks."""
    return re.sub(r"[\s_-]", "", class_key(name))


def is_known_header(cell: str) -> bool:
    return len(cell) < 100 and header_key(cell) in _KNOWN


def unnamed(position: int) -> str:
    """The name of a column whose header is blank."""
    return f"column {position + 1}"


def column_names(header: Sequence[str]) -> list[str]:
    """A header with its blanks filled and its repeats told apart."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header):
        name = cell or unnamed(position)
        # Polars would take the last two for patterns that select columns.
        while name in names or re.fullmatch(r"\*|\^.*\$", name, re.DOTALL):
            name = f"{name} ({position + 1})"
        names[name] = None
    return list(names)
