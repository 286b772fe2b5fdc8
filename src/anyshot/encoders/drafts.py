"""Cheaper ways to run an encoder: no deeper than it is read, or as a draft.

A draft is what the first stage of a cascade reads. It uses the weights of one of the project's own
encoders, so it needs no download, and it is fitted to nothing.
"""

from collections.abc import Iterable
from dataclasses import replace

from anyshot.encoders.pretrained.model_files import read_settings, settings_folder
from anyshot.encoders.spec import EncoderSpec, depth_of

SIDE = 112
DEPTH = 4
_ANY_SIZE = ("dinov2", "dinov2_with_registers", "dinov3_vit", "vit", "clip", "siglip")
"""The vision transformers that can stretch their position embeddings to another size."""


def trimmed(spec: EncoderSpec, learners: Iterable[str]) -> EncoderSpec:
    """The encoder, stopped at the deepest of these learners. Their features stay the same."""
    layers = dict(zip(spec.learners, spec.outputs, strict=True))
    read = [layers[learner] for learner in learners] if spec.extra == "models" else []
    if not read or "" in read:
        return spec
    return replace(spec, depth=int(max(map(depth_of, read))), embeds_words=False)


def draft_of(
    specs: Iterable[EncoderSpec], side: int = SIDE, depth: int = DEPTH
) -> EncoderSpec | None:
    """The cheapest draft that these encoders offer, or None. No model is loaded.

    For images it is a vision transformer on the whole image, squeezed to about `side` pixels. For
    texts it is the first `depth` blocks of a model, and at most half of them.
    """
    models = (spec for spec in specs if spec.extra == "models" and not spec.reads)
    drafts = [found for spec in models if (found := _draft(spec, side, depth))]
    return min(drafts, key=lambda found: found[0])[1] if drafts else None


def _draft(spec: EncoderSpec, side: int, depth: int) -> tuple[float, EncoderSpec] | None:
    """A draft after its cost, which is in proportion to its multiplications."""
    whole = read_settings(settings_folder(spec), "config.json")
    config = whole.get("vision_config" if spec.kind == "images" else "text_config", whole)
    # A configuration may leave out what it has in common with the base size.
    width = config.get("hidden_size") or config.get("dim") or config.get("d_model") or 768
    blocks = config.get("num_hidden_layers") or config.get("n_layers") or config.get("num_layers")
    draft = replace(spec, short_name=f"{spec.short_name}-draft", embeds_words=False)
    if spec.kind == "texts":
        if not blocks or not (depth := min(depth, blocks // 2)):
            return None
        layers = f"block{depth}", f"max{depth}"
        return width**2 * depth, replace(draft, layers=layers, depth=depth)
    if whole.get("model_type") not in _ANY_SIZE:
        return None
    patch = config.get("patch_size", 16)
    across = max(round(side / patch), 1)
    layers = tuple(layer for layer in spec.layers if layer not in spec.bank_layers)
    draft = replace(draft, layers=layers, depth=None, side=across * patch, square=across * patch)
    return width**2 * (blocks or 12) * across**2, draft
