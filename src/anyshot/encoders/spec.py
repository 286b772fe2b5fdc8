"""An encoder, pinned so that it gives the same features next year."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from string import digits
from typing import Any, Literal

from anyshot.cache.keys import digest
from anyshot.sources.samples import SampleKind

EncoderFunction = Callable[[list[Any]], Any]
"""Takes PIL images or texts; gives a (samples, dims) array, or a dict of them by layer name."""

Precision = Literal["exact", "auto", "fast"]
"""exact: float32. auto: 16 bits where that is quicker. fast: also int8, and smaller inputs."""

# Part of every cache key: raise it when the same spec would give other features.
RECIPE = 1
_ADDITIONS = {"version": 1, "options": None, "depth": None, "square": None, "draft": False}
"""Fields that are left out of the key and the JSON at these values, which older specs imply."""


@dataclass(frozen=True)
class EncoderSpec:
    """All that a project has to remember about one encoder."""

    name: str
    """A hub name, an absolute folder, a model-free encoder's name, or a function's name."""
    kind: SampleKind
    backend: Literal["hub", "folder", "builtin", "function", "onnx"]
    revision: str
    """The hub commit, or a digest of the folder's files."""
    short_name: str
    """What its learners are called after."""
    layers: tuple[str, ...] = ("",)
    """The output, "", then the inner layers. Empty for a function, which names its own."""
    precision: Precision = "exact"
    side: int | None = None
    """Pixels that it needs of an image's shorter side; None for all of them."""
    embeds_words: bool = False
    version: int = 1
    """How Anyshot runs it. A project keeps its version, so a better way takes a new number.

    With version 2, DINOv2 sees the whole image and finds its unusual patches; TF-IDF drops rare
    terms and reads scripts without spaces; a sentence encoder has all its poolings and layers.
    """
    options: tuple[str, ...] | None = None
    """For a reader, the classes in the question that follows each text; otherwise None."""
    depth: int | None = None
    """How many blocks run, of a reader's decoder or else of the model; None for all of them."""
    square: int | None = None
    """For an image draft, the side of the square that the whole image is squeezed to."""
    draft: bool = False
    """Whether it is only for the cascade's first stage, and so gives the project no learners."""
    function: EncoderFunction | None = field(default=None, compare=False, repr=False)

    @property
    def key(self) -> str:
        """Equal for encoders that give the same features, whatever they are called."""
        additions = replace(self, draft=False)._additions()
        return digest(RECIPE, self.kind, self.revision, self.precision, *additions.items())

    @property
    def outputs(self) -> tuple[str, ...]:
        """The layers that lie within its `depth`, and so have features."""
        depth = math.inf if self.depth is None else self.depth
        return tuple(layer for layer in self.layers if depth_of(layer) <= depth)

    @property
    def learners(self) -> tuple[str, ...]:
        return tuple(map(self.learner, self.outputs))

    @property
    def word_learner(self) -> str | None:
        """The learner whose features lie in the space of `embed_words`."""
        return self.short_name if self.embeds_words else None

    @property
    def fitted(self) -> bool:
        """Whether the features depend on a corpus, and so on `Encoded.state`."""
        if self.kind == "texts":
            return self.backend == "builtin"
        return self.version >= 2 and self.square is None

    @property
    def extra(self) -> str | None:
        """The optional part of the installation that runs it."""
        return {"hub": "models", "folder": "models", "onnx": "onnx"}.get(self.backend)

    @property
    def bank_layers(self) -> list[str]:
        """The layers that compare an image's patches with a bank that is kept in the state."""
        return [layer for layer in self.layers if layer.startswith("unusual")]

    @property
    def reads(self) -> bool:
        """Whether it is a reader, whose dot products with words are logits and not cosines."""
        return self.options is not None

    def learner(self, layer: str) -> str:
        return f"{self.short_name}@{layer}" if layer else self.short_name

    def to_json(self) -> str:
        """Everything but the function, which cannot be stored."""
        always = (f.name for f in fields(self) if f.compare and f.name not in _ADDITIONS)
        return json.dumps({name: getattr(self, name) for name in always} | self._additions())

    @classmethod
    def from_json(cls, text: str, function: EncoderFunction | None = None) -> "EncoderSpec":
        values = json.loads(text)
        if values.get("options") is not None:
            values["options"] = tuple(values["options"])
        return cls(**values | {"layers": tuple(values["layers"]), "function": function})

    def _additions(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in _ADDITIONS}
        return {name: value for name, value in values.items() if value != _ADDITIONS[name]}


def depth_of(layer: str) -> float:
    """How many blocks must run for a layer: 6 for "block6", 0 for a reader's "encoder"."""
    return int(layer[len(layer.rstrip(digits)) :] or 0) if layer else math.inf
