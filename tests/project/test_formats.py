"""A project stored in each released format opens whole. `formats/N` is never regenerated."""

import shutil
from pathlib import Path

import pytest

import anyshot

FORMATS = Path(__file__).parent / "formats"


@pytest.mark.parametrize("version", sorted(path.name for path in FORMATS.iterdir()))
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
