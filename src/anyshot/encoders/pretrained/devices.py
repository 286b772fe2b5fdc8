"""Where a model runs, and in which numbers."""

import torch

from anyshot.encoders.spec import Precision
from anyshot.errors import AnyshotError


def choose_device(name: str) -> torch.device:
    """`name`, or for "auto" the first of CUDA, Apple's MPS and the CPU that is present."""
    present = [f"cuda:{i}" for i in range(torch.cuda.device_count() * torch.cuda.is_available())]
    present += ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    chosen = {"auto": present[0], "cuda": "cuda:0"}.get(name, name)
    if chosen not in present:
        raise AnyshotError(f'There is no device "{name}" here. Choose auto, {", ".join(present)}.')
    return torch.device(chosen)


def choose_numbers(device: torch.device, precision: Precision) -> torch.dtype:
    """The quickest type for matrix products that `precision` allows on this hardware.

    Sixteen bits are slower than float32 wherever they are emulated, and float16 overflows in some
    models.
    """
    if precision == "exact":
        return torch.float32
    fast = precision == "fast"
    if device.type == "cuda" and torch.cuda.get_device_capability(device) >= (8, 0):
        return torch.float16 if fast else torch.bfloat16
    if device.type != "cpu":
        return torch.float16 if fast else torch.float32
    processor = torch.cpu.get_capabilities()
    if fast and processor.get("avx2") and not processor.get("amx_bf16"):
        return torch.int8
    return torch.bfloat16 if processor.get("avx512_bf16") else torch.float32


def is_out_of_memory(error: Exception) -> bool:
    # Only CUDA's allocator raises an error of its own type.
    signs = ("out of memory", "can't allocate memory", "not enough memory")
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)
