"""The learners combined under given user weights."""

from collections.abc import Callable
from dataclasses import astuple, replace
from functools import cached_property

import numpy as np

from anyshot.methods.contracts import UNLABELLED
from anyshot.methods.fewshot.auto.classifier import (
    Classifier,
    Rows,
    boldness,
    corrected,
    self_trained,
)
from anyshot.methods.fewshot.auto.gaussian_process import (
    MAX_CENTRES,
    SHARPNESS,
    Process,
    class_by_class,
)
from anyshot.methods.fewshot.auto.hints import Hints, trust
from anyshot.methods.fewshot.auto.learner_weights import Evidence, weigh
from anyshot.methods.fewshot.auto.lesson import Lesson
from anyshot.methods.fewshot.auto.space import Space
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.features import at_most, chunks

JUDGES = 256
"""The most shots that the priors are judged on."""
CLUSTERED = 2_048
"""How many landmarks the clusters are found in, unless there are many classes."""
LEAST_TRUST = 0.01
DETAIL = ((0.4, 0.7), (0.6, 0.0))
"""Purities, and the plain features' share at each: impure neighbourhoods make poor embeddings."""
MOST_DETAIL = 0.9
LEAST_SHARPNESS = 0.8
"""With plenty of shots, a smoother kernel on plainer features does best."""
POOL_SHARE = ((0.5, 0.85), (0.0, 0.6))
"""Purities, and the share of the mean that the pool's clusters get at each."""
BOLDNESS = ((0.55, 0.75), (1.18, 1.0))
"""Purities, and the factor on the logits at each: scores shrink more where classes touch."""
SCATTER = ((0.25, 0.45), (1.0, 0.0))
"""Cohesions, and how scattered the classes count as at each."""
NAMES_POOL_SHARE = 0.7
"""The clusters' share beside trusted names, which err on single samples far more often."""
CROWDED = 3.0
"""A class with this many times fewer shots than is usual needs a boost."""


class Ensemble:
    """One fit of the process. Each part is computed when it is first needed."""

    def __init__(self, lesson: Lesson, weights: FloatArray) -> None:
        self.lesson = lesson
        self._weights = weights
        n = lesson.features.n_learners
        self._listens = bool(weights[:n].any())
        # With every feature learner off, suggestions still need a space to be spread over.
        self._feature_weights = weights[:n] if self._listens else np.ones(n)

    @property
    def automatic(self) -> FloatArray:
        """(n_learners,) the feature learners that are on share 1; each prior has its trust."""
        return np.append(self.evidence.weights, [*self._trust.values()])

    @cached_property
    def evidence(self) -> Evidence:
        """It depends on which feature learners are on, but not on their weights."""
        on = self._feature_weights > 0
        key = on.tobytes(), self._weights[len(on) :].tobytes()
        return self.lesson.evidence(key, lambda: self._weigh(on))

    def _weigh(self, on: BoolArray) -> Evidence:
        lesson, landmarks = self.lesson, self.lesson.embeddings.landmarks
        labels = np.full(lesson.features.n_samples, UNLABELLED)
        labels[lesson.shots] = lesson.labels
        return weigh(
            lesson.embeddings,
            lesson.heads,
            on,
            lesson.targets,
            lesson.judges,
            labels[landmarks],
            # Many shots need no help here, and then a change of prior leaves the process as it is.
            self._hints_at(landmarks, len(landmarks)) * self._hint_scales * (lesson.plenty < 0.5),
        )

    @property
    def scatter(self) -> float:
        """From 0 to 1. Where classes are scattered, the pool's clusters are no guide to them: a
        sample far from every shot is in doubt, and likeliest to be of the commonest class."""
        return float(np.interp(self.evidence.cohesion, *SCATTER))

    @cached_property
    def hints(self) -> Hints:
        priors = self.lesson.priors
        on = [k for k in priors if self._weights[k] and priors[k].learner.taught.any()]
        return Hints(
            {k: priors[k] for k in on},
            {k: float(self._weights[k]) * self._trust[k] for k in on},
            self.lesson.counts > 0,
        )

    @cached_property
    def space(self) -> Space:
        least = float(np.interp(self.evidence.purity, *DETAIL))
        detail = least + (MOST_DETAIL - least) * self.lesson.plenty
        weights = self.evidence.weights * self._feature_weights
        return Space.choose(self.lesson.features, self.lesson.embeddings, weights, detail)

    @cached_property
    def shots(self) -> Rows:
        return self.rows(self.lesson.shots)

    @cached_property
    def process(self) -> Process:
        lesson = self.lesson
        sharpness = SHARPNESS + (LEAST_SHARPNESS - SHARPNESS) * lesson.plenty
        parts = (lesson.shots, lesson.labels, *astuple(self.space))
        return lesson.processes(
            b"".join(part.tobytes() for part in parts),
            lambda: Process.fit(self.shots.vectors, lesson.labels, lesson.seed, sharpness),
        )

    @cached_property
    def plain(self) -> Classifier:
        """The classifier from hints and shots alone, before the pool has moved it."""
        lesson, counts = self.lesson, self.lesson.counts
        unaided = 1 - min(1.0, self._say())
        rates = counts / max(1, len(lesson.shots)) * self.scatter * unaided
        crowding = lesson.usual_count / (CROWDED * counts.clip(1))
        boosts = np.where(counts > 0, crowding.clip(1), 1) ** (0.75 * unaided)
        rest = float(self.evidence.weights @ self._feature_weights) * self._listens
        nothing = np.zeros((0, len(counts)), dtype=np.float32)
        start = Classifier(
            known=self.hints.taught | ((counts > 0) & self._listens),
            hint_scales=self._hint_scales,
            base_rates=rates.astype(np.float32),
            boosts=boosts.astype(np.float32),
            reliance=self._reliance(),
            deference=1 - rest / self._say() if self._say() > rest + 1e-6 else 0.0,
            centres=self.process.centres,
            sharpness=self.process.sharpness,
            coefficients=nothing,
            directions=nothing,
            boldness=float(np.interp(self.evidence.purity, *BOLDNESS)) ** unaided,
        )
        return corrected(start, self.process, self.shots, lesson.targets)

    @cached_property
    def classifier(self) -> Classifier:
        lesson, landmarks = self.lesson, self.lesson.embeddings.landmarks
        pool = landmarks[np.isin(landmarks, lesson.supervision.pool, kind="table")]
        pool = at_most(pool, max(CLUSTERED, 50 * len(lesson.counts)), lesson.seed)
        share = max(
            float(np.interp(self.evidence.purity, *POOL_SHARE)) * (1 - self.scatter),
            NAMES_POOL_SHARE * min(1.0, self._say(calibrated=False)) * (1 - lesson.plenty),
        )
        classifier, shots = self.plain, self.shots
        if classifier.known.sum() < 2:
            return classifier
        if share and len(pool) and len(lesson.shots) <= MAX_CENTRES:
            width = self.space.embedded_width
            classifier = self_trained(
                classifier, self.process, shots, lesson.targets, self.rows(pool), width, share
            )
        if not lesson.plenty:
            return classifier
        mean = classifier.mean(shots.vectors, shots.hints)
        judges = lesson.judges
        smoother = self.process.smoother
        scores = mean[judges] + smoother.left_out(
            lesson.targets - mean, classifier.coefficients, judges
        )
        factor = boldness(scores * classifier.boosts, lesson.labels[judges], classifier.known)
        start = classifier.boldness
        return replace(classifier, boldness=start * (factor / start) ** lesson.plenty)

    def rows(self, rows: IntArray | slice) -> Rows:
        vectors = self.space.of(self.lesson.features, self.lesson.embeddings, rows)
        return Rows(vectors, self._hints_at(rows, len(vectors)))

    def map(
        self, compute: Callable[[FloatArray, FloatArray], FloatArray], rows: IntArray | None = None
    ) -> FloatArray:
        """`compute(vectors, hints)` for the rows, by default all, a chunk at a time."""
        n_rows = self.lesson.features.n_samples if rows is None else len(rows)
        empty = self.rows(slice(0, 0))
        shape = compute(empty.vectors, empty.hints).shape[1:]
        result = np.empty((n_rows, *shape), dtype=np.float32)
        for chunk in chunks(n_rows, 8 * max(empty.hints.shape[1], *self.process.centres.shape)):
            part = self.rows(chunk if rows is None else rows[chunk])
            result[chunk] = compute(part.vectors, part.hints)
        return result

    def _hints_at(self, rows: IntArray | slice, n_rows: int) -> FloatArray:
        return self.hints({k: self.lesson.prior(k).scores[rows] for k in self.hints.parts}, n_rows)

    def _say(self, calibrated: bool | None = None) -> float:
        """The greatest weight of a prior that is on, or of one of that kind."""
        return max(
            (
                weight
                for k, weight in self.hints.weights.items()
                if calibrated in (None, self.lesson.prior(k).calibrated)
            ),
            default=0.0,
        )

    @cached_property
    def _trust(self) -> dict[int, float]:
        """Each prior's, judged beside the feature learners at equal weights."""
        lesson = self.lesson
        if not lesson.priors:
            return {}
        judges = class_by_class(lesson.labels, lesson.seed)[:JUDGES]
        rows, targets = lesson.shots[judges], lesson.targets[judges]
        space = Space.choose(lesson.features, lesson.embeddings, np.sign(self._feature_weights), 0)
        vectors = space.of(lesson.features, lesson.embeddings, rows)
        process = Process.fit(vectors, lesson.labels[judges], lesson.seed)
        return {
            k: max(LEAST_TRUST, trust(process, hint(lesson.prior(k).scores[rows]), targets))
            for k, hint in lesson.priors.items()
        }

    @cached_property
    def _hint_scales(self) -> FloatArray:
        """Shots can lower the hints' say on their own classes, never on a class that has none."""
        return np.where(self.lesson.counts > 0, min(1.0, self._say()), 1).astype(np.float32)

    def _reliance(self) -> FloatArray:
        """A calibrated prior stands in for the shots that a class lacks."""
        lesson = self.lesson
        lacking = (1 - lesson.counts / lesson.usual_count).clip(0)
        reliance = np.full(len(lacking), np.nan, dtype=np.float32)
        for k, hint in self.hints.parts.items():
            if lesson.prior(k).calibrated:
                reliance[hint.learner.taught] = lacking[hint.learner.taught]
        return reliance
