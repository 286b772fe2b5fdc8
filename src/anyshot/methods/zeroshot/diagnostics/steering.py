"""Whether a steer helped, judged on seen classes that stand in for unseen ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from anyshot.methods.zeroshot.folds import class_folds, ranks
from anyshot.methods.zeroshot.supervision import (
    AttributeSupervision,
    TooLittleToFitError,
    auto_vectors,
)
from anyshot.methods.zeroshot.trainer import Recipe, Trainer
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.features import unit
from anyshot.numerics.nearest import group_sums
from anyshot.progress import Progress

STAGE = "Trying held-out classes"
LEVEL = 0.9
"""The share of such intervals that hold the true change on classes like the stand-ins."""
NEGLIGIBLE = 0.0005
"""A change that is shown as 0.0 points. An interval must clear it to count as a change."""
SCORED_SHOTS = 300
"""The most shots of one class that are scored."""
SUGGESTED_WEIGHT = 0.3
UNRELIABLE = 0.1

Rival = tuple[Recipe, AttributeSupervision]


@dataclass(frozen=True)
class Verdict:
    """The change in mean per-class accuracy on held-out classes, as a share of 1."""

    change: float
    low: float
    high: float
    by_class: FloatArray
    """(n_classes,) each stand-in's own change; NaN for the other classes."""
    unjudged: IntArray
    """Classes with an edited row and no shots. No stand-in can show whether that edit is right."""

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


def reliability(means: FloatArray, vectors: FloatArray) -> FloatArray:
    """(n_attributes,) R squared of ridge regression from class means, leaving one class out."""
    directions = unit(means - means.mean(axis=0))
    centred = vectors - vectors.mean(axis=0)
    inverse = np.linalg.inv(directions @ directions.T + 0.5 * np.eye(len(means)))
    residuals = inverse @ centred / np.diag(inverse)[:, None]
    return 1 - (residuals**2).sum(axis=0) / np.maximum((centred**2).sum(axis=0), 1e-12)


class Trial:
    """Models under rival tables, on the same folds and seeds. `x` holds the shots' features."""

    def __init__(
        self,
        trainer: Trainer,
        x: FloatArray,
        supervision: AttributeSupervision,
        focus: IntArray | None,
        seed: int,
        progress: Progress,
    ) -> None:
        self._trainer, self._x, self._supervision = trainer, x, supervision
        self._labels = supervision.labels[supervision.shots]
        self._focus = np.flatnonzero(supervision.unseen) if focus is None else focus
        self._seed, self._progress = seed, progress

    def compare(self, before: AttributeSupervision) -> Verdict:
        after = self._supervision
        # Classes that were added since had no attributes then.
        table = np.full((len(after.table), before.table.shape[1]), np.nan)
        table[: len(before.table)] = before.table[: len(table)]
        before = replace(after, table=table, weights=before.weights)
        before.check()
        edited = np.zeros(len(table), bool)
        if table.shape == after.table.shape:
            edited = ~np.isclose(table, after.table, equal_nan=True).all(axis=1)
        rivals = [(self._recipe(supervision), supervision) for supervision in (before, after)]
        old, new = self._accuracies(before.seen & after.seen, lambda held: rivals)
        return self._verdict(new - old, np.flatnonzero(edited & after.unseen))

    def suggest(self) -> Suggestion | None:
        supervision = self._supervision
        means = group_sums(self._x, self._labels, len(supervision.table))
        means /= np.maximum(supervision.counts, 1)[:, None]
        vectors = auto_vectors(replace(supervision, weights=None))

        def unreliable(classes: BoolArray) -> tuple[IntArray, FloatArray]:
            shares = reliability(means[classes], vectors[classes])
            order = np.argsort(shares)
            order = order[
                (shares[order] < UNRELIABLE) & (supervision.diagonal[order] > SUGGESTED_WEIGHT)
            ]
            return order, shares[order]

        def rivals(held: BoolArray) -> list[Rival]:
            # Choosing again without the stand-ins keeps their evidence independent of the choice.
            weights = supervision.diagonal.astype(float)
            weights[unreliable(supervision.seen & ~held)[0]] = SUGGESTED_WEIGHT
            return [(recipe, supervision), (recipe, replace(supervision, weights=weights))]

        attributes, shares = unreliable(supervision.seen)
        if not len(attributes) or supervision.seen.sum() < 4:
            return None
        recipe = self._recipe(supervision)
        old, new = self._accuracies(supervision.seen, rivals)
        verdict = self._verdict(new - old, np.array([], int))
        if verdict.outcome != "better":
            return None
        return Suggestion(attributes, SUGGESTED_WEIGHT, shares, verdict)

    def _recipe(self, supervision: AttributeSupervision) -> Recipe:
        return self._trainer.recipe(supervision, self._x[:0], self._reporter(0, 1))

    def _reporter(self, done: int, total: int) -> Progress:
        return lambda *_: self._progress(STAGE, done, total)

    def _accuracies(
        self, seen: BoolArray, rivals: Callable[[BoolArray], list[Rival]]
    ) -> Sequence[FloatArray]:
        """For each of two supervisions, each class's accuracy among those held out with it."""
        folds = class_folds(seen, self._seed, self._trainer.repeats, least=2)
        if not folds:
            raise TooLittleToFitError(
                "Judging a steer needs at least 4 classes with both attributes and shots, "
                f"but there are {seen.sum()}. Label samples of more classes."
            )
        scored = ranks(self._labels, self._seed) < SCORED_SHOTS
        right, tried = np.zeros((2, len(seen))), np.zeros(len(seen))
        for done, held in enumerate(folds):
            self._progress(STAGE, done, len(folds))
            rows, classes = held[self._labels], np.flatnonzero(held)
            x, labels = self._x[rows & scored], self._labels[rows & scored]
            tried += np.bincount(labels, minlength=len(seen))
            for hits, (recipe, supervision) in zip(right, rivals(held), strict=True):
                scorer = recipe.train(rows, supervision, self._reporter(done, len(folds)))
                predicted = classes[scorer.scores(x)[:, classes].argmax(axis=1)]
                hits += np.bincount(labels[predicted == labels], minlength=len(seen))
        return list(right / np.where(tried > 0, tried, np.nan))

    def _verdict(self, changes: FloatArray, unjudged: IntArray) -> Verdict:
        stand_ins = np.flatnonzero(~np.isnan(changes))
        weights = self._nearness(stand_ins)
        change = float(weights @ changes[stand_ins])
        effective = 1 / float(weights @ weights)
        variance = (weights**2) @ (changes[stand_ins] - change) ** 2 * effective / (effective - 1)
        from scipy.special import stdtrit

        margin = float(stdtrit(effective - 1, (1 + LEVEL) / 2) * np.sqrt(variance))
        return Verdict(change, change - margin, change + margin, changes, unjudged)

    def _nearness(self, stand_ins: IntArray) -> FloatArray:
        """Weights that sum to 1. The stand-in nearest the focus counts 3 times the farthest."""
        weights = np.ones(len(stand_ins))
        if len(self._focus):
            vectors = auto_vectors(replace(self._supervision, weights=None))
            likeness = (vectors[stand_ins] @ vectors[self._focus].T).max(axis=1)
            weights[np.argsort(likeness)] = np.linspace(1, 3, len(stand_ins))
        return weights / weights.sum()
