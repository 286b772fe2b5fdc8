import numpy as np
import pytest

from anyshot.methods.statistics.counts import ClassAudit, count

N, TRIALS = 3000, 300
ALL = np.arange(N)


def population(rate, separation, bias=0):
    rng = np.random.default_rng(0)
    members = rng.random(N) < rate
    evidence = separation * (separation * (members - 0.5) + rng.standard_normal(N))
    return 1 / (1 + np.exp(-evidence - np.log(rate / (1 - rate)) - bias)), members


def audit(probability, members, pool, size, rng):
    rows = rng.choice(pool, size, replace=False)
    own = probability[pool]
    return ClassAudit(pool, own, own > 0.5, rows, members[rows], pool[:0])


def figures(probability, members, draws, parts=None):
    """(3, TRIALS, n_parts) from audits of so many of these rows each."""
    rng, parts = np.random.default_rng(1), np.zeros(N, dtype=int) if parts is None else parts
    given = probability > 0.5, np.ones(N, dtype=bool), parts, parts.max() + 1
    audits = ([audit(probability, members, *each, rng) for each in draws] for _ in range(TRIALS))
    return np.stack([count(each, *given) for each in audits], axis=1)


@pytest.mark.parametrize("rate", [0.004, 0.02, 0.4])
@pytest.mark.parametrize(("separation", "bias"), [(0, 0), (3, 0), (3, 3), (3, -4)])
def test_intervals_hold_the_count_of_each_part(rate, separation, bias):
    probability, members = population(rate, separation, bias)
    parts = np.searchsorted([40, 400], np.arange(N))
    truth = np.bincount(parts, members)
    _, low, high = figures(probability, members, [(ALL, 200)], parts)
    assert np.mean((low <= truth) & (truth <= high), axis=0).min() >= 0.92


def test_good_predictions_narrow_the_interval_and_their_bias_is_removed():
    probability, members = population(0.3, 3, bias=2)
    good, blind = (figures(p, members, [(ALL, 300)]) for p in (probability, np.zeros(N)))
    assert (probability > 0.5).sum() > 1.2 * members.sum()
    assert good[0].mean() == pytest.approx(members.sum(), rel=0.01)
    assert (good[2] - good[1]).sum() < 0.6 * (blind[2] - blind[1]).sum()


def test_two_audits_are_better_than_one():
    probability, members = population(0.3, 2)
    one, both = (figures(probability, members, [(ALL, 150)] * n) for n in (1, 2))
    assert np.mean((both[1] <= members.sum()) & (members.sum() <= both[2])) >= 0.93
    assert (both[2] - both[1]).sum() < 0.75 * (one[2] - one[1]).sum()


@pytest.mark.parametrize(
    "later",
    [[(ALL[2000:], 100)], [(ALL[2000:], 8)], [(ALL, 60)], [(ALL[2000:], 30), (ALL, 60)]],
    ids=["in proportion", "too few", "from all", "both"],
)
def test_intervals_hold_when_later_samples_are_predicted_worse(later):
    probability, members = population(0.2, 3)
    probability[2000:] *= 0.3
    estimate, low, high = figures(probability, members, [(ALL[:2000], 200), *later])
    assert np.mean((low <= members.sum()) & (members.sum() <= high)) >= 0.93
    assert estimate.mean() == pytest.approx(members.sum(), rel=0.03)


def test_a_part_is_exact_if_all_is_answered_and_open_if_nothing_is():
    members, parts = np.array([1, 0, 1, 1, 0]) > 0, np.array([0, 0, 0, 1, 1])
    rows, none = np.arange(5), np.zeros(5, dtype=bool)
    found = ClassAudit(rows, np.full(5, 0.5), none, rows[:3], members[:3], rows[:0])
    assert count([found], members, parts > 0, parts, 2).T.tolist() == [[2, 2, 2], [1, 0, 2]]
