"""Running an exported encoder with ONNX Runtime."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from anyshot.encoders.onnx.files import (
    GRAPH,
    OUTPUT,
    SETTINGS,
    TOKENIZER,
    Settings,
    folder_checksum,
)
from anyshot.encoders.pretrained.pieces import Piece, by_sample, image_pieces, passes
from anyshot.encoders.runners import Runner
from anyshot.encoders.spec import EncoderSpec
from anyshot.errors import AnyshotError
from anyshot.messages import quoted
from anyshot.numerics.arrays import Arrays

_BATCH = {"texts": 128, "images": 8}
_BUDGET = {"texts": 2048, "images": 4 * 3 * 224**2}
"""How many input values one pass through the graph takes."""


def load_runner(spec: EncoderSpec, device: str) -> Runner:
    folder = Path(spec.name)
    if device not in ("auto", "cpu"):
        raise AnyshotError(
            f"An ONNX classifier runs on the CPU, not on {quoted(device)}. "
            "For a GPU, export an ordinary classifier."
        )
    if folder_checksum(folder) != spec.revision:
        raise AnyshotError(
            f"The files in {folder} are damaged or incomplete. Copy or export the classifier again."
        )
    try:
        prepare, session = _preparation(folder), _session(folder)
    except Exception as error:  # Neither library has a base class for its errors.
        reason = str(error).strip().partition("\n")[0]
        raise AnyshotError(f"Cannot run the encoder in {folder}: {reason}") from error
    return Runner(_BATCH[spec.kind], prepare, partial(_run, session, _BUDGET[spec.kind]), spec.side)


def _preparation(folder: Path) -> Callable[[list[Any]], list[Piece]]:
    settings = Settings.model_validate_json((folder / SETTINGS).read_bytes())
    if resizing := settings.resizing:
        return partial(image_pieces, process=lambda images, small: [*map(resizing[small], images)])
    if settings.windows is None:
        raise ValueError(f"{SETTINGS} has neither windows nor resizing")
    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))

    def tokenize(texts: list[str]) -> list[list[int]]:
        return [tokenizer.encode(text, add_special_tokens=False).ids for text in texts]

    return partial(settings.windows.pieces, tokenize=tokenize)


def _session(folder: Path) -> Any:
    # The package's environment variable does not reach the tracing of Windows.
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    # A plan would be kept for every shape of input, so memory would grow with the requests.
    options.enable_mem_pattern = False
    # Encoders run in turn, and the spinning threads of one would take the cores from the next.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(folder / GRAPH, options, ["CPUExecutionProvider"])


def _run(session: Any, budget: int, pieces: Sequence[Piece]) -> Arrays:
    names = [given.name for given in session.get_inputs()]
    ordered: list[Piece] = []
    outputs = []
    for some in passes(pieces, budget):
        inputs = {name: np.stack([piece.inputs[name] for piece in some]) for name in names}
        outputs.append(session.run(None, inputs))
        ordered += some
    layers = ("" if output.name == OUTPUT else output.name for output in session.get_outputs())
    joined = map(np.concatenate, zip(*outputs, strict=True))
    return by_sample(ordered, dict(zip(layers, joined, strict=True)))
