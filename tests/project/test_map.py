import numpy as np
import pytest

import anyshot
from tests.generated import blobs


def test_the_map_is_rough_at_once_then_refined_and_kept(tmp_path):
    project = anyshot.create(blobs(tmp_path / "s.npz"), tmp_path / "p")
    rough = project.map.layout()
    assert not rough.refined
    points = project.map.table().select("x", "y").to_numpy()
    assert project.map.version != rough.version
    nearest = np.linalg.norm(points[:, None] - points, axis=2).argsort(axis=1)[:, 1]
    assert np.mean(nearest % 3 == np.arange(60) % 3) > 0.8
    reopened = anyshot.open(project.path).map.layout()
    assert reopened.refined
    assert np.array_equal(reopened.points, points)


@pytest.mark.parametrize(("draft_rows", "steps"), [(20, 1), (100, 9)])
def test_a_sketch_stops_early_and_is_kept(tmp_path, monkeypatch, draft_rows, steps):
    monkeypatch.setattr("anyshot.methods.layout.maps.DRAFT_ROWS", draft_rows)
    anyshot.create(blobs(tmp_path / "s.npz"), tmp_path / "p")
    reports = []
    first, second = (
        anyshot.open(tmp_path / "p", progress=lambda *report: reports.append(report)).map.sketch()
        for _ in range(2)
    )
    assert sum("map" in stage for stage, *_ in reports) == steps
    assert np.array_equal(first, second)
    nearest = np.linalg.norm(first[:, None] - first, axis=2).argsort(axis=1)[:, 1]
    assert np.mean(nearest % 3 == np.arange(60) % 3) > 0.8
