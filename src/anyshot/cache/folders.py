"""Writing a folder so that it appears whole or not at all."""

import errno
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from anyshot.cache.keys import digest
from anyshot.errors import AnyshotError

SUFFIX = ".anyshot"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """A hidden sibling to fill, which then takes the place of `folder`, if that holds nothing.

    What a killed process left while writing the same folder is cleared first.
    """
    _check_free(folder)
    folder = folder.resolve()
    if folder == Path.cwd().resolve():
        raise AnyshotError("The current folder cannot be replaced. Name a new folder within it.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".{digest(folder.name)[:8]}-"
    for earlier in list(folder.parent.glob(f"{prefix}{'[0-9a-f]' * 12}{SUFFIX}")):
        # A draft that is being written cannot be claimed.
        with suppress(OSError), _claimed(earlier):
            pass
    draft = folder.with_name(f"{prefix}{secrets.token_hex(6)}{SUFFIX}")
    with _claimed(draft):
        try:
            draft.mkdir()
            yield draft
        except OSError as error:
            if error.errno in _NO_ROOM:
                raise AnyshotError(f"Cannot write {folder}: {error.strerror}.") from error
            raise
        try:
            with suppress(FileNotFoundError):
                folder.rmdir()
            draft.rename(folder)
        except OSError:
            _check_free(folder)
            raise


def _check_free(folder: Path) -> None:
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise AnyshotError(f"{folder} exists and is not an empty folder. Choose another place.")


@contextmanager
def _claimed(draft: Path) -> Iterator[None]:
    """Hold a draft's lock, which the system frees when a process dies, and then remove both."""
    from filelock import FileLock

    lock = draft.with_suffix(".lock")
    held = FileLock(lock).acquire(timeout=0)
    try:
        with held:
            try:
                yield
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    finally:
        with suppress(OSError):
            lock.unlink()
