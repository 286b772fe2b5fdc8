"""Where the pool is slow to predict, Python's edits leave that until their effect is read."""

import json
import pickle

import pytest
from typer.testing import CliRunner

import anyshot
from anyshot.cli import app
from anyshot.project.fitting import ensemble
from tests.generated import blobs

EDITS = {"3": "d", "6": "d"}, {"4": "d"}, {"5": "a"}, {"7": "c"}, {"8": "b"}


@pytest.fixture(params=[False, True], ids=["one label", "several"])
def pair(request, tmp_path, monkeypatch):
    """The effects of `EDITS` when each is awaited, and a like project that defers them."""
    source = blobs(tmp_path / "s.npz")
    quick, slow = (anyshot.create(source, tmp_path / n, multilabel=request.param) for n in "ab")
    effects = [quick.label(edit).effect for edit in EDITS]
    monkeypatch.setattr(ensemble, "QUICK_VALUES", 0)
    monkeypatch.setattr(ensemble, "SLOW_VALUES", 0)
    return effects, slow


def test_labels_and_suggestions_do_not_predict_the_pool(pair):
    expected, project = pair
    outcomes = []
    for edit in EDITS:
        outcomes.append(project.label(edit))
        project.suggest(2)
        assert project.workspace.snapshot().model.is_slow
    assert [edit.effect for edit in project.history()[-5:]] == [None] * 4 + expected[-1:]
    assert [outcome.effect for outcome in reversed(outcomes)] == expected[::-1]
    assert f"{expected[0].changed} predictions changed" in repr(outcomes[0])
    assert pickle.loads(pickle.dumps(outcomes[0])).effect == expected[0]


def test_a_late_reading_is_not_recorded_for_the_step_that_took_its_place(pair):
    expected, project = pair
    dropped = project.label(EDITS[0])
    project.undo()
    kept = project.label(EDITS[1])
    assert project.history()[-1].effect == kept.effect != expected[0]
    assert dropped.effect == expected[0]
    assert project.history()[-1].effect == kept.effect


def test_every_state_is_still_scored_on_a_test_set(pair):
    _, project = pair
    project.audits.start(10, keep=True)
    asked = [question.id for question in project.audits.questions()]
    project.audits.answer_table(dict.fromkeys(asked, "a"))
    project.audits.finish()
    for sample in [str(row) for row in range(10, 30) if str(row) not in asked][:2]:
        project.label({sample: "b"})
    assert all(edit.effect.test_accuracy is not None for edit in project.history()[-2:])


def test_the_command_line_tells_the_effect(pair, tmp_path):
    expected, project = pair
    (table := tmp_path / "labels.csv").write_text("id,label\n3,d\n6,d\n")
    result = CliRunner().invoke(app, ["label", str(project.path), str(table), "--json"])
    assert json.loads(result.stdout)["effect"] == pytest.approx(vars(expected[0]))
