import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score

from anyshot.methods.cascade import gates
from anyshot.methods.cascade.distillation import Candidate, distil
from anyshot.methods.cascade.regression import PENALTY, regress
from anyshot.methods.cascade.student import Link, Student, Task
from anyshot.numerics.softmax import softmax

TAUGHT = 1500


@given(st.integers(0, 1000), st.integers(3, 30))
def test_held_out_scores_are_those_of_a_ridge_fitted_without_the_relatives(seed, n_groups):
    rng = np.random.default_rng(seed)
    raw = {k: rng.normal(size=(30, width)).astype(np.float32) for k, width in ((2, 5), (7, 40))}
    targets, related = rng.random((30, 3)), rng.permutation(30) % n_groups
    fitted = regress(raw, targets, related)
    vectors = [fitted.polynomial.transforms[k](raw[k]) for k in raw]
    wanted = targets - targets.mean(axis=0)
    aligned = np.array([np.vdot(x @ x.T, wanted @ wanted.T) for x in vectors])
    aligned /= [np.linalg.norm(x @ x.T) for x in vectors]
    weights = np.round(16 * (aligned / aligned.max()) ** 4)
    joined = np.hstack([*map(np.multiply, vectors, np.sqrt(weights / weights.sum()))])
    turned = np.hstack(vectors) / np.sqrt(2) @ fitted.polynomial.axes
    products = np.einsum("ni,nj->nij", turned, turned).reshape(30, -1)
    terms = np.column_stack([np.ones(30), joined, products])
    ridge = Ridge(PENALTY, fit_intercept=False)
    for out in (related == group for group in range(n_groups)):
        expected = ridge.fit(terms[~out], targets[~out]).predict(terms[out])
        np.testing.assert_allclose(fitted.held_out[out], expected, atol=1e-3)
    expected = ridge.fit(terms, targets).predict(terms)
    np.testing.assert_allclose(fitted.polynomial(raw), expected, atol=1e-3)


@pytest.mark.parametrize("thresholds", [None, np.full(3, 0.5)])
def test_scores_are_scaled_logits_that_stop_at_a_hundredth(thresholds):
    task = Task(np.ones(3, bool), thresholds)
    usual, sure = np.array([[0.6, 0.3, 0.1]]), np.array([[1.0, 0, 0]])
    np.testing.assert_allclose(task.probabilities(4.6 * task.scores(usual)), usual)
    np.testing.assert_allclose(task.probabilities(4.6 * task.scores(sure))[0, 1:], 0.01, atol=1e-3)


@pytest.mark.parametrize("thresholds", [None, np.full(4, 0.5)])
def test_a_link_recovers_the_probabilities_that_made_its_targets(thresholds):
    scores = np.random.default_rng(0).normal(size=(4000, 4))
    task = Task(np.array([True, True, False, True]), thresholds)
    true = task.probabilities(Link(np.array([1, 2, 3, 1.5]), np.array([0, -1, 5, 1]))(scores))
    found = task.probabilities(Link.fit(scores, true, task)(scores))
    np.testing.assert_allclose(found, true, atol=0.01)
    assert not found[:, 2].any()


@given(st.integers(0, 1000))
def test_macro_f1_is_scikit_learns(seed):
    given_labels, wanted = np.random.default_rng(seed).random((2, 12, 5)) < 0.15
    expected = f1_score(wanted, given_labels, average="macro", zero_division=0)
    assert gates.macro_f1(given_labels, wanted) == pytest.approx(expected)


def world(shares, noises, several=False, n=30_000):
    """A full model's probabilities, and views of its inputs under each of these noises."""
    rng = np.random.default_rng(0)
    centres = 1.2 * rng.normal(size=(len(shares), 12))
    if several:
        points = (rng.random((n, len(shares))) < shares) @ centres + rng.normal(size=(n, 12)) / 3
        teacher = 1 / (1 + np.exp(-10 * (points @ np.linalg.pinv(centres) - 0.5)))
    else:
        points = centres[rng.choice(len(shares), n, p=shares)] + rng.normal(size=(n, 12))
        teacher = softmax(points @ centres.T - (centres**2).sum(axis=1) / 2 + np.log(shares))
    views = [points + noise * rng.normal(size=points.shape) for noise in noises]
    task = Task(np.ones(len(shares), bool), np.full(len(shares), 0.5) if several else None)
    return dict(enumerate(np.float32(views))), teacher, task


def planned(views, teacher, task):
    costs, candidates = {0: 0.05, 1: 0.15, 2: 0.8}, []
    for last in views:
        read = range(last + 1)
        scores = task.scores(teacher[:TAUGHT])
        fitted = regress({k: views[k][:TAUGHT] for k in read}, scores, np.arange(TAUGHT))
        candidates.append(Candidate(fitted, {k: costs[k] for k in read}))
    return distil(candidates, teacher[:TAUGHT], task, costs)


def on_new_samples(plan, views, teacher):
    """The cascade's probabilities, the full model's, and which student answered."""
    found, stages = teacher[TAUGHT:].copy(), np.full(len(teacher) - TAUGHT, len(plan.students))
    for number, student in reversed(list(enumerate(plan.students))):
        own, sure = student({k: view[TAUGHT:] for k, view in views.items()})
        found[sure], stages[sure] = own[sure], number
    return found, teacher[TAUGHT:], stages


@pytest.mark.parametrize("several", [False, True])
def test_the_agreement_shares_and_cost_of_held_out_samples_hold_on_new_ones(several):
    views, teacher, task = world([0.3, 0.3, 0.2, 0.2], [1.0, 0.3], several)
    plan = planned(views, teacher, task)
    found, full, stages = on_new_samples(plan, views, teacher)
    assert [student.learners for student in plan.students] == [(0,), (0, 1)]
    assert gates.AGREEMENT <= plan.agreement < 0.985
    assert gates.macro_f1(task.chosen(found), task.chosen(full)) == pytest.approx(0.98, abs=0.01)
    shares = np.bincount(stages) / len(stages)
    np.testing.assert_allclose(shares[:2], plan.shares, atol=0.04)
    assert shares @ [0.05, 0.2, 1] == pytest.approx(plan.cost, abs=0.03)


def test_a_students_probabilities_are_calibrated():
    views, teacher, task = world([0.3, 0.3, 0.2, 0.2], [1.0])
    found, full, stages = on_new_samples(planned(views, teacher, task), views, teacher)
    found, full = found[stages == 0], full[stages == 0]
    right, said = full[np.arange(len(full)), found.argmax(axis=1)], found.max(axis=1)
    for some in np.array_split(np.argsort(said), 5):
        assert right[some].mean() == pytest.approx(said[some].mean(), abs=0.025)


def test_a_rare_class_keeps_its_recall(monkeypatch):
    views, teacher, task = world([0.02, 0.34, 0.32, 0.32], [1.0])

    def recall():
        found, full, _ = on_new_samples(planned(views, teacher, task), views, teacher)
        return np.mean(found[full.argmax(axis=1) == 0].argmax(axis=1) == 0)

    guarded = recall()
    monkeypatch.setattr(gates, "RARE", 0)
    assert recall() < 0.97 < guarded


def test_no_student_is_good_enough_on_features_that_say_nothing():
    assert planned(*world([0.5, 0.5], [100.0], n=TAUGHT)) is None


def test_no_student_answers_for_a_class_that_it_never_met():
    assert planned(*world([0.5, 0.5 - 1e-9, 1e-9], [0.1], n=TAUGHT)) is None


def test_a_student_answers_alike_from_its_arrays_and_in_any_batch():
    views, teacher, task = world([0.5, 0.5], [1.0], n=TAUGHT)
    (student,) = planned(views, teacher, task).students
    found, sure = student(views)
    again = Student.from_arrays(student.to_arrays(), None)
    for row in range(0, TAUGHT, 50):
        alone, sure_alone = again({0: views[0][[row]]})
        np.testing.assert_allclose(alone[0], found[row], atol=1e-7)
        assert sure_alone[0] == sure[row]
