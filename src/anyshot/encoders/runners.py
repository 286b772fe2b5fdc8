"""The one shape that every encoder takes, and the encoders that need no model."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from anyshot.encoders.builtin import descriptors, tfidf
from anyshot.encoders.kinds import KINDS
from anyshot.encoders.spec import EncoderFunction, EncoderSpec
from anyshot.errors import AnyshotError
from anyshot.numerics.arrays import Arrays, FloatArray


@dataclass(frozen=True)
class Runner:
    batch: int
    prepare: Callable[[list[Any]], Any]
    """Images or texts to what `run` takes. It runs on other threads, ahead of `run`."""
    run: Callable[[Any], Arrays]
    """(n_samples, dims) by layer."""
    side: int | None = None
    answer_vectors: Callable[[Sequence[str]], FloatArray] | None = None
    """A reader's vectors for the answers that it might give."""
    characters: float = math.inf
    """A batch of texts ends once they are this long together."""


def builtin_runner(spec: EncoderSpec, state: Arrays) -> Runner:
    if spec.kind == "texts":
        return Runner(2048, list, partial(tfidf.transform, state=state, version=spec.version))
    describe = descriptors.DESCRIPTORS[spec.name]
    return Runner(64, descriptors.thumbnails, lambda pixels: {"": describe(pixels)})


def function_runner(spec: EncoderSpec) -> Runner:
    if spec.function is None:
        raise AnyshotError(
            f"The encoder {spec.name} is a Python function, and some samples are not encoded yet.\n"
            "Open the project in Python and pass that function again."
        )
    return Runner(KINDS[spec.kind].function_batch, list, partial(_call, spec, spec.function))


def _call(spec: EncoderSpec, function: EncoderFunction, items: list[Any]) -> Arrays:
    result = function(items)
    layers = result if isinstance(result, Mapping) and result else {"": result}
    return {str(layer): _checked(spec, layers[layer], len(items)) for layer in layers}


def _checked(spec: EncoderSpec, result: Any, n_samples: int) -> FloatArray:
    try:
        rows = np.asarray(result, dtype=np.float32)
    except (TypeError, ValueError):
        got = f"a {type(result).__name__} that is not an array of numbers"
    else:
        if rows.ndim == 2 and len(rows) == n_samples and rows.size:
            return rows
        got = f"shape {rows.shape}"
    raise AnyshotError(
        f"The encoder {spec.name} must return an array of shape ({n_samples}, dims) for "
        f"{n_samples} samples, or a dict of such arrays; it returned {got}."
    )
