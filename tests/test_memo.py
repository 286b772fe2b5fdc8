import numpy as np
import pytest

from anyshot.cache import disk as memo
from anyshot.cache.disk import DiskCache


@pytest.mark.parametrize(("blocks", "damaged"), [(256, slice(300, 301)), (4, slice(100, 400))])
def test_a_damaged_entry_is_computed_again(tmp_path, monkeypatch, blocks, damaged):
    monkeypatch.setattr(memo, "_BLOCK", 64)
    monkeypatch.setattr(memo, "_BLOCKS", blocks)
    kept, values = DiskCache(tmp_path), np.arange(1.0, 1000)
    kept.put("key", {"values": values})
    assert np.array_equal(kept("key", pytest.fail)["values"], values)
    (file,) = tmp_path.rglob("*.npy")
    np.load(file, mmap_mode="r+")[damaged] = 0
    assert kept.get("key") is None
    assert np.array_equal(kept("key", lambda: {"values": values})["values"], values)


def test_rotating_keeps_its_own_folder_among_few(tmp_path):
    for key in "abc":
        DiskCache(tmp_path).rotating("group", key, keep=2).put("x", {"x": np.ones(1)})
    names = {folder.name for folder in (tmp_path / "group").iterdir()}
    assert len(names) == 2
    assert "c" in names
