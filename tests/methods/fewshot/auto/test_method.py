"""The contract of a fit, on generated learners."""

from dataclasses import replace

import numpy as np
import pytest

from anyshot.methods.contracts import Prior, Supervision
from anyshot.methods.fewshot.auto import AutoMethod
from anyshot.methods.fewshot.auto import gaussian_process as process
from anyshot.methods.fewshot.diagnostics import strangers, suspect_shots
from anyshot.numerics.features import Features

N_CLASSES = 5


def learners(n=300, spreads=(0.8, 1.0, 30.0), seed=0):
    """Learners that see the same classes through their own noise; the last is nearly all noise."""
    rng = np.random.default_rng(seed)
    truth = np.arange(n) % N_CLASSES
    arrays = [
        rng.normal(size=(N_CLASSES, 24))[truth] + spread * rng.normal(size=(n, 24))
        for spread in spreads
    ]
    return arrays, truth


def teach(truth, n_shots, priors=(), n_learners=3, n_classes=N_CLASSES):
    labels = np.where(np.arange(len(truth)) < n_shots, truth, -1)
    return Supervision(labels, n_classes, np.ones(n_learners + len(priors)), tuple(priors))


def names(truth, noise=0.35):
    rng = np.random.default_rng(1)
    return np.eye(N_CLASSES)[truth] + noise * rng.normal(size=(len(truth), N_CLASSES))


def accuracy(fit, truth):
    return np.mean(fit.distributions().argmax(axis=1) == truth)


ARRAYS, TRUTH = learners()


@pytest.fixture(scope="module")
def method():
    return AutoMethod(Features(ARRAYS))


def test_one_shot_a_class_classifies_the_pool_and_mutes_noise(method):
    fit = method.fit(teach(TRUTH, 5))
    assert accuracy(fit, TRUTH) > 0.98
    np.testing.assert_allclose(fit.distributions().sum(axis=1), 1, atol=1e-5)
    assert fit.weights.sum() == pytest.approx(1)
    assert fit.weights[2] < 0.01
    assert fit.recommend_learners().tolist() == [True, True, False]


def test_a_fit_depends_on_nothing_that_came_before(method):
    method.fit(teach(TRUTH, 40)).recommend_shots(5)
    kept = {}

    def memo(key, compute):
        return kept[key] if key in kept else kept.setdefault(key, compute())

    AutoMethod(Features(ARRAYS), memo=memo)
    first, second = (
        m.fit(teach(TRUTH, 7)) for m in (method, AutoMethod(Features(ARRAYS), 0, memo))
    )
    np.testing.assert_array_equal(first.distributions(), second.distributions())
    np.testing.assert_array_equal(first.recommend_shots(9).add, second.recommend_shots(9).add)


def test_other_weights_give_what_a_fit_with_them_gives(method):
    supervision, weights = teach(TRUTH, 10), np.array([0, 2.0, 50.0])
    rows = np.array([200, 3, 77])
    np.testing.assert_allclose(
        method.fit(supervision).distributions(rows, weights),
        method.fit(replace(supervision, weights=weights)).distributions()[rows],
        atol=1e-4,
    )


def test_user_weights_multiply_the_automatic_ones(method):
    supervision = teach(TRUTH, 10)
    expected = method.fit(supervision).weights * [1, 3, 0.5]
    weights = method.fit(replace(supervision, weights=np.array([1, 3, 0.5]))).weights
    np.testing.assert_allclose(weights, expected / expected.sum())


def test_a_learner_that_is_off_has_no_influence(method):
    supervision = replace(teach(TRUTH, 10), weights=np.array([0, 1.0, 1]))
    other = AutoMethod(Features([learners(seed=5)[0][2], *ARRAYS[1:]]))
    fit = method.fit(supervision)
    np.testing.assert_allclose(
        fit.distributions(), other.fit(supervision).distributions(), atol=1e-4
    )
    assert np.mean(fit.learner_distributions(0).argmax(axis=1) == TRUTH) > 0.9


@pytest.mark.parametrize("n_classes", [0, 1, 3])
def test_with_no_evidence_rows_are_uniform_and_picks_find_every_class(method, n_classes):
    fit = method.fit(teach(TRUTH, 0, n_classes=n_classes))
    np.testing.assert_allclose(
        fit.distributions(), np.full((300, n_classes), 1 / max(1, n_classes))
    )
    np.testing.assert_array_equal(fit.learner_distributions(0), np.zeros((300, n_classes)))
    assert len(set(TRUTH[fit.recommend_shots(N_CLASSES).add])) == N_CLASSES
    assert fit.predictor().distributions(dict(enumerate(ARRAYS))).shape == (300, n_classes)


@pytest.mark.parametrize("n_shots", [1, 3])
def test_a_class_with_no_evidence_gets_nothing_and_is_asked_for(method, n_shots):
    fit = method.fit(teach(TRUTH, n_shots))
    assert not fit.distributions()[:, n_shots:].any()
    assert not fit.learner_distributions(1)[:, n_shots:].any()
    assert set(TRUTH[fit.recommend_shots(5).add]) >= set(range(n_shots, N_CLASSES))


@pytest.mark.parametrize("n", [1, 2, 6, 29, 31])
@pytest.mark.parametrize("constant", [False, True])
def test_tiny_and_constant_pools(n, constant):
    arrays, truth = learners(n)
    fit = AutoMethod(Features([a * (not constant) for a in arrays])).fit(teach(truth, 2))
    np.testing.assert_allclose(fit.distributions().sum(axis=1), min(1, n / 2), atol=1e-5)
    assert sorted(fit.recommend_shots(50).add) == list(range(2, n))


def test_the_pool_improves_on_names(method):
    scores = names(TRUTH, 0.6)
    assert np.mean(scores.argmax(axis=1) == TRUTH) < 0.75
    assert accuracy(method.fit(teach(TRUTH, 0, [Prior(scores)])), TRUTH) > 0.95


@pytest.mark.parametrize("names_all", [True, False])
def test_shots_do_not_starve_classes_known_by_name(method, names_all):
    scores = names(TRUTH)
    if not names_all:
        scores[:, :3] = np.nan
    supervision = teach(TRUTH, 100, [Prior(scores)])
    supervision.labels[TRUTH >= 3] = -1
    predicted = method.fit(supervision).distributions().argmax(axis=1)
    assert min(np.mean(predicted[c == TRUTH] == c) for c in range(N_CLASSES)) > 0.9


def test_shots_overrule_wrong_names(method):
    fit = method.fit(teach(TRUTH, 10, [Prior(np.roll(names(TRUTH), 1, axis=1))]))
    assert accuracy(fit, TRUTH) > 0.98
    assert fit.weights[-1] < 0.1
    assert not fit.recommend_learners()[-1]


def test_a_calibrated_prior_decides_the_classes_that_have_no_shot(method):
    probabilities = np.random.default_rng(0).dirichlet(np.ones(N_CLASSES), 300)
    supervision = teach(TRUTH, 100, [Prior(np.log(probabilities), calibrated=True)])
    supervision.labels[TRUTH >= 3] = -1
    distributions = method.fit(supervision).distributions()
    np.testing.assert_allclose(distributions[:, 3:], probabilities[:, 3:], atol=1e-5)
    theirs = probabilities.argmax(axis=1) >= 3
    assert (distributions[theirs].argmax(axis=1) >= 3).all()
    assert np.mean((distributions[:, :3].argmax(axis=1) == TRUTH)[(TRUTH < 3) & ~theirs]) > 0.95


def test_with_the_features_off_a_calibrated_prior_is_the_answer(method):
    probabilities = np.random.default_rng(0).dirichlet(np.ones(N_CLASSES), 300)
    supervision = teach(TRUTH, 10, [Prior(np.log(probabilities), calibrated=True)])
    fit = method.fit(replace(supervision, weights=np.array([0, 0, 0, 1.0])))
    np.testing.assert_allclose(fit.distributions(), probabilities, atol=1e-5)
    np.testing.assert_allclose(fit.learner_distributions(3), probabilities, atol=1e-5)


@pytest.mark.parametrize("is_the_classes", [True, False])
def test_a_learner_of_one_direction_counts_only_if_that_is_the_classes(is_the_classes):
    rng = np.random.default_rng(0)
    truth, daylight = np.arange(300) % 2, np.arange(300) // 2 % 2
    narrow = rng.normal(size=(2, 24))[truth if is_the_classes else daylight]
    arrays = [
        narrow + 0.3 * rng.normal(size=(300, 24)),
        rng.normal(size=(2, 24))[truth] + 1.5 * rng.normal(size=(300, 24)),
    ]
    fit = AutoMethod(Features(arrays)).fit(teach(truth, 4, n_learners=2, n_classes=2))
    assert (fit.weights[0] > 0.5) == is_the_classes
    assert accuracy(fit, truth) > 0.9


def test_junk_teaches_nothing_and_is_not_suggested(method):
    junk = (np.arange(300) == 7) | (np.arange(300) > 20)
    right = replace(teach(TRUTH, 10), junk=junk)
    wrong = replace(right, labels=np.where(junk, 0, right.labels))
    fit = method.fit(right)
    np.testing.assert_array_equal(fit.distributions(), method.fit(wrong).distributions())
    assert sorted(fit.recommend_shots(99).add) == list(range(10, 21))


def test_suggestions_keep_to_the_region_and_the_count(method):
    fit = method.fit(teach(TRUTH, 10))
    add = fit.recommend_shots(12, region=np.arange(5, 40), exclude=np.arange(20, 30)).add
    assert len(set(add)) == 12
    assert set(add) <= {*range(10, 20), *range(30, 40)}
    assert not len(fit.recommend_shots(0).add)


def test_near_duplicates_are_suggested_once_and_such_a_shot_is_redundant():
    rng = np.random.default_rng(0)
    source = np.tile(np.arange(60), 5)
    arrays = [a[source] + 0.01 * rng.normal(size=a.shape) for a in ARRAYS]
    supervision = teach(TRUTH, 5)
    supervision.labels[60] = 0
    advice = AutoMethod(Features(arrays)).fit(supervision).recommend_shots(55)
    assert sorted(source[advice.add]) == list(range(5, 60))
    assert advice.remove.tolist() == [60]


@pytest.mark.parametrize("n_shots", [0, 10, 150])
@pytest.mark.parametrize("use_pool", [True, False])
def test_a_stored_predictor_repeats_the_fit(n_shots, use_pool, tmp_path):
    scores = names(TRUTH)
    fit = AutoMethod(Features(ARRAYS), use_pool=use_pool).fit(
        teach(TRUTH, n_shots, [Prior(scores)])
    )
    np.savez(tmp_path / "model.npz", **fit.predictor().to_arrays())
    predictor = type(fit.predictor()).from_arrays(dict(np.load(tmp_path / "model.npz")))
    inputs = {k: [*ARRAYS, scores][k] for k in predictor.learners}
    np.testing.assert_allclose(predictor.distributions(inputs), fit.distributions(), atol=1e-3)


def test_without_the_pool_no_unlabelled_sample_influences_another():
    def first_rows(arrays, scores):
        method = AutoMethod(Features(arrays, fit_rows=np.arange(15)), use_pool=False)
        return method.fit(teach(TRUTH, 15, [Prior(scores)])).distributions()[:30]

    changed = [np.vstack([a[:30], 3 * a[:29:-1] + 1]) for a in [*ARRAYS, names(TRUTH)]]
    before = first_rows(ARRAYS, names(TRUTH))
    np.testing.assert_allclose(first_rows(changed[:3], changed[3]), before, atol=1e-5)
    assert np.mean(before.argmax(axis=1) == TRUTH[:30]) > 0.9


def test_more_shots_than_centres(method, monkeypatch):
    monkeypatch.setattr(process, "CENTRES", (40, 40))
    fit = method.fit(teach(TRUTH, 200))
    assert len(fit.posterior.process.centres) == 40
    assert accuracy(fit, TRUTH) > 0.98
    assert len(fit.recommend_shots(10).add) == 10


@pytest.mark.parametrize("named", [False, True])
def test_every_class_is_predicted_though_there_are_more_than_centres(named, monkeypatch):
    monkeypatch.setattr(process, "CENTRES", (8, 16))
    rng, truth = np.random.default_rng(0), np.arange(600) % 60
    array = rng.normal(size=(60, 48))[truth] + 0.7 * rng.normal(size=(600, 48))
    scores = np.eye(60)[truth] + 0.2 * rng.normal(size=(600, 60))
    supervision = teach(truth, 240, [Prior(scores)] * named, n_learners=1, n_classes=60)
    supervision.labels[truth >= 55] = -1
    supervision.labels[0] = 9
    fit = AutoMethod(Features([array])).fit(supervision)
    assert fit.posterior.class_means is not None
    distributions, taught = fit.distributions(), (truth < 55) | named
    right = distributions.argmax(axis=1) == truth
    assert np.bincount(truth[taught], right[taught]).min() >= 6
    assert distributions.max(axis=1)[taught].mean() == pytest.approx(right[taught].mean(), abs=0.1)
    predictor = type(fit.predictor()).from_arrays(fit.predictor().to_arrays())
    np.testing.assert_allclose(
        predictor.distributions({0: array, 1: scores}), distributions, atol=1e-3
    )
    suspects = suspect_shots(fit)
    assert (suspects.rows[: suspects.flagged].tolist(), suspects.likely[0]) == ([0], 0)
    if not named:
        assert np.mean(truth[np.argsort(-strangers(fit).scores)[:50]] >= 55) > 0.9
        assert (truth[fit.recommend_shots(5).add] >= 55).all()


def test_near_duplicates_teach_where_classes_are_as_close_and_still_do_not_vouch():
    rng, source = np.random.default_rng(0), np.repeat(np.arange(100), 4)
    array = rng.normal(size=(100, 32))[source] + 0.05 * rng.normal(size=(400, 32))
    method = AutoMethod(Features([array]))
    np.testing.assert_array_equal(method.duplicates, 4 * source)
    for labels, n_kept in ((source % 2, 10), (np.arange(400) % 2, 40)):
        training = method.fit(teach(labels, 40, n_learners=1, n_classes=2)).training
        assert len(training.shots) == n_kept
        assert len(set(training.groups)) == min(n_kept, 20)


def test_adjusting_a_weight_makes_the_selection_follow_the_learner():
    arrays, truth = learners(spreads=(0.6, 0.6))
    arrays[1][-20:] = np.roll(arrays[1][-20:], 1, axis=0)
    supervision = replace(teach(truth, 15, n_learners=2), weights=np.array([0.05, 1]))
    fit, rows = AutoMethod(Features(arrays)).fit(supervision), np.arange(280, 300)
    assert np.mean(fit.distributions(rows).argmax(axis=1) == truth[rows]) < 0.5
    for learner, increase in [(0, True), (1, False)]:
        weights = supervision.weights.copy()
        weights[learner] = fit.adjust_weight(learner, rows, increase)
        assert np.mean(fit.distributions(rows, weights).argmax(axis=1) == truth[rows]) > 0.8
    assert fit.adjust_weight(0, rows[:0], True) is None


def beside_a_catch_all(seed):
    """The share of the one telling learner, and the recall of a class of 8 in 600."""
    rng = np.random.default_rng(seed)
    kinds = np.repeat(np.arange(18), [8, 50, *[34] * 16])
    truth = kinds.clip(max=2)
    telling = rng.normal(size=(18, 32))[kinds] + 0.9 * rng.normal(size=(len(kinds), 32))
    method = AutoMethod(Features([telling, *rng.normal(size=(3, len(kinds), 5))]))
    shots = np.array([0, 8, 58])
    for _ in range(7):
        labels = np.where(np.isin(np.arange(len(truth)), shots), truth, -1)
        fit = method.fit(Supervision(labels, 3, np.ones(4)))
        shots = np.append(shots, fit.recommend_shots(3).add)
    return fit.weights[0], np.mean(fit.distributions()[:8].argmax(axis=1) == 0)


def test_beside_a_catch_all_smooth_noise_stays_out_and_a_rare_class_is_found():
    share, recall = np.mean([beside_a_catch_all(seed) for seed in range(10)], axis=0)
    assert share > 0.6
    assert recall > 0.35


def test_a_fit_that_reuses_the_last_one_equals_a_fresh_one(method):
    first = teach(TRUTH, 12, [Prior(names(TRUTH))])
    changes = [
        {"weights": np.array([1, 9, 1, 1.0])},
        {"weights": np.array([0, 1, 1, 1.0])},
        {"weights": np.array([1, 1, 1, 0.1])},
        {"junk": np.arange(300) > 150},
        {"priors": (Prior(names(TRUTH, 3)),)},
        {"labels": np.where(np.arange(300) == 3, 0, first.labels)},
    ]
    for change in changes:
        method.fit(first).distributions()
        reused, fresh = (
            m.fit(replace(first, **change)) for m in (method, AutoMethod(method.features))
        )
        np.testing.assert_array_equal(reused.distributions(), fresh.distributions())
