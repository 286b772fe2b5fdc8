import errno
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
import timm
import torch
import transformers as hf
from safetensors.torch import load_file, save_file

from anyshot.encoders import embed_words, encode, extras, pin, word_scores
from anyshot.encoders.pretrained.model_files import folder_revision
from anyshot.encoders.pretrained.shortcuts import take_shortcuts
from anyshot.encoders.pretrained.texts import TextTower
from anyshot.encoders.words import caption
from anyshot.errors import AnyshotError, CancelledError
from anyshot.numerics.features import unit

SIZES = [(48, 40), (120, 200), (120, 200), (1, 3), (3, 900)]


def features_of(source, encoder):
    spec = pin(str(encoder), source.kind)
    features = encode(source, spec, folder=None).features
    assert tuple(features) == spec.learners
    return {name: rows.astype(np.float32) for name, rows in features.items()}


def assert_close(features, expected):
    np.testing.assert_allclose(features, expected.detach(), rtol=2e-3, atol=1e-4)


def cosines(a, b):
    return (unit(a) * unit(b)).sum(1)


@pytest.fixture
def bert(models, tmp_path):
    return shutil.copytree(models / "bert", tmp_path / "bert")


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize("name", ["dino", "vit", "siglip"])
def test_exact_image_features_are_the_models_own(models, images, name):
    source = images(3, SIZES)
    model = hf.AutoModel.from_pretrained(models / name)
    processor = hf.AutoImageProcessor.from_pretrained(models / name)
    whole = {"size": {"height": 32, "width": 32}, "do_center_crop": False} if name == "dino" else {}
    inputs = processor([source.images.load(row) for row in range(3)], return_tensors="pt", **whole)
    result = getattr(model, "vision_model", model)(**inputs, output_hidden_states=True)
    features = features_of(source, f"{models / name}:exact")
    assert list(features)[:4] == [name, f"{name}@block1", f"{name}@block2", f"{name}@block3"]
    # A classifier's checkpoint has no weights for the pooler.
    output = result.last_hidden_state[:, 0] if name == "vit" else result.pooler_output
    assert_close(features[name], output)
    assert_close(features[f"{name}@block2"], result.hidden_states[2].mean(1))


def test_exact_timm_features_are_timms_own(models, images):
    source = images(3, SIZES)
    model = timm.create_model(f"local-dir:{models / 'timm'}", pretrained=True, num_classes=0).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    features = features_of(source, f"{models / 'timm'}:exact")
    assert len(features) == 4
    inputs = torch.stack([transform(source.images.load(row)) for row in range(3)])
    assert_close(features["timm"], model(inputs))


@pytest.mark.parametrize("name", ["dino", "siglip"])
def test_an_images_features_do_not_depend_on_its_batch(models, images, cache, name):
    source = images(5, SIZES)
    together = features_of(source, f"{models / name}:fast")[name]
    shutil.rmtree(cache)
    alone = [features_of(source.take([row]), f"{models / name}:fast")[name] for row in range(5)]
    assert cosines(together, np.vstack(alone)).min() > 0.9999


@pytest.mark.parametrize("name", ["dino", "siglip"])
@torch.inference_mode()
def test_shortcuts_change_no_output(models, name):
    torch.manual_seed(0)
    model, pixels = hf.AutoModel.from_pretrained(models / name), torch.randn(3, 3, 32, 32)
    for parameter in model.parameters():
        parameter += 0.1 * torch.randn_like(parameter)
    tower = getattr(model, "vision_model", model)
    before = tower(pixels)
    take_shortcuts(model)
    torch.testing.assert_close(tower(pixels).pooler_output, before.pooler_output, atol=1e-4, rtol=0)


def test_two_halves_of_the_cores_give_the_same_features(models, images, cache):
    source, threads, results = images(7, SIZES), torch.get_num_threads(), []
    try:
        for count in (1, 2):
            torch.set_num_threads(count)
            results.append(features_of(source, f"{models / 'siglip'}:fast")["siglip@block2"])
            shutil.rmtree(cache)
        with ThreadPoolExecutor(1) as later:
            assert later.submit(torch.get_num_threads).result() == 2
    finally:
        torch.set_num_threads(threads)
    assert cosines(*results).min() > 0.9999


def test_a_long_text_is_the_mean_of_its_windows(bert, texts):
    first, second = " ".join("abcdefghijklm"), " ".join("nopqrstuvwxyz")
    features = features_of(texts([first, f"{first} {second}", "a b", second]), f"{bert}:exact")
    for rows in features.values():
        np.testing.assert_allclose(rows[1], (rows[0] + rows[3]) / 2, atol=2e-3)
    inputs = hf.AutoTokenizer.from_pretrained(bert)("a b", return_tensors="pt")
    states = hf.AutoModel.from_pretrained(bert)(**inputs).last_hidden_state
    assert_close(features["bert"][2], states[0].mean(0))


def test_a_sentence_encoders_pooling_and_prompt_are_used(bert, texts):
    (bert / "1_Pooling").mkdir()
    pooling = {"pooling_mode_cls_token": True, "pooling_mode_max_tokens": False}
    (bert / "1_Pooling" / "config.json").write_text(json.dumps(pooling))
    prompts = {"prompts": {"q": "query: "}, "default_prompt_name": "q"}
    (bert / "config_sentence_transformers.json").write_text(json.dumps(prompts))
    inputs = hf.AutoTokenizer.from_pretrained(bert)("query: a b", return_tensors="pt")
    states = hf.AutoModel.from_pretrained(bert)(**inputs).last_hidden_state
    assert_close(features_of(texts(["a b"]), f"{bert}:exact")["bert"], states[:, 0])


def test_a_sentence_encoders_poolings_and_dense_layers_are_all_used(bert, texts):
    def write(name, content):
        (bert / name).parent.mkdir(exist_ok=True)
        (bert / name).write_text(json.dumps(content))

    modes = ["cls", "max", "mean", "mean_sqrt_len_tokens", "weightedmean", "lasttoken"]
    kinds = ["Transformer", "Pooling", "Normalize", "Dense"]
    modules = [{"type": f"models.{kind}", "path": f"{n}_{kind}"} for n, kind in enumerate(kinds)]
    write("modules.json", modules)
    write("1_Pooling/config.json", {"pooling_mode": modes, "include_prompt": False})
    write("3_Dense/config.json", {"in_features": 192, "out_features": 5, "bias": False})
    prompts = {"prompts": {"q": "query: "}, "default_prompt_name": "q"}
    write("config_sentence_transformers.json", prompts)
    weight = torch.randn(5, 192, generator=torch.Generator().manual_seed(0))
    save_file({"linear.weight": weight}, bert / "3_Dense" / "model.safetensors")
    inputs = hf.AutoTokenizer.from_pretrained(bert)("query: a b c", return_tensors="pt")
    states = hf.AutoModel.from_pretrained(bert)(**inputs).last_hidden_state[0]
    own, places = states[3:], torch.arange(4.0, 8)
    pooled = [own[0], own.amax(0), own.mean(0), own.sum(0) / 2, places @ own / 22, own[-1]]
    expected = (weight @ torch.cat(pooled) / torch.cat(pooled).norm()).tanh()
    source, spec = texts(["a b c"]), pin(f"{bert}:exact", "texts")
    assert_close(features_of(source, f"{bert}:exact")["bert"][0], expected)

    first = replace(spec, version=1, revision=folder_revision(bert, 1))
    assert_close(encode(source, first, folder=None).features["bert"][0], states[0])
    for kind, message in [
        ("own.Odd", "its Odd module"),
        ("Dense", "no model.safe"),
        (7, "damaged"),
    ]:
        write("modules.json", [*modules, {"type": kind, "path": "4_Last"}])
        with pytest.raises(AnyshotError, match=message):
            pin(bert, "texts")


def test_a_failed_download_names_its_cause(monkeypatch):
    import huggingface_hub
    from huggingface_hub import errors

    def answer(kind, status):
        return kind("", response=Mock(status_code=status, headers={}))

    unreachable = errors.LocalEntryNotFoundError("")
    unreachable.__cause__ = ConnectionError("Name or service not known")
    for error, message in [
        (OSError(errno.ENOSPC, "full"), "disk of .* is full"),
        (RuntimeError("Data processing error: No space left on device"), "is full"),
        (PermissionError(errno.EACCES, "denied"), "not writable"),
        (answer(errors.GatedRepoError, 403), "it is gated"),
        (answer(errors.RevisionNotFoundError, 404), "no such branch"),
        (answer(errors.RepositoryNotFoundError, 404), "Cannot find the encoder"),
        (answer(errors.HfHubHTTPError, 503), "status 503"),
        (unreachable, "service not known"),
        (errors.LocalEntryNotFoundError(""), "HF_HUB_OFFLINE"),
    ]:
        monkeypatch.setattr(huggingface_hub, "snapshot_download", Mock(side_effect=error))
        with pytest.raises(AnyshotError, match=message):
            pin("someone/tiny", "texts")


def test_a_clip_places_words_beside_images(models, images):
    spec, source = pin(f"{models / 'clip'}:exact", "images"), images(2)
    model = hf.AutoModel.from_pretrained(models / "clip")
    pixels = hf.AutoImageProcessor.from_pretrained(models / "clip")(
        [source.images.load(row) for row in range(2)], return_tensors="pt"
    )
    words = hf.AutoTokenizer.from_pretrained(models / "clip")(caption("d"), return_tensors="pt")
    expected = model(words.input_ids, **pixels).logits_per_image / model.logit_scale.exp()
    features = encode(source, spec, folder=None).features["clip"]
    scores = word_scores(features, embed_words(spec, ["d"]))
    np.testing.assert_allclose(scores, expected.detach(), atol=2e-3)


def test_words_come_from_the_text_tower(models):
    spec = pin(f"{models / 'siglip'}:exact", "images")
    tokenizer = hf.AutoTokenizer.from_pretrained(models / "siglip")
    captions = [caption("b c"), caption("d")]
    ids = tokenizer(captions, padding="max_length", max_length=16, return_tensors="pt").input_ids
    expected = hf.AutoModel.from_pretrained(models / "siglip").get_text_features(ids).pooler_output
    assert_close(embed_words(spec, ["007.B_c", "d"]), torch.nn.functional.normalize(expected))
    with pytest.raises(AnyshotError, match="cannot compare samples with words"):
        embed_words(pin("hog", "images"), ["fox"])


def test_running_out_of_memory_shrinks_the_batch(bert, texts, cache, monkeypatch):
    source = texts([f"a {letter}" for letter in "bcdefghijkl"])
    expected, forward = features_of(source, bert)["bert"], TextTower.forward
    shutil.rmtree(cache)

    def cramped(tower, inputs):
        if len(inputs["input_ids"]) > 2 or inputs["attention_mask"].sum() > 10:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return forward(tower, inputs)

    monkeypatch.setattr(TextTower, "forward", cramped)
    assert cosines(features_of(source, f"{bert}")["bert"], expected).min() > 0.999
    with pytest.raises(AnyshotError, match="One sample does not fit"):
        features_of(texts([" ".join("abcdefghij")]), bert)


def test_cached_exact_features_need_no_pytorch(bert, texts, tmp_path):
    features_of(texts(["a b"]), f"{bert}:exact")
    script = f"""
import sys
from pathlib import Path
from anyshot.encoders import encode, pin
from anyshot.sources import read_source
source = read_source(Path({str(tmp_path / "texts.parquet")!r}))
assert encode(source, pin({f"{bert}:exact"!r}, "texts"), folder=None).features["bert"].any()
assert not {{"torch", "transformers", "huggingface_hub"}} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_downloading_and_loading_report_progress_and_can_be_stopped(bert, monkeypatch):
    import huggingface_hub

    def download(name, *, allow_patterns, tqdm_class, **options):
        bar = tqdm_class(name="huggingface_hub.snapshot_download", total=3e6, initial=0)
        for _ in range(3 * ("model.safetensors" in allow_patterns)):
            bar.update(1e6)
        return bert

    def stop(stage, done, total):
        if stage.startswith("Downloading"):
            raise CancelledError

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    with pytest.raises(CancelledError):
        pin("someone/tiny", "texts", progress=stop)
    seen = []
    pin("someone/tiny", "texts", progress=lambda *report: seen.append(report))
    assert ("Downloading someone/tiny (MB)", 2, 3) in seen
    assert seen[-1] == ("Loading tiny", 1, 1)


def test_a_changed_model_is_never_mixed_with_its_former_self(bert, texts):
    edit_config(bert, layer_norm_eps=1e-7)
    first = pin(bert, "texts")
    edit_config(bert, layer_norm_eps=1e-6)
    assert pin(bert, "texts").key != first.key
    with pytest.raises(AnyshotError, match="has changed or gone"):
        encode(texts(["a b"]), first, folder=None, device="cpu")


def test_a_models_own_code_is_never_run(bert, tmp_path):
    (bert / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    edit_config(bert, model_type="own", auto_map={"AutoConfig": "own.C", "AutoModel": "own.M"})
    with pytest.raises(AnyshotError, match="own code, which Anyshot never runs"):
        pin(bert, "texts")
    assert not (tmp_path / "ran").exists()


def test_an_attention_kernel_from_the_hub_is_refused_from_the_config_alone(bert, monkeypatch):
    monkeypatch.setattr(hf.AutoModel, "from_pretrained", None)
    edit_config(bert, _attn_implementation="someone/kernel")
    with pytest.raises(AnyshotError, match="own code"):
        pin(bert, "texts")


def test_pickled_incomplete_and_damaged_weights_are_refused(bert):
    path = bert / "model.safetensors"
    weights = {name: value.clone() for name, value in load_file(path).items()}
    path.rename(bert / "pytorch_model.bin")
    with pytest.raises(AnyshotError, match="Pickled weights"):
        pin(bert, "texts")
    save_file({name: value for name, value in weights.items() if "layer.3" not in name}, path)
    with pytest.raises(AnyshotError, match=r"incomplete: encoder.layer.3"):
        pin(bert, "texts")
    path.write_bytes(b"not weights")
    with pytest.raises(AnyshotError, match="Cannot use"):
        pin(bert, "texts")


def test_encoders_that_cannot_run_say_why(models, tmp_path):
    for encoder, kind, message in [
        (models / "bert", "images", "cannot encode images"),
        (models / "dino", "texts", "cannot encode texts"),
        ("hog", "texts", "cannot encode texts"),
        ("hog", "vectors", "already holds features"),
        (tmp_path, "texts", "no config.json"),
        (tmp_path / "absent", "texts", "Cannot find the encoder"),
    ]:
        with pytest.raises(AnyshotError, match=message):
            pin(encoder, kind)
    with pytest.raises(AnyshotError, match='no device "cuda:99"'):
        pin(models / "bert", "texts", device="cuda:99")


def test_a_missing_extra_gives_the_command(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(AnyshotError, match=r'pip install "anyshot\[models\]"'):
        pin("facebook/dinov2-small", "images")


def test_a_real_sentence_encoder_matches_names_and_loses_little_to_int8(texts):
    name = "sentence-transformers/all-MiniLM-L6-v2"
    source = texts(["Someone took my card", "How many euros for a dollar?", "I forgot my PIN"])
    spec = pin(name, "texts")
    assert tuple(features_of(source, name)) == spec.learners
    fast = features_of(source, f"{name}@{spec.revision}")[spec.word_learner]
    assert cosines(fast, features_of(source, f"{name}:exact")[spec.word_learner]).min() > 0.99
    names = embed_words(spec, ["exchange_rate", "forgottenPasscode", "stolen_card"])
    assert (fast @ names.T).argmax(1).tolist() == [2, 0, 1]
