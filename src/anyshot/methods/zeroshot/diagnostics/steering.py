"""Whether a steer helped, judged on classes or shots that are held out of the fit."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Literal

import numpy as np

from anyshot.methods.zeroshot.auto.vectors import class_vectors
from anyshot.methods.zeroshot.diagnostics.readings import LEAST_CLASSES, LEVEL, Readings
from anyshot.methods.zeroshot.folds import class_folds, ranks, sample_folds
from anyshot.methods.zeroshot.supervision import (
    AttributeSupervision,
    TooLittleToFitError,
)
from anyshot.methods.zeroshot.trainer import Recipe, Trainer
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.progress import Progress

STAGE = "Trying held-out classes"
NEGLIGIBLE = 0.0005
"""A change that is shown as 0.0 points. An interval must clear it to count as a change."""
SCORED_SHOTS = 300
"""The most shots of one class that are scored."""
SUGGESTED_WEIGHT = 0.3
UNRELIABLE = 0.05
"""Attributes with less of their variance explained than this are tried at `SUGGESTED_WEIGHT`."""
ENOUGH_CLASSES = 8
"""From this many seen classes on, an interval over the classes is narrow enough to be of use."""

Basis = Literal["classes", "stand-in shots", "shots"]
"""What a verdict's interval speaks for.

classes: any unseen class, for which seen classes are held out in groups.
stand-in shots: samples of these few seen classes, each held out alone among the unseen ones.
shots: samples of the seen classes, predicted out of fold with their class's other shots known.
"""
Rival = tuple[Recipe, AttributeSupervision]


@dataclass(frozen=True)
class Verdict:
    """The change in accuracy on what was held out, as a share of 1."""

    change: float
    low: float
    high: float
    by_class: FloatArray
    """(n_classes,) each stand-in's own change; NaN for the other classes."""
    unjudged: IntArray
    """Classes with an edited row and no shots. No stand-in can show whether that edit is right."""
    basis: Basis = "classes"

    @property
    def outcome(self) -> Literal["better", "worse", "no measurable change"]:
        if self.low > NEGLIGIBLE:
            return "better"
        return "worse" if self.high < -NEGLIGIBLE else "no measurable change"

    @property
    def gained(self) -> IntArray:
        """The stand-ins whose accuracy rose, most first."""
        return np.argsort(-self.by_class)[: np.sum(self.by_class > 0)]

    @property
    def lost(self) -> IntArray:
        """The stand-ins whose accuracy fell, most first."""
        return np.argsort(self.by_class)[: np.sum(self.by_class < 0)]


@dataclass(frozen=True)
class Suggestion:
    """Attributes to turn down together, least reliable first, and the evidence that it helps."""

    attributes: IntArray
    weight: float
    reliability: FloatArray
    """The share of each one's variance that features predict for a class that was held out."""
    verdict: Verdict


@dataclass(frozen=True)
class Fold:
    left_out: BoolArray
    """(n_shots,)"""
    candidates: BoolArray
    """(n_classes,)"""


class Trial:
    """Models under rival tables, on the same folds and seeds. It has `readings`' shots."""

    def __init__(
        self,
        trainer: Trainer,
        readings: Readings,
        focus: IntArray | None,
        seed: int,
        progress: Progress,
    ) -> None:
        supervision = readings.supervision
        self._trainer, self._readings, self._supervision = trainer, readings, supervision
        self._x, self._labels = readings.x[supervision.shots], supervision.labels[supervision.shots]
        self._focus = np.flatnonzero(supervision.unseen) if focus is None else focus
        self._seed, self._progress = seed, progress

    def compare(self, before: AttributeSupervision) -> Verdict:
        after = self._supervision
        # Classes that were added since had no attributes then.
        table = np.full((len(after.table), before.table.shape[1]), np.nan)
        table[: len(before.table)] = before.table[: len(table)]
        before = replace(before, labels=after.labels, table=table, junk=after.junk)
        before.check()
        edited = np.zeros(len(table), bool)
        if table.shape == after.table.shape:
            edited = ~np.isclose(table, after.table, equal_nan=True).all(axis=1)
        rivals = [(self._recipe(supervision), supervision) for supervision in (before, after)]
        verdict = self._judge(before, lambda fold: rivals)
        return replace(verdict, unjudged=np.flatnonzero(edited & after.unseen))

    def suggest(self) -> Suggestion | None:
        supervision = self._supervision

        def unreliable(kept: BoolArray) -> tuple[IntArray, FloatArray]:
            shares = self._readings.explained(kept)
            order = np.argsort(shares)
            lowered = supervision.diagonal[order] <= SUGGESTED_WEIGHT
            order = order[(shares[order] < UNRELIABLE) & ~lowered]
            return order, shares[order]

        def rivals(fold: Fold) -> list[Rival]:
            # Choosing again without the fold keeps its evidence independent of the choice.
            weights = supervision.diagonal.astype(float)
            weights[unreliable(~fold.left_out)[0]] = SUGGESTED_WEIGHT
            return [(recipe, supervision), (recipe, replace(supervision, weights=weights))]

        if supervision.seen.sum() < LEAST_CLASSES:
            return None
        attributes, shares = unreliable(np.ones(len(self._labels), bool))
        if not len(attributes):
            return None
        recipe = self._recipe(supervision)
        verdict = self._judge(supervision, rivals)
        if verdict.outcome != "better":
            return None
        return Suggestion(attributes, SUGGESTED_WEIGHT, shares, verdict)

    def _recipe(self, supervision: AttributeSupervision) -> Recipe:
        return self._trainer.recipe(supervision, self._reporter(0, 1), pool_step=False)

    def _reporter(self, done: int, total: int) -> Progress:
        return lambda *_: self._progress(STAGE, done, total)

    def _folds(self, before: AttributeSupervision) -> tuple[Basis, list[Fold]]:
        """The most telling way to hold out what there is."""
        after, labels = self._supervision, self._labels
        seen, unseen = before.seen & after.seen, before.unseen & after.unseen
        if not seen.any():
            raise TooLittleToFitError(
                "Judging a steer needs shots of a class with attributes. Label a few samples."
            )
        if len(self._focus) and seen.sum() >= ENOUGH_CLASSES:
            groups = class_folds(seen, self._seed, self._trainer.repeats, least=2)
            return "classes", [Fold(held[labels], held) for held in groups]
        if unseen.any() and (seen.sum() > 2 or not (before.needs_shots or after.needs_shots)):
            alone = (np.arange(len(seen)) == label for label in np.flatnonzero(seen))
            return "stand-in shots", [Fold(held[labels], held | unseen) for held in alone]
        folds = np.where(seen[labels], sample_folds(labels, self._seed), -1)
        return "shots", [Fold(folds == k, seen | unseen) for k in np.unique(folds[folds >= 0])]

    def _judge(
        self, before: AttributeSupervision, rivals: Callable[[Fold], list[Rival]]
    ) -> Verdict:
        basis, folds = self._folds(before)
        scored = ranks(self._labels, self._seed) < SCORED_SHOTS
        tried, changes = [], []
        for done, fold in enumerate(folds):
            self._progress(STAGE, done, len(folds))
            rows, classes = fold.left_out & scored, np.flatnonzero(fold.candidates)
            right = []
            for recipe, supervision in rivals(fold):
                scorer = recipe.train(fold.left_out, supervision, self._reporter(done, len(folds)))
                predicted = classes[scorer.scores(self._x[rows])[:, classes].argmax(axis=1)]
                right.append(predicted == self._labels[rows])
            tried.append(self._labels[rows])
            changes.append(right[1].astype(int) - right[0])
        labels, by_shot, n_classes = (
            np.concatenate(tried),
            np.concatenate(changes),
            len(before.table),
        )
        counts = np.bincount(labels, minlength=n_classes)
        by_class = np.bincount(labels, by_shot, n_classes) / np.where(counts > 0, counts, np.nan)
        if basis == "classes":
            stand_ins = np.flatnonzero(counts)
            interval = weighted_interval(by_class[stand_ins], self._nearness(stand_ins))
        else:
            interval = paired_interval(by_shot)
        return Verdict(*interval, by_class, np.array([], int), basis)

    def _nearness(self, stand_ins: IntArray) -> FloatArray:
        """Weights that sum to 1. The stand-in nearest the focus counts 3 times the farthest."""
        vectors = class_vectors(replace(self._supervision, weights=None))
        likeness = (vectors[stand_ins] @ vectors[self._focus].T).max(axis=1)
        weights = np.empty(len(stand_ins))
        weights[np.argsort(likeness)] = np.linspace(1, 3, len(stand_ins))
        return weights / weights.sum()


def weighted_interval(changes: FloatArray, weights: FloatArray) -> tuple[float, float, float]:
    """The weighted mean of the classes' changes, and the ends of its t interval."""
    from scipy.special import stdtrit

    change = float(weights @ changes)
    effective = 1 / float(weights @ weights)
    variance = (weights**2) @ (changes - change) ** 2 * effective / (effective - 1)
    margin = float(stdtrit(effective - 1, (1 + LEVEL) / 2) * np.sqrt(variance))
    return change, change - margin, change + margin


def paired_interval(changes: IntArray) -> tuple[float, float, float]:
    """The mean of the shots' changes, each -1, 0 or 1, and the ends of its interval.

    Half a shot is added to each cell of the paired table (Agresti and Min 2005), so that a few
    shots that did not change are no proof that none would.
    """
    n = len(changes) + 2
    centre, moved = changes.sum() / n, (np.count_nonzero(changes) + 1) / n
    margin = NormalDist().inv_cdf((1 + LEVEL) / 2) * np.sqrt((moved - centre**2) / n)
    return float(changes.mean()), max(-1.0, centre - margin), min(1.0, centre + margin)
