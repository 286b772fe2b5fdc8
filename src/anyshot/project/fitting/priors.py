"""The learners that need no shots, as a project uses them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from anyshot.methods.contracts import Prior
from anyshot.numerics.arrays import Arrays, FloatArray
from anyshot.sources.samples import Source


class PriorScorer(Protocol):
    """The part of such a learner that scores new samples."""

    @property
    def learners(self) -> Sequence[int]:
        """The feature learners whose raw features it reads."""

    def scores(self, raw: Mapping[int, FloatArray], source: Source) -> FloatArray:
        """(n_new, n_classes), as in `Prior`."""

    def to_arrays(self) -> Arrays: ...


@dataclass(frozen=True)
class PriorLearner:
    name: str
    key: str
    """Differs wherever the scores do."""
    prior: Prior
    scorer: PriorScorer
