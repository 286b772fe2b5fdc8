"""A multi-label project through the command line and the server."""

import io
import shutil
import sys
import warnings
from pathlib import Path

import polars as pl
import pytest
from fastapi.testclient import TestClient

import anyshot
from anyshot.cli import main
from anyshot.encoders.runtime import Runtime
from anyshot.project import creation
from anyshot.project.edits.options import Options
from anyshot.server.app import create_app
from anyshot.server.deployed import app as deployed
from anyshot.server.deployed.answering import Answerer
from anyshot.server.guard import Access
from anyshot.server.workbench import Workbench
from anyshot.sources import SourceOptions


@pytest.fixture
def run(tickets, monkeypatch, capfd):
    monkeypatch.chdir(tickets.folder)

    def command(line, code=0):
        monkeypatch.setattr(sys, "argv", ["anyshot", *line.split()])
        with warnings.catch_warnings(), pytest.raises(SystemExit) as stop:
            main()
        printed = capfd.readouterr()
        assert stop.value.code == code, printed.err
        return printed

    return command


def test_the_loop_on_the_command_line(tickets, run):
    cells = ["|".join(own) or None for own in tickets.truth]
    tickets.table(label=cells[:16] + [None] * 144, truth=cells).write_csv("t.csv")
    assert "--multi-label" in run("create t.csv --encoder tfidf", 1).err
    run("create t.csv --encoder tfidf --multi-label")

    for ask, answer in (("suggest", "label t.anyshot"), ("audit", "audit t.anyshot --answers")):
        run(f"{ask} t.anyshot -n 16 -o {ask}.csv")
        asked = pl.read_csv(f"{ask}.csv")
        filled = pl.Series([cells[row] or "none" for row in asked["id"]])
        asked.with_columns(label=filled).write_csv(f"{ask}.csv")
        told = run(f"{answer} {ask}.csv").err
    assert "With 30 shots, micro-F1 on 16 random predictions" in told
    assert "multi-label" in run("info t.anyshot").out
    assert pl.read_csv(io.StringIO(run("evaluate t.anyshot").out))["score"][0] > 0.9
    assert "card|loan|refund" in pl.read_csv(io.StringIO(run("predict t.anyshot").out))["label"]
    run("suspects t.anyshot --all")
    run("export t.anyshot -o classifier")
    assert "any number a sample" in run("info classifier").out
    assert "card|loan" in run("predict classifier t.csv").out


def test_the_flag_converts_a_project_whose_source_has_gained_several_labels(tickets):
    project = tickets.create(tickets.table(4, label=[None, "card", "loan", None]), multilabel=False)
    tickets.table(4, label=[None, "card", "loan", "card|loan"]).write_csv(project.info().source)
    with pytest.raises(anyshot.AnyshotError, match="several labels"):
        anyshot.open(project.path)
    creation.resume(project.path, None, SourceOptions(multilabel=True), Options(), Runtime())
    labels = anyshot.open(project.path).predictions()["label"][1:].to_list()
    assert labels == [["card"], ["loan"], ["card", "loan"]]


def test_a_project_of_format_1_converts_and_goes_back(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "formats" / "1", tmp_path / "copy")
    project = anyshot.open(tmp_path / "copy" / "project")
    project.audits.discard()
    before = project.predictions()
    assert "without the attributes" in project.make_multilabel().summary
    project = anyshot.open(project.path)
    assert project.samples.get("l3")[0].answers == {"apple": False, "lemon": True, "carrot": False}
    assert project.audits.results()[0].accuracy.right == 2
    project.undo()
    assert project.predictions().equals(before)


def test_the_routes_answer_for_the_whole_or_for_a_chosen_class(tickets):
    project = tickets.taught()
    app = create_app(Workbench(project), Access("token"))
    with TestClient(app, "http://localhost", headers={"Authorization": "Bearer token"}) as client:

        def ask(path, body=None, chosen=None):
            headers = {} if chosen is None else {"X-Anyshot-Class": str(chosen)}
            method = "GET" if body is None else "POST"
            response = client.request(method, f"/api/{path}", json=body, headers=headers)
            assert response.status_code == 200, (path, response.text)
            return response

        ask("labels", {"rows": [40, 43], "labels": [[], ["card", "loan"]]})
        ask("labels", {"rows": [43], "labels": "not loan"}, chosen=1)
        samples = ask("samples", {"rows": [40, 43, 47]}).json()
        assert [s["label"] for s in samples] == ["none of these", "card", None]
        assert samples[2]["predicted"] == ["card", "loan", "refund"]
        assert ask("overview").json()["multilabel"]
        assert [c["name"] for c in ask("overview", chosen=1).json()["classes"]] == [
            "loan",
            "not loan",
        ]
        for chosen in (None, 1):
            for path in (
                "predictions",
                "shots",
                "samples/50/evidence",
                "doubts/suspects",
                "doubts/strangers",
                "doubts/duplicates",
                "audits",
                "attributes",
            ):
                ask(path, chosen=chosen)
            assert len(ask("queue", {"n": 3}, chosen).json()) == 3
        ask("learners", chosen=1)
        assert client.get("/api/learners").status_code == 400


def test_a_served_classifier_answers_with_lists(tickets):
    app = deployed.create_app(Answerer(tickets.taught().classifier(), {}), Access("token"))
    with TestClient(app, "http://localhost", headers={"Authorization": "Bearer token"}) as client:
        texts = [tickets.texts[43], tickets.texts[40], ""]
        rows = client.post("/predict", json={"texts": texts}).json()["predictions"]
    assert [row["label"] for row in rows] == [["card", "loan"], [], None]
