"""What a label means in a multi-label project, and the forms that it is read in."""

import json

import numpy as np
import polars as pl
import pytest

import anyshot
from anyshot import AnyshotError
from anyshot.sources import write_table
from tests.generated import creatures, photos

pytestmark = pytest.mark.filterwarnings("ignore::anyshot.AnyshotWarning")


def answers(project, sample):
    return project.samples.get(sample)[0].answers


def labels(project):
    table = project.predictions().filter(labelled_by="person")
    return dict(table.select("id", "label").iter_rows())


def test_a_list_answers_the_classes_that_exist_and_a_later_class_stays_open(tickets):
    project = tickets.create(classes=["card"])
    outcome = project.label({"7": ["Refund", "card"], "8": []})
    assert (outcome.added, outcome.new_classes) == (2, ("Refund",))
    assert labels(project) == {"7": ["card", "Refund"], "8": []}

    project.add_classes(["loan"])
    project = anyshot.open(project.path)
    assert answers(project, "8") == {"card": False, "Refund": False}
    assert project.info().shots == 2
    assert labels(project) == {}

    project.answer(["8", "9"], "loan", [False, True])
    assert labels(project) == {"8": []}
    assert answers(project, "9") == {"loan": True}
    assert project.info().shots == 2
    assert "9" in project.suggest(160)["id"]
    project.unlabel("8")
    assert answers(project, "8") == {}
    project.undo()
    assert labels(project) == {"8": []}


def test_merged_classes_are_yes_for_either_and_a_deleted_one_leaves_nothing(tickets):
    project = tickets.create()
    project.label({"0": ["a"], "1": ["b", "c"], "2": [], "3": {"a": False}})
    project.merge_classes("a", "b")
    assert [answers(project, n).get("b") for n in range(4)] == [True, True, False, None]
    project.delete_class("c")
    project.add_classes(["d"])
    assert answers(project, 1) == {"b": True}
    with pytest.raises(AnyshotError, match="cannot be a class's name"):
        project.add_classes(["e|f"])


@pytest.mark.parametrize(
    "cells",
    [
        ["card|loan", "loan", "none of these"],
        ["loan; Card", "loan ", "none"],
        ['["card", "loan"]', "['loan']", "[]"],
        ['{"choices": ["loan", "card"]}', "loan", '{"choices": []}'],
        ["card, loan", "loan", "[]"],
        [["card", "loan"], ["loan"], []],
        {"card": [1, 0, 0], "loan": [1, 1, 0]},
    ],
)
def test_every_way_to_write_a_set_reads_alike_in_a_source_and_a_label_table(tickets, cells):
    columns = cells if isinstance(cells, dict) else {"label": cells}
    table = tickets.table(20, **{name: own + [None] * 17 for name, own in columns.items()})
    path = tickets.folder / (
        "in.parquet" if isinstance(columns.get("label", "-")[0], list) else "in.csv"
    )
    getattr(table, f"write_{path.suffix[1:]}")(path)
    wanted = {"0": ["card", "loan"], "1": ["loan"], "2": []}
    choices = {"multilabel": True, "encoder": "tfidf", "classes": ["card", "loan"]}

    def found(project):
        return {sample: [c.lower() for c in own] for sample, own in labels(project).items()}

    assert found(anyshot.create(path, tickets.folder / "source", **choices)) == wanted
    project = tickets.create(tickets.table(20), **choices)
    project.label(path)
    assert found(project) == wanted


def test_a_source_s_lists_answer_the_classes_that_come_with_it(tickets):
    project = tickets.create(tickets.table(3, label=["card", None, None]), classes=["loan"])
    assert answers(project, 0) == {"loan": False, "card": True}


def test_a_flag_is_no_class_unless_it_is_named_or_one_of_several(tickets):
    assert tickets.create(tickets.table(3, urgent=[1, 0, 0])).classes == []
    table = tickets.table(3, urgent=[1, 0, 0], card=[0, 1, 0])
    assert tickets.create(table, "named", classes=["card"]).classes == ["card"]


def test_an_indicator_matrix_labels_by_row(tickets):
    matrix = np.array([[1, 0], [-1, 1], [-1, -1]])
    project = tickets.create(tickets.table(3), classes=["b", "a"], labels=matrix)
    assert [answers(project, n) for n in range(3)] == [{"b": True, "a": False}, {"a": True}, {}]


def test_a_column_for_one_class_leaves_the_others_open(tickets):
    project = tickets.create(classes=["card", "loan"])
    project.label(pl.DataFrame({"id": ["0", "1", "2"], "loan": [1, 0, None]}))
    assert [answers(project, n) for n in range(3)] == [{"loan": True}, {"loan": False}, {}]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "jsonl"])
def test_a_returned_table_of_predictions_teaches_only_what_a_person_gave(tickets, suffix):
    project, path = tickets.taught(), tickets.folder / f"out.{suffix}"
    write_table(project.predictions(), path)
    assert not project.label(path).saved
    other = tickets.create(name="other", labels=path)
    assert labels(other) == labels(project) == tickets.labels(range(32))


def test_a_corrected_cell_is_a_label(tickets):
    project, path = tickets.taught(), tickets.folder / "out.csv"
    write_table(project.predictions(), path)
    table = pl.read_csv(path, infer_schema=False)
    assert table["label"][:4].to_list() == [None, "card", "loan", "card|loan"]
    table[41, "label"], table[42, "label"], table[0, "label"] = "refund|card", "none", "loan"
    table.write_csv(path)
    assert (outcome := project.label(path)).added == 2
    assert outcome.replaced == 1
    assert [labels(project)[n] for n in ("41", "42", "0")] == [["card", "refund"], [], ["loan"]]


def test_a_single_label_project_stops_at_several_labels_and_names_the_option(tickets):
    table = tickets.table(4, label=["card", "loan", "card|loan", None])
    with pytest.raises(AnyshotError, match=r"row 4: there are several labels.*multilabel=True"):
        tickets.create(table, multilabel=False)
    project = tickets.create(classes=["card", "loan"], multilabel=False)
    for given in ({"1": ["card", "loan"]}, pl.DataFrame({"id": ["1"], "label": ["card;loan"]})):
        with pytest.raises(AnyshotError, match="multilabel=True"):
            project.label(given)
    assert project.classes == ["card", "loan"]


def test_a_single_label_project_becomes_multi_label_with_its_work(tickets):
    project = tickets.create(multilabel=False)
    project.assign([1, 2, 3], ["card", "loan", "card|loan"])
    project.set_aside(4)
    project.answer(5, "loan", False)
    before = project.predictions()
    project.make_multilabel()
    assert project.classes == ["card", "loan"]
    assert labels(project) == {"1": ["card"], "2": ["loan"], "3": ["card", "loan"], "4": None}
    assert answers(project, 5) == {"loan": False}
    project.undo()
    assert project.predictions().equals(before)


def test_attributes_are_refused_with_the_reason(tmp_path):
    with pytest.raises(AnyshotError, match="a multi-label project takes none"):
        anyshot.create(creatures(tmp_path / "c.npz"), tmp_path / "p", multilabel=True)


def test_label_studio_gets_several_choices_and_gives_them_back(tickets):
    project, folder = tickets.taught(), tickets.folder / "studio"
    project.export(folder, "label-studio")
    assert 'choice="multiple"' in (folder / "config.xml").read_text()
    tasks = json.loads((folder / "tasks.json").read_text())
    assert tasks[3]["annotations"][0]["result"][0]["value"] == {"choices": ["card", "loan"]}
    tasks[40]["annotations"], tasks[41]["annotations"] = [{"result": []}], tasks[3]["annotations"]
    (folder / "tasks.json").write_text(json.dumps(tasks))
    assert project.label(folder).added == 2
    assert [labels(project)[n] for n in ("40", "41")] == [[], ["card", "loan"]]


def test_fiftyone_gets_lists_and_gives_them_back(tmp_path):
    source = photos(tmp_path / "photos")
    project = anyshot.create(source, tmp_path / "p", multilabel=True, encoder="colour")
    project.label({"red0.png": ["red", "blue"], "red1.png": []})
    project.export(folder := tmp_path / "out", "fiftyone")
    content = json.loads((folder / "labels.json").read_text())
    assert [content["labels"][f"red{n}"] for n in range(3)] == [[0, 2], [], None]
    content["labels"] |= {"red2": [1, 2], "red3": []}
    (folder / "labels.json").write_text(json.dumps(content))
    assert project.label(folder).added == 2
    assert [labels(project)[f"red{n}.png"] for n in (2, 3)] == [["green", "red"], []]
    with pytest.raises(AnyshotError, match="no one folder"):
        project.export(tmp_path / "folders", "folders")
