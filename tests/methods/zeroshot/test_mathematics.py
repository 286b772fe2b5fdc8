"""Each stage against brute force or a closed form."""

import numpy as np
import pytest
from scipy.special import softmax

from anyshot.methods.zeroshot import AttributeSupervision
from anyshot.methods.zeroshot.auto.gaussians import Moments
from anyshot.methods.zeroshot.auto.prototypes import (
    Hyperparameters,
    Prototypes,
    kernel,
    seen_weights,
)
from anyshot.methods.zeroshot.auto.sizes import evened, measure_evenness
from anyshot.methods.zeroshot.auto.vectors import class_vectors
from anyshot.methods.zeroshot.auto.words import Start
from anyshot.methods.zeroshot.calibration import allowing, calibrate
from anyshot.methods.zeroshot.folds import class_folds, sample_folds
from anyshot.methods.zeroshot.paper.network import MARGIN, loss_and_gradients
from anyshot.methods.zeroshot.supervision import paper_vectors


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_the_networks_loss_is_equation_1_and_its_gradient_matches_differences(rng):
    parameters = [rng.normal(size=shape) for shape in [(4, 6), (6,), (6, 3), (3,)]]
    x, labels, vectors = rng.normal(size=(20, 4)), rng.integers(5, size=20), rng.normal(size=(5, 3))
    loss, gradients = loss_and_gradients(parameters, x, labels, vectors)
    f = np.maximum(x @ parameters[0] + parameters[1], 0) @ parameters[2] + parameters[3]
    hinges = [
        max(max(f_i @ vectors[y] - f_i @ vectors[own] + MARGIN, 0) for y in range(5) if y != own)
        for f_i, own in zip(f, labels, strict=True)
    ]
    assert min(hinges) == 0 < loss == pytest.approx(np.mean(hinges))
    for parameter, gradient in zip(parameters, gradients, strict=True):
        for place in np.ndindex(parameter.shape):
            parameter[place] += 1e-6
            moved = loss_and_gradients(parameters, x, labels, vectors)[0]
            parameter[place] -= 1e-6
            assert (moved - loss) / 1e-6 == pytest.approx(gradient[place], abs=1e-4)


def test_paper_vectors_are_centred_then_unit_then_weighted():
    table = np.array([[0, 4], [2, np.nan], [4, 0], [np.nan, np.nan]])
    vectors = paper_vectors(AttributeSupervision(np.array([0]), table, np.array([1, 0.5])))
    np.testing.assert_allclose(vectors * 2**0.5, [[-1, 0.5], [0, 0], [1, -0.5], [0, 0]], atol=1e-6)


def test_class_vectors_do_not_depend_on_units_nor_on_an_attribute_at_weight_0(rng):
    table, labels = rng.random((30, 12)), np.array([0])
    table[:, 0] = table[:, 0] > 0.5
    expected = class_vectors(AttributeSupervision(labels, table))
    for units in [100, np.r_[1, np.full(11, 100)], np.r_[np.ones(11), 5_000]]:
        np.testing.assert_allclose(
            class_vectors(AttributeSupervision(labels, table * units + 7)), expected, atol=0.03
        )
    weights, shuffled = np.r_[np.ones(11), 0], np.c_[table[:, :11], rng.permutation(table[:, 11])]
    np.testing.assert_allclose(
        *(class_vectors(AttributeSupervision(labels, t, weights)) for t in (table, shuffled))
    )


def test_moments_less_a_fold_are_those_of_the_rest(rng):
    x, labels = rng.normal(size=(60, 5)), np.arange(60) % 4
    out = (labels == 3) | (rng.random(60) < 0.3)
    rest = Moments.of(x, labels, 4) - Moments.of(x[out], labels[out], 4)
    groups = [x[~out & (labels == k)] for k in range(3)]
    deviations = np.vstack([group - group.mean(axis=0) for group in groups])
    np.testing.assert_allclose(rest.means, [*(g.mean(axis=0) for g in groups), np.zeros(5)])
    np.testing.assert_allclose(rest.within, deviations.T @ deviations / (len(deviations) - 3))


SETTINGS = Hyperparameters(ridge=0.5, anchor=5, logit_scale=0.5, unseen_offset=3)


@pytest.fixture
def prototypes(world, rng):
    supervision, x = world.supervision(), world.raw[0] - world.raw[0].mean(axis=0)
    moments = Moments.of(x[supervision.shots], world.labels[supervision.shots], 20)
    slopes = rng.normal(size=(10, 16)).astype(np.float32)
    start = Start(class_vectors(supervision), slopes, np.cov(x.T).astype(np.float32), 0.3)
    return Prototypes.fit(moments, start, seen_weights(supervision), SETTINGS)


def test_each_prototype_is_its_words_corrected_by_the_other_seen_classes(prototypes):
    vectors = prototypes.start.vectors
    words = vectors @ prototypes.start.slopes
    for label in (0, 7):
        others = prototypes.seen & (np.arange(20) != label)
        across = kernel(prototypes.start, others).astype(float)
        missed = (prototypes.moments.means - words)[others]
        duals = np.linalg.solve(across[others] + 0.5 * np.eye(others.sum()), missed)
        expected = words[label] + across[label] @ duals
        np.testing.assert_allclose(prototypes.predicted[label], expected, atol=2e-3)


def test_the_closed_form_scores_by_mahalanobis_distance(prototypes, world):
    x, covariance = world.raw[0][::50], prototypes.covariance
    precision = np.linalg.inv(covariance + np.trace(covariance) / 16 * np.eye(16))
    away = x[:, None] - prototypes.blended(5)
    expected = -np.einsum("icd,de,ice->ic", away, precision, away) / 4
    expected += np.where(prototypes.seen, 3 * 5 / 15, 3)
    scores = prototypes.scorer(SETTINGS).scores(x)
    np.testing.assert_allclose(softmax(scores, axis=1), softmax(expected, axis=1), atol=1e-4)


def test_calibration_finds_the_factors_that_made_the_labels(rng):
    terms, candidates = rng.normal(size=(2, 5_000, 5)).astype(np.float32), np.arange(5) > 0
    logits = 3 * terms[0] - terms[1] + allowing(candidates)
    labels = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    factors, _ = calibrate(
        terms, allowing(candidates), labels, np.full(5_000, 1 / 5_000), np.ones(2)
    )
    np.testing.assert_allclose(factors, [3, -1], rtol=0.1)


def test_evenness_runs_from_leaving_sizes_alone_to_imposing_them(rng):
    shares, groups = (
        softmax(rng.normal(size=(3, 90)) + np.c_[[2, 0, 0]], axis=0),
        [np.full(3, True)],
    )
    np.testing.assert_allclose(evened(shares, groups, np.zeros(3)), shares)
    even = evened(shares, groups, np.ones(3))
    np.testing.assert_allclose(even.sum(axis=1), 30, rtol=0.01)
    np.testing.assert_allclose(even.sum(axis=0), 1)


def test_only_sizes_that_are_even_are_taken_to_be():
    shares = np.repeat(np.eye(6), [50, 47, 53, 200, 60, 20], axis=1)
    evenness = measure_evenness(shares, [np.arange(6) < 3, np.arange(6) >= 3])
    assert evenness[:3].min() > 0.9 > 0.2 > evenness[3:].max()


@pytest.mark.parametrize("n_seen", range(2, 12))
def test_folds_spread_each_class_and_leave_two_classes_to_learn_from(n_seen):
    labels = np.repeat(np.arange(n_seen), 3)
    folds = sample_folds(labels, seed=0).reshape(n_seen, 3)
    assert all(len(set(row)) == 3 for row in folds)
    seen = np.arange(15) < n_seen
    held = class_folds(seen, seed=0)
    assert all((seen & ~mask).sum() >= 2 for mask in held)
    np.testing.assert_array_equal(sum(held, np.zeros(15)), seen * (n_seen > 2))
