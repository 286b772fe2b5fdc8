"""What the pool teaches each learner before any label: which directions matter.

Neighbours mostly share a class. So the directions in which they differ are nuisance, and those in
which they agree are signal. This is slow feature analysis on a nearest-neighbour graph.
"""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from anyshot.numerics.arrays import Arrays, FloatArray, IntArray, Memo
from anyshot.numerics.features import Features, at_most, chunks, unit
from anyshot.numerics.linalg import inverse_root
from anyshot.numerics.nearest import nearest
from anyshot.progress import Progress

LANDMARKS = 4_096
MIN_LANDMARKS = 30
"""With fewer, neighbours say too little about classes to learn from."""
NEIGHBOURS = 10
LINKS = 5
"""How many of its neighbours a landmark is taken to share a class with."""
MIN_WIDTH = 64
JOINT_WIDTH = 256
"""Few learners keep more than `MIN_WIDTH` directions each, up to this many together."""


@dataclass(frozen=True)
class Embedding:
    """One learner, denoised."""

    axes: FloatArray
    """(features' width, width), the most telling first."""
    vectors: FloatArray
    """(n_samples, width) unit vectors."""
    at_landmarks: FloatArray
    """Their rows of `vectors`, which every fit reads."""
    variances: FloatArray
    """(width,) mean squares of the columns, falling."""
    neighbours: IntArray
    """(n_landmarks, k) each landmark's nearest, as positions among the landmarks."""


@dataclass(frozen=True)
class Embeddings:
    """Every learner's embedding, learned from `landmarks`. Empty if the pool may not teach."""

    landmarks: IntArray
    learners: tuple[Embedding, ...] = ()

    @classmethod
    def fit(
        cls, features: Features, distinct: IntArray, seed: int, memo: Memo, progress: Progress
    ) -> Self:
        """Learn from a sample of the `distinct` rows: a twin is no evidence of a neighbourhood."""
        if len(distinct) < MIN_LANDMARKS:
            return cls(distinct[:0])
        landmarks = at_most(distinct, LANDMARKS, seed)
        width = max(MIN_WIDTH, JOINT_WIDTH // features.n_learners)
        learners = []
        for k in range(features.n_learners):
            compute = partial(_embed, features, k, landmarks, width, progress)
            kept = memo(f"{features.key}-embeddings-{seed}-{k}", compute)
            learners.append(Embedding(**{name: np.asarray(kept[name]) for name in kept}))
        return cls(landmarks, tuple(learners))


def whitening(covariance: FloatArray, shrinkage: float) -> FloatArray:
    """Axes that whiten a covariance, once `shrinkage` times its mean variance is added to it."""
    return inverse_root(covariance, shrinkage * np.trace(covariance) / len(covariance) + 1e-6).T


def slow_axes(vectors: FloatArray, neighbours: IntArray) -> FloatArray:
    """Axes that whiten the gaps between neighbours, each scaled by how far they agree on it."""
    partners = vectors[neighbours].mean(axis=1)
    shared = vectors.T @ partners
    shared = (shared + shared.T) / 2
    visits = np.bincount(neighbours.ravel(), minlength=len(vectors)) / neighbours.shape[1]
    total = vectors.T @ (vectors * ((1 + visits) / 2).astype(np.float32)[:, None])
    white = whitening((total - shared) / len(vectors), 0.1)
    signal, rotation = np.linalg.eigh(white.T @ shared @ white / len(vectors))
    signal = signal.clip(1e-3)
    return (white @ rotation * (signal / (1 + signal)))[:, ::-1]


def _embed(
    features: Features, learner: int, landmarks: IntArray, width: int, progress: Progress
) -> Arrays:
    progress("Studying the pool", learner, features.n_learners)
    sample = features.of(learner, landmarks)
    # One direction, such as brightness, often drowns the rest.
    evened = unit(sample @ whitening(sample.T @ sample, 3.0))
    k = min(NEIGHBOURS, len(landmarks) // 10)
    neighbours = nearest(evened, evened, k, skip=np.arange(len(landmarks)))[0]
    axes = np.ascontiguousarray(slow_axes(sample, neighbours[:, :LINKS])[:, :width])
    vectors = np.empty((features.n_samples, axes.shape[1]), dtype=np.float32)
    for chunk in chunks(features.n_samples, 4 * sample.shape[1]):
        vectors[chunk] = unit(features.of(learner, chunk) @ axes)
    variances = np.minimum.accumulate(np.square(vectors[landmarks]).mean(axis=0))
    progress("Studying the pool", learner + 1, features.n_learners)
    return {
        "axes": axes,
        "vectors": vectors,
        "at_landmarks": vectors[landmarks],
        "variances": variances,
        "neighbours": neighbours,
    }
