import shutil
from pathlib import Path

import pytest

import anyshot
from anyshot import AnyshotError
from anyshot.sources import write_table
from tests.project.colleagues.conftest import conflicts_of, labels_of

pytestmark = pytest.mark.filterwarnings("ignore::anyshot.AnyshotWarning")


def test_labels_and_edits_have_authors(project):
    project.label({"3": "fox"})
    project.assign("4", "owl", by="Ann")
    anyshot.open(project.path, by="bo").set_aside("5")
    with project.acting_as(" ANN "):
        project.rename_class("owl", "bird")
    given = labels_of(project)
    assert [given[sample] for sample in "0345"] == [
        ["fox", None],
        ["fox", "login"],
        ["bird", "Ann"],
        [None, "bo"],
    ]
    assert [edit.author for edit in project.history()] == ["login", "login", "Ann", "bo", "Ann"]
    assert project.samples.evidence("4").authors == ("Ann",)
    project.merge_classes("bird", "fox")
    assert labels_of(project)["4"] == ["fox", "Ann"]
    project.unlabel("4")
    assert project.samples.evidence("4").authors == ()


def test_two_who_agree_are_both_authors_and_either_can_be_contradicted(project):
    project.assign("3", "fox", by="ann")
    project.assign("3", "fox", by="bo")
    assert labels_of(project)["3"] == ["fox", "ann|bo"]
    assert not project.assign("3", "fox", by="ann").saved
    project.assign("3", "owl", by="ann")
    assert conflicts_of(project) == {"3": "bo: fox; ann: owl"}


@pytest.mark.parametrize("name", ["", " \u200b", "x" * 81])
def test_a_name_that_is_blank_or_too_long_is_refused(project, name):
    with pytest.raises(AnyshotError, match="1 to 80 characters"):
        project.assign("3", "fox", by=name)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_name_stays_text_and_travels_with_an_export(project, tmp_path, suffix):
    name = '=SUM(1) "Zoë", 李'
    project.assign("3", "fox", by=name)
    write_table(project.predictions(), table := tmp_path / f"all.{suffix}")
    assert suffix == "xlsx" or ',"=SUM' not in table.read_text(encoding="utf-8")
    other = anyshot.create(tmp_path / "notes.csv", tmp_path / "q", encoder="tfidf")
    other.label(table, by="bo")
    assert labels_of(other)["3"] == ["fox", name]


def test_a_name_stays_text_in_the_report(project, tmp_path):
    project.assign("3", "fox", by="<img src=x>")
    project.assign("3", "owl", by="bo")
    project.report(report := tmp_path / "report.html")
    assert "1 conflict with &lt;img src=x&gt;" in report.read_text(encoding="utf-8")


def test_the_labels_of_an_older_project_have_no_author_and_make_no_conflict(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "formats" / "2", tmp_path / "copy")
    project = anyshot.open(tmp_path / "copy" / "project", by="ann")
    assert {edit.author for edit in project.history()} == {None}
    assert {author for _, author in labels_of(project).values()} == {None}
    assert project.assign("l3", "apple").conflicts == 0
    assert labels_of(project)["l3"] == ["apple", "ann"]


def test_a_label_that_the_source_replaces_loses_its_author(project, tmp_path):
    project.assign("0", "owl", by="ann")
    source = tmp_path / "notes.csv"
    source.write_text(source.read_text().replace(",fox", ",eel"))
    assert labels_of(anyshot.open(project.path))["0"] == ["eel", None]
