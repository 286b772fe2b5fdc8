"""Attributes' words and answers as the model's starting point."""

from dataclasses import replace

import numpy as np
import pytest

from anyshot.errors import AnyshotError
from anyshot.methods.zeroshot import AttributeModel, AttributePredictor, TooLittleToFitError
from anyshot.methods.zeroshot.auto import constants
from anyshot.methods.zeroshot.auto.words import separated
from anyshot.numerics.features import Features


@pytest.fixture(scope="module")
def world(make_world):
    return make_world(n_classes=24, n_unseen=8, shots=5, widths=(40, 16), noise=4)


def with_seen(world, n_seen, **changes):
    labels = np.where(world.truth < world.n_unseen + n_seen, world.labels, -1)
    return world.supervision(**{"labels": labels, "words": world.words(), **changes})


def misread(world, attributes):
    """Words that say the opposite of what these attributes are."""
    return {0: world.words()[0] * np.where(np.isin(range(10), attributes), -1, 1)[:, None]}


@pytest.mark.parametrize("n_attributes", [5, 20])
def test_separating_the_words_is_a_ridge_inverse_in_either_form(n_attributes):
    rng = np.random.default_rng(0)
    embeddings, directions = rng.normal(size=(n_attributes, 8)), rng.normal(size=(n_attributes, 3))
    overlap = embeddings @ embeddings.T + constants.WORD_RIDGE * np.eye(n_attributes)
    np.testing.assert_allclose(
        separated(directions, embeddings), np.linalg.solve(overlap, directions), atol=1e-6
    )


@pytest.mark.parametrize("n_seen", [0, 1, 2, 3, 16])
def test_words_need_no_seen_class_and_the_account_stays_exact(world, n_seen):
    fit = world.model().fit(with_seen(world, n_seen))
    assert world.unseen_accuracy(fit) > 0.8
    scores, account = fit.log_probabilities()[0], fit.account(0, 2, 9)
    assert account.gap == pytest.approx(scores[2] - scores[9], abs=1e-3)
    assert account.attributes.all()
    assert bool(account.shots) == bool(n_seen)
    assert fit.diagnosis.counts.sum() == 5 * n_seen


def test_seen_classes_overrule_words_that_mislead(world):
    model, words = world.model(), misread(world, range(10))
    none, many = (model.fit(with_seen(world, n, words=words)) for n in (0, 16))
    without = model.fit(with_seen(world, 16, words={}))
    assert world.unseen_accuracy(none) < 0.1
    np.testing.assert_array_equal(many.log_probabilities(), without.log_probabilities())


def test_attributes_without_words_give_the_model_without_words(world):
    model, blank = world.model(), {0: np.zeros((10, 40), np.float32)}
    fits = [model.fit(with_seen(world, 16, words=words)) for words in (blank, {})]
    np.testing.assert_array_equal(*(fit.log_probabilities() for fit in fits))
    with pytest.raises(TooLittleToFitError, match="there are none"):
        model.fit(with_seen(world, 0, words=blank))


def test_the_words_of_an_attribute_at_weight_0_change_nothing(world):
    weights = 1.0 * (np.arange(10) > 0)
    fits = [
        world.model().fit(with_seen(world, 3, weights=weights, words=misread(world, wrong)))
        for wrong in ([], [0])
    ]
    np.testing.assert_allclose(*(fit.log_probabilities() for fit in fits), atol=1e-4)


@pytest.mark.parametrize("n_seen", [0, 2])
def test_without_the_pool_wide_features_keep_the_words_and_ignore_the_pool(make_world, n_seen):
    world, results = make_world(8, 6, shots=5, widths=(500, 400), noise=8), []
    raw = [array - array.mean(axis=0) for array in world.raw]
    supervision = with_seen(world, n_seen)
    for rows in (np.arange(len(world.truth)), np.union1d(supervision.shots, [0])):
        part = replace(supervision, labels=supervision.labels[rows])
        features = Features([array[rows] for array in raw], fit_rows=part.shots)
        predictor = AttributeModel(features, use_pool=False).fit(part).predictor
        results.append(AttributePredictor.from_arrays(predictor.to_arrays()).log_probabilities(raw))
    np.testing.assert_allclose(*results, atol=1e-2)
    assert np.mean(results[0][:180, :6].argmax(axis=1) == world.truth[:180]) > 0.8


def answers_for(world, attributes, n=16):
    """True answers on samples of the classes that clearly have an attribute, or clearly not."""
    rng, answers = np.random.default_rng(0), []
    for k in attributes:
        values = world.table[world.truth, k]
        rows = rng.choice(np.flatnonzero(np.abs(values - 0.5) > 0.25), n, replace=False)
        answers += [(row, k, values[row] > 0.5) for row in rows]
    return np.array(answers)


def test_answers_alone_make_a_model_and_turn_a_misread_attribute_round(world):
    model = world.model()
    answered = with_seen(world, 0, words={}, answers=answers_for(world, range(10)))
    assert world.unseen_accuracy(model.fit(answered)) > 0.6
    wrong = with_seen(world, 0, words=misread(world, [3]))
    before, after = (
        np.corrcoef(model.readings(each).of(3), world.table[world.truth, 3])[0, 1]
        for each in (wrong, replace(wrong, answers=answers_for(world, [3])))
    )
    assert before < -0.3 < 0.2 < after


def test_the_labels_tell_which_attributes_are_read_well(world):
    model, words = world.model(), misread(world, [3])
    words[0][9] = 0
    found = model.readings(with_seen(world, 16, words=words)).agreement()
    assert found.high[3] < 0 < np.delete(found.low, 3).min()
    few = model.readings(with_seen(world, 3, words=words)).agreement()
    assert np.nanmedian(few.correlation) > 0.3
    assert np.isnan([*few.low, few.correlation[9]]).all()
    assert np.isnan(model.readings(with_seen(world, 0)).agreement().correlation).all()


def test_an_attribute_in_which_the_seen_classes_agree_has_no_agreement(world):
    table = world.table.copy()
    table[world.n_unseen :, 2] = 0.3
    for words in (world.words(), {}):
        found = world.model().readings(with_seen(world, 16, table=table, words=words)).agreement()
        assert list(np.flatnonzero(np.isnan(found.correlation))) == [2]


@pytest.mark.parametrize("n_seen", [5, 16])
def test_an_attribute_that_features_know_nothing_of_is_seldom_called_reliable(world, n_seen):
    table = np.random.default_rng(2).random((24, 200))
    found = world.model().readings(with_seen(world, n_seen, words={}, table=table)).agreement()
    assert np.mean(found.low > 0) < 0.1


@pytest.mark.parametrize(("n_seen", "basis"), [(4, "stand-in shots"), (16, "classes")])
def test_better_words_get_the_verdict_better(world, n_seen, basis):
    before = with_seen(world, n_seen, words=misread(world, range(6)))
    verdict = world.model().verdict(before, with_seen(world, n_seen))
    assert (verdict.outcome, verdict.basis) == ("better", basis)


def test_a_verdict_needs_a_shot_and_the_papers_method_takes_no_words(world):
    with pytest.raises(TooLittleToFitError, match="Label a few"):
        world.model().verdict(with_seen(world, 0), with_seen(world, 0))
    with pytest.raises(AnyshotError, match="neither words"):
        world.model("paper").fit(with_seen(world, 16))
