"""The lines of a text file, in whatever encoding it was saved."""

import re
import zipfile
from collections.abc import Iterator
from io import StringIO
from pathlib import Path

import chardet

from anyshot.errors import AnyshotError

File = Path | zipfile.Path

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_CODE_PAGES = ("cp874", "cp932", "cp949", "gb18030", "big5", *(f"cp125{n}" for n in range(8)))
_SAVED_BY_EXCEL = (*_UNICODE, *_CODE_PAGES, "mac-roman")
_REMEDY = 'save it as UTF-8 ("CSV UTF-8" in Excel)'


def encoding_of(content: bytes) -> str:
    found = chardet.detect(content, include_encodings=_SAVED_BY_EXCEL, compat_names=False)
    return found["encoding"] or "utf-8"


class TextFile:
    """Iterating gives its lines, with plain line ends and out of any Markdown fence."""

    def __init__(self, path: File) -> None:
        self.path, self.name = path, path.name
        with path.open("rb") as stream:
            # A block of ASCII says nothing about the encoding. UTF-16 is half zeros.
            blocks = iter(lambda: stream.read(65_536) + stream.readline(), b"")
            telling = next((b for b in blocks if not b.isascii() or 4 * b.count(0) > len(b)), None)
        self.encoding = encoding_of(telling) if telling else "utf-8"
        self.notes: list[str] = []
        if not self.encoding.startswith("utf-8"):
            self.notes += [
                f"Read {self.name} as {self.encoding}. If letters look wrong, {_REMEDY}."
            ]

    def __iter__(self) -> Iterator[str]:
        try:
            with self.path.open(encoding=self.encoding) as stream:
                start = stream.readline()
                if start.startswith("```"):
                    start += stream.read()
                fenced = re.fullmatch(r"```\w*(\n.*\n)```\s*", start, re.DOTALL)
                yield from StringIO(fenced[1] if fenced else start)
                yield from stream
        except UnicodeError:
            raise AnyshotError(f"{self.name} is not all {self.encoding} text: {_REMEDY}.") from None
