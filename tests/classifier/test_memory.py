"""Samples in memory are labelled as their files are, and never written to disk."""

import os
import pickle
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from PIL import Image
from polars.testing import assert_frame_equal

import anyshot
from anyshot.sources import SourceOptions, read_parts

CASES = Path(__file__).parent / "formats" / "1"
IMAGES = sorted((CASES / "auto-images" / "new").iterdir())


@pytest.mark.parametrize(
    ("case", "read"),
    [
        ("auto-tfidf", lambda file: pl.read_csv(file)["remark"].to_list()),
        ("auto-table", pl.read_csv),
        ("auto-names", lambda file: dict(np.load(file))),
        ("auto-images", lambda _: [Image.open(image) for image in IMAGES]),
        ("auto-images", lambda _: np.array([Image.open(image) for image in IMAGES])),
        ("auto-images", lambda _: [image.name for image in IMAGES]),
        ("auto-images", lambda _: [IMAGES[0], *map(Image.open, IMAGES[1:])]),
    ],
)
def test_predicting_from_memory_needs_no_temporary_folder(case, read, tmp_path, monkeypatch):
    classifier = anyshot.load_classifier(CASES / case / "classifier")
    (new,) = (CASES / case).glob("new*")
    expected, data = classifier.predict(new), read(new)
    monkeypatch.chdir(IMAGES[0].parent)
    monkeypatch.setattr(tempfile, "tempdir", os.fspath(tmp_path / "absent"))
    compared = ["label", "probability"]
    assert_frame_equal(classifier.predict(data)[compared], expected[compared])


def test_a_part_carries_only_its_own_images():
    noise = np.random.default_rng(0).integers(0, 256, (20, 32, 32, 3), dtype=np.uint8)
    ((source, _),) = read_parts(map(Image.fromarray, noise), SourceOptions(), lambda *_: None)
    one = source.take([7]).images
    assert len(pickle.dumps(one)) < 2 * noise[0].nbytes
    assert (np.asarray(one.load(0)) == noise[7]).all()
