"""Zero-shot tasks cut from a data set, and their scores."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from anyshot.methods.zeroshot import AttributeFit, AttributeModel, AttributeSupervision
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.features import Features
from benchmarks.data import Dataset, load

SETS = ("cub", "awa")


@dataclass(frozen=True)
class Task:
    features: list[FloatArray]
    supervision: AttributeSupervision
    truth: IntArray

    @classmethod
    def load(cls, name: str) -> Self:
        return cls.of(load(name))

    @classmethod
    def of(cls, data: Dataset) -> Self:
        supervision = AttributeSupervision(data.labels, np.asarray(data.attributes, float))
        return cls(list(data.features.values()), supervision, data.truth)

    def rows_of(self, classes: BoolArray) -> IntArray:
        """The pool samples that are truly of these classes."""
        return self.supervision.pool[classes[self.truth[self.supervision.pool]]]

    def with_pool(self, pool: IntArray) -> "Task":
        rows = np.concatenate([self.supervision.shots, pool])
        supervision = replace(self.supervision, labels=self.supervision.labels[rows])
        return Task([array[rows] for array in self.features], supervision, self.truth[rows])

    def unseen_pool(self) -> "Task":
        return self.with_pool(self.rows_of(self.supervision.unseen))

    def with_classes(self, classes: IntArray) -> "Task":
        rows = np.isin(self.truth, classes)
        places = np.full(len(self.supervision.table) + 1, -1)
        places[classes] = np.arange(len(classes))
        supervision = AttributeSupervision(
            places[self.supervision.labels[rows]], self.supervision.table[classes]
        )
        return Task([array[rows] for array in self.features], supervision, places[self.truth[rows]])

    def joined(self, use_pool: bool) -> Features:
        return Features(self.features, fit_rows=None if use_pool else self.supervision.shots)

    def model(self, method: str = "auto", *, use_pool: bool, seed: int = 0) -> AttributeModel:
        return AttributeModel(self.joined(use_pool), method, seed=seed, use_pool=use_pool)

    def fit(self, method: str = "auto", *, use_pool: bool, seed: int = 0) -> AttributeFit:
        return self.model(method, use_pool=use_pool, seed=seed).fit(
            self.supervision, out_of_fold=False
        )

    def scores(self, fit: AttributeFit) -> FloatArray:
        return np.nan_to_num(fit.log_probabilities(), nan=-np.inf)

    def among_unseen(self, scores: FloatArray) -> float:
        """Mean per-class accuracy on the unseen classes, when only they are candidates."""
        unseen = self.supervision.unseen
        return self._accuracy(np.where(unseen, scores, -np.inf), unseen)

    def among_all(self, scores: FloatArray) -> tuple[float, float, float]:
        """Seen, unseen and harmonic accuracy, when every class is a candidate."""
        seen, unseen = (
            self._accuracy(scores, c) for c in (self.supervision.seen, self.supervision.unseen)
        )
        return seen, unseen, 2 * seen * unseen / (seen + unseen)

    def _accuracy(self, scores: FloatArray, classes: BoolArray) -> float:
        rows = self.rows_of(classes)
        return per_class_accuracy(scores[rows].argmax(axis=1), self.truth[rows])


def per_class_accuracy(predicted: IntArray, truth: IntArray) -> float:
    """In percent, over the classes that occur."""
    sizes = np.bincount(truth)
    return float(
        100 * np.mean(np.bincount(truth, predicted == truth)[sizes > 0] / sizes[sizes > 0])
    )
