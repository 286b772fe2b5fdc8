"""What the cascade saves on the field tasks, and what it loses against the full model."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from sklearn.metrics import f1_score

import anyshot
from anyshot.encoders.drafts import relative_cost
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.progress import silent
from anyshot.sources import SourceOptions, read_source
from benchmarks.fewshot.protocol import calibration_error
from benchmarks.field.protocol import batch_size
from benchmarks.field.tasks import TASKS, Task, opened
from benchmarks.report import publish

BUDGETS = (16, 64, 256)
RARE = 0.02
RARE_SHOTS = 4
"""A user who cares for a rare class brings a few examples of it."""


def states(task: Task, project: anyshot.Project, rows: IntArray) -> Iterator[list[FloatArray]]:
    """At each budget, these rows' probabilities by the cascade and in full, and its work."""
    parts = [(read_source(task.table(rows), SourceOptions(), silent), len(rows))]
    for budget in BUDGETS:
        while (n_labels := project.info().shots) < budget:
            project.label(task.answers(project.suggest(batch_size(n_labels))["id"].to_list()))
        classifier = replace(project.classifier(), familiarity=None)
        order = [classifier.classes.index(name) for name in task.classes]
        labellers = classifier.labeller(), classifier.labeller(full=True)
        found = [shard for each in labellers for shard in each.run(parts, None, silent)]
        costs = np.array([relative_cost(spec) for spec, _ in classifier.encoders])
        read = [step.encoders for step in labellers[0].steps]
        paid = np.array(
            [costs[np.unique(np.hstack(read[: k + 1]))].sum() for k in range(len(read))]
        )
        work = paid[found[0].steps] / costs[read[-1]].sum()
        yield [*(each.distributions[:, order] for each in found), work]


def figures(task: Task) -> FloatArray:
    """(n_budgets, 6) the work, changed labels, and both ways' macro-F1 and calibration error."""
    truth, rows = task.truth[task.new], []
    for *both, work in states(task, task.project(task.draw(0)), task.new):
        labels = [each.argmax(axis=1) for each in both]
        scores = (100 * f1_score(truth, each, average="macro") for each in labels)
        errors = (calibration_error(each, truth) for each in both)
        rows.append([work.mean(), np.mean(labels[0] != labels[1]), *scores, *errors])
    return np.array(rows)


def lost_recall(task: Task) -> float:
    """In points, of the second commonest class once it is thinned."""
    rare, pool = np.argsort(np.bincount(task.truth))[-2], task.pool
    members, others = pool[task.truth[pool] == rare], pool[task.truth[pool] != rare]
    members = np.random.default_rng(0).permutation(members)
    kept, spare = np.split(members, [round(RARE * len(others) / (1 - RARE))])
    project = task.project(np.sort(np.r_[kept, others]))
    project.label(task.answers([*map(str, kept[:RARE_SHOTS])]))
    new = np.r_[task.new[task.truth[task.new] == rare], spare]
    losses = [
        np.mean(full.argmax(axis=1) == rare) - np.mean(cheap.argmax(axis=1) == rare)
        for cheap, full, _ in states(task, project, new)
    ]
    return 100 * float(np.mean(losses))


def main() -> None:
    results = {}
    for name in TASKS:
        with opened(name) as task:
            found = figures(task)
            worst = (found[:, 3] - found[:, 2]).max()
            results[name] = [*found.mean(axis=0), worst, lost_recall(task)]
        print(name, np.round(results[name], 3), flush=True)
    results["Mean"] = [*np.mean([*results.values()], axis=0)]
    publish(
        "cascade",
        [
            "Task",
            "Work",
            "Labels changed",
            "Macro-F1, cascade / full",
            "Largest loss at a budget",
            "Calibration error, cascade / full",
            "Recall lost by a 2% class",
        ],
        ([name, *_cells(*row)] for name, row in results.items()),
    )


def _cells(*figures: float) -> list[str]:
    cells = "{0:.0%};{1:.1%};{2:.1f} / {3:.1f};{6:.1f};{4:.3f} / {5:.3f};{7:.1f}"
    return cells.format(*figures).split(";")
