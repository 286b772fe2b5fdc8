import numpy as np
import pytest

from anyshot.methods.statistics.groups import difference, grouped_share
from anyshot.methods.statistics.intervals import share

TRIALS = 300


def test_groups_of_one_give_the_exact_interval():
    assert grouped_share(np.arange(30) < 24, np.arange(30)) == share(24, 30)


def test_groups_without_an_error_count_as_one_sample_each():
    found = grouped_share(np.ones(60, dtype=bool), np.arange(60) // 10)
    assert (found.right, found.of, found.low) == (60, 60, pytest.approx(share(6, 6).low))


@pytest.mark.parametrize(("n_groups", "alike"), [(1, 2), (5, 0.3), (12, 2), (40, 0.3), (40, 50)])
def test_the_interval_holds_when_groups_differ(n_groups, alike):
    rng, held = np.random.default_rng(0), 0
    for _ in range(TRIALS):
        groups = rng.choice(n_groups, 200, p=rng.dirichlet(np.full(n_groups, 2)))
        rates = rng.beta(0.85 * alike, 0.15 * alike, n_groups)
        found = grouped_share(rng.random(200) < rates[groups], groups)
        held += found.low <= 0.85 <= found.high
    assert held / TRIALS >= 0.93


@pytest.mark.parametrize(
    ("gain", "loss", "size"), [(0.01, 0, 1), (0.03, 0, 1), (0.1, 0.06, 1), (0.1, 0.02, 8)]
)
def test_the_paired_interval_holds(gain, loss, size):
    rng, held, groups = np.random.default_rng(0), 0, np.arange(240) // size
    for _ in range(TRIALS):
        fate = rng.random(240)[groups]
        found = difference(fate >= gain, fate < 1 - loss, groups)
        held += found.low <= gain - loss <= found.high
    assert held / TRIALS >= 0.93


def test_pairing_sees_a_gain_that_two_separate_intervals_would_not():
    before, after = np.arange(300) < 240, np.arange(300) < 252
    assert share(240, 300).high > share(252, 300).low
    assert difference(before, after, np.arange(300)).low > 0
