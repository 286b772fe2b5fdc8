"""Keeping a map's orientation from one layout to the next."""

import numpy as np

from anyshot.numerics.arrays import FloatArray


def align(points: FloatArray, previous: FloatArray | None = None) -> FloatArray:
    """`points` centred, fitted in the unit circle, and turned or mirrored to match `previous`.

    This is the orthogonal Procrustes problem. Rows that are NaN in `previous` are ignored.
    """
    points = points - points.mean(axis=0, dtype=np.float64)
    known = np.zeros(1, dtype=bool) if previous is None else ~np.isnan(previous[:, 0])
    if previous is not None and known.sum() > 1:
        target = previous[known] - previous[known].mean(axis=0, dtype=np.float64)
        left, _, right = np.linalg.svd(points[known].T @ target)
        points = points @ (left @ right)
    radius = np.sqrt(np.einsum("ij,ij->i", points, points).max())
    return (points / (radius or 1)).astype(np.float32)
