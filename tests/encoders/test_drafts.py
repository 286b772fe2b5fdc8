"""Encoders that stop early, and drafts."""

import numpy as np
import onnx
import pytest
import torch
import transformers as hf
from PIL import Image

from anyshot.encoders import EncoderSpec, encode, pin
from anyshot.encoders.drafts import draft_of
from anyshot.encoders.onnx.writing import write_encoder
from anyshot.progress import silent

TEXTS = ["a b c", "x", "z y x w v u t", "a b c " * 20]
SIZES = [(48, 40), (120, 200), (3, 900)]


@pytest.fixture
def source_of(images, texts):
    return lambda name: texts(TEXTS) if name in ("bert", "flan") else images(3, SIZES)


def features_of(source, spec, state=None):
    return encode(source, spec, folder=None, state=state).features


def test_a_text_draft_pools_an_early_block(models, texts):
    draft = draft_of([pin(f"{models / name}:exact", "texts") for name in ("flan", "bert")])
    features = features_of(texts(TEXTS), draft)
    assert tuple(features) == draft.learners == ("bert-draft@block2", "bert-draft@max2")
    inputs = hf.AutoTokenizer.from_pretrained(models / "bert")(TEXTS[0], return_tensors="pt")
    model = hf.AutoModel.from_pretrained(models / "bert")
    tokens = model(**inputs, output_hidden_states=True).hidden_states[2][0].detach()
    for rows, expected in zip(features.values(), (tokens.mean(0), tokens.amax(0)), strict=True):
        np.testing.assert_allclose(rows[0], expected, atol=2e-3)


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
    assert draft_of([pin("tfidf", "texts"), pin(models / "flan", "texts")]) is None
    assert draft_of([pin("hog", "images"), pin(models / "timm", "images")]) is None


@pytest.mark.parametrize(("name", "blocks"), [("bert", 2), ("dino", 4)])
def test_a_draft_runs_as_an_onnx_graph(models, source_of, tmp_path, name, blocks):
    source = source_of(name)
    draft = draft_of([pin(f"{models / name}:exact", source.kind)], side=16)
    written = write_encoder(draft, {}, tmp_path / "graph", silent)
    expected = features_of(source, draft)
    for learner, rows in features_of(source, written).items():
        np.testing.assert_allclose(rows, expected[learner], atol=4e-3)
    weights = onnx.load(tmp_path / "graph" / "model.onnx").graph.initializer
    # Each block widens its tokens once.
    assert sum(len(w.dims) == 2 and w.dims[0] == 32 < w.dims[1] for w in weights) == blocks
