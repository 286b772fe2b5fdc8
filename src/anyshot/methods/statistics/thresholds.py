"""Thresholds on probability that assure a precision or a recall, from a test set of any size.

Precision follows Learn then Test (Angelopoulos et al. 2021): exact binomial tests of thresholds
that were chosen without the answers. Recall takes an order statistic of the class's members, as in
Tong, Feng and Li (2018).

Those tests speak of the rate in the long run. The samples that are still unanswered are a finite
batch with luck of its own, so a threshold must also pass Fisher's exact test against them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from anyshot.methods.statistics.groups import typical_size
from anyshot.methods.statistics.intervals import LEVEL
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray

STEPS = 100
"""The thresholds that are tried: each keeps another hundredth of the pool's predictions."""
START_WEIGHTS = (0.2, 0.3, 0.5)
"""How the risk is shared among the thresholds at which testing starts, the strictest first."""
LAST_START = 0.8
"""The share of the pool that the last start keeps."""
START_SLACK = 1.2
"""A threshold keeps a random number of answers, so the first start expects more than it needs."""


@dataclass(frozen=True)
class Curve:
    """(STEPS,) arrays: what each threshold keeps, from the strictest to none."""

    thresholds: FloatArray
    shares: FloatArray
    """Of the pool's predicted labels."""
    answers: FloatArray
    right: FloatArray
    unanswered: FloatArray
    group_sizes: FloatArray
    """The answers of one group may all share a fate, so this many count as one."""
    stand_ins: FloatArray
    stand_in_errors: FloatArray
    """Both in the units of answers; see `Evidence.with_stand_ins`."""
    expected: FloatArray
    """How many independent answers it should keep, judging by the pool alone."""

    def assured(self, precision: float, risk: float) -> int | None:
        """The laxest step whose precision is assured, wrongly with probability `risk` at most.

        This is the fallback procedure (Wiens 2003). Steps are tested in order. One that passes
        hands its risk on to the next, and after one that fails, testing waits for the next start.
        """
        first = START_SLACK * fewest_answers(precision, START_WEIGHTS[0] * risk)
        wanted = np.geomspace(first, max(first, LAST_START * self.expected[-1]), len(START_WEIGHTS))
        starts = np.searchsorted(self.expected, wanted).clip(max=STEPS - 1)
        fresh = risk * np.bincount(starts, START_WEIGHTS, STEPS)
        chances = self.p_values(precision, risk)
        laxest, level = None, 0.0
        for step in range(starts[0], STEPS):
            level += fresh[step]
            if level and chances[step] <= level:
                laxest = step
            else:
                level = 0
        return laxest

    def p_values(self, precision: float, risk: float) -> FloatArray:
        """For each step, the chance of such good answers if it falls short of the precision."""
        right = self.right - excess(self.stand_in_errors, self.stand_ins, precision)
        counts = np.array([right, self.answers, self.unanswered]) / self.group_sizes
        return p_value(counts[0], counts[1], counts[2], precision)

    def grown(self, factor: float) -> Self:
        """With so many times the answers. Half an error is added, as none seen is not none."""
        right = (self.right - (self.right == self.answers) / 2).clip(0)
        return replace(
            self,
            answers=factor * self.answers,
            right=factor * right,
            unanswered=(self.unanswered - (factor - 1) * self.answers).clip(0),
            stand_ins=factor * self.stand_ins,
            stand_in_errors=factor * self.stand_in_errors,
            expected=factor * self.expected,
        )


@dataclass(frozen=True)
class Evidence:
    """How a model did on a test set: all that its thresholds depend on. It holds no sample."""

    answers: IntArray
    """(n_rows,) the true classes, `n_classes` for none: of the test set, then of any stand-ins."""
    predicted: IntArray
    probability: FloatArray
    """Of the predicted class."""
    answer_probability: FloatArray
    """Of the true class."""
    groups: IntArray
    """(n_answers,) for the test set alone."""
    steps: FloatArray
    """(n_classes + 1, STEPS) the thresholds to try for each class, and then for all together."""
    shares: FloatArray
    """(n_classes + 1, STEPS) how many labels each keeps, for each sample of the pool."""
    unanswered: int
    """The size of the batch that a promise must hold for."""
    states: int
    """How many models were scored on these answers. The risk is divided among them, so that the
    one that looked best may be chosen."""
    stand_in_weight: float = 0.0
    uncovered: int = 0
    """Samples of the pool that the answers do not stand for, as they joined it later."""

    @classmethod
    def of(
        cls,
        distributions: FloatArray,
        answers: IntArray,
        groups: IntArray,
        pool_predicted: IntArray,
        pool_probability: FloatArray,
        unanswered: int,
        states: int = 1,
    ) -> Self:
        """`distributions` is (n_answers, n_classes). An answer below 0 is of no class."""
        n_classes, n_pool = distributions.shape[1], len(pool_predicted)
        steps, shares = threshold_steps(pool_predicted, pool_probability, n_classes, n_pool)
        return cls(
            *_scored(distributions, answers),
            np.unique(groups, return_inverse=True)[1],
            steps,
            shares,
            unanswered,
            states,
        )

    def with_stand_ins(self, distributions: FloatArray, answers: IntArray, weight: float) -> Self:
        """Allow for samples that the test set could not be drawn from, each as `weight` answers.

        Suggestions take the hardest samples out of the pool, and new samples have their like.
        Stand-ins can only make a threshold stricter.
        """
        return self._with_rows(_scored(distributions, answers), weight)

    def _with_rows(self, rows: Sequence[np.ndarray], weight: float) -> Self:
        own = self.answers, self.predicted, self.probability, self.answer_probability
        joined = map(np.concatenate, zip(own, rows, strict=True))
        names = "answers", "predicted", "probability", "answer_probability"
        arrays: dict[str, Any] = dict(zip(names, joined, strict=True))
        return replace(self, **arrays, stand_in_weight=weight)

    @property
    def places(self) -> IntArray:
        """(n_rows,) each row's place in `groups`, which a stand-in's is beyond."""
        return np.arange(len(self.answers))

    @property
    def tested(self) -> BoolArray:
        """(n_rows,) which are of the test set."""
        return self.places < len(self.groups)

    def groups_of_members(self, number: int) -> IntArray:
        """The group of each sample of the test set that is of this class."""
        return self.groups[self.places[self.tested & (self.answers == number)]]

    @property
    def risk(self) -> float:
        return (1 - LEVEL) / self.states

    def curve(self, number: int | None = None) -> Curve:
        """For the predictions of one class, by default of all."""
        if number not in self._curves:
            self._curves[number] = self._curve(number)
        return self._curves[number]

    @cached_property
    def _curves(self) -> dict[int | None, Curve]:
        return {}

    def _curve(self, number: int | None) -> Curve:
        rows = np.flatnonzero((self.predicted == number) | (number is None))
        place = -1 if number is None else number
        kept: BoolArray = self.probability[rows] >= self.steps[place, :, None]
        right, tested = self.predicted[rows] == self.answers[rows], self.tested[rows]
        places = self.places[rows]
        return Curve(
            self.steps[place],
            self.shares[place] / (self.shares[-1, -1] or 1),
            kept[:, tested].sum(axis=1),
            kept[:, tested & right].sum(axis=1),
            self.shares[place] * self.unanswered,
            np.array([typical_size(self.groups[places[each & tested]]) for each in kept]),
            self.stand_in_weight * kept[:, ~tested].sum(axis=1),
            self.stand_in_weight * kept[:, ~tested & ~right].sum(axis=1),
            self.shares[place] * len(self.groups) / typical_size(self.groups),
        )

    def for_precision(
        self, precision: float, per_class: bool = False, growth: float = 1
    ) -> tuple[FloatArray, float]:
        """(n_classes,) thresholds, infinite where none will do, and the share of the pool kept.

        `per_class` assures the precision of all classes at once. With `growth`, this is a forecast
        for so many times the answers, which would be one more look at the test set.
        """
        thresholds, share = np.full(len(self.steps) - 1, np.inf), 0.0
        numbers = np.flatnonzero(self.shares[:-1, -1]).tolist() if per_class else [None]
        risk = (1 - LEVEL) / (self.states + (growth > 1)) / max(len(numbers), 1)
        for number in set(numbers) & {None, *self.predicted.tolist()}:
            curve = self.curve(number)
            step = (curve.grown(growth) if growth > 1 else curve).assured(precision, risk)
            if step is not None:
                thresholds[slice(None) if number is None else number] = curve.thresholds[step]
                share += float(curve.shares[step])
        return thresholds, share

    def for_recall(self, number: int, recall: float) -> float | None:
        """The highest threshold on a class's probability that assures its recall, if any does."""
        members, weight = self.answers == number, self.stand_in_weight
        scores, others = (
            np.sort(self.answer_probability[members & side]) for side in (self.tested, ~self.tested)
        )
        size = typical_size(self.groups_of_members(number))
        missed = excess(weight * np.searchsorted(others, scores), weight * len(others), recall)
        found = (len(scores) - np.arange(len(scores)) - missed) / size
        passing = scores[self._finds(found, np.full(len(scores), len(scores) / size), recall)]
        return float(passing[-1]) if len(passing) else None

    def fewest_members(self, recall: float) -> int:
        """How many members of a class it takes to assure its recall by finding them all."""
        counts = np.unique(np.geomspace(1, 100, 400) * fewest_answers(recall, self.risk) // 1)
        return int(counts[self._finds(counts, counts, recall) | (counts == counts[-1])][0])

    def _finds(self, found: FloatArray, members: FloatArray, recall: float) -> BoolArray:
        unanswered = members * self.unanswered / len(self.groups)
        return p_value(found, members, unanswered, recall) <= self.risk


def threshold_steps(
    classes: IntArray, probability: FloatArray, n_classes: int, n_pool: int
) -> tuple[FloatArray, FloatArray]:
    """`Evidence.steps` and `shares`, from the class and probability of each label in the pool."""
    steps, shares = np.zeros((2, n_classes + 1, STEPS))
    by_class = np.argsort(classes, kind="stable")
    parts = np.split(by_class, np.searchsorted(classes[by_class], range(1, n_classes)))
    for number, rows in enumerate([*parts, by_class]):
        if len(scores := np.sort(probability[rows])):
            steps[number, :-1] = scores[np.arange(STEPS - 1, 0, -1) * len(scores) // STEPS]
            shares[number] = (len(scores) - np.searchsorted(scores, steps[number])) / n_pool
    return steps, shares


def _scored(
    distributions: FloatArray, answers: IntArray
) -> tuple[IntArray, IntArray, FloatArray, FloatArray]:
    known = answers >= 0
    return (
        np.where(known, answers, distributions.shape[1]),
        distributions.argmax(axis=1),
        distributions.max(axis=1),
        distributions[np.arange(len(answers)), answers.clip(0)] * known,
    )


def excess(errors: FloatArray, of: FloatArray | float, rate: float) -> FloatArray:
    """The whole errors beyond those that a rate allows."""
    return np.round(errors - (1 - rate) * of).clip(0)


def p_value(right: FloatArray, of: FloatArray, unanswered: FloatArray, rate: float) -> FloatArray:
    """The chance of so many `right` answers or more, if the true share falls short of `rate`.

    It is the larger of two: for the share in the long run, and for that among the `unanswered`.
    """
    from scipy.special import betainc

    chances = np.where(right > 0, betainc(np.maximum(right, 1e-9), of - right + 1, rate), 1)
    close = (chances <= 1 - LEVEL) & (unanswered >= 1)
    if close.any():
        in_batch = _fisher((of - right)[close], of[close], unanswered[close], rate)
        chances[close] = np.maximum(chances[close], in_batch)
    return chances


def _fisher(wrong: FloatArray, of: FloatArray, others: FloatArray, rate: float) -> FloatArray:
    """The chance of so few `wrong` answers, if the `others` hold just too many errors."""
    from scipy.special import gammaln

    def log_choices(n: FloatArray, k: FloatArray) -> FloatArray:
        ways = gammaln(n + 1) - gammaln(k.clip(0) + 1) - gammaln((n - k).clip(0) + 1)
        return np.where((k >= 0) & (k <= n), ways, -np.inf)

    wrong, of, others = np.ceil(wrong - 1e-9), np.floor(of + 1e-9), np.floor(others)
    too_many = np.floor((1 - rate) * others + 1e-9) + 1
    # The terms of a tail fall off faster than a normal density, so the far ones add nothing.
    fewer = np.arange(10 + 6 * np.sqrt(wrong.max()))[:, None]
    ways = log_choices(of, wrong - fewer) + log_choices(others, too_many + fewer)
    return np.asarray(np.exp(ways - log_choices(of + others, wrong + too_many)).sum(axis=0))


def fewest_answers(rate: float, risk: float) -> int:
    """How many answers, all right, it takes to assure a rate."""
    return int(np.ceil(np.log(risk) / np.log(rate)))
