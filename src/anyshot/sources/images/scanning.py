"""Fingerprinting and checking image files, each only once while it stays the same."""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import chain

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.progress import Progress
from anyshot.sources.cache import Cache
from anyshot.sources.file_trees import NO_ACCESS, FileTree
from anyshot.sources.fingerprints import fingerprint
from anyshot.sources.images.decoding import IMAGE_SUFFIXES, inspect, starts_like_image

_SCHEMA = pl.Schema({"key": str, "fingerprint": str, "taken": datetime, "problem": str})
_BATCH = 32

_Scan = tuple[str, str | None, datetime | None, str | None]


def scan_images(
    store: FileTree, stamps: Mapping[str, str], cache: Cache, progress: Progress
) -> pl.DataFrame:
    """A row for each file, in order: its `fingerprint` and the time `taken`, or its `problem`.

    A file that is neither named like an image nor is one has none of the three.
    """
    names = list(stamps)
    keys = pl.Series("key", [f"{name!a} {stamp}" for name, stamp in stamps.items()], pl.String)
    stored = cache.stored_frame("images")
    known = _SCHEMA.to_frame() if stored is None else stored
    known = known.remove(pl.col("problem").str.starts_with(NO_ACCESS))
    if known["key"].equals(keys):
        return known.drop("key")

    rows = (~keys.is_in(known["key"].implode())).arg_true()
    new = list(zip((names[row] for row in rows), keys.gather(rows), strict=True))
    batches = [new[start : start + _BATCH] for start in range(0, len(new), _BATCH)]
    done: list[list[_Scan]] = []
    pool = ThreadPoolExecutor(min(8, os.cpu_count() or 1))
    try:
        for scans in pool.map(lambda batch: [_scan(store, *file) for file in batch], batches):
            done.append(scans)
            progress("Reading images", min(len(done) * _BATCH, len(new)), len(new))
    finally:
        # What was finished is kept on Ctrl-C too, so that the next reading resumes.
        pool.shutdown(cancel_futures=True)
        known = pl.concat([known, pl.DataFrame(list(chain(*done)), _SCHEMA, orient="row")])
        known = keys.to_frame().join(known, on="key", maintain_order="left")
        cache.store_frame("images", known)
    return known.drop("key")


def _scan(store: FileTree, name: str, key: str) -> _Scan:
    named_like_image = name.lower().endswith(IMAGE_SUFFIXES)
    try:
        if not named_like_image and not starts_like_image(store.read(name, 16)):
            return key, None, None, None
        content = store.read(name)
        return key, fingerprint(content), inspect(content), None
    except AnyshotError as error:
        return key, None, None, str(error) if named_like_image else None
