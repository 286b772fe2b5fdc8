import numpy as np
import pytest
from sklearn.datasets import load_digits

from anyshot.errors import AnyshotError, CancelledError
from anyshot.methods.zeroshot import (
    AttributeModel,
    AttributePredictor,
    AttributeSupervision,
    TooLittleToFitError,
)
from anyshot.numerics.features import Features

METHODS = ["auto", "paper"]


@pytest.mark.parametrize("method", METHODS)
def test_unseen_classes_are_recognised_and_a_seed_repeats(world, method):
    first, second = (
        world.model(method).fit(world.supervision(), out_of_fold=False) for _ in range(2)
    )
    assert world.unseen_accuracy(first) > 0.75
    np.testing.assert_array_equal(first.log_probabilities(), second.log_probabilities())


@pytest.mark.parametrize(
    "sizes", [[80] * 6, [200, 120, 80, 50, 30, 20], [150, 150, 100, 100, 0, 0]]
)
def test_the_pool_helps_whatever_the_class_sizes(make_world, sizes):
    gains = []
    for seed in range(4):
        world = make_world(16, 6, sizes + [20] * 10, noise=3, seed=seed)
        fits = [world.model(use_pool=use).fit(world.supervision()) for use in (False, True)]
        gains.append(world.unseen_accuracy(fits[1]) - world.unseen_accuracy(fits[0]))
    assert np.mean(gains) > 0.02


def test_without_the_pool_unlabelled_samples_change_nothing(make_world):
    world = make_world(widths=(400, 400), noise=20)
    shots, results = world.supervision().shots, []
    for rows in (np.arange(len(world.truth)), shots):
        supervision = world.supervision(labels=world.labels[rows])
        features = Features([raw[rows] for raw in world.raw], fit_rows=supervision.shots)
        fit = AttributeModel(features, use_pool=False).fit(supervision)
        results.append(fit.predictor.log_probabilities(world.raw))
    np.testing.assert_allclose(*results, atol=1e-2)


def test_probabilities_are_about_as_sure_as_they_are_right(noisy_world):
    pool = noisy_world.supervision().pool
    for use_pool in (False, True):
        fit = noisy_world.model(use_pool=use_pool).fit(noisy_world.supervision())
        probabilities = np.exp(fit.log_probabilities(pool))
        np.testing.assert_allclose(probabilities.sum(axis=1), 1, rtol=1e-5)
        right = probabilities.argmax(axis=1) == noisy_world.truth[pool]
        assert probabilities.max(axis=1).mean() == pytest.approx(right.mean(), abs=0.15)


@pytest.mark.parametrize("method", METHODS)
def test_shots_do_not_vouch_for_their_own_labels(world, method):
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(80, 100))
    labels = np.arange(80) % 8
    fit = AttributeModel(Features([noise]), method).fit(
        AttributeSupervision(labels, world.table[:8])
    )
    assert np.mean(fit.log_probabilities().argmax(axis=1) == labels) < 0.3
    assert np.mean(fit.predictor.log_probabilities([noise]).argmax(axis=1) == labels) > 0.6


@pytest.mark.parametrize("method", METHODS)
def test_the_model_abstains_on_classes_without_attributes(world, method):
    table = world.table.copy()
    table[[1, 10]] = table[2, 3] = np.nan
    fit = world.model(method).fit(world.supervision(table=table))
    np.testing.assert_array_equal(
        np.isnan(fit.log_probabilities()).any(axis=0), np.isin(range(20), [1, 10])
    )
    assert fit.diagnosis.counts[10] == 0
    with pytest.raises(AnyshotError, match="no attributes"):
        fit.account(0, 1, 2)
    with pytest.raises(AnyshotError, match="None of the candidate"):
        fit.log_probabilities(among=np.arange(20) == 1)


def test_junk_teaches_nothing(world):
    junk = np.arange(len(world.truth)) % 7 == 0
    relabelled = np.where(junk, 0, world.labels)
    fits = [
        world.model().fit(world.supervision(labels=y, junk=junk))
        for y in (world.labels, relabelled)
    ]
    np.testing.assert_array_equal(*(fit.log_probabilities() for fit in fits))


@pytest.mark.parametrize("use_pool", [False, True])
def test_an_unseen_class_gains_from_its_first_shots(make_world, use_pool):
    accuracies = np.zeros((4, 3))
    for seed, place in np.ndindex(accuracies.shape):
        world = make_world(size=60, shots=40, noise=6, seed=seed)
        first = (world.truth < 4) & (np.arange(1_200) % 60 < [0, 2, 8][place])
        supervision = AttributeSupervision(
            np.where(first, world.truth, world.labels), world.table[:, :5]
        )
        predicted = (
            world.model(use_pool=use_pool).fit(supervision).log_probabilities().argmax(axis=1)
        )
        accuracies[seed, place] = np.mean((predicted == world.truth)[:240])
    none, two, eight = accuracies.mean(axis=0)
    assert none - 0.01 < two < eight > none + 0.02


def test_weak_evidence_does_not_give_every_sample_to_the_unseen_classes(make_world):
    world = make_world(size=40, shots=20, noise=14)
    predicted = (
        world.model(use_pool=False).fit(world.supervision()).log_probabilities().argmax(axis=1)
    )
    assert np.mean(predicted < world.n_unseen) < 0.5


def test_digits_from_seven_segments_improve_with_a_first_shot():
    segments = "1111110 0110000 1101101 1111001 0110011 1011011 1011111 1110000 1111111 1111011"
    table = np.array([list(digit) for digit in segments.split()], dtype=float)
    x, truth = load_digits(return_X_y=True)
    model, unseen, accuracies = AttributeModel(Features([x])), np.isin(range(10), [3, 6, 7]), []
    for first_shots in (0, 1):
        labels = np.full(len(x), -1)
        for digit in range(10):
            labels[np.flatnonzero(truth == digit)[: first_shots if unseen[digit] else 3]] = digit
        scores = model.fit(AttributeSupervision(labels, table)).log_probabilities(among=unseen)
        accuracies.append(np.mean((np.nanargmax(scores, axis=1) == truth)[unseen[truth]]))
    assert 0.5 < accuracies[0] <= accuracies[1] > 0.9


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("n_seen", "shots"), [(2, 1), (3, 1), (3, 2)])
def test_the_fewest_shots_still_fit(make_world, method, n_seen, shots):
    world = make_world(n_seen + 2, 2, shots=shots, noise=1)
    fit = world.model(method).fit(world.supervision())
    assert np.isfinite(fit.log_probabilities()).all()
    assert np.isfinite(fit.diagnosis.bars(over=True)).all()
    predicted = np.nanargmax(fit.log_probabilities(among=fit.supervision.seen), axis=1)
    assert np.mean((predicted == world.truth)[world.truth >= 2]) > 0.8


def test_identical_samples_give_finite_scores(world):
    fit = AttributeModel(Features([np.ones((len(world.truth), 3))])).fit(world.supervision())
    assert np.isfinite(fit.log_probabilities()).all()


def test_too_little_to_fit_is_said_plainly(world):
    model = world.model()
    with pytest.raises(TooLittleToFitError, match="only 1 class"):
        model.fit(world.supervision(labels=np.where(world.labels == 5, 5, -1)))
    for change in [{"weights": np.zeros(10)}, {"table": np.full((20, 10), 0.1)}]:
        with pytest.raises(TooLittleToFitError, match="differ in no attribute"):
            model.fit(world.supervision(**change))
    for weights in [np.ones(3), -np.ones(10), np.full(10, np.nan)]:
        with pytest.raises(AnyshotError, match="10 numbers"):
            model.fit(world.supervision(weights=weights))


@pytest.mark.parametrize("method", METHODS)
def test_a_progress_callback_can_stop_the_work(world, method):
    def stop(stage, done, total):
        if done:
            raise CancelledError

    with pytest.raises(CancelledError):
        world.model(method).fit(world.supervision(), stop)
    with pytest.raises(CancelledError):
        world.model(method).verdict(world.supervision(), world.supervision(), progress=stop)


def test_a_stored_predictor_gives_the_fits_own_answers(fit, noisy_world, tmp_path):
    np.savez(tmp_path / "model.npz", **fit.predictor.to_arrays())
    with np.load(tmp_path / "model.npz") as arrays:
        predictor = AttributePredictor.from_arrays(arrays)
    pool = fit.supervision.pool
    new = predictor.log_probabilities([raw[pool] for raw in noisy_world.raw])
    np.testing.assert_allclose(new, fit.log_probabilities(pool), atol=1e-3)


def test_wide_half_precision_features_are_narrowed_and_kept_work_is_reused(make_world):
    world, kept, stages = make_world(size=40, widths=(400, 400), noise=8), {}, []
    raw = [array.astype(np.float16) for array in world.raw]

    def memo(key, compute):
        return kept[key] if key in kept else kept.setdefault(key, compute())

    first = AttributeModel(Features(raw), memo=memo).fit(world.supervision(), memo=memo)
    model = AttributeModel(Features(raw), memo=memo)
    again = model.fit(world.supervision(), lambda *step: stages.append(step), memo=memo)
    assert (len(kept), stages, again.x.shape[1]) == (2, [], 768)
    assert world.unseen_accuracy(again) > 0.9
    predictor = AttributePredictor.from_arrays(again.predictor.to_arrays())
    np.testing.assert_allclose(
        predictor.log_probabilities(raw)[:40], first.log_probabilities()[:40], atol=1e-2
    )
