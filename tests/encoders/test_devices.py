import warnings
from dataclasses import replace

import pytest
import torch

from anyshot.encoders import EncoderSpec, encode, missing, pin
from anyshot.encoders.pretrained import devices, int8
from anyshot.encoders.pretrained.devices import choose_device, choose_numbers
from anyshot.encoders.pretrained.int8 import Int8Linear
from anyshot.errors import AnyshotError, AnyshotWarning

CPU = torch.device("cpu")
FAST = EncoderSpec("model", "texts", "hub", "1", "model", precision="fast")
READER = replace(FAST, options=())
x86 = pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="int8 is for x86")


@pytest.fixture(autouse=True)
def forget_the_hardware():
    for remembered in (caches := (devices._works, int8.is_available)):
        remembered.cache_clear()
    yield
    for remembered in caches:
        remembered.cache_clear()


def pretend(monkeypatch, gpus, mps=False, broken=()):
    def ones(n, device):
        if device in broken:
            raise RuntimeError("CUDA error: no kernel image is available\nA long explanation.")
        return torch.zeros(n)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: gpus > 0)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    monkeypatch.setattr(torch, "ones", ones)


def processor_has(monkeypatch, flags):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(flags.split(), True))


@pytest.mark.parametrize(
    ("gpus", "mps", "expected"), [(2, True, "cuda:0"), (0, True, "mps"), (0, False, "cpu")]
)
def test_auto_takes_the_best_device_present(monkeypatch, gpus, mps, expected):
    pretend(monkeypatch, gpus, mps)
    assert str(choose_device("auto")) == expected
    assert choose_device("cpu") == CPU


def test_a_gpu_without_kernels_is_passed_over_with_one_warning(monkeypatch):
    pretend(monkeypatch, 1, broken=["cuda:0"])
    with pytest.warns(AnyshotWarning, match="cannot run on cuda:0: CUDA error: no kernel image"):
        assert choose_device("auto") == CPU
    with warnings.catch_warnings(action="error"):
        assert choose_device("auto") == CPU
    with pytest.raises(AnyshotError, match=r"available\.\npytorch\.org"):
        choose_device("cuda")


@pytest.mark.parametrize(
    ("flags", "auto", "fast", "reader"),
    [
        ("neon", torch.float32, torch.float32, torch.float32),
        ("avx2", torch.float32, torch.int8, torch.int8),
        ("avx2 avx512_bf16", torch.bfloat16, torch.int8, torch.bfloat16),
        ("avx2 avx512_bf16 amx_bf16", torch.bfloat16, torch.bfloat16, torch.bfloat16),
    ],
)
def test_a_processor_gets_only_numbers_that_it_has(monkeypatch, flags, auto, fast, reader):
    processor_has(monkeypatch, flags)
    monkeypatch.setattr(int8, "is_available", lambda: True)
    specs = [replace(FAST, precision="exact"), replace(FAST, precision="auto"), FAST, READER]
    assert [choose_numbers(CPU, spec) for spec in specs] == [torch.float32, auto, fast, reader]


def test_a_reader_never_runs_in_float16(monkeypatch):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: (8, 0))
    for device, numbers in [("cuda", torch.bfloat16), ("mps", torch.float32)]:
        assert choose_numbers(torch.device(device), FAST) == torch.float16
        assert choose_numbers(torch.device(device), READER) == numbers


@x86
def test_this_pytorch_still_has_the_private_int8_operators():
    assert int8.is_available()


def test_without_the_int8_operators_float32_is_used_with_a_warning(monkeypatch):
    processor_has(monkeypatch, "avx2")
    monkeypatch.setattr(torch.ops.onednn, "qlinear_pointwise", lambda changed: None)
    with pytest.warns(AnyshotWarning, match="int8 operators"):
        assert choose_numbers(CPU, FAST) == torch.float32


@x86
def test_number_types_are_kept_apart_in_the_cache(models, texts, monkeypatch, tmp_path):
    source, spec = texts(["a b", "c d"]), pin(f"{models / 'bert'}:fast", "texts", "cpu")
    processor_has(monkeypatch, "avx2")
    encode(source, spec, folder=tmp_path / "project", device="cpu")
    assert missing(source, spec, device="cpu") == 0
    processor_has(monkeypatch, "neon")
    assert missing(source, spec, device="cpu") == 2
    assert missing(source, spec, folder=tmp_path / "project", device="cpu") == 0


@x86
@torch.inference_mode()
def test_int8_is_close_on_tokens_of_any_scale_and_cannot_overflow():
    torch.manual_seed(0)
    linear = torch.nn.Linear(256, 64, bias=False)
    linear.weight[0] = 1
    tokens = torch.randn(5, 256) * torch.tensor([1e-4, 1, 1e4, 0, 0])[:, None]
    tokens[4] = 1
    result, exact = Int8Linear(linear)(tokens), linear(tokens)
    assert ((result - exact).norm(dim=1) <= 0.04 * exact.norm(dim=1)).all()
    assert result[4, 0] == pytest.approx(256)
    assert torch.equal(Int8Linear(linear)(tokens[1:2]), result[1:2])
