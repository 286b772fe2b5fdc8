import numpy as np
import pytest

from anyshot.methods.statistics.counts import combined, estimate, within

N, TRIALS = 3000, 300


def population(rate, separation, bias=0):
    rng = np.random.default_rng(0)
    members = rng.random(N) < rate
    evidence = separation * (separation * (members - 0.5) + rng.standard_normal(N))
    return 1 / (1 + np.exp(-evidence - np.log(rate / (1 - rate)) - bias)), members


def estimates(probability, members, size, parts, seed=1):
    rng = np.random.default_rng(seed)
    for _ in range(TRIALS):
        rows = rng.choice(N, size, replace=False)
        yield estimate(probability, probability > 0.5, parts, parts.max() + 1, rows, members[rows])


@pytest.mark.parametrize("rate", [0.004, 0.02, 0.4])
@pytest.mark.parametrize(("separation", "bias"), [(0, 0), (3, 0), (3, 3), (3, -4)])
def test_intervals_hold_the_count_of_each_part(rate, separation, bias):
    probability, members = population(rate, separation, bias)
    parts = np.searchsorted([40, 400], np.arange(N))
    truth = np.bincount(parts, members)
    held = [
        (e.low <= truth) & (truth <= e.high) for e in estimates(probability, members, 200, parts)
    ]
    assert np.mean(held, axis=0).min() >= 0.92


def test_good_predictions_narrow_the_interval_and_their_bias_is_removed():
    whole = np.zeros(N, dtype=int)
    probability, members = population(0.3, 3, bias=2)
    good, blind = (list(estimates(p, members, 300, whole)) for p in (probability, np.zeros(N)))
    assert (probability > 0.5).sum() > 1.2 * members.sum()
    assert np.mean([e.count for e in good]) == pytest.approx(members.sum(), rel=0.01)
    assert sum(e.high - e.low for e in good) < 0.6 * sum(e.high - e.low for e in blind)


def test_two_audits_are_better_than_one():
    given = *population(0.3, 2), 150, np.zeros(N, dtype=int)
    pairs = list(zip(estimates(*given, seed=1), estimates(*given, seed=2), strict=True))
    both = [combined(pair, [1, 1]) for pair in pairs]
    assert np.mean([e.low <= given[1].sum() <= e.high for e in both]) >= 0.93
    assert sum(e.high - e.low for e in both) < 0.75 * sum(e.high - e.low for e, _ in pairs)


def test_a_part_is_exact_if_all_is_answered_and_open_if_nothing_is():
    members, parts = np.array([True, False, True]), np.array([0, 0, 0, 1, 1])
    found = estimate(np.full(5, 0.5), np.zeros(5, dtype=bool), parts, 2, np.arange(3), members)
    figures = within(combined([found], [1]), np.array([2, 0]), np.array([0, 2]))
    assert figures.T.tolist() == [[2, 2, 2], [1, 0, 2]]
