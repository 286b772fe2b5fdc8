"""The classes' sizes in the pool: measured, never assumed.

Clustering gives unequal sizes even to equal classes, and evening them out then mends many errors.
So sizes are evened only as far as their spread is no more than that noise. Classes are compared
within their group, seen or unseen, and each group's part of the pool is left free.

`memberships` is always (n_classes, n_samples): each sample's class probabilities.
"""

import numpy as np

from anyshot.methods.zeroshot.auto import constants
from anyshot.numerics.arrays import BoolArray, FloatArray

PADDING = 0.2
"""This part of the mean size is added to each, so that an empty cluster has a logarithm."""


def group_sizes(memberships: FloatArray, groups: list[BoolArray]) -> FloatArray:
    """(n_classes,) the mean size of the classes in each class's group."""
    sizes = memberships.sum(axis=1)
    means = np.full_like(sizes, 1e-3)
    for group in groups:
        means[group] += sizes[group].mean()
    return means


def log_priors(memberships: FloatArray, groups: list[BoolArray]) -> FloatArray:
    """(n_classes, 1) by the group's size, since a cluster's own size would feed on itself."""
    return np.log(group_sizes(memberships, groups))[:, None]


def measure_evenness(memberships: FloatArray, groups: list[BoolArray]) -> FloatArray:
    """(n_classes,) the part of the variance of its group's log sizes that noise explains."""
    evenness = np.zeros(len(memberships), np.float32)
    for group in groups:
        own = memberships[group]
        sizes = np.bincount(own.argmax(axis=0), own.sum(axis=0), minlength=len(own))
        spread = float(np.var(np.log(sizes + PADDING * sizes.mean())))
        evenness[group] = min(1, constants.SIZE_NOISE**2 / max(spread, 1e-6))
    return evenness


def evened(memberships: FloatArray, groups: list[BoolArray], evenness: FloatArray) -> FloatArray:
    """Unbalanced Sinkhorn scaling: 0 leaves a class alone, 1 gives it its group's mean size."""
    wanted = group_sizes(memberships, groups)
    scales = np.ones_like(wanted)
    for _ in range(20):
        drawn = memberships @ (1 / (scales @ memberships)) + 1e-3
        before, scales = scales, ((wanted / drawn) ** evenness).clip(1e-8, 1e8)
        if np.abs(scales / before - 1).max() < 0.01:
            break
    scaled = memberships * scales[:, None]
    scaled /= scales @ memberships
    return scaled
