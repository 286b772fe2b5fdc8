"""Teaching students from the full model's own answers, and choosing those that save most work."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from anyshot.methods.cascade.gates import Trial, laxest_gate
from anyshot.methods.cascade.regression import Regression
from anyshot.methods.cascade.student import Link, Student, Task
from anyshot.numerics.arrays import FloatArray

LEAST_SAVING = 0.1
"""For a smaller share of the work, no label is worth changing."""


@dataclass(frozen=True)
class Candidate:
    """A possible stage. Its costs are shares of what the full model's encoders cost together."""

    regression: Regression
    costs: Mapping[int, float]
    """Of each encoder that it reads, by any number that stands for that encoder."""


@dataclass(frozen=True)
class Plan:
    """Students in the order in which they are asked, and how they did on held-out samples."""

    students: Sequence[Student]
    shares: Sequence[float]
    """Of the samples, how many each student answers."""
    agreement: float
    cost: float
    """As a share of the full model's."""


def distil(
    candidates: Sequence[Candidate],
    teacher: FloatArray,
    task: Task,
    full_costs: Mapping[int, float],
) -> Plan | None:
    """The cheapest cascade of one candidate, or of the first and then another.

    `teacher` has the full model's probabilities, to whose `scores` the candidates were fitted.
    None means that no student is good enough.
    """
    wanted, given = task.chosen(teacher), task.classes
    links, trials = [], []
    for candidate in candidates:
        scores = candidate.regression.held_out.astype(np.float64)
        links.append((Link.fit(scores, teacher, task), Link.fit(scores, wanted * 1.0, task)))
        found, chances = (task.probabilities(link(scores)) for link in links[-1])
        trials.append(Trial(task.chosen(found)[:, given], chances[:, given]))

    def plan(chain: Sequence[int]) -> Plan | None:
        gate = laxest_gate([trials[k] for k in chain], wanted[:, given])
        if gate is None:
            return None
        shares = np.bincount(gate.stages, minlength=len(chain) + 1) / len(teacher)
        paid: dict[int, float] = {}
        cost = 0.0
        for share, costs in zip(
            shares, [*(candidates[k].costs for k in chain), full_costs], strict=True
        ):
            paid |= costs
            cost += share * sum(paid.values())
        weights = np.zeros(len(given))
        weights[given] = gate.weights
        students = [
            Student(task, candidates[k].regression.polynomial, *links[k], weights) for k in chain
        ]
        return Plan(students, shares[:-1].tolist(), gate.agreement, cost)

    numbers = range(len(candidates))
    plans = filter(None, map(plan, [*([k] for k in numbers), *([0, k] for k in numbers[1:])]))
    best = min(plans, key=lambda each: each.cost, default=None)
    return best if best and best.cost <= 1 - LEAST_SAVING else None
