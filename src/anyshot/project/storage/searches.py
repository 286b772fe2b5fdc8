"""What a project stores of the search for one class: its words, and its random samples."""

import base64
import zlib
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from anyshot.numerics.arrays import BoolArray


@dataclass(frozen=True)
class RandomSample:
    rows: list[int]
    """In the order that they were drawn."""
    packed: str
    """The `population`, compressed."""

    @classmethod
    def of(cls, rows: list[int], population: BoolArray) -> Self:
        return cls(rows, base64.b64encode(zlib.compress(np.packbits(population).data)).decode())

    def population(self, n_samples: int) -> BoolArray:
        """(n_samples,) the samples that it was drawn from."""
        content = np.frombuffer(zlib.decompress(base64.b64decode(self.packed)), np.uint8)
        return np.unpackbits(content, count=n_samples).astype(bool)


@dataclass(frozen=True)
class Search:
    words: str = ""
    order: str = ""
    """The `Dataset.order` that the rows count in. A sample says nothing of any other source."""
    samples: tuple[RandomSample, ...] = ()

    @classmethod
    def read(cls, stored: Any) -> Self:
        if stored is None:
            return cls()
        return cls(**stored | {"samples": tuple(RandomSample(**s) for s in stored["samples"])})

    def stored(self) -> dict[str, Any] | None:
        return asdict(self) if self.words or self.samples else None
