import json
import os
import secrets
import socket
import subprocess
import time
from contextlib import suppress

import httpx
import pytest

import anyshot

START_SECONDS = 900


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("label-studio")


@pytest.fixture(scope="module")
def studio(tools, root):
    """Calls the API of a Label Studio on loopback, which serves the files under `root`/images."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token = secrets.token_hex(20)
    settings = {
        "COLLECT_ANALYTICS": "false",
        "LATEST_VERSION_CHECK": "false",
        "SENTRY_DSN": "",
        "FRONTEND_SENTRY_DSN": "",
        "LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN": "true",
        "LOCAL_FILES_SERVING_ENABLED": "true",
        "LOCAL_FILES_DOCUMENT_ROOT": str(root / "images"),
        "LABEL_STUDIO_BASE_DATA_DIR": str(root / "data"),
        "HOME": str(root),
    }
    command = [tools("label-studio", "label-studio"), "start", "--no-browser"]
    command += ["--internal-host", "127.0.0.1", "--port", str(port), "--enable-legacy-api-token"]
    command += ["--username", "user@example.org", "--password", token, "--user-token", token]
    client = httpx.Client(
        base_url=f"http://127.0.0.1:{port}",
        headers={"Authorization": f"Token {token}"},
        timeout=120,
        trust_env=False,
    )

    def call(method, path, body=None):
        answer = client.request(method, path, json=body)
        assert answer.is_success, answer.text[:500]
        return answer

    with client, subprocess.Popen(command, env=os.environ | settings, cwd=root) as server:
        try:
            deadline = time.monotonic() + START_SECONDS
            while server.poll() is None and time.monotonic() < deadline:
                with suppress(httpx.TransportError):
                    client.get("/health")
                    break
                time.sleep(1)
            yield call
        finally:
            server.terminate()


def annotated(studio, folder, sample, label):
    """The API's path of a project made from an export, in which `sample` was given `label`."""
    config = (folder / "config.xml").read_text(encoding="utf-8")
    number = studio("POST", "/api/projects/", {"title": folder.name, "label_config": config})
    path = f"/api/projects/{number.json()['id']}"
    tasks = json.loads((folder / "tasks.json").read_text(encoding="utf-8"))
    imported = studio("POST", f"{path}/import?return_task_ids=true", tasks).json()
    assert imported["annotation_count"] + imported["prediction_count"] == len(tasks)
    place = [task["data"]["sample_id"] for task in tasks].index(sample)
    (result,) = tasks[place]["predictions"][0]["result"]
    annotation = {"result": [result | {"value": {"choices": [label]}}]}
    studio("POST", f"/api/tasks/{imported['task_ids'][place]}/annotations/", annotation)
    return path


def exported(studio, path, format, folder):
    file = folder / f"{format}.{'csv' if format == 'CSV' else 'json'}"
    file.write_bytes(studio("GET", f"{path}/export?exportType={format}").content)
    return file


def test_images_are_served_and_a_label_comes_back(studio, root, project, shots, tmp_path):
    before, folder = shots(project), root / "images"
    project.export(folder, "label-studio")
    path = annotated(studio, folder, "red0.png", "blue")
    storage = {"project": int(path.rpartition("/")[2]), "path": str(folder / "images")}
    studio("POST", "/api/storages/localfiles/", storage)
    address = json.loads((folder / "tasks.json").read_text(encoding="utf-8"))[0]["data"]["image"]
    assert studio("GET", address).content.startswith(b"\x89PNG")
    project.label(exported(studio, path, "JSON", tmp_path))
    assert shots(project) == before | {"red0.png": "blue"}


@pytest.mark.parametrize("format", ["JSON", "JSON_MIN", "CSV"])
def test_texts_come_back_as_labels_and_as_a_source(studio, shots, tmp_path, format):
    texts = ["my card is lost", "send the money", "the card is gone", "money, please"]
    labels = {"0": "cards <&> $5", "1": "money\x07"}
    project = anyshot.create(texts, tmp_path / "p", labels=labels, encoder="tfidf")
    before, cards = shots(project), project.classes[0]
    project.export(tmp_path / "texts", "label-studio")
    file = exported(studio, annotated(studio, tmp_path / "texts", "3", cards), format, tmp_path)
    project.label(file)
    assert shots(project) == before | {"3": cards}
    assert len(shots(anyshot.create(file, tmp_path / "anew", encoder="tfidf"))) == 3
