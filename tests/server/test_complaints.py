import pytest
from fastapi.testclient import TestClient

import anyshot
from anyshot.server.app import create_app
from anyshot.server.guard import Access
from anyshot.server.workbench import Workbench
from tests.generated import blobs


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("complaints")
    app = create_app(Workbench(anyshot.create(blobs(folder / "s.npz"), folder / "p")), Access("a"))
    return TestClient(app, "http://127.0.0.1/api/", headers={"Authorization": "Bearer a"})


@pytest.mark.parametrize(
    ("route", "body", "words"),
    [
        ("classes/add", {}, "The name is missing."),
        ("classes/add", {"name": ""}, "The name cannot be empty."),
        ("classes/add", [], "The request cannot be read."),
        ("queue", {"n": 1001}, "The number must be at most 1,000."),
        ("queue", {"n": 1.5}, "The number must be a whole number."),
        ("skip", {"rows": [0, -1]}, "The rows must be at least 0."),
        ("method", {"method": "{best}"}, "The method must be 'auto' or 'paper'."),
        ("export/predictions?min_probability=90", None, "The least probability must be at most 1."),
    ],
)
def test_a_value_that_does_not_fit_is_refused_in_a_sentence(client, route, body, words):
    answer = client.get(route) if body is None else client.post(route, json=body)
    assert (answer.status_code, answer.json()["detail"]) == (422, words)
