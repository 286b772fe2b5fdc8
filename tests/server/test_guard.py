import mimetypes
import re
import sys
from types import SimpleNamespace
from urllib.parse import urlsplit

import httpx
import pytest
from fastapi.testclient import TestClient

import anyshot
from anyshot.server.app import PAGE, create_app
from anyshot.server.guard import MAX_JSON_BYTES, Access
from anyshot.server.workbench import Workbench
from tests.generated import photos

TOKEN = {"Authorization": "Bearer secret"}


@pytest.fixture(scope="module")
def workbench(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guard")
    return Workbench(anyshot.create(photos(folder / "photos"), folder / "p", encoder="colour"))


@pytest.fixture(scope="module")
def client(workbench):
    app = create_app(workbench, Access("secret", proxies=["hub.test"]))
    return TestClient(app, base_url="http://127.0.0.1:8000")


@pytest.mark.parametrize(
    "headers", [{}, {"Authorization": "Bearer secre"}, {"Cookie": "token=secret"}]
)
def test_every_route_needs_the_token(client, headers):
    paths = client.app.openapi()["paths"]
    assert len(paths) > 20
    for path, methods in paths.items():
        for method in methods:
            response = client.request(method, re.sub(r"{\w+}", "0", path), headers=headers)
            assert response.status_code == 401, path


def test_an_image_takes_the_token_in_its_address(client):
    assert client.get("/api/samples/0/image?token=secret").content[:2] == b"\xff\xd8"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9999"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "hub.test", "Origin": "https://hub.test"}, 200),
        ({"Origin": "https://hub.test"}, 200),
        ({"Origin": "http://127.0.0.1:8000"}, 200),
        ({"Host": "other.test"}, 403),
        ({"Host": "localhost.other.test"}, 403),
        ({"Host": "192.0.2.1"}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://127.0.0.1:8001"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_foreign_hosts_and_origins_are_refused(client, headers, status):
    response = client.get("/api/overview", headers=TOKEN | headers)
    assert response.status_code == status
    assert not any(name.startswith("access-control") for name in response.headers)


def test_beyond_loopback_the_machines_names_count_and_the_token_is_still_needed(workbench):
    client = TestClient(create_app(workbench, Access("secret", own_names=["lab.test"])))
    for host, status in (("lab.test:80", 200), ("192.0.2.1", 200), ("other.test", 403)):
        assert client.get("/api/status", headers=TOKEN | {"Host": host}).status_code == status
    assert client.get("/api/status", headers={"Host": "lab.test"}).status_code == 401


def test_the_policy_allows_only_the_pages_own_scripts_and_lets_a_notebook_frame_it(client):
    headers = client.get("/").headers
    policy = dict(
        rule.strip().split(" ", 1) for rule in headers["content-security-policy"].split(";")
    )
    assert policy["default-src"] == "'self'"
    assert not {"script-src", "frame-ancestors"} & policy.keys()
    assert "x-frame-options" not in headers


def test_the_pages_scripts_are_scripts_whatever_the_system_calls_them(workbench):
    mimetypes.add_type("text/plain", ".js")
    client = TestClient(create_app(workbench, Access("secret")), base_url="http://127.0.0.1")
    script = next(PAGE.glob("assets/*.js")).name
    assert "javascript" in client.get(f"/assets/{script}").headers["content-type"]


def test_showing_again_through_a_proxy_admits_that_proxy(workbench):
    project = anyshot.open(workbench.project.path)
    project.show(browser=False)
    url = urlsplit(project.show(browser=False, proxy="https://hub.test/{port}/").url)
    address = f"http://127.0.0.1:{url.path.strip('/')}/api/status?{url.query}"
    answer = httpx.get(address, headers={"Host": "hub.test"}, timeout=None, trust_env=False)
    project.close()
    assert answer.status_code == 200


def test_in_colab_the_page_is_shown_through_its_proxy(workbench, monkeypatch):
    output = SimpleNamespace(eval_js=lambda code: f"https://{re.sub('[^0-9]', '', code)}-a.test")
    for name in ("google", "google.colab", "google.colab.output", "ipykernel"):
        monkeypatch.setitem(sys.modules, name, output)
    project = anyshot.open(workbench.project.path)
    url = urlsplit(project.show().url)
    port = url.netloc.removesuffix("-a.test")

    def status(origin, token):
        headers = {"Host": "runtime.internal:8007", "Origin": origin, "X-Anyshot-Token": token}
        address = f"http://127.0.0.1:{port}/api/status"
        return httpx.get(address, headers=headers, timeout=None, trust_env=False).status_code

    own, token = f"https://{url.netloc}", url.query.removeprefix("token=")
    answers = status(own, token), status("https://other.test", token), status(own, "wrong")
    project.close()
    assert (url.path, answers) == ("/", (200, 403, 401))


@pytest.mark.parametrize(
    "path", ["/assets/%2e%2e/%2e%2e/app.py", "/api/samples/18/image", "/api/samples/-1/image"]
)
def test_only_the_projects_own_samples_can_be_read(client, path):
    assert client.get(path, headers=TOKEN).status_code in (400, 404, 422)


@pytest.mark.parametrize("declared", [True, False])
def test_an_oversized_request_is_refused(client, declared):
    body = b" " * (MAX_JSON_BYTES + 1)
    response = client.post("/api/labels", content=body if declared else iter([body]), headers=TOKEN)
    assert response.status_code == 413


def test_rows_counted_among_other_samples_are_refused(client):
    request = {
        "json": {"rows": [0], "labels": "red"},
        "headers": TOKEN | {"X-Anyshot-Samples": "old"},
    }
    assert client.post("/api/labels", **request).status_code == 409
