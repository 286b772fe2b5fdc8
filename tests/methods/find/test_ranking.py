import numpy as np
import pytest

from anyshot.methods.find import ranking
from anyshot.numerics.features import Features


def ask(features, truth, asked, n, prior=None):
    prior = np.zeros(len(truth), np.float32) if prior is None else prior
    candidates = np.setdiff1d(np.arange(len(truth)), asked)
    weights = np.ones(features.n_learners)
    return ranking.rank(features, weights, prior, asked, truth[asked], candidates, n)


def clusters(n, rare=(), seed=0):
    """Six common clusters, after a cluster of each of the `rare` sizes."""
    random = np.random.default_rng(seed)
    kinds = np.append(np.repeat(np.arange(len(rare)), rare), len(rare) + np.arange(n) % 6)
    centres = random.normal(size=(kinds.max() + 1, 48))
    return Features([centres[kinds] + random.normal(0, 0.6, (len(kinds), 48))]), kinds


def test_the_order_is_that_of_the_closed_form():
    random = np.random.default_rng(0)
    features, truth = Features([random.normal(size=(60, 8))]), np.arange(60) % 3 == 0
    prior, asked = ranking.standard_prior([truth + random.normal(size=60)]), np.arange(12)
    kernel = np.exp(ranking.GAMMA * (features.matrix @ features.matrix.T - 1)).astype(float)
    noise = ranking.NOISE * np.eye(12)
    sloped = kernel + ranking.PRIOR_SLOPE_VARIANCE * np.outer(prior, prior)
    mean = ranking.PRIOR_SLOPE * prior
    mean += sloped[:, :12] @ np.linalg.solve(sloped[:12, :12] + noise, (truth - mean)[:12])
    explained = kernel[:, :12] @ np.linalg.solve(kernel[:12, :12] + noise, kernel[:12])
    exploration = np.interp((8 / ranking.RECENT) ** ranking.RECENT, (0, 1), ranking.EXPLORATION)
    bounds = mean + exploration * np.sqrt(1 - explained.diagonal())
    order = ask(features, truth, asked, 48, prior)
    assert bounds[order] == pytest.approx(np.sort(bounds[12:])[::-1], abs=1e-4)


def test_a_second_kind_is_found_only_by_exploring(monkeypatch):
    features, kinds = clusters(1500, rare=(10, 10))

    def found():
        asked = np.array([0])
        while len(asked) < 80:
            asked = np.append(asked, ask(features, kinds < 2, asked, 4))
        return np.bincount(kinds[asked], minlength=2)[:2].tolist()

    assert found() == [10, 10]
    monkeypatch.setattr(ranking, "EXPLORATION", (-2, -2))
    assert found() == [10, 0]


def test_a_large_pool_and_many_answers_lose_no_member(monkeypatch):
    monkeypatch.setattr(ranking, "SHORTLIST", 40)
    monkeypatch.setattr(ranking, "MOST_ANSWERS", 16)
    features, kinds = clusters(2000, rare=(40,))
    asked = np.r_[100:300, :20]
    assert sorted(ask(features, kinds == 0, asked, 20)) == list(range(20, 40))
    assert len({*ask(features, kinds == 0, asked, 5000)}) == 2040 - len(asked)


def test_a_prior_is_contrasted_with_the_classes_that_it_knows():
    scores = np.array([[3, 1, np.nan, 2], [0, 4, np.nan, 0]])
    assert ranking.contrast(scores, 0) == pytest.approx([3, 0] - ranking.CONTRAST * np.r_[1.5, 2])
    assert ranking.contrast(scores[:, :1], 0).tolist() == [3, 0]
    assert ranking.standard_prior([ranking.contrast(scores, 2), np.ones(2)]) is None
