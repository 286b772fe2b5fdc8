"""Encoders that stop early, and drafts."""

import shutil

import numpy as np
import onnx
import pytest
import torch
import transformers as hf
from PIL import Image
from torch.utils.flop_counter import FlopCounterMode

import anyshot
from anyshot.encoders import EncoderSpec, encode, missing, pin
from anyshot.encoders.cache import Excerpt
from anyshot.encoders.drafts import draft_of, relative_cost, trimmed
from anyshot.encoders.jobs import EncodingJob
from anyshot.encoders.kinds import KINDS
from anyshot.encoders.onnx.writing import write_encoder
from anyshot.progress import silent

TEXTS = ["a b c", "x", "z y x w v u t", "a b c " * 20]
SIZES = [(48, 40), (120, 200), (3, 900)]


@pytest.fixture
def source_of(images, texts):
    return lambda kind: texts(TEXTS) if kind == "texts" else images(3, SIZES)


def features_of(source, spec, state=None):
    return encode(source, spec, folder=None, state=state).features


@pytest.fixture
def model(models, tmp_path):
    """The folder of a tiny model, also of the families that only these tests need."""

    def folder(name):
        if name == "resnet":
            config = hf.ResNetConfig(embedding_size=8, hidden_sizes=[8] * 4, depths=[1] * 4)
            hf.ResNetModel(config).save_pretrained(tmp_path / name)
            shutil.copy(models / "vit" / "preprocessor_config.json", tmp_path / name)
        return tmp_path / name if name == "resnet" else models / name

    return folder


@pytest.mark.parametrize(
    ("name", "kind", "layer"),
    [
        ("bert", "texts", "block2"),
        ("clip", "texts", "block2"),
        ("flan", "texts", "decoder5"),
        ("flan", "texts", "encoder"),
        ("dino", "images", "unusual2"),
        ("siglip", "images", "block1"),
        ("resnet", "images", "block2"),
        ("timm", "images", "block2"),
    ],
)
def test_a_trimmed_encoder_does_less_for_the_same_features(model, source_of, name, kind, layer):
    source, spec = source_of(kind), pin(f"{model(name)}:exact", kind)
    whole = encode(source, spec, folder=None)
    short = trimmed(spec, [spec.learner(layer)])
    assert EncoderSpec.from_json(short.to_json()) == short
    assert spec.learner(layer) in short.learners
    assert spec.short_name not in short.learners
    assert missing(source, short, whole.state) == 0
    for cache in (None, Excerpt({})):
        features = encode(source, short, folder=None, state=whole.state, cache=cache).features
        assert tuple(features) == short.learners
        for learner, rows in features.items():
            np.testing.assert_array_equal(rows, whole.features[learner])

    def multiplications(encoder):
        runner = EncodingJob(encoder, whole.state, "cpu").runner()
        with FlopCounterMode(display=False) as counter:
            runner.run(runner.prepare([KINDS[kind].example()]))
        return counter.get_total_flops()

    assert 0 < multiplications(short) < multiplications(spec)


def test_a_trimmed_encoder_joins_its_own_records_to_the_whole_models(models, texts):
    source, spec = texts(TEXTS), pin(f"{models / 'bert'}:exact", "texts")
    features_of(source.take([0, 2]), spec)
    short = trimmed(spec, ["bert@block2"])
    assert missing(source, short) == 2
    rows = features_of(source, short)["bert@block2"]
    assert (missing(source, short), missing(source, spec)) == (0, 2)
    np.testing.assert_allclose(rows, features_of(source, spec)["bert@block2"], atol=1e-3)


def test_an_encoder_whose_output_is_read_stays_whole(models):
    spec, plain = pin(models / "bert", "texts"), pin("tfidf", "texts")
    assert trimmed(spec, ["bert@block2", "bert"]) == spec
    assert trimmed(plain, ["tfidf@words"]) == plain


def test_costs_follow_depth_and_size(models):
    bert, dino = pin(models / "bert", "texts"), pin(models / "dino", "images")
    assert relative_cost(bert) == 2 * relative_cost(trimmed(bert, ["bert@block2"])) > 0
    assert relative_cost(dino) > 4 * relative_cost(draft_of([dino]))
    assert relative_cost(pin("hog", "images")) == 0 < relative_cost(pin(len, "texts"))


@pytest.mark.parametrize("name", ["dino", "siglip", "vit", "clip"])
@torch.inference_mode()
def test_an_image_draft_sees_the_whole_image_small(models, images, name):
    source, spec = images(1), pin(f"{models / name}:exact", "images")
    draft = draft_of([spec], side=17)
    assert (draft.square, draft.fitted, draft.key != spec.key) == (16, False, True)
    assert EncoderSpec.from_json(draft.to_json()) == draft
    processor = hf.AutoImageProcessor.from_pretrained(models / name)
    small = source.images.load(0).resize((16, 16), Image.Resampling(processor.resample))
    pixels = processor(small, do_resize=False, do_center_crop=False, return_tensors="pt")
    model = hf.AutoModel.from_pretrained(models / name)
    options = {"output_hidden_states": True, "interpolate_pos_encoding": True}
    expected = getattr(model, "vision_model", model)(**pixels, **options).hidden_states[2].mean(1)
    features = features_of(source, draft)
    assert tuple(features) == draft.learners
    np.testing.assert_allclose(features[f"{name}-draft@block2"], expected, rtol=2e-3, atol=1e-3)


def test_some_encoders_offer_no_draft(models):
    assert draft_of([pin("tfidf", "texts"), pin(models / "bert", "texts")]) is None
    assert draft_of([pin("hog", "images"), pin(models / "timm", "images")]) is None


@pytest.mark.parametrize(("name", "suffix"), [("bert", ""), ("dino", "-draft")])
def test_a_graph_holds_only_the_blocks_that_run(models, source_of, tmp_path, name, suffix):
    source = source_of("texts" if name == "bert" else "images")
    spec = pin(f"{models / name}:exact", source.kind)
    draft = trimmed(draft_of([spec], side=16) or spec, [f"{name}{suffix}@block2"])
    written = write_encoder(draft, {}, tmp_path / "graph", silent)
    expected = features_of(source, draft)
    for learner, rows in features_of(source, written).items():
        np.testing.assert_allclose(rows, expected[learner], atol=4e-3)
    weights = onnx.load(tmp_path / "graph" / "model.onnx").graph.initializer
    # Each block has two matrices for its feed-forward layer, of 32 by 64 in BERT and 128 in DINOv2.
    assert sum(sorted(w.dims) in ([32, 64], [32, 128]) for w in weights) == 4


def test_a_model_given_as_a_draft_gives_no_learner_until_it_is_added_plainly(models, tmp_path):
    texts, draft = ["a b", "b c", "c d"], f"{models / 'bert'}:exact:draft"
    project = anyshot.create(texts, tmp_path / "p", encoder=[draft, models / "flan"])
    workspace = project.workspace

    def giving_learners():
        return {learner.encoder.short_name for learner in workspace.snapshot().dataset.learners}

    assert giving_learners() == {"flan"}
    found = draft_of(workspace.loader.encoders(workspace.decisions()))
    assert found.key == pin(f"{models / 'bert'}:exact", "texts").key
    project.learners.add_encoder(draft.removesuffix(":draft"))
    assert giving_learners() == {"bert", "flan"}
    assert draft_of(workspace.loader.encoders(workspace.decisions())) is None
