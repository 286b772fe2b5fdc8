"""Yes and no for one class, in a single-label project."""

import anyshot
from tests.generated import blobs


def test_a_no_is_kept_until_a_label_outranks_it(tmp_path):
    project = anyshot.create(blobs(tmp_path / "blobs.npz"), tmp_path / "p")

    def answers(number):
        return project.workspace.snapshot().answers(number)[:6].tolist()

    outcome = project.answer([0, 3, 4], "a", [False, True, False])
    assert outcome.summary == "Answered a for 3 samples: 1 yes, 2 no"
    assert answers(0) == [0, 0, 0, 1, 0, -1]
    assert answers(1) == [-1, 1, 0, 0, -1, -1]

    project.assign(4, "a")
    project.unlabel(4)
    assert answers(0)[4] == -1
    project.delete_class("a")
    assert not project.workspace.decisions()["answer"]
    project.undo()
    assert answers(0) == [0, 0, 0, 1, -1, -1]
