"""Each closed form against brute force."""

import numpy as np
import pytest
from scipy.linalg import eigh
from scipy.optimize import nnls
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.linear_model import Ridge

from anyshot.methods.fewshot.auto import calibration, constants, gaussian_process, learner_weights
from anyshot.methods.fewshot.auto.acquisition import most_informative, redundant, shortlist
from anyshot.methods.fewshot.auto.denoising import slow_axes
from anyshot.methods.fewshot.auto.gaussian_process import GaussianProcess, LeftOut, cluster_means
from anyshot.methods.fewshot.auto.learner_weights import Head
from anyshot.methods.fewshot.auto.priors import least_squares_weights
from anyshot.methods.fewshot.auto.training_set import class_by_class, one_hot
from anyshot.methods.fewshot.class_means import ClassMeans
from anyshot.numerics.features import unit
from anyshot.numerics.nearest import nearest_in_other_groups

GAMMA, NOISE = 2.5, 0.05


def points(n, width=6, seed=0):
    return unit(np.random.default_rng(seed).normal(size=(n, width)).astype(np.float32))


def gaussian(left, right):
    return np.exp(-GAMMA / 2 * np.square(left[:, None] - right).sum(axis=2, dtype=float))


def posterior(shots, others):
    noisy = gaussian(shots, shots) + NOISE * np.eye(len(shots))
    reach = gaussian(others, shots)
    gain = reach @ np.linalg.inv(noisy)
    return gain, gaussian(others, others) - gain @ reach.T


@pytest.mark.parametrize("n", [4, 20])
def test_a_head_is_a_ridge_regression_with_an_intercept(n):
    vectors, targets = points(n), one_hot(np.arange(n) % 3, 3)
    penalty = constants.HEAD_PENALTY
    design = np.c_[vectors, np.full(n, penalty**0.5)]
    expected = Ridge(penalty, fit_intercept=False).fit(design, targets - 1 / 3).coef_.T[:-1]
    np.testing.assert_allclose(
        Head.fit(vectors, np.arange(n) % 3, 3).coefficients, expected, atol=1e-4
    )


@pytest.mark.parametrize("n", [5, 20])
def test_fitness_is_the_marginal_likelihood_at_the_best_scale(n):
    targets = one_hot(np.arange(n) % 3, 3)

    def likelihood(shots):
        covariance = shots @ shots.T + constants.HEAD_PENALTY * (1 + np.eye(n))
        return max(
            multivariate_normal(cov=scale * covariance).logpdf(targets.T - 1 / 3).sum() / (3 * n)
            for scale in np.geomspace(0.1, 1.5, 120)
        )

    one, other = points(n), points(n, 9, seed=1)
    gap = np.subtract(*(Head.fit(shots, np.arange(n) % 3, 3).fitness for shots in (one, other)))
    assert gap == pytest.approx(likelihood(one) - likelihood(other), abs=1e-3)


def test_learner_weights_reach_the_marginal_likelihoods_maximum(monkeypatch):
    monkeypatch.setattr(learner_weights, "ITERATIONS", 300)
    monkeypatch.setattr(constants, "EQUAL_WEIGHTS_STRENGTH", 0)
    grams = np.array([v @ v.T for v in (points(200, 30, seed) for seed in (0, 1))])
    fixed = constants.BIAS_VARIANCE + constants.LINEAR_NOISE / 2 * np.eye(200)

    def covariance(share):
        return share * grams[0] + (1 - share) * grams[1] + fixed

    drawn = np.linalg.cholesky(covariance(0.8)) @ np.random.default_rng(0).normal(size=(200, 9))
    shares = np.linspace(0.5, 0.95, 46)
    likelihoods = [multivariate_normal(cov=covariance(s)).logpdf(drawn.T).sum() for s in shares]
    found = learner_weights.likelihood_weights(grams, (drawn + 1 / 9).astype(np.float32))
    assert found[0] == pytest.approx(shares[np.argmax(likelihoods)], abs=0.02)


@pytest.mark.parametrize("seed", range(4))
def test_prior_weights_are_non_negative_generalised_least_squares(seed):
    rng = np.random.default_rng(seed)
    means, targets, root = rng.normal(size=(3, 12, 2)), rng.normal(size=(12, 2)), points(12, 12)
    start, pull = np.array([0.5, 0.3, 0.2]), constants.PRIOR_STRENGTH**0.5
    design = np.vstack([(root @ means).reshape(3, -1).T, pull * np.eye(3)])
    expected = nnls(design, np.append(root @ targets, pull * start))[0]
    found = least_squares_weights(means, targets, root.T @ root, start)
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize(("centres", "tolerance"), [(99, 1e-4), (50, 0.05)])
def test_the_process_matches_the_textbook_posterior(centres, tolerance, monkeypatch):
    monkeypatch.setattr(gaussian_process, "EXACT_RATIO", 1)
    monkeypatch.setattr(gaussian_process, "CENTRES", (centres, centres))
    shots, others = points(60, 3), points(9, 3, seed=2)
    fitted, targets = GaussianProcess.fit(shots, np.arange(60) % 3, 0, GAMMA, NOISE), shots**2
    gain, covariance = posterior(shots, others)
    means = fitted.similarities(others) @ fitted.coefficients(targets)
    np.testing.assert_allclose(means, gain @ targets, atol=tolerance)
    np.testing.assert_allclose(fitted.covariance(others), covariance, atol=tolerance)


@pytest.mark.parametrize("centres", [99, 20])
def test_leaving_out_a_group_equals_a_refit_without_it(centres, monkeypatch):
    monkeypatch.setattr(gaussian_process, "CENTRES", (centres, centres))
    shots, targets = points(60, 3), points(60, 2, seed=1)
    groups = np.random.default_rng(0).permutation(np.r_[[0] * 25, [1] * 4, 2:33])
    fitted = GaussianProcess.fit(shots, np.arange(60) % 3, 0, GAMMA, NOISE)
    asked = np.arange(0, 60, 2)
    for row, found in zip(asked, LeftOut(fitted, groups, asked)(targets), strict=True):
        rest = groups != groups[row]
        expected = posterior(shots[rest], shots[[row]])[0][0] @ targets[rest]
        if fitted.design is not None:
            design = gaussian(shots, fitted.centres)
            penalty = gaussian(fitted.centres, fitted.centres) + 0.01 * np.eye(centres)
            gram = design[rest].T @ design[rest] + NOISE * penalty
            expected = design[row] @ np.linalg.solve(gram, design[rest].T @ targets[rest])
        np.testing.assert_allclose(found, expected, atol=2e-3)


def test_targets_of_many_classes_are_projected_as_any_others(monkeypatch):
    monkeypatch.setattr(gaussian_process, "CENTRES", (40, 40))
    shots, labels = points(300), np.arange(300) % 70
    design = GaussianProcess.fit(shots, labels, 0, GAMMA, NOISE).design
    rng = np.random.default_rng(0)
    targets = one_hot(labels, 72) * rng.random((300, 1), "f") - rng.random(72, "f")
    whole = design[np.arange(300)].astype(float)
    np.testing.assert_allclose(design.project(targets), whole.T @ targets, atol=1e-4)
    np.testing.assert_allclose(design.gram(), whole.T @ whole, atol=1e-3)


@pytest.mark.parametrize("n", [2, 3])
def test_with_a_centre_a_class_or_fewer_each_is_a_classes_mean(n):
    shots, labels = points(30), np.arange(30) % 3 * 2
    means = unit(np.array([shots[labels == number].mean(axis=0) for number in (0, 2, 4)]))
    np.testing.assert_allclose(cluster_means(shots, labels, 0, n, 0), means[:n], atol=1e-6)


def test_shots_that_are_kept_apart_share_no_centre():
    shots, labels = points(30), np.arange(30) % 3
    centres = cluster_means(shots, labels, np.arange(30), 9, 0)
    np.testing.assert_allclose(centres, shots[class_by_class(labels, 0)[:9]], atol=1e-6)


def test_class_means_leave_a_group_out_of_its_own_class():
    shots, labels, groups = points(24), np.arange(24) % 4, np.arange(24) // 8
    groups[labels == 3] = 0
    means = ClassMeans.fit(shots, labels, 5, groups)
    found = means.left_out(np.arange(24))
    assert not found[:, 4].any()
    assert not found[labels == 3, 3].any()
    scale = np.linalg.norm(np.linalg.solve(means.axes, means.directions[:, 0]))
    for row in np.flatnonzero(labels < 3):
        kept = (groups != groups[row]) | (labels != labels[row])
        rest = unit(one_hot(labels[kept], 4).T @ shots[kept] @ means.axes)
        expected = softmax(scale * rest @ (shots[row] @ means.axes))
        np.testing.assert_allclose(found[row, :4], expected, atol=1e-4)


def test_neighbours_come_from_other_groups():
    vectors, groups = points(40), np.arange(40) // 8
    cosines = np.where(groups[:, None] == groups, -9, vectors @ vectors.T)
    expected = np.argsort(-cosines, axis=1)[:, :3]
    np.testing.assert_array_equal(nearest_in_other_groups(vectors, groups, 3), expected)


@pytest.mark.parametrize("accuracy", [0.45, 0.7, 0.9])
def test_many_tests_make_the_link_as_sure_as_they_were_right(accuracy):
    labels, known = np.zeros(2_000, dtype=int), np.ones(3, dtype=bool)
    scores = 0.2 + 0.3 * one_hot((np.arange(2_000) >= 2_000 * accuracy).astype(int), 3)
    link = calibration.calibrate(
        scores, labels, scores, known, 2_000, learner_weights.LearnerWeights(np.ones(1), 0.5, 0)
    )
    assert link(scores, known).max(axis=1).mean() == pytest.approx(accuracy, abs=0.02)


def test_each_pick_removes_the_most_weighted_variance():
    vectors, stakes = points(25), np.random.default_rng(0).random(25).astype(np.float32)
    picks = most_informative(
        gaussian(vectors, vectors).astype(np.float32), stakes, 6, NOISE
    ).tolist()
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


@pytest.mark.parametrize("sharpness", [0.5, 1, 4])
def test_tempering_undoes_a_softmax_that_is_too_sharp_or_too_flat(sharpness):
    rng = np.random.default_rng(0)
    logits = 2 * rng.normal(size=(2_000, 30))
    labels = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    link = calibration.temper(softmax(sharpness * logits, axis=1), labels, np.ones(30, dtype=bool))
    assert link.power == pytest.approx(1 / sharpness)
