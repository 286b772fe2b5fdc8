"""ONNX exports of tiny random models. Converting is slow, so each family is converted once."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from distributed import Client
from PIL import Image
from polars.testing import assert_frame_equal

import anyshot
from anyshot import AnyshotError
from anyshot.encoders import drafts, pin
from anyshot.encoders.onnx import writing
from anyshot.progress import silent
from tests.generated import photos

MANUAL = (Path(__file__).parents[2] / "docs/deploying.md").read_text(encoding="utf-8")
NEW_TEXTS = ["a b", "x", "É a z 東", "a b c " * 100, "z y x w v u t", "y z"]
pytestmark = pytest.mark.filterwarnings("ignore:The new samples have drifted")
WITHOUT_PYTORCH = """
import sys

def refuse_the_network(event, arguments):
    assert not event.startswith("socket."), event

import anyshot
sys.addaudithook(refuse_the_network)
classifier = anyshot.load_classifier(sys.argv[1])
tables = [classifier.predict(sys.argv[2], probabilities=True, full=full) for full in (False, True)]
tables[0].vstack(tables[1]).write_parquet(sys.argv[3])
assert not {"torch", "transformers", "huggingface_hub", "onnx"} & set(sys.modules)
"""


@pytest.fixture(scope="module")
def exported(models, tmp_path_factory):
    """A project of texts that is large enough for a cascade, its export, and new texts."""
    root, rng = tmp_path_factory.mktemp("onnx"), np.random.default_rng(0)
    letters = {"early": list("abcdefg"), "late": list("tuvwxyz")}
    texts = [" ".join(rng.choice(letters[name], 5)) for name in [*letters] * 230]
    source = pl.DataFrame({"text": texts[:440], "label": [*letters] * 4 + [None] * 432})
    encoders = [f"{models / 'bert'}:exact", f"{models / 'flan'}:exact", "tfidf"]
    project = anyshot.create(source, root / "project", encoder=encoders, method="paper")
    project.export(root / "first", "onnx")
    pl.DataFrame({"text": NEW_TEXTS + texts[440:]}).write_csv(root / "new.csv")
    return project, (root / "first").rename(root / "classifier"), root / "new.csv"


def assert_same_answers(project, folder, new, tmp_path, tolerance):
    """By the cascade, which answers some of these samples early, and by the full model."""
    result = tmp_path / "answers.parquet"
    subprocess.run([sys.executable, "-c", WITHOUT_PYTORCH, folder, new, result], check=True)
    cheap, full = (project.predict(new, probabilities=True, full=full) for full in (False, True))
    assert 0 < (cheap["probability"] != full["probability"]).sum() < len(full)
    ours, expected = pl.read_parquet(result), cheap.vstack(full)
    assert ours.columns == expected.columns
    chances = pl.selectors.starts_with("p_")
    assert np.ptp(expected.select(chances).to_numpy()) > 0.1
    np.testing.assert_allclose(ours.select(chances), expected.select(chances), atol=tolerance)


def manual_example(library, folder, monkeypatch):
    (code,) = (c for c in re.findall(r"```py\n(.*?)```", MANUAL, re.DOTALL) if library in c)
    monkeypatch.chdir(folder.parent)
    exec(code, names := {})
    return names["features"]


def test_texts_get_the_projects_answers_without_pytorch_or_a_network(exported, tmp_path):
    project, folder, new = exported
    info = anyshot.load_classifier(folder).info()
    assert (info.encoders, info.needs) == (("bert", "flan", "tfidf"), "onnx")
    assert_same_answers(project, folder, new, tmp_path, 2e-3)


@pytest.mark.parametrize("full", [False, True])
def test_a_cluster_runs_the_models_and_their_graphs(exported, full):
    project, folder, new = exported
    options = {"processes": False, "n_workers": 1, "host": "127.0.0.1", "protocol": "tcp://"}
    with Client(dashboard_address="127.0.0.1:0", **options) as client:
        far = anyshot.open(project.path, cluster=client).predict(new, full=full)
        graphs = anyshot.load_classifier(folder, cluster=client).predict(new, full=full)
    assert_frame_equal(far, project.predict(new, full=full))
    assert_frame_equal(graphs, far, abs_tol=0.01)


def tinted(folder, n):
    """Reddish and bluish images in turn, of which the first few are shots."""
    rng = np.random.default_rng(n)
    for i in range(n):
        place = folder / (["red", "blue"][i % 2] if i < 8 else "unlabelled")
        place.mkdir(parents=True, exist_ok=True)
        pixels = rng.integers(0, 100, (4, 4, 3)) + np.roll([150, 0, 0], -(i % 2))
        Image.fromarray(pixels.astype(np.uint8)).resize((40, 40)).save(place / f"tinted{i}.png")
    return folder


def test_images_get_the_projects_answers(models, images, tmp_path, monkeypatch):
    images(8, [(48, 40), (200, 90), (90, 333), (20, 20)])
    tinted(tmp_path / "images", 6)
    # The tiny models see 32 pixels.
    monkeypatch.setattr(drafts.draft_of, "__defaults__", (16,))
    # With `fast`, small images reach DINOv2 at another size. The test is not of int8.
    monkeypatch.setattr("anyshot.encoders.pretrained.int8.is_available", lambda: False)
    monkeypatch.setattr("torch.cpu.get_capabilities", dict)
    encoders = [f"{models / 'dino'}:fast", f"{models / 'siglip'}:exact"]
    project = anyshot.create(
        tinted(tmp_path / "p", 420), tmp_path / "project", encoder=encoders, method="paper"
    )
    folder = tmp_path / "classifier"
    project.export(folder, "onnx")
    (draft,) = anyshot.load_classifier(folder).info().cascade.stages[0].encoders
    assert draft.endswith("-draft")
    assert any("unusual" in given.output for given in project.classifier().inputs.values())
    assert_same_answers(project, folder, tmp_path / "images", tmp_path, 0.01)

    Image.open(tmp_path / "images" / "001.png").save(tmp_path / "photo.jpg")
    features = manual_example("PIL", folder, monkeypatch)
    assert_features(features, project, tmp_path / "photo.jpg", 0.02)


def assert_features(features, project, sample, tolerance):
    from anyshot.encoders import encode
    from anyshot.sources import read_source

    spec, state = project.classifier().encoders[0]
    expected = encode(read_source(sample), spec, folder=None, state=state).features[spec.short_name]
    assert np.linalg.norm(features - expected) < tolerance * np.linalg.norm(expected)


def test_the_manuals_plain_onnx_runtime_gives_the_features(exported, tmp_path, monkeypatch):
    project, folder, _ = exported
    pl.DataFrame({"text": ["My card has not arrived."]}).write_csv(tmp_path / "one.csv")
    features = manual_example("tokenizers", folder, monkeypatch)
    assert_features(features, project, tmp_path / "one.csv", 1e-3)


def test_the_folder_names_no_place_on_this_machine(exported, models):
    places = [str(path).encode() for path in (models, exported[1].parent, sys.prefix)]
    files = [file for file in exported[1].rglob("*") if file.is_file()]
    assert [file for file in files if any(place in file.read_bytes() for place in places)] == []


def test_what_keeps_an_export_from_running_is_named(exported, tmp_path, monkeypatch):
    folder = shutil.copytree(exported[1], tmp_path / "copy")
    with pytest.raises(AnyshotError, match="Unpack it first"):
        anyshot.load_classifier(shutil.make_archive(tmp_path / "zipped", "zip", folder))
    with pytest.raises(AnyshotError, match="runs on the CPU"):
        anyshot.load_classifier(folder, device="cuda").predict(["a"])
    weights = folder / "encoder0" / "model.onnx.data"
    weights.write_bytes(weights.read_bytes()[:-1] + b"?")
    with pytest.raises(AnyshotError, match="encoder0 are damaged or incomplete"):
        anyshot.load_classifier(folder).predict(["a"])
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(AnyshotError, match=re.escape('pip install "anyshot[onnx]"')):
        anyshot.load_classifier(folder).predict(["a"])


def test_a_graph_that_gives_other_features_is_refused(exported, models, tmp_path, monkeypatch):
    def graph_of_other_weights(tower, spec, pieces, path):
        shutil.copytree(exported[1] / "encoder0", path.parent, dirs_exist_ok=True)
        tower.model.embeddings.word_embeddings.weight.data.neg_()

    monkeypatch.setattr(writing, "_write_graph", graph_of_other_weights)
    with pytest.raises(AnyshotError, match=r"bert cannot be converted.*would not be the model's"):
        writing.write_encoder(pin(models / "bert", "texts"), {}, tmp_path / "graph", silent)


@pytest.mark.parametrize(
    ("encoder", "message"), [("timm", "needs timm"), (None, 'Python function.*"mean_colour"')]
)
def test_what_cannot_be_converted_is_refused_and_leaves_nothing(encoder, message, models, tmp_path):
    def mean_colour(images):
        return [np.asarray(image).mean((0, 1)) for image in images]

    chosen = models / encoder if encoder else mean_colour
    project = anyshot.create(photos(tmp_path / "photos"), tmp_path / "project", encoder=chosen)
    with pytest.raises(AnyshotError, match=message):
        project.export(tmp_path / "out" / "classifier", "onnx")
    assert list((tmp_path / "out").iterdir()) == []


def test_with_no_pretrained_model_it_is_an_ordinary_classifier(tmp_path):
    project = anyshot.create(photos(tmp_path / "photos"), tmp_path / "project", encoder="colour")
    with pytest.warns(anyshot.AnyshotWarning, match="no ONNX graph"):
        project.export(tmp_path / "c", "onnx")
    assert anyshot.load_classifier(tmp_path / "c").info().needs is None


def test_a_cropping_processor_is_matched_by_pillow(models, tmp_path):
    import torch

    from anyshot.cache.memory import MemoryCache
    from anyshot.encoders.pretrained.loading import load_tower

    spec, cpu = pin(models / "vit", "images"), torch.device("cpu")
    tower = load_tower(spec, {}, cpu, torch.float32, silent, MemoryCache(1))
    resize = tower.resizing(small=False)
    for image in writing._examples(spec):
        (piece,) = tower.prepare([image])
        np.testing.assert_allclose(
            resize(image)["pixel_values"], piece.inputs["pixel_values"], atol=0.04
        )
