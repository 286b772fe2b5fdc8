import numpy as np
import pytest

from anyshot.errors import AnyshotError
from anyshot.numerics import features as module
from anyshot.numerics.features import Features, Transform, unit

rng = np.random.default_rng(0)
RAW = [rng.normal(3, 2, (50, 6)).astype(np.float16), rng.normal(size=(50, 4))]


def test_each_learner_is_centred_and_of_unit_length_whatever_the_chunks(monkeypatch):
    monkeypatch.setattr(module, "CHUNK_VALUES", 700)
    features = Features(RAW)
    for k, raw in enumerate(RAW):
        centred = raw - raw.mean(axis=0, dtype=float)
        expected = centred / np.linalg.norm(centred, axis=1, keepdims=True)
        np.testing.assert_allclose(features.of(k), expected, atol=1e-5)


@pytest.mark.parametrize("weights", [[1, 3], [0, 2], [1, 3, 9]])
def test_joined_products_are_weighted_mean_cosines(weights):
    features = Features(RAW)
    joined = features.joined(np.array(weights, dtype=float))
    cosines = [features.of(k) @ features.of(k).T for k in range(2)]
    expected = np.average(cosines, axis=0, weights=weights[:2])
    np.testing.assert_allclose(joined @ joined.T, expected, atol=1e-5)


@pytest.mark.parametrize("scale", [1e-25, 1e25])
@pytest.mark.parametrize("max_width", [3, 6])
def test_the_unit_of_measurement_does_not_matter(monkeypatch, scale, max_width):
    monkeypatch.setattr(module, "MAX_WIDTH", max_width)
    plain, scaled = (Features([RAW[1] * factor]).matrix for factor in (1, scale))
    np.testing.assert_allclose(scaled @ scaled.T, plain @ plain.T, atol=1e-4)


def test_a_large_offset_in_double_precision_does_not_matter():
    np.testing.assert_allclose(Features([RAW[1] + 1e9]).matrix, Features(RAW).of(1), atol=1e-5)


def test_constant_features_become_zero():
    assert not Features([np.full((7, 3), 0.1), np.zeros((7, 2))]).matrix.any()


def test_wide_features_keep_their_cosines_in_fewer_columns(monkeypatch):
    monkeypatch.setattr(module, "MAX_WIDTH", 8)
    raw = rng.normal(size=(60, 5)) @ rng.normal(size=(5, 40))
    features = Features([raw])
    exact = unit(raw - raw.mean(axis=0))
    assert features.matrix.shape == (60, 8)
    np.testing.assert_allclose(features.matrix @ features.matrix.T, exact @ exact.T, atol=1e-4)
    stored = Transform.from_arrays(features.transforms[0].to_arrays(0), 0)
    np.testing.assert_allclose(stored(raw[:3]), features.matrix[:3], atol=1e-5)


def test_rows_outside_fit_rows_do_not_move_the_others():
    changed = np.vstack([RAW[1][:10], RAW[1][10:] + 9])
    first, second = (Features([raw], fit_rows=np.arange(10)) for raw in (RAW[1], changed))
    np.testing.assert_array_equal(first.matrix[:10], second.matrix[:10])


def test_the_memo_keeps_each_choice_of_rows_apart():
    kept = {}

    def memo(key, compute):
        return kept.get(key) or kept.setdefault(key, compute())

    whole = Features(RAW, memo=memo)
    assert Features(RAW, memo=memo).matrix is whole.matrix
    assert not np.allclose(Features(RAW, memo=memo, fit_rows=np.arange(5)).matrix, whole.matrix)


def test_unusable_features_are_refused():
    with pytest.raises(AnyshotError, match="NaN"):
        Features([np.array([[0, 1], [np.nan, 2]])])
    with pytest.raises(AnyshotError, match="expects 6 features"):
        Features(RAW).transforms[0](RAW[1])
