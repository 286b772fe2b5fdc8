"""Tables that went out and came back: which sample a row means, and what it says."""

import json
import shutil

import polars as pl
import pytest

import anyshot
from anyshot import AnyshotError, AnyshotWarning
from anyshot.project.storage.decisions import ClassRecord, by_name, look_up
from anyshot.sources import write_table
from tests.generated import image, photos
from tests.labelling import filled, labels_in, shots

pytestmark = pytest.mark.filterwarnings("ignore::anyshot.AnyshotWarning")

FIRST = {"0": "refund", "1": "card_arrival", "2": "login"}


def inserted(tickets, *texts):
    return pl.concat([pl.DataFrame({"text": texts}), tickets], how="diagonal")


def test_a_row_that_could_not_be_predicted_takes_no_label(desk):
    monday = desk.predict(pl.DataFrame({"text": ["money", "courier", "reset", "late", None]}))
    assert not desk.label(monday).saved
    with pytest.raises(AnyshotError, match="row 4: this sample is not in the project"):
        desk.label(filled(monday, {"3": "other", "4": "other"}))
    assert (shots(desk), desk.info().samples) == (FIRST, 12)


def test_a_second_card_that_reuses_names_labels_none_of_the_first(tmp_path):
    project = anyshot.create(photos(tmp_path / "card", 1), tmp_path / "p", encoder="colour")
    image(tmp_path / "second" / "red0.png", "blue", 999)
    before = shots(project)
    project.label(filled(project.predict(tmp_path / "second"), {"red0.png": "green"}))
    assert shots(project) == before | {"second/red0.png": "green"}


@pytest.mark.parametrize("kept", [["id", "label", "anyshot_key"], ["id", "label", "text"]])
def test_suggestions_find_their_texts_after_a_row_was_inserted(desk, tickets, rewritten, kept):
    asked = desk.suggest(4)
    answers = {text: f"class {n}" for n, text in enumerate(asked["text"])}
    desk = rewritten(inserted(tickets, "A new one"))
    outcome = desk.label(filled(asked, answers, "text").select(kept))
    assert shots(desk, "text") == dict(tickets.drop_nulls().rows()) | answers
    assert outcome.added == 4
    assert "Matched 4 rows by content" in outcome.notes[0]


def test_an_export_is_no_news_after_the_source_was_sorted(desk, tickets, rewritten):
    exported = desk.predictions()
    assert not rewritten(tickets.reverse()).label(exported).saved


def test_a_row_among_exact_copies_needs_the_id_of_one(desk, tickets, rewritten):
    table = filled(desk.predictions(), {"5": "other", "6": "other"})
    desk = rewritten(inserted(tickets, tickets["text"][5]))
    with pytest.raises(AnyshotError, match='row 5: this is one of the exact copies "0", "6"'):
        desk.label(table)
    assert desk.info().shots == 3


def test_truth_and_audit_answers_follow_content_too(desk, tickets, rewritten):
    truth = tickets.select("text", label=pl.Series(list(FIRST.values()) * 4)).with_row_index("id")
    desk.audits.start(6)
    asked = desk.audits.table()
    desk = rewritten(tickets.reverse())
    assert desk.evaluate(truth).accuracy == desk.evaluate(truth.drop("id")).accuracy == 1
    spaced = {text: name.replace("_", " ").title() for text, name in truth["text", "label"].rows()}
    desk.audits.answer_table(filled(asked, spaced, "text").drop("text"))
    desk.audits.finish()
    assert desk.audits.results()[0].accuracy.right == 6
    assert len(desk.classes) == 3


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "jsonl"])
def test_a_filled_blank_is_a_label_even_if_it_was_predicted(desk, tmp_path, suffix):
    table = desk.predictions(min_probability=1)
    assert table["label"].null_count() == 9
    write_table(table.with_columns(label="predicted"), path := tmp_path / f"routed.{suffix}")
    assert desk.label(path).added == 9


def test_a_prediction_is_confirmed_by_its_author_and_not_by_a_spreadsheet(desk):
    desk.rename_class("login", "007")
    table = desk.predictions().with_columns(pl.col("label", "predicted").replace("007", "7"))
    assert not desk.label(table).saved
    desk.label(table.filter(id="3").with_columns(labelled_by=pl.lit("Person")))
    assert shots(desk)["3"] == "refund"


def work_on(project, corrected, junk, deleted):
    project.assign(corrected, "corrected")
    project.set_aside(junk)
    project.delete_class(deleted)
    return shots(project), project.classes


def test_an_old_table_reverts_nothing_and_its_changed_cells_count_once(desk):
    table = filled(desk.predictions(), {"4": "login", "5": "refund"})
    later = work_on(desk, "0", "1", "login")
    outcome = desk.label(filled(table, {"4": "refund"}))
    assert shots(desk) == later[0] | {"4": "refund", "5": "refund"}
    assert desk.classes == later[1]
    assert any("later decisions on 3 samples" in note for note in outcome.notes)

    desk.assign(["4", "5"], ["corrected", None])
    assert not desk.label(filled(table, {"4": "refund"})).saved
    assert desk.label(filled(desk.predictions(), {"4": "refund", "5": "refund"})).replaced == 1
    assert shots(desk)["5"] == "refund"


@pytest.mark.parametrize("format", ["folders", "fiftyone", "label-studio"])
def test_an_old_export_reverts_nothing(tmp_path, format):
    project = anyshot.create(photos(tmp_path / "card", 1), tmp_path / "p", encoder="colour")
    project.export(tmp_path / "out", format)
    later = work_on(project, "red/shot.png", "green/shot.png", "blue")
    assert not project.label(tmp_path / "out").saved
    assert (shots(project), project.classes) == later


def test_an_import_that_was_undone_applies_again(desk, tmp_path):
    other = anyshot.create(tmp_path / "tickets.csv", tmp_path / "q", labels="none", encoder="tfidf")
    table = filled(desk.predictions(), {"4": "new"})
    for project in (desk, other):
        project.label(table)
        project.undo()
        project.label(table)
        assert shots(project) == FIRST | {"4": "new"}


def test_replaced_and_removed_labels_are_counted_and_typos_named(desk):
    typed = {"0": "Card Arrival", "1": None, "3": "card arival", "4": "None of these"}
    with pytest.warns(AnyshotWarning, match='"card arival" looks like a typo of "card_arrival"'):
        outcome = desk.label(filled(desk.predictions(), typed))
    assert (outcome.added, outcome.replaced, outcome.removed) == (2, 1, 1)
    assert 'Replaced 1 earlier label. New classes: "card arival".' in str(outcome)
    assert shots(desk) == {"0": "card_arrival", "2": "login", "3": "card arival", "4": None}


def test_emptying_the_whole_column_removes_no_shot(desk):
    table = desk.predictions().with_columns(label=pl.lit(None, pl.String))
    desk.label(filled(table, {"4": "login"}))
    assert shots(desk) == FIRST | {"4": "login"}


def test_typing_in_the_copy_of_the_sources_column_is_pointed_out(desk):
    outcome = desk.label(desk.predictions().with_columns(pl.col("category").fill_null("login")))
    assert any('"category" differs from the source\'s in 9 rows' in n for n in outcome.notes)


def test_an_old_name_follows_a_rename_everywhere(desk):
    desk.rename_class("login", "sign_in")
    desk.assign("5", "Login")
    desk.label({"8": "LOGIN", "11": "sign in"})
    assert desk.classes == ["card_arrival", "sign_in", "refund"]
    assert {shots(desk)[sample] for sample in ("2", "5", "8", "11")} == {"sign_in"}
    table = desk.predictions(among=["login", "Card Arrival"], probabilities=True).filter(id="3")
    assert table["p_sign_in"].item() > table["p_refund"].item() == 0


def test_classes_that_format_1_kept_apart_are_found_by_their_exact_names():
    classes = by_name([ClassRecord(0, "top up"), ClassRecord(1, "top_up")])
    assert [look_up(classes, name).id for name in ("top up", "top_up", "Top Up")] == [0, 1, 1]
    given = {"a": "top up", "b": "top_up"}
    assert labels_in(given, "ab", known=given.values()) == given


def test_a_typo_among_an_audits_answers_is_pointed_out(desk):
    desk.audits.start(2)
    with pytest.warns(AnyshotWarning, match='"refnud" looks like a typo of "refund"'):
        desk.audits.answer_table(desk.audits.table().with_columns(label=pl.lit("refnud")))


def test_a_corrected_list_of_suspects_gives_only_its_corrections(desk):
    table = desk.doubts.suspects()
    desk.assign("0", "login")
    desk.label(filled(table, {"1": "login"}))
    assert shots(desk) == dict.fromkeys("012", "login")


def test_fiftyones_file_is_found_in_the_folder(tmp_path):
    project = anyshot.create(photos(tmp_path / "card", 1), tmp_path / "p", encoder="colour")
    project.export(out := tmp_path / "out", "fiftyone")
    (out / "reviewed.json").write_text(json.dumps({"labels": {"red0": "red"}}))
    assert project.label(out).added == 1
    shutil.copy(out / "reviewed.json", out / "again.json")
    with pytest.raises(AnyshotError, match=r'labels in "again.json", "reviewed.json"'):
        project.label(out)


def test_a_moved_image_is_known_by_its_content(tmp_path):
    project = anyshot.create(photos(tmp_path / "card", 1), tmp_path / "p", encoder="colour")
    project.export(out := tmp_path / "out", "folders")
    stranger = image(out / "blue" / "green0.png", "blue", 999)
    with pytest.raises(AnyshotError, match=r'"blue/green0.png" in out is none of the exported'):
        project.label(out)
    (out / "red" / "red0.png").replace(stranger)
    (out / "unlabelled").mkdir()
    next((out / "green").glob("shot*")).rename(out / "unlabelled" / "x.png")
    project.label(out)
    assert shots(project) == {"red/shot.png": "red", "blue/shot.png": "blue", "red0.png": "blue"}


def test_blanks_that_r_saved_as_na_are_no_labels(desk, tmp_path):
    asked = desk.suggest(3)
    filled(asked, {asked["id"][0]: "login"}).write_csv(tmp_path / "next.csv", null_value="NA")
    outcome = desk.label(tmp_path / "next.csv")
    assert (outcome.added, outcome.new_classes) == (1, ())
    assert '"NA" is not among the classes' in outcome.notes[0]
