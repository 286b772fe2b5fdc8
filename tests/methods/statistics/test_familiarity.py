import numpy as np
import pytest

from anyshot.methods.statistics.familiarity import Familiarity, _Gaussian

RNG = np.random.default_rng(0)
CENTRES = 3 * RNG.standard_normal((4, 24))


def samples(n, classes=(0, 1, 2), seed=0):
    rng = np.random.default_rng(seed)
    informative = CENTRES[rng.choice(classes, n)] + rng.standard_normal((n, 24))
    return {0: informative, 3: rng.standard_normal((n, 8))}


def drift(familiarity, raw):
    found = familiarity(raw)
    return familiarity.drift(len(found), int((found <= familiarity.level).sum()), found.sum())


@pytest.fixture(scope="module")
def fitted():
    return Familiarity.fit(samples(600))


def test_the_distance_is_that_of_the_full_covariance_matrix():
    model = _Gaussian.fit((RNG.standard_normal((200, 10)) * np.arange(1, 11)).astype("f4"), 0)
    *along, rest = model.variances
    covariance = model.axes * (np.array(along) - rest) @ model.axes.T + rest * np.eye(10)
    gaps = RNG.standard_normal((5, 10))
    expected = np.einsum("ni,ij,nj->n", gaps, np.linalg.inv(covariance), gaps)
    np.testing.assert_allclose(np.expm1(model.log_distances(gaps + model.centre)), expected, 1e-4)


@pytest.mark.parametrize("n", [25, 100, 600])
def test_usual_samples_get_valid_p_values_and_their_batches_no_alarm(n):
    fits = [Familiarity.fit(samples(n, seed=seed), seed=seed) for seed in range(10)]
    new = samples(1000, seed=99)
    found = np.concatenate([fit(new) for fit in fits])
    for level in (fits[0].level, 0.2, 0.5):
        assert (found <= level).mean() <= 1.25 * level
    batches = [samples(size, seed=100 + size) for size in (1, 2, 10, 50, 5000)]
    assert not any(drift(fit, batch).drifted for fit in fits for batch in batches)


def test_a_new_class_is_marked_and_a_share_of_it_is_drift(fitted):
    assert (fitted(samples(100, [3], seed=1)) <= fitted.level).all()
    assert drift(fitted, samples(100, [0, 1, 2] * 2 + [3], seed=2)).drifted


def test_strangers_in_the_project_are_marked_and_leave_the_others_p_values_even():
    own = {k: np.vstack([x, samples(150, [3], seed=1)[k]]) for k, x in samples(450).items()}
    fitted = Familiarity.fit(own).with_strangers(own, np.arange(600) >= 450)
    fitted = Familiarity.from_arrays(fitted.to_arrays())
    assert (fitted.stranger_share, len(fitted.strangeness)) == (0.25, 450)
    assert (fitted(samples(100, [3], seed=2)) == 0).all()
    assert fitted(samples(2000, seed=3)).mean() == pytest.approx(0.5, abs=0.04)
    assert not drift(fitted, samples(2000, [0, 1, 2, 3], seed=4)).drifted
    assert drift(fitted, samples(200, [0, 3], seed=5)).drifted


def test_a_shift_of_every_sample_is_drift_even_if_none_is_unfamiliar(fitted):
    batch = samples(200, seed=3)
    batch[0] += 0.8 * np.random.default_rng(4).standard_normal((200, 24))
    found = fitted(batch)
    found = found[found > fitted.level]
    assert fitted.drift(len(found), 0, found.sum()).drifted


@pytest.mark.parametrize(("jitter", "by_column"), [(0.01, False), (0.4, False), (0.8, True)])
def test_related_samples_in_the_project_cause_no_alarm(jitter, by_column):
    bursts = {k: np.repeat(x, 5, axis=0) for k, x in samples(40).items()}
    bursts = {k: x + jitter * RNG.standard_normal(x.shape) for k, x in bursts.items()}
    fitted = Familiarity.fit(bursts, np.arange(200) // 5 if by_column else None)
    assert not drift(fitted, samples(500, seed=5)).drifted


def test_two_measurements_are_enough():
    rng = np.random.default_rng(0)
    sizes = [100, 5] + rng.standard_normal((800, 2)) * [10, 0.1]
    fitted = Familiarity.fit({0: sizes[:400]}, given=[0])
    assert not drift(fitted, {0: sizes[400:]}).drifted
    assert drift(fitted, {0: sizes[400:] + np.array([0, 1])}).drifted


def test_too_few_samples_give_no_check():
    assert Familiarity.fit(samples(19)) is None
    assert Familiarity.fit({}) is None
