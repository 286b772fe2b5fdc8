from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from PIL import Image

from anyshot.errors import AnyshotError
from anyshot.sources import keep_source, read_source

COLUMNS = {"text": ["hello", "", "bye"], "label": [3, 3, None]}
PIXELS = np.random.default_rng(0).integers(0, 256, (2, 5, 6, 3), dtype=np.uint8)
VECTORS = np.arange(6, dtype=np.float32).reshape(3, 2)


@pytest.fixture
def kept(tmp_path):
    return lambda data: read_source(keep_source(data, tmp_path / "kept"))


@pytest.mark.parametrize(
    "data",
    [
        COLUMNS,
        pd.DataFrame(COLUMNS),
        pl.DataFrame(COLUMNS).lazy(),
        pl.DataFrame(COLUMNS).to_dicts(),
    ],
)
def test_tables(kept, data):
    rows = kept(data).samples.select("id", "text", "label").rows()
    assert rows == [("0", "hello", "3"), ("2", "bye", None)]


def test_a_pandas_index_gives_ids_and_categories_give_classes(kept):
    labels = pd.Categorical(["owl", None], ["owl", "bat"])
    source = kept(pd.DataFrame({"text": ["a", "b"], "label": labels}, index=["x", "y"]))
    assert (source.samples["id"].to_list(), source.classes) == (["x", "y"], ("owl", "bat"))


def test_texts(kept):
    assert kept(iter(["See the attached a.png", "b"])).kind == "texts"


@pytest.mark.parametrize("kind", [str, Path])
def test_paths_keep_working_from_another_folder(tree, tmp_path, monkeypatch, kind):
    monkeypatch.chdir(tree("a/1.png", "2.png"))
    path = keep_source([kind("a/1.png"), kind("2.png")], tmp_path / "kept")
    monkeypatch.chdir(tmp_path)
    source = read_source(path)
    assert (source.kind, source.samples["id"].to_list()) == ("images", ["a/1.png", "2.png"])


@pytest.mark.parametrize(
    "data",
    [
        PIXELS,
        list(PIXELS),
        np.moveaxis(PIXELS, 3, 1) / 255,
        [*map(Image.fromarray, PIXELS)],
        pd.DataFrame({"image": [*map(Image.fromarray, PIXELS)]}),
    ],
)
def test_images(kept, data):
    source = kept(data)
    assert (source.kind, source.samples["id"].to_list()) == ("images", ["0", "1"])
    assert np.array_equal(source.images.load(1), PIXELS[1])


@pytest.mark.parametrize(
    "data",
    [
        VECTORS,
        VECTORS.tolist(),
        list(VECTORS),
        pd.DataFrame(VECTORS),
        pd.DataFrame({"features": list(VECTORS)}),
        pl.DataFrame({"features": VECTORS}),
    ],
)
def test_vectors(kept, data):
    assert np.array_equal(kept(data).features["features"], VECTORS)


def test_tensors_in_any_precision_and_with_gradients(kept):
    import torch

    vectors = torch.tensor(VECTORS, requires_grad=True)
    for form in (vectors, vectors.bfloat16(), vectors.to_sparse()):
        assert np.array_equal(kept(form).features["features"], VECTORS)
    for form in (list(vectors), list(vectors.bfloat16())):
        assert np.array_equal(kept(form).features["features"], VECTORS)
    source = kept({"net": vectors, "labels": torch.tensor([1, -1, 0])})
    assert source.samples["label"].to_list() == ["1", None, "0"]
    images = torch.tensor(PIXELS).permute(0, 3, 1, 2)
    for form in (images, images / 255, list(images / 255)):
        assert np.array_equal(kept(form).images.load(1), PIXELS[1])


def test_a_mapping_of_arrays_gives_a_learner_each(kept):
    source = kept({"file": VECTORS, "b": VECTORS[:, :1], "labels": ["x", None, "y"]})
    assert list(source.features) == ["file", "b"]
    assert source.samples["label"].to_list() == ["x", None, "y"]


def test_a_hugging_face_dataset(kept, tree):
    import datasets

    on_disk = tree("1.png") / "1.png"
    features = {"image": datasets.Image(), "label": datasets.ClassLabel(names=["owl", "bat"])}
    columns = {"image": [str(on_disk), str(on_disk)], "label": [1, -1]}
    by_path = datasets.Dataset.from_dict(columns, datasets.Features(features))
    columns["image"] = [*map(Image.fromarray, PIXELS)]
    in_memory = datasets.Dataset.from_dict(columns, datasets.Features(features))

    source = kept(in_memory.select([1, 0]))
    assert source.samples.select("id", "label").rows() == [("0", None), ("1", "bat")]
    assert source.classes == ("owl", "bat")
    assert np.array_equal(source.images.load(0), PIXELS[1])
    assert kept(by_path).samples["id"].to_list() == ["0", "1"]
    with pytest.raises(AnyshotError, match='one split of the dataset: "train"'):
        kept(datasets.DatasetDict(train=by_path))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "no samples"),
        (7, "Cannot read"),
        ([[1, 2], [3], [4, 5]], 'row 1: "features" has 1 number'),
        ({"text": ["a"], "label": []}, "differ in length"),
    ],
)
def test_bad_data_is_a_clear_error(kept, data, message):
    with pytest.raises(AnyshotError, match=message):
        kept(data)
