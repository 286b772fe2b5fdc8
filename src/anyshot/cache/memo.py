"""Keeping what can be computed again: on disk between runs, and in memory within one."""

import hashlib
import json
import os
import shutil
import tempfile
import threading
import zlib
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from anyshot.numerics.arrays import Arrays

T = TypeVar("T")

_BLOCK, _BLOCKS = 65_536, 256


def digest(*parts: Any) -> str:
    """A short name for some arrays, bytes and JSON values, safe in a file name."""
    total = hashlib.sha256()
    for part in parts:
        if not isinstance(part, np.ndarray | bytes):
            part = json.dumps(part).encode()
        total.update(hashlib.sha256(np.ascontiguousarray(part).data).digest())
    return total.hexdigest()[:24]


class DiskMemo:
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

    def rotating(self, group: str, key: str, keep: int) -> "DiskMemo":
        """A memo of its own for `key`. Only the `keep` latest of its `group` stay on disk."""
        folder = self._folder / group / key
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            os.utime(folder)
            others = set(folder.parent.iterdir()) - {folder}
            for old in sorted(others, key=os.path.getmtime, reverse=True)[keep - 1 :]:
                shutil.rmtree(old, ignore_errors=True)
        return DiskMemo(folder)

    def get(self, key: str) -> Arrays | None:
        entry = self._folder / digest(key)
        try:
            checks = json.loads((entry / "index.json").read_bytes())
            files = {name: entry / f"{place}.npy" for place, name in enumerate(checks)}
            if checks != _checks(files):
                return None
            return {name: np.asarray(np.load(file, mmap_mode="r")) for name, file in files.items()}
        except (OSError, ValueError):
            return None

    def put(self, key: str, arrays: Arrays) -> None:
        entry = self._folder / digest(key)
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


class Recent:
    """The last few results by key, for work that many threads may ask for at once."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._results: OrderedDict[Hashable, tuple[threading.Lock, list[Any]]] = OrderedDict()
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[int]]:
        """A copy starts empty. Locks cannot be copied, and scikit-learn copies estimators."""
        return Recent, (self._size,)

    def __call__(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            computing, result = self._results.setdefault(key, (threading.Lock(), []))
            self._results.move_to_end(key)
            if len(self._results) > self._size:
                self._results.popitem(last=False)
        with computing:
            if not result:
                result.append(compute())
        return result[0]
