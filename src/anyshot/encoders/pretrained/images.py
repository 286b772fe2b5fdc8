"""What an image model takes, and which of its layers become learners."""

import math
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from anyshot.encoders.pretrained.batching import Tensors, inner_blocks, lanes
from anyshot.encoders.pretrained.pieces import SMALL_IMAGE, Piece, Resizing, image_pieces
from anyshot.encoders.pretrained.stopping import Blocks, Forward, stopping_early
from anyshot.encoders.spec import EncoderSpec, depth_of
from anyshot.numerics.arrays import Arrays

_PATCHES = 8
"""How many of an image's patches join the bank, and how many count as its unusual ones."""
_NEIGHBOURS = 3


class ImageTower:
    characters = math.inf

    def __init__(self, model: Any, folder: Path, spec: EncoderSpec, device: torch.device) -> None:
        self.model, self.spec = model, spec
        self.call = getattr(model, "get_image_features", model)
        self.processor = transformers.AutoImageProcessor.from_pretrained(
            folder, trust_remote_code=False
        )
        self.fast = spec.precision == "fast"
        self.options = {"output_hidden_states": True}
        if hasattr(model, "timm_model") and not hasattr(model.timm_model, "forward_intermediates"):
            self.options = {}
        # DINO's models do so unasked.
        if spec.square and not model.config.model_type.startswith("dino"):
            self.options["interpolate_pos_encoding"] = True
        if hasattr(model.config, "mask_ratio"):
            model.config.mask_ratio = 0.0  # A masked autoencoder hides random patches otherwise.
        # A GPU outruns the processor's cores, so it also scales and normalises the images.
        offloads = device.type == "cuda" and spec.precision != "exact"
        offloads = offloads and getattr(self.processor, "backend", None) == "torchvision"
        self.placing = {"device": device} if offloads else {}
        pixels = self._process([Image.new("RGB", (512, 512))], small=False)[0]["pixel_values"]
        # Enough for a model that crops the middle out of a larger image.
        self.side: int | None = max(round(max(pixels.shape[-2:]) * 8 / 7), 2 * SMALL_IMAGE)
        on_cpu = device.type == "cpu"
        self.batch = (12 if on_cpu else 8) * lanes(device)
        self.budget = (8 if on_cpu else 24) * lanes(device) * 224**2
        self.first_blocks: Forward | None = None
        if spec.depth is not None and hasattr(model, "timm_model"):
            self.first_blocks = self._timm_blocks
        elif spec.depth is not None:
            (example,) = self._process([Image.new("RGB", (512, 512))], small=False)
            inputs = {name: value[None].to(device) for name, value in example.items()}
            self.first_blocks = stopping_early(model, self._all_blocks, spec.depth, inputs)

    def prepare(self, images: list[Image.Image]) -> list[Piece]:
        return image_pieces(images, self._process)

    def forward(self, inputs: Tensors) -> Tensors:
        return self._run(inputs)[0]

    def _run(self, inputs: Tensors) -> tuple[Tensors, Blocks]:
        """The features by layer, and the tokens of every block that ran."""
        if self.first_blocks:
            blocks = self.first_blocks(inputs)
            layers = {name: blocks[int(depth_of(name)) - 1] for name in self.spec.outputs}
        else:
            output, blocks = self._whole(inputs)
            inner = inner_blocks(blocks, (1, 2, 3))
            layers = {"": output} | {f"block{number}": inner[number] for number in inner}
        return {name: _mean_over_places(states) for name, states in layers.items()}, blocks

    def _timm_blocks(self, inputs: Tensors) -> Blocks:
        return self.model.timm_model.forward_intermediates(
            inputs["pixel_values"].to(self.model.dtype),
            indices=list(range(self.spec.depth or 0)),
            stop_early=True,
            intermediates_only=True,
        )

    def _all_blocks(self, inputs: Tensors) -> Blocks:
        return self._whole(inputs)[1]

    def _whole(self, inputs: Tensors) -> tuple[torch.Tensor, Blocks]:
        pixels = inputs["pixel_values"].to(self.model.dtype)
        result = self.call(**inputs | {"pixel_values": pixels}, **self.options)
        output = getattr(result, "pooler_output", None)
        if output is None:
            has_class_token = hasattr(getattr(self.model, "embeddings", None), "cls_token")
            output = result.last_hidden_state[:, 0] if has_class_token else result.last_hidden_state
        states = getattr(result, "hidden_states", None) or ()
        # Only transformers' own models put their embeddings first.
        return output, states if hasattr(self.model, "timm_model") else states[1:]

    def resizing(self, small: bool) -> Resizing:
        """Its preprocessing, as Pillow alone would do it."""
        given = self.processor.to_dict() | self.sizes(small)
        if "data_config" in given:
            raise ValueError("its preprocessing needs timm")
        size, crop = dict(given["size"]), given.get("do_center_crop") and dict(given["crop_size"])
        scale = given["rescale_factor"] if given.get("do_rescale") else 1
        normalises = given.get("do_normalize")
        mean, std = (given["image_mean"], given["image_std"]) if normalises else (0, 1)
        return Resizing(
            size=size.get("shortest_edge") or (size["height"], size["width"]),
            resample=Image.Resampling(given["resample"]),
            crop=(crop["height"], crop["width"]) if crop else None,
            mean=tuple(np.broadcast_to(np.divide(mean, scale), 3).tolist()),
            std=tuple(np.broadcast_to(np.divide(std, scale), 3).tolist()),
        )

    def sizes(self, small: bool) -> dict[str, Any]:
        """Where the model's own preprocessing is departed from."""
        sizes: dict[str, Any] = {}
        # DINOv2 is trained on crops of several sizes. SigLIP loses accuracy below its own.
        if self.fast and self.model.config.model_type == "dinov2":
            scale = 3 / 4 if small else 7 / 8
            for name in ("size", "crop_size"):
                if usual := getattr(self.processor, name, None):
                    sizes[name] = {k: round(v * scale) for k, v in dict(usual).items()}
            if small and "crop_size" in sizes:
                sizes["size"] = {"shortest_edge": sizes["crop_size"]["height"]}
        return sizes

    def _process(self, images: list[Image.Image], small: bool) -> list[Tensors]:
        sizes = self.sizes(small)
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


class DraftTower(ImageTower):
    """A vision transformer on the whole image, squeezed to a small square of few patches."""

    def __init__(self, model: Any, folder: Path, spec: EncoderSpec, device: torch.device) -> None:
        super().__init__(model, folder, spec, device)
        self.resize = self.resizing(small=False)
        self.batch *= 4

    def prepare(self, images: list[Image.Image]) -> list[Piece]:
        return image_pieces(images, lambda some, _: [*map(self.resize, some)])

    def sizes(self, small: bool) -> dict[str, Any]:
        return _squeezed(self.spec.square or 0)


class PatchTower(ImageTower):
    """DINOv2 on the whole image, with more learners for small things such as defects.

    A mean over 256 patches hides a few odd ones. So each `unusual` learner is the mean of only the
    patches that are farthest from a bank of the project's own, as in PatchCore (Roth et al. 2022).
    Given no bank, it gives random patches side by side instead, for the bank to be made of.
    """

    def __init__(
        self, model: Any, folder: Path, spec: EncoderSpec, device: torch.device, bank: Arrays
    ) -> None:
        self.bank = {
            layer: torch.tensor(patches, device=device).float().view(-1, model.config.hidden_size)
            for layer, patches in bank.items()
        }
        super().__init__(model, folder, spec, device)

    def prepare(self, images: list[Image.Image]) -> list[Piece]:
        pieces = super().prepare(images)
        if not self.bank:
            for piece in pieces:
                rng = np.random.default_rng(zlib.crc32(images[piece.sample].tobytes()))
                piece.inputs["places"] = torch.tensor(rng.random(_PATCHES), dtype=torch.float32)
        return pieces

    def forward(self, inputs: Tensors) -> Tensors:
        places = inputs.pop("places", None)
        layers, blocks = self._run(inputs)
        if self.first_blocks:
            numbers = [int(depth_of(name)) for name in self.spec.bank_layers if name in layers]
        else:
            numbers = list(inner_blocks(blocks, (2, 3)))
        for number in numbers:
            tokens = blocks[number - 1]
            # The first token is the class token.
            patches = torch.nn.functional.layer_norm(tokens[:, 1:].float(), tokens.shape[-1:])
            name = f"unusual{number}"
            if places is None:
                layers[name] = most_unusual(patches, self.bank[name])
            else:
                chosen = (places * patches.shape[1]).long().clamp_max(patches.shape[1] - 1)
                layers[name] = patches.take_along_dim(chosen[..., None], 1).flatten(1)
        return layers

    def sizes(self, small: bool) -> dict[str, Any]:
        """The image is squeezed to a square, so that nothing is cropped."""
        usual = getattr(self.processor, "crop_size", None) or self.processor.size
        return _squeezed(round(min(dict(usual).values()) * (3 / 4 if small and self.fast else 1)))


def _squeezed(side: int) -> dict[str, Any]:
    return {"size": {"height": side, "width": side}, "do_center_crop": False}


def most_unusual(patches: torch.Tensor, bank: torch.Tensor) -> torch.Tensor:
    """(n, dims) the mean of each image's patches that are least like their nearest in the bank.

    `patches` is (n, n_patches, dims) and `bank` is (n_bank, dims), all of one length.
    """
    likeness = (patches @ bank.T).topk(_NEIGHBOURS).values.mean(-1)
    chosen = likeness.topk(min(_PATCHES, patches.shape[1]), largest=False).indices
    # `take_along_dim` would fix the batch's size in an ONNX graph.
    return patches.gather(1, chosen[..., None].expand(-1, -1, patches.shape[2])).mean(1)


def _mean_over_places(states: torch.Tensor) -> torch.Tensor:
    """(n, dims, height, width), (n, tokens, dims) or (n, dims) to (n, dims)."""
    places = {4: (2, 3), 3: (1,)}.get(states.ndim)
    return (
        states.mean(places, dtype=torch.float32) if places else states.to(torch.float32, copy=True)
    )
