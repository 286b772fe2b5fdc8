"""Telling whether a project's SQLite file still holds what was written to it.

SQLite checks its own structure but not the values, so one flipped bit can change a label unseen.
The table `checksum` holds the sum of every other row's hash. A write adds the rows that it inserts
and subtracts those that it deletes, so its cost does not grow with the project.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from xxhash import xxh3_64_intdigest

_MODULUS = 2**63


def _stored(sql: sqlite3.Connection) -> int:
    return sql.execute("SELECT (SELECT total FROM checksum)").fetchone()[0]


def reset_checksum(sql: sqlite3.Connection) -> None:
    """Take the present rows and tables for the right ones, as after a migration."""
    sql.execute("CREATE TABLE IF NOT EXISTS checksum (total INTEGER NOT NULL)")
    sql.execute("DELETE FROM checksum")
    sql.execute("INSERT INTO checksum VALUES (?)", (_total(sql),))


@contextmanager
def keeping_checksum(sql: sqlite3.Connection) -> Iterator[None]:
    """Have the checksum follow what the block writes, within the caller's transaction."""
    change = 0

    def count(sign: int, *row: Any) -> None:
        nonlocal change
        change += sign * _hash(row)

    sql.create_function("count_row", -1, count)
    # Otherwise INSERT OR REPLACE deletes a row without firing a trigger.
    sql.execute("PRAGMA recursive_triggers = ON")
    for number, table in enumerate(_tables(sql)):
        columns = [_quoted(row[1]) for row in sql.execute(f"PRAGMA table_info({table})")]
        old, new = (
            f"SELECT count_row({sign}, {number}, {', '.join(f'{side}.{c}' for c in columns)});"
            for sign, side in ((-1, "OLD"), (1, "NEW"))
        )
        for event, body in (("INSERT", new), ("DELETE", old), ("UPDATE", old + new)):
            sql.execute(
                f"CREATE TEMP TRIGGER {event}_{number} AFTER {event} ON {table} BEGIN {body} END"
            )
    yield
    if change:
        sql.execute("UPDATE checksum SET total = ?", ((_stored(sql) + change) % _MODULUS,))


def is_intact(sql: sqlite3.Connection) -> bool:
    """Reads the whole file. Some damage makes SQLite raise an error instead."""
    (version,) = sql.execute("PRAGMA user_version").fetchone()
    if version < 1 or sql.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
        return False
    # Format 1 has no checksum.
    return version == 1 or _stored(sql) == _total(sql)


def _total(sql: sqlite3.Connection) -> int:
    total = sum(map(_hash, sql.execute("SELECT name, sql FROM sqlite_master")))
    for number, table in enumerate(_tables(sql)):
        rows = sql.execute(f"SELECT {number}, * FROM {table}")
        if any(column[2] == "BLOB" for column in sql.execute(f"PRAGMA table_info({table})")):
            total += sum(map(_hash, rows))
        else:
            # The same hash, with no call of Python for each of perhaps a million rows.
            layout = b"\0".join([b"%a"] * len(rows.description))
            total += sum(map(xxh3_64_intdigest, map(layout.__mod__, rows)))
    return total % _MODULUS


def _hash(row: tuple[Any, ...]) -> int:
    values = [value if isinstance(value, bytes) else ascii(value).encode() for value in row]
    return xxh3_64_intdigest(b"\0".join(values))


def _tables(sql: sqlite3.Connection) -> list[str]:
    """The quoted names of the tables that the checksum covers."""
    names = sql.execute(
        """SELECT CAST(name AS TEXT) FROM sqlite_master
        WHERE type = 'table' AND name != 'checksum' AND name NOT GLOB 'sqlite_*' ORDER BY name"""
    )
    return [_quoted(name) for (name,) in names]


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
