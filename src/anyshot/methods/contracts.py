"""What both few-shot methods take and give.

Learners are numbered: first one for each feature array, then one for each prior.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from anyshot.cache.keys import digest
from anyshot.numerics.arrays import Arrays, BoolArray, FloatArray, IntArray, mask_of

MethodName = Literal["auto", "paper"]
UNLABELLED = -1
AnswerArray = NDArray[np.int8]
"""Answers to whether samples are of classes: 1 for yes, 0 for no, `UNLABELLED` for open."""


@dataclass(frozen=True)
class Prior:
    """A learner that needs no shots: class names or attributes.

    `scores` is (n_samples, n_classes), higher for likelier, with a NaN column for each class that
    the learner was not taught and so abstains on. A shot's scores never depend on its own label.
    They are log-probabilities if `calibrated`, else similarities on any scale.
    """

    scores: FloatArray
    calibrated: bool = False

    @cached_property
    def key(self) -> str:
        """Differs wherever the prior does: its part of a cache key."""
        return digest(self.scores, self.scores.shape, self.calibrated)


@dataclass(frozen=True)
class Supervision:
    """Everything that a person decided and a fit depends on."""

    labels: IntArray
    """(n_samples,) class numbers, `UNLABELLED` for the pool."""
    n_classes: int
    weights: FloatArray
    """(n_learners,) the user's weights: 1 by default, 0 for a learner that is switched off."""
    priors: tuple[Prior, ...] = ()
    junk: BoolArray | None = None
    """(n_samples,) samples set aside: predicted, but they teach nothing and are not suggested."""

    @cached_property
    def shots(self) -> IntArray:
        """The labelled rows that teach, in order."""
        return self._kept(self.labels != UNLABELLED)

    @cached_property
    def pool(self) -> IntArray:
        """The unlabelled rows that are not set aside, in order."""
        return self._kept(self.labels == UNLABELLED)

    def settled(self, rows: IntArray) -> BoolArray:
        """Which of the rows' labels come wholly from people."""
        return self.labels[rows] != UNLABELLED

    def within(self, region: IntArray | None) -> tuple[IntArray, IntArray]:
        """The pool and the shots among those rows, by default all."""
        if region is None:
            return self.pool, self.shots
        inside = mask_of(region, len(self.labels))
        return self.pool[inside[self.pool]], self.shots[inside[self.shots]]

    def without(self, rows: IntArray, excluded: IntArray | None) -> IntArray:
        """The rows that are not among the excluded ones, in their order."""
        return rows if excluded is None else rows[~mask_of(excluded, len(self.labels))[rows]]

    def _kept(self, mask: BoolArray) -> IntArray:
        rows = np.flatnonzero(mask if self.junk is None else mask & ~self.junk)
        rows.flags.writeable = False
        return rows


@dataclass(frozen=True)
class ShotAdvice:
    """Rows to label, most useful first, and shots that the others make redundant."""

    add: IntArray
    remove: IntArray


@dataclass(frozen=True)
class Coverage:
    """The pool samples that a shot stands for, most similar first; similarity is in [0, 1]."""

    rows: IntArray
    similarity: FloatArray


class Predictor(Protocol):
    """The part of a fit that classifies new samples; it can be stored without the source."""

    @property
    def learners(self) -> tuple[int, ...]:
        """The learners whose features or scores `distributions` needs."""

    def distributions(self, inputs: Mapping[int, FloatArray]) -> FloatArray:
        """(n_new, n_classes), from each needed learner's raw features or prior scores."""

    def to_arrays(self) -> Arrays:
        """Every number that its answers depend on, as `classifier/schema.py` lists them."""


class Fit(Protocol):
    """A fitted method: immutable, and a function of the features, supervision and seed."""

    @property
    def supervision(self) -> Supervision: ...

    @property
    def weights(self) -> FloatArray:
        """(n_learners,) shares of the ensemble: automatic times the user's, summing to 1."""

    def distributions(
        self, rows: IntArray | None = None, weights: FloatArray | None = None
    ) -> FloatArray:
        """The ensemble's (n_rows, n_classes) probabilities, optionally under other user weights."""

    def learner_distributions(self, learner: int, rows: IntArray | None = None) -> FloatArray:
        """One learner's (n_rows, n_classes) probabilities, even when off; 0 where it abstains."""

    def recommend_shots(
        self, n: int, region: IntArray | None = None, exclude: IntArray | None = None
    ) -> ShotAdvice:
        """`n` pool rows (all, if fewer are left) for the region or everything, none excluded."""

    def recommend_learners(self) -> BoolArray:
        """(n_learners,) which learners to keep on, judging those that are off too."""

    def adjust_weight(self, learner: int, rows: IntArray, increase: bool) -> float | None:
        """The user weight that best solves Eq. 5 for the selected rows; None if none would help."""

    def predictor(self) -> Predictor: ...


class Method(Protocol):
    """A few-shot method over fixed features. It holds the work that labels do not change."""

    def fit(self, supervision: Supervision) -> Fit: ...


def confidence(distributions: FloatArray) -> FloatArray:
    """Gap between the two likeliest classes: (..., n_classes) to (...), in [0, 1]."""
    if distributions.shape[-1] < 2:
        return distributions.sum(axis=-1)
    top = np.partition(distributions, -2, axis=-1)
    return top[..., -1] - top[..., -2]
