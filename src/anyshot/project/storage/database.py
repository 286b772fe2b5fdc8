"""A project's SQLite file as a file: opening it, backing it up, and recovering from damage."""

import json
import math
import shutil
import sqlite3
import time
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

from anyshot.cache.atomic import atomic_write, replacing
from anyshot.cache.databases import SQLITE_FAILURES, is_damage
from anyshot.errors import AnyshotError, AnyshotWarning
from anyshot.project.storage.integrity import is_intact, keeping_checksum
from anyshot.project.storage.migrations import FORMAT, FORMAT_1, format_of, migrate

FILE = "project.sqlite"
CHECK_SECONDS = 300
"""The file is checked and backed up after a run's first edit, and then this often."""
SMALL_BYTES = 16_000_000
"""A file up to this size is also copied after every edit."""

_FAILURES = (*SQLITE_FAILURES, json.JSONDecodeError)


class Database:
    """Opens a connection for each transaction, so that threads and processes can share it.

    `backups/` holds two copies. `checked.sqlite` was intact when it was made. `latest.sqlite` is
    newer, but is made without a check, which would slow each edit.
    """

    def __init__(self, folder: Path) -> None:
        self._file, self._backups = folder / FILE, folder / "backups"
        self._checked = self._backups / "checked.sqlite"
        self._latest = self._backups / "latest.sqlite"
        self._checked_at = -math.inf
        if not self._file.is_file():
            advice = f" Copy the newest file of {self._backups} to that name."
            raise AnyshotError(
                f"{folder} is not an Anyshot project: it has no {FILE}."
                + (advice if self._checked.exists() else "")
            )
        with _explained(self._file):
            version = 0
            with _unless_damaged(), _connect(self._file) as sql:
                version = format_of(sql)
            if version > FORMAT:
                raise AnyshotError(
                    f"{folder} has project format {version}, and this Anyshot reads up to "
                    f"{FORMAT}. Upgrade Anyshot to open it. If no newer Anyshot has opened it, "
                    f"{FILE} is damaged: replace it with the newest file of {self._backups}."
                )
            if not self._check():
                self._recover()
            elif version < FORMAT:
                with _connect(self._file, "IMMEDIATE") as sql:
                    migrate(sql)
                self._check()
        for note in self.notes():
            warnings.warn(note, AnyshotWarning, stacklevel=1)

    def notes(self) -> list[str]:
        """Tells of each recovery, for as long as the damaged file is kept."""
        return [
            f"{FILE} was damaged, and its backup took its place. Edits made after the backup are "
            f"lost: check the end of the history. Then delete backups/{file.name} in the project."
            for file in sorted(self._backups.glob("damaged-*.sqlite"))
        ]

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with _explained(self._file), _connect(self._file, "DEFERRED") as sql:
            yield sql

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A writer holds the lock from the start, so what it reads cannot go stale."""
        with (
            _explained(self._file),
            _connect(self._file, "IMMEDIATE") as sql,
            keeping_checksum(sql),
        ):
            yield sql

    def back_up(self) -> None:
        """After an edit. The edit is saved by then, so a failure here is not its failure."""
        with suppress(OSError, *_FAILURES):
            if time.monotonic() - self._checked_at > CHECK_SECONDS:
                self._checked_at = time.monotonic()
                self._check()
            elif self._file.stat().st_size <= SMALL_BYTES:
                with _connect(self._file, "DEFERRED") as sql:
                    _copy(sql, self._latest)

    def _check(self) -> bool:
        """Whether the file is intact. If so, and no backup is as new, it is backed up."""
        with _unless_damaged(), _connect(self._file, "DEFERRED") as sql:
            if is_intact(sql):
                with suppress(OSError, *_FAILURES):
                    if (version := format_of(sql)) < FORMAT:
                        _copy(sql, self._backups / f"format-{version}.sqlite")
                    elif _revision(sql) not in map(_revision_of, (self._checked, self._latest)):
                        _copy(sql, self._checked)
                return True
        return False

    def _recover(self) -> None:
        """Put the newest intact backup in the damaged file's place, and keep that file."""
        from filelock import FileLock

        revisions = {
            file: _revision_of(file, checked=True) for file in (self._checked, self._latest)
        }
        best = max(revisions, key=revisions.__getitem__)
        if revisions[best] < 0:
            raise AnyshotError(
                f"{self._file} is damaged, and {self._backups} has no intact copy of it. "
                "Nothing was changed. Put back a copy of your own."
            )
        with FileLock(self._backups / "recovery.lock"):
            if self._check():  # Another process got here first.
                return
            damaged = self._backups / f"damaged-{datetime.now(UTC):%Y%m%d-%H%M%S}.sqlite"
            with atomic_write(self._file) as stream, best.open("rb") as backup:
                shutil.copyfileobj(backup, stream)
                shutil.copyfile(self._file, damaged)


def create(folder: Path) -> None:
    file = folder / FILE
    with _explained(file), _connect(file, mode="rwc") as sql:
        sql.executescript(f"BEGIN; {FORMAT_1}")
        migrate(sql)
        sql.execute("COMMIT")


@contextmanager
def _explained(file: Path) -> Iterator[None]:
    try:
        yield
    except _FAILURES as error:
        advice = " If it is damaged, open the project again to recover it."
        raise AnyshotError(
            f"Cannot use {file}: {error}. Nothing was changed."
            + (advice if is_damage(error) else "")
        ) from error


@contextmanager
def _connect(
    file: Path, begin: str | None = None, mode: str = "rw"
) -> Iterator[sqlite3.Connection]:
    """A connection; with `begin`, in a transaction of that kind, which commits at the end."""
    # `Path.as_uri` would turn a Windows share's server into a host, which SQLite refuses.
    address = f"file:{quote(bytes(file), safe='')}?mode={mode}"
    with closing(sqlite3.connect(address, 60, isolation_level=None, uri=True)) as sql:
        # EXTRA also syncs the folder, without which a commit can be lost with the power.
        sql.execute("PRAGMA synchronous = EXTRA")
        # On macOS a plain fsync leaves the data in the drive's own cache.
        sql.execute("PRAGMA fullfsync = ON")
        sql.execute("PRAGMA foreign_keys = ON")
        sql.execute("PRAGMA trusted_schema = OFF")
        if begin:
            sql.execute(f"BEGIN {begin}")
        yield sql
        if begin:
            sql.execute("COMMIT")


@contextmanager
def _unless_damaged() -> Iterator[None]:
    """Leave the block quietly if the file is too damaged to read."""
    try:
        yield
    except _FAILURES as error:
        if not is_damage(error):
            raise


def _copy(sql: sqlite3.Connection, path: Path) -> None:
    # A read begins the transaction, which keeps writers out until the copy is in place.
    format_of(sql)
    with replacing(path) as partial, closing(sqlite3.connect(partial)) as copy:
        copy.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        sql.backup(copy)


def _revision(sql: sqlite3.Connection) -> int:
    return sql.execute("SELECT ifnull(max(revision), 0) FROM revisions").fetchone()[0]


def _revision_of(backup: Path, checked: bool = False) -> int:
    """-1 for a backup that is absent, of another format or, if it is to be `checked`, damaged."""
    with suppress(*_FAILURES), _connect(backup, "DEFERRED") as sql:
        if format_of(sql) == FORMAT and (not checked or is_intact(sql)):
            return _revision(sql)
    return -1
