"""Folders and zips, as files that can be listed and read by name."""

import os
import re
import threading
import zipfile
import zlib
from collections import deque
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Protocol
from zipfile import BadZipFile, ZipFile, ZipInfo

from anyshot.errors import AnyshotError
from anyshot.sources.cache import file_stamp
from anyshot.sources.limits import MAX_IMAGE_BYTES, check_archive

IMAGE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".apng", ".webp", ".gif", ".bmp"),
    *(".tif", ".tiff", ".heic", ".heif", ".hif", ".avif", ".jp2", ".ppm", ".pgm", ".pbm"),
)
IMAGE_PATH = rf"\.(?i:{'|'.join(suffix[1:] for suffix in IMAGE_SUFFIXES)})"
"""A pattern for the end of an image's name."""
ARCHIVE_ERRORS = (BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)
NO_ACCESS = "it cannot be read"
"""How a reason starts when the fault is the system's, and so may pass."""

_CLUTTER = re.compile(
    r"(^|/)(\.[^/]+|__macosx|__pycache__|thumbs\.db|desktop\.ini|@eadir|\$recycle\.bin)(/|$)"
    r"|\.anyshot(/|$)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Listing:
    """What a store holds, by paths written with `/`."""

    stamps: dict[str, str] = field(default_factory=dict)
    """For each file, what changes whenever its content does."""
    folders: list[str] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)
    """The folders that could not be listed, and why."""


class FileTree(Protocol):
    def read(self, name: str, count: int | None = None) -> bytes:
        """A file's content, or its first `count` bytes. Errors give only the reason."""


def _bytes_to_read(size: int, count: int | None) -> int:
    if count is None and size > MAX_IMAGE_BYTES:
        raise AnyshotError(f"it is larger than {MAX_IMAGE_BYTES / 1e9:g} GB")
    return size if count is None else count


def _reason(error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        return "the file is missing"
    return f"{NO_ACCESS} ({error.strerror})"


@dataclass(frozen=True)
class Folder:
    root: Path

    def read(self, name: str, count: int | None = None) -> bytes:
        path = self.root / name
        try:
            # A pipe or a device has no size, and opening one can block for ever.
            count = _bytes_to_read(size := path.stat().st_size, count)
            if not size:
                return b""
            with path.open("rb") as stream:
                return stream.read(count)
        except OSError as error:
            raise AnyshotError(_reason(error)) from error

    def file(self, name: str) -> Path:
        return self.root / name

    def stamp(self, name: str) -> str:
        """A file's stamp, or nothing if it is missing."""
        try:
            return file_stamp((self.root / name).stat())
        except OSError:
            return ""

    def listing(self) -> Listing:
        """Links are followed, but no folder is entered twice, nor one that holds the root."""
        found = Listing()
        entered = set(self.root.resolve().parents)
        waiting = deque([""])
        while waiting:
            prefix = waiting.popleft()
            real = Path(os.path.realpath(self.root / prefix))
            if real in entered:
                continue
            entered.add(real)
            try:
                entries = sorted(os.scandir(real), key=lambda entry: entry.name)
            except OSError as error:
                found.unreadable[prefix] = _reason(error)
                continue
            if prefix:
                found.folders.append(prefix.removesuffix("/"))
            for entry in entries:
                if _CLUTTER.search(entry.name):
                    continue
                name = prefix + entry.name
                try:
                    if not entry.is_dir():
                        found.stamps[name] = file_stamp(entry.stat())
                    elif entry.is_symlink():
                        # Links wait their turn, so that a folder keeps its real name.
                        waiting.append(name + "/")
                    else:
                        waiting.appendleft(name + "/")
                except OSError:
                    found.stamps[name] = ""
        return found


def open_archive(path: Path) -> ZipFile:
    """A zip of any kind, once it is known to be within the limits."""
    try:
        try:
            # macOS writes names in UTF-8 without saying so.
            archive = ZipFile(path, metadata_encoding="utf-8")
        except UnicodeDecodeError:
            archive = ZipFile(path, metadata_encoding="cp437")
    except ARCHIVE_ERRORS:
        raise AnyshotError(f"{path.name} is damaged, or not really {path.suffix}.") from None
    try:
        check_archive(archive, path)
    except AnyshotError:
        archive.close()
        raise
    return archive


@lru_cache(maxsize=2)
def _shared(path: Path, stamp: str, process: int) -> tuple[ZipFile, dict[str, ZipInfo]]:
    """An open zip and its members, once for each process, since forks share a file's position."""
    archive = open_archive(path)
    return archive, {member.filename.replace("\\", "/"): member for member in archive.infolist()}


# ZipFile counts its open members without a lock of its own.
_ZIP_LOCK = threading.Lock()


@dataclass(frozen=True)
class Archive:
    """A zip, read in place. Nothing is unpacked, so no member's name ever becomes a path."""

    path: Path

    def _opened(self) -> tuple[ZipFile, dict[str, ZipInfo]]:
        return _shared(self.path, file_stamp(self.path.stat()), os.getpid())

    def read(self, name: str, count: int | None = None) -> bytes:
        try:
            with _ZIP_LOCK:
                archive, members = self._opened()
                count = _bytes_to_read(members[name].file_size, count)
                with archive.open(members[name]) as stream:
                    return stream.read(count)
        except KeyError:
            raise AnyshotError("the file is missing") from None
        except ARCHIVE_ERRORS as error:
            raise AnyshotError("it is damaged in the zip") from error
        except OSError as error:
            raise AnyshotError(_reason(error)) from error

    def file(self, name: str) -> zipfile.Path:
        # Opened anew, since zipfile.Path changes the class of the zip that it is given.
        return zipfile.Path(open_archive(self.path), self._opened()[1][name].filename)

    def listing(self) -> Listing:
        _, members = self._opened()
        found = Listing()
        for name, member in members.items():
            if ".." in name.split("/"):
                found.unreadable[name] = "its path leads out of the zip"
            elif not _CLUTTER.search(name):
                if name.endswith("/"):
                    found.folders.append(name.rstrip("/"))
                else:
                    found.stamps[name] = f"{member.file_size} {member.CRC}"
        return found
