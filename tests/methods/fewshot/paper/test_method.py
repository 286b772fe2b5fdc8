import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import softmax

from anyshot.errors import AnyshotError
from anyshot.methods.contracts import Prior, Supervision
from anyshot.methods.fewshot import Features, build_method
from anyshot.methods.fewshot.paper import PaperPredictor, tallies
from anyshot.methods.fewshot.paper import method as module
from anyshot.methods.fewshot.paper.learners import Shots


@pytest.fixture
def fit(four_blobs):
    return lambda **supervision: build_method("paper", four_blobs.features).fit(
        four_blobs.supervision(**supervision)
    )


def names(truth, untaught=()):
    scores = 0.1 * np.eye(4)[truth] + np.random.default_rng(0).normal(0, 0.02, (len(truth), 4))
    scores[:, list(untaught)] = np.nan
    return Prior(scores)


def test_learners_and_ensemble_follow_equation_1(four_blobs, fit):
    weights = np.array([2, 0, 1, 0.5])
    each = []
    for k in range(4):
        vectors = four_blobs.features.of(k)
        votes = softmax(-cdist(vectors, vectors[:10], "sqeuclidean") / 0.1, axis=1)
        each.append(votes @ np.eye(4)[four_blobs.truth[:10]])
    fitted = fit(shots=range(10), weights=weights)
    rows = np.array([40, 3])
    for k in range(4):
        np.testing.assert_allclose(fitted.learner_distributions(k, rows), each[k][rows], atol=1e-5)
    for other in (None, np.array([2, 1, 1, 0.5]), np.array([0, 1.0, 0, 0])):
        expected = np.average(each, axis=0, weights=weights if other is None else other)
        np.testing.assert_allclose(fitted.distributions(None, other), expected, atol=1e-5)
        np.testing.assert_allclose(fitted.distributions(rows, other), expected[rows], atol=1e-5)
    np.testing.assert_allclose(fitted.weights, weights / 3.5)


@pytest.mark.parametrize(("most_parties", "most_summed"), [(100, 5), (4, 11)])
def test_kept_votes_do_not_depend_on_the_order_of_edits_and_only_changes_are_summed(
    four_blobs, monkeypatch, most_parties, most_summed
):
    first, more = (four_blobs.supervision(shots=range(n)) for n in (40, 41))
    steps = [
        (first, 40),
        (more, most_summed),
        (replace(more, weights=np.array([1, 5, 1, 1.0])), 0),
        (first, most_summed),
        (replace(first, n_classes=5), 0),
        (replace(first, labels=np.where(np.arange(160) == 1, 2, first.labels)), 2 * most_summed),
    ]
    plain = [build_method("paper", four_blobs.features).fit(s).distributions() for s, _ in steps]
    monkeypatch.setattr(tallies, "LEAST_SHOTS", 1)
    monkeypatch.setattr(tallies, "PARTY", (1, 4))
    monkeypatch.setattr(tallies, "BLOCK", 64)
    monkeypatch.setattr(tallies, "MOST_VALUES", 4 * 160 * most_parties)
    pairs, sums = [], Shots.sums

    def counted(self, shots, samples, own=None):
        pairs.append(len(shots) * len(samples))
        return sums(self, shots, samples, own)

    monkeypatch.setattr(Shots, "sums", counted)
    method, rows = build_method("paper", four_blobs.features), np.r_[150, 90:50:-1]
    for (supervision, n_shots), expected in zip(steps, plain, strict=True):
        restarted = build_method("paper", four_blobs.features).fit(supervision).distributions()
        pairs.clear()
        fitted = method.fit(supervision)
        np.testing.assert_array_equal(fitted.distributions(), restarted)
        assert sum(pairs) <= 4 * 160 * n_shots
        assert max(map(len, method.tallies.values())) <= most_parties
        np.testing.assert_allclose(restarted, expected, atol=1e-5)
        np.testing.assert_allclose(fitted.distributions(rows), expected[rows], atol=1e-5)


def test_a_prior_on_classes_with_shots_is_one_more_learner(four_blobs, fit):
    fitted = fit(weights=(1, 1, 1, 1, 3), priors=(names(four_blobs.truth),))
    each = [fitted.learner_distributions(k) for k in range(5)]
    expected = np.average(each, axis=0, weights=[1, 1, 1, 1, 3])
    np.testing.assert_allclose(fitted.distributions(), expected, atol=1e-5)


def test_shots_cannot_outvote_a_class_known_only_by_a_prior(four_blobs, fit):
    truth = four_blobs.truth
    fitted = fit(shots=[0, 1, 2], weights=(9, 9, 9, 9, 0.1), priors=(names(truth),))
    ensemble, prior = fitted.distributions(), fitted.learner_distributions(4)
    np.testing.assert_allclose(ensemble[:, 3], prior[:, 3], atol=1e-5)
    assert (ensemble[truth == 3].argmax(axis=1) == 3).mean() > 0.9
    assert not fitted.learner_distributions(0)[:, 3].any()
    assert fitted.recommend_learners()[4]


def test_one_prior_cannot_outvote_a_class_known_only_by_another(four_blobs, fit):
    truth = four_blobs.truth
    priors = (names(truth), names(truth, untaught=[3]))
    predicted = fit(shots=[], weights=(1, 1, 1, 1, 1, 9), priors=priors).distributions()
    assert (predicted.argmax(axis=1) == truth).mean() > 0.9


@pytest.mark.parametrize("shots", [[], [0], [0, 1, 4, 5], range(12)])
@pytest.mark.parametrize("prior_weight", [0, 2])
def test_a_stored_predictor_gives_the_fits_answers(four_blobs, fit, shots, prior_weight, tmp_path):
    prior = names(four_blobs.truth, untaught=[0])
    fitted = fit(shots=shots, weights=(1, 0, 2, 1, prior_weight), priors=(prior,))
    np.savez(tmp_path / "model.npz", **fitted.predictor().to_arrays())
    with np.load(tmp_path / "model.npz") as arrays:
        predictor = PaperPredictor.from_arrays(arrays)
    assert 1 not in predictor.learners
    inputs = {k: [*four_blobs.raw, prior.scores][k] for k in predictor.learners}
    np.testing.assert_allclose(predictor.distributions(inputs), fitted.distributions(), atol=1e-5)
    np.testing.assert_allclose(fitted.distributions().sum(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("solver", ["fast", "admm"])
@pytest.mark.parametrize(("labels", "n_classes"), [([-1], 0), ([-1] * 3, 2), ([0, -1, 0], 1)])
@pytest.mark.parametrize("spread", [0, 1])
def test_every_question_has_an_answer_with_almost_nothing_taught(solver, labels, n_classes, spread):
    features = Features([spread * np.eye(len(labels))] * 3)
    supervision = Supervision(np.array(labels), n_classes, np.ones(3))
    fitted = build_method("paper", features, solver=solver).fit(supervision)
    expected = np.full((len(labels), n_classes), 1 / max(1, n_classes))
    np.testing.assert_allclose(fitted.distributions(), expected)
    assert sorted(fitted.recommend_shots(5).add) == supervision.pool.tolist()
    assert fitted.recommend_learners().all()
    assert fitted.adjust_weight(0, np.array([0]), True) is None


def test_first_suggestions_reach_every_class(four_blobs, fit):
    assert set(four_blobs.truth[fit(shots=[]).recommend_shots(4).add]) == {0, 1, 2, 3}


@pytest.mark.parametrize("settings", [{}, {"solver": "admm"}, {"sampling_ratio": 0.01}])
def test_suggestions_keep_to_the_region_and_skip_what_is_barred(four_blobs, settings):
    supervision = four_blobs.supervision(junk=np.arange(160) % 10 == 5)
    fitted = build_method("paper", four_blobs.features, **settings).fit(supervision)
    region, exclude = np.arange(60), np.arange(20, 30)
    allowed = set(range(12, 60)) - set(exclude) - {15, 35, 45, 55}
    add = fitted.recommend_shots(7, region, exclude).add
    assert len(set(add)) == 7
    assert set(add) <= allowed
    assert set(fitted.recommend_shots(100, region, exclude).add) == allowed


def test_a_long_list_of_suggestions_comes_in_batches_without_repeats(fit, monkeypatch):
    monkeypatch.setattr(module, "BATCH", 8)
    assert len(set(fit().recommend_shots(30).add) - set(range(12))) == 30


def test_a_copy_of_a_shot_is_removed_but_never_a_classes_last(four_blobs):
    features = Features([raw[[0, 0, 1, 1, *range(4, 160)]] for raw in four_blobs.raw])
    supervision = replace(four_blobs.supervision(), labels=np.array([0, 0, 1, 2] + [-1] * 156))
    assert build_method("paper", features).fit(supervision).recommend_shots(2).remove.tolist() == [
        1
    ]


@pytest.mark.parametrize("solver", ["fast", "admm"])
def test_good_learners_are_recommended_even_when_off(four_blobs, solver):
    method = build_method("paper", four_blobs.features, solver=solver)
    keep = method.fit(four_blobs.supervision(weights=(0, 0, 1, 1))).recommend_learners()
    assert keep.tolist() == [True, True, False, False]


def test_a_shot_does_not_vouch_for_itself(fit):
    assert fit().learner_terms()[1][3] > np.log(4)
    assert not fit(shots=range(4)).learner_terms()[1].any()


@pytest.mark.parametrize("shots", [range(12), [0, 1, 2]])
def test_lowering_a_harmful_weight_mends_the_selected_samples(four_blobs, fit, shots):
    supervision = {"shots": shots, "priors": (names(four_blobs.truth),)}
    fitted = fit(weights=(1, 1, 1, 6, 1), **supervision)
    wrong = np.flatnonzero(fitted.distributions().argmax(axis=1) != four_blobs.truth)
    weight = fitted.adjust_weight(3, wrong, increase=False)
    after = fit(weights=(1, 1, 1, weight, 1), **supervision).distributions(wrong)
    assert (after.argmax(axis=1) == four_blobs.truth[wrong]).mean() > 0.8


@pytest.mark.parametrize(
    "settings", [{"name": "best"}, {"solver": "exact"}, {"sampling_ratio": 0}], ids=str
)
def test_unknown_settings_are_named(four_blobs, settings):
    with pytest.raises(AnyshotError, match=f"not {next(iter(settings.values()))!r}"):
        build_method(**{"name": "paper", **settings}, features=four_blobs.features)


def test_the_mathematics_loads_without_scikit_learn():
    script = "import sys, anyshot.methods.fewshot, anyshot.methods.layout\n"
    script += "sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
