import numpy as np
import pytest

from anyshot.methods.statistics.set_thresholds import OVERFLOW, SetEvidence

N, TRIALS = 4000, 120


def population(chance_wrong):
    """Lists of one label, or for a tenth of the samples eight. A list is wrong as a whole."""
    rng = np.random.default_rng(0)
    long = rng.random(N) < 0.1
    chosen = np.arange(8) < np.where(long, 8, 1)[:, None]
    probabilities = rng.uniform(0.5, 1, (N, 1)) * chosen
    right = rng.random(N) >= chance_wrong(probabilities[:, 0], long)
    return probabilities, chosen, chosen & right[:, None]


def evidence(probabilities, chosen, true, rows):
    pool = *np.nonzero(chosen), probabilities[chosen]
    own = probabilities[rows], chosen[rows], true[rows], np.arange(len(rows))
    return SetEvidence.of_sets(*own, pool, len(chosen), len(chosen) - len(rows))


@pytest.mark.parametrize(
    ("chance_wrong", "least_share"),
    [
        (lambda p, long: 0.25 * long, 0),
        (lambda p, long: np.full_like(p, 0.115), 0),
        (lambda p, long: 0.7 * (p < 0.6), 0.6),
    ],
    ids=["long lists fail together", "just short everywhere", "well ranked"],
)
def test_a_promised_precision_seldom_fails_though_labels_share_a_fate(chance_wrong, least_share):
    probabilities, chosen, true = population(chance_wrong)
    rng, failures, shares = np.random.default_rng(1), 0, []
    assert true[chosen].mean() < 0.9
    for _ in range(TRIALS):
        rows = rng.choice(N, 400, replace=False)
        thresholds, share = evidence(probabilities, chosen, true, rows).for_precision(0.9)
        kept = chosen & (probabilities >= thresholds)
        assert share == pytest.approx(kept.sum() / chosen.sum())
        kept[rows] = False
        failures += kept.any() and true[kept].mean() < 0.9
        shares.append(share)
    assert failures <= 0.05 * TRIALS
    assert np.mean(shares) >= least_share


def test_the_most_labels_a_sample_leaves_out_only_the_overflow():
    rng = np.random.default_rng(0)
    probabilities = rng.random((N, 30))
    chosen = probabilities > np.where(np.arange(N) < 1, 0.5, 0.93)[:, None]
    found = evidence(probabilities, chosen, chosen, np.arange(50))
    for threshold, most in zip(found.steps[-1], found.most, strict=True):
        lengths = (chosen & (probabilities >= threshold)).sum(axis=1)
        beyond, beyond_one_less = ((lengths - m).clip(0).sum() for m in (most, most - 1))
        assert beyond <= OVERFLOW * lengths.sum() < beyond_one_less
