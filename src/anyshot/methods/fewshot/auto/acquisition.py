"""Stage 7: which samples to ask about, and which shots could go."""

from dataclasses import replace

import numpy as np

from anyshot.methods.contracts import confidence
from anyshot.methods.fewshot.auto import constants
from anyshot.methods.fewshot.auto.calibration import link, usual_log_scale
from anyshot.methods.fewshot.auto.pipeline import Posterior
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.features import at_most

SURVEYED = (2_048, 16_384)
"""The bounds on how many samples suggestions are chosen from; each new shot draws others."""
SHORTLIST = 1_024
RARE = 0.01
"""A class with less than this share of the pool gains little more from being rarer."""
REDUNDANT = 0.97
"""The cosine with an earlier shot of its class from which a shot adds nothing."""


def suggest(posterior: Posterior, rows: IntArray, n: int) -> IntArray:
    """The `n` of `rows` whose labels would help most, or all of them, the best first."""
    n, training, process = min(n, len(rows)), posterior.inputs.training, posterior.process
    if not n:
        return rows[:0]
    seed = training.seed + len(training.shots)
    rows = at_most(rows, max(posterior.affordable(*SURVEYED), n), seed)
    doubt = np.ones(len(rows), dtype=np.float32)
    known, sought = posterior.function.known, rows[:0]
    if known.sum() > 1:
        # Calibration makes all samples alike when the shots are hard, so the usual link ranks them.
        usual = link(usual_log_scale(known.sum(), posterior.learners.purity))
        distributions = posterior.map(replace(posterior.function, link=usual).distributions, rows)
        power = posterior.learners.between((constants.RARE_CLASS_POWER, 0))
        found = for_rare_classes(distributions.compress(known, axis=1), training.counts[known], n)
        sought, rows, n = rows[found], np.delete(rows, found), n - len(found)
        doubt = np.delete(uncertainty(distributions, power), found)
    if not n:
        return sought
    listed, stakes = shortlist(doubt, SHORTLIST, seed)
    covariance = process.covariance(posterior.inputs(rows[listed]).vectors)
    best = listed[most_informative(covariance, stakes, min(n, SHORTLIST // 2), process.noise)]
    doubt[best] = -1
    rest = np.argsort(-doubt, kind="stable")[: n - len(best)]
    return np.concatenate([sought, rows[best], rows[rest]])


def for_rare_classes(distributions: FloatArray, counts: IntArray, n: int) -> IntArray:
    """Positions of likely members of the classes that are rare in the pool and among the shots.

    Variance is mostly the common classes', so it would leave a rare one with too few shots to
    tell where its members are. Each gets its part of a batch of `n`, and sure members come last.
    """
    n_classes, picks = len(counts), np.zeros(0, dtype=np.intp)
    if n < n_classes - 1:
        return picks
    predicted = distributions.argmax(axis=1)
    shares = np.bincount(predicted, minlength=n_classes) / len(predicted)
    small = shares < 2 * constants.RARE_SHARE / n_classes
    rare = np.flatnonzero(small & (counts > 0) & (counts < counts.mean()))
    for number in rare[np.argsort(counts[rare], kind="stable")][:n]:
        distance = np.abs(distributions[:, number] - constants.LIKELY_MEMBER)
        distance[picks] = np.inf
        picks = np.append(picks, np.argsort(distance, kind="stable")[: n // (n_classes - 1)])
    return picks


def uncertainty(distributions: FloatArray, power: float) -> FloatArray:
    """How much is at stake at each row: one less its confidence, and more for a rare class."""
    rarity = distributions @ (distributions.mean(axis=0) + RARE) ** -power
    return (1 + 1e-6 - confidence(distributions)) * rarity


def shortlist(doubt: FloatArray, n: int, seed: int) -> tuple[IntArray, FloatArray]:
    """`n` positions drawn in proportion to `doubt`, and the doubt that each stands for.

    This is priority sampling (Duffield, Lund and Thorup 2007), so sums stay unbiased.
    """
    if len(doubt) <= n:
        return np.arange(len(doubt)), doubt
    priority = doubt / (1 - np.random.default_rng(seed).random(len(doubt)))
    order = np.argsort(-priority, kind="stable")
    return order[:n], doubt[order[:n]].clip(float(priority[order[n]]))


def most_informative(covariance: FloatArray, stakes: FloatArray, n: int, noise: float) -> IntArray:
    """Greedily, the `n` samples whose labels remove most variance, weighted by `stakes`.

    The variance does not depend on what the labels turn out to be, so each pick allows for those
    before it, through one more row of a Cholesky factor.
    """
    gains = stakes @ np.square(covariance)
    variances = covariance.diagonal() + np.float32(noise)
    factor = np.zeros((n, len(stakes)), dtype=np.float32)
    picks = np.empty(n, dtype=np.intp)
    for turn in range(n):
        worth = gains / variances
        worth[picks[:turn]] = -np.inf
        pick = picks[turn] = worth.argmax()
        earlier = factor[:turn]
        row = (covariance[pick] - earlier[:, pick] @ earlier) / np.sqrt(variances[pick])
        weighted = stakes * row
        overlap = covariance @ weighted - (earlier @ weighted) @ earlier
        gains += row * (row * (weighted @ row) - 2 * overlap)
        variances = (variances - row * row).clip(noise)
        factor[turn] = row
    return picks


def redundant(vectors: FloatArray, labels: IntArray) -> IntArray:
    """The positions of shots that all but repeat an earlier one of their class, which stays."""
    repeats = np.zeros(len(labels), dtype=bool)
    close = np.tril(vectors @ vectors.T > REDUNDANT, -1) & (labels[:, None] == labels)
    for position in np.flatnonzero(close.any(axis=1)):
        repeats[position] = (close[position] & ~repeats).any()
    return np.flatnonzero(repeats)
