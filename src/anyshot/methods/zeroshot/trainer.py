"""What the two methods have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from anyshot.methods.zeroshot.compatibility import Compatibility
from anyshot.methods.zeroshot.supervision import AttributeSupervision
from anyshot.numerics.arrays import BoolArray
from anyshot.progress import Progress


@dataclass(frozen=True)
class Recipe:
    """A method with its hyperparameters fixed."""

    train: Callable[[BoolArray | None, AttributeSupervision, Progress], Compatibility]
    """From the shots to leave out, if any, and a supervision's table and weights, to a model."""
    calibrated: bool = True
    """Whether its scores are log-probabilities, or still need a temperature."""


class Trainer(Protocol):
    """A method on one set of shots."""

    repeats: int
    """How often a verdict can afford to deal the classes into folds."""

    def recipe(
        self, supervision: AttributeSupervision, progress: Progress, *, pool_step: bool
    ) -> Recipe: ...
