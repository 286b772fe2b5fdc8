"""What a project loses while most of its samples wait, against one that has encoded them all."""

from collections.abc import Sequence
from unittest import mock

import numpy as np
from sklearn.metrics import f1_score

import anyshot
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.project.samples import waiting
from anyshot.project.storage.store import FIRST_EDIT
from benchmarks.field.bench_cascade import RARE, RARE_SHOTS
from benchmarks.field.protocol import batch_size
from benchmarks.field.tasks import TEXT_TASKS, Task, opened
from benchmarks.report import publish

PART = 450
"""In place of 1,200, since no task has many thousands of samples. A student needs 400."""
LABELS = 64
FIND_ROUNDS, FIND_BATCH = 2, 20


def waiting_project(task: Task, rows: IntArray) -> anyshot.Project:
    with mock.patch.multiple(waiting, LARGE=PART, AT_FIRST=PART, saves_work=lambda _: True):
        return task.project(rows)


def label_suggested(task: Task, project: anyshot.Project) -> IntArray:
    asked: list[str] = []
    while len(asked) < LABELS:
        asked += (ids := project.suggest(batch_size(len(asked)))["id"].to_list())
        project.label(task.answers(ids))
    return np.array(asked, dtype=np.int64)


def predicted(task: Task, project: anyshot.Project, full: bool = False) -> IntArray:
    return np.searchsorted(task.classes, project.predictions(full=full)["label"].to_list())


def macro_f1(task: Task, rows: IntArray) -> tuple[FloatArray, IntArray]:
    """While samples wait, once they are encoded, and with suggestions from all. Also the shots."""
    project = waiting_project(task, rows)
    shots = label_suggested(task, project)
    found = [predicted(task, project), predicted(task, project, full=True)]
    project.restore(FIRST_EDIT)
    unasked = ~np.isin(rows, [*shots, *label_suggested(task, project)])
    found.append(predicted(task, project))
    truth = task.truth[rows[unasked]]
    scores = [f1_score(truth, each[unasked], average="macro") for each in found]
    return 100 * np.array(scores), shots


def rare_class(task: Task, rows: IntArray, shots: IntArray) -> FloatArray:
    """Both ways' recall of the second commonest class once it is thinned, then Find's."""
    rare = np.argsort(np.bincount(task.truth))[-2]
    members, others = rows[task.truth[rows] == rare], rows[task.truth[rows] != rare]
    members = np.random.default_rng(0).permutation(members)
    known, left = np.split(members[: round(RARE * len(others) / (1 - RARE))], [RARE_SHOTS])
    project = waiting_project(task, rows := np.sort(np.r_[known, left, others]))
    step = project.label(
        task.answers([*map(str, np.r_[known, np.intersect1d(shots, others)])])
    ).step
    figures = []
    for full in (False, True):
        recall = np.mean(predicted(task, project, full)[np.isin(rows, left)] == rare)
        figures.append([recall, found_share(project, task.classes[rare], [*map(str, left)])])
        project.restore(step)
    return 100 * np.ravel(figures, order="F")


def found_share(project: anyshot.Project, name: str, members: list[str]) -> float:
    asked: list[str] = []
    for _ in range(FIND_ROUNDS):
        asked += (ids := project.suggest(FIND_BATCH, find=name)["id"].to_list())
        project.answer(ids, name, [sample in members for sample in ids])
    return float(np.isin(members, asked).mean())


def measured(name: str) -> list[float]:
    with opened(name) as task:
        rows = np.sort(np.r_[task.draw(0), task.new])
        scores, shots = macro_f1(task, rows)
        figures = [len(rows), *scores, *rare_class(task, rows, shots)]
    print(name, np.round(figures, 2).tolist(), flush=True)
    return figures


def write(results: dict[str, Sequence[float]]) -> None:
    results["Mean"] = [*np.mean([*results.values()], axis=0)]
    cells = "{:,.0f};{:.1f} / {:.1f} / {:.1f};{:.0f} / {:.0f};{:.0f} / {:.0f}"
    header = ["Task", "Samples", "Macro-F1: waiting / encoded / its own suggestions"]
    header += ["% recall of a 2% class: waiting / encoded", "% that Find finds: waiting / encoded"]
    publish("large", header, ([k, *cells.format(*row).split(";")] for k, row in results.items()))


def main() -> None:
    write({name: measured(name) for name in TEXT_TASKS})
