"""Classes may be given in any order. Results are sorted, as scikit-learn's scorers assume."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import get_scorer

from anyshot import AttributeClassifier, FewShotEnsemble

NAMES = np.array(["wren", "crow", "tit", "gull"])
POSITIONS = np.arange(120) % 4
X = 6 * np.eye(4, 40)[POSITIONS] + np.random.default_rng(0).normal(size=(120, 40)) / 2
TRAITS = np.eye(4)


@pytest.mark.parametrize("names", [NAMES, np.array([7, 2, 9, 4])])
@pytest.mark.parametrize("method", ["auto", "paper"])
@pytest.mark.parametrize(
    "make",
    [
        lambda method, names: FewShotEnsemble(method, classes=names),
        lambda method, names: AttributeClassifier(TRAITS, method, classes=names),
        lambda method, names: AttributeClassifier(pd.DataFrame(TRAITS, index=names), method),
    ],
)
def test_probability_scorers_are_right(make, method, names):
    y = names[POSITIONS]
    model = make(method, names).fit(X, y)
    assert model.classes_.tolist() == sorted(names)
    assert get_scorer("roc_auc_ovr")(model, X, y) > 0.99
    assert (model.predict(X) == y).mean() > 0.95
    assert (model.transduction_ == y).all()


def test_a_prior_and_positions_in_y_follow_the_given_order():
    y, prior = np.where(np.arange(120) < 2, POSITIONS, -1), np.eye(4)[POSITIONS]
    model = FewShotEnsemble(classes=NAMES).fit(X, y, prior)
    for change in (lambda: model, lambda: model.update(y), lambda: model.set_weights([1, 2])):
        fitted = change()
        assert (fitted.transduction_ == NAMES[POSITIONS]).all()
        assert (fitted.classes_[fitted.label_distributions_.argmax(1)] == NAMES[POSITIONS]).all()
        assert fitted.score(X, POSITIONS, prior=prior) == 1


def test_candidates_and_accounts_go_by_name():
    model = AttributeClassifier(TRAITS, classes=NAMES).fit(X, POSITIONS)
    assert set(model.predict(X, classes=["wren", "tit"])) == {"wren", "tit"}
    assert model.explain(X[:1], "wren", "crow")[0].gap > 0
