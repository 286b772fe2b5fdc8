"""Adding a day's samples to a project, and what many earlier batches cost."""

import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

import anyshot
from benchmarks.report import publish
from benchmarks.speed.pools import mixed_pool

CASES = ((2_000, 0), (2_000, 30), (100_000, 0))
"""The samples that a project is made of, and the batches that it has had since."""
BATCH, EARLIER_BATCH, CORRECTED, LEARNERS = 1_000, 20, 10, 4


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def times(folder: Path, n_samples: int, n_batches: int) -> dict[str, float]:
    ends = np.cumsum([n_samples, *[EARLIER_BATCH] * n_batches, BATCH, BATCH])
    data = mixed_pool(int(ends[-1]), LEARNERS)
    files = []
    for number, rows in enumerate(np.split(np.arange(ends[-1]), ends[:-1])):
        features = {f"features/{name}": array[rows] for name, array in data.features.items()}
        files.append(folder / f"day-{number}.npz")
        np.savez(files[-1], classes=data.classes, labels=data.labels[rows], **features)
    first, *earlier, today, tomorrow = files
    project = anyshot.create(first, folder / "project")
    for file in earlier:
        project.add(file)
    steps = {
        f"Add {BATCH:,} samples": lambda: project.add(today),
        "Add them again": lambda: project.add(today),
        "Undo": project.undo,
        "Redo": project.redo,
        "Open the project": lambda: anyshot.open(project.path),
    }
    measured = {name: seconds(step) for name, step in steps.items()}
    table = project.predict(tomorrow).head(CORRECTED).with_columns(label=pl.lit("another class"))
    return measured | {f"Bring in {CORRECTED} corrections": seconds(lambda: project.label(table))}


def main(cases: tuple[tuple[int, int], ...] = CASES) -> None:
    warnings.simplefilter("ignore", anyshot.AnyshotWarning)
    columns = []
    for case in cases:
        with tempfile.TemporaryDirectory() as folder:
            columns.append(times(Path(folder), *case))
    header = ["CPU seconds", *(f"{n:,} samples" + f" and {k} batches" * bool(k) for n, k in cases)]
    rows = [[step, *(f"{column[step]:.2f}" for column in columns)] for step in columns[0]]
    publish("speed-batches", header, rows)
