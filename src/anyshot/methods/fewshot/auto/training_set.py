"""The shots as the stages see them, with what is derived from them whatever the user's weights."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from anyshot.methods.contracts import UNLABELLED, Supervision
from anyshot.methods.fewshot.auto.denoising import Embeddings
from anyshot.methods.fewshot.duplicates import one_of_each
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray, mask_of
from anyshot.numerics.features import Features, at_most

MAX_JUDGES = 320
LEAST_TESTED, TESTED_SHARE = 400, 0.1


@dataclass(frozen=True)
class TrainingSet:
    features: Features
    embeddings: Embeddings
    supervision: Supervision
    shots: IntArray
    """The supervision's shots, less those that only repeat another of their class."""
    stand_ins: IntArray
    """For each of the supervision's shots, the position here of itself or of what it repeats."""
    groups: IntArray
    """(n_shots,) equal for related shots, which may not vouch for each other."""
    seed: int

    @cached_property
    def labels(self) -> IntArray:
        return self.supervision.labels[self.shots]

    @cached_property
    def counts(self) -> IntArray:
        return np.bincount(self.labels, minlength=self.supervision.n_classes)

    @cached_property
    def median_count(self) -> float:
        """The median number of shots of the classes that have any."""
        counts = self.counts[self.counts > 0]
        return float(np.quantile(counts, 0.5, method="lower")) if len(counts) else 1.0

    @cached_property
    def independent(self) -> IntArray:
        """The positions of one shot of each class from each group."""
        pairs = self.groups * self.supervision.n_classes + self.labels
        return one_of_each(np.arange(len(pairs)), pairs)

    @cached_property
    def testable(self) -> BoolArray:
        """(n_shots,) whether a shot's class still has shots once its group is left out."""
        n_groups = np.bincount(self.labels[self.independent], minlength=len(self.counts))
        return n_groups[self.labels] > 1

    @cached_property
    def kept_apart(self) -> IntArray:
        """(n_shots,) a number above 0 for each of some groups, and 0 for the shots of the others.

        A projected process mixes those groups into no other's centres, so that they can test it.
        """
        found, numbers = np.unique(self.groups, return_inverse=True)
        n_tested = max(LEAST_TESTED, int(TESTED_SHARE * len(found)))
        tested = mask_of(at_most(np.arange(len(found)), n_tested, self.seed), len(found))
        return (1 + numbers) * tested[numbers]

    @cached_property
    def judges(self) -> IntArray:
        """The positions of the shots that learners and priors are weighed on."""
        # Only shots of one class can show that a learner finds them alike, so they come in fours.
        order = class_by_class(self.labels[self.independent], self.seed, at_once=4)
        return self.independent[order[:MAX_JUDGES]]

    @cached_property
    def grams(self) -> FloatArray:
        """(n_learners, n_judges, n_judges) each learner's cosines between the judges."""
        vectors = self.features.matrix[self.shots[self.judges]]
        return np.array([vectors[:, part] @ vectors[:, part].T for part in self.features.slices])

    @cached_property
    def landmark_labels(self) -> IntArray:
        landmarks = self.embeddings.landmarks
        return np.where(
            np.isin(landmarks, self.shots), self.supervision.labels[landmarks], UNLABELLED
        )

    def denoised(self, learner: int, rows: IntArray | slice) -> FloatArray:
        """One learner's vectors; its plain features where the pool could not denoise them."""
        if self.embeddings.learners:
            return self.embeddings.learners[learner].vectors[rows]
        return self.features.of(learner, rows)


def one_hot(labels: IntArray, n_classes: int) -> FloatArray:
    return (labels[:, None] == np.arange(n_classes)).astype(np.float32)


def class_by_class(labels: IntArray, seed: int, at_once: int = 1) -> IntArray:
    """Positions in an order that takes `at_once` of each class at random, then more, and so on."""
    order = np.lexsort((np.random.default_rng(seed).random(len(labels)), labels))
    turn = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return order[np.argsort(turn // at_once, kind="stable")]
