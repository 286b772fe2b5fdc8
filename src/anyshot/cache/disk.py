"""Arrays kept on disk between runs."""

import json
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from anyshot.cache.keys import versioned
from anyshot.numerics.arrays import Arrays

_BLOCK, _BLOCKS = 65_536, 256


class DiskCache:
    """A `Memo` of memory-mapped files. An entry that is damaged or gone is computed again."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __call__(self, key: str, compute: Callable[[], Arrays]) -> Arrays:
        kept = self.get(key)
        if kept is not None:
            return kept
        arrays = compute()
        self.put(key, arrays)
        return self.get(key) or arrays

    def rotating(self, group: str, key: str, keep: int) -> "DiskCache":
        """A memo of its own for `key`. Only the `keep` latest of its `group` stay on disk."""
        folder = self._folder / group / key
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            os.utime(folder)
            others = set(folder.parent.iterdir()) - {folder}
            for old in sorted(others, key=os.path.getmtime, reverse=True)[keep - 1 :]:
                shutil.rmtree(old, ignore_errors=True)
        return DiskCache(folder)

    def get(self, key: str) -> Arrays | None:
        entry = self._folder / versioned(key)
        try:
            checks = json.loads((entry / "index.json").read_bytes())
            files = {name: entry / f"{place}.npy" for place, name in enumerate(checks)}
            if checks != _checks(files):
                return None
            return {name: np.asarray(np.load(file, mmap_mode="r")) for name, file in files.items()}
        except (OSError, ValueError):
            return None

    def put(self, key: str, arrays: Arrays) -> None:
        entry = self._folder / versioned(key)
        # On a full disk, or if another process got there first, the work is simply not kept.
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
                draft = Path(scratch, "entry")
                draft.mkdir()
                files = {name: draft / f"{place}.npy" for place, name in enumerate(arrays)}
                for name, file in files.items():
                    np.save(file, arrays[name], allow_pickle=False)
                (draft / "index.json").write_text(json.dumps(_checks(files)), encoding="utf-8")
                shutil.rmtree(entry, ignore_errors=True)
                draft.rename(entry)


def _checks(files: dict[str, Path]) -> dict[str, int]:
    return {name: _checksum(np.memmap(file, mode="r").data) for name, file in files.items()}


def _checksum(content: memoryview) -> int:
    """Of all of a small file, and of the length and evenly spaced blocks of a large one.

    A crash leaves long stretches unwritten, and reading gigabytes would slow every command.
    """
    total = zlib.crc32(str(len(content)).encode() + content[-_BLOCK:])
    for start in range(0, len(content), max(_BLOCK, len(content) // _BLOCKS)):
        total = zlib.crc32(content[start : start + _BLOCK], total)
    return total
