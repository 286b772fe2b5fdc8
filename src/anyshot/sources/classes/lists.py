"""Lists of classes: typed, in a text file or in a table, with or without descriptions."""

import csv
import re
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from anyshot.errors import AnyshotError
from anyshot.sources.names import merge_spellings
from anyshot.sources.samples import ClassList
from anyshot.sources.tables.cells import cell_text, is_number
from anyshot.sources.tables.frames import is_frame
from anyshot.sources.tables.headers import CLASS, DESCRIPTION, header_key
from anyshot.sources.tables.table import TABLE_SUFFIXES, Table, read_table, reading
from anyshot.sources.tables.text_files import TextFile

_Entries = list[tuple[str, str]]


def read_classes(data: Any) -> ClassList:
    """Classes from "a,b,c", a sequence, a mapping of descriptions, a text file or a table."""
    origin, read = "The list of classes", []
    if isinstance(data, PathLike) or (isinstance(data, str) and _names_file(data)):
        path = Path(data)
        origin = path.name
        if path.suffix.lower() in TABLE_SUFFIXES and path.suffix.lower() != ".txt":
            table = read_table(path, wanted=(*CLASS, *DESCRIPTION))
            entries, read = _from_table(table), [*table.notes]
        else:
            entries, read = _from_lines(path), TextFile(path).notes
    elif isinstance(data, str):
        entries = [(name, "") for name in _split(data)]
    elif is_frame(data):
        entries = _from_table(read_table(data))
    elif isinstance(data, Mapping):
        entries = [(cell_text(name), cell_text(text)) for name, text in data.items()]
    else:
        entries = [(cell_text(name), "") for name in data]
    names, notes = merge_spellings((name for name, _ in entries), origin)
    if not names:
        raise AnyshotError(f"{origin} is empty.")
    descriptions = {
        names[name]: text.strip() for name, text in entries if name in names and text.strip()
    }
    return ClassList(tuple(dict.fromkeys(names.values())), descriptions, (*read, *notes))


def read_names(path: Path) -> list[str]:
    """The lines of a text file, without the 1, 2, 3 that published lists start them with."""
    with reading(path):
        lines = [line.strip() for line in TextFile(path) if line.strip()]
    parts = [line.split(maxsplit=1) for line in lines]
    # In "1 star", "2 stars" the number is what tells the classes apart.
    distinct = 3 * len({p[-1].lower().rstrip("se") for p in parts}) > 2 * len(parts)
    for first in (0, 1) if distinct else ():
        if all(len(p) == 2 and p[0] == str(number) for number, p in enumerate(parts, first)):
            return [name for _, name in parts]
    return lines


def _names_file(text: str) -> bool:
    """A missing file is an error, not a class called "classes.txt"."""
    looks_so = "," not in text and text.lower().endswith(TABLE_SUFFIXES)
    return looks_so or (len(text.encode()) < 256 and Path(text).is_file())


def _split(text: str) -> Iterable[str]:
    return (name for row in csv.reader(text.splitlines(), skipinitialspace=True) for name in row)


def _from_lines(path: Path) -> _Entries:
    """A name on each line, and after a tab or ": " its description; or one line of names."""
    lines = read_names(path)
    if len(lines) == 1:
        lines = list(_split(lines[0]))
    parts = [[*re.split(r"\t|: ", line, maxsplit=1), ""] for line in lines]
    entries = [(name, text) for name, text, *_ in parts]
    if len({name for name, _ in entries}) < len(set(lines)):
        # As in "card: lost" and "card: stolen", where the colon is part of the name.
        entries = [(line, "") for line in lines]
    has_header = entries and header_key(entries[0][0]) in CLASS[:4]
    return entries[1:] if has_header else entries


def _from_table(table: Table) -> _Entries:
    column, description = table.find(*CLASS), table.find(*DESCRIPTION)
    if not column and not description:
        table = table.headless()
        if table.frame.height == 1:
            return [(cell_text(name), "") for name in table.frame.row(0)]
    worded = [
        name
        for name in table.frame.columns
        if name != description and not is_number(table.text(name)).all()
    ]
    if not column and not description and len(worded) == 2:
        description = worded[1]
    names = table.text(column or (worded or table.frame.columns)[0]).fill_null("")
    texts = table.text(description).fill_null("") if description else [""] * len(names)
    return list(zip(names, texts, strict=True))
