"""Loading a pretrained model."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from anyshot.cache.memory import MemoryCache
from anyshot.encoders.extras import uncollected
from anyshot.encoders.kinds import KINDS
from anyshot.encoders.pretrained.batching import Batcher, Tower
from anyshot.encoders.pretrained.devices import choose_device, choose_numbers
from anyshot.encoders.pretrained.images import DraftTower, ImageTower, PatchTower
from anyshot.encoders.pretrained.int8 import quantise
from anyshot.encoders.pretrained.model_files import (
    pinned_folder,
    read_settings,
    remote_code_error,
    unusable_error,
)
from anyshot.encoders.pretrained.reader import ReaderTower
from anyshot.encoders.pretrained.shortcuts import fuse_gelu, take_shortcuts
from anyshot.encoders.pretrained.texts import TextTower
from anyshot.encoders.runners import Runner
from anyshot.encoders.spec import EncoderSpec
from anyshot.errors import AnyshotError
from anyshot.numerics.arrays import Arrays
from anyshot.progress import Progress

# The library changes global state while it loads.
_loading = threading.Lock()
_models = MemoryCache(6)
"""Projects that differ only in their classes or their bank of patches share one model."""


def load_runner(spec: EncoderSpec, state: Arrays, device_name: str, progress: Progress) -> Runner:
    device = choose_device(device_name)
    numbers = choose_numbers(device, spec)
    tower = load_tower(spec, state, device, numbers, progress, _models)
    batcher = Batcher(tower, device, split=numbers == torch.int8)
    answer_vectors = tower.answer_vectors if isinstance(tower, ReaderTower) else None
    return Runner(
        tower.batch, tower.prepare, batcher.run, tower.side, answer_vectors, tower.characters
    )


def load_tower(
    spec: EncoderSpec,
    state: Arrays,
    device: torch.device,
    numbers: torch.dtype,
    progress: Progress,
    models: MemoryCache,
) -> Tower:
    """Its model is taken from `models`, or else loaded and kept there."""
    folder = pinned_folder(spec, progress)
    stage = f"Loading {spec.short_name}"
    progress(stage, 0, 1)
    try:
        with _loading, _quiet(), uncollected():
            key = spec.name, spec.revision, spec.kind, spec.reads, device, numbers
            model = models(key, lambda: _load_model(folder, spec, numbers).to(device))
            tower: Tower
            if spec.kind == "texts":
                tower = (ReaderTower if spec.reads else TextTower)(model, folder, spec, device)
            elif spec.fitted:
                tower = PatchTower(model, folder, spec, device, state)
            else:
                tower = (DraftTower if spec.square else ImageTower)(model, folder, spec, device)
    except AnyshotError:
        raise
    except Exception as error:  # Each architecture and file format has errors of its own.
        raise unusable_error(spec, error) from error
    progress(stage, 1, 1)
    return tower


def _load_model(folder: Path, spec: EncoderSpec, numbers: torch.dtype) -> Any:
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    # timm saves its head's size here, which clashes with the wrapper's request for no head.
    (getattr(config, "model_args", None) or {}).pop("num_classes", None)
    loader = transformers.AutoModelForSeq2SeqLM if spec.reads else transformers.AutoModel
    model, report = loader.from_pretrained(
        folder,
        config=config,
        dtype=torch.float32 if numbers == torch.int8 else numbers,
        trust_remote_code=False,
        use_safetensors=True,
        output_loading_info=True,
    )
    # Weights that the file lacks are random, and would give features that only look right.
    untrained = {name.partition(".")[0]: name for name in sorted(report["missing_keys"])}
    if not spec.reads:
        untrained.pop("decoder", None)
    if untrained.pop("pooler", None):
        model.pooler = None
    if untrained and "auto_map" in read_settings(folder, "config.json"):
        raise remote_code_error(spec.name)
    if absent := [name for name in untrained.values() if "mask" not in name]:
        raise AnyshotError(f"The weights of {spec.name} are incomplete: {absent[0]} is missing.")
    unused = KINDS[spec.kind].other_tower
    if hasattr(model, unused):
        setattr(model, unused, None)
    if numbers == torch.int8:
        take_shortcuts(model)
        # A reader's decoder sees one token a text, so it takes little of the time.
        quantise(model.encoder if spec.reads else model)
    fuse_gelu(model)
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
