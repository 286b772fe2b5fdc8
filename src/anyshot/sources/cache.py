"""The costly steps of reading a source, kept between readings."""

import os
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from anyshot.cache.disk import DiskCache
from anyshot.cache.keys import digest


def file_stamp(status: os.stat_result) -> str:
    """What changes whenever a file's content does."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


class Cache:
    """Frames and arrays worked out from one source, until one of the `watched` files changes.

    It starts anew with another `key`, and keeps nothing if it has no folder.
    """

    def __init__(self, folder: Path | None, *watched: Path, key: object = None) -> None:
        version = digest(key, [(path.name, file_stamp(path.stat())) for path in watched])
        group = "until-changed" if watched else "lasting"
        self._memo = None if folder is None else DiskCache(folder).rotating(group, version, keep=1)

    def array(self, name: str, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        """The array, memory-mapped if it could be stored."""
        return self._memo(name, lambda: {"": compute()})[""] if self._memo else compute()

    def frame(self, name: str, compute: Callable[[], pl.DataFrame]) -> pl.DataFrame:
        frame = self.stored_frame(name)
        if frame is None:
            frame = compute()
            self.store_frame(name, frame)
        return frame

    def stored_frame(self, name: str) -> pl.DataFrame | None:
        kept = self._memo.get(name) if self._memo else None
        return None if kept is None else pl.read_ipc(kept[""].tobytes())

    def store_frame(self, name: str, frame: pl.DataFrame) -> None:
        if self._memo:
            frame.write_ipc(content := BytesIO())
            self._memo.put(name, {"": np.frombuffer(content.getbuffer(), np.uint8)})
