import numpy as np
import pytest
from scipy.stats import hypergeom

from anyshot.methods.find.remaining import Draw, remaining


def test_the_interval_holds_the_counts_that_are_likely_enough():
    draws = [Draw(300, 40, 5, 17), Draw(220, 30, 1, 2)]
    counts = np.arange(181)
    likelihood = hypergeom.pmf(5, 300, counts + 17, 40) * hypergeom.pmf(1, 220, counts + 2, 30)
    prior = 1 / np.arange(1, 302) / np.sum(1 / np.arange(1, 302))
    kept = counts[likelihood >= 0.05 * (prior[counts + 17] @ likelihood)]
    left = remaining(draws, 180)
    assert (left.estimate, left.low, left.high) == (likelihood.argmax(), kept[0], kept[-1])
    assert left.sampled == 70


def test_a_whole_population_leaves_none():
    left = remaining([Draw(20, 20, 3, 3)], 0)
    assert (left.estimate, left.low, left.high) == (0, 0, 0)


@pytest.mark.parametrize("members", [2, 15, 80])
def test_it_holds_at_every_look_of_a_user_who_goes_on_searching(members):
    random, ever_wrong = np.random.default_rng(members), 0
    for _ in range(150):
        population, left, taken, wrong = 600, members, [], False
        for _ in range(6):
            hits = random.hypergeometric(left, population - left, 40)
            taken.append((population, hits, left))
            finds = random.binomial(left - hits, 0.1)
            population, left = population - 40 - finds - 10, left - hits - finds
            draws = [Draw(size, 40, k, before - left) for size, k, before in taken]
            interval = remaining(draws, population)
            wrong |= not interval.low <= left <= interval.high
        ever_wrong += wrong
    assert ever_wrong <= 0.05 * 150
