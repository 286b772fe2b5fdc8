"""Which learners are on and how much each counts: the edits, Eq. 5 and the recommended set."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from anyshot.errors import AnyshotError
from anyshot.messages import counted
from anyshot.methods.fewshot.weighting import MAX_WEIGHT
from anyshot.numerics.arrays import BoolArray, IntArray
from anyshot.project.edits.draft import Draft
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.samples.dataset import Samples
from anyshot.project.storage.decisions import DecisionKind
from anyshot.project.workspace import Outcome, Workspace
from anyshot.views.learners.clusters import learner_comparison


def switch(draft: Draft, learners: Sequence[str], names: Collection[str], on: bool) -> str:
    """Switch some of the project's `learners` on or off."""
    for name in names:
        draft.put(DecisionKind.OFF, name, None if on else True)
    _check_any_on(draft, learners)
    subject = next(iter(names)) if len(names) == 1 else counted(len(names), "learner")
    return f"Switched {'on' if on else 'off'} {subject}"


def use(draft: Draft, learners: Sequence[str], names: Collection[str]) -> str:
    for name in learners:
        draft.put(DecisionKind.OFF, name, None if name in names else True)
    _check_any_on(draft, learners)
    return f"Kept {len(names)} of {counted(len(learners), 'learner')} on"


def set_weight(draft: Draft, learners: Sequence[str], name: str, weight: float) -> str:
    """A weight of 0 switches the learner off, and any other switches it on."""
    if not 0 <= weight <= MAX_WEIGHT:
        raise AnyshotError(f"A weight runs from 0 to {MAX_WEIGHT:g}, not {weight:g}.")
    if weight == 0:
        return switch(draft, learners, [name], on=False)
    draft.put(DecisionKind.WEIGHT, name, None if weight == 1 else float(weight))
    draft.put(DecisionKind.OFF, name, None)
    return f"Set the weight of {name} to {weight:.3g}"


def reset(draft: Draft, names: Collection[str]) -> str:
    for name in names:
        draft.put(DecisionKind.WEIGHT, name, None)
    return f"Reset the weight of {next(iter(names)) if len(names) == 1 else 'every learner'}"


def _check_any_on(draft: Draft, learners: Sequence[str]) -> None:
    if all(draft.get(DecisionKind.OFF, name) for name in learners):
        raise AnyshotError("At least one learner must stay on. Switch another on first.")


@dataclass(frozen=True)
class Adjustment:
    """What came of raising or lowering a weight for some samples."""

    summary: str
    weight: float
    """The weight now; 0 if the learner is off."""
    selected: int
    selected_changed: int
    """The selected samples whose predicted class changed."""
    others_changed: int
    outcome: Outcome | None
    """None if no weight would help, so that nothing was changed."""

    def __repr__(self) -> str:
        return self.summary


def adjust(workspace: Workspace, name: str, samples: Samples, increase: bool) -> Adjustment:
    """Eq. 5: have the selected samples follow the learner, or the rest, and others stay put."""
    before = workspace.snapshot(wait=True)
    learner = before.learner_number(name)
    rows = np.intersect1d(before.dataset.rows(samples), before.supervision.pool)
    if not len(rows):
        raise AnyshotError("Select some unlabelled samples first: the weight is chosen for them.")
    current = float(before.supervision.weights[learner])
    weight = before.model.fit.adjust_weight(learner, rows, increase)
    if weight is None:
        reason = _why_not(before, learner, rows, increase)
        summary = f"No {'higher' if increase else 'lower'} weight of {name} would help: {reason}."
        return Adjustment(summary, current, len(rows), 0, 0, None)
    step = f"{'Raised' if increase else 'Lowered'} {name} from {current:.3g} to {weight:.3g}"

    def change(draft: Draft) -> str:
        set_weight(draft, before.model.learners, name, weight)
        return step

    outcome = workspace.edit(change, before)
    inside = workspace.snapshot(wait=True).changed(before, rows)
    outside = outcome.effect.changed - inside
    summary = (
        f"{step}: {inside:,} of {counted(len(rows), 'selected sample')} changed class, "
        f"and {counted(outside, 'other')}."
    )
    return Adjustment(summary, weight, len(rows), inside, outside, outcome)


def _why_not(snapshot: Snapshot, learner: int, rows: IntArray, increase: bool) -> str:
    model, on = snapshot.model, snapshot.supervision.weights > 0
    if not on[learner] and not increase:
        return "it is off"
    if on[learner] and on.sum() == 1:
        return "it is the only learner that is on"
    if not model.taught.any():
        return "no class is taught yet"
    others = np.where(np.arange(len(on)) == learner, 0, snapshot.supervision.weights)
    fit = model.fit
    wanted = (
        fit.learner_distributions(learner, rows) if increase else fit.distributions(rows, others)
    )
    if np.array_equal(wanted.argmax(axis=1), model.predictions.predicted[rows]):
        if increase:
            return "the ensemble already agrees with it on the selected samples"
        return "the selected samples get the same classes without it"
    return "none wins over the selected samples without unsettling as large a share of the others"


@dataclass(frozen=True)
class LearnerSet:
    """Some learners, measured as in section 7.1.4. Both measures need two learners or more."""

    names: list[str]
    diversity: float | None
    """The mean overlap of the samples that two of them are sure of. Lower is more diverse."""
    cooperation: float | None
    """The mean symmetric KL divergence between two of them. Lower is more cooperative."""


@dataclass(frozen=True)
class LearnerAdvice:
    proposed: LearnerSet
    present: LearnerSet
    every: LearnerSet


def recommend(snapshot: Snapshot) -> LearnerAdvice:
    model = snapshot.model
    if (snapshot.shots_by_class > 0).sum() < 2:
        raise AnyshotError(
            "Learners are judged by their shots. Label samples of two classes first."
        )
    comparison = learner_comparison(snapshot)

    def measured(kept: BoolArray) -> LearnerSet:
        numbers = np.flatnonzero(kept)
        names = [model.learners[number] for number in numbers]
        if len(numbers) < 2:
            return LearnerSet(names, None, None)
        return LearnerSet(names, comparison.diversity(numbers), comparison.cooperation(numbers))

    on = snapshot.supervision.weights > 0
    proposed = model.recent("learner-advice", model.fit.recommend_learners)
    return LearnerAdvice(measured(proposed), measured(on), measured(np.ones_like(on)))
