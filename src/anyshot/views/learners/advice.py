"""Advice on the learners: the set worth keeping on, and why a weight cannot help."""

from dataclasses import dataclass

import numpy as np

from anyshot.errors import AnyshotError
from anyshot.numerics.arrays import BoolArray, IntArray
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.views.learners.clusters import learner_comparison


def why_no_weight_helps(snapshot: Snapshot, learner: int, rows: IntArray, increase: bool) -> str:
    """The reason why Eq. 5 found no higher, or no lower, weight for the selected rows."""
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
    if np.array_equal(wanted.argmax(axis=1), model.predictions_of(rows).predicted):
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
