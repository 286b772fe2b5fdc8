"""Exports come back as labels, also after a person has worked on them in another tool."""

import json
import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import polars as pl
import pytest

import anyshot
from anyshot.encoders.runtime import Runtime
from anyshot.exchange.importing import read_export
from anyshot.project import creation
from anyshot.project.edits.options import Options
from anyshot.sources import SourceOptions
from tests.generated import image
from tests.labelling import labels_in, shots

pytestmark = pytest.mark.filterwarnings("ignore::anyshot.AnyshotWarning")

COLOURS = {"a/1.png": "red", "b/1.png": "green", "c/1.png": "red", "c/test.png": "green"}
SHOTS = {"a/1.png": "=red/rose", "b/1.png": "7"}


@pytest.fixture
def project(tmp_path):
    for seed, (name, colour) in enumerate(COLOURS.items()):
        image(tmp_path / "photos" / name, colour, seed)
    return anyshot.create(tmp_path / "photos", tmp_path / "p", labels=SHOTS, encoder="colour")


def saved(path, content):
    path.write_text(json.dumps(content))
    return path


@pytest.mark.parametrize(
    ("format", "file"),
    [("folders", ""), ("fiftyone", "labels.json"), ("label-studio", "tasks.json")],
)
def test_every_export_gives_another_project_the_shots_and_no_prediction(
    project, tmp_path, format, file
):
    project.export(tmp_path / "out", format)
    archive = shutil.make_archive(tmp_path / "out", "zip", tmp_path, "out")
    for number, given in enumerate({tmp_path / "out", tmp_path / "out" / file, archive}):
        again = anyshot.create(
            tmp_path / "photos", tmp_path / f"q{number}", labels=given, encoder="colour"
        )
        assert shots(again) == SHOTS


def test_class_folders_undo_no_later_work_and_a_new_name_teaches_nothing(project, tmp_path):
    project.export(out := tmp_path / "out", "folders")
    project.assign(["a/1.png"], "pink")
    (out / "7").rename(out / "leaf")
    with pytest.warns(anyshot.AnyshotWarning, match='"leaf" looks like the folder "7" renamed'):
        project.label(out)
    assert shots(project) == {"a/1.png": "pink", "b/1.png": "leaf"}


def test_the_same_option_takes_up_images_that_moved_since(project, tmp_path):
    def reopen():
        creation.resume(
            tmp_path / "p", None, SourceOptions(), Options(labels=read_export(out)), Runtime()
        )

    project.export(out := tmp_path / "out", "folders")
    reopen()
    (out / "=red_rose" / "1-3.png").rename(out / "7" / "1-3.png")
    reopen()
    assert shots(project) == SHOTS | {"c/1.png": "7"}


def test_fiftyones_own_export_finds_renamed_files(project, tmp_path):
    project.export(out := tmp_path / "out", "fiftyone")
    assert not project.label(out / "predictions.json").saved
    targets = {"1": None, "1-3": ["x"], "C:\\out\\data\\Test.png": {"label": "y"}}
    project.label(saved(out / "reviewed.json", {"classes": None, "labels": targets}))
    assert shots(project) == SHOTS | {"c/1.png": "x", "c/test.png": "y"}


def annotation(label, day=1, control="label", **others):
    result = {"from_name": control, "type": "choices", "value": {"choices": label.split()}}
    return {"result": [result], "updated_at": f"2026-01-0{day}T10:00:00.5Z", **others}


def task(sample, *annotations, **others):
    data = {"text": "words", "sample_id": str(sample)}
    return {"id": sample + 1, "data": data, "annotations": annotations, **others}


IDS = [str(row) for row in range(9)]


def test_label_studios_annotations_are_labels_and_nothing_else_is(tmp_path):
    tasks = [
        task(0, annotation("a", was_cancelled=False), predictions=[annotation("b")]),
        task(1, predictions=[annotation("b")], drafts=[annotation("b")]),
        task(2, annotation("b", was_cancelled=True), predictions=[17]),
        task(3, annotation("a", 2), annotation("b", 1), annotation("c", 3, was_cancelled=True)),
        task(4, annotation("a", 1, ground_truth=True), annotation("b", 2)),
        task(5, {"result": []}),
        task(6, annotation("blurred", control="quality")),
    ]
    notes = []
    found = labels_in(saved(tmp_path / "project-1.json", tasks), IDS, notes=notes)
    assert found == {"0": "a", "3": "a", "4": "a"}
    for words in ("2 predictions", "2 annotated tasks with no choice", "2 tasks disagree"):
        assert words in " ".join(notes)


@pytest.mark.parametrize("suffix", [".csv", ".json"])
def test_label_studios_task_numbers_are_not_taken_for_ids(tmp_path, suffix):
    table = pl.DataFrame(
        {"annotation_id": [5, 6], "id": [1, 2], "label": ["a", "b"], "sample_id": ["0", "1"]}
    )
    path = (tmp_path / "export").with_suffix(suffix)
    path.write_text(table.write_csv() if suffix == ".csv" else table.write_json())
    assert labels_in(path, IDS) == {"0": "a", "1": "b"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([task(0), task(1, annotation("a b"))], "row 2: there are several labels"),
        ([task(10, annotation("a"))], 'no sample has the id "10"'),
        ([task(0, annotation("a"), data={})], 'no column "id"'),
        ([task(0), 3], "not as its tool writes it"),
        ({"classes": ["a"], "labels": {"0": -1}}, "not as its tool writes it"),
    ],
)
def test_unusable_json_is_refused(tmp_path, content, message):
    with pytest.raises(anyshot.AnyshotError, match=message):
        labels_in(saved(tmp_path / "export.json", content), IDS)


def test_gaps_of_pandas_are_no_labels(project):
    column = pd.Series([4, None, 5], dtype="Int64")
    for given in (column, column.array, list(column), dict(enumerate(column))):
        assert labels_in(given, IDS[:3]) == {"0": "4", "2": "5"}
    project.assign(list(SHOTS), [pd.NA, np.nan])
    assert project.info().shots == 0


def test_label_studios_own_project_of_uploaded_images(tmp_path):
    tasks = [
        task(
            n,
            annotation(name, control="choice"),
            data={"image": f"/data/upload/1/0a1b2c3d-{n}.jpg"},
        )
        for n, name in enumerate("ab")
    ]
    found = labels_in(saved(tmp_path / "project-1.json", tasks), ["0.jpg", "1.jpg", "2.jpg"])
    assert found == {"0.jpg": "a", "1.jpg": "b"}


def test_an_annotation_that_accepts_the_prediction_is_a_label(project, tmp_path):
    project.export(out := tmp_path / "out", "label-studio")
    tasks = json.loads((out / "tasks.json").read_text())
    tasks[2]["annotations"] = tasks[2]["predictions"]
    assert project.label(saved(tmp_path / "project-1.json", tasks)).added == 1


def test_a_control_character_in_a_name_stays_out_of_label_studios_xml(project, tmp_path):
    project.rename_class("7", "bell\x07")
    project.export(out := tmp_path / "out", "label-studio")
    assert ElementTree.parse(out / "config.xml").find("*/Choice[@value='bell']") is not None
    assert not project.label(out).saved
