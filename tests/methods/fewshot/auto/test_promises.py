"""What `auto` promises of its accuracy and of its probabilities."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from anyshot.methods.contracts import Prior, Supervision
from anyshot.methods.fewshot.auto import AutoMethod
from anyshot.methods.fewshot.diagnostics import suspect_shots
from anyshot.numerics.features import Features, unit
from benchmarks.data import load
from benchmarks.fewshot.protocol import Draw, lopsided

N = 600


def topics(seed=0, n_topics=6):
    rng = np.random.default_rng(seed)
    topic = np.arange(N) % n_topics
    return rng.normal(size=(n_topics, 48))[topic] + 0.7 * rng.normal(size=(N, 48)), topic


def fit(array, truth, n_shots, priors=(), groups=None):
    labels = np.where(np.arange(N) < n_shots, truth, -1)
    supervision = Supervision(labels, int(truth.max()) + 1, np.ones(1 + len(priors)), priors)
    return AutoMethod(Features([array]), groups=groups).fit(supervision)


@pytest.mark.parametrize(("name", "most_wrong"), [("cifar-fs", 3.5), ("eurosat", 8.5)])
def test_real_pools_are_nearly_right_after_four_labels_a_class(data, name, most_wrong):
    draw = Draw.of(load(name, data), "even", 0)
    assert draw.left_wrong(list(draw.rounds("auto"))[3]) < most_wrong


def test_a_smooth_learner_does_not_take_over_beside_a_catch_all_class(data):
    draw = lopsided(load("mnist", data), 0)
    assert draw.left_wrong(list(draw.rounds("auto"))[-1]) < 8


def test_classes_that_cut_across_the_clusters_are_learned_as_well_as_by_a_probe():
    ours, probes = [], []
    for seed in range(4):
        array = topics(seed)[0]
        truth = np.random.default_rng(seed).integers(2, size=N)
        array[:, :4] += truth[:, None]
        vectors = unit(array - array.mean(axis=0))
        probe = LogisticRegression(C=10, class_weight="balanced").fit(vectors[:96], truth[:96])
        probes.append(probe.score(vectors[96:], truth[96:]))
        ours.append(np.mean(fit(array, truth, 96).distributions()[96:].argmax(1) == truth[96:]))
    assert np.mean(ours) >= np.mean(probes) - 0.005


def test_names_alone_give_no_high_probability_and_labels_earn_it():
    array, truth = topics(n_topics=2)
    names = (Prior(np.eye(2)[truth]),)
    assert 0.6 < fit(array, truth, 0, names).distributions().max() < 0.85
    assert fit(array, truth, 60, names).distributions().max(axis=1).mean() > 0.95


def test_a_lone_class_is_only_as_likely_as_not():
    array, truth = topics()
    np.testing.assert_allclose(fit(array, 0 * truth, 30).distributions(), 0.5)
    np.testing.assert_allclose(fit(array, truth, 1).distributions().sum(axis=1), 0.5)


@pytest.mark.parametrize("n_shots", [4, 16, 64, 256])
@pytest.mark.parametrize("n_classes", [2, 5])
def test_noise_is_seldom_predicted_with_a_high_probability(n_shots, n_classes):
    sure = []
    for seed in range(3):
        rng = np.random.default_rng(seed)
        array, truth = rng.normal(size=(N, 48)), np.arange(N) % n_classes
        sure.append(fit(array, truth, n_shots).distributions()[n_shots:].max(axis=1) >= 0.9)
    assert np.mean(sure) < 0.02


def test_a_group_does_not_vouch_for_itself():
    """Each patient's samples are alike and share a class that nothing in them shows."""
    rng = np.random.default_rng(0)
    patient = np.arange(N) // 6
    array = rng.normal(size=(100, 48))[patient] + 0.6 * rng.normal(size=(N, 48))
    truth = rng.integers(2, size=100)[patient]
    alone, grouped = (fit(array, truth, 300, groups=groups) for groups in (None, patient))
    on_new_patients = [f.distributions()[300:].max(axis=1).mean() for f in (alone, grouped)]
    assert on_new_patients[0] > 0.7
    assert on_new_patients[1] < 0.62


def test_a_whole_group_with_the_wrong_label_is_suspected():
    rng = np.random.default_rng(0)
    site = np.arange(N) // 10
    truth = site % 2
    array = 0.8 * rng.normal(size=(2, 48))[truth] + rng.normal(size=(60, 48))[site]
    array += 0.6 * rng.normal(size=(N, 48))
    given = np.where(site == 3, 0, truth)
    assert suspect_shots(fit(array, given, 300)).flagged == 0
    suspects = suspect_shots(fit(array, given, 300, groups=site))
    assert set(site[suspects.rows[:10]]) == {3}
    assert suspects.flagged >= 10
