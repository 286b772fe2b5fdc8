"""A table or feature file that is edited, sorted or replaced under its project."""

import shutil

import numpy as np
import polars as pl
import pytest

import anyshot
from anyshot import AnyshotError, AnyshotWarning
from anyshot.encoders.runtime import Runtime
from anyshot.project import creation
from anyshot.project.edits.options import Options
from anyshot.sources import SourceOptions
from tests.generated import blobs
from tests.labelling import shots

pytestmark = pytest.mark.filterwarnings("ignore::anyshot.AnyshotWarning")

FIRST = {"0": "refund", "1": "card_arrival", "2": "login"}


def test_a_longer_column_does_not_replace_the_text(tmp_path):
    table = pl.DataFrame({"complaint": ["late parcel again", "my money back"], "label": ["a", "b"]})
    table.write_csv(tmp_path / "s.csv")
    before = anyshot.create(tmp_path / "s.csv", tmp_path / "p", encoder="tfidf").predictions()
    table.with_columns(text=pl.lit("a much longer note by the agent")).write_csv(tmp_path / "s.csv")
    assert anyshot.open(tmp_path / "p").predictions().drop("text").equals(before)


def test_a_blanked_label_is_taken_back_unless_a_person_corrected_it(desk, tickets, rewritten):
    desk.assign("1", "login")
    blanked = pl.when(pl.col("category") == "login").then("category")
    assert shots(rewritten(tickets.with_columns(category=blanked))) == {"1": "login", "2": "login"}
    assert desk.history()[-1].summary == "Took labels from the source: 1 removed"


def test_labels_outlive_their_column_with_a_note(desk, tickets, rewritten):
    desk = rewritten(tickets.drop("category"))
    assert shots(desk) == FIRST
    assert "no labels any more" in desk.info().changes[0]


def test_a_respelled_label_undoes_no_correction(desk, tickets, rewritten):
    desk.assign("1", "login")
    respelled = pl.col("category").str.replace("_", " ").str.to_uppercase()
    assert shots(rewritten(tickets.with_columns(respelled)))["1"] == "login"


@pytest.mark.parametrize("columns", [["text", "label"], ["text", "label", "sender"]])
def test_a_correction_stays_on_its_own_copy_of_a_text(tmp_path, columns):
    table = pl.DataFrame(
        {
            "text": ["thanks", "late parcel", "thanks", "money back", "thanks", "thanks"],
            "label": ["wrong", "delivery", None, "refund", "praise", None],
            "sender": list("abcdef"),
        }
    ).select(columns)
    table.write_csv(source := tmp_path / "s.csv")
    project = anyshot.create(source, tmp_path / "p", text_column="text", encoder="tfidf")
    project.assign(["0", "2"], ["praise", "other"])
    table.reverse().write_csv(source)
    found = shots(anyshot.open(tmp_path / "p"))
    # Without a sender, the two blank copies are alike in every way.
    own = "3" if "sender" in columns else "0"
    assert found == {"5": "praise", own: "other", "1": "praise", "4": "delivery", "2": "refund"}


def test_a_removed_copy_does_not_take_the_label_of_the_next(tmp_path):
    table = pl.DataFrame({"text": ["thanks", "thanks", "late parcel"], "sender": list("abc")})
    table.write_csv(source := tmp_path / "s.csv")
    labels = {0: "first", 1: "second", 2: "delivery"}
    anyshot.create(source, tmp_path / "p", labels=labels, text_column="text", encoder="tfidf")
    table[1:].write_csv(source)
    assert shots(anyshot.open(tmp_path / "p")) == {"0": "second", "1": "delivery"}


def test_labels_follow_texts_that_were_lower_cased_and_sorted(desk, tickets, rewritten):
    desk.assign(["0", "4"], "login")
    exported, before = desk.predictions(), shots(desk, "text")
    desk.assign("4", "refund")
    desk = rewritten(tickets.with_columns(pl.col("text").str.to_lowercase()).reverse())
    before[tickets["text"][4]] = "refund"
    assert shots(desk, "text") == {text.lower(): label for text, label in before.items()}
    assert not desk.info().changes
    assert not desk.label(exported).saved


def test_labels_and_truth_follow_a_feature_file_that_gains_a_learner(tmp_path):
    arrays = dict(np.load(source := blobs(tmp_path / "s.npz", per_class=4)))
    project = anyshot.create(source, tmp_path / "p", labels={0: "a", 4: "b"}, truth={5: "b"})
    arrays["features/new"] = np.arange(24.0).reshape(12, 2)
    np.savez(source, **{k: v if k == "classes" else v[::-1] for k, v in arrays.items()})
    project = anyshot.open(tmp_path / "p")
    assert shots(project) == {"11": "a", "7": "b"}
    assert project.workspace.snapshot().true_names.is_not_null().arg_true().to_list() == [6]


@pytest.mark.parametrize("with_ids", [False, True])
@pytest.mark.parametrize("match_by", ["id", "content"])
def test_when_most_labels_are_in_doubt_the_project_asks(tmp_path, tickets, with_ids, match_by):
    table = tickets.select("text")
    table = table.with_row_index("id") if with_ids else table
    table.write_csv(source := tmp_path / "s.csv")
    anyshot.create(source, tmp_path / "p", labels=FIRST, encoder="tfidf")
    table.with_columns(pl.col("text") + " again").write_csv(source)
    for _ in range(2):
        with pytest.raises(AnyshotError, match="of 3 labelled samples, 3 are gone or have other"):
            anyshot.open(tmp_path / "p")
    anyshot.open(tmp_path / "p", match_by=match_by)
    assert shots(anyshot.open(tmp_path / "p")) == (FIRST if match_by == "id" else {})
    if match_by == "content":
        table.write_csv(source)
        project = anyshot.open(tmp_path / "p")
        assert (shots(project), project.info().changes) == (FIRST, ())


def test_a_project_copied_beside_another_file_of_its_name_asks(desk, tmp_path):
    copy = shutil.copytree(desk.path, tmp_path / "elsewhere" / "desk")
    pl.DataFrame({"text": ["one thing", "another"]}).write_csv(copy.with_name("tickets.csv"))
    with pytest.raises(AnyshotError, match="The project was made from"):
        anyshot.open(copy)
    creation.resume(copy, tmp_path / "tickets.csv", SourceOptions(), Options(), Runtime())
    assert shots(anyshot.open(copy)) == FIRST


def test_notes_on_changes_last_until_they_are_dealt_with(tmp_path, tickets):
    table = tickets.select("text").with_row_index("id")
    table.write_csv(source := tmp_path / "s.csv")
    labels = {row: "abc"[row % 3] for row in range(6)}
    anyshot.create(source, tmp_path / "p", labels=labels, encoder="tfidf")
    table[1:].with_columns(pl.col("text").str.replace("no 1$", "edited")).write_csv(source)
    for _ in range(2):
        with pytest.warns(AnyshotWarning, match='has changed \\("1"\\)|lacks 1 labelled sample'):
            project = anyshot.open(tmp_path / "p")
        assert len(project.info().changes) == 2
    project.label({"1": "b"})
    (note,) = project.info().changes
    assert "lacks" in note
    project.dismiss_changes()
    assert not anyshot.open(tmp_path / "p").info().changes


def test_a_later_sample_under_a_freed_id_gets_no_label(tmp_path, tickets):
    table = tickets.select("text").with_row_index("id")
    table.write_csv(source := tmp_path / "s.csv")
    anyshot.create(source, tmp_path / "p", labels=FIRST, encoder="tfidf")
    for version in (table[1:], table.with_columns(pl.col("text").str.replace("no 0", "other"))):
        version.write_csv(source)
        assert "0" not in shots(anyshot.open(tmp_path / "p"))
