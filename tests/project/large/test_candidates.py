"""Suggestions and Find reach the waiting samples that the cheap stage ranks highest."""

import pytest

from tests.project.large.points import (
    AT_FIRST,
    TRUTH,
    N,
    calls,
    encoded,
    make,
    true_labels,
    waiting_ids,
)

YEWS = {str(row) for row in range(N) if TRUTH[row] == 3}


@pytest.fixture
def with_yews(tmp_path):
    return make(tmp_path, labels=true_labels([*range(30), 79, 159]))


def test_suggestions_cost_nothing_while_the_part_has_enough(project):
    assert set(project.suggest(10)["id"]) <= encoded(project)
    assert calls["cheap"] == AT_FIRST + 30


def test_suggestions_reach_the_members_of_a_scarce_class(with_yews):
    project = with_yews
    project.label(true_labels(YEWS & encoded(project)))
    project.label(true_labels(range(30, 90)))
    part, before = encoded(project), calls["dear"]
    assert set(project.suggest(10)["id"]) & YEWS - part
    assert calls["dear"] - before <= 2 * 26
    assert encoded(project) == part


@pytest.mark.parametrize("labels", [true_labels(range(30)), "none"])
def test_more_can_be_suggested_than_are_encoded(tmp_path, labels):
    assert make(tmp_path, labels=labels).suggest(700)["id"].n_unique() == 700


def test_find_recalls_a_rare_class_among_the_waiting_samples(with_yews):
    project, found = with_yews, {"79", "159"}
    for _ in range(3):
        asked = project.suggest(10, find="yew")["id"].to_list()
        project.answer(asked, "yew", [sample in YEWS for sample in asked])
        found |= YEWS.intersection(asked)
    assert len(found) >= len(YEWS) - 1
    assert calls["dear"] < AT_FIRST + 32 + 3 * 52
    progress = project.find.progress("yew")
    assert (len(progress.finds), progress.unanswered) == (len(found), N - 32 - 30)


def test_find_by_words_that_only_a_waiting_text_holds(project):
    sample = waiting_ids(project, range(1_000, N))[0]
    project.find.start("oak", sample)
    assert project.suggest(1, find="oak")["id"].to_list() == [sample]


def test_a_random_sample_for_find_is_drawn_from_all_and_outlasts_the_encoding(with_yews):
    project, part = with_yews, encoded(with_yews)
    project.find.draw("yew", 200)
    asked = project.suggest(200, find="yew")["id"].to_list()
    assert 0.6 < len(set(asked) - part) / 200 < 0.9
    project.answer(asked, "yew", [sample in YEWS for sample in asked])
    left = project.find.progress("yew").remaining
    assert left.low <= len(YEWS - {"79", "159", *asked}) <= left.high
    project.encode()
    assert project.find.progress("yew").remaining == left


def test_colleagues_get_different_candidates(with_yews):
    first, second = (with_yews.suggest(8, find="yew", by=name)["id"] for name in ("A", "B"))
    assert len({*first, *second} & YEWS) >= 15
    assert set(with_yews.hand_outs.table()["id"]) == {*first, *second}
