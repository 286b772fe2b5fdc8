"""What a text model takes, and which of its layers become learners."""

import threading
from pathlib import Path
from typing import Any

import torch
import transformers

from anyshot.encoders.pretrained.batching import Tensors, inner_blocks, lanes
from anyshot.encoders.pretrained.model_files import read_settings
from anyshot.encoders.pretrained.pieces import Piece, Windows
from anyshot.encoders.pretrained.pooling import SentenceHead, mean_over_tokens
from anyshot.encoders.pretrained.sentence_settings import SentenceSettings
from anyshot.encoders.pretrained.stopping import Blocks, stopping_early
from anyshot.encoders.spec import EncoderSpec, depth_of

_LONGEST_WINDOW = 2048
_SAVED_WHOLE = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
"""Its tokenizer.json holds just what transformers takes seconds to build again from its parts."""


class TextTower:
    side: int | None = None

    def __init__(self, model: Any, folder: Path, spec: EncoderSpec, device: torch.device) -> None:
        self.model, self.spec = model, spec
        self.joint = hasattr(model, "get_text_features")
        halved = hasattr(model, "encoder") and hasattr(model, "decoder")
        self.call = getattr(model, "get_text_features", model.encoder if halved else model)
        loader: Any = transformers.AutoTokenizer
        if spec.name == _SAVED_WHOLE:
            loader = transformers.PreTrainedTokenizerFast
        self.tokenizer = loader.from_pretrained(folder, trust_remote_code=False)
        self._tokenizing = threading.Lock()
        settings = SentenceSettings.read(folder, spec.name, spec.version)
        before, after = self._frame(settings.prompt)
        skipped = 0 if settings.pools_prompt else len(before)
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
        length = min(limit for limit in limits if limit and limit > 0)
        # SigLIP was trained on lower case, padded to its window with no mask.
        self.padded = model.config.model_type.startswith("siglip")
        self.windows = Windows(
            length,
            tuple(before),
            tuple(after),
            pad=self.tokenizer.pad_token_id or 0,
            # A GPU prefers a little padding to many small batches.
            step=length if self.padded else 1 if device.type == "cpu" else 32,
            lowers_case=self.padded or settings.lowers_case,
        )
        # Texts of one length run together, so it takes many to fill a pass.
        self.batch = (8 if self.padded else 512) * lanes(device)
        self.characters: float = 40_000 * lanes(device)
        self.budget = (512 if device.type == "cpu" else 1024) * lanes(device)
        self.first_blocks = None
        if spec.depth is not None and not spec.reads:
            (example,) = self.prepare(["a"])
            inputs = {
                name: torch.tensor(row[None]).to(device) for name, row in example.inputs.items()
            }
            self.first_blocks = stopping_early(model, self._all_blocks, spec.depth, inputs)

    def prepare(self, texts: list[str]) -> list[Piece]:
        return self.windows.pieces(texts, self._tokenize)

    def forward(self, inputs: Tensors) -> Tensors:
        mask = inputs["attention_mask"]
        if self.first_blocks:
            blocks = self.first_blocks(inputs)
            return {
                name: mean_over_tokens(blocks[int(depth_of(name)) - 1], mask)
                for name in self.spec.outputs
            }
        result = self._whole(inputs)
        output = result.pooler_output if self.joint else self.head(result.last_hidden_state, mask)
        inner = inner_blocks(result.hidden_states[1:], (2, 3))
        return {"": output.float()} | {f"block{n}": mean_over_tokens(inner[n], mask) for n in inner}

    def _whole(self, inputs: Tensors) -> Any:
        given = {"input_ids": inputs["input_ids"]} if self.padded else inputs
        return self.call(**given, output_hidden_states=True)

    def _all_blocks(self, inputs: Tensors) -> Blocks:
        return self._whole(inputs).hidden_states[1:]

    def tokens(self, texts: list[str]) -> list[list[int]]:
        return self.windows.tokens(texts, self._tokenize)

    def _tokenize(self, texts: list[str]) -> list[list[int]]:
        with self._tokenizing:
            return self.tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]

    def _frame(self, prompt: str) -> tuple[list[int], list[int]]:
        """The tokens that go before and after each window."""
        bare, opening = self.tokenizer(["a", prompt], add_special_tokens=False)["input_ids"]
        whole = self.tokenizer("a")["input_ids"]
        start = next(i for i in range(len(whole)) if whole[i : i + len(bare)] == bare)
        return whole[:start] + opening, whole[start + len(bare) :]
