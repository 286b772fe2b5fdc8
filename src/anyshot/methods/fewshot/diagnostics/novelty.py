"""None of these: samples that no class accounts for, and groups of them that could be classes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from anyshot.methods.fewshot.auto import AutoFit
from anyshot.methods.fewshot.auto.decision_function import Inputs
from anyshot.methods.fewshot.auto.gaussian_process import GaussianProcess, kernel
from anyshot.methods.fewshot.auto.self_training import class_boosts
from anyshot.methods.fewshot.auto.training_set import one_hot
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.features import at_most, unit
from anyshot.numerics.nearest import group_sums, nearest

GAMMA, NOISE = 2.5, 0.05
"""A kernel that is sharp enough for a shot to support only what is near it."""
REFERENCES = 2_048
NEIGHBOURS = 10
FULL_SUPPORT = 1.5
MARGIN = 0.3
"""How far above the pool's lower quartile a score must be to be flagged."""
MAX_GROUPED = 2_000
MIN_GROUP = 3
ALIKE = 0.7
"""A group holds together while its mean cosine is this share of that within a class."""


@dataclass(frozen=True)
class Strangers:
    scores: FloatArray
    """(n_samples,) from 0 to 1, higher for a sample that is likelier to be of no class."""
    rows: IntArray
    """The pool rows that are flagged, the strangest first."""
    groups: tuple[IntArray, ...]
    """Flagged rows that are as alike as a class's: largest group first, most typical row first."""


def strangers(fit: AutoFit) -> Strangers:
    """Score each sample by how little support its best class has, there and at its neighbours."""
    pool, n_samples = fit.supervision.pool, len(fit.supervision.labels)
    if not len(pool) or not fit.posterior.function.known.any():
        return Strangers(np.zeros(n_samples, dtype=np.float32), pool[:0], ())
    references = _references(fit)
    scores = _scores(fit, references, None)
    scores[fit.supervision.shots] = 0
    flagged = pool[_stand_out(scores[pool])]
    flagged = flagged[np.argsort(-scores[flagged], kind="stable")]
    familiar = references[~np.isin(references, flagged)]
    return Strangers(scores, flagged, _groups(fit, flagged[:MAX_GROUPED], familiar))


def are_strangers(fit: AutoFit, rows: IntArray) -> BoolArray:
    """Which of a random sample of rows `strangers` would flag, without scoring all the others."""
    flagged = np.isin(rows, fit.supervision.pool) & fit.posterior.function.known.any()
    if flagged.any():
        flagged[flagged] = _stand_out(_scores(fit, _references(fit), rows[flagged]))
    return flagged


def _references(fit: AutoFit) -> IntArray:
    duplicates = fit.method.duplicates
    distinct = np.flatnonzero(duplicates == np.arange(len(duplicates)))
    return at_most(distinct, REFERENCES, fit.method.seed)


def _stand_out(scores: FloatArray) -> BoolArray:
    return np.asarray(scores > np.quantile(scores, 0.25) + MARGIN)


def _scores(fit: AutoFit, references: IntArray, rows: IntArray | None) -> FloatArray:
    posterior, training = fit.posterior, fit.training
    known = posterior.inputs(references)
    k = 1 + min(NEIGHBOURS, len(references) // 10)
    by_shots = _support_by_class(fit)

    def support(inputs: Inputs) -> tuple[FloatArray, IntArray]:
        scores = by_shots(inputs.vectors)
        # Priors always favour some class, so they count only for those that have no shot.
        scores += inputs.prior * (training.counts == 0)
        neighbours, cosines = nearest(inputs.vectors, known.vectors, k)
        # Where samples are spread thin, a class's own members are far from its shots too.
        return scores.max(axis=1) * np.exp(GAMMA * (1 - cosines.mean(axis=1)) / 2), neighbours

    around = support(known)[0]

    def smoothed(inputs: Inputs) -> FloatArray:
        own, neighbours = support(inputs)
        return (own + 2 * around[neighbours].mean(axis=1)) / 3

    return (1 - posterior.map(smoothed, rows) / FULL_SUPPORT).clip(0, 1)


def _support_by_class(fit: AutoFit) -> Callable[[FloatArray], FloatArray]:
    """From vectors to each class's score: about 1 beside its shots, and 0 far from them."""
    posterior, training = fit.posterior, fit.training
    shots, n_classes = posterior.inputs(training.shots).vectors, len(training.counts)
    if posterior.class_means is not None:
        means = unit(group_sums(shots, training.labels, n_classes))
        return lambda vectors: kernel(vectors, means, GAMMA)
    process = GaussianProcess.fit(shots, training.labels, training.seed, GAMMA, NOISE)
    boosts = class_boosts(training, posterior.inputs.priors.total_weight)
    coefficients = process.coefficients(one_hot(training.labels, n_classes)) * boosts
    return lambda vectors: process.similarities(vectors) @ coefficients


def _groups(fit: AutoFit, rows: IntArray, familiar: IntArray) -> tuple[IntArray, ...]:
    """Average linkage, cut where samples are less alike than two of one predicted class."""
    if len(rows) < MIN_GROUP:
        return ()
    from scipy.cluster.hierarchy import fcluster, linkage

    classes, known = (
        fit.distributions(familiar).argmax(axis=1),
        fit.posterior.inputs(familiar).vectors,
    )
    same = np.triu(classes[:, None] == classes, 1)
    alike = float((known @ known.T)[same].mean()) if same.any() else 1.0
    vectors = fit.posterior.inputs(rows).vectors
    distances = (1 - vectors @ vectors.T)[np.triu_indices(len(rows), 1)].clip(0)
    numbers = fcluster(linkage(distances, "average"), 1 - ALIKE * alike, "distance")
    groups = []
    for number in np.flatnonzero(np.bincount(numbers) >= MIN_GROUP):
        members = vectors[numbers == number]
        order = np.argsort(-members @ members.mean(axis=0), kind="stable")
        groups.append(rows[numbers == number][order])
    return tuple(sorted(groups, key=len, reverse=True))
