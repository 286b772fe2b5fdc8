"""A folder with a table for each day."""

import shutil

import polars as pl
import pytest

import anyshot
from anyshot import AnyshotError
from anyshot.sources import read_source
from tests.project.batches.conftest import day, shots

pytestmark = pytest.mark.filterwarnings("ignore::anyshot.AnyshotWarning")

IDS = [*"abc", "03-03/c", "03-03/d", "e"]


@pytest.fixture
def inbox(saved, tmp_path):
    saved("inbox/03-02.csv", day("first", 3, labelled=3, id=[*"abc"], size=[1, 2, 3]))
    second = day("tuesday", 2, labelled=1, id=[*"cd"], size=[0.5, 2], site=["x", "y"])
    saved("inbox/03-03.xlsx", second.select(reversed(second.columns)).rename(str.upper))
    saved("inbox/03-04.csv", day("wednesday", 1, id=["e"]).drop("intent"))
    saved("inbox/03-05.csv", day("a holiday", 1, id=["f"]).clear())
    saved("inbox/staff.csv", pl.DataFrame({"name": ["x y", "z w"], "desk": [1, 2]}))
    for name in ("notes.txt", "logo.png", "~$03-03.xlsx", "settings.json", "empty.csv"):
        (tmp_path / "inbox" / name).write_text("" if name == "empty.csv" else "{stray")
    return tmp_path / "inbox"


def test_each_table_is_a_batch_and_stray_files_are_named(inbox):
    source = read_source(inbox)
    assert source.samples["id"].to_list() == IDS
    assert source.samples["label"].to_list() == ["refund", "card", "login", "refund", None, None]
    assert source.columns.columns == ["body", "intent", "id", "size", "SITE", "batch"]
    assert source.columns["size"].to_list() == [1, 2, 3, 0.5, 2, None]
    assert source.columns["batch"].to_list() == ["03-02"] * 3 + ["03-03"] * 2 + ["03-04"]
    assert 'Left out "staff.csv": it has no column "body".' in source.notes


def test_a_later_file_joins_at_the_end_and_no_id_changes(inbox, saved, tmp_path):
    project = anyshot.create(inbox, tmp_path / "p", encoder="tfidf")
    project.label({"03-03/d": "card"})
    project.predictions().write_csv(inbox / "predictions.csv")
    saved("inbox/03-01.csv", day("sunday", 2, labelled=1, id=[*"az"]))
    project = anyshot.open(project.path)
    assert project.predictions()["id"].to_list() == [*IDS, "03-01/a", "03-01/z"]
    assert [*shots(project)] == [*IDS[:5], "03-01/a"]
    saved("inbox/02-28.csv", day("saturday", 1, id=["y"]))
    (inbox / "03-04.csv").unlink()
    ids = anyshot.open(project.path).predictions()["id"].to_list()
    assert ids == [*IDS[:5], "03-01/a", "03-01/z", "y"]


def test_adding_the_folder_again_adds_only_the_new_day(desk, inbox, saved):
    assert desk.add(inbox).batches == ("03-02", "03-03", "03-04")
    saved("inbox/03-06.csv", day("friday", 2, id=[*"gh"]))
    added = desk.add(inbox)
    assert (added.batches, added.samples, added.repeated) == (("03-06",), 2, 6)
    assert desk.predictions()["id"][12:].to_list() == [*IDS, "g", "h"]


def test_the_folder_is_predicted_and_corrected(desk, inbox):
    table = desk.predict(inbox)
    assert (table["id"].to_list(), table["batch"].n_unique()) == (IDS, 3)
    assert table["label"].to_list() == ["refund", "card", "login", "refund", "card", "refund"]
    desk.label(table.with_columns(label=table["label"].scatter([2, 3], "fraud")))
    new = desk.predictions()[12:]
    assert new.select("id", "label").rows() == [("c", "fraud"), ("03-03/c", "fraud")]


def test_a_day_that_cannot_be_read_is_an_error_and_no_stray(inbox):
    (inbox / "03-06.csv").write_text("id,body\nq,one text\nq,another text\n")
    with pytest.raises(AnyshotError, match=r"03-06.csv, row 3: the id"):
        read_source(inbox)


def test_row_numbers_get_their_files_name_and_a_test_file_only_scores(saved, tmp_path):
    for name in ("train", "test"):
        saved(f"split/{name}.csv", day(name, 2, labelled=2))
    source = read_source(shutil.make_archive(tmp_path / "packed", "zip", tmp_path / "split"))
    assert source.samples.select("id", "label", "truth").rows() == [
        *[("test/0", None, "refund"), ("test/1", None, "card")],
        *[("train/0", "refund", None), ("train/1", "card", None)],
    ]
