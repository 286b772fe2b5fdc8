"""Damaged and missing files: what can be is computed again or recovered, and the rest is told."""

import shutil
import sqlite3
import warnings
from pathlib import Path

import numpy as np
import pytest
from polars.testing import assert_frame_equal

import anyshot
from anyshot import AnyshotError, AnyshotWarning
from anyshot.project.storage import database
from anyshot.project.storage.store import Effect, Store
from tests.generated import blobs, photos

FORMAT_1 = Path(__file__).parents[1] / "formats" / "1"


@pytest.fixture
def project(tmp_path):
    return anyshot.create(blobs(tmp_path / "s.npz"), tmp_path / "p")


def flip(file, place, bit=0):
    with file.open("r+b") as stream:
        stream.seek(place)
        (byte,) = stream.read(1)
        stream.seek(place)
        stream.write(bytes([byte ^ 1 << bit]))


def respell(file, text):
    """Damage a value and nothing else, which SQLite's own check cannot see."""
    file.write_bytes(file.read_bytes().replace(text, text[:-1] + b"!"))


def contents(folder):
    with Store(folder).transaction() as read:
        decisions = {kind: read.decisions(kind) for kind in read.revisions()}
        history = [(e.summary, e.undone, read.replaced(e.id)) for e in read.history()]
        return decisions, history, read.blobs("")


def test_no_flipped_bit_changes_a_decision_or_gives_a_traceback(project, tmp_path):
    project.label({row: "abc"[row % 3] for row in range(3, 40)})
    project.rename_class("a", "é")
    project.undo()
    expected, rng = contents(project.path), np.random.default_rng(0)
    written = np.flatnonzero(np.fromfile(project.path / "project.sqlite", np.uint8))
    # Bytes 60 to 63 are the format, and a higher one is refused.
    places = [*range(14, 60, 3), *rng.choice(written[written > 63], 100)]
    recovered = 0
    for number, place in enumerate(places):
        copy = tmp_path / str(number)
        shutil.copytree(project.path, copy, ignore=shutil.ignore_patterns("cache"))
        flip(copy / "project.sqlite", place, int(rng.integers(8)))
        with warnings.catch_warnings(record=True) as told:
            warnings.simplefilter("always", AnyshotWarning)
            assert contents(copy) == expected
        recovered += bool(told)
    assert recovered > 80


@pytest.mark.parametrize("kept", [0, 100, 5000])
def test_a_file_cut_short_is_recovered_and_that_is_told_until_dealt_with(project, kept):
    project.label({"9": "fox"})
    expected, file = project.predictions(), project.path / "project.sqlite"
    file.write_bytes(damaged := file.read_bytes()[:kept])
    for _ in range(2):
        with pytest.warns(AnyshotWarning, match="was damaged"):
            reopened = anyshot.open(project.path)
        assert "was damaged" in reopened.info().notes[0]
    assert_frame_equal(reopened.predictions(), expected)
    (aside,) = project.path.glob("backups/damaged-*")
    assert aside.read_bytes() == damaged
    aside.unlink()
    assert reopened.undo().summary.startswith("Undid")
    assert not any("damaged" in note for note in anyshot.open(project.path).info().notes)


def test_damage_that_edits_have_copied_falls_back_to_the_checked_backup(project):
    project = anyshot.open(project.path)
    project.label({"9": "foxglove"})
    respell(project.path / "project.sqlite", b"foxglove")
    project.label({"10": "b"})
    with pytest.warns(AnyshotWarning, match="Edits made after the backup are lost"):
        reopened = anyshot.open(project.path)
    assert (reopened.classes, reopened.info().shots) == (["a", "b", "c", "foxglove"], 4)


def test_a_large_file_is_backed_up_from_time_to_time(project, monkeypatch):
    monkeypatch.setattr(database, "SMALL_BYTES", 0)
    with monkeypatch.context() as patch:
        patch.setattr(database, "CHECK_SECONDS", -1)
        project.label({"9": "a"})
    project.label({"10": "b"})
    (project.path / "project.sqlite").write_bytes(b"")
    with pytest.warns(AnyshotWarning, match="Edits made after the backup are lost"):
        assert anyshot.open(project.path).info().shots == 4


def test_without_an_intact_backup_nothing_is_changed(project):
    project.label({"9": "foxglove"})
    shutil.rmtree(project.path / "backups")
    respell(file := project.path / "project.sqlite", b"foxglove")
    damaged = file.read_bytes()
    with pytest.raises(AnyshotError, match=r"is damaged.*no intact copy"):
        anyshot.open(project.path)
    assert file.read_bytes() == damaged


def test_every_kind_of_write_keeps_the_checksum_right(tmp_path):
    store = Store.create(tmp_path)
    with store.transaction(write=True) as write:
        write.edit("first", {("k", "a"): 1})
        for content in (b"one", b"\0two"):
            write.put_blob("blob", content)
        write.record_effect(
            write.edit("é", {("k", "a"): [2.0], ("k", "b"): "x"}), Effect(0, 1, 1, 0.5)
        )
        write.replay(write.neighbours()[0], undone=True)
        write.retract(write.edit("taken back", {("k", "a"): None}))
        write.record_effect(write.edit("last", {("k", "c"): 3}), Effect(0, 1, None, 1.0))
    Store(tmp_path)
    assert store.notes() == []


def test_a_migration_keeps_the_file_as_it_was(tmp_path):
    shutil.copytree(FORMAT_1 / "project", tmp_path / "p")
    Store(tmp_path / "p")
    files = FORMAT_1 / "project" / "project.sqlite", tmp_path / "p" / "backups" / "format-1.sqlite"
    connections = [sqlite3.connect(file) for file in files]
    before, kept = (list(sql.iterdump()) for sql in connections)
    for sql in connections:
        sql.close()
    assert before == kept


def test_damaged_features_and_models_are_computed_again(tmp_path):
    project = anyshot.create(photos(tmp_path / "photos"), tmp_path / "p", encoder="colour")
    expected = project.predictions(probabilities=True)
    shutil.copytree(project.path, copy := tmp_path / "copy")
    intact = {file: file.read_bytes() for file in copy.glob("cache/features/*/*.npy")}
    for file in copy.rglob("*.npy"):
        flip(file, file.stat().st_size - 1, bit=6)
    assert_frame_equal(anyshot.open(copy).predictions(probabilities=True), expected)
    assert intact
    assert all(file.read_bytes() == content for file, content in intact.items())


@pytest.mark.parametrize("lost", ["*", "0.npy", "samples.parquet"])
def test_a_project_opens_without_added_features_that_are_lost(project, tmp_path, lost):
    extra = np.eye(3)[np.arange(60) % 3]
    project.learners.add_features(extra, "extra")
    shutil.copytree(project.path, copy := tmp_path / "copy")
    if lost == "*":
        shutil.rmtree(copy / "features")
    else:
        (file,) = copy.glob(f"features/*/{lost}")
        flip(file, file.stat().st_size // 2)
    with pytest.warns(AnyshotWarning, match="learners are left out"):
        reopened = anyshot.open(copy)
    assert [k.name for k in reopened.info().learners] == ["sharp", "blurred"]
    assert "learners are left out" in reopened.info().notes[0]
    assert reopened.learners.add_features(extra, "extra").summary == "Restored the learner extra"
    assert_frame_equal(reopened.predictions(), project.predictions())


def test_damaged_features_of_format_1_are_left_out(tmp_path):
    shutil.copytree(FORMAT_1, tmp_path / "copy")
    (file,) = tmp_path.glob("copy/project/features/*/0.npy")
    flip(file, file.stat().st_size - 1)
    with pytest.warns(AnyshotWarning, match="learners are left out"):
        project = anyshot.open(tmp_path / "copy" / "project")
    assert "extra" not in [k.name for k in project.info().learners]
