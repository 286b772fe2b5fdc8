"""The pool step: unlabelled samples pull each prototype towards its cluster.

It is soft k-means, anchored at the prototypes that attributes and shots give. It runs twice: the
first pass only measures how far the classes' sizes spread.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from anyshot.methods.zeroshot.auto.gaussians import Metric, Moments
from anyshot.methods.zeroshot.auto.prototypes import Hyperparameters, Prototypes
from anyshot.methods.zeroshot.auto.sizes import Sizes
from anyshot.methods.zeroshot.calibration import FLOOR, allowing, temperature
from anyshot.methods.zeroshot.compatibility import Affine, Compatibility
from anyshot.methods.zeroshot.supervision import AttributeSupervision
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.softmax import softmax

FIRST_ROUNDS, ROUNDS = 4, 6
"""Few, because clusters that run on drift from the classes to whatever else the samples share."""
ANCHOR = 4.0
"""A prototype holds this much harder against the pool, whose classes are guesses, than shots."""
KEPT, ADDED = 0.3, 0.35
"""The weights of the closed form's scores and of the clusters'."""
MOST_STRETCH = 2.0
TEMPERATURE_ROWS = 1_000


@dataclass(frozen=True)
class Pull:
    """What the pool adds to a closed form, be that fitted on all the shots or on some."""

    pool: Moments
    settings: Hyperparameters
    active: BoolArray
    factor: float = 1.0

    def apply(self, model: Prototypes) -> Compatibility:
        scorer = model.scorer(self.settings)
        term = self.term(model, scorer, self.metric(model, with_pool=True), self.settings.lean / 2)
        return replace(scorer, pool=term).scaled(self.factor)

    def metric(self, model: Prototypes, *, with_pool: bool) -> Metric:
        own, added = model.moments.freedom, self.pool.freedom * with_pool
        freedom = max(own + added, 1)
        within = model.moments.within * (own / freedom) + self.pool.within * (added / freedom)
        # The fewer the samples for each dimension, the less the covariance's shape is believed.
        return Metric(within, model.variance * (0.01 + min(3, 0.3 * len(within) / freedom)))

    def term(
        self, model: Prototypes, scorer: Compatibility, metric: Metric, lean: FloatArray | float = 0
    ) -> Affine:
        """What to add to the closed form's scores."""
        anchor, shots = ANCHOR * self.settings.anchor, model.moments
        sums = anchor * model.predicted + shots.sums + self.pool.sums
        prototypes = sums / (anchor + shots.counts + self.pool.counts)[:, None]
        # Classes are compared by their directions from the middle of those in the pool, since a
        # prototype near that middle would otherwise gather every sample that is like nothing.
        presence = np.sqrt(self.pool.counts + 1) * self.active
        centre = presence @ prototypes / presence.sum()
        clusters = metric.gaussians(prototypes - centre)
        lengths = np.sqrt(np.maximum(-clusters.bias, 1e-12))
        usual = shots.counts @ lengths / max(shots.counts.sum(), 1)
        scales = (usual / lengths).clip(1 / MOST_STRETCH, MOST_STRETCH)
        directions = clusters.matrix * scales
        added = Affine(directions, clusters.bias * scales**2 - centre @ directions)
        added *= ADDED * self.settings.factor
        doubt = model.doubt(self.settings.anchor) * self.active
        # A pool with few samples of the classes that need them changes little.
        trust = min(1, 2 * float(doubt @ self.pool.counts / doubt.sum()) / anchor)
        change = added + scorer.total * (KEPT - 1)
        return Affine(change.matrix, change.bias + lean) * trust


def pull(
    model: Prototypes,
    settings: Hyperparameters,
    pool: FloatArray,
    supervision: AttributeSupervision,
    seed: int,
    report: Callable[[int, int], None],
) -> Pull:
    """Cluster `pool`. A class with shots and no attributes takes part, to keep its own samples."""
    active = supervision.described | (supervision.counts > 0)
    # The pool may hold any mix of the classes that have shots and those with none, or next to none.
    new = supervision.maturity < 0.5
    sizes = Sizes.unknown([active & new, active & ~new])
    scorer, squares = model.scorer(settings), pool.T @ pool
    # Classes run down and samples across, since sums over a short last axis are slow.
    first = scorer.total.matrix.T @ pool.T + (scorer.total.bias + allowing(active))[:, None]

    # Most rounds skip the classes whose shots outweigh their part of the pool, which hardly move.
    shares = softmax(first, axis=0, floor=FLOOR)
    moving, every = np.flatnonzero(shares.sum(axis=1) > supervision.counts / 2), slice(None)
    counts, sums, scores = shares.sum(axis=1), shares @ pool, first.copy()

    def gathered(shares: FloatArray, classes: IntArray | slice) -> Pull:
        counts[classes], sums[classes] = shares[classes].sum(axis=1), shares[classes] @ pool
        return Pull(Moments(counts.copy(), sums.copy(), squares), settings, active)

    def assigned(shares: FloatArray, classes: IntArray | slice) -> FloatArray:
        term = pulled.term(model, scorer, metric)
        scores[classes] = (
            term.matrix.T[classes] @ pool.T + term.bias[classes, None] + first[classes]
        )
        return softmax(scores + sizes.log_priors(shares), axis=0, floor=FLOOR)

    pulled = gathered(shares, moving[:0])
    metric = pulled.metric(model, with_pool=False)
    shares = assigned(shares, every)
    for done in range(1, FIRST_ROUNDS):
        report(done, FIRST_ROUNDS + ROUNDS)
        pulled = gathered(shares, moving)
        shares = assigned(shares, moving)
    sizes = sizes.measured(shares)

    shares = softmax(first + sizes.log_priors(shares), axis=0, floor=FLOOR)
    for done in range(1, ROUNDS):
        report(FIRST_ROUNDS + done, FIRST_ROUNDS + ROUNDS)
        last = done == ROUNDS - 1
        classes = every if last else moving
        shares = sizes.evened(shares)
        pulled = gathered(shares, classes)
        if last:
            metric = pulled.metric(model, with_pool=True)
        shares = assigned(shares, classes)
    pulled = gathered(sizes.evened(shares), every)

    # Clusters are sharp even where they took the wrong class. The closed form knows how often it
    # errs on held-out classes, so labels drawn from it set the temperature.
    rows = slice(None, None, -(-len(pool) // TEMPERATURE_ROWS))
    noise = np.random.default_rng(seed).gumbel(size=first[:, rows].shape)
    drawn = (first[:, rows] + noise).argmax(axis=0)
    final = pulled.apply(model).scores(pool[rows])
    return replace(pulled, factor=temperature(final, drawn, active))
