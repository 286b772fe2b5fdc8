"""Arrays kept on disk between runs. What is damaged or gone is computed again."""

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy

from anyshot.cache.atomic import PARTIAL, atomic_write
from anyshot.cache.checksums import remembered_checksum
from anyshot.cache.keys import DIGEST, digest, versioned
from anyshot.numerics.arrays import Arrays

_OWN_FILE = re.compile(rf"{DIGEST}(-\d+\.(npy|sum)|\.json)|{PARTIAL}")


class Entry:
    """Some named arrays, as `KEY-0.npy`, `KEY-1.npy`... and an index `KEY.json` with a checksum."""

    def __init__(self, folder: Path, key: str) -> None:
        self.folder, self.key = folder, key
        self.index = folder / f"{key}.json"

    def read(self) -> tuple[Arrays, Any] | None:
        """The arrays as memory maps, and the details; None if any byte is missing or damaged."""
        with suppress(OSError, ValueError, KeyError, TypeError, EOFError):
            index = json.loads(self.index.read_bytes())
            if index == self._index(index["arrays"], index["details"]):
                return self._mapped(index["arrays"]), index["details"]
        return None

    def write(self, arrays: Arrays, details: Any = None) -> Arrays:
        """Keep the arrays, with any JSON `details`, and give them as memory maps."""
        for number, array in enumerate(arrays.values()):
            with atomic_write(self._file(number), sync=False) as stream:
                np.save(stream, array, allow_pickle=False)
        return self.finish(list(arrays), details)

    def write_rows(self, chunks: Iterable[Mapping[str, np.ndarray]], n_rows: int) -> list[str]:
        """Write arrays that come some rows at a time, and give their names for `finish`."""
        # Plain writes, since a full disk kills a process that writes through a memory map.
        files: dict[str, BinaryIO] = {}
        with ExitStack() as stack:
            for chunk in chunks:
                for name, rows in chunk.items():
                    if name not in files:
                        files[name] = stack.enter_context(atomic_write(self._file(len(files))))
                        shape = (n_rows, *rows.shape[1:])
                        header = {"descr": rows.dtype.str, "fortran_order": False, "shape": shape}
                        npy.write_array_header_1_0(files[name], header)
                    files[name].write(rows.tobytes())
        return list(files)

    def finish(self, names: Sequence[str], details: Any) -> Arrays:
        """Write the index, with any JSON `details`. Only then do the arrays count."""
        with atomic_write(self.index, sync=False) as stream:
            stream.write(json.dumps(self._index(names, details)).encode())
        return self._mapped(names)

    def _index(self, names: Sequence[str], details: Any) -> dict[str, Any]:
        sums = [remembered_checksum(self._file(number)) for number in range(len(names))]
        return {"arrays": names, "details": details, "checksum": digest(names, details, sums)}

    def _mapped(self, names: Sequence[str]) -> Arrays:
        return {
            name: np.load(self._file(number), mmap_mode="r") for number, name in enumerate(names)
        }

    def _file(self, number: int) -> Path:
        return self.folder / f"{self.key}-{number}.npy"


class DiskCache:
    """A `Memo` on disk. It finds only what this version of the code has put there."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __call__(self, key: str, compute: Callable[[], Arrays]) -> Arrays:
        kept = self.get(key)
        return self.put(key, compute()) if kept is None else kept

    def get(self, key: str) -> Arrays | None:
        found = Entry(self._folder, versioned(key)).read()
        return None if found is None else _plain(found[0])

    def put(self, key: str, arrays: Arrays) -> Arrays:
        """Keep the arrays if the disk allows, and give them: as memory maps, if it did."""
        with suppress(OSError, ValueError, EOFError):
            return _plain(Entry(self._folder, versioned(key)).write(arrays))
        return arrays

    def rotating(self, group: str, key: str, keep: int) -> "DiskCache":
        """A cache of its own for `key`. Only the `keep` latest of its `group` stay on disk."""
        cache = DiskCache(self._folder / group / versioned(key))
        with suppress(OSError):
            cache._folder.mkdir(parents=True, exist_ok=True)
            os.utime(cache._folder)
        cache.remove_others(spare=keep - 1)
        return cache

    def remove_others(self, spare: int = 0) -> None:
        """Remove the other caches of this one's group, apart from the `spare` latest."""
        with suppress(OSError):
            others = [
                other
                for other in self._folder.parent.iterdir()
                if other != self._folder and re.fullmatch(DIGEST, other.name)
            ]
            for old in sorted(others, key=lambda other: -other.lstat().st_mtime)[spare:]:
                remove_entries(old)


def _plain(maps: Arrays) -> Arrays:
    """The same memory as ordinary arrays, which index faster."""
    return {name: np.asarray(array) for name, array in maps.items()}


def remove_entries(folder: Path, spare: str | None = None) -> bool:
    """Delete the entries within a folder, apart from one key's, and the folders that this empties.

    A user may link `cache` to a disk that holds other things. So this deletes only files that are
    named as `Entry` names them, and follows no link. It tells whether the folder is gone.
    """
    if folder.is_symlink() or not folder.is_dir():
        return False
    ours = bool(re.fullmatch(DIGEST, folder.name))
    for path in list(folder.iterdir()):
        if not _OWN_FILE.fullmatch(path.name):
            ours |= remove_entries(path, spare)
        elif not (path.is_symlink() or (spare and path.name.startswith(spare))):
            with suppress(OSError):  # Windows keeps a file that is mapped.
                path.unlink()
    if ours:
        with suppress(OSError):
            folder.rmdir()
    return not folder.exists()
