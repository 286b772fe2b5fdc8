"""The folder of one exported encoder: its graph, and how to make the graph's inputs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
from PIL import Image
from pydantic import BaseModel, ConfigDict, Field

from anyshot.cache.keys import checksum, digest
from anyshot.encoders.pretrained.pieces import Inputs, Windows

GRAPH = "model.onnx"
"""Its weights are beside it, in model.onnx.data."""
SETTINGS = "encoder.json"
TOKENIZER = "tokenizer.json"
OUTPUT = "output"
"""The graph's name for the layer that has none."""

_Side = Annotated[int, Field(ge=1, le=4096)]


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
        pixels = (np.asarray(image) - self.mean) / self.std
        return {"pixel_values": pixels.transpose(2, 0, 1).astype(np.float32)}


class Settings(BaseModel):
    """encoder.json."""

    model_config = ConfigDict(extra="forbid")

    model: str
    revision: str
    """Of the model that the graph was made from."""
    windows: Windows | None = None
    resizing: tuple[Resizing, Resizing] | None = None
    """For large images, and for small ones."""


def folder_checksum(folder: Path) -> str:
    """An exported encoder's revision. Its cached features are found by it, and damage shows."""
    files = (folder / name for name in (GRAPH, f"{GRAPH}.data", SETTINGS, TOKENIZER))
    return digest(*(checksum(file) for file in files if file.is_file()))
