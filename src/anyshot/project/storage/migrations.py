"""Bringing a project's SQLite file from an earlier format to the present one."""

import sqlite3
from collections.abc import Callable

from anyshot.project.storage.integrity import reset_checksum

FORMAT_1 = """
CREATE TABLE decisions (kind TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (kind, key));
CREATE TABLE revisions (kind TEXT PRIMARY KEY, revision INTEGER NOT NULL);
CREATE TABLE edits (
    id INTEGER PRIMARY KEY AUTOINCREMENT, time TEXT NOT NULL, summary TEXT NOT NULL,
    kinds TEXT NOT NULL, undone INTEGER NOT NULL DEFAULT 0,
    changed INTEGER, shots INTEGER, mean_confidence REAL, accuracy REAL
);
CREATE TABLE changes (
    edit INTEGER REFERENCES edits ON DELETE CASCADE, kind TEXT, key TEXT, before TEXT, after TEXT,
    PRIMARY KEY (edit, kind, key)
);
CREATE TABLE blobs (name TEXT PRIMARY KEY, content BLOB NOT NULL);
PRAGMA user_version = 1;
"""

Step = Callable[[sqlite3.Connection], None]
"""Changes tables or stored values. It uses `execute`: `executescript` would commit half-way."""


def _keep_dropped_edits(sql: sqlite3.Connection) -> None:
    """An undone edit that a new edit drops is kept, hidden, until the new one has been fitted."""
    sql.execute("ALTER TABLE edits ADD COLUMN dropped_by INTEGER")


def _record_test_accuracy(sql: sqlite3.Connection) -> None:
    sql.execute("ALTER TABLE edits ADD COLUMN test_accuracy REAL")


def _record_authors(sql: sqlite3.Connection) -> None:
    """Earlier edits have no author. `people` has the first spelling of each name."""
    sql.execute("ALTER TABLE edits ADD COLUMN author TEXT")
    sql.execute("ALTER TABLE edits ADD COLUMN tab TEXT")
    sql.execute("CREATE TABLE people (key TEXT PRIMARY KEY, name TEXT NOT NULL)")
    # Each page asks after every edit what its own undo and redo would do.
    sql.execute("CREATE INDEX edits_by_state ON edits (undone, id)")
    sql.execute("CREATE INDEX edits_by_author ON edits (author, undone, id)")


MIGRATIONS: dict[int, tuple[Step, ...]] = {
    2: (_keep_dropped_edits, _record_test_accuracy),
    3: (_record_authors,),
}
"""For each format, the steps from the one before. A new project begins as an empty format 1."""

FORMAT = max(MIGRATIONS)


def format_of(sql: sqlite3.Connection) -> int:
    return sql.execute("PRAGMA user_version").fetchone()[0]


def migrate(sql: sqlite3.Connection) -> None:
    """Run the steps that the file has not had. The caller holds a write transaction."""
    for version in range(format_of(sql) + 1, FORMAT + 1):
        for step in MIGRATIONS[version]:
            step(sql)
        sql.execute(f"PRAGMA user_version = {version}")
        reset_checksum(sql)
