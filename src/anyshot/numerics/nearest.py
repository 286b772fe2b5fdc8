"""Nearest neighbours by dot product, without a samples-by-samples matrix."""

from itertools import pairwise
from math import isqrt

import numpy as np

from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.features import at_most, chunks, unit

EXACT_PAIRS = 30_000_000
"""Up to this many pairs of a query and a reference, `nearby` compares them all."""
SPILL = 8
"""How many cells each reference is filed under."""
CROWDED = 4
"""A cell keeps at most this many times the usual number of references."""
FEW = 16
"""Up to this many neighbours, a pass of `argmax` for each is quicker than a partition."""
SMALL_GROUP = 8


def _largest(values: FloatArray, k: int) -> tuple[IntArray, FloatArray]:
    """The columns and values of each row's `k` largest, largest first. It spoils `values`."""
    if k > FEW:
        columns = np.argpartition(values, -k, axis=1)[:, values.shape[1] - k :]
        order = np.argsort(-np.take_along_axis(values, columns, axis=1), axis=1, kind="stable")
        columns = np.take_along_axis(columns, order, axis=1)
        return columns, np.take_along_axis(values, columns, axis=1)
    rows, places, found = np.arange(len(values)), [], []
    for _ in range(k):
        places.append(values.argmax(axis=1))
        found.append(values[rows, places[-1]])
        values[rows, places[-1]] = -np.inf
    return np.column_stack(places), np.column_stack(found)


def nearest(
    queries: FloatArray, references: FloatArray, k: int, skip: IntArray | None = None
) -> tuple[IntArray, FloatArray]:
    """Each query's `k` references of largest dot product, exactly: (rows, products), best first.

    Query i may not choose reference `skip[i]`, if that is not negative. Pass `arange(n)` to search
    a set within itself.
    Both results are (n_queries, k), with fewer columns if there are too few references.
    """
    k = max(0, min(k, len(references) - (skip is not None)))
    rows = np.empty((len(queries), k), dtype=np.intp)
    products = np.empty((len(queries), k), dtype=np.float32)
    for chunk in chunks(len(queries) if k else 0, min(len(references), 1 << 15)):
        block = queries[chunk] @ references.T
        if skip is not None:
            barred = np.flatnonzero(skip[chunk] >= 0)
            block[barred, skip[chunk][barred]] = -np.inf
        rows[chunk], products[chunk] = _largest(block, k)
    return rows, products


def nearest_in_other_groups(vectors: FloatArray, groups: IntArray, k: int) -> IntArray:
    """(n, k) each unit vector's nearest others. Those of its own group come only after all else."""
    rows = np.empty((len(vectors), k), dtype=np.intp)
    for chunk in chunks(len(vectors), len(vectors)):
        block = vectors[chunk] @ vectors.T
        block[groups[chunk, None] == groups] -= 2
        np.fill_diagonal(block[:, chunk], -np.inf)
        rows[chunk] = _largest(block, k)[0]
    return rows


def nearby(
    queries: FloatArray,
    references: FloatArray,
    k: int,
    skip: IntArray | None = None,
    seed: int = 0,
    spill: int = SPILL,
) -> tuple[IntArray, FloatArray]:
    """As `nearest`, but approximate for large sets: a query searches only its own k-means cell.

    Each reference is filed under `spill` cells, so that few neighbours lie across a border.
    """
    n_cells = 2 * isqrt(len(references))
    if len(queries) * len(references) <= EXACT_PAIRS or len(references) <= max(k + 1, n_cells):
        return nearest(queries, references, k, skip)
    centres = _centres(references, n_cells, seed)
    filed = nearest(references, centres, spill)[0]
    asked = filed[:, 0] if queries is references else nearest(queries, centres, 1)[0]
    members, askers = by_group(filed, n_cells), by_group(asked, n_cells)
    most = max(k + 1, CROWDED * SPILL * len(references) // n_cells)
    rows = np.empty((len(queries), k), dtype=np.intp)
    products = np.empty((len(queries), k), dtype=np.float32)
    for asking, among in zip(askers, members, strict=True):
        if not len(asking):
            continue
        if len(among) <= k:
            among = np.arange(len(references))
        # No centres can part copies, and comparing all of them would take quadratic time.
        among, own = at_most(among, most, seed), None
        if skip is not None:
            own = np.searchsorted(among, skip[asking]).clip(max=len(among) - 1)
            own[among[own] != skip[asking]] = -1
        found, products[asking] = nearest(queries[asking], references[among], k, own)
        rows[asking] = among[found]
    return rows, products


def group_sums(vectors: FloatArray, groups: IntArray, n_groups: int) -> FloatArray:
    """(n_groups, width): the sum of the vectors in each group."""
    if n_groups * len(groups) <= 1 << 16:
        return (groups == np.arange(n_groups)[:, None]).astype(np.float32) @ vectors
    members = by_group(groups, n_groups)
    sums = np.zeros((n_groups, vectors.shape[1]), dtype=vectors.dtype)
    # Small groups are summed side by side: their first members, then their second, and so on.
    sizes, order = np.bincount(groups, minlength=n_groups), np.concatenate(members)
    starts = sizes.cumsum() - sizes
    for turn in range(SMALL_GROUP):
        small = np.flatnonzero((turn < sizes) & (sizes <= SMALL_GROUP))
        sums[small] += vectors[order[starts[small] + turn]]
    # In single precision, the error of a sum of many like vectors grows with their number.
    for group in np.flatnonzero(sizes > SMALL_GROUP):
        sums[group] = vectors[members[group]].sum(axis=0, dtype=float)
    return sums


def _centres(vectors: FloatArray, n: int, seed: int) -> FloatArray:
    """A few rounds of spherical k-means on a sample."""
    sample = vectors[at_most(np.arange(len(vectors)), 20 * n, seed)]
    centres = sample[at_most(np.arange(len(sample)), n, seed)]
    for _ in range(4):
        centres = unit(group_sums(sample, nearest(sample, centres, 1)[0][:, 0], n))
    return centres


def by_group(groups: IntArray, n_groups: int) -> list[IntArray]:
    """Each group's rows, in order. A row is in one group, or in one for each of its columns."""
    ends = np.bincount(groups.ravel(), minlength=n_groups).cumsum().tolist()
    # NumPy sorts narrow integers in linear time.
    order = np.argsort(groups.astype(np.min_scalar_type(n_groups)), axis=None, kind="stable")
    rows = order // groups.shape[1] if groups.ndim > 1 else order
    return [rows[start:stop] for start, stop in pairwise([0, *ends])]
