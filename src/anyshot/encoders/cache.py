"""The feature cache that all of a user's projects share: one SQLite file for each encoder.

SQLite makes each batch atomic and lets processes take turns. A checksum on each record catches the
damage that SQLite cannot see. Whatever is damaged is dropped, and so encoded again.
"""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from anyshot.cache.databases import SQLITE_FAILURES, is_damage
from anyshot.errors import AnyshotError
from anyshot.numerics.arrays import Arrays

Record = tuple[str, bytes]
"""One sample's features: a description of their layout, and the numbers."""

_SCHEMA = """
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS records (fingerprint TEXT UNIQUE, crc INT, layout BLOB, data BLOB);
"""
_KEYS_AT_ONCE = 10_000


def pack(layers: Arrays) -> list[Record]:
    """A record for each sample, from (n_samples, dims) by layer."""
    joined = np.hstack(list(layers.values()))
    widths = {layer: rows.shape[1] for layer, rows in layers.items()}
    layout = json.dumps([joined.dtype.str, widths])
    return [(layout, row.tobytes()) for row in joined]


def unpack(layout: str, rows: Sequence[bytes | None]) -> Arrays:
    """Records of one layout as (len(rows), dims) by layer, with zeros for None."""
    dtype, widths = json.loads(layout)
    ends = np.cumsum(list(widths.values()))
    zeros = np.zeros(ends[-1], dtype).tobytes()
    joined = np.frombuffer(b"".join(row or zeros for row in rows), dtype).reshape(-1, ends[-1])
    return dict(zip(widths, np.split(joined, ends[:-1], axis=1), strict=True))


def cache_folder() -> Path:
    chosen = os.environ.get("ANYSHOT_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("anyshot")


class FeatureCache:
    """Records by the fingerprint of their sample's content."""

    def __init__(self, key: str) -> None:
        self.path = cache_folder() / f"{key}.sqlite"

    def absent(self, fingerprints: Sequence[str]) -> list[str]:
        # In the index's own order, so that each of its pages is read once.
        held = {found for (found,) in self._select("fingerprint", sorted(fingerprints))}
        return [fingerprint for fingerprint in fingerprints if fingerprint not in held]

    def get(self, fingerprints: Sequence[str]) -> dict[str, Record]:
        """The intact records among these."""
        rows = self._select("fingerprint, crc, layout, data", fingerprints)
        return {
            fingerprint: (layout.decode(), data)
            for fingerprint, crc, layout, data in rows
            if isinstance(layout, bytes)
            and isinstance(data, bytes)
            and crc == _checksum(fingerprint, layout, data)
        }

    def layout(self) -> str | None:
        """The layout of the latest record, or None without one."""
        latest = self._run("SELECT fingerprint FROM records ORDER BY rowid DESC LIMIT 1", [()])
        records = self.get([fingerprint for (fingerprint,) in latest])
        return next((layout for layout, _ in records.values()), None)

    def put(self, records: dict[str, Record]) -> None:
        rows = [
            (fingerprint, _checksum(fingerprint, layout.encode(), data), layout.encode(), data)
            for fingerprint, (layout, data) in records.items()
        ]
        self._run("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)", rows)

    def excerpt(self, fingerprints: Sequence[str]) -> "Excerpt":
        return Excerpt(self.get(fingerprints))

    def _select(self, columns: str, fingerprints: Sequence[str]) -> Iterator[Any]:
        for start in range(0, len(fingerprints), _KEYS_AT_ONCE):
            some = fingerprints[start : start + _KEYS_AT_ONCE]
            marks = ",".join("?" * len(some))
            yield from self._run(
                f"SELECT {columns} FROM records WHERE fingerprint IN ({marks})", [some]
            )

    def _run(self, statement: str, rows: Sequence[Sequence[Any]], retry: bool = True) -> list[Any]:
        """One transaction, on a connection of its own: the file may be deleted at any time."""
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=120)) as database, database:
                database.executescript(_SCHEMA)
                return [found for row in rows for found in database.execute(statement, row)]
        except (OSError, *SQLITE_FAILURES) as error:
            if not (retry and is_damage(error)):
                raise AnyshotError(
                    f"Cannot use the feature cache in {self.path.parent}: {error}.\n"
                    "Make room there, or set ANYSHOT_CACHE to another folder, and run this again."
                ) from error
        self.path.unlink(missing_ok=True)
        return self._run(statement, rows, retry=False)


class TrimmedCache(FeatureCache):
    """For an encoder that stops early. What the whole model has encoded is not encoded again."""

    def __init__(self, key: str, whole_key: str, layers: Sequence[str]) -> None:
        super().__init__(key)
        self._whole, self._layers = FeatureCache(whole_key), layers

    def absent(self, fingerprints: Sequence[str]) -> list[str]:
        return self._whole.absent(super().absent(fingerprints))

    def get(self, fingerprints: Sequence[str]) -> dict[str, Record]:
        own = super().get(fingerprints)
        whole = self._whole.get([key for key in fingerprints if key not in own])
        return own | {key: self._trim(*record) for key, record in whole.items()}

    def _trim(self, layout: str, data: bytes) -> Record:
        layers = unpack(layout, [data])
        (record,) = pack({layer: layers[layer] for layer in self._layers})
        return record


@dataclass(frozen=True)
class Excerpt:
    """Some of a cache's records, which stand in for it on a worker that cannot reach it."""

    held: dict[str, Record]
    added: dict[str, Record] = field(default_factory=dict)

    def absent(self, fingerprints: Sequence[str]) -> list[str]:
        return [fingerprint for fingerprint in fingerprints if fingerprint not in self.held]

    def get(self, fingerprints: Sequence[str]) -> dict[str, Record]:
        return {key: self.held[key] for key in fingerprints if key in self.held}

    def layout(self) -> str | None:
        return next((layout for layout, _ in self.held.values()), None)

    def put(self, records: dict[str, Record]) -> None:
        self.held.update(records)
        self.added.update(records)


def _checksum(fingerprint: str, layout: bytes, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(fingerprint.encode() + layout))
