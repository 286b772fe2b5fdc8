"""Corrections to the predictions for new samples bring those samples into the project."""

import shutil

import numpy as np
import polars as pl
import pytest
from PIL import Image

import anyshot
from anyshot import AnyshotError
from anyshot.project.batches import predicted
from anyshot.sources import write_table
from tests.generated import image, photos
from tests.project.batches.conftest import day, shots

pytestmark = pytest.mark.filterwarnings("ignore::anyshot.AnyshotWarning")

FIRST = {"0": "refund", "1": "card", "2": "login"}


def corrected(table, labels):
    return table.with_columns(label=pl.col("id").replace_strict(labels, default=pl.col("label")))


def as_excel_saves(table, path):
    """Sorted, and with numbers as numbers or else with semicolons and a byte order mark."""
    table = table.reverse()
    if path.suffix == ".xlsx":
        table.with_columns(pl.col("id").cast(pl.Int64)).write_excel(path)
    else:
        table.write_csv(path, separator=";", include_bom=True, line_terminator="\r\n")
    return path


@pytest.mark.parametrize("name", ["checked.csv", "checked.xlsx"])
@pytest.mark.parametrize("exported", [False, True])
def test_only_changed_rows_come_in_and_only_once(desk, saved, tmp_path, name, exported):
    today = saved("today.csv", day("tuesday", site=range(9)))
    table = (desk.classifier() if exported else desk).predict(today)
    saved("today.csv", day("wednesday"))
    file = as_excel_saves(corrected(table, {"1": "fraud", "5": "refund"}), tmp_path / name)
    assert desk.label(file).added == 2
    batch = "checked" if exported else "today"
    assert shots(desk) == FIRST | {f"{batch}/1": "fraud", f"{batch}/5": "refund"}
    assert sorted(desk.predictions()["body"][12:]) == sorted(day("tuesday")["body"][[1, 5]])
    assert not desk.label(file).saved
    desk.undo()
    assert (shots(desk), desk.info().samples, len(desk.history())) == (FIRST, 12, 2)
    assert desk.label(file).added == 2


def test_the_rest_of_a_corrected_file_joins_the_same_batch(desk, saved):
    today = saved("today.csv", day("tuesday"))
    table = desk.predict(today)
    desk.label(corrected(table, {"1": "fraud"}).with_columns(pl.col("id") + ".0"))
    desk.label(corrected(table, {"1": "fraud", "2": "fraud"}))
    assert desk.add(today).samples == 7
    assert sorted(desk.predictions()["id"][12:]) == [f"today/{row}" for row in range(9)]
    desk.label(corrected(table, {"3": "fraud"}))
    assert shots(desk) == FIRST | {f"today/{row}": "fraud" for row in (1, 2, 3)}


def test_a_text_that_the_spreadsheet_changed_comes_in_as_it_was_predicted(desk):
    table = corrected(desk.predict(["1/2", "the same", "the same"]), {"0": "fraud", "2": "scam"})
    desk.label(table.with_columns(pl.col("text").replace("1/2", "02-Jan")))
    new = desk.predictions()[12:].select("body", "label")
    assert new.rows() == [("1/2", "fraud"), ("the same", "scam")]


def test_a_correction_keeps_its_group(saved, tmp_path):
    first = day("a", 6, 3, user=[1, 1, 2, 2, 3, 3])
    project = anyshot.create(first, tmp_path / "p", encoder="tfidf", group_column="user")
    table = project.classifier().predict(day("b", 2, user=[7, 2]))
    write_table(corrected(table, {"1": "fraud"}), tmp_path / "checked.csv")
    project.label(tmp_path / "checked.csv")
    assert project.workspace.snapshot().dataset.source.groups.tolist() == [0, 0, 1, 1, 2, 2, 1]


def test_vectors_come_in_after_their_file_was_overwritten(tmp_path):
    values = np.random.default_rng(0).normal(size=(20, 40)).astype(np.float32)
    project = anyshot.create(values[:10], tmp_path / "p", labels={"0": "a", "1": "b"})
    np.save(file := tmp_path / "today.npy", values[10:15])
    monday = project.predict(file)
    np.save(file, values[15:])
    tuesday = project.classifier().predict(file)
    project.label(corrected(monday, {"3": "c"}))
    with pytest.raises(AnyshotError, match="give what was predicted as `source=`"):
        project.label(corrected(tuesday, {"3": "c"}))
    project.label(corrected(tuesday, {"3": "c"}), source=file)
    (learner,) = anyshot.open(project.path).workspace.snapshot().dataset.learners
    assert np.array_equal(learner.raw[10:], values[[13, 18]])
    assert project.info().shots == 4


def test_images_come_in_from_a_folder_or_memory_unless_they_have_changed(tmp_path):
    project = anyshot.create(photos(tmp_path / "first", 1), tmp_path / "p", encoder="colour")
    before = shots(project)
    for seed, name in enumerate(["a.png", "b.png"]):
        image(tmp_path / "card" / name, "blue", 900 + seed)
    table = project.predict(tmp_path / "card")
    project.label(corrected(table, {"a.png": "sky"}))
    project.label(corrected(project.predict([Image.new("RGB", (9, 9), "white")]), {"0": "snow"}))
    image(tmp_path / "card" / "b.png", "red", 5)
    with pytest.raises(AnyshotError, match=r'"b.png" into the project: it has changed'):
        project.label(corrected(table, {"b.png": "sky"}))
    shutil.rmtree(tmp_path / "card")
    shutil.rmtree(project.path / "cache")
    assert shots(anyshot.open(project.path)) == before | {"a.png": "sky", "0": "snow"}


def test_only_the_latest_predictions_are_kept(desk, monkeypatch):
    monkeypatch.setattr(predicted, "MOST_PARTS", 2)
    for number in range(4):
        table = desk.predict([f"text {number}"])
    assert len([*(desk.path / "cache" / "predicted").glob("*.json")]) == 2
    assert desk.label(corrected(table, {"0": "fraud"}).drop("text")).added == 1


def test_several_labels_are_corrected_as_one_cell(tmp_path):
    project = anyshot.create(day("a", labelled=3), tmp_path / "p", encoder="tfidf", multilabel=True)
    write_table(project.predict(day("b", 3)), file := tmp_path / "checked.csv")
    corrected(pl.read_csv(file, infer_schema=False), {"1": "card|urgent"}).write_csv(file)
    project.label(file)
    assert (shots(project)["added/1"], project.info().samples) == (["card", "urgent"], 10)


def test_predictions_that_are_given_to_add_do_not_become_shots(desk, tmp_path):
    write_table(corrected(desk.predict(day("b")), {"1": "fraud"}), file := tmp_path / "checked.csv")
    with pytest.raises(AnyshotError, match="its labels may be predictions"):
        desk.add(file)
    assert desk.add(file, labels=file).samples == 9
    assert shots(desk) == FIRST | {"checked/1": "fraud"}
