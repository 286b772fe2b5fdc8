import numpy as np
import pytest

from anyshot.methods.statistics.sampling import Design


def audited(sizes_and_draws, seed=0):
    """The design after each batch has joined and been followed by an audit of so many."""
    n, rng = sum(size for size, _ in sizes_and_draws), np.random.default_rng(seed)
    unasked, audits, present = np.ones(n, dtype=bool), [], 0
    for size, draws in sizes_and_draws:
        there = np.arange(n) < (present := present + size)
        for scope, rows in Design.of(audits, unasked & there).draw(draws, rng):
            audits.append((scope & there, len(rows) / (scope & there & unasked).sum(), rows))
            unasked[rows] = False
    return Design.of(audits, unasked)


def test_inclusion_probabilities_are_how_often_rows_are_drawn():
    days = [(100, 30), (50, 5), (40, 0), (30, 60)]
    drawn = np.bincount(np.concatenate([audited(days, s).answered for s in range(600)])) / 600
    expected = audited(days).inclusion
    for batch in np.split(np.arange(220), [100, 150, 190]):
        assert drawn[batch].mean() == pytest.approx(expected[batch].mean(), abs=0.01)
    assert np.ptp(expected) < 0.03


def test_later_rows_are_drawn_first_and_only_until_they_have_their_share():
    waiting = audited([(1000, 300), (200, 0)])
    assert (waiting.missing(), waiting.behind.sum()) == (60, 200)
    (scope, first), (whole, rest) = waiting.draw(100, np.random.default_rng(0))
    assert (len(first), len(rest), scope.sum(), whole.all()) == (60, 40, 200, True)
    assert first.min() >= 1000 > rest.min()
    assert audited([(1000, 300), (200, 60)]).missing() == 0


@pytest.mark.parametrize(
    ("batch", "rows", "old_answers", "new_answers"),
    [
        ((200, 0), 1000, 300, 0),
        ((200, 5), 1000, 300, 0),
        ((200, 60), 1200, 300, 60),
        ((1, 1), 1001, 300, 0),
        ((10_000, 300), 11_000, 30, 300),
    ],
)
def test_answers_stand_for_rows_only_in_due_proportion(batch, rows, old_answers, new_answers):
    covered, due = audited([(1000, 300), batch]).representative()
    assert (covered.sum(), (due < 1000).sum(), (due >= 1000).sum()) == (
        rows,
        old_answers,
        new_answers,
    )
