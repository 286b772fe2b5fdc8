"""Near-duplicates: bursts of photos and repeated texts. The same for both methods."""

import numpy as np

from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray, Memo, no_memo
from anyshot.numerics.features import Features, at_most, chunks, unit
from anyshot.numerics.nearest import nearby

CLOSE = 0.1
"""Near-duplicates are nearer than this share of the usual distance between alike samples."""
DRIFT = 3.0
"""How many times further than that a sample may be from the first of its group."""
EXACT = 1e-6
MIN_WIDTH = 16
"""With fewer columns, distinct samples fall close by chance, so only exact copies count."""
ALIKE = 0.03
"""The nearest such share of all samples counts as alike."""
SKETCH_WIDTH = 64
LINKS = 4
SPILL = 4
"""Near-duplicates are so close that few cells of the search need to hold each sample."""
RIVAL_ROWS = (300, 4_096)
"""How many shots look for their nearest of another class, and among how many."""


def near_duplicates(features: Features, seed: int = 0, memo: Memo = no_memo) -> IntArray:
    """(n_samples,) the first row of each sample's group: its own row if it is alone."""
    key = f"{features.key}-duplicates-{seed}"
    # Each measurement takes two columns of the matrix, but counts as one.
    width = sum(min(len(transform.mean), transform.width) for transform in features.transforms)
    kept = memo(key, lambda: {"first": first_of_group(features.matrix, seed, width)})
    return np.asarray(kept["first"])


def first_of_group(vectors: FloatArray, seed: int, width: int | None = None) -> IntArray:
    """`near_duplicates` among the rows of any (n, width) array."""
    rows = np.arange(len(vectors))
    if len(rows) < 2:
        return rows
    limit = EXACT if (width or vectors.shape[1]) < MIN_WIDTH else _limit(vectors, seed)
    shape = (vectors.shape[1], SKETCH_WIDTH)
    sketch = unit(vectors @ np.random.default_rng(seed).standard_normal(shape, dtype=np.float32))
    others, cosines = nearby(sketch, sketch, LINKS, skip=rows, seed=seed, spill=SPILL)
    # The sketch only proposes pairs, generously. The vectors themselves decide.
    left, link = np.nonzero(1 - cosines < 2 * limit + 1e-4)
    right = others[left, link]
    close = _distances(vectors, left, right) <= limit
    if not close.any():
        return rows
    first = first_connected(left[close], right[close], len(rows))
    # A chain of small steps can lead anywhere.
    later = np.flatnonzero(first != rows)
    strays = later[_distances(vectors, later, first[later]) > DRIFT * limit]
    first[strays] = strays
    return first


def first_connected(left: IntArray, right: IntArray, n_rows: int) -> IntArray:
    """(n_rows,) the first row that each can reach by the links from `left[i]` to `right[i]`."""
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    pairs = (np.ones(len(left), dtype=bool), (left, right))
    groups = connected_components(sparse.coo_array(pairs, shape=(n_rows,) * 2), False)[1]
    return np.unique(groups, return_index=True)[1][groups]


def one_of_each(rows: IntArray, groups: IntArray) -> IntArray:
    """The first of `rows` in each of their `groups`, in the order given."""
    return rows[first_of_each(groups) == np.arange(len(rows))]


def first_of_each(groups: IntArray) -> IntArray:
    """(n,) the first position that has the same group, of numbers from 0."""
    if groups.max(initial=0) > 16 * len(groups):
        groups = np.unique(groups, return_inverse=True)[1]
    first = np.full(groups.max(initial=0) + 1, len(groups))
    np.minimum.at(first, groups, np.arange(len(groups)))
    return first[groups]


def repeated_shots(
    vectors: FloatArray, shots: IntArray, labels: IntArray, first: IntArray, seed: int
) -> BoolArray:
    """Which shots add nothing to the `first` of their near-duplicates, a position in `shots`.

    Where classes are many and fine, the pool's near-duplicates can be nearly as far apart as two
    classes. So a repeat must also be `CLOSE` beside the usual distance to another class.
    """
    every = np.arange(len(shots))
    repeats = first != every
    if repeats.any():
        some, others = (at_most(every[~repeats], n, seed) for n in RIVAL_ROWS)
        cosines = unit(vectors[shots[some]]) @ unit(vectors[shots[others]]).T
        rivals = 1 - cosines.max(axis=1, where=labels[some, None] != labels[others], initial=-1)
        limit = max(EXACT, CLOSE * float(np.median(rivals)))
        repeats[repeats] = _distances(vectors, shots[repeats], shots[first[repeats]]) <= limit
    return repeats


def _limit(vectors: FloatArray, seed: int) -> float:
    """The cosine distance within which two samples are near-duplicates."""
    sample = unit(vectors[at_most(np.arange(len(vectors)), 1000, seed)])
    cosines = np.sort(sample[:300] @ sample.T, axis=1)
    rank = min(len(sample) // 2, max(20, int(ALIKE * len(sample))))
    # An upper quantile, because most of a pool may be one empty scene.
    return max(EXACT, CLOSE * float(np.quantile(1 - cosines[:, -1 - rank], 0.75)))


def _distances(vectors: FloatArray, left: IntArray, right: IntArray) -> FloatArray:
    """Cosine distances between rows of equal length, in a form that is exact for copies."""
    distances = np.empty(len(left), dtype=np.float32)
    for chunk in chunks(len(left), 32 * vectors.shape[1]):
        one, gaps = vectors[left[chunk]], vectors[right[chunk]]
        gaps -= one
        distances[chunk] = np.vecdot(gaps, gaps) / (2 * np.vecdot(one, one)).clip(1e-12)
    return distances
