"""Linear layers in 8-bit integers, for x86 processors.

Each token is scaled by its own largest value. That needs no calibration, keeps the few tokens with
huge activations from coarsening the rest, and makes a sample's features independent of its batch.

PyTorch has no public route to such a product, so this calls two of its private oneDNN operators.
Any release may change them: `is_available` tries them before they are relied on.
"""

import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import numpy as np
import torch
from torch import nn

from anyshot.errors import AnyshotWarning

# AVX2 adds pairs of byte products in 16 bits, which weights of 7 bits cannot overflow.
_WEIGHT_STEPS = 63
_ZERO = 128
_PROJECTIONS = ("q_proj", "k_proj", "v_proj")

Bytes = tuple[torch.Tensor, torch.Tensor]
"""(n_tokens, dims) bytes around `_ZERO`, and (n_tokens, 1) what one step of them is worth."""


def to_bytes(inputs: torch.Tensor) -> Bytes:
    tokens = inputs.reshape(-1, inputs.shape[-1])
    steps = _largest(tokens) / (_ZERO - 1)
    shifted = (tokens * steps.reciprocal()).add_(_ZERO + 0.5)
    # NumPy narrows several times as fast as PyTorch does.
    return torch.from_numpy(shifted.numpy().astype(np.uint8)), steps


class ToBytesOnce(threading.local):
    """`to_bytes` for attention's projections, which are given the same tokens in turn."""

    _last: tuple[torch.Tensor, Bytes] | None = None

    def __call__(self, inputs: torch.Tensor) -> Bytes:
        if self._last is None or self._last[0] is not inputs:
            self._last = inputs, to_bytes(inputs)
        return self._last[1]


class Int8Linear(nn.Module):
    def __init__(
        self, linear: nn.Linear, narrow: Callable[[torch.Tensor], Bytes] = to_bytes
    ) -> None:
        super().__init__()
        self.narrow = narrow
        weight = linear.weight.detach()
        self.steps = _largest(weight).flatten() / _WEIGHT_STEPS
        whole = (weight / self.steps[:, None]).round_().to(torch.int8)
        self.packed = torch.ops.onednn.qlinear_prepack(whole, None)
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        self.bias = torch.zeros(len(weight)) if linear.bias is None else linear.bias.detach()
        # Some models read their number type from here.
        self.weight = torch.empty(0)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        whole, steps = self.narrow(inputs)
        product = torch.ops.onednn.qlinear_pointwise(
            *(whole, 1.0, _ZERO),
            *(self.packed, self.steps, self.zeros, None),
            *(1.0, 0, torch.float32),
            *("none", [], ""),
        )
        return torch.addcmul(self.bias, product, steps, out=product).view(*inputs.shape[:-1], -1)


class GeluInPlace(nn.Module):
    """Three times as quick as the tanh form, from which it differs by less than int8's rounding."""

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.ops.aten.gelu_(inputs)


@cache
def is_available() -> bool:
    """Whether the private operators are there, and still compute a linear layer."""
    linear = nn.utils.skip_init(nn.Linear, 32, 32, bias=False).requires_grad_(False)
    tokens = linear.weight.copy_(torch.arange(1024.0).sin().view(32, 32))
    with suppress(AttributeError, RuntimeError, TypeError):
        exact = linear(tokens)
        if (Int8Linear(linear)(tokens) - exact).norm() < 0.05 * exact.norm():
            return True
    warnings.warn(
        f"The int8 operators of PyTorch {torch.__version__} do not work, so encoding is slower.",
        AnyshotWarning,
        stacklevel=1,
    )
    return False


def quantise(model: nn.Module) -> None:
    """Convert the repeated blocks, where the time goes, and leave embeddings and heads alone."""
    once = ToBytesOnce()
    for blocks in [module for module in model.modules() if isinstance(module, nn.ModuleList)]:
        for name, module in list(blocks.named_modules()):
            if type(module) is nn.Linear:
                narrow = once if name.endswith(_PROJECTIONS) else to_bytes
                blocks.set_submodule(name, Int8Linear(module, narrow))
            elif type(module).__name__ in ("GELUActivation", "GELUTanh", "NewGELUActivation"):
                blocks.set_submodule(name, GeluInPlace())


def _largest(rows: torch.Tensor) -> torch.Tensor:
    high, low = rows.amax(1, keepdim=True), rows.amin(1, keepdim=True)
    return torch.maximum(high, -low).clamp_min_(1e-12)
