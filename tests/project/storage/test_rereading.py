"""What a workspace remembers between edits is what a new one would read."""

from contextlib import suppress

import numpy as np
import pytest

import anyshot
from anyshot.project.storage.store import Store

pytestmark = pytest.mark.filterwarnings("ignore::anyshot.AnyshotWarning")


def test_decisions_follow_own_writes_others_writes_and_rollbacks(tmp_path):
    rng, stores = np.random.default_rng(0), [Store.create(tmp_path), Store(tmp_path)]
    for _ in range(60):
        store = stores[int(rng.random() < 0.2)]
        with suppress(InterruptedError), store.transaction(write=True) as transaction:
            for _ in range(rng.integers(1, 3)):
                value = [None, 1, (2, "é"), {"a": 0}][rng.integers(4)]
                transaction.note({("ab"[rng.integers(2)], str(rng.integers(12))): value})
            transaction.decisions("a")
            if rng.random() < 0.2:
                raise InterruptedError
        with stores[0].transaction() as old, Store(tmp_path).transaction() as new:
            for kind in "ab":
                assert [*old.decisions(kind).items()] == [*new.decisions(kind).items()]


def test_anchors_are_found_alike_one_by_one_and_all_at_once(tmp_path):
    vectors = np.random.default_rng(0).normal(size=(4, 3))[np.arange(16) % 4]
    project = anyshot.create(vectors, tmp_path / "p")
    for row in (9, 1, 5, 12, 2, 13):
        project.label({row: "ab"[row % 2]})
    found = [
        each.workspace.loader.reading.anchors(each.workspace.decisions())
        for each in (project, anyshot.open(project.path))
    ]
    assert found[0] == found[1]
    assert sorted(found[0].values()) == [1, 2, 5, 9, 12, 13]
