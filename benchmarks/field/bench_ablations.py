"""Each mechanism of `auto` switched off in turn, and its constants chosen with a task left out.

It runs on the features that a project has, in memory, since it fits many thousands of times.
"""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import product
from typing import Any
from unittest.mock import patch

import numpy as np

from anyshot.methods.contracts import UNLABELLED, Prior, Supervision
from anyshot.methods.fewshot.auto import AutoMethod, constants
from anyshot.numerics.arrays import FloatArray, IntArray
from benchmarks.data import FEW_SHOT_SETS, load
from benchmarks.fewshot.bench_cases import SETS, summed
from benchmarks.fewshot.protocol import POOLS, Draw, geometric_mean, lopsided
from benchmarks.field.protocol import BUDGETS, Scores, batch_size
from benchmarks.field.tasks import TASKS, opened
from benchmarks.report import publish

DRAWS = 3
SWITCHES: dict[str, dict[str, Any]] = {
    "Nothing": {},
    "Denoised features in the kernel": {"PLAIN_SHARE": (1, 1)},
    "Plain features in the kernel": {"PLAIN_SHARE": (0, 0)},
    "Weights by purity": {"OWN_PURITY_POWER": 0, "SHARED_PURITY_POWER": 0},
    "Fitness and breadth in those": {"FITNESS_POWER": 0, "BREADTH_POWER": 0},
    "Purity without cohesion": {"PURITY": (2, 3)},
    "Weights by marginal likelihood": {"EQUAL_WEIGHTS_STRENGTH": 1e9},
    "Weighing the names": {"PRIOR_STRENGTH": 1e9},
    "Noticing clusters (never)": {"COHESION": (2, 3), "PURITY": (2, 3)},
    "Noticing clusters (always)": {"COHESION": (-2, -1), "MANY_SHOTS": (1e8, 1e9)},
    "Self-training": {"ROUNDS": 0},
    "Smoothing the names": {"NAMES_CLUSTER_SHARE": 0},
    "Raising crowded classes": {"BOOST_POWER": 0},
    "Asking for rare classes": {"RARE_CLASS_POWER": 0},
    "Testing the probabilities": {"TEST_WEIGHT": (0, 0)},
}


@dataclass(frozen=True)
class Pool:
    """A field task's first draw, as a project holds it."""

    method: AutoMethod
    priors: tuple[Prior, ...]
    truth: IntArray

    @classmethod
    def of(cls, name: str) -> "Pool":
        with opened(name) as task:
            rows = task.draw(0)
            fit = task.project(rows).workspace.snapshot().model.fit
            return cls(fit.method, fit.supervision.priors, task.truth[rows])

    def run(self, held_out: IntArray) -> Iterator[FloatArray]:
        """The held-out rows' probabilities at each budget. They are never suggested."""
        labels, n_classes = np.full(len(self.truth), UNLABELLED), int(self.truth.max()) + 1
        weights = np.ones(self.method.features.n_learners + len(self.priors))
        junk = np.isin(np.arange(len(labels)), held_out)
        while True:
            fit = self.method.fit(Supervision(labels.copy(), n_classes, weights, self.priors, junk))
            n_labels = len(fit.supervision.shots)
            if n_labels in BUDGETS:
                yield fit.distributions(held_out)
            if n_labels >= BUDGETS[-1]:
                return
            asked = fit.recommend_shots(batch_size(n_labels)).add
            labels[asked] = self.truth[asked]

    def figures(self) -> FloatArray:
        """Errors, log loss, and the worst share wrong at 0.9, with each third held out."""
        parts = [np.arange(draw, len(self.truth), 3) for draw in range(DRAWS)]
        scores = [Scores.of([self.run(rows)], self.truth[rows]) for rows in parts]
        means = np.mean([(each.error, each.log_loss[1:].mean()) for each in scores], axis=0)
        return np.append(means, np.mean([each.wrong_when_sure for each in scores], axis=0).max())


def with_uneven_shots(draw: Draw) -> float:
    """Percent left wrong when a third of the classes have one shot and the others ten."""
    plenty, one = draw.random_shots(10), draw.random_shots(1)
    return draw.left_wrong(draw.auto(np.union1d(plenty[draw.truth[plenty] % 3 > 0], one)))


def with_many_shots(draw: Draw) -> float:
    """Percent left wrong with up to 40 random shots a class."""
    return draw.left_wrong(draw.auto(draw.random_shots(40)))


@contextmanager
def switched(values: Mapping[str, Any]) -> Iterator[None]:
    with ExitStack() as stack:
        for name, value in values.items():
            stack.enter_context(patch.object(constants, name, value))
        yield


def main() -> None:
    pools = [Pool.of(name) for name in TASKS]
    sets = map(load, FEW_SHOT_SETS)
    draws = [Draw.of(data, pool, 0) for data, pool in product(sets, POOLS)]
    uneven = [lopsided(load(name), seed) for name, seed in product(SETS, range(2))]
    field, first, catch_all, crowded, many = [], [], [], [], []
    for values in SWITCHES.values():
        with switched(values):
            field.append([pool.figures() for pool in pools])
            first.append([summed(draw, "auto")[0] + 0.5 for draw in draws])
            catch_all.append([summed(draw, "auto")[0] + 0.5 for draw in uneven])
            crowded.append([with_uneven_shots(draw) + 0.5 for draw in draws])
            many.append([with_many_shots(draw) + 0.5 for draw in draws if draw.n_classes <= 10])
    errors, losses, sure = np.moveaxis(np.array(field), 2, 0)
    errors, losses = errors / errors[0], losses / losses[0]
    columns = (
        errors,
        losses,
        *(np.array(rows) / rows[0] for rows in (first, catch_all, crowded, many)),
    )
    rows = [
        [name, *(f"{geometric_mean(c[place]):.2f}" for c in columns), f"{sure[place].max():.0%}"]
        for place, name in enumerate(SWITCHES)
    ]
    # Each task is scored under whichever row does best on the other ten.
    others = np.log(errors).sum(axis=1, keepdims=True) - np.log(errors)
    chosen = others.argmin(axis=0), np.arange(len(pools))
    left_out = (f"{geometric_mean(column[chosen]):.2f}" for column in (errors, losses))
    rows.append(["Whatever the other ten tasks prefer", *left_out, *[""] * 5])
    header = ["Switched off", "Field errors", "Field log loss", "Few-shot sets", "With a catch-all"]
    publish(
        "fewshot-ablations",
        [*header, "Uneven shots", "Many shots", "Wrong at 0.9, worst task"],
        rows,
    )
