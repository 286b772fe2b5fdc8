"""The device, cluster and encoder functions of this process."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

from anyshot.encoders.pinning import pin
from anyshot.encoders.question import Classes
from anyshot.encoders.spec import EncoderSpec
from anyshot.errors import AnyshotError
from anyshot.progress import Progress, silent
from anyshot.sources.samples import SampleKind


@dataclass
class Runtime:
    """How this process does the work of a project or classifier. None of it is stored."""

    device: str = "auto"
    cluster: Any = None
    """The address of a Dask scheduler, or a `Client`."""
    progress: Progress = silent
    use_pool: bool = True
    """False fits without the pool in this process, whatever the project's own setting."""
    functions: dict[str, Callable[..., Any]] = field(default_factory=dict)
    """The user's own encoders, by their stored specification."""

    def encoder(self, stored: str) -> EncoderSpec:
        return EncoderSpec.from_json(stored, self.functions.get(stored))

    def pin(
        self, encoder: str | Callable[..., Any], kind: SampleKind, classes: Classes
    ) -> EncoderSpec:
        spec = pin(encoder, kind, self.device, self.progress, classes)
        if callable(encoder):
            self.functions[spec.to_json()] = encoder
        return spec

    def supply(self, functions: Iterable[Callable[..., Any]], stored: Sequence[str]) -> None:
        """Give stored encoders their functions again, by name."""
        for function in functions:
            name = pin(function, "texts").name
            waiting = (text for text in stored if text not in self.functions)
            text = next((text for text in waiting if self.encoder(text).name == name), None)
            if text is None:
                raise AnyshotError(f"No encoder here was made with a function called {name}.")
            self.functions[text] = function


def encoder_list(encoder: Any) -> list[Any] | None:
    """What a user gives as `encoder`, one or several, as a list."""
    if encoder is None:
        return None
    return [encoder] if isinstance(encoder, str | PathLike) or callable(encoder) else list(encoder)
