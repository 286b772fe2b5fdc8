import numpy as np
import pytest

from anyshot.numerics.linalg import (
    BLOCK,
    PANEL,
    inverse,
    inverse_root,
    lower_product,
    upper_product,
)


@pytest.mark.parametrize("n", [0, 1, BLOCK, BLOCK + 1, 301])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-3), (np.float64, 1e-10)])
def test_a_singular_matrix_with_a_raised_diagonal_is_inverted(n, dtype, tolerance):
    rows = np.random.default_rng(n).normal(1, size=(n // 2, n)).astype(dtype)
    matrix = rows.T @ rows / max(1, n)
    before, raised = matrix.copy(), matrix + 0.05 * np.eye(n)
    root = inverse_root(matrix, 0.05)
    assert root.dtype == dtype
    np.testing.assert_allclose(root @ np.linalg.cholesky(raised), np.eye(n), atol=tolerance)
    np.testing.assert_allclose(inverse(matrix, 0.05) @ raised, np.eye(n), atol=tolerance)
    np.testing.assert_array_equal(matrix, before)


@pytest.mark.parametrize("n", [0, 3, PANEL, 2 * PANEL + 5])
@pytest.mark.parametrize("columns", [(), (0,), (4,)])
def test_triangular_products_equal_full_ones(n, columns):
    rng = np.random.default_rng(0)
    lower, other = np.tril(rng.normal(size=(n, n))), rng.normal(size=(n, *columns))
    np.testing.assert_allclose(lower_product(lower, other), lower @ other, atol=1e-10)
    np.testing.assert_allclose(upper_product(lower, other), lower.T @ other, atol=1e-10)


@pytest.mark.parametrize("largest", [0, 1e-7, 1])
def test_an_eigenvalue_that_rounding_made_negative_is_raised(largest):
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(60, 60)))[0]
    matrix = (axes * np.r_[-1e-6, np.zeros(58), largest] @ axes.T).astype(np.float32)
    values = 1 / np.linalg.svd(inverse_root(matrix, 1e-8), compute_uv=False) ** 2
    assert values.min() > 1e-7
    assert values.max() == pytest.approx(largest, abs=1e-4)
