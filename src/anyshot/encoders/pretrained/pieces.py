"""Samples as inputs to a model, and its outputs as their features. None of this needs PyTorch."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from PIL import Image
from pydantic import Field

from anyshot.numerics.arrays import Arrays

SMALL_IMAGE = 80
"""An image with no longer side may be given to a model at a smaller size."""
_LONGEST_ASPECT = 32

Inputs = dict[str, Any]
"""Arrays or tensors, by the names that the model knows them by."""
Tokenize = Callable[[list[str]], list[list[int]]]
_Side = Annotated[int, Field(ge=1, le=4096)]


@dataclass(frozen=True)
class Piece:
    """One input to the model: an image, a text, or one window of a long text."""

    sample: int
    inputs: Inputs
    share: float = 1.0

    @property
    def size(self) -> int:
        """How many values its largest input has."""
        return max(math.prod(value.shape) for value in self.inputs.values())


@dataclass(frozen=True)
class Windows:
    """How a text's tokens are cut to fit a model, and what goes around each part."""

    length: int
    before: tuple[int, ...]
    after: tuple[int, ...]
    pad: int
    step: int
    """A window is padded to a multiple of this."""
    lowers_case: bool

    def tokens(self, texts: list[str], tokenize: Tokenize) -> list[list[int]]:
        return tokenize([text.lower() for text in texts] if self.lowers_case else texts)

    def pieces(self, texts: list[str], tokenize: Tokenize) -> list[Piece]:
        room = self.length - len(self.before) - len(self.after)
        pieces = []
        for sample, tokens in enumerate(self.tokens(texts, tokenize)):
            # Windows of even length: a last one of three words would say little.
            n = -(-len(tokens) // room) or 1
            for i in range(n):
                window = tokens[len(tokens) * i // n : len(tokens) * (i + 1) // n]
                pieces.append(Piece(sample, self._inputs(window), 1 / n))
        return pieces

    def _inputs(self, window: list[int]) -> Inputs:
        tokens = [*self.before, *window, *self.after] or [self.pad]
        rows = np.zeros((2, min(-(-len(tokens) // self.step) * self.step, self.length)), np.int64)
        rows[0] = self.pad
        rows[0, : len(tokens)], rows[1, : len(tokens)] = tokens, 1
        return {"input_ids": rows[0], "attention_mask": rows[1]}


@dataclass(frozen=True)
class Resizing:
    """What an image processor does, with Pillow alone."""

    size: tuple[_Side, _Side] | _Side
    """The height and width to resize to, or else the length of the shorter side."""
    resample: Image.Resampling
    crop: tuple[_Side, _Side] | None
    """The height and width of the middle that is then kept."""
    mean: tuple[float, float, float]
    std: tuple[float, float, float]
    """Of red, green and blue, on the scale from 0 to 255."""

    def __call__(self, image: Image.Image) -> Inputs:
        if isinstance(self.size, int):
            width, height = (self.size * side // min(image.size) for side in image.size)
        else:
            height, width = self.size
        image = image.resize((width, height), self.resample)
        if self.crop:
            top, left = (height - self.crop[0]) // 2, (width - self.crop[1]) // 2
            image = image.crop((left, top, left + self.crop[1], top + self.crop[0]))
        pixels = np.asarray(image).transpose(2, 0, 1).astype(np.float32, order="C")
        mean, std = np.array([self.mean, self.std], dtype=np.float32)[..., None, None]
        return {"pixel_values": (pixels - mean) / std}


def image_pieces(
    images: list[Image.Image], process: Callable[[list[Image.Image], bool], list[Inputs]]
) -> list[Piece]:
    """`process` takes the large images and then the small, and is told whether they are small."""
    pieces: list[Piece] = []
    for small in (False, True):
        rows = [i for i, image in enumerate(images) if (max(image.size) <= SMALL_IMAGE) == small]
        if rows:
            pieces += map(Piece, rows, process([_squarer(images[row]) for row in rows], small))
    return pieces


def passes(pieces: Sequence[Piece], budget: int) -> list[list[Piece]]:
    """What goes through a model together, within `budget` input values; the largest pass first.

    The pieces of a pass have one shape, so that no sample is padded to suit another. Passes of one
    shape are even, since a last one of a few tokens would read all the weights for them.
    """
    groups = defaultdict(list)
    for piece in pieces:
        groups[tuple(value.shape for value in piece.inputs.values())].append(piece)
    found = []
    for alike in groups.values():
        n = math.ceil(len(alike) / max(budget // alike[0].size, 1))
        found += [alike[start::n] for start in range(n)]
    return sorted(found, key=lambda some: -len(some) * some[0].size)


def by_sample(pieces: Sequence[Piece], layers: Mapping[str, Any]) -> Arrays:
    """From (n_pieces, dims) by layer, each sample's features: the weighted mean of its pieces'."""
    samples = np.array([piece.sample for piece in pieces])
    shares = np.array([[piece.share] for piece in pieces], dtype=np.float32)
    order = np.argsort(samples, kind="stable")
    starts = np.flatnonzero(np.diff(samples[order], prepend=-1))
    return {name: np.add.reduceat((rows * shares)[order], starts) for name, rows in layers.items()}


def _squarer(image: Image.Image) -> Image.Image:
    """A sliver squeezed, since enlarging its short side to the model's would take gigabytes."""
    longest = _LONGEST_ASPECT * min(image.size)
    if max(image.size) <= longest:
        return image
    return image.resize((min(image.width, longest), min(image.height, longest)))
