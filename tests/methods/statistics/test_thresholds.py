import numpy as np
import pytest
from scipy import stats

from anyshot.methods.statistics.thresholds import Evidence, fewest_answers, p_value

N, TRIALS = 20_000, 150


def population(chance_right, seed=0):
    """Two classes' distributions, and true classes that `chance_right(probability)` decides."""
    rng = np.random.default_rng(seed)
    probability, predicted = rng.uniform(0.5, 1, N), rng.integers(0, 2, N)
    right = rng.random(N) < chance_right(probability)
    distributions = np.where(np.eye(2)[predicted], probability[:, None], 1 - probability[:, None])
    return distributions, np.where(right, predicted, 1 - predicted)


def evidence(distributions, truth, rows, groups=None, states=1):
    pool = distributions[:2000]
    groups = np.arange(len(rows)) if groups is None else groups
    return Evidence.of(
        distributions[rows], truth[rows], groups, pool.argmax(axis=1), pool.max(axis=1), N, states
    )


def audits(size=300):
    rng = np.random.default_rng(1)
    return (rng.choice(N, size, replace=False) for _ in range(TRIALS))


def test_the_p_value_is_the_binomial_or_hypergeometric_tail():
    right, of = np.arange(2001.0), np.full(2001, 2000.0)
    in_long_run = stats.binom.sf(right - 1, 2000, 0.8)
    assert p_value(right, of, 0 * of, 0.8) == pytest.approx(in_long_run)
    in_batch = stats.hypergeom.cdf(of - right, 2500, of - right + 101, 2000)
    close = (in_long_run < 0.05) & (right < 1800)
    assert p_value(right, of, of / 4, 0.8)[close] == pytest.approx(in_batch[close])
    assert fewest_answers(0.95, 0.05) == 59


@pytest.mark.parametrize(
    ("chance_right", "least_share"),
    [
        (lambda p: 1 - (2 - 2 * p) ** 3 / 2, 0.6),
        (lambda p: np.full_like(p, 0.89), 0),
        (lambda p: np.where(p > 0.97, 0.2, 0.94), 0),
    ],
    ids=["well ranked", "just short everywhere", "surest are wrong"],
)
def test_a_promised_precision_seldom_fails(chance_right, least_share):
    distributions, truth = population(chance_right)
    predicted, probability = distributions.argmax(axis=1), distributions.max(axis=1)
    failures, shares = 0, []
    for rows in audits():
        thresholds, share = evidence(distributions, truth, rows).for_precision(0.9)
        kept = probability >= thresholds[predicted]
        failures += kept.any() and (predicted == truth)[kept].mean() < 0.9
        shares.append(share)
        assert share == pytest.approx(kept.mean(), abs=0.04)
    assert failures <= 0.05 * TRIALS
    assert np.mean(shares) >= least_share


def test_a_weak_class_gets_no_labels_when_each_class_must_be_precise():
    distributions, truth = population(np.ones_like)
    weak = (distributions.argmax(axis=1) == 1) & (np.arange(N) % 8 == 0)
    found = evidence(distributions, np.where(weak, -2, truth), np.arange(1000))
    assert found.for_precision(0.9)[1] == 1
    thresholds, share = found.for_precision(0.9, per_class=True)
    assert (thresholds.tolist(), share) == ([0, np.inf], pytest.approx(0.5, abs=0.03))


def test_choosing_the_best_of_many_states_does_not_break_the_promise():
    states = [population(lambda p: np.full_like(p, 0.89), seed) for seed in range(40)]
    right = np.array([distributions.argmax(axis=1) == truth for distributions, truth in states])
    promises = np.zeros(2)
    for rows in audits():
        best = states[right[:, rows].sum(axis=1).argmax()]
        promises += [evidence(*best, rows, states=k).for_precision(0.9)[1] > 0 for k in (1, 40)]
    assert promises[1] <= 0.05 * TRIALS < promises[0]


def test_answers_from_a_few_groups_assure_nothing():
    distributions, truth = population(np.ones_like)
    rows = np.arange(300)
    shares = [evidence(distributions, truth, rows, rows % n).for_precision(0.9)[1] for n in (9, 60)]
    assert shares == [0, 1]


def test_a_promised_recall_seldom_fails_and_is_not_timid():
    distributions, truth = population(lambda p: p)
    members = distributions[truth == 1, 1]
    thresholds = [evidence(distributions, truth, rows).for_recall(1, 0.9) for rows in audits()]
    recalls = (members >= np.array(thresholds)[:, None]).mean(axis=1)
    assert (recalls < 0.9).mean() <= 0.06
    assert recalls.mean() < 0.96
    assert evidence(distributions, truth, np.arange(40)).for_recall(1, 0.9) is None
