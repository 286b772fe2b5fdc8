"""A field task's project after a first round of labels."""

from collections.abc import Sequence

import numpy as np

import anyshot
from anyshot.numerics.arrays import IntArray
from benchmarks.field.tasks import Task

SHOTS = 64


def taught(task: Task, encoders: Sequence[str] | None = None) -> anyshot.Project:
    """On the whole pool, with random shots."""
    project = task.project(task.pool, encoders)
    project.label(answers(task, task.pool, SHOTS))
    return project


def answers(task: Task, rows: IntArray, n: int) -> dict[str, str]:
    return task.answers(list(map(str, np.random.default_rng(0).permutation(rows)[:n])))
