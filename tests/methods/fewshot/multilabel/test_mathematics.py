"""Each stage against a closed form or brute force."""

import numpy as np
import pytest
from scipy.optimize import minimize

from anyshot.methods.contracts import Prior
from anyshot.methods.fewshot.multilabel import build_multilabel_method, calibration, regression
from anyshot.methods.fewshot.multilabel.contracts import MultiLabelSupervision
from anyshot.methods.statistics.intervals import ratio_interval
from anyshot.numerics.features import Features


def task(n=300, n_classes=4, width=80, seed=0):
    """Two learners that see the classes through noise, a third that is only noise, and a prior."""
    random = np.random.default_rng(seed)
    truth = random.random((n, n_classes)) < 0.25
    signals = [truth @ random.normal(size=(n_classes, width)) * gain for gain in (1, 0.5, 0)]
    features = Features([signal + 3 * random.normal(size=signal.shape) for signal in signals])
    return features, truth, Prior((truth + random.normal(size=truth.shape)).astype("f"))


def fitted(features, answers, priors=(), method="auto", groups=None):
    rows, weights = np.arange(len(answers)), np.ones(features.n_learners + len(priors))
    supervision = MultiLabelSupervision.of(
        features.n_samples, rows, answers.astype("i1"), (answers >= 0).all(axis=1), weights, priors
    )
    return build_multilabel_method(method, features, groups=groups).fit(supervision)


def with_gaps(truth):
    answers = truth.astype(int)
    answers[:10, 1] = answers[5:20, 2] = -1
    return answers


@pytest.mark.parametrize("many_rows", [2_048, 30])
def test_the_regression_is_the_gaussian_process_of_each_class_s_own_answers(many_rows, monkeypatch):
    monkeypatch.setattr(regression, "MANY_ROWS", many_rows)
    features, truth, prior = task()
    groups = np.minimum(np.arange(300), np.arange(300) // 3 + 10)
    fit = fitted(features, answers := with_gaps(truth[:40]), [prior], groups=groups)
    posterior, evidence, lines = fit.posterior, fit.evidence, fit.posterior.calibration
    space = regression.Space.of(features, posterior.learner_weights, 0)
    vectors = regression.Design(space, np.arange(40), 0).place(np.arange(300)).astype(float)
    kernel = vectors @ vectors.T
    means = evidence.rate + evidence.priors[3](prior.scores) * posterior.prior_slopes[0]

    def scores(rows, c):
        gram = kernel[np.ix_(rows, rows)] + regression.NOISE * np.eye(len(rows))
        return means[:, c] + kernel[:, rows] @ np.linalg.solve(
            gram, answers[rows, c] - means[rows, c]
        )

    for c in range(4):
        rows = np.flatnonzero(answers[:, c] >= 0)
        logits = lines.slopes[c] * scores(rows, c) + lines.intercepts[c]
        wanted = lines.ceilings[c] * calibration.sigmoid(logits)
        assert np.allclose(fit.distributions()[:, c], wanted, atol=1e-3)
        left_out = [scores(rows[groups[rows] != groups[row]], c)[row] for row in rows]
        assert np.allclose(posterior.left_out[rows, c], left_out, atol=1e-3)
    gain = np.linalg.solve(kernel[:40, :40] + regression.NOISE * np.eye(40), kernel[:40, 40:60])
    covariance = kernel[40:60, 40:60] - kernel[40:60, :40] @ gain
    assert np.allclose(
        posterior.regressions[0].covariance(np.arange(40, 60)), covariance, atol=1e-3
    )


def test_the_paper_s_method_is_its_two_class_problem_for_each_class():
    features, truth, prior = task()
    answers = with_gaps(truth[:40])
    answers[:, 0], prior.scores[:, 3] = answers[:, 0].clip(max=0), np.nan
    fit = fitted(features, answers, [prior], "paper")
    for c in range(4):
        assert np.allclose(
            fit.distributions()[:, c], fit.of_class(c).distributions()[:, 0], atol=1e-4
        )


def test_a_line_is_the_penalised_logistic_regression():
    random = np.random.default_rng(0)
    scores, start = random.normal(size=(60, 1)), np.array([[10.0, -1]])
    yes = scores + random.normal(size=scores.shape) > 0

    def loss(line):
        logits = line[0] * scores + line[1]
        return (np.logaddexp(0, logits) - yes * logits).sum() + (
            ((line - start) / (3, 1)) ** 2
        ).sum() / 2

    found = calibration._lines(scores, yes, np.ones_like(yes), start, (3, 1))
    assert np.allclose(found[0], minimize(loss, [0, 0]).x, atol=0.02)


def test_a_threshold_gives_the_best_expected_f1_and_spares_a_class_that_cannot_be_told():
    chances = np.column_stack([np.random.default_rng(0).beta(0.2, 1, 500), np.full(500, 0.3)])
    first, flat = calibration.best_thresholds(chances, np.ones(2, bool))

    def expected(threshold, own=chances[:, 0]):
        return 2 * own[own > threshold].sum() / ((own > threshold).sum() + own.sum())

    assert expected(first) == pytest.approx(max(map(expected, chances[:, 0])))
    assert flat > 0.3


def test_answers_decide_how_far_names_and_learners_are_believed():
    features, truth, prior = task(n=2_000)
    assert fitted(features, truth[:0], [prior]).distributions().max() <= 0.6
    wrong = Prior(np.roll(prior.scores, 1, axis=1))
    good, bad = (fitted(features, truth[:60], [each]) for each in (prior, wrong))
    assert bad.weights[3] < good.weights[3] / 3
    assert good.weights[2] < good.weights[0] / 2
    for fit in (good, bad):
        chances, true = fit.distributions()[60:].ravel(), truth[60:].ravel()
        gaps = np.bincount((10 * chances).astype(int), chances - true)
        assert np.abs(gaps).sum() / len(true) < 0.08


def test_a_few_measurements_get_a_curved_boundary():
    points = np.random.default_rng(0).uniform(-1, 1, (400, 2))
    truth = np.column_stack([points.prod(axis=1) > 0, np.hypot(*points.T) < 0.6])
    fit = fitted(Features([points], given=[0]), truth[:120])
    assert ((fit.distributions() > fit.thresholds) == truth)[120:].mean(axis=0).min() > 0.85


@pytest.mark.parametrize(("n", "error"), [(20, 0.1), (60, 0.02), (100, 0.3)])
def test_the_interval_of_micro_f1_covers_it(n, error):
    random = np.random.default_rng(0)
    truth = random.random((20_000, 8)) < 0.2
    # Some samples are hard for all of their classes at once.
    predicted = truth ^ (random.random(truth.shape) < error * random.exponential(size=(20_000, 1)))
    parts, wholes = 2 * (truth & predicted).sum(axis=1), truth.sum(axis=1) + predicted.sum(axis=1)
    audits = random.integers(20_000, size=(400, n))
    _, low, high = np.array([ratio_interval(parts[rows], wholes[rows]) for rows in audits]).T
    true = parts.sum() / wholes.sum()
    assert ((low <= true) & (true <= high)).mean() >= 0.93
