import pytest

from tests.project.large import points


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    points.make_small(monkeypatch)
    points.calls.clear()


@pytest.fixture
def project(tmp_path):
    return points.make(tmp_path)
