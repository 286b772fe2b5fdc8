"""Stage 1: denoise each learner, from the pool alone.

Neighbours mostly share a class. So the directions in which they differ are nuisance, and those in
which they agree are signal. This is slow feature analysis on a nearest-neighbour graph.
"""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from anyshot.cache.keys import digest
from anyshot.methods.fewshot.auto import constants
from anyshot.numerics.arrays import Arrays, FloatArray, IntArray, Memo
from anyshot.numerics.features import Features, at_most, chunks, unit
from anyshot.numerics.linalg import inverse_root
from anyshot.numerics.nearest import nearest_in_other_groups
from anyshot.progress import Progress

LANDMARKS = 4_096
"""The most samples that stand for the pool."""
MIN_LANDMARKS = 30
"""With fewer, neighbours say too little about classes to learn from."""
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
    plain_variances: FloatArray
    """The same for the features before denoising."""
    neighbours: IntArray
    """(n_landmarks, k) each landmark's nearest, as positions among the landmarks."""


@dataclass(frozen=True)
class Embeddings:
    """Every learner's embedding, learned from `landmarks`. Empty if the pool may not teach."""

    landmarks: IntArray
    learners: tuple[Embedding, ...] = ()

    @classmethod
    def fit(
        cls,
        features: Features,
        distinct: IntArray,
        groups: IntArray | None,
        seed: int,
        memo: Memo,
        progress: Progress,
    ) -> Self:
        """Learn from a sample of the `distinct` rows, whose neighbours are from other `groups`."""
        if len(distinct) < MIN_LANDMARKS:
            return cls(distinct[:0])
        landmarks = at_most(distinct, LANDMARKS, seed)
        related = np.arange(len(landmarks)) if groups is None else groups[landmarks]
        width = max(MIN_WIDTH, JOINT_WIDTH // features.n_learners)
        learners = []
        for k in range(features.n_learners):
            compute = partial(_embed, features, k, landmarks, related, width, progress)
            kept = memo(digest(features.key, "embedding", seed, k, related), compute)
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
    white = whitening((total - shared) / len(vectors), constants.NUISANCE_SHRINKAGE)
    signal, rotation = np.linalg.eigh(white.T @ shared @ white / len(vectors))
    signal = signal.clip(1e-3)
    return (white @ rotation * (signal / (1 + signal)))[:, ::-1]


def _embed(
    features: Features,
    learner: int,
    landmarks: IntArray,
    groups: IntArray,
    width: int,
    progress: Progress,
) -> Arrays:
    progress("Studying the pool", learner, features.n_learners)
    sample = features.of(learner, landmarks)
    # One direction, such as brightness, often drowns the rest.
    evened = unit(sample @ whitening(sample.T @ sample, constants.SEARCH_SHRINKAGE))
    k = min(constants.NEIGHBOURS, len(landmarks) // 10)
    neighbours = nearest_in_other_groups(evened, groups, k)
    axes = np.ascontiguousarray(slow_axes(sample, neighbours[:, : constants.LINKS])[:, :width])
    vectors = np.empty((features.n_samples, axes.shape[1]), dtype=np.float32)
    for chunk in chunks(features.n_samples, 4 * sample.shape[1]):
        vectors[chunk] = unit(features.of(learner, chunk) @ axes)
    progress("Studying the pool", learner + 1, features.n_learners)
    return {
        "axes": axes,
        "vectors": vectors,
        "at_landmarks": vectors[landmarks],
        "variances": np.minimum.accumulate(np.square(vectors[landmarks]).mean(axis=0)),
        "plain_variances": -np.sort(-np.square(sample).mean(axis=0)),
        "neighbours": neighbours,
    }
