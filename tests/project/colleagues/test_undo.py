import numpy as np
import pytest

from anyshot import AnyshotError, OthersEditError
from tests.project.colleagues.conftest import conflicts_of, labels_of


def test_each_person_undoes_and_redoes_their_own_edits(project):
    for sample, by in zip("3456", ["ann", "bo"] * 2, strict=True):
        project.assign(sample, "fox", by=by)
    assert project.undo(by="ann").summary == "Undid: Labelled sample 5 as fox"
    project.undo(by="ann")
    assert [*labels_of(project)] == [*"01246"]
    with pytest.raises(OthersEditError, match=r"no edit of your own.*by bo.*confirm=5"):
        project.undo(by="ann")
    project.redo(by="ann")
    assert [*labels_of(project)] == [*"012346"]
    assert project.undo().summary == "Undid an edit by bo: Labelled sample 6 as fox"


@pytest.mark.parametrize(
    "later",
    [
        lambda project: project.assign("3", "eel"),
        lambda project: project.delete_class("fox"),
        lambda project: project.make_multilabel(),
    ],
)
def test_an_edit_in_the_way_is_named_and_taken_back_only_on_request(project, later):
    project.assign("3", "fox", by="ann")
    project.assign("3", "owl", by="ann")
    with project.acting_as("bo"):
        step = later(project).step
    project.skip("9", by="cy")
    before = labels_of(project)
    with pytest.raises(OthersEditError, match="first undo an edit by") as refusal:
        project.undo(by="ann")
    assert labels_of(project) == before
    while (confirm := refusal.value.step) != step:
        project.undo(by="ann", confirm=confirm)
        with pytest.raises(OthersEditError) as refusal:
            project.undo(by="ann")
    project.undo(by="ann", confirm=step)
    with pytest.raises(AnyshotError, match="not there to undo"):
        project.undo(by="ann", confirm=step)
    project.undo(by="ann")
    assert labels_of(project)["3"] == ["fox", "ann"]


def test_a_class_is_not_undone_from_under_a_colleagues_label(project):
    project.assign("3", "bat", by="ann")
    project.assign("4", "bat", by="bo")
    with pytest.raises(OthersEditError, match="by bo"):
        project.undo(by="ann")
    project.undo(by="bo")
    project.undo(by="ann")
    with pytest.raises(OthersEditError, match="first redo an edit by ann"):
        project.redo(by="bo")


@pytest.mark.parametrize(
    "earlier",
    [
        lambda project: project.assign("3", "bat"),
        lambda project: project.rename_class("owl", "bird"),
        lambda project: project.merge_classes("eel", "fox"),
        lambda project: project.find.start("fox", "tail"),
        lambda project: project.audits.start(1),
    ],
)
def test_any_edit_is_undone_from_under_labels_that_do_not_rely_on_it(project, earlier):
    def state():
        return project.classes, labels_of(project), project.audits.questions()

    with project.acting_as("ann"):
        earlier(project)
    project.assign("4", "owl", by="bo")
    both = state()
    project.undo(by="ann")
    assert project.classes == ["eel", "fox", "owl"]
    assert labels_of(project) == {
        "0": ["fox", None],
        "1": ["owl", None],
        "2": ["eel", None],
        "4": ["owl", "bo"],
    }
    project.redo(by="ann")
    assert state() == both


def test_a_name_is_not_undone_from_under_a_conflict_that_uses_it(project):
    project.assign("4", "fox", by="cy")
    with project.acting_as("ann"):
        project.rename_class("owl", "bird")
    project.assign("4", "bird", by="bo")
    with pytest.raises(OthersEditError, match="by bo"):
        project.undo(by="ann")


def test_restoring_past_a_colleagues_edit_needs_the_latest_one_confirmed(project):
    step = project.assign("3", "fox", by="ann").step
    first = project.assign("4", "owl", by="bo").step
    last = project.assign("5", "eel", by="bo").step
    for confirm in (None, first):
        with pytest.raises(OthersEditError, match=r"by bo.*and 1 more"):
            project.restore(step, by="ann", confirm=confirm)
    project.restore(step, by="ann", confirm=last)
    assert [*labels_of(project)] == [*"0123"]


def test_the_state_is_always_that_of_the_edits_in_effect(project):
    random, made = np.random.default_rng(1), {}
    for _ in range(50):
        by, action = str(random.choice(["ann", "bo"])), random.choice(3, p=[0.4, 0.4, 0.2])
        if action == 0:
            sample, label = str(random.integers(3, 7)), str(random.choice(["fox", "owl"]))
            if (step := project.assign(sample, label, by=by).step) is not None:
                made[step] = sample, by, label
        else:
            others = [edit.undone for edit in project.history() if edit.author != by]
            try:
                project.undo(by=by) if action == 1 else project.redo(by=by)
            except AnyshotError:
                continue
            finally:
                assert [edit.undone for edit in project.history() if edit.author != by] == others
        steps = [made[edit.id] for edit in project.history()[1:] if not edit.undone]
        said = {(sample, by): label for sample, by, label in steps}
        assert {key: label for key, (label, by) in labels_of(project).items() if by} == {
            sample: label for sample, _, label in steps
        }
        assert conflicts_of(project).keys() == {
            sample
            for (sample, _), label in said.items()
            if said.get((sample, "bo"), label) != label
        }
    last = project.assign("8", "eel", by="ann").step
    project.assign("9", "eel", by="bo")
    whole = labels_of(project)
    project.undo(by="ann")
    project.restore(last + 1)
    assert labels_of(project) == whole
