import errno
import itertools
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from fastapi.testclient import TestClient
from polars.testing import assert_frame_equal

import anyshot
from anyshot.server.app import create_app
from anyshot.server.guard import Access
from anyshot.server.workbench import Workbench
from tests.crashes import kill_while_editing
from tests.generated import blobs, image, photos
from tests.serving import ANYSHOT, serving


@pytest.fixture
def project(tmp_path):
    return anyshot.create(blobs(tmp_path / "s.npz"), tmp_path / "p")


def test_acknowledged_edits_survive_a_kill(project):
    acknowledged, lost = kill_while_editing(project.path, np.random.default_rng(0), kills=3)
    assert acknowledged >= 3
    assert lost == 0


def test_two_tabs_and_the_command_line_edit_at_once(project, tmp_path):
    (tmp_path / "labels.csv").write_text("id,label\n50,cli\n51,cli\n")
    with serving("open", project.path) as (_, api), ThreadPoolExecutor(2) as tabs:
        command = subprocess.Popen([*ANYSHOT, "label", project.path, tmp_path / "labels.csv"])

        def tab(name, rows):
            for turn, row in enumerate(itertools.cycle(rows)):
                if turn >= len(rows) and command.poll() is not None:
                    return
                api.post("labels", json={"rows": [row], "labels": name}).raise_for_status()
                # SQLite's lock is not fair: with no pause, the command might never get it.
                time.sleep(0.02)

        list(tabs.map(tab, ["one", "two"], [list(range(10, 20)), list(range(20, 30))]))
        assert command.returncode == 0
        served = {c["name"]: c["shots"] for c in api.get("overview").json()["classes"]}
    assert served == {"a": 1, "b": 1, "c": 1, "one": 10, "two": 10, "cli": 2}
    assert {c.name: c.shots for c in project.info().classes} == served


def test_the_page_learns_of_a_source_that_another_process_caught_up_with(tmp_path):
    source = photos(tmp_path / "photos")
    workbench = Workbench(anyshot.create(source, tmp_path / "p", encoder="colour"))
    app = create_app(workbench, Access("secret"))
    api = TestClient(app, "http://127.0.0.1/api", headers={"Authorization": "Bearer secret"})
    old = api.get("status").json()["samples"]
    image(source / "a.png", "green", 5000)
    other = anyshot.open(tmp_path / "p")
    api.get("status")
    workbench.jobs.start("fit", lambda: None).join()
    for samples, saved in ((old, False), (api.get("status").json()["samples"], True)):
        request = {
            "json": {"rows": [0], "labels": "new"},
            "headers": {"X-Anyshot-Samples": samples},
        }
        assert api.post("labels", **request).is_success == saved
    assert other.predictions().filter(label="new", labelled_by="person")["id"].item() == "a.png"


@pytest.mark.parametrize("moment", [".*.anyshot", "p/project.sqlite", "p/cache/features/*"])
def test_creation_that_was_killed_finishes_when_run_again(moment, tmp_path):
    source = photos(tmp_path / "photos", per_class=30)
    encoders = ["colour", "hog"]
    command = [*ANYSHOT, "create", source, "--project", tmp_path / "p"]
    with subprocess.Popen([*command, *(f"--encoder={name}" for name in encoders)]) as process:
        while process.poll() is None and not any(tmp_path.glob(moment)):
            time.sleep(0.001)
        process.kill()
    try:
        project = anyshot.create(source, tmp_path / "p", encoder=encoders)
    except anyshot.AnyshotError:
        # The kill came too late to interrupt anything.
        project = anyshot.open(tmp_path / "p")
    undisturbed = anyshot.create(source, tmp_path / "q", encoder=encoders)
    assert_frame_equal(project.predictions(), undisturbed.predictions())


def test_an_edit_that_a_full_disk_refuses_is_reported_and_changes_nothing(project, monkeypatch):
    before, connect = project.predictions(), sqlite3.connect

    def cramped(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA max_page_count = 1")
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", cramped)
        with pytest.raises(anyshot.AnyshotError, match="disk is full"):
            project.label({row: f"class {row}" for row in range(60)})
    assert_frame_equal(anyshot.open(project.path).predictions(), before)
    assert project.label({"9": "a"}).saved


def test_a_project_works_when_its_caches_cannot_be_written(tmp_path, monkeypatch):
    source = blobs(tmp_path / "s.npz")
    expected = anyshot.create(source, tmp_path / "roomy").predictions()

    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(np, "save", full)
    assert_frame_equal(anyshot.create(source, tmp_path / "p").predictions(), expected)
