import asyncio
import base64
import os
import signal
import subprocess
import threading
from urllib.parse import parse_qs, urlsplit

import httpx
import numpy as np
import polars as pl
import pytest
from fastapi import HTTPException
from fastapi.testclient import TestClient

import anyshot
from anyshot.server.deployed import batching
from anyshot.server.deployed.answering import Answerer
from anyshot.server.deployed.app import MAX_CHARACTERS, create_app
from anyshot.server.deployed.batching import MAX_SAMPLES, RequestBatcher
from anyshot.server.guard import Access
from tests.generated import blobs, image, photos
from tests.serving import ANYSHOT

TOPICS = {"card": "my card is lost", "café": "a refund for the café"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("served")
    texts = [f"{text} {n}" for n in range(25) for text in TOPICS.values()]
    source = pl.DataFrame({"text": texts, "label": [*TOPICS] * 2 + [None] * 46})
    anyshot.create(source, root / "project", encoder="tfidf").export(root / "classifier")
    return root / "classifier"


def client_of(classifier, **choices):
    app = create_app(Answerer(classifier, choices), Access("secret"))
    return TestClient(app, "http://127.0.0.1", headers={"Authorization": "Bearer secret"})


@pytest.fixture(scope="module")
def client(folder):
    with client_of(anyshot.load_classifier(folder), probabilities=True) as client:
        yield client


def test_texts_get_the_rows_that_predict_gives(client, folder):
    texts = ["  lost my card\n", "cafe\u0301 refund", " ", "lost my card", "photo.jpg"]
    rows = pl.DataFrame(client.post("/predict", json={"texts": texts}).json()["predictions"])
    with pytest.warns(anyshot.AnyshotWarning, match="empty"):
        expected = anyshot.load_classifier(folder).predict(texts, probabilities=True)
    assert rows["label"].to_list()[:4] == ["card", "café", None, "card"]
    assert rows["error"].to_list() == [None, None, "the text is empty", None, None]
    assert rows.drop("error").equals(expected.drop("id", "labelled_by", "anyshot_key", "text"))

    described = client.get("/openapi.json").json()["components"]["schemas"]["Prediction"]
    assert list(described["properties"]) == rows.columns
    assert client.get("/").json()["provenance"]["shots"] == 4


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (b'{"texts": []}', 422, "at least 1"),
        (b'{"text": "a"}', 422, "list of texts is missing"),
        (b'{"texts": [7]}', 422, "cannot be read"),
        (rb'{"texts": ["\ud800"]}', 422, "cannot be read"),
        (b"{", 422, "cannot be read"),
        ({"texts": ["a"] * (MAX_SAMPLES + 1)}, 422, "at most 256"),
        ({"texts": ["a" * MAX_CHARACTERS, "b"]}, 413, "200,000 characters"),
    ],
    ids=range(7),
)
def test_a_bad_request_is_told_why(client, body, status, message):
    sent = {"content" if isinstance(body, bytes) else "json": body}
    answer = client.post("/predict", **sent, headers={"Content-Type": "application/json"})
    assert (answer.status_code, message in answer.json()["detail"]) == (status, True), answer.text


def test_only_health_needs_no_token_and_other_sites_are_refused(client):
    nobody = {"Authorization": ""}
    assert client.get("/health", headers=nobody).json() == {"status": "ok"}
    for path in ("/", "/openapi.json"):
        assert client.get(path, headers=nobody).status_code == 401
    assert client.post("/predict", json={"texts": ["a"]}, headers=nobody).status_code == 401
    for header in ({"Host": "other.test"}, {"Origin": "http://other.test"}):
        assert client.post("/predict", json={"texts": ["a"]}, headers=header).status_code == 403


def test_images_come_in_json_or_as_the_body(tmp_path):
    project = anyshot.create(photos(tmp_path / "photos"), tmp_path / "project", encoder="colour")
    blue, red = (image(tmp_path / f"{c}.png", c, 99).read_bytes() for c in ("blue", "red"))
    files = [base64.b64encode(file).decode() for file in (blue, b"no image", red, b"")]
    with client_of(project.classifier()) as client:
        rows = client.post("/predict", json={"images": files}).json()["predictions"]
        assert [row["label"] for row in rows] == ["blue", None, "red", None]
        assert [bool(row["error"]) for row in rows] == [False, True, False, True]
        assert client.post("/predict/image", content=red).json() == rows[2]
        assert client.post("/predict/image", content=red[:40]).status_code == 400
        assert "Base64" in client.post("/predict", json={"images": ["a"]}).json()["detail"]


@pytest.mark.parametrize("multilabel", [False, True])
def test_a_precision_is_kept_as_predict_keeps_it(multilabel, tmp_path):
    """A third of the texts name no class, and theirs is a matter of chance."""
    rng, words = np.random.default_rng(0), ["please", "help", "today", "again", "bank", "thanks"]
    truth = rng.choice(["card", "loan"], 600).tolist()
    texts = [" ".join([*rng.choice(words, 4), name * (n % 3 > 0)]) for n, name in enumerate(truth)]
    labels = dict(enumerate(truth[:60]))
    project = anyshot.create(
        texts, tmp_path / "p", labels=labels, encoder="tfidf", multilabel=multilabel
    )
    with pytest.raises(anyshot.AnyshotError, match="takes a test set"):
        anyshot.serve(project.classifier(), precision=0.88)
    project.audits.start(300, keep=True)
    project.audits.answer_table({q.id: truth[q.row] for q in project.audits.questions()})
    project.audits.finish()
    project.export(tmp_path / "c", "onnx", precision=0.88)
    classifier, new = anyshot.load_classifier(tmp_path / "c"), texts[:90]

    def served(**choices):
        with client_of(classifier, **choices) as client:
            assert client.get("/").json()["assurance"]["promise"]["precision"] == 0.88
            rows = client.post("/predict", json={"texts": new}).json()["predictions"]
        assert [r["label"] for r in rows] == classifier.predict(new, **choices)["label"].to_list()
        return sum(row["label"] is None for row in rows)

    assert served(precision=0) == 0 < served() < 45
    assert served(precision=0.5) < served()


def test_what_cannot_be_served_is_refused_at_the_start(folder, tmp_path, monkeypatch):
    with pytest.raises(anyshot.AnyshotError, match="reads features"):
        anyshot.serve(anyshot.create(blobs(tmp_path / "b.npz"), tmp_path / "p").classifier())
    monkeypatch.setenv("ANYSHOT_TOKEN", "short")
    with pytest.raises(anyshot.AnyshotError, match="16 or more"):
        anyshot.serve(folder)


def test_requests_that_wait_share_a_batch_and_too_many_are_turned_away(monkeypatch):
    monkeypatch.setattr(batching, "MAX_SAMPLES", 4)
    monkeypatch.setattr(batching, "MAX_WAITING_SAMPLES", 6)
    batches, started, go_on = [], threading.Event(), threading.Event()

    def predict(samples):
        batches.append("".join(samples))
        started.set()
        assert go_on.wait(60)
        if "!" in samples:
            raise MemoryError
        return pl.DataFrame({"label": [sample.upper() for sample in samples]})

    async def run():
        batcher = RequestBatcher(predict)
        first = asyncio.create_task(batcher.rows("!"))
        await asyncio.to_thread(started.wait)
        others = [asyncio.create_task(batcher.rows(some)) for some in ("bc", "d", "e", "fg", "h")]
        await asyncio.sleep(0)
        others[1].cancel()
        go_on.set()
        return await asyncio.gather(first, *others, return_exceptions=True)

    failed, bc, _, e, fg, refused = asyncio.run(run())
    assert batches == ["!", "bcde", "fg"]
    assert ["".join(row["label"] for row in rows) for rows in (bc, e, fg)] == ["BC", "E", "FG"]
    assert isinstance(failed, MemoryError)
    assert isinstance(refused, HTTPException)
    assert refused.status_code == 503


def test_the_command_serves_on_loopback_and_keeps_nothing(folder, tmp_path):
    places = dict.fromkeys(("ANYSHOT_CACHE", "TMPDIR", "HOME"), str(tmp_path))
    environment = os.environ | places | {"ANYSHOT_TOKEN": "a-token-of-my-own"}
    files = {file: file.read_bytes() for file in folder.iterdir()}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [*ANYSHOT, "serve", folder, "--among", "card"]
    with subprocess.Popen(command, cwd=tmp_path, env=environment, **pipes) as process:
        try:
            url = urlsplit(process.stdout.readline().strip())
            assert (url.hostname, parse_qs(url.query)["token"]) == (
                "127.0.0.1",
                ["a-token-of-my-own"],
            )
            address = url._replace(path="/predict").geturl()
            answer = httpx.post(address, json={"texts": ["secret café", ""]}, trust_env=False)
            assert answer.json()["predictions"][0]["label"] == "card"
            process.send_signal(signal.SIGTERM)
            said = "".join(process.communicate(timeout=60))
        finally:
            process.kill()
    assert (process.returncode, "secret" in said) == (0, False)
    assert list(tmp_path.iterdir()) == []
    assert {file: file.read_bytes() for file in folder.iterdir()} == files
