"""Whether a steer helped: judged on held-out seen classes and, with ground truth, measured."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from anyshot.errors import AnyshotError, CancelledError
from anyshot.messages import counted, listed, quoted
from anyshot.methods.zeroshot import AttributeSupervision
from anyshot.methods.zeroshot.diagnostics.readings import LEVEL
from anyshot.methods.zeroshot.diagnostics.steering import Basis, Verdict
from anyshot.numerics.arrays import BoolArray, IntArray
from anyshot.progress import Progress
from anyshot.project.fitting.attribute_table import KINDS, StoredAttributes
from anyshot.project.fitting.attributes import attribute_supervision, fitted, why_unfitted
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.storage.decisions import DecisionKind, Decisions
from anyshot.project.storage.store import FIRST_EDIT
from anyshot.project.workspace import Workspace
from anyshot.views.evaluation import Evaluation, evaluate

Since = Literal["last", "start"]
"""What is judged: the last steer, or all the weights against weights of 1."""
MOST_MOVED = 10


@dataclass(frozen=True)
class Steer:
    summary: str
    before: Decisions
    """Today's decisions, but for the table, weights, words and answers as they were."""
    supervision: AttributeSupervision
    """Under those."""


@dataclass(frozen=True)
class ClassChange:
    name: str
    change: float


@dataclass(frozen=True)
class ClassCount:
    name: str
    samples: int


@dataclass(frozen=True)
class Movement:
    """Which samples of the pool a class won and lost by a steer."""

    name: str
    before: int
    after: int
    attracted: tuple[ClassCount, ...]
    """The classes that it took samples from, most first."""
    lost: tuple[ClassCount, ...]
    """The classes that took samples from it."""

    def __str__(self) -> str:
        def side(verb: str, word: str, counts: tuple[ClassCount, ...]) -> str:
            whose = f" {word} {listed([count.name for count in counts], 3)}" if counts else ""
            return f"{verb} {sum(count.samples for count in counts):,}{whose}"

        return (
            f"{quoted(self.name)} is predicted for {counted(self.after, 'sample')} (was "
            f"{self.before:,}): it {side('attracts', 'from', self.attracted)} and "
            f"{side('loses', 'to', self.lost)}."
        )


@dataclass(frozen=True)
class SteerVerdict:
    """The change in accuracy on classes or shots that were held out, as a share of 1.

    A steer "cannot be judged" in this way if there is no shot, or if it only changes the rows of
    unseen classes. It then has no stand-ins and figures of 0, and `moved` tells what can be known.
    """

    steer: str
    outcome: Literal["better", "worse", "no measurable change", "cannot be judged"]
    change: float
    low: float
    high: float
    level: float
    """How often such an interval, from `low` to `high`, holds the true change."""
    basis: Basis
    """Whether the interval is over classes, or over the shots of a few."""
    stand_ins: int
    """The seen classes that it was judged on."""
    gained: tuple[ClassChange, ...]
    lost: tuple[ClassChange, ...]
    unjudged: tuple[str, ...]
    """Unseen classes whose own row was edited, which no stand-in can speak for."""
    moved: tuple[Movement, ...]
    """What those, or with no shot any classes, attract and lose: the largest movement first."""

    def __str__(self) -> str:
        subject = {
            "classes": counted(self.stand_ins, "held-out class"),
            "stand-in shots": f"the shots of {counted(self.stand_ins, 'held-out class')}",
            "shots": f"held-out shots of {counted(self.stand_ins, 'class')}",
        }[self.basis]
        figures = (
            f"{100 * self.change:+z.1f} points ({self.level:.0%} interval {100 * self.low:+z.1f} "
            f"to {100 * self.high:+z.1f}) on {subject}."
        )
        parts = [figures] * (self.stand_ins > 0) + [*map(str, self.moved[:3])]
        return " ".join([f"{self.steer}: {self.outcome}.", *parts])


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
    now = snapshot.attribute_supervision
    then = attribute_supervision(snapshot.dataset, before, now.labels, now.junk, workspace.runtime)
    if then.key == now.key or why_unfitted(then) or why_unfitted(now):
        return None
    return Steer(summary, before, then)


def judge(workspace: Workspace, snapshot: Snapshot, steer: Steer, focus: IntArray) -> SteerVerdict:
    before, after = steer.supervision, snapshot.attribute_supervision
    tables = StoredAttributes.of(steer.before), snapshot.attribute_table
    unseen = _edited_rows(*tables) & (snapshot.shots_by_class == 0)
    unjudged = tuple(snapshot.class_names(np.flatnonzero(unseen)))
    moved = _movements(workspace, snapshot, steer, np.flatnonzero(unseen)) if unjudged else ()
    no_shots = not (before.seen & after.seen).any()
    if no_shots and not unjudged:
        every = _movements(workspace, snapshot, steer, np.flatnonzero(after.described))
        moved = tuple(each for each in every[:MOST_MOVED] if each.attracted or each.lost)
    only_unseen_rows = tables[0].names == tables[1].names and (
        replace(before, table=np.where(unseen[:, None], after.table, before.table)).key == after.key
    )
    if no_shots or only_unseen_rows:
        return SteerVerdict(
            steer.summary, "cannot be judged", 0, 0, 0, LEVEL, "classes", 0, (), (), unjudged, moved
        )
    verdict = snapshot.model.recent(
        ("verdict", before.key, focus.tobytes()),
        lambda: fitted(snapshot.model).model.verdict(
            before, after, focus if len(focus) else None, _until_stale(workspace, snapshot)
        ),
    )
    return replace(_named(snapshot, steer.summary, verdict), unjudged=unjudged, moved=moved)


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
        found = state.model.recent(key, lambda: evaluate(state, state.true_names, among))
        assert isinstance(found, Evaluation), "only a single-label project has attributes"
        return found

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


def _edited_rows(before: StoredAttributes, after: StoredAttributes) -> BoolArray:
    """(n_classes,) which rows differ in an attribute that both tables have."""
    _, *places = np.intersect1d(before.names, after.names, return_indices=True)
    old, new = before.values[:, places[0]], after.values[:, places[1]]
    return np.asarray(~np.isclose(old, new, equal_nan=True).all(axis=1))


def _movements(
    workspace: Workspace, snapshot: Snapshot, steer: Steer, classes: IntArray
) -> tuple[Movement, ...]:
    pool, names = snapshot.supervision.pool, snapshot.decisions.class_names
    states = workspace.fitted(snapshot.dataset, steer.before), snapshot
    old, new = (state.model.predictions.predicted[pool] for state in states)
    before, after = (np.bincount(side[side >= 0], minlength=len(names)) for side in (old, new))
    old, new = old[old != new], new[old != new]

    def counts(others: IntArray) -> tuple[ClassCount, ...]:
        found = Counter(others[others >= 0].tolist()).most_common()
        return tuple(ClassCount(names[other], samples) for other, samples in found)

    found = [
        Movement(
            names[c], int(before[c]), int(after[c]), counts(old[new == c]), counts(new[old == c])
        )
        for c in classes
    ]
    return tuple(sorted(found, key=lambda m: -sum(c.samples for c in (*m.attracted, *m.lost))))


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
        basis=verdict.basis,
        stand_ins=int(np.count_nonzero(~np.isnan(verdict.by_class))),
        gained=gained,
        lost=lost,
        unjudged=(),
        moved=(),
    )


def _until_stale(workspace: Workspace, snapshot: Snapshot) -> Progress:
    """Judging gives way to the next steer, which would otherwise share the processor with it."""

    def progress(stage: str, done: int, total: int) -> None:
        now, then = workspace.decisions().revisions, snapshot.decisions.revisions
        if any(now.get(kind) != then.get(kind) for kind in KINDS):
            raise CancelledError
        workspace.runtime.progress(stage, done, total)

    return progress
