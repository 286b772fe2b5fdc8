import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from anyshot.numerics import nearest as module
from anyshot.numerics.features import unit
from anyshot.numerics.nearest import group_sums, nearby, nearest


@given(st.integers(1, 30), st.integers(0, 35), st.booleans())
def test_nearest_agrees_with_a_full_sort(n, k, within):
    vectors = np.random.default_rng(n).normal(size=(n, 4))
    products = vectors @ vectors.T
    if within:
        np.fill_diagonal(products, -np.inf)
    rows, _ = nearest(vectors, vectors, k, np.arange(n) if within else None)
    np.testing.assert_array_equal(rows, np.argsort(-products)[:, : min(k, n - within)])


@pytest.mark.parametrize("copies", [1, 500])
def test_nearby_finds_nearly_the_nearest_and_never_the_query(monkeypatch, copies):
    monkeypatch.setattr(module, "EXACT_PAIRS", 0)
    rng = np.random.default_rng(0)
    vectors = unit(rng.normal(size=(2000 // copies, 6)).astype(np.float32)).repeat(copies, axis=0)
    own = np.arange(len(vectors))
    rows, products = nearby(vectors, vectors, 5, own)
    assert (rows != own[:, None]).all()
    np.testing.assert_allclose(products, np.einsum("id,ikd->ik", vectors, vectors[rows]), atol=1e-5)
    assert np.isclose(products, nearest(vectors, vectors, 5, own)[1], atol=1e-5).mean() > 0.95


@pytest.mark.parametrize("copies", [1, 20_000])
def test_group_sums_stay_precise_however_large_the_groups(copies):
    vectors = np.tile(np.float32([[0.1], [0.2], [0.4]]), (copies, 2))
    sums = group_sums(vectors, np.tile([2, 0, 2], copies), 4)
    assert sums.dtype == np.float32
    np.testing.assert_allclose(sums / copies, np.tile([[0.2], [0], [0.5], [0]], 2), rtol=1e-6)
