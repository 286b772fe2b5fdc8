"""Loading a pretrained model."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from anyshot.encoders.pretrained.batching import Batcher
from anyshot.encoders.pretrained.devices import choose_device, choose_numbers
from anyshot.encoders.pretrained.int8 import quantise
from anyshot.encoders.pretrained.model_files import (
    pinned_folder,
    read_settings,
    remote_code_error,
    unusable_error,
)
from anyshot.encoders.pretrained.shortcuts import take_shortcuts
from anyshot.encoders.pretrained.towers import ImageTower, TextTower
from anyshot.encoders.runners import Runner
from anyshot.encoders.spec import EncoderSpec
from anyshot.errors import AnyshotError
from anyshot.progress import Progress

# The library changes global state while it loads.
_loading = threading.Lock()


def load_runner(spec: EncoderSpec, device_name: str, progress: Progress) -> Runner:
    device = choose_device(device_name)
    numbers = choose_numbers(device, spec.precision)
    folder = pinned_folder(spec, progress)
    stage = f"Loading {spec.short_name}"
    progress(stage, 0, 1)
    try:
        with _loading, _quiet():
            model = _load_model(folder, spec, torch.float32 if numbers == torch.int8 else numbers)
            tower = (ImageTower if spec.kind == "images" else TextTower)(
                model, folder, spec, device
            )
            if numbers == torch.int8:
                take_shortcuts(model)
                quantise(model)
            model.to(device)
    except AnyshotError:
        raise
    except Exception as error:  # Each architecture and file format has errors of its own.
        raise unusable_error(spec, error) from error
    progress(stage, 1, 1)
    batcher = Batcher(tower, device, split=numbers == torch.int8)
    return Runner(tower.batch, tower.prepare, batcher.run, tower.side)


def _load_model(folder: Path, spec: EncoderSpec, numbers: torch.dtype) -> Any:
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    # timm saves its head's size here, which clashes with the wrapper's request for no head.
    (getattr(config, "model_args", None) or {}).pop("num_classes", None)
    model, report = transformers.AutoModel.from_pretrained(
        folder,
        config=config,
        dtype=numbers,
        trust_remote_code=False,
        use_safetensors=True,
        output_loading_info=True,
    )
    # Weights that the file lacks are random, and would give features that only look right.
    untrained = {name.partition(".")[0]: name for name in sorted(report["missing_keys"])}
    untrained.pop("decoder", None)
    if untrained.pop("pooler", None):
        model.pooler = None
    if untrained and "auto_map" in read_settings(folder, "config.json"):
        raise remote_code_error(spec.name)
    if absent := [name for name in untrained.values() if "mask" not in name]:
        raise AnyshotError(f"The weights of {spec.name} are incomplete: {absent[0]} is missing.")
    unused = "text_model" if spec.kind == "images" else "vision_model"
    if hasattr(model, unused):
        setattr(model, unused, None)
    return model.eval()


@contextmanager
def _quiet() -> Iterator[None]:
    """Without the library's load report and bars, leaving the caller's settings as they were."""
    logging = transformers.logging
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(
        lambda bar, args, options: bar(*args, **options | {"disable": True})
    )
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)
