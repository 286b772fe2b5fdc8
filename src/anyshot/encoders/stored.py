"""A project's own copy of its features: one array a learner, in the order of its samples."""

import json
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np
from filelock import FileLock
from numpy.lib import format as npy

from anyshot.cache.atomic import atomic_write
from anyshot.errors import AnyshotError
from anyshot.numerics.arrays import Arrays, FloatArray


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
    """The files of one encoder for one list of samples. They count once the index is written."""

    def __init__(self, folder: Path, encoder: str, samples: str) -> None:
        self.folder, self.stem = folder / encoder, samples
        self.index = self.folder / f"{samples}.json"

    def read(self) -> tuple[dict[str, FloatArray], dict[int, str]] | None:
        """Memory maps by layer and the failed rows, or None where a file is absent or cut short."""
        try:
            index = json.loads(self.index.read_bytes())
            layers = {
                layer: np.load(self._file(i), mmap_mode="r")
                for i, layer in enumerate(index["layers"])
            }
            return layers, {int(row): reason for row, reason in index["failed"].items()}
        except (OSError, ValueError, KeyError, EOFError):
            return None

    def write(
        self, chunks: Iterable[Arrays], n_samples: int, failed: Mapping[int, str]
    ) -> dict[str, FloatArray]:
        """Replace this encoder's files. `failed` is read after the last chunk."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder.with_suffix(".lock")):
                self.index.unlink(missing_ok=True)
                layers = self._write_arrays(chunks, n_samples)
                index = json.dumps({"layers": layers, "failed": failed})
                self.index.write_text(index, encoding="utf-8")
                for old in self.folder.iterdir():
                    if not old.name.startswith(self.stem):
                        with suppress(PermissionError):  # Windows keeps a file that is mapped.
                            old.unlink()
                return {
                    layer: np.load(self._file(i), mmap_mode="r") for i, layer in enumerate(layers)
                }
        except OSError as error:
            raise AnyshotError(
                f"Cannot write features to {self.folder}: {error.strerror}.\n"
                "Make room there and run this again; what was encoded is kept."
            ) from error

    def _write_arrays(self, chunks: Iterable[Arrays], n_samples: int) -> list[str]:
        # Plain writes, since a full disk kills a process that writes through a memory map.
        files: dict[str, BinaryIO] = {}
        with ExitStack() as stack:
            for chunk in chunks:
                for layer, rows in chunk.items():
                    if layer not in files:
                        files[layer] = stack.enter_context(atomic_write(self._file(len(files))))
                        shape = (n_samples, rows.shape[1])
                        header = {"descr": rows.dtype.str, "fortran_order": False, "shape": shape}
                        npy.write_array_header_1_0(files[layer], header)
                    files[layer].write(rows.tobytes())
        return list(files)

    def _file(self, number: int) -> Path:
        return self.folder / f"{self.stem}-{number}.npy"
