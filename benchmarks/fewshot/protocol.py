"""Pools drawn from a data set, and rounds of suggesting and labelling on them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from anyshot.methods.contracts import UNLABELLED, Fit, Prior, Supervision
from anyshot.methods.fewshot import Features
from anyshot.methods.fewshot.auto import AutoFit, AutoMethod
from anyshot.methods.fewshot.paper import PaperMethod
from anyshot.numerics.arrays import FloatArray, IntArray
from benchmarks.data import Dataset
from benchmarks.fewshot.paper_tasks import READINGS

POOL = 1_000
OUTSIDE = 500
ROUNDS = 6
POOLS = ("even", "skewed")


@dataclass(frozen=True)
class Draw:
    """`rows` of a data set as a pool. The truth only answers suggestions and scores."""

    data: Dataset
    rows: IntArray
    seed: int

    @classmethod
    def of(cls, data: Dataset, pool: str, seed: int) -> Self:
        """An even pool is drawn at random. In a skewed one, class sizes fall from 10 to 1."""
        if pool == "skewed":
            return cls.with_shares(data, np.geomspace(10, 1, len(data.classes)), seed)
        return cls(data, np.random.default_rng(seed).permutation(len(data.truth))[:POOL], seed)

    @classmethod
    def with_shares(cls, data: Dataset, shares: FloatArray, seed: int) -> Self:
        """The largest pool in which the classes, in random order, have these shares."""
        rng = np.random.default_rng(seed)
        shares = rng.permutation(shares) / shares.sum()
        sizes = shares * min(POOL, (np.bincount(data.truth) / shares).min())
        rows = [
            rng.permutation(np.flatnonzero(data.truth == c))[: max(1, round(size))]
            for c, size in enumerate(sizes)
        ]
        return cls(data, rng.permutation(np.concatenate(rows))[:POOL], seed)

    def with_learners(self, arrays: Sequence[FloatArray]) -> Self:
        features = {str(k): array for k, array in enumerate(arrays)}
        return replace(self, data=replace(self.data, features=features))

    @property
    def n_classes(self) -> int:
        return len(self.data.classes)

    @cached_property
    def truth(self) -> IntArray:
        return self.data.truth[self.rows]

    @cached_property
    def features(self) -> Features:
        return Features([array[self.rows] for array in self.data.features.values()])

    @cached_property
    def method(self) -> AutoMethod:
        return AutoMethod(self.features)

    def random_shots(self, per_class: int) -> IntArray:
        rng = np.random.default_rng([self.seed, 1])
        members = (np.flatnonzero(self.truth == c) for c in range(self.n_classes))
        return np.concatenate([rng.permutation(rows)[:per_class] for rows in members])

    def supervision(self, shots: IntArray, priors: tuple[Prior, ...] = ()) -> Supervision:
        labels = np.full(len(self.rows), UNLABELLED)
        labels[shots] = self.truth[shots]
        weights = np.ones(self.features.n_learners + len(priors))
        return Supervision(labels, self.n_classes, weights, priors)

    def auto(self, shots: IntArray, priors: tuple[Prior, ...] = ()) -> AutoFit:
        return self.method.fit(self.supervision(shots, priors))

    def paper(self, shots: IntArray, reading: str = "printed") -> Fit:
        """With the learners that Eq. 3 selects, under one of its `READINGS`."""
        method, supervision = PaperMethod(self.features), self.supervision(shots)
        kept = READINGS[reading](method.fit(supervision))
        return method.fit(replace(supervision, weights=kept.astype(float)))

    def rounds(self, method: str, reading: str = "printed") -> Iterator[Fit]:
        """A fit for each round: one random shot a class, then as many suggestions as classes."""
        fit_with = {"auto": self.auto, "paper": partial(self.paper, reading=reading)}[method]
        fit = fit_with(self.random_shots(1))
        yield fit
        for _ in range(ROUNDS - 1):
            fit = fit_with(
                np.append(fit.supervision.shots, fit.recommend_shots(self.n_classes).add)
            )
            yield fit

    def wrong(self, predicted: IntArray, shots: IntArray) -> float:
        """Percent of the pool left wrong. Shots count as right."""
        return 100 * np.delete(predicted != self.truth, shots).sum() / len(self.rows)

    def left_wrong(self, fit: Fit) -> float:
        return self.wrong(fit.distributions().argmax(axis=1), fit.supervision.shots)

    def wrong_outside(self, fit: Fit) -> float:
        """Percent wrong among samples that the fit has never seen."""
        others = np.delete(np.arange(len(self.data.truth)), self.rows)
        rows = np.random.default_rng(self.seed).permutation(others)[:OUTSIDE]
        inputs = dict(enumerate(array[rows] for array in self.data.features.values()))
        predicted = fit.predictor().distributions(inputs).argmax(axis=1)
        return 100 * float(np.mean(predicted != self.data.truth[rows]))


def score(errors: FloatArray) -> FloatArray:
    """Errors by round, (..., ROUNDS), summed from the second on."""
    return errors[..., 1:].sum(axis=-1)


def ratio(ours: FloatArray, theirs: FloatArray) -> FloatArray:
    """The half point steadies nearly solved sets."""
    return (ours + 0.5) / (theirs + 0.5)


def geometric_mean(values: Sequence[float] | FloatArray) -> float:
    return float(np.exp(np.log(values).mean()))


def calibration_error(distributions: FloatArray, truth: IntArray) -> float:
    """The expected calibration error of the likeliest class, over ten bins of equal width."""
    chance = distributions.max(axis=1)
    gaps = (distributions.argmax(axis=1) == truth) - chance
    return float(np.abs(np.bincount((10 * chance).astype(int).clip(0, 9), gaps)).sum() / len(truth))


def lopsided(data: Dataset, seed: int) -> Draw:
    """One class of 80%, as empty frames are, one of 1%, and two that share the rest.

    No real class is large enough, so the large one is all the others together.
    """
    order = np.random.default_rng(seed).permutation(len(data.classes))
    truth = np.argsort(order)[data.truth].clip(max=3)
    rng = np.random.default_rng(seed)
    sizes = (10, 95, 95, 800)
    rows = [rng.permutation(np.flatnonzero(truth == c))[:size] for c, size in enumerate(sizes)]
    merged = replace(data, truth=truth, classes=["rare", "one", "other", "large"])
    return Draw(merged, rng.permutation(np.concatenate(rows)), seed)
