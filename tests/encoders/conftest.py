import string

import numpy as np
import polars as pl
import pytest
from PIL import Image

from anyshot.sources import read_source

TINY = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_attention_heads": 2,
    "num_hidden_layers": 4,
}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ANYSHOT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def texts(tmp_path):
    """Makes a source of these texts."""

    def make(values):
        pl.DataFrame({"text": list(values)}).write_parquet(tmp_path / "texts.parquet")
        return read_source(tmp_path / "texts.parquet")

    return make


@pytest.fixture
def images(tmp_path):
    """Makes a source of smooth random images, 000.png onwards, of these sizes in turn."""

    def make(n, sizes=((48, 40),)):
        rng = np.random.default_rng(0)
        (tmp_path / "images").mkdir()
        for i in range(n):
            coarse = Image.fromarray(rng.integers(0, 256, (4, 4, 3), dtype=np.uint8))
            coarse.resize(sizes[i % len(sizes)]).save(tmp_path / "images" / f"{i:03}.png")
        return read_source(tmp_path / "images")

    return make


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """A folder of tiny models with random weights, one of each family."""
    import timm
    import torch
    import transformers as hf

    root = tmp_path_factory.mktemp("models")
    torch.manual_seed(0)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.ascii_lowercase, "query", ":"]
    tokenizer = hf.BertTokenizer(vocab={word: i for i, word in enumerate(words)})
    text = TINY | {"vocab_size": len(words), "max_position_embeddings": 16}
    vision = TINY | {"image_size": 32, "patch_size": 8}
    square = {"height": 32, "width": 32}
    cropping = hf.BitImageProcessor(size={"shortest_edge": 40}, crop_size=square)
    families = {
        "bert": [hf.BertModel(hf.BertConfig(**text)), tokenizer],
        "dino": [hf.Dinov2Model(hf.Dinov2Config(**vision | {"patch_size": 4})), cropping],
        "vit": [hf.ViTForImageClassification(hf.ViTConfig(**vision)), cropping],
        "clip": [
            hf.CLIPModel(
                hf.CLIPConfig(text_config=text | {"eos_token_id": 3}, vision_config=vision)
            ),
            cropping,
            tokenizer,
        ],
        "siglip": [
            hf.SiglipModel(hf.SiglipConfig(text_config=text, vision_config=vision)),
            hf.SiglipImageProcessor(size=square),
            tokenizer,
        ],
    }
    pieces = ["<pad>", "</s>", "<unk>", "▁", *string.ascii_letters, *"?:-"]
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 2, "num_decoder_layers": 6}
    t5 = hf.T5Config(
        vocab_size=len(pieces),
        num_heads=2,
        feed_forward_proj="gated-gelu",
        decoder_start_token_id=0,
        **sizes,
    )
    letters = hf.T5Tokenizer([(piece, -1.0) for piece in pieces], extra_ids=0, model_max_length=160)
    families["flan"] = [hf.T5ForConditionalGeneration(t5), letters]
    for name, parts in families.items():
        for part in parts:
            part.save_pretrained(root / name)
    timm.models.save_for_hf(
        timm.create_model("test_resnet"), root / "timm", safe_serialization=True
    )
    return root
