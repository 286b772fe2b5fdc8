"""The cheap stages that answer before the full model is asked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from anyshot.methods.cascade.student import Student
from anyshot.methods.statistics.familiarity import Familiarity
from anyshot.methods.statistics.thresholds import Evidence
from anyshot.numerics.arrays import BoolArray, FloatArray

LEAST_FAMILIARITY = 0.02
"""A stranger sample may be of no class, or of one that the student never met, so it goes on."""


@dataclass(frozen=True)
class Answers:
    """What a stage, or the full model, makes of some samples."""

    distributions: FloatArray
    final: BoolArray
    """(n_samples,) which of them need go no further."""
    familiarity: FloatArray | None


@dataclass(frozen=True)
class Stage:
    student: Student
    familiarity: Familiarity
    """From the student's learners alone."""
    share: float
    """Of held-out samples, how many its student was sure of and no earlier one."""

    def __call__(self, raw: Mapping[int, FloatArray]) -> Answers:
        (distributions, sure), familiarity = self.student(raw), self.familiarity(raw)
        return Answers(distributions, sure & (familiarity > LEAST_FAMILIARITY), familiarity)


@dataclass(frozen=True)
class Cascade:
    stages: Sequence[Stage]
    agreement: float
    """The macro-F1 of its labels against the full model's, on held-out samples."""
    evidence: Evidence | None = None
    """How it did on its project's test set."""

    def distributions(self, raw: Mapping[int, FloatArray], full: FloatArray) -> FloatArray:
        """For samples whose features are all at hand, and the `full` model's answers too."""
        for answers in (stage(raw) for stage in reversed(self.stages)):
            full = np.where(answers.final[:, None], answers.distributions, full)
        return full
