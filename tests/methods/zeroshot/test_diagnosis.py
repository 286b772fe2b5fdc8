import numpy as np
import pytest


def test_an_account_adds_up_to_the_gap_in_log_probability(fit):
    scores = fit.log_probabilities()
    for row in (0, fit.supervision.shots[3], fit.supervision.pool[-1]):
        account = fit.account(row, 2, 9)
        assert account.gap == pytest.approx(scores[row, 2] - scores[row, 9], abs=1e-3)
        difference = fit.vectors[2] - fit.vectors[9]
        np.testing.assert_allclose(account.attributes, account.activations * difference)
        # The paper's scores come from the attributes alone.
        assert {bool(term) for term in (account.intercept, account.shots, account.pool)} == {
            fit.predictor.scorer.hidden is None
        }


def test_a_new_sample_has_the_same_account(fit, noisy_world):
    new = fit.predictor.account([raw[0] for raw in noisy_world.raw], 2, 9)
    np.testing.assert_allclose(new.attributes, fit.account(0, 2, 9).attributes, atol=1e-4)


def test_equation_4_against_a_direct_sum(fit):
    supervision, diagnosis = fit.supervision, fit.diagnosis
    direct = np.zeros((2, 10, 20, 20))
    for row in supervision.shots:
        label = supervision.labels[row]
        predicted = np.nanargmax(fit.log_probabilities(np.array([row]), supervision.seen))
        f = fit.account(row, predicted, label).activations
        for k in range(10):
            summand = f[k] * (fit.vectors[predicted, k] - fit.vectors[label, k])
            direct[int(f[k] > 0), k, label, predicted] += (
                max(summand, 0) / supervision.counts[label]
            )
    assert diagnosis.errors.sum() > 20
    for over in (False, True):
        expected = direct[int(over)]
        np.testing.assert_allclose(diagnosis.bars(over), expected.sum(axis=2), atol=1e-5)
        for labels in (7, [5, 6, 7, 8]):
            by_prediction = expected[3, np.atleast_1d(labels)].sum(axis=0)
            np.testing.assert_allclose(
                diagnosis.breakdown(3, labels, over), by_prediction, atol=1e-5
            )


def test_the_rows_behind_a_bar_make_it_up(fit):
    diagnosis = fit.diagnosis
    bars = diagnosis.bars(over=False)
    attribute, label = np.unravel_index(bars.argmax(), bars.shape)
    places = diagnosis.behind(attribute, label, over=False)
    heights = -diagnosis.blame[places, attribute]
    assert heights.sum() / diagnosis.counts[label] == pytest.approx(bars.max())
    assert list(heights) == sorted(heights, reverse=True)
    assert set(fit.supervision.labels[diagnosis.rows[places]]) == {label}
    predicted = diagnosis.predicted[places[0]]
    narrowed = diagnosis.behind(attribute, label, False, predicted)
    np.testing.assert_array_equal(narrowed, places[diagnosis.predicted[places] == predicted])


def test_confusions_name_the_twin_and_what_separates_them(world):
    table = world.table.copy()
    table[0] = table[12]
    table[0, [4, 6]] += [-0.3, 0.1]
    twin, *others = world.model().fit(world.supervision(table=table)).confusions(0, n=3)
    assert (twin.label, list(twin.attributes), len(others)) == (12, [4, 6], 2)
    assert twin.shares[0] < 0 < twin.shares[1]
    assert twin.similarity > others[0].similarity >= others[1].similarity
