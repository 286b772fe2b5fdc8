"""How a source is read stays with its project."""

import json
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter
from typer.testing import CliRunner

import anyshot
from anyshot.cli import app
from anyshot.errors import AnyshotError
from anyshot.project.storage.origin import Origin
from anyshot.project.storage.store import Store

THINGS = ["card", "parcel", "password", "invoice", "courier", "login"]
TEXTS = [f"There is something wrong with the {thing}" for thing in THINGS]
LABELS = ["a", "b", "NA", "NA", "NA", "NA"]


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(**columns):
        pl.DataFrame(columns).write_csv("t.csv")
        return "t.csv"

    return write


def source_of(project):
    return project.workspace.loader.source


def run(line):
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def test_a_longer_column_that_is_added_does_not_become_the_text(table):
    anyshot.create(table(said=TEXTS), "p", encoder="tfidf")
    table(said=TEXTS, text=[text * 3 for text in TEXTS])
    assert source_of(anyshot.open("p")).samples["text"].to_list() == TEXTS


def test_options_from_the_command_line_are_stored(table):
    table(text=["Why?", *TEXTS], label=["Team", *LABELS], site=list("-xxyyzz"))
    run("create t.csv --skip-rows 1 --no-label NA --group-column site --encoder tfidf")
    project = anyshot.open("t.anyshot")
    assert (project.classes, source_of(project).groups.tolist()) == (["a", "b"], [0, 0, 1, 1, 2, 2])
    Path("new.csv").write_text("\n".join(TEXTS))
    assert len(run("predict t.anyshot new.csv --header-row 0").splitlines()) == 7


def test_the_classes_given_settle_a_label_for_good(table):
    path = table(text=TEXTS, label=LABELS)
    with pytest.raises(AnyshotError, match="could be a class"):
        anyshot.create(path, "p", encoder="tfidf")
    anyshot.create(path, "p", classes=iter("ab"), encoder="tfidf")
    assert anyshot.open("p").classes == ["a", "b"]


def test_a_class_stays_one_when_the_blanks_that_settled_it_are_filled(table):
    anyshot.create(table(text=TEXTS, label=[None, *LABELS[1:]]), "p", encoder="tfidf")
    table(text=TEXTS, label=LABELS)
    assert set(anyshot.open("p").classes) == {"a", "b", "NA"}


def as_format_1(folder):
    """Forget what format 1 did not store."""
    with Store(Path(folder)).transaction(write=True) as transaction:
        transaction.note(Origin().changes("reading", "text_columns"))


@pytest.mark.parametrize(
    ("columns", "guessed"),
    [
        (
            {"When": [f"2024-03-0{n} 10:00" for n in range(6)], "Why": TEXTS},
            {"text_column": "When"},
        ),
        ({"One": TEXTS, "Two": TEXTS[::-1]}, {"text_column": "Two"}),
        ({"1": [2, 3, 1, 2, 3, 1], "My box is lost": TEXTS}, {"header_row": 1}),
        ({TEXTS[0]: TEXTS[1:]}, {"header_row": 1}),
        ({"text": ["Why?", json.dumps({"ImportId": 1}), *TEXTS]}, {"skip_rows": 0}),
        ({"text": TEXTS, "label": LABELS}, {"classes": ["NA"]}),
    ],
)
def test_a_project_of_format_1_keeps_the_samples_that_were_guessed(table, columns, guessed):
    before = source_of(anyshot.create(table(**columns), "p", encoder="tfidf", **guessed)).samples
    as_format_1("p")
    for _ in range(2):
        assert source_of(anyshot.open("p")).samples.equals(before)


def test_a_project_of_format_1_finds_its_sheet_though_it_has_grown(tmp_path):
    def save(count):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
            book.add_worksheet("Old").write_column(0, 0, ["text", *TEXTS[-count:]])
            book.add_worksheet("New").write_column(0, 0, ["text", *THINGS, *THINGS])

    save(3)
    anyshot.create(tmp_path / "a.xlsx", tmp_path / "p", sheet="Old", encoder="tfidf")
    as_format_1(tmp_path / "p")
    save(4)
    assert source_of(anyshot.open(tmp_path / "p")).samples["text"].to_list() == TEXTS[-4:]


def test_a_project_of_format_1_whose_table_was_sorted_keeps_every_row(table):
    anyshot.create(table(said=TEXTS), "p", encoder="tfidf")
    as_format_1("p")
    table(said=TEXTS[2:] + TEXTS[:2])
    assert len(source_of(anyshot.open("p"))) == len(TEXTS)
