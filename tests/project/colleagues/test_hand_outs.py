import json
import time
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import numpy as np
import polars as pl
import pytest
from fastapi.testclient import TestClient
from typer.testing import CliRunner

import anyshot
from anyshot.cli import app
from anyshot.project import hand_outs
from anyshot.server.app import create_app
from anyshot.server.guard import Access
from anyshot.server.workbench import Workbench
from anyshot.sources.tables.table import read_table
from tests.project.colleagues.conftest import labels_of

pytestmark = pytest.mark.filterwarnings("ignore::anyshot.AnyshotWarning")


def ids(project, n=10, **choices):
    return set(project.suggest(n, **choices)["id"])


def run(*words):
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result


@pytest.mark.parametrize("find", [None, "fox"])
def test_people_get_different_samples_and_a_plain_suggest_is_repeatable(project, find):
    plain, steps = project.suggest(10, find=find), project.history()
    assert project.suggest(10, find=find).equals(plain)
    anns = ids(project, find=find, by="ann")
    bos = ids(anyshot.open(project.path, by="bo"), find=find)
    assert (anns, len(bos), anns & bos) == (set(plain["id"]), 10, set())
    assert not ids(project, find=find, by=" Ann") & bos
    assert len(ids(project, find=find, by="ann")) == 10
    assert project.history() == steps


def test_those_who_ask_at_once_get_different_samples(project):
    projects = [anyshot.open(project.path, by=name) for name in "abcd"]
    with ThreadPoolExecutor(4) as threads:
        assert len(set().union(*threads.map(ids, projects))) == 40


def test_a_hand_out_lapses_or_is_released(project, monkeypatch):
    assert len(ids(project, 100, by="ann")) == 57
    assert ids(project, by="bo") == set()
    project.hand_outs.release("ANN")
    assert len(ids(project, 100, by="bo")) == len(project.hand_outs.table()) == 57
    later = time.time() + hand_outs.EXPORT_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert len(ids(project, by="ann")) == 10


def test_a_hand_out_that_cannot_be_written_holds_nothing(project, tmp_path):
    earlier = ids(project, 2, by="ann")
    with pytest.raises(anyshot.AnyshotError, match="not an empty folder"):
        project.hand_outs.export(tmp_path, 9, "label-studio", by="ann")
    assert {*project.hand_outs.table()["id"]} == earlier


def test_a_hand_out_follows_its_samples_through_a_changed_source(project, tmp_path):
    anns = set(project.suggest(30, by="ann")["text"])
    pl.read_csv(tmp_path / "notes.csv").reverse().write_csv(tmp_path / "notes.csv")
    bos = set(anyshot.open(project.path).suggest(30, by="bo")["text"])
    assert (len(bos), anns & bos) == (27, set())


def test_a_damaged_file_of_hand_outs_holds_none(project):
    (project.path / hand_outs.FILE).write_text('[{"name": 1}')
    assert len(ids(project, by="ann")) == len(project.hand_outs.table()) == 10


def test_a_hand_out_is_its_owners_unless_the_importer_names_someone(project, tmp_path):
    run("suggest", project.path, "-n", 2, "--by", "ann", "-o", file := tmp_path / "ann.csv")
    first, second = (
        pl.read_csv(file, infer_schema=False).with_columns(label=pl.lit("fox")).iter_slices(1)
    )
    first.write_csv(file)
    run("label", project.path, file)
    second.write_csv(file)
    run("label", project.path, file, "--by", "bo")
    assert [labels_of(project)[each["id"][0]][1] for each in (first, second)] == ["ann", "bo"]
    assert run("hand-outs", project.path).stdout == "id,by,in_page,until\n"

    project.assign(second["id"], "owl", by="ann")
    assert "bo: fox; ann: owl,ann" in run("conflicts", project.path).stdout
    assert "Settled" in run("conflicts", project.path, "--side", "bo", "--by", "cy").stderr
    assert "Undid: Settled" in run("undo", project.path, "--by", "cy").stderr
    assert ",cy,Settled the conflict" in run("history", project.path).stdout


def test_nobody_is_suggested_what_is_out_even_without_a_name_or_among_the_shots(project):
    anns = ids(project, 40, by="ann")
    assert not anns & ids(project)
    with project.acting_as("bo"):
        bos = {change.id for change in project.shots.recommend(10).add}
    assert len(anns | bos | ids(project, 100)) == 40 + 10 + len(ids(project, 100)) == 57
    with pytest.raises(anyshot.AnyshotError, match=r'"anne".*"ann"'):
        project.hand_outs.release("anne")


def test_each_copy_of_one_table_counts_for_whoever_filled_it_in(project, tmp_path):
    sheet = project.suggest(1).with_columns(label=pl.lit("fox"))
    sheet.write_csv(file := tmp_path / "sheet.csv")
    project.label(file, by="ann")
    project.assign(sheet["id"], "owl", by="ann")
    assert not project.label(file, by="Ann").saved
    assert project.label(file, by="bo").conflicts == 1
    assert project.conflicts.table()["opinions"].to_list() == ["ann: owl; bo: fox"]


def test_a_shared_audit_is_scored_once_every_share_is_back(project, tmp_path):
    project.suggest(100, by="cy")
    files = {name: tmp_path / f"{name}.csv" for name in ("ann", "bo")}
    run("audit", project.path, "-n", 6, "--take", 4, "--by", "ann", "-o", files["ann"])
    run("audit", project.path, "--take", 4, "--by", "bo", "-o", files["bo"])
    assert "with someone else" in run("audit", project.path, "--take", 4, "--by", "cy").stderr
    expected, told = {}, []
    for name, file in files.items():
        share = pl.read_csv(file, infer_schema=False).with_columns(label=pl.lit("fox"))
        share.write_csv(file)
        expected |= {sample: ["fox", name] for sample in share["id"]}
        told.append(run("audit", project.path, "--answers", file).stderr)
    assert ("waits for 2 more" in told[0], "Scored an audit of 6" in told[1]) == (True, True)
    assert {sample: labels_of(project)[sample] for sample in expected} == expected


def test_a_shared_audit_can_be_scored_early(project):
    project.audits.start(6)
    share = project.hand_outs.audit(2, by="ann")
    project.audits.answer(share["id"], ["fox", "owl"], by="ann")
    assert "Scored an audit of 2" in run("audit", project.path, "--finish").stderr


def test_an_answered_question_is_no_longer_out(project):
    project.audits.start(4, keep=True)
    asked = project.hand_outs.audit(4, by="ann")["id"]
    project.audits.answer(asked[:3], ["fox"] * 3, by="ann")
    assert project.hand_outs.table()["id"].to_list() == [asked[3]]
    project.audits.answer(asked[3:], ["fox"], by="ann")
    project.audits.finish()
    assert project.hand_outs.table().is_empty()


def test_a_tab_holds_its_last_samples_until_it_falls_silent(project, monkeypatch):
    app = create_app(Workbench(project), Access("token"))
    api = TestClient(app, "http://localhost/api/", headers={"Authorization": "Bearer token"})

    def queue(tab, n, name="ann", keep=()):
        headers = {"X-Anyshot-Tab": tab, "X-Anyshot-By": name}
        return {
            s["row"] for s in api.post("queue", json={"n": n, "keep": keep}, headers=headers).json()
        }

    first = queue("a", 20)
    assert len(first | queue("b", 100)) == len(project.hand_outs.table()) == 57
    assert (queue("c", 5, "bo"), len(queue("d", 5))) == (set(), 5)
    api.delete("hand-outs/tab", headers={"X-Anyshot-Tab": "d"})
    kept = queue("a", 1, keep=[max(first)]) | {max(first)}
    assert queue("c", 100, "bo") == first - kept

    start = time.time()
    monkeypatch.setattr(time, "time", lambda: start + hand_outs.TAB_SECONDS / 2)
    api.post("hand-outs/tab", headers={"X-Anyshot-Tab": "a"})
    monkeypatch.setattr(time, "time", lambda: start + hand_outs.TAB_SECONDS + 1)
    assert {*map(int, project.hand_outs.table()["id"])} == kept


@pytest.fixture
def photos(tmp_path):
    random = np.random.default_rng(0)
    np.savez(
        tmp_path / "photos.npz",
        **{"features/one": random.normal(size=(20, 4))},
        classes=["fox", "=owl"],
        labels=[0, 1, *[-1] * 18],
        images=random.integers(0, 256, (20, 8, 8, 3), dtype=np.uint8),
    )
    return anyshot.create(tmp_path / "photos.npz", tmp_path / "photos")


def test_a_workbook_shows_the_images_and_comes_back(photos, tmp_path):
    sheet = photos.hand_outs.export(file := tmp_path / "ann.xlsx", 5, by="ann")
    with ZipFile(file) as book:
        assert sum(name.startswith("xl/media/") for name in book.namelist()) == 5
        assert b"Classes!$A$1:$A$2" in book.read("xl/worksheets/sheet1.xml")
    assert not photos.label(file).saved
    assert photos.label(read_table(file).frame.with_columns(label=pl.lit("fox"))).added == 5
    assert [labels_of(photos)[sample] for sample in sheet["id"]] == [["fox", "ann"]] * 5


@pytest.mark.parametrize("find", [None, "fox"])
@pytest.mark.parametrize("kind", ["photos", "project", "several"])
def test_a_hand_out_goes_through_label_studio(kind, find, request, tmp_path):
    project, folder = request.getfixturevalue(kind), tmp_path / "sheet"
    sheet = project.hand_outs.export(folder, 3, "label-studio", find=find, by="ann")
    tasks = json.loads((folder / "tasks.json").read_text())
    assert [task["data"]["sample_id"] for task in tasks] == sheet["id"].to_list()
    assert len(list(folder.glob("images/*"))) == 3 * (kind == "photos")
    assert ('value="yes"' in (folder / "config.xml").read_text()) == bool(find)
    assert not project.label(folder).saved
    result = {"from_name": "label", "value": {"choices": ["yes" if find else "fox"]}}
    tasks[0]["annotations"] = [{"result": [result]}]
    (tmp_path / "done.json").write_text(json.dumps(tasks))
    project.label(tmp_path / "done.json")
    evidence = project.samples.evidence(sheet["id"][0])
    assert evidence.sample.label == "fox" or evidence.sample.answers == {"fox": True}
    assert (evidence.authors, "yes" in project.classes) == (("ann",), False)
