"""The contracts of `methods.contracts`, for classes that do not exclude one another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self

import numpy as np

from anyshot.methods.contracts import UNLABELLED, AnswerArray, Fit, Prior, Supervision
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray

YES, NO = 0, 1
"""The class numbers of one class's two-class problem."""
ONE_CLASS = "With several labels a sample, learners are compared on one class. Choose it first."


@dataclass(frozen=True, kw_only=True)
class MultiLabelSupervision(Supervision):
    """A shot's entry in `labels` is no class: it is a number that equal sets of classes share."""

    answered: IntArray
    """The rows with any answer, in order: the shots, and pool samples with some classes open."""
    answers: AnswerArray
    """(len(answered), n_classes)."""

    @classmethod
    def of(
        cls,
        n_samples: int,
        answered: IntArray,
        answers: AnswerArray,
        is_shot: BoolArray,
        weights: FloatArray,
        priors: Sequence[Prior] = (),
        junk: BoolArray | None = None,
    ) -> Self:
        labels = np.full(n_samples, UNLABELLED)
        labels[answered[is_shot]] = numbered(answers[is_shot] == 1)
        given = labels, answers.shape[1], weights, tuple(priors), junk
        return cls(*given, answered=answered, answers=answers)

    @cached_property
    def members(self) -> IntArray:
        """(n_classes,) how many samples have the answer yes."""
        return np.count_nonzero(self.answers == 1, axis=0)

    @cached_property
    def taught(self) -> BoolArray:
        """(n_classes,) which classes have a yes, or are known to a prior that is on."""
        weights = self.weights[len(self.weights) - len(self.priors) :]
        on = (prior for prior, weight in zip(self.priors, weights, strict=True) if weight)
        return np.any([self.members > 0, *(~np.isnan(prior.scores[0]) for prior in on)], axis=0)

    def answers_of(self, rows: IntArray) -> AnswerArray:
        """(n_rows, n_classes) for any rows."""
        answers = np.full((len(rows), self.n_classes), UNLABELLED, dtype=np.int8)
        known = np.isin(rows, self.answered)
        answers[known] = self.answers[np.searchsorted(self.answered, rows[known])]
        return answers

    def settled(self, rows: IntArray) -> BoolArray:
        """A shot is not, while a class that was added later is open."""
        return super().settled(rows) & (self.answers_of(rows) != UNLABELLED).all(axis=1)

    def by_rarest_class(self) -> Supervision:
        """A single-label stand-in, for finding strangers. Shots of no class make one more class."""
        yes = np.column_stack([self.answers == 1, np.ones(len(self.answers), dtype=bool)])
        rarity = np.append(1 / (self.members + 1), 1e-9)
        labels = np.full(len(self.labels), UNLABELLED)
        labels[self.answered] = (yes * rarity).argmax(axis=1)
        labels[self.labels == UNLABELLED] = UNLABELLED
        priors = tuple(
            Prior(np.pad(prior.scores, ((0, 0), (0, 1)), constant_values=np.nan))
            for prior in self.priors
        )
        return Supervision(labels, self.n_classes + 1, self.weights, priors, self.junk)

    def of_class(self, number: int, priors: Sequence[Prior]) -> Supervision:
        """One class against the rest, with that class's own `priors`."""
        labels = np.full(len(self.labels), UNLABELLED)
        labels[self.answered] = np.array([NO, YES, UNLABELLED])[self.answers[:, number]]
        return Supervision(labels, 2, self.weights, tuple(priors), self.junk)


class MultiLabelFit(Fit, Protocol):
    """Its distributions hold each class's own probability, so a row need not sum to 1."""

    @property
    def supervision(self) -> MultiLabelSupervision: ...

    @property
    def thresholds(self) -> FloatArray:
        """(n_classes,) a class is predicted where its probability is above this."""

    def of_class(self, number: int) -> Fit:
        """One class as an ordinary two-class fit, whose likelier class is the prediction."""


def numbered(flags: BoolArray) -> IntArray:
    """(n_rows,) numbers from 0, the same for equal rows."""
    numbers: dict[bytes, int] = {}
    rows = np.packbits(flags, axis=1)
    return np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in rows], dtype=int)


def votes(probabilities: FloatArray, thresholds: FloatArray | float) -> FloatArray:
    """The probabilities with their odds scaled so that each threshold falls at one half."""
    for_it, against = probabilities * (1 - thresholds), (1 - probabilities) * thresholds
    return (for_it / (for_it + against).clip(1e-12)).astype(np.float32, copy=False)


def two_classes(probabilities: FloatArray) -> FloatArray:
    """(n,) to (n, 2): `YES`, then `NO`."""
    return np.column_stack([probabilities, 1 - probabilities])
