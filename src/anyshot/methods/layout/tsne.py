"""t-SNE (van der Maaten and Hinton 2008) by openTSNE, on Anyshot's own neighbour search."""

from collections.abc import Iterator, Sequence

import numpy as np

from anyshot.numerics.arrays import FloatArray
from anyshot.numerics.nearest import nearby

PERPLEXITY = 20
STEP = 25
"""Iterations between two layouts that are shown."""
PLACING_NEIGHBOURS = 5


def optimise(
    vectors: FloatArray,
    start: FloatArray,
    exaggerations: Sequence[float],
    seed: int,
    perplexity: int = PERPLEXITY,
) -> Iterator[FloatArray]:
    """The layout of unit `vectors` after each `STEP` of iterations, one step an exaggeration."""
    from openTSNE import TSNEEmbedding
    from openTSNE.affinity import PerplexityBasedNN
    from openTSNE.nearest_neighbors import PrecomputedNeighbors

    rows, cosines = nearby(vectors, vectors, 3 * perplexity, np.arange(len(vectors)), seed)
    index = PrecomputedNeighbors(rows, np.sqrt((2 - 2 * cosines).clip(0)))
    # One thread keeps the result the same for the same seed, and leaves a core to the page.
    embedding = TSNEEmbedding(
        start, PerplexityBasedNN(knn_index=index, perplexity=rows.shape[1] / 3), n_jobs=1
    )
    for exaggeration in exaggerations:
        embedding.optimize(STEP, exaggeration=exaggeration, inplace=True)
        yield np.array(embedding)


def place(vectors: FloatArray, anchors: FloatArray, points: FloatArray, seed: int) -> FloatArray:
    """A point for each vector, among those of its most similar `anchors`, which lie at `points`."""
    around = points.astype(np.float32)[nearby(vectors, anchors, PLACING_NEIGHBOURS, seed=seed)[0]]
    # The median stays within one cluster where the mean would fall between two.
    centres = np.median(around, axis=1)
    spread = np.median(np.linalg.norm(around - centres[:, None], axis=2), axis=1, keepdims=True)
    spread = np.minimum(spread, np.median(spread))
    return centres + spread / 2 * np.random.default_rng(seed).standard_normal(centres.shape)
