import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_multilabel_classification
from sklearn.metrics import f1_score

from anyshot import AnyshotError, FewShotEnsemble

X, TRUTH = make_multilabel_classification(300, 40, n_classes=3, length=200, random_state=0)


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_the_estimator_takes_and_gives_an_indicator_matrix(method):
    y = np.full_like(TRUTH[:200], -1)
    model = FewShotEnsemble(method, classes=["z", "a", "m"]).fit(X[:200], y)
    for _ in range(4):
        asked = model.recommend_shots(10).add
        y[asked] = TRUTH[asked]
        model.update(y)
    shots = y[:, 0] >= 0
    assert shots.sum() == 40
    assert model.classes_.tolist() == ["z", "a", "m"]
    assert (model.transduction_[shots] == y[shots]).all()
    assert (model.predict(X[:200]) == model.transduction_)[~shots].all()
    assert f1_score(TRUTH[200:], model.predict(X[200:]), average="micro") > 0.85
    assert (
        model.score(X[200:], TRUTH[200:]) == (model.predict(X[200:]) == TRUTH[200:]).all(1).mean()
    )


def test_every_form_of_the_matrix_gives_the_same_fit():
    forms = (TRUTH, TRUTH.astype(bool), TRUTH.tolist(), sparse.csr_array(TRUTH))
    first, *others = (FewShotEnsemble().fit(X, y).predict_proba(X[:5]) for y in forms)
    assert all(np.array_equal(first, other) for other in others)
    with pytest.raises(AnyshotError, match="1, 0, or -1"):
        FewShotEnsemble().fit(X, 2 * TRUTH)
