"""Where a model runs, and in which numbers."""

import warnings
from functools import cache

import torch

from anyshot.encoders.pretrained import int8
from anyshot.encoders.spec import EncoderSpec
from anyshot.errors import AnyshotError, AnyshotWarning

_OTHER_BUILD = "pytorch.org/get-started has a build of PyTorch for each kind of GPU."


def choose_device(name: str) -> torch.device:
    """`name`, or for "auto" the first of CUDA, Apple's MPS and the CPU that PyTorch can use."""
    present = [f"cuda:{i}" for i in range(torch.cuda.device_count() * torch.cuda.is_available())]
    present += ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    if name == "auto":
        return torch.device(next(device for device in present if _works(device)))
    chosen = "cuda:0" if name == "cuda" else name
    if chosen not in present:
        raise AnyshotError(f'There is no device "{name}" here. Choose auto, {", ".join(present)}.')
    if fault := _fault(chosen):
        raise AnyshotError(f"{fault}\n{_OTHER_BUILD}")
    return torch.device(chosen)


@cache
def _works(device: str) -> bool:
    if fault := _fault(device):
        warnings.warn(f"{fault} It is not used. {_OTHER_BUILD}", AnyshotWarning, stacklevel=1)
    return not fault


def _fault(device: str) -> str:
    """Why a little arithmetic fails there, as on a GPU too old or new for this build; or ""."""
    try:
        torch.ones(2, device=device).add(1).sum().item()
    except RuntimeError as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        return f"PyTorch {torch.__version__} cannot run on {device}: {reason}."
    return ""


def choose_numbers(device: torch.device, spec: EncoderSpec) -> torch.dtype:
    """The quickest type for matrix products that the spec's precision allows on this hardware.

    Sixteen bits are slower than float32 wherever they are emulated, and float16 overflows in some
    models, a reader among them.
    """
    if spec.precision == "exact":
        return torch.float32
    fast = spec.precision == "fast"
    if device.type != "cpu":
        if fast and not spec.reads:
            return torch.float16
        ampere = device.type == "cuda" and torch.cuda.get_device_capability(device) >= (8, 0)
        return torch.bfloat16 if ampere else torch.float32
    processor = torch.cpu.get_capabilities()
    # Where bfloat16 is at least as quick as int8.
    wide = processor.get("avx512_bf16" if spec.reads else "amx_bf16")
    if fast and processor.get("avx2") and not wide and int8.is_available():
        return torch.int8
    return torch.bfloat16 if processor.get("avx512_bf16") else torch.float32


def is_out_of_memory(error: Exception) -> bool:
    # Only CUDA's allocator raises an error of its own type.
    signs = ("out of memory", "can't allocate memory", "not enough memory")
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)
