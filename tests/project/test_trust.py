import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import anyshot
from anyshot import AnyshotError
from tests.generated import blobs

METHODS = ["auto", "paper"]


def clusters(n_classes, per_class=30):
    rng = np.random.default_rng(0)
    truth = np.tile(np.arange(n_classes), per_class)
    return rng.normal(size=(n_classes, 32))[truth] + rng.normal(0, 0.6, (len(truth), 32))


@pytest.mark.parametrize("method", METHODS)
def test_a_flipped_shot_is_the_first_suspect(method, tmp_path):
    labels = {row: "abcd"[row % 4] for row in range(20)} | {5: "d"}
    project = anyshot.create(clusters(4), tmp_path / "p", labels=labels, method=method)
    flagged = project.doubts.suspects().filter("flagged")
    assert flagged.select("id", "label", "likely").rows() == [("5", "d", "b")]


@pytest.mark.parametrize("method", METHODS)
def test_a_missing_class_shows_as_a_group_of_strangers(method, tmp_path):
    labels = {row: "abcd"[row % 5] for row in range(15) if row % 5 < 4}
    project = anyshot.create(clusters(5), tmp_path / "p", labels=labels, method=method)
    group = project.doubts.strangers().filter(group=0)
    assert set(group["row"] % 5) == {4}
    assert len(group) >= 24


@pytest.mark.parametrize("method", METHODS)
def test_a_burst_is_grouped_and_all_but_one_of_it_are_suggested_last(method, tmp_path):
    vectors = clusters(4)
    for first, size in ((40, 5), (60, 2)):
        vectors[first : first + size] = vectors[first] + np.linspace(0, 0.01, size)[:, None]
    project = anyshot.create(vectors, tmp_path / "p", labels={0: "a", 1: "b"}, method=method)
    assert project.doubts.duplicates()["row"].to_list() == [40, 41, 42, 43, 44, 60, 61]
    in_burst = project.suggest(200)["id"].cast(int).is_between(40, 44)
    assert (in_burst[:-5].sum(), in_burst[-5:].sum()) == (1, 4)
    project.label({60: "a", 61: "b"})
    assert project.doubts.duplicates().filter(group=0)["label"].to_list() == ["a", "b"]


@pytest.mark.parametrize("method", METHODS)
def test_there_is_nothing_to_doubt_before_any_label(method, tmp_path):
    project = anyshot.create(clusters(3), tmp_path / "p", method=method)
    assert project.doubts.suspects().is_empty()
    assert project.doubts.duplicates().is_empty()
    assert not project.doubts.strangers()["flagged"].any()
    with pytest.raises(AnyshotError, match="needs predictions"):
        project.audits.start()


@pytest.fixture
def project(tmp_path):
    return anyshot.create(blobs(tmp_path / "s.npz"), tmp_path / "p", labels={0: "a", 1: "b"})


def test_an_audit_scores_the_predictions_from_before_its_labels(project):
    before = project.predictions()
    project.audits.start(30)
    truth = {question.id: "abc"[question.row % 3] for question in project.audits.questions()}
    project.audits.answer_table(truth)
    assert_frame_equal(project.predictions(), before)
    project.label({2: "c"})
    project.audits.finish()

    asked = before.join(pl.DataFrame({"id": list(truth), "truth": list(truth.values())}), "id")
    right = asked.filter(pl.col("label") == pl.col("truth"))
    (audit,) = anyshot.open(project.path).audits.results()
    assert (audit.shots, audit.accuracy.right, audit.accuracy.of) == (2, len(right), 30)
    for c in audit.classes:
        assert c.precision.right == c.recall.right == len(right.filter(label=c.name))
        assert c.precision.of == len(asked.filter(label=c.name))
        assert c.recall.of == len(asked.filter(truth=c.name))
    assert project.info().shots == len({"0", "1", "2", *truth})


def test_answers_after_a_gap_become_shots_but_are_not_scored(project):
    project.audits.start(10)
    ids = [question.id for question in project.audits.questions()]
    project.audits.answer([ids[0], ids[1], ids[5]], ["a", "None of these", "b"])
    project.audits.finish()
    assert project.audits.results()[0].accuracy.of == 2
    assert (project.info().shots, project.info().junk, project.classes) == (4, 1, ["a", "b"])
    project.undo()
    assert project.audits.results() == []
    assert [question.id for question in project.audits.questions()] == ids


def test_only_drawn_samples_can_be_answered_and_one_audit_runs_at_a_time(project):
    project.audits.start(5)
    with pytest.raises(AnyshotError, match="not in an audit"):
        project.audits.answer(["0"], ["a"])
    with pytest.raises(AnyshotError, match="under way"):
        project.audits.start(5)
    project.audits.discard()
    assert project.audits.questions() == []


def test_scoring_does_not_bring_back_a_class_that_was_deleted_during_the_audit(project):
    project.audits.start(3)
    project.audits.answer([q.id for q in project.audits.questions()], ["a", "b", "new"])
    project.delete_class("b")
    assert [question.new_class for question in project.audits.questions()] == [False, False, True]
    assert 'no shots of the deleted "b"' in project.audits.finish().summary
    assert (project.classes, project.info().shots) == (["a", "new"], 3)
    assert project.audits.results()[0].accuracy.of == 3


def test_an_audit_is_out_of_date_by_the_predictions_that_have_moved_since(tmp_path):
    labels = {row: "abc"[row % 3] for row in range(12)}
    project = anyshot.create(clusters(3), tmp_path / "p", labels=labels)
    before = project.predictions()["label"]
    project.audits.start(6)
    project.audits.answer_table({q.id: "abc"[q.row % 3] for q in project.audits.questions()})
    project.audits.finish()
    project.rename_class("a", "renamed")
    assert not project.audits.results()[0].out_of_date
    assert project.info().next_step.action == "export"

    project.undo()
    project.delete_class("c")
    pool = project.workspace.snapshot().supervision.pool
    moved = (project.predictions()["label"] != before).gather(pool).sum()
    (audit,) = anyshot.open(project.path).audits.results()
    assert audit.moved == moved >= 30
    assert f"out of date: {moved} predictions changed" in repr(audit)
    assert project.info().next_step.action != "export"
    project.undo()
    assert project.audits.results()[0].moved == 0
