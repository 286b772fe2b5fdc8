"""Writing a pretrained encoder's forward pass as an ONNX graph, in float32."""

import logging
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from tokenizers import Tokenizer

from anyshot.cache.memory import MemoryCache
from anyshot.encoders.onnx import running
from anyshot.encoders.onnx.files import (
    GRAPH,
    OUTPUT,
    SETTINGS,
    TOKENIZER,
    Settings,
    folder_checksum,
)
from anyshot.encoders.pretrained.batching import Batcher, Tower
from anyshot.encoders.pretrained.images import ImageTower
from anyshot.encoders.pretrained.loading import load_tower
from anyshot.encoders.pretrained.pieces import Piece
from anyshot.encoders.pretrained.texts import TextTower
from anyshot.encoders.spec import EncoderSpec
from anyshot.errors import AnyshotError, CancelledError
from anyshot.numerics.arrays import Arrays
from anyshot.progress import Progress

_CPU = torch.device("cpu")
_OPSET = 20
_exporting = threading.Lock()
_FEATURE_TOLERANCE = 1e-3
"""Of a feature vector's length."""
_INPUT_TOLERANCE = 0.04
"""Two grey levels, once normalised: Pillow and torchvision round a resized pixel differently."""


def write_encoder(
    spec: EncoderSpec, state: Arrays, folder: Path, progress: Progress
) -> EncoderSpec:
    """Fill a new folder, and give the encoder that runs from it. The graph holds the `state`.

    Any architecture is tried. One is refused unless the folder gives the model's own features.
    """
    stage = f"Converting {spec.short_name} to ONNX"
    # A model of its own, since the exporter swaps the weights for stand-ins while it works.
    tower = load_tower(spec, state, _CPU, torch.float32, progress, MemoryCache(1))
    progress(stage, 0, 1)
    folder.mkdir()
    try:
        (folder / SETTINGS).write_text(
            _settings(tower, spec, folder).model_dump_json(indent=2), encoding="utf-8"
        )
        examples = _examples(spec)
        with _exporting, _quiet():
            _write_graph(tower, spec, tower.prepare(examples), folder / GRAPH)
        written = replace(
            spec,
            name=str(folder),
            backend="onnx",
            revision=folder_checksum(folder),
            precision="exact",
            version=1,
        )
        _compare(tower, written, examples)
    except (OSError, MemoryError, CancelledError):
        raise
    except Exception as error:  # The exporter has errors of its own for each of its steps.
        reason = re.split(r"\. |\n", str(error.__cause__ or error).strip())[0].rstrip(".:")
        raise AnyshotError(
            f"{spec.short_name} cannot be converted to ONNX: {reason}.\n"
            "Switch its learners off, or export an ordinary classifier."
        ) from error
    progress(stage, 1, 1)
    return written


def _settings(tower: Tower, spec: EncoderSpec, folder: Path) -> Settings:
    """A text model's tokenizer is written too."""
    # A folder's path would say where it was on this machine.
    name = spec.name if spec.backend == "hub" else spec.short_name
    if isinstance(tower, ImageTower):
        resizing = tower.resizing(small=False), tower.resizing(small=True)
        return Settings(model=name, revision=spec.revision, resizing=resizing)
    assert isinstance(tower, TextTower)
    if not hasattr(tower.tokenizer, "backend_tokenizer"):
        raise ValueError("its tokenizer needs transformers")
    tokenizer = Tokenizer.from_str(tower.tokenizer.backend_tokenizer.to_str())
    tokenizer.no_truncation()
    tokenizer.no_padding()
    (folder / TOKENIZER).write_text(tokenizer.to_str(), encoding="utf-8")
    return Settings(model=name, revision=spec.revision, windows=tower.windows)


def _examples(spec: EncoderSpec) -> list[Any]:
    """Samples of several shapes, so that a graph that is right for only one of them shows."""
    if spec.kind == "texts":
        return ["A short text, as an example.", "a", " Größe: 4½ €?\n東京 🙂", "a long text " * 200]
    coarse = np.random.default_rng(0).integers(0, 256, (4, 6, 6, 3), dtype=np.uint8)
    sizes = (64, 48), (301, 200), (130, 457), (256, 256)
    return [
        Image.fromarray(pixels).resize(size) for pixels, size in zip(coarse, sizes, strict=True)
    ]


class _ForwardPass(torch.nn.Module):
    """A tower as the exporter takes it: a module that owns its weights, and returns a tuple."""

    def __init__(self, tower: Tower, layers: tuple[str, ...]) -> None:
        super().__init__()
        self.tower, self.layers = tower, layers
        parts = (part for part in vars(tower).values() if isinstance(part, torch.nn.Module))
        self.parts = torch.nn.ModuleList(parts)

    def forward(self, inputs: dict[str, torch.Tensor]) -> tuple[torch.Tensor, ...]:
        features = self.tower.forward(dict(inputs))
        return tuple(features[layer] for layer in self.layers)


def _write_graph(tower: Tower, spec: EncoderSpec, pieces: list[Piece], path: Path) -> None:
    first = min(pieces, key=lambda piece: piece.sample).inputs
    # Two of them, since the exporter takes a size of 1 for a constant.
    inputs = {name: torch.stack([torch.as_tensor(value)] * 2) for name, value in first.items()}
    varying = {}
    for name in inputs:
        sizes = np.array([(0, *piece.inputs[name].shape) for piece in pieces])
        axes = [0, *np.flatnonzero(np.ptp(sizes, axis=0)).tolist()]
        varying[name] = dict.fromkeys(axes, torch.export.Dim.DYNAMIC)
    with torch.no_grad():
        program = torch.onnx.export(
            _ForwardPass(tower, spec.outputs).eval(),
            kwargs={"inputs": inputs},
            dynamic_shapes={"inputs": varying},
            input_names=list(inputs),
            output_names=[layer or OUTPUT for layer in spec.outputs],
            opset_version=_OPSET,
            verbose=False,
        )
    assert program is not None
    # The exporter notes each operation's source lines, with their paths on this machine.
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()
    program.save(path, external_data=True)


def _compare(tower: Tower, written: EncoderSpec, examples: list[Any]) -> None:
    """Inputs and graph are checked apart, since one grey level can change the unusual patches."""
    runner, pieces = running.load_runner(written, "cpu"), tower.prepare(examples)
    for ours, theirs in zip(runner.prepare(examples), pieces, strict=True):
        for name in theirs.inputs:
            given, wanted = (
                torch.as_tensor(piece.inputs.get(name, [])) for piece in (ours, theirs)
            )
            if given.shape != wanted.shape or (given - wanted).abs().max() > _INPUT_TOLERANCE:
                raise ValueError(f"its {name} cannot be made without transformers")
    expected = Batcher(tower, _CPU, split=False).run(pieces)
    for layer, rows in runner.run(pieces).items():
        error, length = (np.linalg.norm(x, axis=1) for x in (rows - expected[layer], rows))
        if not (error <= _FEATURE_TOLERANCE * length).all():
            raise ValueError(f"the features of {written.learner(layer)} would not be the model's")


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter warns of its own internals, of which a user can do nothing."""
    loggers = [logging.getLogger(name) for name in ("torch.onnx", "onnxscript", "onnx_ir")]
    levels = [logger.level for logger in loggers]
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="torch|transformers|onnx|copyreg|contextlib")
            for logger in loggers:
                logger.setLevel(logging.ERROR)
            yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)
