"""A first run, with two tiny models on a stand-in for the hub as the defaults."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from huggingface_hub import constants
from typer.testing import CliRunner

import anyshot
from anyshot.cli import app
from anyshot.encoders import pin, pinning
from anyshot.encoders.downloads import at_hand
from anyshot.errors import AnyshotError
from anyshot.server.serving import Server

TEXTS = [f"{first} {second}" for first in "abcd" for second in "uvwxyz"]
SMALL, LARGE = "someone/flan", "someone/bert"
WEIGHTS = "model.safetensors"
PATIENCE = 120


class Hub(BaseHTTPRequestHandler):
    """Half way through the large model's weights it waits to be let `on`, and may then `fail`."""

    def do_HEAD(self):
        self._answer()

    def do_GET(self):
        if (hub := self.server).fails and "Range" in self.headers:
            return self.send_error(500)
        body = self._answer()
        if self.path.endswith(WEIGHTS):
            hub.fetched.append("/".join(self.path.split("/")[1:3]))
        self.wfile.write(body[: len(body) // 2])
        if self.path.endswith(WEIGHTS) and LARGE in self.path:
            hub.half_way.set()
            if not hub.on.wait(PATIENCE) or hub.fails:
                return None
        return self.wfile.write(body[len(body) // 2 :])

    def _answer(self):
        self.server.requests += 1
        _, name, *rest = self.path.partition("?")[0].removeprefix("/api/models")[1:].split("/")
        folder, commit = self.server.models / name, hashlib.sha1(name.encode()).hexdigest()
        if "resolve" in rest:
            body = (folder / rest[-1]).read_bytes()
        elif "tree" in rest:
            files = ({"path": f.name, "size": f.stat().st_size} for f in folder.iterdir())
            body = json.dumps([file | {"type": "file", "oid": commit} for file in files]).encode()
        else:
            body = json.dumps({"id": name, "sha": commit}).encode()
        self.send_response(200)
        self.send_header("X-Repo-Commit", commit)
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(models, tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.models, server.fetched, server.requests, server.fails = models, [], 0, False
    server.half_way, server.on = threading.Event(), threading.Event()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    files = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", files)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 1000)
    # The client sleeps between its retries.
    monkeypatch.setattr("huggingface_hub.file_download.time", type("Time", (), {"sleep": int}))
    monkeypatch.setitem(pinning._DEFAULTS, "texts", (LARGE, SMALL, "tfidf"))
    for name in (SMALL, LARGE):
        tried = pin(models / name.partition("/")[2], "texts")
        monkeypatch.setitem(pinning._TRIED, ("texts", name), (tried.layers, None))
    # A model that an earlier test has loaded would need no download.
    monkeypatch.setattr("anyshot.encoders.jobs._loaded", lambda key, load: load())
    yield server
    server.on.set()
    server.shutdown()
    server.server_close()


def encoders_in(snapshot):
    return {learner.encoder.short_name for learner in snapshot.dataset.learners}


@pytest.mark.parametrize(("fails", "role"), [(False, ":draft"), (True, "")])
def test_labelling_begins_while_the_large_model_is_on_its_way(
    hub, tmp_path, monkeypatch, fails, role
):
    monkeypatch.setitem(pinning._DEFAULTS, "texts", (LARGE, SMALL + role, "tfidf"))
    (tmp_path / "texts.csv").write_text("\n".join(["text", *TEXTS]))
    servers, seen, hub.fails = [], {}, fails
    start = Server.__init__

    def remembered(server, workbench, *others):
        start(server, workbench, *others)
        servers.append((server, workbench))

    def ask(method, route, **body):
        server = servers[0][0]
        url = f"http://127.0.0.1:{server.port}/api/{route}?token={server.token}"
        return httpx.request(method, url, json=body or None, timeout=PATIENCE, trust_env=False)

    def label_meanwhile():
        try:
            hub.half_way.wait(PATIENCE)
            workbench = servers[0][1]
            for _ in range(10 * PATIENCE):
                seen["jobs"] = {job.stage for job in workbench.jobs.running()}
                if "Waiting for bert (MB)" in seen["jobs"] or hub.on.wait(0.1):
                    break
            seen["label"] = ask("POST", "labels", rows=[0], labels="first").status_code
            seen["encoders"] = encoders_in(workbench.project.workspace.latest)
        finally:
            hub.on.set()

    def go_on(server):
        workbench = servers[0][1]
        seen["paused"], hub.fails = ask("GET", "status").json()["paused"], False
        ask("POST", "encode").raise_for_status()
        workbench.jobs.start("prepare", lambda: None).join()
        seen["at last"] = encoders_in(workbench.project.workspace.latest)

    monkeypatch.setattr(Server, "__init__", remembered)
    monkeypatch.setattr(Server, "wait", go_on)
    threading.Thread(target=label_meanwhile, daemon=True).start()
    line = ["open", tmp_path / "texts.csv", "--project", tmp_path / "p", "--no-browser"]
    said = CliRunner().invoke(app, [*map(str, line)], catch_exceptions=False).stderr
    assert seen == {
        "jobs": {f"Downloading {LARGE} (MB)", "Waiting for bert (MB)"},
        "label": 200,
        "encoders": {"flan", "tfidf"},
        "paused": fails,
        "at last": {"bert", "tfidf"} if role else {"flan", "bert", "tfidf"},
    }
    assert (f'Cannot download the encoder "{LARGE}' in said) == fails
    assert hub.fetched[:2] == [SMALL, LARGE]
    assert fails or len(hub.fetched) == 2
    assert anyshot.open(tmp_path / "p").info().shots == 1


def test_create_goes_on_after_a_failed_download_and_then_needs_no_hub(hub, tmp_path):
    (source := tmp_path / "texts.csv").write_text("\n".join(["text", *TEXTS]))
    choices = {"project": tmp_path / "p", "classes": "first,last"}
    hub.fails = True
    hub.on.set()
    with pytest.raises(AnyshotError, match=f"Cannot download .*{LARGE}.*status 500"):
        anyshot.create(source, **choices)
    specs = [pin(name, "texts") for name in (LARGE, SMALL)]
    assert at_hand(specs) == specs[1:]
    hub.fails = False
    project = anyshot.create(source, **choices)
    assert encoders_in(project.workspace.latest) == {"flan", "bert", "tfidf"}
    hub.requests = 0
    project.label({"0": "first", "23": "last"})
    assert anyshot.open(tmp_path / "p").predict(["a z z"]).height == 1
    assert hub.requests == 0
