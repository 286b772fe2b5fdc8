from dataclasses import replace

import numpy as np
import pytest

import anyshot
from anyshot import AnyshotError
from anyshot.views.learners import Cluster


@pytest.fixture
def project(tmp_path):
    """12 classes and 12 learners, of which 0 and 1 are alike, and so are 2 and 3."""
    rng = np.random.default_rng(0)
    truth = np.tile(np.arange(12), 8)
    centres = 6 * np.eye(12)
    centres[[1, 3]] = centres[[0, 2]] + centres[[1, 3]] / 6
    features = centres[truth] + rng.standard_normal((12, len(truth), 12))
    features[[1, 3]] = features[[0, 2]] + features[[1, 3]] / 100
    np.savez(
        tmp_path / "s.npz",
        classes=[f"c{k}" for k in range(12)],
        labels=np.where(np.arange(len(truth)) < 24, truth, -1),
        **{f"features/l{k}": array for k, array in enumerate(features)},
    )
    return anyshot.create(tmp_path / "s.npz", tmp_path / "p", method="paper")


def groups(project, axis):
    return [set(c.members) for c in project.learners.clusters(axis) if len(c.members) > 1]


def test_alike_learners_and_classes_share_a_cluster(project):
    assert groups(project, "classes") == [{"c0", "c1"}, {"c2", "c3"}]
    assert groups(project, "learners") == [{"l0", "l1"}, {"l2", "l3"}]


def test_clusters_stay_put_while_labelling_until_they_are_regrouped(project):
    project.learners.clusters("classes")
    project.assign(["1", "13", "17", "29", "41"], [None, None, "c1", "c1", "c1"])
    assert groups(project, "classes") == [{"c0", "c1"}, {"c2", "c3"}]
    assert groups(anyshot.open(project.path), "classes") == [{"c0", "c1"}, {"c2", "c3"}]
    project.learners.regroup("classes")
    assert groups(project, "classes") == [{"c1", "c5"}, {"c2", "c3"}]


def test_a_move_is_saved_survives_a_rename_and_can_be_undone(project):
    outcome = project.learners.arrange("classes", ["c0", "c1", "c7"], ["c3"])
    assert outcome.effect.changed == 0
    project.rename_class("c7", "seven")
    assert groups(anyshot.open(project.path), "classes") == [{"c0", "c1", "seven"}]
    project.undo()
    project.undo()
    assert groups(project, "classes") == [{"c0", "c1"}, {"c2", "c3"}]


def test_expanding_and_hiding_are_saved_outside_the_history(project):
    first, *rest = project.learners.clusters("learners")
    changed = replace(first, expanded=False, hidden=True)
    assert project.learners.arrange("learners", changed) is None
    assert anyshot.open(project.path).learners.clusters("learners") == [changed, *rest]
    assert len(project.history()) == 1


def test_undo_and_redo_of_a_move_keep_what_was_hidden_or_expanded(project):
    view = project.learners

    def shown():
        found = view.clusters("classes")
        return [c.members for c in found if c.expanded], [c.members for c in found if c.hidden]

    view.arrange("classes", ["c7", "c8"])
    view.arrange("classes", Cluster(("c0", "c1"), expanded=True), Cluster(("c9",), hidden=True))
    project.undo()
    assert shown() == ([("c0", "c1")], [("c9",)])
    view.arrange("classes", Cluster(("c2", "c3"), hidden=True))
    project.redo()
    assert {"c7", "c8"} in groups(project, "classes")
    assert shown() == ([("c0", "c1")], [("c2", "c3"), ("c9",)])
    view.arrange("classes", ["c5", "c0"])
    project.undo()
    assert shown()[0] == [("c0", "c1")]


def test_every_class_appears_once_as_classes_come_and_go(project):
    project.learners.arrange("classes", ["c4", "c5"])
    project.delete_class("c4")
    project.merge_classes("c6", "c8")
    project.add_classes(["new"])
    members = [name for c in project.learners.clusters("classes") for name in c.members]
    assert sorted(members) == sorted(project.classes)


@pytest.mark.parametrize(
    ("axis", "cluster"), [("classes", ["l0"]), ("learners", Cluster(())), ("rows", ["l0"])]
)
def test_a_bad_cluster_is_refused(project, axis, cluster):
    with pytest.raises(AnyshotError):
        project.learners.arrange(axis, cluster)
    assert len(project.history()) == 1
