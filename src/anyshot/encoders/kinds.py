"""What differs between images and texts for whoever encodes them, whatever the encoder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from PIL import Image

from anyshot.sources.samples import SampleKind, Source


class Items(Protocol):
    """Samples by row, as an encoder takes them. These are a source's `Images`, or `Texts`."""

    def load(self, row: int, size: int | None = None, expected: str | None = None) -> Any: ...

    def take(self, rows: Sequence[int]) -> "Items": ...


@dataclass(frozen=True)
class Texts:
    texts: Sequence[str]

    def load(self, row: int, size: int | None = None, expected: str | None = None) -> str:
        return self.texts[row]

    def take(self, rows: Sequence[int]) -> "Texts":
        return Texts([self.texts[row] for row in rows])


@dataclass(frozen=True)
class Kind:
    items: Callable[[Source], Any]
    """A source's samples as `Items`."""
    length: Callable[[Items, int], int]
    """A model is quickest on a batch of samples whose lengths are alike."""
    example: Callable[[], Any]
    """A sample to try a model on."""
    shard: int
    """How many samples go to a cluster's worker at once."""
    function_batch: int
    """How many go to a user's function at once. Images come at full size, so they are few."""
    preprocessor: str
    preprocessor_files: tuple[str, ...]
    """What a model needs in order to read this kind, and the files of which one shows that."""
    other_tower: str
    """The half of an image-and-text model that this kind does not use."""


KINDS: dict[SampleKind, Kind] = {
    "images": Kind(
        items=lambda source: source.images,
        length=lambda items, row: 1,
        example=lambda: Image.new("RGB", (256, 256)),
        shard=128,
        function_batch=16,
        preprocessor="image processor",
        preprocessor_files=("preprocessor_config.json", "processor_config.json"),
        other_tower="text_model",
    ),
    "texts": Kind(
        items=lambda source: Texts(source.samples["text"].fill_null("").to_list()),
        length=lambda items, row: len(items.load(row)),
        example=lambda: "A short text.",
        shard=2048,
        function_batch=256,
        preprocessor="tokenizer",
        preprocessor_files=("tokenizer.json", "tokenizer_config.json", "vocab.*", "*.model"),
        other_tower="vision_model",
    ),
}
"""Vectors are not among them, since they take no encoder."""
