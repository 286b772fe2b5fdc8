"""Floors on real data, a point or two under what the default method scores."""

import pytest

from benchmarks.data import load
from benchmarks.zeroshot.tasks import Task


@pytest.mark.parametrize(
    ("name", "use_pool", "among_unseen", "harmonic"),
    [("cub", False, 66, 58), ("cub", True, 81, 72), ("awa", False, 35, 24), ("awa", True, 39, 27)],
)
def test_the_proposed_splits(data, name, use_pool, among_unseen, harmonic):
    task = Task.of(load(name, data))
    scores = task.scores(task.fit(use_pool=use_pool))
    assert task.among_unseen(scores) > among_unseen
    assert task.among_all(scores)[2] > harmonic
