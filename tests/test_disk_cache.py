import json
import os
import time
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import polars as pl
import pytest

from anyshot.cache import checksums, keys
from anyshot.cache.disk import DiskCache, remove_entries
from anyshot.cache.keys import digest
from anyshot.encoders.stored import StoredFeatures

KEY = "0123456789abcdef01234567"


def test_no_flipped_bit_in_an_entry_is_trusted(tmp_path):
    cache, values = DiskCache(tmp_path), np.arange(1.0, 9)
    cache.put("key", {"values": values})
    assert np.array_equal(cache("key", pytest.fail)["values"], values)
    for file in list(tmp_path.iterdir()):
        intact = file.read_bytes()
        for place, byte in enumerate(intact):
            file.write_bytes(intact[:place] + bytes([byte ^ 1]) + intact[place + 1 :])
            assert cache.get("key") is None
        file.write_bytes(intact)
    file.unlink()
    assert np.array_equal(cache("key", lambda: {"values": values})["values"], values)


def test_other_code_does_not_find_an_entry(tmp_path, monkeypatch):
    DiskCache(tmp_path).put("key", {"x": np.ones(1)})
    monkeypatch.setattr(keys, "code_version", lambda: "the next release")
    assert DiskCache(tmp_path).get("key") is None


def test_rotating_keeps_few_and_removes_the_others_with_all_that_they_hold(tmp_path):
    for key in "abc":
        last = DiskCache(tmp_path).rotating("group", key, keep=2)
        last.put("x", {"x": np.ones(1)})
        last.rotating("inner", "y", keep=1).put("y", {"y": np.ones(1)})
    assert len(list((tmp_path / "group").iterdir())) == 2
    last.remove_others()
    assert len(list((tmp_path / "group").iterdir())) == 1
    assert last.get("x") is not None


def test_features_stored_without_a_checksum_are_kept_and_get_one(tmp_path):
    (tmp_path / "encoder").mkdir()
    key = digest("job", "a b")
    np.save(file := tmp_path / "encoder" / f"{key}-0.npy", np.eye(2))
    index = {"layers": ["last"], "failed": {"1": "Empty."}}
    (tmp_path / "encoder" / f"{key}.json").write_text(json.dumps(index))
    stored = StoredFeatures(tmp_path / "encoder", "job", pl.Series(["a", "b"]))
    for _ in range(2):
        layers, failed = stored.read()
        assert (layers["last"].tolist(), failed) == (np.eye(2).tolist(), {1: "Empty."})
    del layers
    np.save(file, np.ones((2, 2)))
    assert stored.read() is None


def test_a_large_file_is_read_in_full_once_a_day_and_after_any_change(tmp_path, monkeypatch):
    monkeypatch.setattr(checksums, "LARGE_BYTES", 0)
    monkeypatch.setattr(checksums, "PROBE_BYTES", 1)
    monkeypatch.setattr(checksums, "checksum", read := Mock(wraps=keys.checksum))
    cache, now = DiskCache(tmp_path), time.time()

    def is_intact(seconds_later):
        read.reset_mock()
        monkeypatch.setattr(checksums, "time", Mock(time=lambda: now + seconds_later))
        return cache.get("key") is not None

    cache.put("key", {"values": np.arange(1000)})
    (file,) = tmp_path.glob("*.npy")
    assert (is_intact(10), read.call_count) == (True, 1)
    assert (is_intact(20), read.call_count) == (True, 0)
    assert (is_intact(100_000), read.call_count) == (True, 1)
    note = file.with_suffix(".sum")
    note.write_bytes(note.read_bytes()[:-3] + b'x"]')
    assert (is_intact(100_010), read.call_count) == (True, 1)

    intact = file.read_bytes()
    file.write_bytes(intact[:-1] + b"!")
    os.utime(file, (now + 5, now + 5))
    assert not is_intact(100_020)
    file.write_bytes(intact)
    assert is_intact(100_030)
    # The disk's own damage leaves the file's status as it was.
    status = file.stat()
    file.write_bytes(intact[:128] + bytes([255]) * (len(intact) - 128))
    with monkeypatch.context() as patch:
        patch.setattr(Path, "stat", lambda _: status)
        assert not is_intact(100_040)
    remove_entries(tmp_path)
    assert not any(tmp_path.iterdir())
