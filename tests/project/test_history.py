"""Edits, undo, redo, restoring and reopening, against a list of plain states."""

import shutil
import tempfile
from copy import deepcopy
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import anyshot
from tests.generated import blobs

samples = st.sampled_from([str(row) for row in range(6)])
names = st.sampled_from(["a", "b", "007", "NA", "x'); DROP TABLE edits; --"])
JUNK = None


class History(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        source = blobs(self.folder / "s.npz", per_class=4)
        self.project = anyshot.create(source, self.folder / "p", labels="none", method="paper")
        self.states = [{"classes": [], "labels": {}, "former names": {}}]
        self.at = 0

    def teardown(self):
        shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def state(self):
        return deepcopy(self.states[self.at])

    def push(self, state, outcome):
        if outcome.saved:
            self.states[self.at + 1 :] = [state]
            self.at += 1
        assert self.state == state

    @rule(sample=samples, name=names)
    def label(self, sample, name):
        state = self.state
        heirs = [c for c in state["classes"] if name in state["former names"].get(c, ())]
        meant = heirs[-1] if heirs and name not in state["classes"] else name
        state["labels"][sample] = meant
        state["classes"] = list(dict.fromkeys([*state["classes"], meant]))
        self.push(state, self.project.assign([sample], name))

    @rule(sample=samples)
    def unlabel(self, sample):
        state = self.state
        state["labels"].pop(sample, None)
        self.push(state, self.project.unlabel([sample]))

    @rule(sample=samples)
    def set_aside(self, sample):
        state = self.state
        state["labels"][sample] = JUNK
        self.push(state, self.project.set_aside([sample]))

    @precondition(lambda self: self.state["classes"])
    @rule(data=st.data(), new=names)
    def rename_merge_or_delete(self, data, new):
        state = self.state
        old = data.draw(st.sampled_from(state["classes"]))
        labels = state["labels"].items()
        former = state["former names"].pop(old, set())
        if new == old:
            state["labels"] = {sample: name for sample, name in labels if name != old}
            outcome = self.project.delete_class(old)
        else:
            state["labels"] = {sample: new if name == old else name for sample, name in labels}
            state["former names"].setdefault(new, set()).update(former, [old])
            if new in state["classes"]:
                outcome = self.project.merge_classes(old, new)
            else:
                state["classes"].insert(state["classes"].index(old), new)
                outcome = self.project.rename_class(old, new)
        state["classes"].remove(old)
        self.push(state, outcome)

    @rule(back=st.booleans())
    def undo_or_redo(self, back):
        move, to = (self.project.undo, self.at - 1) if back else (self.project.redo, self.at + 1)
        if 0 <= to < len(self.states):
            move()
            self.at = to
        else:
            with pytest.raises(anyshot.AnyshotError, match="nothing to"):
                move()

    @rule(data=st.data())
    def restore(self, data):
        place = data.draw(st.integers(0, len(self.states) - 1))
        self.push(self.states[place], self.project.restore(self.project.history()[place].id))

    @rule()
    def reopen(self):
        self.project = anyshot.open(self.folder / "p")

    @invariant()
    def agrees(self):
        given = self.project.predictions().filter(labelled_by="person").select("id", "label")
        assert self.project.classes == self.state["classes"]
        assert dict(given.rows()) == self.state["labels"]
        undone = [edit.undone for edit in self.project.history()]
        assert undone == [place > self.at for place in range(len(self.states))]


TestHistory = History.TestCase
TestHistory.settings = settings(max_examples=12, stateful_step_count=30)
