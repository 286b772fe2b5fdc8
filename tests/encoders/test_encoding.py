import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from anyshot.encoders import EncoderSpec, encode, encoding, missing, pin
from anyshot.errors import AnyshotError, CancelledError
from anyshot.sources import read_source


class Numbers:
    """Encodes "item 7" as (7, -7), and remembers what it was given."""

    revision = "1"

    def __init__(self):
        self.seen = []

    def __call__(self, texts):
        self.seen += texts
        return [[float(text.split()[1]), -float(text.split()[1])] for text in texts]


def items(numbers):
    return [f"item {number}" for number in numbers]


def first_column(encoded):
    return encoded.features["Numbers"][:, 0].tolist()


def test_rows_keep_their_order_and_duplicates_are_encoded_once(texts, tmp_path, monkeypatch):
    monkeypatch.setattr(encoding, "_ROWS_AT_ONCE", 4)
    numbers, function = [5, 1000, 5, 20, 3, 1000, 7, 8, 9], Numbers()
    encoded = encode(texts(items(numbers)), pin(function, "texts"), folder=tmp_path / "project")
    assert first_column(encoded) == numbers
    assert isinstance(encoded.features["Numbers"], np.memmap)
    assert sorted(function.seen) == sorted(set(items(numbers)))


def test_another_project_encodes_only_new_content(texts):
    encode(texts(items([1, 2, 3])), pin(Numbers(), "texts"), folder=None)
    function, source = Numbers(), texts(items([4, 3, 2]))
    spec = pin(function, "texts")
    assert missing(source, spec) == 1
    assert first_column(encode(source, spec, folder=None)) == [4, 3, 2]
    assert function.seen == ["item 4"]
    function.revision = "2"
    assert missing(source, pin(function, "texts")) == 3


def test_functions_of_one_name_share_no_features(texts):
    functions = [lambda batch, k=k: np.full((len(batch), 2), k) for k in (1, 2)]
    results = [encode(texts(items([1])), pin(f, "texts"), folder=None) for f in functions]
    assert [result.features["lambda"][0, 0] for result in results] == [1, 2]


def test_a_stopped_run_resumes(texts):
    function, source = Numbers(), texts(items(range(600)))
    spec = pin(function, "texts")

    def stop(stage, done, total):
        if done:
            raise CancelledError

    with pytest.raises(CancelledError):
        encode(source, spec, folder=None, progress=stop)
    assert 0 < missing(source, spec) < 600
    assert first_column(encode(source, spec, folder=None)) == list(range(600))
    assert len(function.seen) == 600


def test_a_run_that_dies_inside_a_write_resumes(texts, tmp_path):
    source = texts(items(range(600)))
    script = f"""
import os, sqlite3
from pathlib import Path
from anyshot.encoders import encode, pin
from anyshot.sources import read_source
def Numbers(texts): return [[float(text.split()[1]), 0] for text in texts]
Numbers.revision = "1"
connect, inserts = sqlite3.connect, iter(range(400))
def die(sql): "INSERT" in sql and next(inserts, -1) < 0 and os._exit(9)
def doomed(*args, **options):
    database = connect(*args, **options)
    database.set_trace_callback(die)
    return database
sqlite3.connect = doomed
encode(read_source(Path({str(tmp_path / "texts.parquet")!r})), pin(Numbers, "texts"), folder=None)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 9
    spec = pin(Numbers(), "texts")
    assert missing(source, spec) == 600 - 256
    assert first_column(encode(source, spec, folder=None)) == list(range(600))


def test_a_project_reopens_without_its_function_or_the_shared_cache(texts, tmp_path, monkeypatch):
    source = texts(items([1, 2]))
    spec = pin(lambda batch: {"a": np.eye(2), "b": np.ones((2, 3))}, "texts")
    encode(source, spec, folder=tmp_path / "project")
    monkeypatch.setenv("ANYSHOT_CACHE", str(tmp_path / "elsewhere"))
    reopened = EncoderSpec.from_json(spec.to_json())
    assert reopened == spec
    features = encode(source, reopened, folder=tmp_path / "project").features
    assert {k: v.shape for k, v in features.items()} == {"lambda@a": (2, 2), "lambda@b": (2, 3)}
    with pytest.raises(AnyshotError, match="pass that function again"):
        encode(texts(items([3])), reopened, folder=None)


def test_a_damaged_record_alone_is_encoded_again(texts, cache):
    function, source = Numbers(), texts(items([1, 2, 3]))
    spec = pin(function, "texts")
    encode(source, spec, folder=None)
    with closing(sqlite3.connect(cache / f"{spec.key}.sqlite")) as database, database:
        database.execute("UPDATE records SET data = zeroblob(8) WHERE rowid = 2")
    assert first_column(encode(source, spec, folder=None)) == [1, 2, 3]
    assert len(function.seen) == 4


@pytest.mark.parametrize("keep", [0, 10, 130, 40_000])
def test_files_that_were_cut_short_are_made_again(texts, tmp_path, cache, keep):
    source, spec = texts(items(range(50))), pin(Numbers(), "texts")
    encode(source, spec, folder=tmp_path / "project")
    for path in [*cache.iterdir(), *(tmp_path / "project").rglob("*.npy")]:
        path.write_bytes(path.read_bytes()[: min(keep, path.stat().st_size - 1)])
    assert first_column(encode(source, spec, folder=tmp_path / "project")) == list(range(50))


def test_a_full_cache_is_a_plain_error_that_keeps_what_was_done(texts, monkeypatch):
    source = texts(items(range(3000)))
    spec, connect = pin(lambda batch: np.ones((len(batch), 100)), "texts"), sqlite3.connect

    def cramped(*args, **options):
        database = connect(*args, **options)
        database.execute("PRAGMA max_page_count = 150")
        return database

    monkeypatch.setattr(sqlite3, "connect", cramped)
    with pytest.raises(AnyshotError, match=r"disk is full.\n.*ANYSHOT_CACHE"):
        encode(source, spec, folder=None)
    assert 0 < missing(source, spec) < 3000


def test_runs_at_the_same_time_agree(texts, tmp_path):
    source, spec = texts(items(range(1000))), pin(Numbers(), "texts")
    with ThreadPoolExecutor(4) as pool:
        runs = pool.map(lambda _: encode(source, spec, folder=tmp_path / "project"), range(4))
        assert [first_column(run) for run in runs] == [list(range(1000))] * 4


def test_a_growing_source_leaves_one_set_of_files(texts, tmp_path):
    source, spec = texts(items(range(9))), pin(Numbers(), "texts")
    for n in (3, 9):
        encode(source.take(range(n)), spec, folder=tmp_path / "project")
    # The features, and the list of their rows.
    assert len(list((tmp_path / "project").rglob("*.npy"))) == 2


def test_an_image_that_fails_shifts_no_row_and_is_tried_again(images, tmp_path):
    source, spec, path = images(4), pin("pixels", "images"), tmp_path / "images" / "001.png"
    content = path.read_bytes()
    path.write_bytes(content[:60])
    for _ in range(2):
        broken = encode(source, spec, folder=tmp_path / "project")
        assert list(broken.failed) == [1]
        assert "001.png" in broken.failed[1]
    alone = encode(source.take([1]), spec, folder=None)
    assert (alone.features, list(alone.failed)) == ({}, [0])
    before = np.array(broken.features.pop("pixels"))
    path.write_bytes(content)
    mended = encode(source, spec, folder=tmp_path / "project")
    assert not mended.failed
    assert (before == mended.features["pixels"]).all(1).tolist() == [True, False, True, True]
    assert not before[1].any()


@pytest.mark.parametrize("form", ["files", "array"])
def test_an_image_edited_after_it_was_read_is_not_cached_as_its_former_self(images, tmp_path, form):
    source, spec = images(2), pin("pixels", "images")
    if form == "array":
        np.save(tmp_path / "a.npy", [np.asarray(source.images.load(row)) for row in range(2)])
        source = read_source(tmp_path / "a.npy")
        np.load(tmp_path / "a.npy", mmap_mode="r+")[0] = 0
    else:
        shutil.copy(tmp_path / "images" / "001.png", tmp_path / "images" / "000.png")
    failed = encode(source, spec, folder=None).failed
    assert list(failed) == [0]
    assert "has changed" in failed[0]
    assert missing(source, spec) == 1


def test_features_that_are_not_finite_fail_their_own_row(texts, tmp_path):
    spec = pin(Numbers(), "texts")
    with pytest.raises(AnyshotError, match=r"could encode no sample.*NaN"):
        encode(texts(items(["nan"])), spec, folder=tmp_path / "project")
    encoded = encode(texts(items([1, "nan", 3, "nan"])), spec, folder=None)
    assert first_column(encoded) == [1, 0, 3, 0]
    assert list(encoded.failed) == [1, 3]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda batch: np.ones(len(batch)), r"returned shape \(256,\)"),
        (lambda batch: np.ones((3, 2)), r"returned shape \(3, 2\)"),
        (lambda batch: batch, "not an array of numbers"),
        (lambda batch: np.ones((len(batch), len(batch))), "same widths"),
    ],
)
def test_a_function_with_the_wrong_result_is_told_so(texts, function, message):
    with pytest.raises(AnyshotError, match=message):
        encode(texts(items(range(300))), pin(function, "texts"), folder=None)
