"""Attributes as decisions of a project, and the learner that is made of them."""

import numpy as np
import polars as pl
import pytest

import anyshot
from anyshot.errors import AnyshotError, AnyshotWarning, CancelledError
from anyshot.sources import write_table
from tests.generated import TRAITS, creatures

UNSEEN = ["c9", "c10", "c11"]


@pytest.fixture
def project(tmp_path):
    return anyshot.create(creatures(tmp_path / "s.npz", noise=0.4), tmp_path / "p")


def row(project, name):
    return project.attributes.table().filter(pl.col("class") == name).drop("class").row(0)


def test_classes_without_shots_are_predicted_from_the_sources_own_table(project):
    taught = {summary.name: summary.taught_by for summary in project.info().classes}
    assert taught["c0"] == ("shots", "attributes")
    assert taught["c9"] == ("attributes",)
    assert set(UNSEEN) <= set(project.predictions()["label"])
    assert project.evaluate(among="unseen").per_class > 0.8


def test_an_exported_classifier_predicts_unseen_classes_as_the_project_does(project, tmp_path):
    project.export(tmp_path / "classifier")
    new = anyshot.load_classifier(tmp_path / "classifier").predict(tmp_path / "s.npz")
    own = project.predictions()
    pool = own["labelled_by"] == "model"
    assert (new["label"] == own["label"]).filter(pool).mean() > 0.98
    assert set(UNSEEN) <= set(new["label"])


@pytest.mark.parametrize(
    ("classes", "unseen"),
    [(None, ["003.Killer_whale", "yak"]), (["Killer whale"], ["Killer whale"])],
)
def test_a_row_without_shots_is_a_class_unless_classes_leave_it_out(tmp_path, classes, unseen):
    table = pl.DataFrame(
        {
            "class": ["001.Red_fox", "blue+jay", "003.Killer_whale", "yak"],
            "flies": ["no", "yes", "no", "no"],
            "swims": ["no", "no", "yes", "no"],
        }
    )
    project = anyshot.create(
        np.eye(5),
        tmp_path / "p",
        labels={"0": "red fox", "1": "Blue Jay", "2": "newt"},
        truth={"3": "killer-whale"},
        classes=classes,
        attributes=table,
    )
    described = {c.name: c.shots for c in project.attributes.summary().classes}
    assert described == {"red fox": 1, "Blue Jay": 1} | dict.fromkeys(unseen, 0)
    notes = " ".join(project.info().notes)
    assert 'The table has no values for "newt"' in notes
    assert ('"red fox", "yak" have the same attributes' in notes) == ("yak" in unseen)
    assert [score.name for score in project.evaluate().classes] == unseen[:1]
    project.label({"4": "killer whale"})
    assert len(project.classes) == 3 + len(unseen)


def test_lists_of_classes_may_be_spelled_like_the_table(tmp_path):
    names = ["001.Red_fox", "blue+jay", "killer+whale"]
    project = anyshot.create(
        np.eye(3),
        tmp_path / "p",
        labels={"0": "red fox", "1": "Blue Jay"},
        classes=names,
        attributes=pl.DataFrame({"class": names, "legs": [4, 2, 0]}),
    )
    assert project.classes == ["red fox", "Blue Jay", "killer+whale"]
    assert project.predictions(among=["blue+jay"])["label"][2] == "Blue Jay"


def test_with_too_few_shots_the_learner_abstains_and_says_why(tmp_path):
    project = anyshot.create(creatures(tmp_path / "s.npz"), tmp_path / "p", labels="none")
    assert len(project.classes) == 12
    assert "at least 2 classes" in project.attributes.summary().obstacle
    assert any("attributes teach nothing yet" in note for note in project.info().notes)
    with pytest.raises(AnyshotError, match="no attribute model yet"):
        project.attributes.errors()
    project.label({"0": "c0", "1": "c1"})
    assert project.attributes.summary().obstacle is None
    assert project.info().learners[-1].name == "attributes"


def test_rows_follow_their_classes_through_renames_merges_deletions_and_undo(project):
    table, first, second = project.attributes.table(), row(project, "c0"), row(project, "c1")
    project.rename_class("c0", "ant")
    assert row(project, "ant") == first
    project.merge_classes("c1", "ant")
    assert row(project, "ant") == first
    project.undo()
    project.add_classes(["blank"])
    project.merge_classes("c1", "blank")
    assert row(project, "blank") == second
    project.delete_class("blank")
    project.add_classes(["takes its id"])
    assert set(row(project, "takes its id")) == {None}
    project.restore(1)
    assert project.attributes.table().equals(table)


def test_cells_attributes_and_described_classes_are_edits(project):
    view, before = project.attributes, row(project, "c2")
    assert view.edit({"c2": {"size": None}}).summary == "Changed size of c2"
    view.add(["claws"])
    view.describe("hybrid", {"claws": 1, "wings": 5}, like="c2")
    assert row(project, "hybrid") == (None, *before[1:4], 5, *before[5:], 1)
    assert view.steer({"tail": 0.6}).summary == "Set the weight of tail to 0.6"
    assert view.steer({"tail": 0.2, "fur": 0.2}).summary == "Set 2 weights to 0.2"
    assert view.steer({"tail": 0.5, "fur": 0.7}).summary == "Set 2 weights"
    view.rename("tail", "brush")
    view.delete("fur")
    view.delete("size")
    view.add("fur")
    assert {name: w for name, w in view.weights().items() if w != 1} == {"brush": 0.5}
    assert row(project, "hybrid") == (*before[1:4], 5, *before[5:7], 1, None)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda view: view.steer({"tale": 0.5}), 'The closest is "tail"'),
        (lambda view: view.verdict("first"), '"last" or "start"'),
        (lambda view: view.steer({"tail": -0.1}), "from 0 to 2"),
        (lambda view: view.steer({"tail": float("nan")}), "from 0 to 2"),
        (lambda view: view.edit({"c0": {"tail": float("inf")}}), "finite"),
        (lambda view: view.edit({"c99": {"tail": 1}}), "No class has the name"),
        (lambda view: view.describe("empty", {}), "at least one attribute"),
        (lambda view: view.describe("C 1", {"tail": 1}), 'already a class "c1"'),
        (lambda view: view.edit({"c0": {"tail": "long"}}), 'c0: "long" .* not a number'),
        (lambda view: view.add(" tail "), "already an attribute"),
        (lambda view: view.rename("fur", "tail"), "already an attribute"),
    ],
)
def test_a_bad_edit_is_refused_whole(project, change, message):
    with pytest.raises(AnyshotError, match=message):
        change(project.attributes)
    assert len(project.history()) == 1


@pytest.mark.filterwarnings("ignore:No class has a value", "ignore:The classes do not differ")
@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_an_exported_table_loads_back_unchanged(project, tmp_path, suffix):
    project.attributes.add(["notes", "id", "index", "description", "comment", "class", "empty"])
    project.attributes.edit({f"c{k}": {"id": k, "class": k + 0.5} for k in range(12)})
    project.attributes.edit({"c3": {"wings": None, "tail": 0.125, "notes": 1}})
    write_table(project.attributes.table(), tmp_path / f"table.{suffix}")
    assert not project.attributes.load(tmp_path / f"table.{suffix}").saved


def test_typed_cells_are_read_on_their_attributes_scale(project):
    view = project.attributes
    view.add(["share", "flag"])
    view.edit({"c0": {"share": 100}, "c1": {"share": "6,5"}})
    view.edit({"c2": {"share": "Yes", "flag": "yes"}, "c3": {"share": True, "flag": " "}})
    view.edit({"c4": {"share": "no", "flag": "?"}})
    cells = view.table().select("share", "flag").head(5).to_dict(as_series=False)
    assert cells == {"share": [100, 6.5, 100, 100, 0], "flag": [None, None, 1, None, None]}


@pytest.mark.filterwarnings("ignore::anyshot.errors.AnyshotWarning")
def test_notes_are_of_the_table_as_it_stands(project):
    view, clean = project.attributes, project.attributes.table()
    misspelt = clean.with_columns(pl.col("class").replace("c2", "cc2"))
    view.load(misspelt.with_columns(mass=pl.lit("2 kg")))
    notes = anyshot.open(project.path).attributes.summary().notes
    assert notes == (
        'The table has no values for "c2", which attributes cannot predict. The closest is "cc2".',
        'The classes do not differ in "mass", so nothing is learned there.',
        'The values of "mass" are in "kg".',
    )
    assert set(notes) <= set(project.info().notes)
    view.delete("mass")
    assert view.summary().notes == notes[:1]
    project.restore(1)
    assert view.summary().notes == project.info().notes == ()


def test_a_new_table_replaces_the_old_and_keeps_the_weights_that_still_apply(project):
    project.attributes.steer({"size": 0.5, "tail": 0.5})
    with pytest.warns(AnyshotWarning, match='no values for "c11"'):
        project.attributes.load(project.attributes.table().head(11).drop("tail"))
    assert project.attributes.weights() == {t: 1 - (t == "size") / 2 for t in TRAITS if t != "tail"}
    assert set(row(project, "c11")) == {None}


def test_the_papers_networks_are_trained_once_and_a_steer_can_be_cancelled(tmp_path):
    stages, cancel = [], []

    def progress(stage, done, total):
        stages.append(stage)
        if cancel:
            raise CancelledError

    source = creatures(tmp_path / "s.npz", per_class=8)
    project = anyshot.create(source, tmp_path / "p", method="paper", progress=progress)
    before = project.predictions()
    project.attributes.steer({"size": 0.5})
    assert any("network" in stage for stage in stages)

    stages.clear()
    reopened = anyshot.open(tmp_path / "p", progress=progress)
    reopened.undo()
    assert reopened.predictions().equals(before)
    assert not any("network" in stage for stage in stages)

    cancel.append(True)
    with pytest.raises(CancelledError):
        reopened.attributes.steer({"tail": 0.5})
    assert set(reopened.attributes.weights().values()) == {1}
