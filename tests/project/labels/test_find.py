"""Finding the members of a rare class."""

import numpy as np
import polars as pl
import pytest

import anyshot
from anyshot import AnyshotError
from tests.generated import tickets

RARE = 12
N = 300


def source(path, n=N, copies=()):
    """The first `RARE` samples are foxes, and the first of them is labelled."""
    random = np.random.default_rng(0)
    kinds = np.where(np.arange(n) < RARE, 0, 1 + np.arange(n) % 5)
    features = random.normal(size=(6, 32))[kinds] + random.normal(0, 0.7, (n, 32))
    near = features[list(copies)] + random.normal(0, 0.01, (len(copies), 32))
    labels = np.where(np.arange(n + len(copies)) == 0, 0, -1)
    np.savez(path, **{"features/x": np.vstack([features, near])}, classes=["fox"], labels=labels)
    return path


@pytest.fixture(params=[False, True], ids=["single-label", "multi-label"])
def project(request, tmp_path):
    return anyshot.create(source(tmp_path / "s.npz"), tmp_path / "p", multilabel=request.param)


def asked(project, n):
    return [int(sample) for sample in project.suggest(n, find="fox")["id"]]


def answer(project, n):
    rows = asked(project, n)
    project.answer(rows, "fox", [row < RARE for row in rows])
    return rows


def test_one_example_finds_the_rest_and_a_no_needs_no_class(project):
    rows = [0, *answer(project, 8), *answer(project, 8), *answer(project, 8)]
    progress = anyshot.open(project.path).find.progress("fox")
    assert progress.finds == tuple(spent for spent, row in enumerate(rows, 1) if row < RARE)
    assert (len(progress.finds), progress.answered, progress.unanswered) == (RARE, 25, N - 25)
    assert str(progress) == 'Found 12 of "fox" in 25 labels, 7 in the last 20.'
    assert project.classes == ["fox"]
    assert asked(anyshot.open(project.path), 5) == asked(project, 5)
    noes = [row for row in rows if row >= RARE]
    assert not any(project.predictions()["label"].gather(noes).to_list())
    project.undo()
    assert asked(project, 8) == rows[-8:]


@pytest.mark.parametrize("options", [{"method": "paper"}, {"pool": False}])
def test_the_method_and_its_use_of_the_pool_make_no_difference(options, tmp_path):
    project = anyshot.create(source(tmp_path / "s.npz"), tmp_path / "p", **options)
    assert sorted(asked(project, RARE - 1)) == list(range(1, RARE))


def test_near_duplicates_come_last_and_skipped_samples_never(tmp_path):
    project = anyshot.create(source(tmp_path / "s.npz", copies=[0, 0, 1, 50]), tmp_path / "p")
    project.skip([2])
    project.set_aside([3])
    rows = asked(project, 1000)
    assert sorted(rows[:-4]) == [1, *range(4, N)]
    assert sorted(rows[-4:]) == list(range(N, N + 4))
    progress = project.find.progress("fox")
    assert (progress.near_duplicates, progress.unanswered) == (2, N - 3)


def test_a_table_is_answered_with_yes_no_or_another_class(project, tmp_path):
    table = project.suggest(6, find="fox")
    assert table.columns[:3] == ["id", "find", "label"]
    given = ["Yes", "y", "NO", "not fox", "owl", None]
    table.with_columns(label=pl.Series(given)).write_csv(tmp_path / "next.csv")
    assert project.label(tmp_path / "next.csv").new_classes == ("owl",)
    rows = table["id"].cast(int).to_numpy()
    assert project.workspace.snapshot().answers(0)[rows].tolist() == [1, 1, 0, 0, 0, -1]
    assert not project.label(tmp_path / "next.csv").saved


def test_a_class_that_is_called_no_is_still_a_class(project):
    project.add_classes(["no"])
    project.label(project.suggest(1, find="fox").with_columns(label=pl.lit("no")))
    assert [summary.shots for summary in project.info().classes] == [1, 1]


def test_a_random_sample_bounds_what_remains_while_the_search_goes_on(project):
    assert project.find.progress("fox").remaining is None
    project.find.draw("fox", 100)
    assert not project.find.draw("fox", 50).saved
    drawn = answer(project, 60) + answer(project, 1000)
    assert len({*drawn}) == 100
    before = project.find.progress("fox")
    hits = sum(row < RARE for row in drawn)
    assert (before.waiting, before.remaining.sampled) == (0, 100)
    assert before.remaining.low <= RARE - 1 - hits <= before.remaining.high < 60

    found = sum(row < RARE for row in answer(project, 20))
    after = anyshot.open(project.path).find.progress("fox").remaining
    assert found == RARE - 1 - hits
    assert after.low == 0
    assert after.high < before.remaining.high
    project.find.draw("fox", 100)
    answer(project, 100)
    later = project.find.progress("fox").remaining
    assert later.sampled == 200
    assert later.high < after.high

    project.answer([row for row in drawn if row >= RARE][-1:], "fox", None)
    assert project.find.progress("fox").remaining.sampled == 199


def test_only_answers_in_the_order_drawn_count(project):
    project.find.draw("fox", 30)
    rows = asked(project, 30)
    project.answer(rows[:10] + rows[11:], "fox", False)
    assert asked(project, 5) == [rows[10]]
    project.find.stop_drawing("fox")
    progress = project.find.progress("fox")
    assert (progress.waiting, progress.remaining.sampled) == (0, 10)
    assert len(asked(project, 5)) == 5


def test_answers_that_are_taken_back_widen_the_interval(project):
    project.answer(range(100, 140), "fox", False)
    project.find.draw("fox", 50)
    answer(project, 50)
    high = project.find.progress("fox").remaining.high
    project.answer(range(100, 140), "fox", None)
    assert project.find.progress("fox").remaining.high == high + 40


def test_words_start_a_search_and_new_samples_end_an_estimate(tmp_path):
    texts = tickets(65, "a thief", range(60, 65))
    pl.DataFrame({"text": texts}).write_csv(tmp_path / "s.csv")
    project = anyshot.create(tmp_path / "s.csv", tmp_path / "p", encoder="tfidf")
    with pytest.raises(AnyshotError, match='No class has the name "zq"'):
        project.suggest(5, find="zq")
    project.find.start("zq")
    with pytest.raises(AnyshotError, match=r"Label one example of it, or give `words=`"):
        project.suggest(5, find="zq")
    with pytest.raises(AnyshotError, match="single out no sample"):
        project.find.start("zq", "xylophone")

    project.find.start("zq", " thief  stole")
    project.rename_class("zq", "fox")
    assert sorted(asked(anyshot.open(project.path), 5)) == list(range(60, 65))
    project.find.draw("fox", 5)
    answer(project, 5)
    assert project.find.progress("fox").remaining
    pl.DataFrame({"text": [*texts, "one more"]}).write_csv(tmp_path / "s.csv")
    progress = anyshot.open(project.path).find.progress("fox")
    assert (progress.words, progress.answered, progress.remaining) == ("thief stole", 5, None)
    project.delete_class("fox")
    assert not project.workspace.decisions()["search"]
