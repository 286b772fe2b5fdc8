"""Beginning with the models that have arrived, while the others are downloaded."""

from collections.abc import Sequence
from contextlib import suppress

from anyshot.encoders.drafts import relative_cost
from anyshot.encoders.pretrained.model_files import download_weights, has_weights
from anyshot.encoders.spec import EncoderSpec
from anyshot.errors import AnyshotError
from anyshot.progress import Progress


def at_hand(specs: Sequence[EncoderSpec]) -> list[EncoderSpec]:
    """The smallest model in any case, and the other encoders if they need no download."""
    first = _smallest_first(specs)[:1]
    return [spec for spec in specs if spec in first or has_weights(spec)]


def download_ahead(specs: Sequence[EncoderSpec], progress: Progress) -> None:
    """Fetch the weights one model after another, so that the first has the whole connection."""
    for spec in _smallest_first(specs):
        # Whoever needs the model tries again, and tells what went wrong.
        with suppress(AnyshotError):
            download_weights(spec, progress)


def _smallest_first(specs: Sequence[EncoderSpec]) -> list[EncoderSpec]:
    return sorted((spec for spec in specs if spec.backend == "hub"), key=relative_cost)
