"""The folder of one exported encoder: its graph, and how to make the graph's inputs."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict

from anyshot.cache.keys import checksum, digest
from anyshot.encoders.pretrained.pieces import Resizing, Windows

GRAPH = "model.onnx"
"""Its weights are beside it, in model.onnx.data."""
SETTINGS = "encoder.json"
TOKENIZER = "tokenizer.json"
OUTPUT = "output"
"""The graph's name for the layer that has none."""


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
