"""Labelling what is suggested, and scoring the predictions for new rows on the way."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.metrics import f1_score

import anyshot
from anyshot.numerics.arrays import FloatArray, IntArray
from benchmarks.fewshot.protocol import calibration_error
from benchmarks.field.tasks import Task

BUDGETS = (0, 16, 32, 64, 128, 256)
SURE = 0.9
LEAST_SURE_SHARE = 0.05
"""Sure predictions count as at least this share of the rows, so that one of them is no 100%."""
LEAST_PROBABILITY = 1e-4
"""For the log loss, which a class that has not been met would make infinite."""


def batch_size(n_labels: int) -> int:
    return 8 if n_labels < 64 else 16 if n_labels < 128 else 32


def probabilities(project: anyshot.Project, task: Task, rows: IntArray) -> FloatArray:
    table = project.predict(task.table(rows), probabilities=True)
    return table.select(f"p_{name}" for name in task.classes).to_numpy()


def anyshot_run(
    task: Task, seed: int, encoders: Sequence[str] | None = None
) -> Iterator[FloatArray]:
    """The new rows' probabilities at each of the `BUDGETS`."""
    project, n_labels = task.project(task.draw(seed), encoders), 0
    for budget in BUDGETS:
        while n_labels < budget:
            asked = project.suggest(batch_size(n_labels))["id"].to_list()
            project.label(task.answers(asked))
            n_labels += len(asked)
        yield probabilities(project, task, task.new)


@dataclass(frozen=True)
class Scores:
    """Each is (n_budgets,), a mean over the draws."""

    macro_f1: FloatArray
    log_loss: FloatArray
    calibration_error: FloatArray
    wrong_when_sure: FloatArray

    @classmethod
    def of(cls, runs: Iterable[Iterable[FloatArray]], truth: IntArray) -> Self:
        figures = [[_figures(distributions, truth) for distributions in run] for run in runs]
        return cls(*np.mean(figures, axis=0).T)

    @property
    def error(self) -> float:
        """100 less the mean macro-F1 from 16 labels on."""
        return 100 - float(self.macro_f1[1:].mean())


def _figures(distributions: FloatArray, truth: IntArray) -> list[float]:
    predicted, sure = distributions.argmax(axis=1), distributions.max(axis=1) >= SURE
    own = distributions[np.arange(len(truth)), truth]
    return [
        100 * f1_score(truth, predicted, average="macro"),
        -np.log(own.clip(LEAST_PROBABILITY)).mean(),
        calibration_error(distributions, truth),
        np.sum(sure & (predicted != truth)) / max(sure.sum(), LEAST_SURE_SHARE * len(truth)),
    ]
