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
class Case:
    """The shape of a small task: its classes, and each one's shots and pool samples."""

    n_seen: int
    shots: int
    seen_pool: int
    unseen_pool: tuple[int, ...]
    first_shots: int = 0


CASES = {
    "many shots": Case(30, 40, 12, (55,) * 10),
    "few shots": Case(10, 5, 30, (35,) * 6),
    "few unseen classes": Case(24, 10, 20, (20,) * 4),
    "skewed": Case(24, 20, 5, (55, 42, 32, 25, 19, 14, 11, 8, 6, 5)),
    "absent classes": Case(24, 20, 10, (0,) * 3 + (40,) * 6),
    "small pool": Case(24, 20, 2, (5,) * 10),
    "first shots": Case(24, 30, 20, (40,) * 10, first_shots=2),
    "rare unseen classes": Case(16, 5, 40, (6,) * 8),
}


@dataclass(frozen=True)
class Task:
    features: list[FloatArray]
    supervision: AttributeSupervision
    truth: IntArray
    new: BoolArray | None = None
    """The classes that count as unseen, if some of them have a shot or two."""

    @property
    def unseen(self) -> BoolArray:
        return self.supervision.unseen if self.new is None else self.new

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

    def drawn(self, rng: np.random.Generator, case: "Case", width: int = 160) -> "Task":
        """A small task from this one's seen classes, with the leading columns of each learner."""
        classes = rng.permutation(np.flatnonzero(self.supervision.seen))
        shots = [case.shots] * case.n_seen + [case.first_shots] * len(case.unseen_pool)
        pools = [case.seen_pool] * case.n_seen + [*case.unseen_pool]
        members = [
            rng.permutation(np.flatnonzero(self.truth == label))[: n_shots + n_pool]
            for label, n_shots, n_pool in zip(classes, shots, pools, strict=False)
        ]
        truth = np.repeat(np.arange(len(members)), [*map(len, members)])
        places = np.concatenate([np.arange(len(rows)) for rows in members])
        labels = np.where(places < np.array(shots)[truth], truth, -1)
        table, rows = self.supervision.table[classes[: len(members)]], np.concatenate(members)
        features = [array[rows, : width // len(self.features)] for array in self.features]
        return Task(
            features,
            AttributeSupervision(labels, table),
            truth,
            np.arange(len(table)) >= case.n_seen,
        )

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
        unseen = self.unseen
        return self._accuracy(np.where(unseen, scores, -np.inf), unseen)

    def among_all(self, scores: FloatArray) -> tuple[float, float, float]:
        """Seen, unseen and harmonic accuracy, when every class is a candidate."""
        seen, unseen = (self._accuracy(scores, c) for c in (~self.unseen, self.unseen))
        return seen, unseen, 2 * seen * unseen / max(seen + unseen, 1e-9)

    def _accuracy(self, scores: FloatArray, classes: BoolArray) -> float:
        rows = self.rows_of(classes)
        return per_class_accuracy(scores[rows].argmax(axis=1), self.truth[rows])


def per_class_accuracy(predicted: IntArray, truth: IntArray) -> float:
    """In percent, over the classes that occur."""
    sizes = np.bincount(truth)
    return float(
        100 * np.mean(np.bincount(truth, predicted == truth)[sizes > 0] / sizes[sizes > 0])
    )
