"""Arithmetic that a model does, but that its features do not need."""

from typing import Any

import torch
from torch import nn


class ProbeAttention(nn.Module):
    """`nn.MultiheadAttention` for a single query, which projects that query and no token.

    A score q.(Wx + b) is (W'q).x plus a constant that softmax drops, and a weighted mean of
    projected tokens is the projection of their weighted mean.
    """

    def __init__(self, attention: nn.MultiheadAttention) -> None:
        super().__init__()
        self.whole = attention

    def forward(self, probe: torch.Tensor, tokens: torch.Tensor, _: Any) -> tuple[torch.Tensor]:
        heads, width = self.whole.num_heads, self.whole.head_dim
        to_query, to_key, to_value = self.whole.in_proj_weight.view(3, heads, width, -1)
        query_bias, _, value_bias = self.whole.in_proj_bias.view(3, heads, width)
        query = torch.einsum("hwd,nd->nhw", to_query, probe[:, 0]) + query_bias
        scores = torch.einsum("nhw,hwd->nhd", query, to_key) @ tokens.mT
        means = (scores * width**-0.5).softmax(-1) @ tokens
        values = torch.einsum("hwd,nhd->nhw", to_value, means) + value_bias
        return (self.whole.out_proj(values.flatten(1))[:, None],)


def fuse_gelu(model: nn.Module) -> None:
    """T5 spells this formula out in eight passes over its widest layer. PyTorch takes one."""
    for name, module in list(model.named_modules()):
        if type(module).__name__ == "NewGELUActivation":
            model.set_submodule(name, nn.GELU(approximate="tanh"))


def take_shortcuts(model: Any) -> None:
    """For the default image models. The features change by rounding alone."""
    if model.config.model_type == "siglip" and hasattr(model.vision_model, "head"):
        model.vision_model.head.attention = ProbeAttention(model.vision_model.head.attention)
    if model.config.model_type == "dinov2":
        # Of the last block's tokens, only the class token is read.
        model.encoder.layer[-1].mlp.register_forward_pre_hook(lambda _, inputs: inputs[0][:, :1])
