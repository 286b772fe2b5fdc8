"""How many members are left, from samples that were drawn at random.

The interval is a confidence sequence for sampling without replacement (Waudby-Smith and Ramdas
2020): it keeps each count that is at least 5% as likely as the mean over a fixed prior. So it holds
however often a user looks at it, draws more, or searches on between draws.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from anyshot.methods.statistics.intervals import LEVEL


@dataclass(frozen=True)
class Draw:
    """One simple random sample of what was unanswered at the time."""

    population: int
    answered: int
    hits: int
    found_since: int
    """The members of the population that are known by now, the hits included."""


@dataclass(frozen=True)
class Remaining:
    estimate: int
    """The likeliest number."""
    low: int
    high: int
    sampled: int
    """The random answers that it rests on."""


def remaining(draws: Sequence[Draw], unanswered: int) -> Remaining:
    """The members among the `unanswered` samples, which are in every draw's population.

    Each population must be part of the one before.
    """
    from scipy.special import gammaln, logsumexp

    log_factorials = gammaln(np.arange(1, draws[0].population + 2))
    counts = np.arange(unanswered + 1)
    log_likelihood = np.zeros(len(counts))
    for draw in draws:
        members = counts + draw.found_since
        others = draw.population - members
        for size, taken in (members, draw.hits), (others, draw.answered - draw.hits):
            log_likelihood += log_factorials[size] - log_factorials[size - taken]
    # Each order of magnitude is as likely as the next. The prior sets the width, not the coverage.
    total = np.sum(1 / np.arange(1, draws[0].population + 2))
    prior = 1 / (1 + counts + draws[0].found_since) / total
    kept = counts[log_likelihood >= logsumexp(log_likelihood, b=prior) + np.log(1 - LEVEL)]
    sampled = sum(draw.answered for draw in draws)
    return Remaining(int(log_likelihood.argmax()), int(kept[0]), int(kept[-1]), sampled)
