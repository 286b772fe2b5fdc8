import json

import numpy as np
import polars as pl
import pytest

from anyshot.cache import keys
from anyshot.cache.disk import DiskCache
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
