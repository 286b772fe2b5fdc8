"""Fingerprinting and checking files of images or texts, each only once while it stays the same."""

import os
import unicodedata
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import chain
from typing import Any

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.progress import Progress
from anyshot.sources.cache import Cache
from anyshot.sources.file_trees import IMAGE_SUFFIXES, NO_ACCESS, FileTree
from anyshot.sources.fingerprints import fingerprint
from anyshot.sources.images.decoding import inspect, starts_like_image
from anyshot.sources.samples import SampleKind
from anyshot.sources.tables.text_files import encoding_of

_SCHEMA = pl.Schema(
    {
        "key": str,
        "fingerprint": str,
        "problem": str,
        "taken": datetime,
        "text": str,
        "encoding": str,
    }
)
_BATCH = 32


def scan_files(
    store: FileTree,
    stamps: Mapping[str, str],
    cache: Cache,
    progress: Progress,
    kind: SampleKind = "images",
) -> pl.DataFrame:
    """A row for each file, in order: its `fingerprint`, or its `problem`.

    An image has the time `taken`, and a text its `text` and `encoding`. Among images, a file that
    is neither named like one nor is one has nothing.
    """
    names = list(stamps)
    keys = pl.Series("key", [f"{name!a} {stamp}" for name, stamp in stamps.items()], pl.String)
    stored = cache.stored_frame(kind)
    known = _SCHEMA.to_frame() if stored is None else stored
    known = known.remove(pl.col("problem").str.starts_with(NO_ACCESS))
    if known["key"].equals(keys):
        return known.drop("key")

    rows = (~keys.is_in(known["key"].implode())).arg_true()
    new = list(zip((names[row] for row in rows), keys.gather(rows), strict=True))
    batches = [new[start : start + _BATCH] for start in range(0, len(new), _BATCH)]
    done: list[list[dict[str, Any]]] = []
    scan = _scan_text if kind == "texts" else _scan_image
    pool = ThreadPoolExecutor(min(8, os.cpu_count() or 1))
    try:
        for scans in pool.map(
            lambda batch: [scan(store, n) | {"key": k} for n, k in batch], batches
        ):
            done.append(scans)
            progress(f"Reading {kind}", min(len(done) * _BATCH, len(new)), len(new))
    finally:
        # What was finished is kept on Ctrl-C too, so that the next reading resumes.
        pool.shutdown(cancel_futures=True)
        known = pl.concat([known, pl.DataFrame(list(chain(*done)), _SCHEMA)])
        known = keys.to_frame().join(known, on="key", maintain_order="left")
        cache.store_frame(kind, known)
    return known.drop("key")


def _scan_image(store: FileTree, name: str) -> dict[str, Any]:
    named_like_image = name.lower().endswith(IMAGE_SUFFIXES)
    try:
        if not named_like_image and not starts_like_image(store.read(name, 16)):
            return {}
        content = store.read(name)
        return {"fingerprint": fingerprint(content), "taken": inspect(content)}
    except AnyshotError as error:
        return {"problem": str(error)} if named_like_image else {}


def _scan_text(store: FileTree, name: str) -> dict[str, Any]:
    try:
        content = store.read(name)
        encoding = "utf-8" if content.isascii() else encoding_of(content)
        text = unicodedata.normalize("NFC", content.decode(encoding)).replace("\r\n", "\n").strip()
    except (AnyshotError, UnicodeError) as error:
        return {"problem": "it is not text" if isinstance(error, UnicodeError) else str(error)}
    if not text:
        return {"problem": "the text is empty"}
    return {"fingerprint": fingerprint(text.encode()), "text": text, "encoding": encoding}
