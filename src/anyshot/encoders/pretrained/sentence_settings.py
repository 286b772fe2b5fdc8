"""What a sentence-transformers model's own files say about it. Reading them needs no PyTorch."""

import re
from dataclasses import dataclass
from pathlib import Path

from anyshot.encoders.pretrained.model_files import read_settings

_POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


@dataclass(frozen=True)
class SentenceSettings:
    """How a sentence-transformers model makes one vector of a text. Other models take the mean."""

    poolings: tuple[str, ...]
    prompt: str
    pools_prompt: bool = True
    lowers_case: bool = False
    layers: tuple[tuple[str, str], ...] = ()
    """The kind and the folder of each module after the pooling."""

    @classmethod
    def read(cls, folder: Path, name: str, version: int) -> "SentenceSettings":
        """Version 1 knows only the prompt and one pooling of cls, max, mean and lasttoken."""
        pooling = read_settings(folder, "1_Pooling/config.json")
        flagged = [mode for flag, mode in _POOLING_FLAGS.items() if pooling.get(flag)]
        modes = pooling.get("pooling_mode") or flagged or "mean"
        modes = [modes] if isinstance(modes, str) else modes
        prompts = read_settings(folder, "config_sentence_transformers.json")
        prompt = (prompts.get("prompts") or {}).get(prompts.get("default_prompt_name"), "").strip()
        # E5 states its prompt only in its model card.
        if not prompt and re.search(r"\be5-", Path(name).name):
            prompt = "query:"
        if version == 1:
            return cls(
                (next((m for m in modes if m in ("cls", "max", "lasttoken")), "mean"),), prompt
            )
        modules = list(read_settings(folder, "modules.json"))[2:]
        layers = [
            (module["type"].rpartition(".")[2], Path(module["path"]).name) for module in modules
        ]
        # Only directions are compared in the end.
        if layers and layers[-1][0] == "Normalize":
            layers.pop()
        return cls(
            tuple(modes),
            prompt,
            pools_prompt=not prompt or pooling.get("include_prompt", True),
            lowers_case=bool(
                read_settings(folder, "sentence_bert_config.json").get("do_lower_case")
            ),
            layers=tuple(layers),
        )
