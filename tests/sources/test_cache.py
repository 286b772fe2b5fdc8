import numpy as np
import pytest

from anyshot.errors import CancelledError
from anyshot.sources import SourceOptions, read_source
from anyshot.sources.images import scanning
from anyshot.sources.tables import table


@pytest.fixture
def opened(monkeypatch):
    """The size of each image that is read."""
    sizes, inspect = [], scanning.inspect
    monkeypatch.setattr(scanning, "inspect", lambda data: sizes.append(len(data)) or inspect(data))
    return sizes


def test_a_changed_folder_costs_only_its_changed_files(tree, tmp_path, png, opened):
    root, cache = tree("a/1.png", "a/2.png", "b/3.png"), tmp_path / "cache"
    first = read_source(root, cache=cache)
    assert read_source(root, cache=cache).samples.equals(first.samples)
    assert len(opened) == 3

    (root / "a/1.png").unlink()
    (root / "a/2.png").write_bytes(png("changed") + b"\0")
    tree("b/4.png")
    changed = read_source(root, cache=cache)
    assert len(opened) == 5
    assert changed.samples.equals(read_source(root).samples)


def test_an_interrupted_reading_resumes(tree, tmp_path, opened):
    root = tree(*(f"{number}.png" for number in range(70)))

    def stop(stage, done, total):
        raise CancelledError

    with pytest.raises(CancelledError):
        read_source(root, progress=stop, cache=tmp_path / "cache")
    opened.clear()
    assert len(read_source(root, cache=tmp_path / "cache")) == 70
    assert 0 < len(opened) < 70


def test_a_table_is_parsed_again_only_when_it_changes(file, tmp_path, monkeypatch):
    cache, path = tmp_path / "cache", file("text,title\nhello,one\n")
    read_source(path, cache=cache)
    entries = len(list(cache.rglob("*")))
    assert (
        read_source(file("text,title\ngoodbye,two\n"), cache=cache).samples["text"][0] == "goodbye"
    )
    assert len(list(cache.rglob("*"))) == entries

    monkeypatch.setattr(table, "TextFile", pytest.fail)
    assert read_source(path, SourceOptions(("title",)), cache=cache).samples["text"][0] == "two"


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-8] + bytes(8), lambda b: b[:150]])
def test_a_damaged_cache_is_rebuilt(tmp_path, damage):
    values, cache = np.random.default_rng(0).random((50, 4)), tmp_path / "cache"
    np.savez_compressed(tmp_path / "a.npz", features=values)
    expected = read_source(tmp_path / "a.npz", cache=cache).samples
    for entry in cache.rglob("*.npy"):
        entry.write_bytes(damage(entry.read_bytes()))
    source = read_source(tmp_path / "a.npz", cache=cache)
    assert source.samples.equals(expected)
    assert np.array_equal(source.features["features"], values)


def test_a_cache_that_cannot_be_written_is_done_without(file, tree):
    blocked = file("a file where a folder should be", "cache")
    assert len(read_source(file("a,b\n1,2\n"), cache=blocked)) == 1
    assert len(read_source(tree("1.png"), cache=blocked)) == 1
