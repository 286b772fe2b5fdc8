import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from anyshot import AnyshotError, FewShotEnsemble

METHODS = ["auto", "paper"]
NAMES = np.array(["ant", "bee", "cat", "dog"])
SLICES = {name: slice(16 * k, 16 * k + 16) for k, name in enumerate("abcd")}
CANNOT_APPLY = {"check_classifiers_classes": "It uses -1 as a class, which here means unlabelled."}


@parametrize_with_checks(
    [FewShotEnsemble(method) for method in METHODS], expected_failed_checks=lambda _: CANNOT_APPLY
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.fixture(params=METHODS)
def model(request):
    return FewShotEnsemble(request.param)


@pytest.fixture
def X(four_blobs):
    return dict(zip("abcd", four_blobs.raw, strict=True))


@pytest.fixture
def y(four_blobs):
    return four_blobs.supervision().labels


def test_the_pool_and_new_samples_are_classified(model, X, y, four_blobs):
    model.fit({name: raw[:120] for name, raw in X.items()}, y[:120])
    assert (model.transduction_ == four_blobs.truth[:120]).mean() > 0.85
    np.testing.assert_array_equal(model.label_distributions_[:12], np.eye(4)[y[:12]])
    assert model.learner_weights_.sum() == pytest.approx(1)
    new = {name: X[name][120:] for name in "dcba"}
    assert model.score(new, four_blobs.truth[120:]) > 0.85


def test_every_form_of_x_gives_the_same_model(model, X, y):
    expected = model.fit(X, y).label_distributions_
    whole = np.hstack(list(X.values()))
    frame = pd.DataFrame(whole).add_prefix("x")
    by_name = {name: list(frame.columns[columns]) for name, columns in SLICES.items()}
    for table, learners in [(whole, SLICES), (frame, by_name), (whole.tolist(), SLICES)]:
        other = clone(model).set_params(learners=learners).fit(table, y)
        np.testing.assert_allclose(other.label_distributions_, expected, atol=1e-4)


def test_tensors_are_accepted(X, y):
    torch = pytest.importorskip("torch")
    tensor = torch.tensor(X["a"], dtype=torch.bfloat16, requires_grad=True)
    model = FewShotEnsemble("paper").fit(tensor, torch.tensor(y))
    assert model.score(tensor, y) == 1


@pytest.mark.parametrize(
    "form",
    [list, np.array, pd.Series, pd.Categorical]
    + [lambda y, gap=gap: [name or gap for name in y] for gap in (-1, "")],
)
def test_named_labels_with_gaps(X, y, form):
    model = FewShotEnsemble("paper").fit(X, form([NAMES[c] if c >= 0 else None for c in y]))
    expected = NAMES[FewShotEnsemble("paper").fit(X, y).transduction_]
    np.testing.assert_array_equal(model.transduction_, expected)


@pytest.mark.parametrize(
    "form",
    [pl.Series, lambda y: [pd.NA if c is None else c for c in y]]
    + [lambda y, kind=kind: pd.Series(y, dtype=kind) for kind in ("Int64", "UInt8", "category")],
)
def test_numbered_labels_with_gaps(X, y, form):
    model = FewShotEnsemble("paper").fit(X, form([int(c) if c >= 0 else None for c in y]))
    assert model.classes_.dtype.kind == "i"
    expected = FewShotEnsemble("paper").fit(X, y).transduction_
    np.testing.assert_array_equal(model.transduction_, expected)


def test_from_no_labels_the_loop_ends_where_a_fresh_fit_does(model, X, four_blobs):
    y = np.full(160, -1)
    model.fit(X, y)
    with pytest.raises(AnyshotError, match="no class"):
        model.predict(X)
    for _ in range(2):
        add = model.recommend_shots(5).add
        assert (y[add] == -1).sum() == 5
        y[add] = four_blobs.truth[add]
        assert model.update(y) is model
    fresh = clone(model).fit(X, y)
    np.testing.assert_allclose(model.label_distributions_, fresh.label_distributions_, atol=1e-5)


def test_a_class_without_shots_is_found_by_its_prior(model, X, y, four_blobs):
    prior = np.eye(4)[four_blobs.truth] + np.random.default_rng(0).normal(0, 0.2, (160, 4))
    model.set_params(classes=list(NAMES)).fit(X, np.where(y == 3, -1, y), prior)
    assert model.learner_names_ == [*"abcd", "prior"]
    assert (model.predict(X, prior)[3::4] == "dog").mean() > 0.8
    with pytest.raises(AnyshotError, match="fitted with a prior"):
        model.predict(X)


def test_weights_can_be_recommended_and_set(model, X, y):
    keep = model.fit(X, y).recommend_learners()
    assert keep["a"] or keep["b"]
    assert not keep["d"]
    assert model.set_weights(keep).learner_weights_[3] == 0
    given = clone(model).set_params(weights=keep).fit(X, y)
    np.testing.assert_allclose(given.label_distributions_, model.label_distributions_, atol=1e-5)


def test_an_adjusted_weight_is_applied(X, y, four_blobs):
    model = FewShotEnsemble("paper", weights={"d": 8}).fit(X, y)
    wrong = model.transduction_ != four_blobs.truth
    assert model.adjust_weight("d", wrong, increase=False) == model.user_weights_[3] < 8
    assert (model.transduction_ != four_blobs.truth).sum() < wrong.sum() / 4


def test_advice_for_a_region(model, X, y):
    add = model.fit(X, y).recommend_shots(9, region=range(10, 17), exclude=[12]).add
    assert sorted(add) == [13, 14, 15, 16]


def test_grid_search_over_a_pipeline_scores_labelled_samples_only(X, four_blobs):
    pipeline = make_pipeline(StandardScaler(), FewShotEnsemble(learners=SLICES))
    search = GridSearchCV(pipeline, {"fewshotensemble__method": METHODS}, cv=2, error_score="raise")
    search.fit(np.hstack(list(X.values())), four_blobs.supervision(shots=range(40)).labels)
    assert search.cv_results_["mean_test_score"].min() > 0.85


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda m, X, y: m.fit({}, y), "no learner"),
        (lambda m, X, y: m.fit({**X, "a": X["a"][1:]}, y), "same samples"),
        (lambda m, X, y: m.fit(X, y[1:]), "y has 159"),
        (lambda m, X, y: m.fit(X, np.where(y < 0, np.nan, y)), "Give -1"),
        (lambda m, X, y: m.fit(X, ["ant", 2] * 80), "mixes names and numbers"),
        (lambda m, X, y: m.fit(X, y, np.ones((160, 3))), r"here \(160, 4\)"),
        (lambda m, X, y: m.fit(X, y, np.where(np.eye(160, 4), np.nan, 1)), "whole columns"),
        (lambda m, X, y: m.set_params(classes=[0, 1]).fit(X, y), "label 2"),
        (lambda m, X, y: m.set_params(learners={"a": [99]}).fit(X["a"], y), "16 columns"),
        (lambda m, X, y: m.fit(X, y).predict({"a": X["a"]}), "but fit saw"),
        (lambda m, X, y: m.fit(X, y).predict(X, np.ones((160, 4))), "without a prior"),
        (lambda m, X, y: m.fit(X, y).set_weights({"e": 1}), "named 'e'"),
        (lambda m, X, y: m.fit(X, y).set_weights([0, 0, 0, 0]), "not all 0"),
        (lambda m, X, y: m.fit(X, y).recommend_shots(-1), "0 or more"),
        (lambda m, X, y: m.fit(X, y).recommend_shots(1, region=[160]), "0 to 159"),
    ],
)
def test_mistakes_are_explained(X, y, mistake, message):
    with pytest.raises(AnyshotError, match=message):
        mistake(FewShotEnsemble("paper"), X, y)


def test_advice_needs_a_fit():
    with pytest.raises(NotFittedError):
        FewShotEnsemble().recommend_shots(1)
