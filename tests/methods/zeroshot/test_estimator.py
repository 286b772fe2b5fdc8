import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_classifiers_train, parametrize_with_checks

from anyshot import AnyshotError, AttributeClassifier

NAMES = np.array([f"class {k}" for k in range(20)])
CANNOT_APPLY = {
    "check_classifiers_classes": "It uses -1 as a class, which here means unlabelled.",
    "check_classifiers_train": "It expects only the classes in y, but the table sets the classes.",
}


@parametrize_with_checks(
    [AttributeClassifier(np.eye(4), method) for method in ("auto", "paper")],
    expected_failed_checks=lambda _: CANNOT_APPLY,
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_scikit_learns_training_check_passes_given_a_table_that_fits(method):
    class Fitting(AttributeClassifier):
        def fit(self, X, y):
            self.attributes = np.eye(len(np.unique(y)))
            return super().fit(X, y)

    check_classifiers_train("AttributeClassifier", Fitting(None, method))


@pytest.fixture
def X(world):
    return np.hstack(world.raw)


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_new_samples_among_unseen_classes_or_all(world, method):
    X = dict(zip("ab", world.raw, strict=True))
    model = AttributeClassifier(world.table, method).fit(X, world.labels)
    assert list(model.unseen_classes_) == [0, 1, 2, 3]
    new, truth = {name: raw[:120] for name, raw in X.items()}, world.truth[:120]
    assert model.score(new, truth, classes=[0, 1, 2, 3]) > 0.75
    assert model.score(X, world.truth) > 0.7
    np.testing.assert_array_equal(model.transduction_[:120], model.predict(new))
    probabilities = model.predict_proba(new, classes=[2, 7])
    np.testing.assert_allclose(probabilities[:, [2, 7]].sum(axis=1), 1)
    assert not np.delete(probabilities, [2, 7], axis=1).any()
    gaps = [account.gap for account in model.explain(new, 2, 7)]
    np.testing.assert_allclose(gaps, np.log(probabilities[:, 2] / probabilities[:, 7]), atol=1e-3)


def test_names_come_from_classes_or_a_data_frame(world, X):
    expected = NAMES[AttributeClassifier(world.table).fit(X, world.labels).predict(X, [0, 1, 5])]
    named = [NAMES[label] if label >= 0 else None for label in world.labels]
    for model, y in [
        (AttributeClassifier(world.table, classes=list(NAMES)), named),
        (AttributeClassifier(world.table.tolist(), classes=NAMES), world.labels),
        (AttributeClassifier(pd.DataFrame(world.table, index=NAMES)), pd.Series(named)),
    ]:
        predicted = model.fit(X, y).predict(X, classes={"class 0", "class 1", "class 5"})
        np.testing.assert_array_equal(predicted, expected)


def test_tensors_are_accepted(world, X):
    torch = pytest.importorskip("torch")
    model = AttributeClassifier(torch.tensor(world.table), weights=torch.ones(10))
    model.fit(torch.tensor(X, requires_grad=True), torch.tensor(world.labels))
    assert model.score(torch.tensor(X), world.truth) > 0.7


def test_a_pipeline_under_grid_search(world, X):
    pipeline = make_pipeline(StandardScaler(), AttributeClassifier(world.table))
    grid = {"attributeclassifier__use_pool": [True, False]}
    assert GridSearchCV(pipeline, grid, cv=2).fit(X, world.labels).best_score_ > 0.7


def test_diagnosis_and_steering(noisy_world):
    model = AttributeClassifier(noisy_world.table)
    with pytest.raises(NotFittedError):
        model.diagnose()
    model.fit(np.hstack(noisy_world.raw), noisy_world.labels)
    assert model.diagnose().bars(over=True).any()
    assert model.judge(weights=np.arange(10) < 2).outcome == "worse"
    assert model.judge(attributes=noisy_world.table[::-1]).outcome == "worse"
    assert model.recommend_weights() is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "best"}, "method must be"),
        ({"classes": [*NAMES, "one more"]}, "21 classes, but attributes has 20 rows"),
        ({"attributes": np.eye(5)}, "label 5"),
        ({"weights": [1, 2]}, "10 numbers"),
        ({"weights": {"tail": 2}}, "must be a list"),
    ],
)
def test_mistakes_are_named(world, X, options, message):
    with pytest.raises(AnyshotError, match=message):
        AttributeClassifier(**{"attributes": world.table, **options}).fit(X, world.labels)


def test_a_table_to_judge_is_matched_by_its_class_names(world, X):
    table = pd.DataFrame(world.table, index=NAMES)
    verdict = AttributeClassifier(table).fit(X, world.labels).judge(attributes=table[::-1])
    assert (verdict.low, verdict.high, len(verdict.unjudged)) == (0, 0, 0)


def test_an_unknown_candidate_is_named(world, X):
    model = AttributeClassifier(world.table, classes=NAMES).fit(X, world.labels)
    with pytest.raises(AnyshotError, match="'fox'"):
        model.predict(X, classes=["fox"])


@pytest.mark.parametrize(("width", "n_classes"), [(1, 60), (3, 8), (30, 60)])
def test_classes_whose_shots_are_all_one_sample_are_fitted(width, n_classes):
    rng = np.random.default_rng(0)
    y = np.append(np.arange(1800) % n_classes, np.full(700, -1))
    X = np.where(y[:, None] < 0, rng.normal(size=(len(y), width)), rng.normal(size=width))
    model = AttributeClassifier(rng.random((n_classes + 1, 5))).fit(X, y)
    np.testing.assert_allclose(model.predict_proba(X).sum(axis=1), 1, atol=1e-4)


def test_one_noiseless_class_with_nearly_all_the_shots_is_fitted():
    rng = np.random.default_rng(0)
    truth = np.r_[np.zeros(20_000, int), np.arange(42) % 6]
    X, y = rng.normal(size=(6, 300)).astype(np.float32)[truth], np.r_[truth[:-30], [-1] * 30]
    model = AttributeClassifier(rng.random((7, 5))).fit(X, y)
    assert set(model.transduction_[-30:][truth[-30:] == 0]) == {0}


@pytest.mark.parametrize(("label", "reason"), [(0, "has no attributes"), (-1, "unlabelled")])
def test_explain_refuses_a_class_that_the_model_does_not_score(world, X, label, reason):
    table = world.table.copy()
    table[0] = np.nan
    with pytest.raises(AnyshotError, match=reason):
        AttributeClassifier(table).fit(X, world.labels).explain(X[:1], label, 5)
