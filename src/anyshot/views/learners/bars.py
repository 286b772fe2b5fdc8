"""The samples behind a bar of the matrix."""

from dataclasses import dataclass

import numpy as np

from anyshot.errors import AnyshotError
from anyshot.messages import listed
from anyshot.numerics import sets
from anyshot.numerics.arrays import IntArray
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.views.learners.votes import N_BINS, PARTS, LearnerPredictions, Part, Votes
from anyshot.views.naming import Names, distinct


@dataclass(frozen=True)
class BarCount:
    samples: int
    selected: int


@dataclass(frozen=True)
class Bar:
    """As `LearnersView.find` describes it."""

    learners: Names
    classes: Names | None
    part: Part
    bin: int | None
    against: str | None

    def __post_init__(self) -> None:
        if self.bin not in (None, *range(N_BINS)):
            raise AnyshotError(f"Confidence bins run from 0 to {N_BINS - 1}.")
        if self.part not in PARTS:
            raise AnyshotError(f"A bar's parts are {listed(PARTS, len(PARTS))}.")

    def count(self, snapshot: Snapshot, selected: IntArray) -> BarCount:
        """Estimated, as the matrix's counts are, where the pool is very large."""
        votes, pool = Votes.at(snapshot), snapshot.supervision.pool
        parts = (votes.counted(rows) for rows in (pool, sets.intersection(pool, selected)))
        return BarCount(
            *(int(part.scaled(np.array(len(self.rows(snapshot, part.rows))))) for part in parts)
        )

    def rows(self, snapshot: Snapshot, pool: IntArray) -> IntArray:
        """Those of some rows of the pool that are in the bar."""
        votes, decisions = Votes.at(snapshot), snapshot.decisions
        names = decisions.class_names if self.classes is None else distinct(self.classes)
        numbers = np.array([decisions.class_number(name) for name in names], dtype=np.intp)
        if self.against is None:
            ensemble = LearnerPredictions.of(snapshot.model.predictions, pool)
        else:
            ensemble = votes.of(snapshot.learner_number(self.against), pool)
        if self.part == "ensemble":
            return pool[ensemble.holds(ensemble, self.part, numbers, self.bin)]
        if self.part in ("both", "ensemble_only"):
            # These lie within the ensemble's classes, so no learner need vote on the other rows.
            within = np.isin(ensemble.predicted, numbers)
            pool = pool[within]
            ensemble = LearnerPredictions(ensemble.predicted[within], ensemble.bins[within])
        held = np.zeros(len(pool), dtype=bool)
        for learner in [snapshot.learner_number(name) for name in distinct(self.learners)]:
            held |= votes.of(learner, pool).holds(ensemble, self.part, numbers, self.bin)
        return pool[held]
