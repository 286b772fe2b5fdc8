"""Telling a damaged SQLite file from a disk that is busy, full or unreadable."""

import sqlite3

SQLITE_FAILURES = (sqlite3.DatabaseError, UnicodeDecodeError)
"""SQLite's message about a damaged file can quote bytes that Python fails to decode."""

_OUTSIDE_FAULTS = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_READONLY,
}


def is_damage(error: BaseException) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return not isinstance(error, OSError) and code not in _OUTSIDE_FAULTS
