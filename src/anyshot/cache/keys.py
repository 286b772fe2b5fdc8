"""The names under which things are kept."""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_64

DIGEST = "[0-9a-f]{24}"
"""The pattern of what `digest` gives."""


def digest(*parts: Any) -> str:
    """A short name for some arrays, bytes and JSON values, safe in a file name.

    Projects store these names, so the same parts must give the same name in every release.
    """
    total = hashlib.sha256()
    for part in parts:
        if not isinstance(part, np.ndarray | bytes):
            part = json.dumps(part).encode()
        total.update(hashlib.sha256(np.ascontiguousarray(part).data).digest())
    return total.hexdigest()[:24]


def checksum(file: Path) -> str:
    """Of every byte of a file, about as fast as it can be read."""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, xxh3_64).hexdigest()


def versioned(*parts: Any) -> str:
    """A name for what this very code computes from these parts, which other code never finds."""
    return digest(code_version(), *parts)


@cache
def code_version() -> str:
    """A digest of Anyshot's source, so that no version number has to be raised by hand."""
    return digest(*(file.read_bytes() for file in sorted(Path(__file__).parents[1].rglob("*.py"))))
