"""Learners and classes compared with each other, for any fit."""

from collections.abc import Callable
from math import ceil, sqrt

import numpy as np

from anyshot.methods.contracts import UNLABELLED, Fit, confidence
from anyshot.methods.fewshot.diagnostics.divergence import LearnerComparison, compare
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.features import Features, at_most, unit
from anyshot.numerics.nearest import group_sums

COMPARED_ROWS = 2_000


def compare_learners(fit: Fit, rows: IntArray | None = None, seed: int = 0) -> LearnerComparison:
    """Divergence, diversity and cooperation on `rows`: by default a sample of the pool."""
    supervision = fit.supervision
    if rows is None:
        rows = supervision.pool if len(supervision.pool) else supervision.shots
        rows = at_most(rows, COMPARED_ROWS, seed)
    return compare(fit.learner_distributions, len(supervision.weights), supervision.n_classes, rows)


def cluster_learners(comparison: LearnerComparison, n_clusters: int | None = None) -> IntArray:
    """Each learner's cluster, by average linkage on the symmetric KL divergence."""
    return _agglomerate(comparison.divergences, n_clusters, "average")


def cluster_classes(
    features: Features, fit: Fit, names: FloatArray | None = None, n_clusters: int | None = None
) -> IntArray:
    """Each class's cluster, by its shots' mean features joined with its row of `names` embeddings.

    Both parts are centred and of unit length, so that they count alike.
    """
    supervision = fit.supervision
    labels = supervision.labels[supervision.shots]
    shots = features.joined(fit.weights, supervision.shots)
    vectors = unit(group_sums(shots, labels, supervision.n_classes))
    if names is not None and len(names):
        vectors = np.hstack([vectors, unit(names - names.mean(axis=0))])
    vectors = unit(vectors)
    return _agglomerate(np.sqrt((2 - 2 * vectors @ vectors.T).clip(0)), n_clusters, "ward")


def influence(
    fit: Fit,
    learner: int,
    rows: IntArray | None = None,
    limit: Callable[[FloatArray], FloatArray] = np.asarray,
) -> tuple[FloatArray, IntArray]:
    """(n_rows,) the ensemble's confidence with a learner, even one that is off, minus without.

    Also the classes that would be predicted if its switch were flipped; `UNLABELLED` for none.
    `limit` restricts distributions to the classes that may be predicted.
    """
    weights = fit.supervision.weights
    switched = weights.astype(float)
    switched[learner] = not weights[learner]
    present = limit(fit.distributions(rows))
    other = limit(fit.distributions(rows, switched)) if switched.any() else np.zeros_like(present)
    change = confidence(present) - confidence(other)
    classes = np.where(other.any(axis=1), other.argmax(axis=1), UNLABELLED)
    return change if weights[learner] else -change, classes


def _agglomerate(distances: FloatArray, n_clusters: int | None, method: str) -> IntArray:
    """Clusters numbered by their first member.

    By default there are few enough to fit a screen: all apart up to 10, then 10 of 20, as in the
    paper, and at most 16.
    """
    from scipy.cluster.hierarchy import fcluster, linkage

    n = len(distances)
    if n_clusters is None:
        n_clusters = min(16, max(10, ceil(1.5 * sqrt(n))))
    if n <= max(1, n_clusters):
        return np.arange(n)
    tree = linkage(distances[np.triu_indices(n, 1)], method)
    _, first, clusters = np.unique(
        fcluster(tree, n_clusters, "maxclust"), return_index=True, return_inverse=True
    )
    return np.argsort(np.argsort(first))[clusters]
