"""From features to a map, in stages that are each good enough to show."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from anyshot.methods.layout.alignment import align
from anyshot.methods.layout.tsne import optimise, place
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.features import Features, at_most, chunks, principal_axes, unit

Show = Callable[[FloatArray, int, int], None]
"""Called with (a layout of every sample, steps done, steps in all). It may raise to stop."""

FEWEST = 10
"""Fewer samples have no neighbourhoods to speak of, and keep their principal components."""
DRAFT_ROWS = 2_500
EMBEDDED_ROWS = 100_000
"""The most samples that t-SNE moves. The others are placed by their neighbours."""
AXES_ROWS = 2_000
WIDTH = 256
"""Large pools are searched for neighbours in this many principal components."""

# The exaggeration of each step: gathering clusters first, then letting them spread.
DRAFT_STEPS = (12,) * 4 + (1,) * 4
WHOLE_STEPS = (12,) * 5 + (1,) * 15
REFINING_STEPS = (4,) * 2 + (1,) * 18
REFINING_PERPLEXITY = 10
"""The draft has placed the clusters, so refining needs only the nearest neighbours."""


def rough_map(
    features: Features,
    weights: FloatArray | None = None,
    *,
    previous: FloatArray | None = None,
    seed: int = 0,
) -> FloatArray:
    """The first two principal components: a map to show at once, while `map_samples` runs."""
    return align(_components(features, weights, 2, seed), previous)


def map_samples(
    features: Features,
    weights: FloatArray | None = None,
    *,
    previous: FloatArray | None = None,
    seed: int = 0,
    show: Show | None = None,
    draft: bool = False,
) -> FloatArray:
    """A t-SNE map of the learners' joined features, oriented as `previous` or the rough map.

    `previous` has a row for each sample, NaN for a new one. `show` is given each layout on the way.
    A `draft` stops at the first layout in which the clusters have spread.
    """
    n = features.n_samples
    start = rough_map(features, weights, previous=previous, seed=seed)
    orientation = start if previous is None else previous
    if n < FEWEST:
        return start
    if n <= (DRAFT_ROWS if draft else 2 * DRAFT_ROWS):
        total = WHOLE_STEPS.index(1) + DRAFT_STEPS.count(1) if draft else len(WHOLE_STEPS)
        layouts = optimise(features.joined(weights), _seedling(start, seed), WHOLE_STEPS, seed)
    else:
        total = 1 if draft else 1 + len(REFINING_STEPS)
        vectors = _components(features, weights, WIDTH, seed)
        for chunk in chunks(n, WIDTH):
            vectors[chunk] = unit(vectors[chunk])
        layouts = _in_stages(vectors, start, seed)
    points = start
    for done, layout in enumerate(islice(layouts, total), start=1):
        points = align(layout, orientation)
        if show:
            show(points, done, total)
    return points


def map_vectors(
    vectors: FloatArray, *, previous: FloatArray | None = None, seed: int = 0
) -> FloatArray:
    """The map of any (n, width) vectors, such as one for each class."""
    return map_samples(Features([vectors], seed), previous=previous, seed=seed)


def _in_stages(vectors: FloatArray, start: FloatArray, seed: int) -> Iterator[FloatArray]:
    """A draft from a small sample, then its refinement on as many samples as t-SNE can move."""

    def with_the_rest(rows: IntArray, points: FloatArray) -> FloatArray:
        layout = place(vectors, vectors[rows], points, seed)
        layout[rows] = points
        return layout

    everything = np.arange(len(vectors))
    rows = at_most(everything, DRAFT_ROWS, seed)
    *_, draft = optimise(vectors[rows], _seedling(start[rows], seed), DRAFT_STEPS, seed)
    layout = with_the_rest(rows, draft)
    yield layout
    rows = at_most(everything, EMBEDDED_ROWS, seed)
    steps = optimise(vectors[rows], layout[rows], REFINING_STEPS, seed, REFINING_PERPLEXITY)
    for step, points in enumerate(steps, start=1):
        if len(rows) == len(vectors):
            yield points
        else:
            # Placing the rest takes long, so the draft stays up until the last step.
            yield with_the_rest(rows, points) if step == len(REFINING_STEPS) else layout


def _seedling(points: FloatArray, seed: int) -> FloatArray:
    """A start for t-SNE: tiny, as it needs, and shaken so that no two points coincide."""
    noise = np.random.default_rng(seed).standard_normal(points.shape)
    return 1e-4 * points / (points.std() or 1) + 1e-6 * noise


def _components(features: Features, weights: FloatArray | None, n: int, seed: int) -> FloatArray:
    """(n_samples, n) principal components of the joined features, 0 where there are fewer."""
    sample = features.joined(weights, at_most(np.arange(features.n_samples), AXES_ROWS, seed))
    axes = principal_axes(sample - sample.mean(axis=0), n, seed)
    components = np.zeros((features.n_samples, n), dtype=np.float32)
    for chunk in chunks(features.n_samples, sample.shape[1]):
        components[chunk, : axes.shape[1]] = features.joined(weights, chunk) @ axes
    return components
