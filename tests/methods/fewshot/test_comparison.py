from itertools import combinations

import numpy as np
import pytest
from scipy.stats import entropy

from anyshot.methods.contracts import Supervision, confidence
from anyshot.methods.fewshot import Features, build_method
from anyshot.methods.fewshot.diagnostics.comparison import (
    cluster_classes,
    cluster_learners,
    compare_learners,
    influence,
)


def paper(features, supervision):
    return build_method("paper", features).fit(supervision)


def test_cooperation_and_diversity_follow_their_definitions(four_blobs):
    fit = paper(four_blobs.features, four_blobs.supervision())
    each = [fit.learner_distributions(k)[12:].astype(float).clip(1e-8) for k in range(3)]
    sure = [set(np.flatnonzero(confidence(p) > 0.2)) for p in each]
    divergences = [entropy(p, q, axis=1) + entropy(q, p, axis=1) for p, q in combinations(each, 2)]
    jaccard = [len(a & b) / len(a | b) for a, b in combinations(sure, 2)]
    comparison = compare_learners(fit)
    assert comparison.cooperation(np.arange(3)) == pytest.approx(np.mean(divergences) / 2, rel=1e-4)
    assert comparison.diversity(np.arange(3)) == pytest.approx(np.mean(jaccard))


def test_learners_that_agree_share_a_cluster(four_blobs):
    fit = paper(four_blobs.features, four_blobs.supervision())
    assert cluster_learners(compare_learners(fit), 2).tolist() == [0, 0, 0, 1]
    assert cluster_learners(compare_learners(fit)).tolist() == [0, 1, 2, 3]


def test_classes_cluster_by_their_shots_or_else_by_their_names():
    features = Features([np.array([[1, 0.1], [-1, 0.1], [1, -0.1], [-1, -0.1]])])
    shown = paper(features, Supervision(np.arange(4), 4, np.ones(1)))
    named = paper(features, Supervision(np.full(4, -1), 4, np.ones(1)))
    names = np.array([[1, 0], [1, 0.1], [0, 1], [0.1, 1]])
    assert cluster_classes(features, shown, n_clusters=2).tolist() == [0, 1, 0, 1]
    assert cluster_classes(features, named, names, n_clusters=2).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("weight", [1, 0])
def test_influence_is_confidence_with_the_learner_minus_without(four_blobs, weight):
    on, off, now = (
        paper(four_blobs.features, four_blobs.supervision(weights=(1, 0, 1, w)))
        for w in (1, 0, weight)
    )
    expected = confidence(on.distributions()) - confidence(off.distributions())
    change, switched = influence(now, 3)
    np.testing.assert_allclose(change, expected, atol=1e-5)
    np.testing.assert_array_equal(switched, (off if weight else on).distributions().argmax(axis=1))
