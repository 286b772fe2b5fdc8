"""What a supervision gives every ensemble, whatever the user's weights."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from anyshot.cache.memory import MemoryCache
from anyshot.methods.contracts import Prior, Supervision
from anyshot.methods.fewshot.auto.embedding import Embeddings
from anyshot.methods.fewshot.auto.hints import Hint
from anyshot.methods.fewshot.auto.learner_weights import Head
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.features import Features, at_most

FEW = 8.0


@dataclass(frozen=True)
class Lesson:
    features: Features
    embeddings: Embeddings
    supervision: Supervision
    shots: IntArray
    """The supervision's shots, less twins of the same class: one must not vouch for another."""
    seed: int
    processes: MemoryCache
    """The method's last process, under all that it depends on. It outlives changes to priors."""
    evidence: MemoryCache = field(default_factory=lambda: MemoryCache(4))

    @cached_property
    def labels(self) -> IntArray:
        return self.supervision.labels[self.shots]

    @cached_property
    def counts(self) -> IntArray:
        return np.bincount(self.labels, minlength=self.supervision.n_classes)

    @cached_property
    def usual_count(self) -> float:
        """The median number of shots of the classes that have any."""
        counts = self.counts[self.counts > 0]
        return float(np.quantile(counts, 0.5, method="lower")) if len(counts) else 1.0

    @property
    def plenty(self) -> float:
        """0 up to `FEW` shots a class, and nearly 1 with many times that."""
        return 1 - FEW / max(FEW, self.usual_count)

    @cached_property
    def targets(self) -> FloatArray:
        targets = np.zeros((len(self.shots), self.supervision.n_classes), dtype=np.float32)
        targets[np.arange(len(self.shots)), self.labels] = 1
        return targets

    @cached_property
    def judged(self) -> BoolArray:
        """The shots that can be left out without their class vanishing."""
        return self.counts[self.labels] > 1

    @cached_property
    def judges(self) -> IntArray:
        """The positions of as many of those as it is quick to judge by."""
        limit = min(2_000, 1_000_000 // max(1, self.supervision.n_classes))
        return at_most(np.flatnonzero(self.judged), limit, self.seed)

    @cached_property
    def heads(self) -> list[Head]:
        return [
            Head.fit(self.vectors(k, self.shots), self.targets, self.judges)
            for k in range(self.features.n_learners)
        ]

    @cached_property
    def priors(self) -> dict[int, Hint]:
        return {
            k: Hint.fit(prior, self.embeddings.landmarks, self.shots, self.seed)
            for k, prior in enumerate(self.supervision.priors, start=self.features.n_learners)
        }

    def vectors(self, learner: int, rows: IntArray | slice) -> FloatArray:
        if self.embeddings.learners:
            return self.embeddings.learners[learner].vectors[rows]
        return self.features.of(learner, rows)

    def prior(self, learner: int) -> Prior:
        return self.supervision.priors[learner - self.features.n_learners]
