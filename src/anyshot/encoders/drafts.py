"""What an encoder costs, and cheaper ways to run it: no deeper than it is read, or as a draft.

Nothing here loads a model.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from anyshot.encoders.pretrained.model_files import read_settings, settings_folder
from anyshot.encoders.question import question
from anyshot.encoders.spec import EncoderSpec, depth_of

SIDE = 112
_ANY_SIZE = ("dinov2", "dinov2_with_registers", "dinov3_vit", "vit", "clip", "siglip")
"""The vision transformers that can stretch their position embeddings to another size."""
_TEXT_TOKENS = 32
_UNKNOWN_COST = 4e9
"""That of a ResNet-50."""


def trimmed(spec: EncoderSpec, learners: Iterable[str]) -> EncoderSpec:
    """The encoder, stopped at the deepest of these learners. Their features stay the same."""
    layers = dict(zip(spec.learners, spec.outputs, strict=True))
    read = [layers[learner] for learner in learners] if spec.extra == "models" else []
    if not read or "" in read:
        return spec
    return replace(spec, depth=int(max(map(depth_of, read))), embeds_words=False)


def draft_of(specs: Iterable[EncoderSpec], side: int = SIDE) -> EncoderSpec | None:
    """The cheapest encoder that these offer for the first stage of a cascade alone.

    It is one that was given as a draft, or a vision transformer on the whole image at about `side`
    pixels.
    """
    drafts = []
    for spec in specs:
        if spec.draft:
            drafts.append(replace(spec, draft=False, embeds_words=False))
        elif spec.kind == "images" and (config := _config(spec)).get("family") in _ANY_SIZE:
            patch = config.get("patch_size", 16)
            square = max(round(side / patch), 1) * patch
            layers = tuple(layer for layer in spec.layers if layer not in spec.bank_layers)
            draft = replace(spec, short_name=f"{spec.short_name}-draft", embeds_words=False)
            drafts.append(replace(draft, layers=layers, depth=None, side=square, square=square))
    return min(drafts, key=relative_cost, default=None)


def without_drafts(specs: Sequence[EncoderSpec]) -> list[EncoderSpec]:
    """The encoders that give learners. A draft does too, for as long as it is the only model."""
    others = [spec for spec in specs if not spec.draft]
    return others if any(spec.backend != "builtin" for spec in others) else list(specs)


def relative_cost(spec: EncoderSpec) -> float:
    """Roughly the multiplications for one sample, with a text taken to be a sentence or two.

    It is 0 without a model, and a guess for a function or a model that is no plain transformer.
    """
    if spec.backend == "builtin":
        return 0
    config = _config(spec)

    def first(*names: str) -> int:
        return next((config[name] for name in names if isinstance(config.get(name), int)), 0)

    width = first("hidden_size", "dim", "d_model")
    blocks = first("num_hidden_layers", "n_layers", "num_layers")
    if not width or not blocks:
        return _UNKNOWN_COST
    if spec.kind == "images":
        # DINOv2 states the size at which it was last trained, and runs at 224.
        own = 224 if config["family"].startswith("dino") else first("image_size") or 224
        tokens = ((spec.square or own) // (first("patch_size") or 16)) ** 2
    else:
        # A token has about four characters.
        tokens = _TEXT_TOKENS + spec.reads * len(question(spec.options or ())) // 4
    if spec.depth is not None and not spec.reads:
        blocks = spec.depth
    return blocks * tokens * (12 * width**2 + 2 * tokens * width)


def _config(spec: EncoderSpec) -> dict[str, Any]:
    """The settings of the model, or of the half of an image-and-text model that runs."""
    if spec.extra != "models":
        return {}
    whole = read_settings(settings_folder(spec), "config.json")
    half = whole.get("vision_config" if spec.kind == "images" else "text_config")
    # A half's settings leave out what it has in common with the base size.
    config = {"hidden_size": 768, "num_hidden_layers": 12} | half if half else whole
    return {**config, "family": whole.get("model_type", "")}
