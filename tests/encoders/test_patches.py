from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers as hf
from PIL import Image

import anyshot
from anyshot.encoders import EncoderSpec, encode, is_outdated, pin
from anyshot.encoders.pretrained.images import most_unusual
from anyshot.sources import read_source

FIRST_SPEC = (
    '{"name": "tfidf", "kind": "texts", "backend": "builtin", "revision": "tfidf", '
    '"short_name": "tfidf", "layers": ["", "words"], "precision": "exact", "side": null, '
    '"embeds_words": false}'
)


def test_a_spec_from_before_versions_keeps_its_text_and_its_key():
    old, new = EncoderSpec.from_json(FIRST_SPEC), pin("tfidf", "texts")
    assert (old.to_json(), old.key) == (FIRST_SPEC, "213dcb94f5b71c2035aa120c")
    assert len({old.key, new.key, replace(old, options=()).key}) == 3
    assert (is_outdated(old, {}), is_outdated(new, {})) == (True, False)


def test_the_most_unusual_patches_are_the_farthest_from_their_three_nearest():
    generator = torch.Generator().manual_seed(0)
    patches, bank = (
        torch.nn.functional.normalize(torch.randn(*shape, generator=generator), dim=-1)
        for shape in [(3, 20, 5), (30, 5)]
    )
    for image, result in zip(patches, most_unusual(patches, bank), strict=True):
        distances = torch.cdist(image, bank).square().sort().values[:, :3].sum(1)
        torch.testing.assert_close(result, image[distances.argsort()[-8:]].mean(0))


def test_only_the_first_version_is_blind_to_an_images_edge(models, tmp_path):
    (tmp_path / "images").mkdir()
    image = Image.new("RGB", (200, 100), "grey")
    image.save(tmp_path / "images" / "plain.png")
    image.paste("red", (0, 0, 20, 100))
    image.save(tmp_path / "images" / "marked.png")
    source, spec = read_source(tmp_path / "images"), pin(f"{models / 'dino'}:exact", "images")
    assert spec.layers[4:] == ("unusual2", "unusual3")
    for rows in encode(source, spec, folder=None).features.values():
        assert np.abs(rows[0] - rows[1]).max() > 1e-3
    old = encode(source, replace(spec, version=1, layers=spec.layers[:4]), folder=None)
    processor = hf.AutoImageProcessor.from_pretrained(models / "dino")
    own = hf.AutoModel.from_pretrained(models / "dino")(**processor(image, return_tensors="pt"))
    assert (len(old.features), old.state) == (4, {})
    for row in old.features["dino"]:
        assert row == pytest.approx(own.pooler_output[0].detach(), abs=5e-3)


def test_new_images_are_compared_with_the_projects_bank(models, images, tmp_path):
    images(8)
    labels, encoder = {"000.png": "a", "001.png": "b"}, f"{models / 'dino'}:exact"
    project = anyshot.create(tmp_path / "images", tmp_path / "p", labels=labels, encoder=encoder)
    project.learners.use(["dino@unusual3"])
    project.export(tmp_path / "c")
    expected = project.predict(tmp_path / "images", probabilities=True)["p_a"][-3:]
    for n in range(5):
        (tmp_path / "images" / f"00{n}.png").unlink()
    alone = anyshot.load_classifier(tmp_path / "c").predict(tmp_path / "images", probabilities=True)
    assert alone["p_a"].to_list() == pytest.approx(expected.to_list(), abs=1e-4)


def test_an_early_part_is_encoded_with_the_bank_of_the_whole_source(models, images, tmp_path):
    images(6)
    project = anyshot.create(tmp_path / "images", tmp_path / "p", encoder="pixels")
    loader, spec = project.workspace.loader, pin(f"{models / 'dino'}:exact", "images")
    early = loader.encode(spec, loader.source.take([0, 1]))
    whole = loader.encode(spec, loader.source, tmp_path / "features")
    assert len(early.state["unusual3"]) == 6
    assert np.array_equal(early.features["dino@unusual3"], whole.features["dino@unusual3"][:2])
