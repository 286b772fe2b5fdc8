"""Which samples to ask about next: an upper confidence bound (Srinivas et al. 2010).

A Gaussian process regresses the answers, 1 for yes and 0 for no, on the weighted learners. Samples
rank by its mean plus some of its standard deviation, which is large where nothing was asked yet.
That share grows as the yeses dry up, so a second kind of the class is looked for once the first
is exhausted.
"""

from collections.abc import Sequence

import numpy as np

from anyshot.methods.fewshot.auto.gaussian_process import GaussianProcess
from anyshot.methods.fewshot.auto.learner_weights import likelihood_weights
from anyshot.numerics import sets
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.features import Features, at_most, chunks

GAMMA = 1.6
NOISE = 0.15
PRIOR_SLOPE = 0.02
"""What a standard deviation of the prior adds to the mean, before any answer."""
PRIOR_SLOPE_VARIANCE = 0.0005
CONTRAST = 0.6
"""The share of the other classes' mean score that is taken off a prior's."""
EXPLORATION = (0.2, 2.0)
"""Standard deviations that are added to the mean: usually, and after `RECENT` noes in a row."""
RECENT = 24
MOST_ANSWERS = 256
"""The process learns from at most this many yeses, and as many noes."""
SHORTLIST = 1_500
"""In a large pool it ranks this many of the likeliest candidates, and as many at random."""


def contrast(scores: FloatArray, number: int) -> FloatArray:
    """One column of a prior's scores, set against the other classes that it was taught."""
    others = ~np.isnan(scores[0])
    others[number] = False
    return scores[:, number] - CONTRAST * (scores.mean(axis=1, where=others) if others.any() else 0)


def standard_prior(scores: Sequence[FloatArray]) -> FloatArray | None:
    """The mean of (n_samples,) scores on any scales, standardised. None if all are flat."""
    telling = [(each - each.mean()) / each.std() for each in scores if each.std() > 0]
    if len(telling) > 1:
        return standard_prior([np.mean(telling, axis=0)])
    return telling[0].astype(np.float32) if telling else None


def rank(
    features: Features,
    weights: FloatArray,
    prior: FloatArray,
    answered: IntArray,
    yes: BoolArray,
    candidates: IntArray,
    n: int,
    seed: int = 0,
) -> IntArray:
    """The best `n` candidates to ask about, in order.

    `weights` are the user's, for each feature learner. `prior` is a `standard_prior`, or zeros.
    `answered` are rows in the order that they were asked in, and `yes` are their answers.
    """
    if not len(answered):
        return _best(candidates, prior[candidates], n)
    dryness = (np.count_nonzero(~yes[-RECENT:]) / RECENT) ** RECENT
    exploration = np.interp(dryness, (0, 1), EXPLORATION)
    answered, yes = _most_telling(features, answered, yes, seed)
    weights = _learner_weights(features, weights, answered, yes)
    known = features.joined(weights, answered)
    process = GaussianProcess.fit(known, yes.astype(np.intp), seed, GAMMA, NOISE)

    # The prior's slope is estimated with the process (Rasmussen and Williams 2006, Eq. 2.41).
    targets, solved = yes.astype(np.float32), process.coefficients(prior[answered])
    slope = (PRIOR_SLOPE + PRIOR_SLOPE_VARIANCE * (solved @ targets)) / (
        1 + PRIOR_SLOPE_VARIANCE * (solved @ prior[answered])
    )
    alpha = process.coefficients(targets) - slope * solved

    size = max(n, SHORTLIST)
    if len(candidates) > 2 * size:
        # The kernel's linear term screens every sample in one pass over the features.
        direction = alpha @ features.scaled(features.shares(weights), answered)
        linear = features.matrix @ (direction * np.float32(GAMMA * np.exp(-GAMMA))) + slope * prior
        likeliest = _best(candidates, linear[candidates], size)
        candidates = sets.union(likeliest, at_most(candidates, size, seed + len(answered)))

    bounds = slope * prior[candidates]
    for chunk in chunks(len(candidates), known.shape[1]):
        similarities = process.similarities(features.joined(weights, candidates[chunk]))
        variances = 1 - np.square(process.whitened(similarities)).sum(axis=1)
        bounds[chunk] += similarities @ alpha + exploration * np.sqrt(variances.clip(0))
    return _best(candidates, bounds, n)


def _most_telling(
    features: Features, answered: IntArray, yes: BoolArray, seed: int
) -> tuple[IntArray, BoolArray]:
    """A sample of the yeses, and the latest noes with those that are most like the yeses."""
    members, others = at_most(answered[yes], MOST_ANSWERS, seed), answered[~yes]
    if len(others) > MOST_ANSWERS:
        earlier, latest = np.split(others, [-MOST_ANSWERS // 2])
        centre = features.matrix[members].sum(axis=0)
        parts = chunks(len(earlier), len(centre))
        likeness = np.concatenate([features.matrix[earlier[part]] @ centre for part in parts])
        others = np.append(_best(earlier, likeness, MOST_ANSWERS // 2), latest)
    return np.append(members, others), np.arange(len(members) + len(others)) < len(members)


def _learner_weights(
    features: Features, weights: FloatArray, answered: IntArray, yes: BoolArray
) -> FloatArray:
    shares, vectors = features.shares(weights), features.matrix[answered]
    on = np.flatnonzero(shares)
    grams = np.array([(part := vectors[:, features.slices[k]]) @ part.T for k in on])
    shares[on] *= likelihood_weights(grams, np.stack([yes, ~yes], axis=1, dtype=np.float32))
    return shares


def _best(rows: IntArray, scores: FloatArray, n: int) -> IntArray:
    """The `n` rows with the highest scores, the highest first."""
    top = np.argpartition(-scores, n)[:n] if n < len(rows) else np.arange(len(rows))
    return rows[top[np.lexsort((top, -scores[top]))]]
