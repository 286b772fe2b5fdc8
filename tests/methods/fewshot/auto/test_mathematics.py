"""Each closed form against brute force."""

import numpy as np
import pytest
from scipy.linalg import eigh
from scipy.stats import multivariate_normal

from anyshot.methods.fewshot.auto import gaussian_process as process
from anyshot.methods.fewshot.auto.acquisition import most_informative, redundant, shortlist
from anyshot.methods.fewshot.auto.embedding import slow_axes
from anyshot.methods.fewshot.auto.gaussian_process import (
    NOISE,
    SHARPNESS,
    Process,
    class_by_class,
    ridge,
)
from anyshot.methods.fewshot.auto.learner_weights import CONSTANT, PENALTY, Head
from anyshot.numerics.features import unit


def points(n, width=6, seed=0):
    return unit(np.random.default_rng(seed).normal(size=(n, width)).astype(np.float32))


def gaussian(left, right):
    return np.exp(-SHARPNESS / 2 * np.square(left[:, None] - right).sum(axis=2, dtype=float))


def posterior(shots, others):
    noisy = gaussian(shots, shots) + NOISE * np.eye(len(shots))
    reach = gaussian(others, shots)
    gain = reach @ np.linalg.inv(noisy)
    return gain, gaussian(others, others) - gain @ reach.T


@pytest.mark.parametrize("n", [4, 20])
def test_ridge_leaves_out_as_a_refit_would(n):
    design, targets = points(n), points(n, 3, seed=1)
    smoother = ridge(design, 0.3)[0]
    left_out = smoother.left_out(targets, smoother.coefficients(targets))
    for row in range(n):
        x, y = np.delete(design, row, 0), np.delete(targets, row, 0)
        expected = design[row] @ np.linalg.solve(x.T @ x + 0.3 * np.eye(6), x.T @ y)
        np.testing.assert_allclose(left_out[row], expected, atol=1e-4)


@pytest.mark.parametrize("n", [5, 20])
def test_fitness_is_the_marginal_likelihood_at_the_best_scale(n):
    targets = np.eye(3, dtype=np.float32)[np.arange(n) % 3]

    def likelihood(shots):
        covariance = shots @ shots.T + CONSTANT + PENALTY * np.eye(n)
        return max(
            multivariate_normal(cov=scale * covariance).logpdf(targets.T - 1 / 3).sum() / (3 * n)
            for scale in np.geomspace(0.1, 1.5, 120)
        )

    one, other = points(n), points(n, 9, seed=1)
    gap = np.subtract(*(Head.fit(shots, targets, np.arange(n)).fitness for shots in (one, other)))
    assert gap == pytest.approx(likelihood(one) - likelihood(other), abs=1e-3)


@pytest.mark.parametrize(("centres", "tolerance"), [(99, 1e-4), (50, 0.05)])
def test_the_process_matches_the_textbook_posterior(centres, tolerance, monkeypatch):
    monkeypatch.setattr(process, "MAX_CENTRES", centres)
    shots, others = points(60, 3), points(9, 3, seed=2)
    fitted, targets = Process.fit(shots, np.arange(60) % 3, seed=0), shots**2
    coefficients = fitted.smoother.coefficients(targets)
    gain, covariance = posterior(shots, others)
    np.testing.assert_allclose(fitted.reach(others) @ coefficients, gain @ targets, atol=tolerance)
    np.testing.assert_allclose(fitted.covariance(others), covariance, atol=tolerance)
    np.testing.assert_allclose(
        fitted.smoother.left_out(targets, coefficients)[:1],
        posterior(shots[1:], shots[:1])[0] @ targets[1:],
        atol=tolerance,
    )


def test_each_pick_removes_the_most_weighted_variance():
    vectors, stakes = points(25), np.random.default_rng(0).random(25).astype(np.float32)
    picks = most_informative(gaussian(vectors, vectors).astype(np.float32), stakes, 6).tolist()
    for turn, pick in enumerate(picks):
        left = {
            row: stakes @ posterior(vectors[[*picks[:turn], row]], vectors)[1].diagonal()
            for row in set(range(25)) - set(picks[:turn])
        }
        assert pick == min(left, key=left.get)


def test_a_shortlist_stands_for_all_the_doubt():
    doubt = np.random.default_rng(0).random(500) ** 4
    totals = [shortlist(doubt, 50, seed)[1].sum() for seed in range(200)]
    assert np.mean(totals) == pytest.approx(doubt.sum(), rel=0.03)


def test_slow_axes_solve_the_generalised_eigenproblem():
    vectors = points(200).astype(float)
    neighbours = np.argsort(np.abs(vectors[:, None, 0] - vectors[:, 0]), axis=1)[:, 1:4]
    one, other = np.repeat(vectors, 3, axis=0), vectors[neighbours.ravel()]
    gaps = (one - other).T @ (one - other)
    gaps += 0.1 * np.trace(gaps) / 6 * np.eye(6)
    expected = eigh(one.T @ other + other.T @ one, gaps)[1][:, -1]
    leading = unit(slow_axes(vectors, neighbours).T)[0]
    assert abs(leading @ expected) / np.linalg.norm(expected) == pytest.approx(1)
    assert abs(leading[0]) > 0.99


def test_centres_take_every_class_in_turn():
    labels = np.array([0] * 9 + [1, 1, 2])
    order = class_by_class(labels, seed=0)
    assert sorted(order) == list(range(12))
    assert labels[order[:6]].tolist() == [0, 1, 2, 0, 1, 0]


def test_a_redundant_shot_repeats_one_of_its_class_that_stays():
    angles = np.array([0, 0.2, 0.4, 0.0])
    vectors = np.column_stack([np.cos(angles), np.sin(angles)])
    assert redundant(vectors, np.array([0, 0, 0, 1])).tolist() == [1]
