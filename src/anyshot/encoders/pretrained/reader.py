"""A reader: Flan-T5 reads a text and a question, and stops at the first step of its answer.

The decoder's state at that step gives a logit for every token, by a dot product with that token's
row of the language-model head. So it scores any class name, also one that was not in the question.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from anyshot.encoders.pretrained.batching import Tensors, lanes
from anyshot.encoders.pretrained.pooling import mean_over_tokens
from anyshot.encoders.pretrained.texts import TextTower
from anyshot.encoders.question import question
from anyshot.encoders.spec import EncoderSpec
from anyshot.numerics.arrays import FloatArray

_INNER_DEPTH = 5 / 6


class ReaderTower(TextTower):
    """A long text is cut into windows, and the whole question follows each of them."""

    def __init__(self, model: Any, folder: Path, spec: EncoderSpec, device: torch.device) -> None:
        super().__init__(model, folder, spec, device)
        windows = self.windows
        (asked,) = self.tokens([question(spec.options or ())])
        after = (*asked[: windows.length * 3 // 4], *windows.after)
        # The decoder reads all its weights for one token a text, so small batches are slow.
        self.windows = replace(windows, after=after, step=max(windows.step, 8))
        self.budget, self.batch = 2048 * lanes(device), 128 * lanes(device)

    def forward(self, inputs: Tensors) -> Tensors:
        decoder, mask = self.model.decoder, inputs["attention_mask"]
        read = self.model.encoder(**inputs).last_hidden_state
        start = torch.full_like(mask[:, 0], self.model.config.decoder_start_token_id)
        state, states = decoder.embed_tokens(start), []
        for block in decoder.block[: self.spec.depth]:
            own, cross, feed_forward = block.layer
            # A lone token can attend only to itself.
            state = state + own.SelfAttention.o(own.SelfAttention.v(own.layer_norm(state)))
            state = state + _attend(cross.EncDecAttention, cross.layer_norm(state), read, mask)
            state = feed_forward(state)
            states.append(state)
        layers, inner = {}, round(len(decoder.block) * _INNER_DEPTH)
        if self.spec.depth is None:
            layers[""] = decoder.final_layer_norm(state).float()
        if len(states) >= inner:
            # Of unit length, since T5's inner states overflow float16.
            layers[f"decoder{inner}"] = torch.nn.functional.normalize(states[inner - 1].float())
        return layers | {"encoder": mean_over_tokens(read, mask)}

    def answer_vectors(self, answers: Sequence[str]) -> FloatArray:
        """(n_answers, dims) the mean of the head's rows for each answer's tokens.

        It is zero for an answer in a script that the vocabulary lacks.
        """
        head, config = self.model.lm_head.weight.detach(), self.model.config
        space, unknown = self.tokenizer.convert_tokens_to_ids("▁"), self.tokenizer.unk_token_id
        vectors = np.zeros((len(answers), head.shape[1]), dtype=np.float32)
        for row, tokens in enumerate(self.tokens(list(answers))):
            known = [token for token in tokens if token not in (space, unknown)]
            if len(known) > tokens.count(unknown):
                vectors[row] = head[known].float().mean(0).cpu().numpy()
        return vectors * (config.d_model**-0.5 if config.scale_decoder_outputs else 1)


def _attend(
    attention: Any, state: torch.Tensor, tokens: torch.Tensor, mask: torch.Tensor
) -> torch.Tensor:
    """T5's cross-attention for one query a text, without projecting each token to a key and value.

    A score q.(Wx) is (W'q).x, and a weighted mean of projected tokens is the projection of their
    weighted mean.
    """
    shape = attention.n_heads, attention.key_value_proj_dim
    to_key, to_value = (layer.weight.view(*shape, -1) for layer in (attention.k, attention.v))
    query = torch.einsum("nhw,hwd->nhd", attention.q(state).view(-1, *shape), to_key)
    scores = (query @ tokens.mT).float().masked_fill(mask[:, None] == 0, -torch.inf)
    means = scores.softmax(-1).to(tokens.dtype) @ tokens
    return attention.o(torch.einsum("nhd,hwd->nhw", means, to_value).flatten(1))
