"""What a text model takes, and which of its layers become learners."""

import threading
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from anyshot.encoders.pretrained.batching import Piece, Tensors, inner_blocks, lanes
from anyshot.encoders.pretrained.model_files import read_settings
from anyshot.encoders.pretrained.pooling import SentenceHead, mean_over_tokens
from anyshot.encoders.pretrained.sentence_settings import SentenceSettings
from anyshot.encoders.spec import EncoderSpec

_LONGEST_WINDOW = 2048


class TextTower:
    side: int | None = None

    def __init__(self, model: Any, folder: Path, spec: EncoderSpec, device: torch.device) -> None:
        self.joint = hasattr(model, "get_text_features")
        halved = hasattr(model, "encoder") and hasattr(model, "decoder")
        self.call = getattr(model, "get_text_features", model.encoder if halved else model)
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        self._tokenizing = threading.Lock()
        settings = SentenceSettings.read(folder, spec.name, spec.version)
        self.before, self.after = self._frame(settings.prompt)
        skipped = 0 if settings.pools_prompt else len(self.before)
        self.head = SentenceHead(folder, settings, skipped).to(device)
        # RoBERTa and its kin count positions from just after their padding index.
        table = getattr(getattr(model, "embeddings", None), "position_embeddings", None)
        offset = getattr(table, "padding_idx", None)
        limits = [
            None if table is None or offset is None else table.num_embeddings - offset - 1,
            read_settings(folder, "sentence_bert_config.json").get("max_seq_length"),
            getattr(model.config.get_text_config(), "max_position_embeddings", None),
            self.tokenizer.model_max_length,
            _LONGEST_WINDOW,
        ]
        self.window = min(limit for limit in limits if limit and limit > 0)
        # SigLIP was trained on lower case, padded to its window with no mask.
        self.padded = model.config.model_type.startswith("siglip")
        self.lowers_case = self.padded or settings.lowers_case
        # A GPU prefers a little padding to many small batches.
        self.step = self.window if self.padded else 1 if device.type == "cpu" else 32
        self.batch = (8 if self.padded else 128) * lanes(device)
        self.budget = 1024 * lanes(device)

    def prepare(self, texts: list[str]) -> list[Piece]:
        room = self.window - len(self.before) - len(self.after)
        pieces = []
        for sample, tokens in enumerate(self.tokens(texts)):
            # Windows of even length: a last one of three words would say little.
            n = -(-len(tokens) // room) or 1
            for i in range(n):
                window = tokens[len(tokens) * i // n : len(tokens) * (i + 1) // n]
                pieces.append(Piece(sample, self._inputs(window), 1 / n))
        return pieces

    def forward(self, inputs: Tensors) -> Tensors:
        mask = inputs.pop("attention_mask") if self.padded else inputs["attention_mask"]
        result = self.call(**inputs, output_hidden_states=True)
        output = result.pooler_output if self.joint else self.head(result.last_hidden_state, mask)
        inner = inner_blocks(result.hidden_states[1:], (2, 3))
        return {"": output.float()} | {f"block{n}": mean_over_tokens(inner[n], mask) for n in inner}

    def tokens(self, texts: list[str]) -> list[list[int]]:
        texts = [text.lower() for text in texts] if self.lowers_case else texts
        with self._tokenizing:
            return self.tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]

    def _frame(self, prompt: str) -> tuple[list[int], list[int]]:
        """The tokens that go before and after each window."""
        bare, opening = self.tokenizer(["a", prompt], add_special_tokens=False)["input_ids"]
        whole = self.tokenizer("a")["input_ids"]
        start = next(i for i in range(len(whole)) if whole[i : i + len(bare)] == bare)
        return whole[:start] + opening, whole[start + len(bare) :]

    def _inputs(self, tokens: list[int]) -> Tensors:
        pad = self.tokenizer.pad_token_id or 0
        tokens = self.before + tokens + self.after or [pad]
        rows = np.zeros((2, min(-(-len(tokens) // self.step) * self.step, self.window)), np.int64)
        rows[0] = pad
        rows[0, : len(tokens)], rows[1, : len(tokens)] = tokens, 1
        return {"input_ids": torch.from_numpy(rows[0]), "attention_mask": torch.from_numpy(rows[1])}
