"""Bringing a project's SQLite file from an earlier format to the present one."""

import sqlite3
from collections.abc import Callable

Step = Callable[[sqlite3.Connection], None]
"""Changes tables or stored values. It uses `execute`: `executescript` would commit half-way."""

MIGRATIONS: dict[int, tuple[Step, ...]] = {
    2: (),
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
