"""From a text's tokens to one vector, as a sentence-transformers model's own files describe it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import nn

from anyshot.encoders.pretrained.model_files import read_settings
from anyshot.encoders.pretrained.sentence_settings import SentenceSettings

Pool = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]
"""(n, tokens, dims) states and an (n, tokens) mask to (n, dims)."""


def mean_over_tokens(states: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    return (states.float() * weights[..., None]).sum(1) / weights.sum(1, keepdim=True)


def _places(mask: torch.Tensor) -> torch.Tensor:
    """Each token's place, counted from 1; 0 where it is masked."""
    return mask * torch.arange(1, mask.shape[1] + 1, device=mask.device)


def _token(states: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
    """The first of each text's tokens with the highest score."""
    return states[torch.arange(states.shape[0]), scores.argmax(1)]


_POOLS: dict[str, Pool] = {
    "cls": _token,
    "max": lambda states, mask: states.masked_fill(mask[..., None] == 0, -torch.inf).amax(1),
    "mean": mean_over_tokens,
    "mean_sqrt_len_tokens": lambda states, mask: (
        mean_over_tokens(states, mask) * mask.sum(1, keepdim=True).sqrt()
    ),
    "weightedmean": lambda states, mask: mean_over_tokens(states, _places(mask)),
    "lasttoken": lambda states, mask: _token(states, _places(mask)),
}


class SentenceHead(nn.Module):
    """The poolings side by side, then any dense layers. The first `skipped` tokens are left out."""

    def __init__(self, folder: Path, settings: SentenceSettings, skipped: int) -> None:
        super().__init__()
        self.pools, self.skipped = [_POOLS[mode] for mode in settings.poolings], skipped
        self.layers = nn.Sequential(*(_layer(kind, folder / at) for kind, at in settings.layers))

    def forward(self, states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        # A text with no tokens of its own keeps its last one.
        mask = mask * (_places(mask) > (mask.sum(1, keepdim=True) - 1).clamp_max(self.skipped))
        pooled = torch.cat([pool(states.float(), mask) for pool in self.pools], dim=1)
        output: torch.Tensor = self.layers(pooled)
        return output


class _Normalize(nn.Module):
    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        return nn.functional.normalize(vectors)


def _layer(kind: str, folder: Path) -> nn.Module:
    if kind == "Normalize":
        return _Normalize()
    config: dict[str, Any] = read_settings(folder, "config.json")
    # Only a name is taken from the file, so that it cannot have anything imported.
    activation = config.get("activation_function", "Tanh").rpartition(".")[2]
    if kind != "Dense" or config.get("use_residual") or activation not in ("Identity", "Tanh"):
        raise ValueError(f"its {kind} module is of a kind that Anyshot cannot run")
    if not (folder / "model.safetensors").is_file():
        raise ValueError(f"{folder.name} has no model.safetensors, and pickles are never loaded")
    linear = nn.Linear(config["in_features"], config["out_features"], config.get("bias", True))
    nn.ModuleDict({"linear": linear}).load_state_dict(load_file(folder / "model.safetensors"))
    return nn.Sequential(linear, getattr(nn, activation)())
