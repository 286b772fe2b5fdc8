"""A project stored in each released format opens whole. `formats/N` is never regenerated."""

import shutil
from pathlib import Path

import pytest

import anyshot
from anyshot.project.storage.migrations import FORMAT

FORMATS = Path(__file__).parent / "formats"


@pytest.mark.parametrize("version", ["1", "2"])
def test_a_stored_project_opens_whole(version, tmp_path):
    shutil.copytree(FORMATS / version, tmp_path / "copy")
    project = anyshot.open(tmp_path / "copy" / "project")
    given = dict(project.predictions().filter(labelled_by="person").select("id", "label").rows())
    shots = {"a0": "apple", "l0": "lemon", "c0": "carrot", "l3": "lemon", "c3": "carrot"}
    assert given == shots | {"a1": None}
    info = project.info()
    assert [c.description for c in info.classes] == ["", "A sour fruit", ""]
    assert (info.passed_over, info.accuracy, info.method) == (1, 1, "auto")
    assert [(k.name, k.on, k.weight) for k in info.learners] == [
        ("tfidf", True, 2),
        ("tfidf@words", False, 1),
        ("extra", True, 1),
        ("attributes", True, 1),
    ]
    assert project.attributes.table().rows() == [
        ("apple", 1, 0),
        ("lemon", 0, None),
        ("carrot", 0.5, 1),
    ]
    assert project.attributes.weights() == {"sweet": 0.6, "long": 1}
    clusters = [list(cluster.members) for cluster in project.learners.clusters("classes")]
    assert sorted(clusters) == [["apple", "lemon"], ["carrot"]]
    assert project.audits.results()[0].accuracy.right == 2
    assert [question.id for question in project.audits.questions()] == ["l2"]
    assert len(project.history()) == 15
    project.redo()
    assert project.info().method == "paper"
    project.undo()
    project.undo()
    assert project.audits.questions() == []
    project.restore(1)
    assert project.classes == ["apple", "lemon", "root"]


def test_a_stored_project_with_several_labels_and_a_test_set_opens_whole(tmp_path):
    shutil.copytree(FORMATS / "2", tmp_path / "copy")
    project = anyshot.open(tmp_path / "copy" / "several")
    assert (project.classes, project.info().shots) == (["fruit", "sour", "red"], 3)
    given = dict(project.predictions().filter(labelled_by="person").select("id", "label").rows())
    assert given == {"a3": ["fruit", "red"], "c1": [], "c4": []}
    assert project.of_class("sour").info().shots == 3
    assert project.of_class("red").info().shots == 1
    assert project.history()[-1].summary == "Kept 3 answers in the test set"
    project.restore(1)
    assert project.classes == ["fruit", "sour"]


def test_every_format_has_a_stored_project():
    assert sorted(int(path.name) for path in FORMATS.iterdir()) == [*range(1, FORMAT + 1)]


@pytest.mark.filterwarnings("ignore::anyshot.AnyshotWarning")
@pytest.mark.parametrize(
    ("name", "lemon", "conflict"),
    [
        ("project", "lemon", "ann: lemon; bo: carrot"),
        ("several", ["fruit", "sour"], "ann: sour; bo: not sour"),
    ],
)
def test_authors_conflicts_and_batches_are_stored(name, lemon, conflict, tmp_path):
    shutil.copytree(FORMATS / "3", tmp_path / "copy")
    project = anyshot.open(tmp_path / "copy" / name)
    given = project.predictions().filter(labelled_by="person")
    assert given.filter(id="monday/l0").select("label", "label_author").row(0) == (lemon, "bo")
    assert given.filter(id="c0")["label_author"].item() == "ann"
    assert given["label_author"].to_list().count("cy") == 3
    assert project.conflicts.table().select("id", "opinions").rows() == [("l0", conflict)]
    assert project.audits.test_score() is not None
    if name == "project":
        assert given.filter(id="a0")["label_author"].item() == "ann|bo"
        weights = {learner.name: learner.weight for learner in project.info().learners}
        assert (weights["tfidf"], weights["extra"]) == (2, 1)
        assert project.redo(by="ann").summary == "Redid: Switched to the paper method"
        project.undo()
    assert project.info().samples == 17
    project.undo(by="bo")
    assert project.info().samples == 15
    project.conflicts.settle(side="ann")
    assert project.predictions().filter(id="l0")["label"].to_list() == [lemon]
