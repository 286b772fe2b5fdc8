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
