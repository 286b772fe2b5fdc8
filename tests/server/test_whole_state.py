"""Only a whole, current state leaves the program, and every way out gives the same."""

import io
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from fastapi.testclient import TestClient
from polars.testing import assert_frame_equal

import anyshot
from anyshot.encoders.runtime import Runtime
from anyshot.errors import CancelledError
from anyshot.project import creation, workspace
from anyshot.project.edits.options import Options
from anyshot.project.samples import loading
from anyshot.server.app import create_app
from anyshot.server.guard import Access
from anyshot.server.workbench import Workbench
from anyshot.sources import SourceOptions
from tests.generated import blobs, creatures


def client(workbench):
    app = create_app(workbench, Access("secret"))
    return TestClient(app, "http://127.0.0.1/api", headers={"Authorization": "Bearer secret"})


def test_a_classifier_exported_during_encoding_is_that_of_all_samples(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    words = [["red", "ripe", "apple", "sweet", "pie"], ["blue", "cold", "ocean", "wave", "ship"]]
    texts = [f"{' '.join(rng.choice(words[n % 2], 3))} {n}" for n in range(300)]
    options = Options(labels={0: "fruit", 1: "sea"}, encoders=["tfidf"])
    opened = creation.create(texts, tmp_path / "p", SourceOptions(), options, Runtime())

    def cancel_after_a_part(*_):
        if opened.latest is not None:
            opened.runtime.progress = lambda *_: None
            raise CancelledError

    monkeypatch.setattr(loading, "MODEL_FREE_PACE", 1)
    opened.runtime.progress = cancel_after_a_part
    workbench = Workbench(load=lambda: opened)
    workbench.prepare()
    api = client(workbench)
    assert api.get("overview").json()["encoded"] < 300
    assert api.get("status").json()["paused"]
    download = api.get("export/folder", params={"format": "classifier"})
    zipfile.ZipFile(io.BytesIO(download.content)).extractall(tmp_path)
    new = ["cold ocean wave", "sweet apple pie"]
    found = anyshot.load_classifier(tmp_path / "classifier").predict(new)
    assert found["label"].to_list() == ["sea", "fruit"]
    assert_frame_equal(found, anyshot.open(tmp_path / "p").predict(new))
    assert not api.get("status").json()["paused"]


def test_during_a_fit_the_page_goes_on_and_exports_wait(tmp_path, monkeypatch):
    project = anyshot.create(blobs(tmp_path / "s.npz"), tmp_path / "p")
    project.info()
    api, fit_model = client(Workbench(project)), workspace.fit_model
    fitting, go_on = threading.Event(), threading.Event()

    def slow(*arguments):
        fitting.set()
        go_on.wait(60)
        return fit_model(*arguments)

    monkeypatch.setattr(workspace, "fit_model", slow)
    with ThreadPoolExecutor(3) as threads:
        threads.submit(project.label, {"9": "late"})
        fitting.wait(60)
        download = threads.submit(api.get, "export/predictions")
        table = threads.submit(project.predictions)
        shown = api.get("overview").json()["shots"]
        go_on.set()
    assert shown == 3
    assert pl.read_csv(download.result().content)["label"][9] == "late"
    assert table.result()["label"][9] == "late"


def test_what_is_read_while_pinned_is_of_one_state(tmp_path):
    project = anyshot.create(blobs(tmp_path / "s.npz"), tmp_path / "p")
    with project.workspace.pinned():
        anyshot.open(project.path).label({"9": "late"})
        assert project.info().shots == 3
    assert project.info().shots == 4


@pytest.mark.parametrize("taught", [[], [9], [9, 10, 11]])
def test_the_candidates_are_the_same_everywhere(tmp_path, taught):
    source = creatures(tmp_path / "s.npz", per_class=12)
    project = anyshot.create(source, tmp_path / "p", among="unseen")
    if taught:
        project.label({row: f"c{row}" for row in taught})
    table, info = project.predictions(), project.info()
    pool = table.filter(labelled_by="model")
    unseen = {f"c{number}" for number in {9, 10, 11} - set(taught)}
    assert set(pool["label"]) == unseen if unseen else pool["label"].n_unique() > 3
    arrays = client(Workbench(project)).get("predictions").content
    page = np.frombuffer(arrays, "<i4", len(table))
    assert [project.classes[number] for number in page] == table["label"].to_list()
    assert {c.name: c.predicted for c in info.classes if c.predicted} == dict(
        pool["label"].value_counts().rows()
    )
    assert any("classes are predicted" in note for note in info.notes) == bool(unseen)
    assert info.accuracy == project.evaluate().accuracy
    project.export(tmp_path / "classifier")
    exported = anyshot.load_classifier(tmp_path / "classifier").predict(source)
    assert set(exported["label"]) <= (unseen or set(project.classes))


def test_accuracy_leaves_out_junk_and_copies_of_shots_everywhere(tmp_path):
    features = np.eye(2)[[0, 1, 0, 0, 1, 1]] + 0.01 * np.array([0, 0, 0, 1, 2, 3])[:, None]
    labels, truth = [0, 1, -1, -1, -1, -1], [0, 1, 0, 0, 0, 0]
    np.savez(tmp_path / "s.npz", features=features, labels=labels, truth=truth, classes=["a", "b"])
    project = anyshot.create(tmp_path / "s.npz", tmp_path / "p")
    effect = project.set_aside([5]).effect
    scores = project.evaluate()
    assert (scores.samples, scores.accuracy) == (2, 0.5)
    assert effect.accuracy == project.info().accuracy == 0.5


def test_saving_the_learners_in_another_order_reuses_no_model(tmp_path):
    arrays = dict(np.load(source := blobs(tmp_path / "s.npz")))
    anyshot.create(source, tmp_path / "p")
    np.savez(source, **dict(reversed(arrays.items())))
    reopened, fresh = anyshot.open(tmp_path / "p"), anyshot.create(source, tmp_path / "q")
    assert reopened.info().learners == fresh.info().learners
    assert_frame_equal(reopened.predictions(), fresh.predictions())
