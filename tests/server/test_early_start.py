"""Working on the part of a source that is encoded, while the rest is not."""

import numpy as np
import pytest
from fastapi.testclient import TestClient

import anyshot
from anyshot.api.project import Project
from anyshot.encoders.runtime import Runtime
from anyshot.errors import CancelledError
from anyshot.progress import silent
from anyshot.project import creation, workspace
from anyshot.project.edits.options import Options
from anyshot.server.app import create_app
from anyshot.server.guard import Access
from anyshot.server.workbench import Workbench
from anyshot.sources import SourceOptions

TEXTS = [f"number {n}" for n in range(300)]


def parity(texts):
    return np.array([[int(text.split()[1]) % 2, len(text) / 100, 1] for text in texts])


@pytest.fixture
def cancelled(tmp_path, monkeypatch):
    """A project that shows its first hundred samples: the fit to all of them was cancelled."""
    options = Options(encoders=[parity])
    opened = creation.create(TEXTS, tmp_path / "p", SourceOptions(), options, Runtime())
    fit_model = workspace.fit_model

    def fit_a_part(dataset, *others):
        if not dataset.early:
            raise CancelledError
        return fit_model(dataset, *others)

    with monkeypatch.context() as patch:
        patch.setattr(workspace, "fit_model", fit_a_part)
        with pytest.raises(CancelledError):
            opened.prepare(early=True)
    return Project(opened)


def test_a_row_of_the_part_never_labels_another_sample(cancelled):
    app = create_app(Workbench(cancelled), Access("secret"))
    headers = {"X-Anyshot-Samples": cancelled.workspace.latest.dataset.order}
    answer = TestClient(app, base_url="http://127.0.0.1").post(
        "/api/labels?token=secret", json={"rows": [50], "labels": "even"}, headers=headers
    )
    assert "samples have changed" in answer.json()["detail"]
    assert cancelled.classes == []


def test_predictions_never_leave_out_samples_that_await_encoding(tmp_path):
    def cancel_after_a_part(*_):
        if opened.latest is not None:
            raise CancelledError

    runtime = Runtime()
    opened = creation.create(
        TEXTS, tmp_path / "p", SourceOptions(), Options(encoders=[parity]), runtime
    )
    runtime.progress = cancel_after_a_part
    with pytest.raises(CancelledError):
        opened.prepare(early=True)
    runtime.progress = silent
    assert len(opened.latest.dataset) == 100
    assert len(Project(opened).predictions()) == 300


def test_progress_counts_the_whole_through_the_early_parts(tmp_path):
    reports = []
    runtime = Runtime(progress=lambda *report: reports.append(report))
    options = Options(encoders=[parity])
    creation.create(TEXTS, tmp_path / "p", SourceOptions(), options, runtime).prepare(early=True)
    done, totals = zip(*(r[1:] for r in reports if r[0].startswith("Encoding")), strict=True)
    assert set(totals) == {300}
    assert list(done) == sorted(done)
    assert {0, 100, 300} <= set(done)


@pytest.mark.parametrize("stage", ["reading", "encoding"])
def test_the_page_goes_on_after_the_very_first_work_was_cancelled(tmp_path, stage):
    cancels = {stage}

    def cancel_once(at):
        if at in cancels:
            cancels.clear()
            raise CancelledError

    def load():
        cancel_once("reading")
        options = Options(encoders=[parity])
        opened = creation.create(TEXTS, tmp_path / "p", SourceOptions(), options, Runtime())
        opened.runtime.progress = lambda *_: cancel_once("encoding")
        return opened

    workbench = Workbench(load=load)
    workbench.prepare()
    app = create_app(workbench, Access("secret"))
    client = TestClient(app, "http://127.0.0.1", headers={"Authorization": "Bearer secret"})
    status = client.get("/api/status").json()
    assert (status["samples"], status["paused"]) == (None, True)
    client.post("/api/encode").raise_for_status()
    workbench.jobs.start("prepare", lambda: None).join()
    assert not client.get("/api/status").json()["paused"]
    assert client.get("/api/overview").json()["encoded"] == 300


@pytest.mark.parametrize("encoder", ["tfidf", parity])
def test_an_encoded_project_reopens_whole_without_the_shared_cache(tmp_path, monkeypatch, encoder):
    anyshot.create(TEXTS, tmp_path / "p", encoder=encoder)
    monkeypatch.setenv("ANYSHOT_CACHE", str(tmp_path / "empty"))
    opened = workspace.Workspace(tmp_path / "p", Runtime())
    assert list(opened.loader.early_rows(opened.decisions())) == []
