"""Inverting positive definite matrices by matrix products, in the precision that they come in.

NumPy's `inv` ignores symmetry and works in double precision. LAPACK's `potrf` and `trtri`, through
SciPy, are a third quicker on one thread. But SciPy's wheels bring a second BLAS, whose idle threads
spin against NumPy's: on two threads, inversions between matrix products take seven times as long.
"""

import numpy as np

from anyshot.numerics.arrays import FloatArray

BLOCK = 48
PANEL = 256
"""Products with a larger triangle take this many rows at a time, and so skip most zeros."""
ROUNDING = 1e-5
"""The share of a matrix's largest eigenvalue that factoring it in single precision can lose."""


def inverse_root(matrix: FloatArray, added: float = 0.0) -> FloatArray:
    """The inverse of the Cholesky factor of `matrix` with `added` on its diagonal.

    It is lower triangular, and `root.T @ root` is the inverse of that sum. Where rounding has left
    the sum short of positive definite, the diagonal is raised past the shortfall.
    """
    try:
        return _raised_root(matrix, added)
    except np.linalg.LinAlgError:
        # The covariance of copies is a difference of equal sums: rounding alone, of either sign.
        values = np.linalg.eigvalsh(matrix)
        return _raised_root(matrix, added + 2 * abs(values[0]) + ROUNDING * abs(values[-1]))


def inverse(matrix: FloatArray, added: float = 0.0) -> FloatArray:
    root = inverse_root(matrix, added)
    return root.T @ root


def lower_product(lower: FloatArray, other: FloatArray) -> FloatArray:
    """`lower @ other` for a lower triangular matrix, in little more than half the time."""
    product = np.empty((len(lower), *other.shape[1:]), dtype=np.result_type(lower, other))
    for start in range(0, len(lower), PANEL):
        stop = start + PANEL
        np.matmul(lower[start:stop, :stop], other[:stop], out=product[start:stop])
    return product


def upper_product(lower: FloatArray, other: FloatArray) -> FloatArray:
    """`lower.T @ other`, likewise."""
    product = np.empty((len(lower), *other.shape[1:]), dtype=np.result_type(lower, other))
    for start in range(0, len(lower), PANEL):
        stop = start + PANEL
        np.matmul(lower[start:, start:stop].T, other[start:], out=product[start:stop])
    return product


def _raised_root(matrix: FloatArray, added: float) -> FloatArray:
    root = matrix.copy()
    root.flat[:: len(root) + 1] += added
    _invert(root)
    return root


def _invert(block: FloatArray) -> None:
    """In place: the first half, then the second half's Schur complement."""
    if len(block) <= BLOCK:
        block[:] = np.linalg.inv(np.linalg.cholesky(block))
        return
    half = len(block) // 2
    first, across, second = block[:half, :half], block[half:, :half], block[half:, half:]
    _invert(first)
    factor = lower_product(first, across.T)
    second -= factor.T @ factor
    _invert(second)
    np.negative(lower_product(second, upper_product(first, factor).T), out=across)
    block[:half, half:] = 0
