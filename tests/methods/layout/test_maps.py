import numpy as np
import pytest
from scipy.spatial import KDTree

from anyshot.errors import CancelledError
from anyshot.methods.layout import align, map_samples, map_vectors, maps, rough_map
from anyshot.numerics.features import Features

rng = np.random.default_rng(0)
TRUTH = np.arange(240) % 8
BLOBS = Features([2 * rng.normal(size=(8, 20))[TRUTH] + rng.normal(size=(240, 20)) for _ in "ab"])
MIRROR = np.array([[0.6, 0.8], [0.8, -0.6]])


def purity(points):
    return (TRUTH[KDTree(points).query(points, 6)[1]] == TRUTH[:, None]).mean()


def test_align_undoes_a_mirror_and_ignores_new_rows():
    points = align(rng.normal(size=(30, 2)))
    previous = points.copy()
    previous[:10] = np.nan
    np.testing.assert_allclose(align(7 * points @ MIRROR + 3, previous), points, atol=1e-5)


def test_the_map_separates_classes_and_repeats_itself():
    points = map_samples(BLOBS)
    assert purity(points) > 0.99
    assert np.linalg.norm(points, axis=1).max() == pytest.approx(1)
    np.testing.assert_array_equal(map_samples(BLOBS), points)


def test_a_new_map_keeps_the_orientation_of_the_last():
    previous = map_samples(BLOBS) @ MIRROR
    for draw in (rough_map, map_samples):
        points = draw(BLOBS, np.array([1, 0.8]), previous=previous)
        assert np.corrcoef(points.ravel(), previous.ravel())[0, 1] > 0.7


@pytest.mark.parametrize("embedded", [240, 160])
def test_a_large_pool_gets_a_usable_draft_first(monkeypatch, embedded):
    monkeypatch.setattr(maps, "DRAFT_ROWS", 100)
    monkeypatch.setattr(maps, "EMBEDDED_ROWS", embedded)
    shown = []
    final = map_samples(BLOBS, show=lambda *frame: shown.append(frame))
    assert [done for _, done, _ in shown] == list(range(1, shown[0][2] + 1))
    assert purity(shown[0][0]) > 0.95
    assert purity(final) > 0.99
    assert len(np.unique(final, axis=0)) == 240


def test_the_callback_can_stop_the_work():
    def stop(points, done, total):
        raise CancelledError(done)

    with pytest.raises(CancelledError, match="1"):
        map_samples(BLOBS, show=stop)


@pytest.mark.parametrize("n", [1, 2, 5, 12])
@pytest.mark.parametrize("spread", [0, 1])
def test_tiny_and_identical_inputs(n, spread):
    points = map_vectors(spread * rng.normal(size=(n, 3)))
    assert points.shape == (n, 2)
    assert np.linalg.norm(points, axis=1).max() <= 1 + 1e-6
    assert not spread or len(np.unique(points, axis=0)) == n
