"""Which sample an id means, when it is written a little differently."""

import unicodedata
from collections.abc import Iterable
from functools import cached_property
from posixpath import splitext

import polars as pl

from anyshot.sources.images.decoding import IMAGE_SUFFIXES


class IdIndex:
    """Finds known ids from paths with backslashes, other leading folders or no extension."""

    def __init__(self, known: pl.Series) -> None:
        self.known = known

    def find(self, written: pl.Series) -> list[str | None]:
        """For each written id, the known id that it means, if there is exactly one."""
        exact = set(self.known.filter(self.known.is_in(written.implode())).to_list())
        return [
            text if text is None or text in exact else self._find_inexact(text)
            for text in written.to_list()
        ]

    def _find_inexact(self, written: str) -> str | None:
        tidy = _tidy(written)
        for index in (self._by_path, self._by_ending):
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
