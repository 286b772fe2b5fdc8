"""What a model takes, and which of its layers become learners: for images, and for texts."""

import re
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from anyshot.encoders.pretrained.model_files import read_settings
from anyshot.encoders.spec import EncoderSpec

Tensors = dict[str, torch.Tensor]

_SMALL_IMAGE = 80
_DINO_SCALES = (7 / 8, 3 / 4)
"""The share of its usual input side that DINOv2 needs: for most images, and for small ones."""
_LONGEST_WINDOW = 2048
_LONGEST_ASPECT = 32


@dataclass(frozen=True)
class Piece:
    """One input to the model: an image, a text, or one window of a long text."""

    sample: int
    inputs: Tensors
    share: float = 1.0


class ImageTower:
    def __init__(self, model: Any, folder: Path, spec: EncoderSpec, device: torch.device) -> None:
        self.model = model
        self.call = getattr(model, "get_image_features", model)
        self.processor = transformers.AutoImageProcessor.from_pretrained(
            folder, trust_remote_code=False
        )
        # DINOv2 is trained on crops of several sizes. SigLIP loses accuracy below its own.
        shrinks = spec.precision == "fast" and model.config.model_type == "dinov2"
        self.scales = _DINO_SCALES if shrinks else None
        self.options = {"output_hidden_states": True}
        if hasattr(model, "timm_model") and not hasattr(model.timm_model, "forward_intermediates"):
            self.options = {}
        if hasattr(model.config, "mask_ratio"):
            model.config.mask_ratio = 0.0  # A masked autoencoder hides random patches otherwise.
        # A GPU outruns the processor's cores, so it also scales and normalises the images.
        offloads = device.type == "cuda" and spec.precision != "exact"
        offloads = offloads and getattr(self.processor, "backend", None) == "torchvision"
        self.placing = {"device": device} if offloads else {}
        pixels = self._process([Image.new("RGB", (512, 512))], small=False)[0]["pixel_values"]
        # Enough for a model that crops the middle out of a larger image.
        self.side = max(round(max(pixels.shape[-2:]) * 8 / 7), 2 * _SMALL_IMAGE)
        on_cpu = device.type == "cpu"
        self.batch = (12 if on_cpu else 8) * _lanes(device)
        self.budget = (8 if on_cpu else 24) * _lanes(device) * 224**2

    def prepare(self, images: list[Image.Image]) -> list[Piece]:
        pieces: list[Piece] = []
        for small in (False, True):
            rows = [i for i, p in enumerate(images) if (max(p.size) <= _SMALL_IMAGE) == small]
            if rows:
                inputs = self._process([_squarer(images[row]) for row in rows], small)
                pieces += map(Piece, rows, inputs)
        return pieces

    def forward(self, inputs: Tensors) -> Tensors:
        inputs["pixel_values"] = inputs["pixel_values"].to(self.model.dtype)
        result = self.call(**inputs, **self.options)
        output = getattr(result, "pooler_output", None)
        if output is None:
            has_class_token = hasattr(getattr(self.model, "embeddings", None), "cls_token")
            output = result.last_hidden_state[:, 0] if has_class_token else result.last_hidden_state
        states = getattr(result, "hidden_states", None) or ()
        # Only transformers' own models put their embeddings first.
        blocks = states if hasattr(self.model, "timm_model") else states[1:]
        return {"": _mean_over_places(output)} | _inner(blocks, (1, 2, 3), _mean_over_places)

    def _process(self, images: list[Image.Image], small: bool) -> list[Tensors]:
        sizes: dict[str, dict[str, int]] = {}
        if self.scales:
            for name in ("size", "crop_size"):
                if usual := getattr(self.processor, name, None):
                    sizes[name] = {k: round(v * self.scales[small]) for k, v in dict(usual).items()}
            if small and "crop_size" in sizes:
                sizes["size"] = {"shortest_edge": sizes["crop_size"]["height"]}
        # One at a time unless all are alike, since some processors pad a batch to its largest.
        alike = len({image.size for image in images}) == 1
        return [
            dict(zip(batch, values, strict=True))
            for some in ([images] if alike else [[image] for image in images])
            for batch in [self._tensors(some, sizes)]
            for values in zip(*batch.values(), strict=True)
        ]

    def _tensors(self, images: list[Image.Image], sizes: Mapping[str, Any]) -> Any:
        try:
            return self.processor(images, return_tensors="pt", **sizes, **self.placing)
        except torch.OutOfMemoryError:
            self.placing = {}
            return self.processor(images, return_tensors="pt", **sizes)


class TextTower:
    side = None

    def __init__(self, model: Any, folder: Path, spec: EncoderSpec, device: torch.device) -> None:
        self.joint = hasattr(model, "get_text_features")
        halved = hasattr(model, "encoder") and hasattr(model, "decoder")
        self.call = getattr(model, "get_text_features", model.encoder if halved else model)
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        self._tokenizing = threading.Lock()
        self.pooling, prompt = _sentence_settings(folder, spec.name)
        self.before, self.after = self._frame(prompt)
        # RoBERTa and its kin count positions from just after their padding index.
        table = getattr(getattr(model, "embeddings", None), "position_embeddings", None)
        skipped = getattr(table, "padding_idx", None)
        limits = [
            None if table is None or skipped is None else table.num_embeddings - skipped - 1,
            read_settings(folder, "sentence_bert_config.json").get("max_seq_length"),
            getattr(model.config.get_text_config(), "max_position_embeddings", None),
            self.tokenizer.model_max_length,
            _LONGEST_WINDOW,
        ]
        self.window = min(limit for limit in limits if limit and limit > 0)
        # SigLIP was trained on lower case, padded to its window with no mask.
        self.padded = model.config.model_type.startswith("siglip")
        # A GPU prefers a little padding to many small batches.
        self.step = self.window if self.padded else 1 if device.type == "cpu" else 32
        self.batch = (8 if self.padded else 128) * _lanes(device)
        self.budget = 1024 * _lanes(device)

    def prepare(self, texts: list[str]) -> list[Piece]:
        room = self.window - len(self.before) - len(self.after)
        pieces = []
        for sample, tokens in enumerate(self._tokens(texts)):
            # Windows of even length: a last one of three words would say little.
            n = -(-len(tokens) // room) or 1
            for i in range(n):
                window = tokens[len(tokens) * i // n : len(tokens) * (i + 1) // n]
                pieces.append(Piece(sample, self._inputs(window), 1 / n))
        return pieces

    def forward(self, inputs: Tensors) -> Tensors:
        mask = inputs.pop("attention_mask") if self.padded else inputs["attention_mask"]
        result = self.call(**inputs, output_hidden_states=True)

        def mean(states: torch.Tensor) -> torch.Tensor:
            return (states.float() * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)

        states = result.last_hidden_state
        if self.joint:
            output = result.pooler_output
        elif self.pooling == "cls":
            output = states[:, 0]
        elif self.pooling == "lasttoken":
            output = states[torch.arange(len(states)), mask.sum(1) - 1]
        elif self.pooling == "max":
            output = states.masked_fill(mask[..., None] == 0, -torch.inf).amax(1)
        else:
            output = mean(states)
        return {"": output.float()} | _inner(result.hidden_states[1:], (2, 3), mean)

    def _tokens(self, texts: list[str]) -> list[list[int]]:
        texts = [text.lower() for text in texts] if self.padded else texts
        with self._tokenizing:
            return self.tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]

    def _frame(self, prompt: str) -> tuple[list[int], list[int]]:
        """The tokens that go before and after each window."""
        bare, opening = self.tokenizer(["a", prompt], add_special_tokens=False)["input_ids"]
        whole = self.tokenizer("a")["input_ids"]
        start = next(i for i in range(len(whole)) if whole[i : i + len(bare)] == bare)
        return whole[:start] + opening, whole[start + len(bare) :]

    def _inputs(self, tokens: list[int]) -> Tensors:
        pad = self.tokenizer.pad_token_id or 0
        tokens = self.before + tokens + self.after or [pad]
        rows = np.zeros((2, min(-(-len(tokens) // self.step) * self.step, self.window)), np.int64)
        rows[0] = pad
        rows[0, : len(tokens)], rows[1, : len(tokens)] = tokens, 1
        return {"input_ids": torch.from_numpy(rows[0]), "attention_mask": torch.from_numpy(rows[1])}


def _sentence_settings(folder: Path, name: str) -> tuple[str, str]:
    """The pooling and the prompt that a sentence encoder was trained with."""
    settings: Mapping[str, Any] = read_settings(folder, "1_Pooling/config.json")
    chosen = " ".join(key for key, value in settings.items() if value is True)
    pooling = re.search("cls|lasttoken|max", str(settings.get("pooling_mode", chosen)))
    prompts = read_settings(folder, "config_sentence_transformers.json")
    prompt = (prompts.get("prompts") or {}).get(prompts.get("default_prompt_name"), "")
    # E5 states its prompt only in its model card.
    if not prompt and re.search(r"\be5-", Path(name).name):
        prompt = "query:"
    return pooling[0] if pooling else "mean", prompt.strip()


def _inner(
    blocks: Sequence[torch.Tensor],
    quarters: Sequence[int],
    pool: Callable[[torch.Tensor], torch.Tensor],
) -> Tensors:
    """The blocks that lie these quarters of the way through the model, counted from 1."""
    numbers = sorted({(len(blocks) * quarter + 1) // 4 for quarter in quarters} - {0, len(blocks)})
    return {f"block{number}": pool(blocks[number - 1]) for number in numbers}


def _mean_over_places(states: torch.Tensor) -> torch.Tensor:
    """(n, dims, height, width), (n, tokens, dims) or (n, dims) to (n, dims)."""
    places = {4: (2, 3), 3: (1,)}.get(states.ndim)
    return (
        states.mean(places, dtype=torch.float32) if places else states.to(torch.float32, copy=True)
    )


def _squarer(image: Image.Image) -> Image.Image:
    """A sliver squeezed, since enlarging its short side to the model's would take gigabytes."""
    longest = _LONGEST_ASPECT * min(image.size)
    if max(image.size) <= longest:
        return image
    return image.resize((min(image.width, longest), min(image.height, longest)))


def _lanes(device: torch.device) -> int:
    """How much work it takes to fill the device. On a CPU, more only spills out of its caches."""
    return {"cpu": max(torch.get_num_threads() // 2, 1), "cuda": 8}.get(device.type, 4)
