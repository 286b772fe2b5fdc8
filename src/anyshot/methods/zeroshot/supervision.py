"""What a person tells the attribute model: labels, the table, weights, words and answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from anyshot.cache.keys import digest
from anyshot.errors import AnyshotError
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.features import unit


class TooLittleToFitError(AnyshotError):
    """The shots and the table cannot yet tie attributes to features. More shots will mend it."""


@dataclass(frozen=True)
class AttributeSupervision:
    """Everything that a person decided and an attribute model depends on."""

    labels: IntArray
    """(n_samples,) class numbers, -1 for the pool."""
    table: FloatArray
    """(n_classes, n_attributes), NaN where unknown. The model abstains on a row that is all NaN."""
    weights: FloatArray | None = None
    """(n_attributes,) the diagonal of D in Eq. 5; by default 1."""
    junk: BoolArray | None = None
    """(n_samples,) samples set aside: they are predicted, but teach nothing."""
    words: Mapping[int, FloatArray] = field(default_factory=dict)
    """By learner, (n_attributes, raw width) unit vectors of the attributes' words among that
    learner's raw features. A row of zeros is an attribute without words."""
    answers: IntArray = field(default_factory=lambda: np.zeros((0, 3), np.int64))
    """(n_answers, 3): a sample's row, an attribute, and 1 if the sample has it or else 0."""

    @cached_property
    def key(self) -> str:
        """Differs wherever a fit would."""
        words = [part for pair in self.words.items() for part in pair]
        parts = self.shots, self.pool, self.labels, self.table, self.diagonal, self.answers
        return digest(*parts, *words)

    @property
    def shots(self) -> IntArray:
        return self._rows(self.labels >= 0)

    @property
    def pool(self) -> IntArray:
        return self._rows(self.labels < 0)

    @property
    def described(self) -> BoolArray:
        """(n_classes,) which classes have any known attribute."""
        return np.asarray(~np.isnan(self.table).all(axis=1))

    @property
    def counts(self) -> IntArray:
        """(n_classes,) shots a class."""
        return np.bincount(self.labels[self.shots], minlength=len(self.table))

    @property
    def seen(self) -> BoolArray:
        """(n_classes,) which classes have both attributes and shots."""
        return self.described & (self.counts > 0)

    @property
    def unseen(self) -> BoolArray:
        """(n_classes,) which classes have attributes alone."""
        return self.described & (self.counts == 0)

    @property
    def readable(self) -> BoolArray:
        """(n_attributes,) which attributes have words or answers, and so need no seen class."""
        answered = np.isin(np.arange(self.table.shape[1]), self.answers[:, 1])
        return np.any([answered, *(words.any(axis=1) for words in self.words.values())], axis=0)

    @property
    def needs_shots(self) -> bool:
        """Whether no readable attribute tells any two classes apart."""
        return not self._differing(self.described)[self.readable].any()

    @property
    def diagonal(self) -> FloatArray:
        return np.ones(self.table.shape[1]) if self.weights is None else self.weights

    def check(self) -> None:
        """Raise unless a model can be fitted."""
        weights, n_attributes = self.diagonal, self.table.shape[1]
        if np.isinf(self.table).any():
            raise AnyshotError("The attribute table holds infinity. Use NaN for an unknown value.")
        if weights.shape != (n_attributes,) or not (np.isfinite(weights) & (weights >= 0)).all():
            raise AnyshotError(
                f"The attribute weights must be {n_attributes} numbers, each 0 or more."
            )
        if not self.needs_shots:
            return
        if (n_seen := self.seen.sum()) < 2:
            raise TooLittleToFitError(
                "Learning attributes needs at least 2 classes with both attributes and shots, "
                f"but there {'is only 1 class' if n_seen else 'are none'}. Label more samples."
            )
        if not self._differing(self.seen).any():
            raise TooLittleToFitError(
                "The classes with shots differ in no attribute whose weight is above 0. "
                "Label samples of another class, or raise a weight."
            )

    def _differing(self, classes: BoolArray) -> BoolArray:
        """(n_attributes,) in which attributes of weight above 0 these classes differ."""
        if not classes.any():
            return np.zeros(self.table.shape[1], bool)
        return np.asarray(np.ptp(filled(self.table)[classes] * self.diagonal, axis=0) > 0)

    def _rows(self, mask: BoolArray) -> IntArray:
        return np.flatnonzero(mask if self.junk is None else mask & ~self.junk)


def paper_vectors(supervision: AttributeSupervision) -> FloatArray:
    """D z for each class (Eq. 5): z is centred over the classes and of unit length."""
    return (unit(centred(supervision.table)) * supervision.diagonal).astype(np.float32)


def filled(table: FloatArray) -> FloatArray:
    """An unknown value is its attribute's mean."""
    known = ~np.isnan(table)
    means = np.nansum(table, axis=0) / np.maximum(known.sum(axis=0), 1)
    # Rounding may not move the mean of equal values outside them.
    means = np.fmin(np.fmax(means, np.fmin.reduce(table)), np.fmax.reduce(table))
    return np.where(known, table, means)


def centred(table: FloatArray) -> FloatArray:
    """Each attribute less its mean over the classes, and 0 where unknown."""
    return np.where(np.isnan(table), 0, table - filled(table).mean(axis=0))
