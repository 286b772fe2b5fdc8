"""From scores to probabilities. SciPy has this too, but is slow to load."""

import numpy as np

from anyshot.numerics.arrays import BoolArray, FloatArray


def softmax(
    scores: FloatArray, among: BoolArray | None = None, axis: int = -1, floor: float | None = None
) -> FloatArray:
    """Over `axis`, with nothing for the classes that are not `among` the candidates.

    With a `floor`, no score counts as further than that below the best, so that none gives 0.
    """
    if among is not None and not among.all():
        scores = np.where(among, scores, -np.inf)
    powers = scores - scores.max(axis=axis, keepdims=True)
    if floor is not None:
        np.maximum(powers, -floor, out=powers)
    np.exp(powers, out=powers)
    powers /= powers.sum(axis=axis, keepdims=True)
    return powers
