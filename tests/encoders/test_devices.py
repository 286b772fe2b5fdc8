import pytest
import torch

from anyshot.encoders.pretrained.devices import choose_device, choose_numbers
from anyshot.encoders.pretrained.int8 import Int8Linear

CPU = torch.device("cpu")


@pytest.mark.parametrize(
    ("gpus", "mps", "expected"), [(2, True, "cuda:0"), (0, True, "mps"), (0, False, "cpu")]
)
def test_auto_takes_the_best_device_present(monkeypatch, gpus, mps, expected):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: gpus > 0)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert str(choose_device("auto")) == expected
    assert choose_device("cpu") == CPU


@pytest.mark.parametrize(
    ("flags", "auto", "fast"),
    [
        ("neon", torch.float32, torch.float32),
        ("avx2", torch.float32, torch.int8),
        ("avx2 avx512_bf16", torch.bfloat16, torch.int8),
        ("avx2 avx512_bf16 amx_bf16", torch.bfloat16, torch.bfloat16),
    ],
)
def test_a_processor_gets_only_numbers_that_it_has(monkeypatch, flags, auto, fast):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(flags.split(), True))
    chosen = [choose_numbers(CPU, precision) for precision in ("exact", "auto", "fast")]
    assert chosen == [torch.float32, auto, fast]


@pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="int8 is for x86")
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
