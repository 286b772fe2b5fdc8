"""Which sample an id means, when it is written a little differently."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from posixpath import splitext
from urllib.parse import unquote

import polars as pl

from anyshot.sources.file_trees import IMAGE_SUFFIXES

_LABEL_STUDIO = re.compile(r"(?:^|/)(?:upload/\d+/[0-9a-f]{8}-|local-files/\?d=)")
"""What Label Studio puts before the name of a file that was uploaded to it, or that it serves."""


class IdIndex:
    """Finds known ids as other tools write them.

    A path may have backslashes, other leading folders or no extension, and a number may have lost
    its leading zeros.
    """

    def __init__(self, known: pl.Series) -> None:
        self.known = known
        self.has_images = any(name.lower().endswith(IMAGE_SUFFIXES) for name in known.head(100))

    def exact(self, written: pl.Series) -> set[str]:
        return set(self.known.filter(self.known.is_in(written.implode())).to_list())

    def find(self, written: pl.Series) -> pl.Series:
        """For each written id, the known id that it means, if there is exactly one."""
        exact = self.exact(written)
        found = [
            text if text is None or text in exact else self._find_inexact(text)
            for text in written.to_list()
        ]
        return pl.Series(found, dtype=pl.String)

    def _find_inexact(self, written: str) -> str | None:
        if prefix := _LABEL_STUDIO.search(written):
            written = unquote(written[prefix.end() :])
        tidy = _tidy(written)
        for index in (self._by_path, self._by_ending, self._by_number):
            if tidy in index:
                return index[tidy]
        # Leading folders are dropped only from the paths of images.
        endings = _endings(tidy) if tidy.lower().endswith(IMAGE_SUFFIXES) else []
        return next((self._by_path[end] for end in endings if end in self._by_path), None)

    @cached_property
    def _by_path(self) -> dict[str, str | None]:
        return _index((_tidy(known), known) for known in self.known.to_list())

    @cached_property
    def _by_ending(self) -> dict[str, str | None]:
        return _index(
            (short, known)
            for known in self.known.to_list()
            if known.lower().endswith(IMAGE_SUFFIXES)
            for ending in _endings(_tidy(known))
            for short in (ending, splitext(ending)[0])
        )

    @cached_property
    def _by_number(self) -> dict[str, str | None]:
        padded = self.known.filter(self.known.str.contains(r"^0[0-9]+$"))
        return _index((known.lstrip("0") or "0", known) for known in padded)


def _tidy(written: str) -> str:
    return unicodedata.normalize("NFC", written).strip().replace("\\", "/").removeprefix("./")


def _endings(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _index(pairs: Iterable[tuple[str, str]]) -> dict[str, str | None]:
    """A lookup in which a key that two ids share leads to None."""
    index: dict[str, str | None] = {}
    for key, known in pairs:
        index[key] = None if key in index else known
    return index
