"""The optional parts of an installation."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec

from anyshot.errors import AnyshotError

_MODULES = {
    "models": ("torch", "torchvision", "transformers", "timm"),
    "onnx": ("onnxruntime", "tokenizers"),
    "dask": ("distributed",),
}


def require(extra: str, needed_by: str, alternative: str = "", also: Sequence[str] = ()) -> None:
    """Say what to install unless the extra is there, `also` with these modules. Imports nothing."""
    if not all(map(find_spec, (*_MODULES[extra], *also))):
        message = f'{needed_by} needs the extra [{extra}]: pip install "anyshot[{extra}]"'
        raise AnyshotError(f"{message}\n{alternative}".rstrip())


@contextmanager
def uncollected() -> Iterator[None]:
    """Without the garbage collector, which searches large libraries many times as they load."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
