"""Files that appear whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

PARTIAL = r"\.[0-9a-f]{16}\.partial"
"""The pattern of an unfinished file's name. Only a killed process leaves one behind."""


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A hidden file beside `path` to write, which replaces `path` unless the block fails."""
    folder = path.parent.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / f".{secrets.token_hex(8)}.partial"
    try:
        yield partial
        partial.replace(folder / path.name)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def atomic_write(path: Path, sync: bool = True) -> Iterator[BinaryIO]:
    """A stream whose content replaces `path` once it is all on disk.

    Without `sync` it is quicker, and a power cut can damage the file.
    """
    with replacing(path) as partial, partial.open("xb") as stream:
        yield stream
        if sync:
            stream.flush()
            os.fsync(stream.fileno())
