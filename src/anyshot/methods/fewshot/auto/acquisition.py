"""Which samples to ask about, and which shots could go."""

import numpy as np

from anyshot.methods.contracts import confidence
from anyshot.methods.fewshot.auto.ensemble import Ensemble
from anyshot.methods.fewshot.auto.gaussian_process import NOISE
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.features import at_most

SURVEYED = 16_384
"""The most samples that suggestions are chosen from; each new shot draws others."""
SHORTLIST = 1_024
EVENNESS = 0.6
"""Where classes are scattered, a sample's doubt is divided by this power of its class's size."""
RARE = 0.01
"""A class with less than this share of the pool gains little more from that."""
REDUNDANT = 0.97
"""The cosine with an earlier shot of its class from which a shot adds nothing."""


def choose(ensemble: Ensemble, rows: IntArray, n: int) -> IntArray:
    """The `n` of `rows` whose labels would help most, or all of them, the best first."""
    n, lesson = min(n, len(rows)), ensemble.lesson
    if not n:
        return rows[:0]
    seed = lesson.seed + len(lesson.shots)
    rows = at_most(rows, max(SURVEYED, n), seed)
    doubt = np.ones(len(rows), dtype=np.float32)
    if ensemble.classifier.known.sum() > 1:
        doubt = _doubt(ensemble, rows)
    listed, stakes = shortlist(doubt, SHORTLIST, seed)
    covariance = ensemble.process.covariance(ensemble.rows(rows[listed]).vectors)
    picks = listed[most_informative(covariance, stakes, min(n, SHORTLIST // 2))]
    doubt[picks] = -1
    return rows[np.append(picks, np.argsort(-doubt, kind="stable")[: n - len(picks)])]


def _doubt(ensemble: Ensemble, rows: IntArray) -> FloatArray:
    distributions = ensemble.map(ensemble.classifier.distributions, rows)
    doubt = 1 + 1e-6 - confidence(distributions)
    if ensemble.scatter:
        reach = ensemble.process.reach
        nearness = ensemble.map(lambda vectors, _: reach(vectors).max(axis=1, initial=0), rows)
        doubt += ensemble.scatter * np.square(1 - nearness)
        # A class such as "other" could take every question, and leave a rare one with none.
        classes = distributions.argmax(axis=1)
        sizes = np.bincount(classes) + RARE * len(rows)
        doubt *= (sizes.min() / sizes[classes]) ** (EVENNESS * ensemble.scatter)
    return doubt


def shortlist(doubt: FloatArray, n: int, seed: int) -> tuple[IntArray, FloatArray]:
    """`n` positions drawn in proportion to `doubt`, and the doubt that each stands for.

    This is priority sampling (Duffield, Lund and Thorup 2007), so sums stay unbiased.
    """
    if len(doubt) <= n:
        return np.arange(len(doubt)), doubt
    priority = doubt / (1 - np.random.default_rng(seed).random(len(doubt)))
    order = np.argsort(-priority, kind="stable")
    return order[:n], doubt[order[:n]].clip(float(priority[order[n]]))


def most_informative(covariance: FloatArray, stakes: FloatArray, n: int) -> IntArray:
    """Greedily, the `n` samples whose labels remove most variance, weighted by `stakes`.

    The variance does not depend on what the labels turn out to be, so each pick allows for those
    before it, through one more row of a Cholesky factor.
    """
    gains = stakes @ np.square(covariance)
    variances = covariance.diagonal() + np.float32(NOISE)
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
        variances = (variances - row * row).clip(NOISE)
        factor[turn] = row
    return picks


def redundant(vectors: FloatArray, labels: IntArray) -> IntArray:
    """The positions of shots that all but repeat an earlier one of their class, which stays."""
    repeats = np.zeros(len(labels), dtype=bool)
    close = np.tril(vectors @ vectors.T > REDUNDANT, -1) & (labels[:, None] == labels)
    for position in np.flatnonzero(close.any(axis=1)):
        repeats[position] = (close[position] & ~repeats).any()
    return np.flatnonzero(repeats)
