"""Answers and notes that must outlast the command which made them."""

import polars as pl
import pytest
from typer.testing import CliRunner

import anyshot
from anyshot import AnyshotError
from anyshot.cli import app

pytestmark = pytest.mark.filterwarnings("ignore::anyshot.AnyshotWarning")

TABLE = pl.DataFrame(
    {
        "id": list("abcdefgh"),
        "text": [f"{word} no {n}" for n, word in enumerate(["late parcel", "money back"] * 4)],
    }
)


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stderr


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.write_csv("s.csv")
    return anyshot.create("s.csv", "p", labels={"a": "x", "b": "y", "c": "x"}, encoder="tfidf")


@pytest.mark.parametrize(
    ("write", "take"),
    [(["suggest", "p"], ["label", "p"]), (["audit", "p"], ["audit", "p", "--answers"])],
)
def test_answers_are_not_overwritten_until_they_are_imported(project, write, take):
    project.audits.start(3)
    for _ in range(2):
        run(*write, "-o", "out.csv")
    answered = pl.read_csv("out.csv").with_columns(label=pl.lit("y"))
    answered.write_csv("out.csv")
    with pytest.raises(AnyshotError, match=f"out.csv holds {len(answered)} answers"):
        run(*write, "-o", "out.csv")
    assert pl.read_csv("out.csv").equals(answered)
    run(*take, "out.csv")
    assert "Wrote out.csv" in run("predict", "p", "-o", "out.csv")


def test_every_command_tells_of_a_change_until_it_is_dismissed():
    TABLE[1:].write_csv("s.csv")
    for words in (["suggest", "p"], ["predict", "p"], ["changes", "p", "--dismiss"]):
        assert 'lacks 1 labelled sample ("a")' in run(*words)
    assert "lacks" not in run("predict", "p")


def test_the_question_about_a_changed_source_can_be_answered():
    TABLE.with_columns(pl.col("text") + "!").write_csv("s.csv")
    with pytest.raises(AnyshotError, match="match_by"):
        run("predict", "p")
    run("changes", "p", "--match-by", "id")
    assert anyshot.open("p").info().shots == 3


def test_answers_that_cannot_be_read_are_not_overwritten_either(project):
    project.suggest(2).with_columns(label=pl.lit('["x", "y"]')).write_csv("out.csv")
    with pytest.raises(AnyshotError, match="has been edited, and is left as it is"):
        run("suggest", "p", "-o", "out.csv")
