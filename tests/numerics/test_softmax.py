import numpy as np
import pytest
from scipy import special

from anyshot.numerics.softmax import softmax

SCORES = np.random.default_rng(0).normal(1000, 3, (5, 4)).astype(np.float32)


@pytest.mark.parametrize("axis", [0, -1])
def test_it_agrees_with_scipy(axis):
    np.testing.assert_allclose(softmax(SCORES, axis=axis), special.softmax(SCORES, axis), 1e-5)


def test_only_the_candidates_count():
    among = np.array([True, False, True, True])
    result = softmax(np.where(among, SCORES, np.nan), among)
    np.testing.assert_allclose(result[:, among], special.softmax(SCORES[:, among], 1), 1e-5)
    assert not result[:, 1].any()


def test_a_floor_leaves_every_class_a_logarithm():
    assert np.log(softmax(np.array([0, -1e9]), floor=60)) == pytest.approx([0, -60])
