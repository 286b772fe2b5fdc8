"""Whether a steer helped: judged on held-out seen classes and, with ground truth, measured."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from anyshot.errors import AnyshotError, CancelledError
from anyshot.messages import counted
from anyshot.methods.zeroshot.diagnostics.steering import LEVEL, Verdict
from anyshot.numerics.arrays import IntArray
from anyshot.progress import Progress
from anyshot.project.fitting.attribute_table import KINDS, StoredAttributes
from anyshot.project.fitting.attributes import fitted, why_unfitted
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.storage.decisions import DecisionKind, Decisions
from anyshot.project.storage.store import FIRST_EDIT
from anyshot.project.workspace import Workspace
from anyshot.views.evaluation import Evaluation, evaluate

Since = Literal["last", "start"]
"""What is judged: the last steer, or all the weights against weights of 1."""


@dataclass(frozen=True)
class Steer:
    summary: str
    before: Decisions
    """Today's decisions, but for the table and weights as they were."""


@dataclass(frozen=True)
class ClassChange:
    name: str
    change: float


@dataclass(frozen=True)
class SteerVerdict:
    """The change in mean per-class accuracy on seen classes held out in turn, as a share of 1."""

    steer: str
    outcome: Literal["better", "worse", "no measurable change"]
    change: float
    low: float
    high: float
    level: float
    """How often such an interval, from `low` to `high`, holds the true change."""
    stand_ins: int
    gained: tuple[ClassChange, ...]
    lost: tuple[ClassChange, ...]
    unjudged: tuple[str, ...]
    """Unseen classes whose own row was edited, which no stand-in can speak for."""

    def __str__(self) -> str:
        return (
            f"{self.steer}: {self.outcome}. {100 * self.change:+.1f} points ({self.level:.0%} "
            f"interval {100 * self.low:+.1f} to {100 * self.high:+.1f}) on "
            f"{counted(self.stand_ins, 'held-out class')}."
        )


@dataclass(frozen=True)
class ClassAccuracy:
    name: str
    before: float
    after: float


@dataclass(frozen=True)
class RealChange:
    """Mean per-class accuracy against ground truth, as `evaluate` gives it."""

    among: Literal["unseen", "all"]
    before: float
    after: float
    classes: tuple[ClassAccuracy, ...]
    """The largest change first."""


@dataclass(frozen=True)
class SteerAdvice:
    weights: dict[str, float]
    """What to turn down, the least reliable attribute first."""
    verdict: SteerVerdict


def find_steer(workspace: Workspace, snapshot: Snapshot, since: Since) -> Steer | None:
    """None unless there is an earlier model that differs and can be fitted."""
    if since not in get_args(Since):
        raise AnyshotError(f'since must be "last" or "start", not {since!r}.')
    decisions = snapshot.decisions
    values = {kind: dict(decisions[kind]) for kind in KINDS}
    summary = "All weights, against weights of 1"
    if since == "start":
        values[DecisionKind.ATTRIBUTE_WEIGHT] = {}
    else:
        with workspace.store.transaction() as transaction:
            edits = [e for e in transaction.history() if not e.undone and {*e.kinds} & {*KINDS}]
            if not edits or edits[-1].id == FIRST_EDIT:
                return None
            summary = edits[-1].summary
            for (kind, key), value in transaction.replaced(edits[-1].id).items():
                if kind in KINDS:
                    values[DecisionKind(kind)][key] = value
    kept = {str(kind): {k: v for k, v in values[kind].items() if v is not None} for kind in KINDS}
    before = Decisions(decisions.revisions, {**decisions.values, **kept})
    then, now = StoredAttributes.of(before), snapshot.attribute_table
    same = np.array_equal(then.weights, now.weights) and np.array_equal(
        then.values, now.values, equal_nan=True
    )
    if same or why_unfitted(snapshot.lesson(then)) or why_unfitted(snapshot.lesson(now)):
        return None
    return Steer(summary, before)


def judge(workspace: Workspace, snapshot: Snapshot, steer: Steer, focus: IntArray) -> SteerVerdict:
    learner, before = fitted(snapshot.model), StoredAttributes.of(steer.before)
    verdict = snapshot.model.recent(
        ("verdict", before.values.tobytes(), before.weights.tobytes(), focus.tobytes()),
        lambda: learner.model.verdict(
            snapshot.lesson(before),
            learner.fit.supervision,
            focus if len(focus) else None,
            _until_stale(workspace, snapshot),
        ),
    )
    return _named(snapshot, steer.summary, verdict)


def advise(workspace: Workspace, snapshot: Snapshot, focus: IntArray) -> SteerAdvice | None:
    learner, names = fitted(snapshot.model), snapshot.attribute_table.names
    found = learner.model.suggest(
        learner.fit.supervision, focus if len(focus) else None, _until_stale(workspace, snapshot)
    )
    if found is None:
        return None
    summary = f"Turning down {counted(len(found.attributes), 'attribute')}"
    weights = {names[k]: found.weight for k in found.attributes}
    return SteerAdvice(weights, _named(snapshot, summary, found.verdict))


def measure(workspace: Workspace, snapshot: Snapshot, steer: Steer) -> RealChange | None:
    """Among the unseen classes if ground truth covers two of them, else among all."""
    true = snapshot.truth[snapshot.supervision.pool]
    scored = np.unique(true[true >= 0])
    if not len(scored):
        return None
    unseen = np.count_nonzero(snapshot.shots_by_class[scored] == 0)
    among: Literal["unseen", "all"] = "unseen" if unseen > 1 else "all"

    def score(state: Snapshot) -> Evaluation:
        key = "accuracy", among, state.decisions.settings.truth, *state.decisions.class_names
        return state.model.recent(key, lambda: evaluate(state, state.true_names, among))

    try:
        after = score(snapshot)
    except AnyshotError:
        # Every sample with ground truth is a copy of a shot.
        return None
    before = score(workspace.fitted(snapshot.dataset, steer.before))
    classes = [
        ClassAccuracy(new.name, old.accuracy, new.accuracy)
        for old, new in zip(before.classes, after.classes, strict=True)
    ]
    classes.sort(key=lambda c: -abs(c.after - c.before))
    return RealChange(among, before.per_class, after.per_class, tuple(classes))


def _named(snapshot: Snapshot, steer: str, verdict: Verdict) -> SteerVerdict:
    names = snapshot.decisions.class_names
    gained, lost = (
        tuple(ClassChange(names[c], float(verdict.by_class[c])) for c in classes)
        for classes in (verdict.gained, verdict.lost)
    )
    return SteerVerdict(
        steer=steer,
        outcome=verdict.outcome,
        change=verdict.change,
        low=verdict.low,
        high=verdict.high,
        level=LEVEL,
        stand_ins=int(np.count_nonzero(~np.isnan(verdict.by_class))),
        gained=gained,
        lost=lost,
        unjudged=tuple(names[c] for c in verdict.unjudged),
    )


def _until_stale(workspace: Workspace, snapshot: Snapshot) -> Progress:
    """Judging gives way to the next steer, which would otherwise share the processor with it."""

    def progress(stage: str, done: int, total: int) -> None:
        now, then = workspace.decisions().revisions, snapshot.decisions.revisions
        if any(now.get(kind) != then.get(kind) for kind in KINDS):
            raise CancelledError
        workspace.runtime.progress(stage, done, total)

    return progress
