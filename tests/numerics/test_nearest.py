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


def test_the_work_on_copies_grows_no_faster_than_on_other_samples(monkeypatch):
    vectors = unit(np.random.default_rng(0).normal(size=(20_000, 8)).astype(np.float32))
    vectors[10_000:] = vectors[-1]
    pairs = []

    def counted(queries, references, *rest):
        pairs.append(len(queries) * len(references))
        return nearest(queries, references, *rest)

    monkeypatch.setattr(module, "nearest", counted)
    rows, _ = nearby(vectors, vectors, 2, np.arange(20_000))
    assert sum(pairs) < 10_000**2 / 2
    assert (rows[10_000:] >= 10_000).all()


@pytest.mark.parametrize("n_groups", [3, 300, 2_000])
def test_group_sums_of_any_sizes(n_groups):
    rng = np.random.default_rng(0)
    vectors, groups = rng.normal(size=(2_000, 3)), rng.integers(n_groups, size=2_000)
    expected = (groups == np.arange(n_groups)[:, None]) @ vectors
    np.testing.assert_allclose(group_sums(vectors, groups, n_groups), expected, atol=1e-9)


@pytest.mark.parametrize("copies", [1, 20_000])
def test_group_sums_stay_precise_however_large_the_groups(copies):
    vectors = np.tile(np.float32([[0.1], [0.2], [0.4]]), (copies, 2))
    sums = group_sums(vectors, np.tile([2, 0, 2], copies), 4)
    assert sums.dtype == np.float32
    np.testing.assert_allclose(sums / copies, np.tile([[0.2], [0], [0.5], [0]], 2), rtol=1e-6)
