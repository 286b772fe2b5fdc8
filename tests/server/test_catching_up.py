"""The page's edits are answered before the slow work that follows them, which then catches up."""

import threading

import numpy as np
import pytest
from fastapi.testclient import TestClient

import anyshot
from anyshot.numerics import features
from anyshot.project import workspace
from anyshot.project.fitting import ensemble
from anyshot.server import jobs
from anyshot.server import workbench as serving
from anyshot.server.app import create_app
from anyshot.server.guard import Access
from anyshot.server.workbench import Workbench
from tests.generated import blobs

SAVED, FITTED = {"X-Anyshot-Wait": "saved"}, {"X-Anyshot-Wait": "fitted"}


@pytest.fixture(autouse=True)
def large(monkeypatch):
    """Every project counts as one whose pool is slow to predict."""
    monkeypatch.setattr(ensemble, "QUICK_VALUES", 0)


@pytest.fixture
def project(tmp_path):
    return anyshot.create(blobs(tmp_path / "s.npz"), tmp_path / "p")


def served(project):
    app = create_app(Workbench(project), Access("secret"))
    api = TestClient(app, "http://127.0.0.1/api", headers={"Authorization": "Bearer secret"})
    catch_up(api)
    return api


def catch_up(api):
    while (status := api.get("status").json())["predicted"] < status["saved"]:
        assert status["failure"] is None
        api.post("catch-up").raise_for_status()
    return status


def label(api, row, name, headers):
    return api.post("labels", json={"rows": [row], "labels": name}, headers=headers).json()


def shown(api, headers=SAVED):
    """The overview, and each sample's class as the map would colour it."""
    overview = api.get("overview", headers=headers).json()
    arrays = api.get("predictions", headers=headers).content
    names = [*(each["name"] for each in overview["classes"]), None]
    return overview, [names[n] for n in np.frombuffer(arrays, "<i4", overview["samples"])]


def test_labels_undo_and_the_queue_go_on_during_a_fit_and_share_the_next(project, monkeypatch):
    api, before, fit_model = served(project), project.predictions(), workspace.fit_model
    fits, fitting, go_on = [], threading.Event(), threading.Event()

    def slow(*arguments):
        fits.append(fitting.set())
        assert go_on.wait(60)
        return fit_model(*arguments)

    monkeypatch.setattr(workspace, "fit_model", slow)
    outcomes = [label(api, 10, "new", SAVED)]
    api.get("status")
    assert fitting.wait(60)
    outcomes += [label(api, row, "new", SAVED) for row in (13, 16, 19)]
    assert api.post("undo", headers=SAVED).json()["step"] == outcomes[-1]["step"]
    outcomes[-1] = label(api, 22, "new", SAVED)
    assert len(api.post("queue", json={"n": 5}, headers=SAVED).json()) == 5
    assert [outcome["effect"] for outcome in outcomes] == [None] * 4
    assert [edit.id for edit in project.history()[1:]] == [each["step"] for each in outcomes]
    go_on.set()
    status = catch_up(api)

    assert len(fits) == 2
    after = anyshot.open(project.path).predictions()
    assert after["label"].gather([10, 13, 16, 22]).to_list() == ["new"] * 4
    changed = ((before["label"] != after["label"]) & (after["labelled_by"] == "model")).sum()
    *earlier, last = (edit.effect for edit in project.history()[1:])
    assert earlier == [None] * 3
    assert last.changed == status["changed"] == changed > 0


def test_until_the_pool_is_predicted_the_page_gets_earlier_predictions_marked_so(project):
    api = served(project)
    first, colours = shown(api)
    api.post("classes/merge", json={"name": "a", "to": "c"}, headers=FITTED).raise_for_status()
    outcome = label(api, 10, "new", FITTED)
    overview, meanwhile = shown(api)
    assert outcome["effect"] is None
    assert (overview["revision"], overview["shots"]) == (outcome["revision"], 4)
    assert overview["predicted_revision"] == first["revision"]
    colours[10] = "new"
    assert meanwhile == ["c" if name == "a" else name for name in colours]

    cards = api.post("samples", json={"rows": [11, 13, 16]}, headers=SAVED).json()
    assert not project.workspace.latest.model.is_quick
    catch_up(api)
    overview, colours = shown(api)
    assert overview["predicted_revision"] == outcome["revision"]
    assert colours == anyshot.open(project.path).predictions()["label"].to_list() != meanwhile
    assert [card["predicted"] for card in cards] == [[colours[row]] for row in (11, 13, 16)]


def test_a_multi_label_project_and_its_class_views_catch_up_too(project):
    project.make_multilabel()
    api = served(project)
    of_class = SAVED | {"X-Anyshot-Class": "1"}
    first, colours = shown(api, of_class)
    row = colours.index("not b", 3)
    label(api, row, [["b", "new"]], FITTED)
    colours[row] = "b"
    overview, meanwhile = shown(api, of_class)
    assert (overview["predicted_revision"], meanwhile) == (first["revision"], colours)
    assert shown(api)[0]["classes"][-1]["predicted"] == 0
    catch_up(api)
    counts = [each.predicted for each in anyshot.open(project.path).info().classes]
    assert [each["predicted"] for each in shown(api)[0]["classes"]] == counts


@pytest.mark.parametrize(("patience", "finished"), [(60, False), (-1, True)])
def test_a_pass_is_dropped_for_an_edit_unless_overdue(project, monkeypatch, patience, finished):
    workbench = Workbench(project)
    api = served(project)
    label(api, 10, "new", FITTED)
    model = project.workspace.latest.model
    predict_all = model.predict_all

    def after_an_edit(*progress):
        if progress:
            label(api, 13, "new", SAVED)
        return predict_all(*progress)

    monkeypatch.setattr(model, "predict_all", after_an_edit)
    monkeypatch.setattr(serving, "STALE_SECONDS", patience)
    monkeypatch.setattr(serving, "WAIT_SECONDS", 60)
    workbench.catch_up(wait=True)
    assert model.is_quick == finished


def test_a_pass_waits_for_urgent_work_which_can_finish_it_meanwhile(project, monkeypatch):
    label(api := served(project), 10, "new", FITTED)
    model, workbench = project.workspace.latest.model, api.app.state.workbench
    monkeypatch.setattr(features, "CHUNK_VALUES", 2_000)
    monkeypatch.setattr(jobs, "LONGEST_YIELD_SECONDS", 60)
    with workbench.jobs.tracking(urgent=True):
        workbench.catch_up(wait=True)
        assert not model.is_quick
        shared = model.predictions.predicted
    assert catch_up(api)["changed"] > 0
    fresh = anyshot.open(project.path).workspace.snapshot().model.predictions.predicted
    assert shared.tolist() == fresh.tolist()


def test_python_still_gets_each_edits_own_effect(project):
    before = project.predictions()["label"]
    outcome = project.label({10: "new"})
    assert outcome.effect == project.history()[-1].effect
    assert outcome.effect.changed == (before != project.predictions()["label"]).sum() - 1
