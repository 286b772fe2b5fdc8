"""Users' names as file names that mean the same on every system and to every loader."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PureWindowsPath

from anyshot.sources.file_trees import IMAGE_SUFFIXES

_MOST_BYTES = 80
"""A folder and a file this long leave a hundred of Windows' 260 characters to the path above."""

_FORBIDDEN = set('<>:"/\\|?*')
_DEVICE = re.compile(r"(?i)^(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[0-9¹²³])(?= *(\.|$))")
# Hugging Face's `datasets` takes these words, in lower case only, for the name of a split.
_SPLIT = re.compile(
    r"(?<![^-._ 0-9])(train(ing)?|valid(ation)?|val|dev|test(ing)?|eval(uation)?)(?![^-._ 0-9])"
)


def portable(name: str) -> str:
    """One part of a path, which no system refuses, hides or follows elsewhere."""
    name = unicodedata.normalize("NFC", name)
    name = "".join(c if c.isprintable() and c not in _FORBIDDEN else "_" for c in name)
    # Loaders pass over names that start with a dot or two underscores.
    name = name.lstrip(". _").encode()[:_MOST_BYTES].decode(errors="ignore").rstrip(". ")
    name = _DEVICE.sub(r"\1_", name or "unnamed")
    return _SPLIT.sub(lambda word: word[0].capitalize(), name)


class FileNames:
    """Hands out portable names that differ even where letter case does not count."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._uses = Counter(map(_key, taken))

    def claim(self, name: str) -> str:
        free = wanted = portable(name)
        while self._uses[_key(free)]:
            self._uses[_key(wanted)] += 1
            free = f"{wanted}-{self._uses[_key(wanted)]}"
        self._uses[_key(free)] = 1
        return free

    def claim_image(self, sample: str, suffixes: Sequence[str]) -> str:
        """A name after a sample's id. It keeps its suffix if that is one of `suffixes`."""
        path = PureWindowsPath(sample)
        stem = path.stem if path.suffix.lower() in IMAGE_SUFFIXES else sample
        return self.claim(stem) + (path.suffix if path.suffix.lower() in suffixes else suffixes[0])


def _key(name: str) -> str:
    return unicodedata.normalize("NFD", name.upper().casefold())
