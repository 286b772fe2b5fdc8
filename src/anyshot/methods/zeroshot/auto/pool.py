"""Stage 6, the pool step: unlabelled samples pull each prototype towards its cluster.

It is soft k-means, anchored at the prototypes that attributes and shots give. Arrays over the pool
are (n_classes, n_samples), since sums over a short last axis are slow.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from anyshot.methods.zeroshot.auto import constants, sizes
from anyshot.methods.zeroshot.auto.gaussians import Metric
from anyshot.methods.zeroshot.auto.prototypes import Hyperparameters, Prototypes
from anyshot.methods.zeroshot.calibration import FLOOR, allowing, temperature
from anyshot.methods.zeroshot.compatibility import Affine, Compatibility
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.softmax import softmax

TEMPERATURE_ROWS = 1_000


@dataclass(frozen=True)
class Clusters:
    """Each class's part of the pool. They can move prototypes fitted on any of the shots."""

    counts: FloatArray
    sums: FloatArray
    active: BoolArray
    """(n_classes,) the classes that took part."""
    logit_scale: float = 1.0

    def added_to(self, model: Prototypes, settings: Hyperparameters) -> Compatibility:
        scorer = model.scorer(settings)
        term = self.term(model, settings, scorer)
        return replace(scorer, pool=term).scaled(self.logit_scale)

    def term(self, model: Prototypes, settings: Hyperparameters, scorer: Compatibility) -> Affine:
        """What to add to `scorer`'s scores."""
        anchor, shots = constants.POOL_ANCHOR * settings.anchor, model.moments
        sums = anchor * model.predicted + shots.sums + self.sums
        prototypes = sums / (anchor + shots.counts + self.counts)[:, None]
        clusters = equally_far(prototypes, self.active, model.cluster_metric)
        change = clusters * (constants.CLUSTER_WEIGHT * settings.logit_scale)
        change += scorer.total * (constants.PRIOR_WEIGHT - 1)
        # A pool with few samples of the classes that need them changes little.
        need = model.attribute_shares(settings.anchor) * self.active
        size = float(need @ self.counts / need.sum())
        return change * min(1, size / (constants.FULL_POOL * anchor))


def equally_far(prototypes: FloatArray, active: BoolArray, metric: Metric) -> Affine:
    """Gaussian scores, with every prototype moved to the same distance from their middle.

    A prototype near that middle would otherwise gather every sample that is like no class.
    """
    centre = prototypes[active].mean(axis=0)
    gaussians = metric.gaussians(prototypes - centre)
    lengths = np.sqrt(np.maximum(-gaussians.bias, 1e-12))
    scales = lengths[active].mean() / lengths
    directions = gaussians.matrix * scales
    return Affine(directions, -centre @ directions)


def cluster(
    model: Prototypes,
    settings: Hyperparameters,
    pool: FloatArray,
    groups: list[BoolArray],
    seed: int,
    report: Callable[[int, int], None],
) -> Clusters:
    """Two passes from the same start: the first only measures how even the classes' sizes are."""
    active = np.any(groups, axis=0)
    scorer = model.scorer(settings)
    first = scorer.total.matrix.T @ pool.T + (scorer.total.bias + allowing(active))[:, None]
    scores, memberships = first.copy(), softmax(first, axis=0, floor=FLOOR)
    clusters = Clusters(memberships.sum(axis=1), memberships @ pool, active)
    # For speed, most rounds skip the classes whose shots outweigh their part of the pool.
    moving, every = np.flatnonzero(clusters.counts > model.moments.counts / 2), slice(None)

    def gather(memberships: FloatArray, classes: IntArray | slice) -> None:
        clusters.counts[classes] = memberships[classes].sum(axis=1)
        clusters.sums[classes] = memberships[classes] @ pool

    def assign(scores: FloatArray, memberships: FloatArray) -> FloatArray:
        return softmax(scores + sizes.log_priors(memberships, groups), axis=0, floor=FLOOR)

    def one_round(memberships: FloatArray, classes: IntArray | slice) -> FloatArray:
        gather(memberships, classes)
        term = clusters.term(model, settings, scorer)
        scores[classes] = (
            term.matrix.T[classes] @ pool.T + term.bias[classes, None] + first[classes]
        )
        return assign(scores, memberships)

    total = constants.FIRST_ROUNDS + constants.ROUNDS
    for done in range(constants.FIRST_ROUNDS):
        report(done, total)
        memberships = one_round(memberships, moving if done else every)
    evenness = sizes.measure_evenness(memberships, groups)
    memberships = sizes.evened(assign(first, memberships), groups, evenness)
    for done in range(constants.FIRST_ROUNDS + 1, total):
        report(done, total)
        memberships = one_round(memberships, moving if done < total - 1 else every)
        memberships = sizes.evened(memberships, groups, evenness)
    gather(memberships, every)

    rows = slice(None, None, -(-len(pool) // TEMPERATURE_ROWS))
    final = replace(scorer, pool=clusters.term(model, settings, scorer)).scores(pool[rows])
    return replace(clusters, logit_scale=matching_scale(final, first[:, rows].T, active, seed))


def matching_scale(scores: FloatArray, first: FloatArray, active: BoolArray, seed: int) -> float:
    """Most of the factor that calibrates `scores` on labels drawn from the `first` ones.

    Clusters are sharp even where they took the wrong class, but stage 5 knows how often it errs.
    The whole factor would give them no credit for the errors that they mend.
    """
    drawn = (first + np.random.default_rng(seed).gumbel(size=first.shape)).argmax(axis=1)
    return float(temperature(scores, drawn, active) ** constants.POOL_CAUTION)
