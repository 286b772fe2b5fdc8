"""A project's own copy of its features: one array a learner, in the order of its samples."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path

import numpy as np
import polars as pl
from filelock import FileLock

from anyshot.cache.disk import Entry, remove_entries
from anyshot.cache.keys import digest
from anyshot.errors import AnyshotError
from anyshot.numerics.arrays import Arrays, FloatArray, IntArray


@dataclass(frozen=True)
class Encoded:
    """What one encoder made of a source."""

    features: dict[str, FloatArray]
    """(n_samples, dims) for each learner; float16, or float32 from a function."""
    state: Arrays = field(default_factory=dict)
    """What was fitted to the corpus, if anything. New samples are encoded with the same."""
    failed: dict[int, str] = field(default_factory=dict)
    """Why a row has no features. It holds zeros."""


class StoredFeatures:
    """The features of one encoder for one list of samples.

    Encoding can take hours, so they outlive an upgrade: the encoder's key has its own version.
    """

    def __init__(self, folder: Path, job: str, fingerprints: pl.Series) -> None:
        self._entry = Entry(folder, digest(job, fingerprints.str.join(" ").item()))
        self._listing = Entry(folder, digest(job))
        """The fingerprints of the rows that are stored, and the key that they are under."""
        self._fingerprints = fingerprints

    def read(self) -> tuple[dict[str, FloatArray], dict[int, str]] | None:
        """Memory maps by layer and the failed rows, or None where a file is absent or damaged."""
        found = self._entry.read() or self._from_format_1()
        if found is None:
            return None
        layers, failed = found
        return dict(layers), {int(row): reason for row, reason in failed.items()}

    def earlier(self) -> tuple[Arrays, IntArray]:
        """The features that are stored for any list of samples, and each sample's row there or -1.

        So a new batch costs only its own encoding, even if the shared cache has been emptied.
        """
        listing = self._listing.read()
        found = listing and Entry(self._entry.folder, listing[1]).read()
        if not (listing and found):
            return {}, np.full(len(self._fingerprints), -1)
        held = pl.read_ipc(listing[0]["rows"].tobytes()).with_row_index("row")
        held = held.remove(pl.col("row").is_in([*map(int, found[1])])).unique("fingerprint")
        wanted = self._fingerprints.to_frame("fingerprint")
        rows = wanted.join(held, "fingerprint", "left", maintain_order="left")["row"]
        return found[0] if rows.count() else {}, rows.cast(pl.Int64).fill_null(-1).to_numpy()

    def list_rows(self) -> None:
        """Keep what `earlier` needs, if the disk allows."""
        with suppress(OSError):
            if not self._listing.index.exists():
                self._fingerprints.to_frame("fingerprint").write_ipc(content := BytesIO())
                rows = np.frombuffer(content.getbuffer(), np.uint8)
                self._listing.write({"rows": rows}, self._entry.key)

    def write(self, chunks: Iterable[Arrays], failed: Mapping[int, str]) -> dict[str, FloatArray]:
        """Replace this encoder's files. `failed` is read after the last chunk."""
        entry = self._entry
        try:
            entry.folder.mkdir(parents=True, exist_ok=True)
            with FileLock(entry.folder.with_suffix(".lock")):
                layers = entry.finish(entry.write_rows(chunks, len(self._fingerprints)), failed)
                remove_entries(entry.folder, spare=entry.key)
                return dict(layers)
        except OSError as error:
            raise AnyshotError(
                f"Cannot write features to {entry.folder}: {error.strerror}.\n"
                "Make room there and run this again; what was encoded is kept."
            ) from error

    def _from_format_1(self) -> tuple[Arrays, dict[str, str]] | None:
        """Give features that were stored without a checksum one, in place of encoding again."""
        with suppress(OSError, ValueError, KeyError, TypeError, EOFError):
            index = json.loads(self._entry.index.read_bytes())
            return self._entry.finish(index["layers"], index["failed"]), index["failed"]
        return None
