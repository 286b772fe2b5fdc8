"""Audits, counts and promises when samples join a project that has been audited."""

import warnings

import numpy as np
import polars as pl
import pytest

import anyshot
from anyshot import AnyshotWarning
from anyshot.project.edits import audits

OLD, N = 600, 900
TRUTH = np.array(list("abc"))[np.arange(N) % 3]


def table(hard):
    """If the later rows are `hard`, those of class c look like class a."""
    looks = np.where(hard & (np.arange(N) >= OLD) & (TRUTH == "c"), 0, np.arange(N) % 3)
    vectors = 4 * np.eye(3, 20)[looks] + np.random.default_rng(0).normal(size=(N, 20))
    return pl.DataFrame({"id": map(str, range(N)), "vector": vectors})


def audit(project, n, keep=True):
    began = project.audits.start(n, keep=keep)
    asked = [int(question.id) for question in project.audits.questions()]
    project.audits.answer(asked, TRUTH[asked].tolist())
    project.audits.finish()
    return began.summary, np.array(asked)


def grown(folder, hard=False, keep=True, shuffled=False):
    table(hard)[:OLD].write_parquet(source := folder / "s.parquet")
    project = anyshot.create(source, folder / "p", labels=dict(enumerate(TRUTH[:30])))
    audit(project, 190, keep)
    if not shuffled:
        project.add(table(hard)[OLD:], name="2026-03-14")
        return project
    table(hard).sample(fraction=1, shuffle=True, seed=0).write_parquet(source)
    return anyshot.open(project.path)


@pytest.mark.parametrize(("keep", "shuffled"), [(True, True), (False, False)])
def test_counts_keep_the_earlier_answers_and_a_top_up_corrects_the_rest(tmp_path, keep, shuffled):
    project = grown(tmp_path, True, keep, shuffled)
    with pytest.warns(AnyshotWarning, match="covers 300 samples.*audit of 100 samples"):
        _, estimate, low, high = project.counts().row(2)
    assert estimate < 220 < 300 < high < low + 350
    summary, asked = audit(project, 120, keep)
    assert "the first 100 from later samples" in summary
    assert asked[:100].min() >= OLD > asked[100:].min()
    _, later, whole = project.audits.results()
    assert (later.top_up, later.pool, whole.top_up, whole.accuracy.of) == (True, 300, False, 20)
    assert "for 300 later samples" in repr(later)
    with warnings.catch_warnings(action="error"):
        assert all(low <= 300 <= high < low + 80 for _, _, low, high in project.counts().rows())


def test_later_samples_get_no_assured_label_until_the_test_set_is_topped_up(tmp_path):
    project = grown(tmp_path)
    with pytest.warns(AnyshotWarning, match="Nothing is assured of 300 samples"):
        labels = project.predictions(precision=0.9)["label"]
    assert (labels[:OLD].null_count(), labels[OLD:].null_count()) == (0, 300)
    for told in (project.audits.test_score(), project.audits.thresholds(0.9)):
        assert "An audit of 100 samples" in repr(told)
    project.export(tmp_path / "c", precision=0.9)
    with pytest.warns(AnyshotWarning, match="or of others like them"):
        anyshot.load_classifier(tmp_path / "c").predict(table(False)[:5])

    audit(project, 100)
    with warnings.catch_warnings(action="error"):
        assert not project.predictions(precision=0.9)["label"].has_nulls()
    assert project.audits.thresholds(0.9).answers == 290
    assert not project.audits.test_score().other_samples
    project.undo()
    assert project.audits.thresholds(0.9).uncovered == 300


def test_a_small_top_up_of_a_harder_batch_does_not_borrow_the_earlier_answers(tmp_path):
    project = grown(tmp_path, hard=True)
    audit(project, 60)
    plan = project.audits.thresholds(0.75)
    assert (plan.uncovered, plan.missing) == (0, 40)
    assert plan.answers == pytest.approx(0.2 * 870, abs=1)


def test_each_batch_is_counted_apart_though_its_name_is_a_date(tmp_path):
    project = grown(tmp_path, hard=True)
    audit(project, 100)
    later = project.counts("batch").filter(batch="2026-03-14")
    assert [low <= 100 <= high < low + 70 for *_, low, high in later.rows()] == [True] * 3


def test_a_batch_of_corrections_needs_no_top_up_and_does_not_weaken_the_promise(tmp_path):
    project = grown(tmp_path)
    wrong = table(False)[:90].with_columns(pl.col("vector") * 0.1, label=np.roll(TRUTH[:90], 1))
    project.add(wrong, name="corrections")
    audit(project, 100)
    plan = project.audits.thresholds(0.85, new=True)
    assert (plan.uncovered, plan.missing, plan.share) == (0, 0, 1)


def test_an_audit_without_its_samples_as_in_format_2_outlasts_only_a_batch(tmp_path, monkeypatch):
    monkeypatch.setattr(audits, "_OF_THE_AUDIT", {*audits._OF_THE_AUDIT} - {"samples"})
    for shuffled, uncovered in [(False, 300), (True, 680)]:
        (folder := tmp_path / str(shuffled)).mkdir()
        assert grown(folder, shuffled=shuffled).audits.thresholds(0.9).uncovered == uncovered


def test_an_audit_that_is_under_way_when_samples_join_stands_for_the_earlier_ones(tmp_path):
    table(False)[:OLD].write_parquet(source := tmp_path / "s.parquet")
    project = anyshot.create(source, tmp_path / "p", labels=dict(enumerate(TRUTH[:30])))
    project.audits.start(190, keep=True)
    table(False).filter(~pl.int_range(N).is_between(30, 130)).write_parquet(source)
    project = anyshot.open(project.path)
    asked = [int(question.id) for question in project.audits.questions()]
    project.audits.answer(asked, TRUTH[asked].tolist())
    project.audits.finish()
    plan = project.audits.thresholds(0.9)
    assert (plan.answers, plan.uncovered) == (len(asked), 300)
