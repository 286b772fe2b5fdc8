"""What a label, a suggestion and all predictions cost a multi-label project, saving included."""

from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

import anyshot
from benchmarks.report import publish, seconds
from benchmarks.speed.pools import mixed_pool

CASES = (
    # samples, learners, classes, numbers of shots
    (10_000, 9, 50, (64, 256, 1_000)),
    (100_000, 4, 50, (20_000,)),
    (100_000, 4, 1_000, (3_000,)),
    (1_000_000, 4, 50, (256,)),
)
REPEATS = 3


def lines(
    folder: Path, n_samples: int, n_learners: int, n_classes: int, shots: Sequence[int]
) -> list[list[str]]:
    """Each sample is the sum of two of Banking77's, with both of their classes."""
    data = mixed_pool(n_samples, n_learners, n_classes=n_classes, name="banking77")
    other = np.random.default_rng(0).permutation(n_samples)
    names, true = np.array(data.classes), data.truth
    np.savez(
        folder / "pool.npz", **{f"features/{k}": x + x[other] for k, x in data.features.items()}
    )
    del data
    project = anyshot.create(
        folder / "pool.npz", folder / "p", multilabel=True, classes=list(names)
    )

    def label(rows: range) -> None:
        project.label({str(row): [*{*names[true[[row, other[row]]]]}] for row in rows})

    def one_round(row: int) -> list[float]:
        steps = (
            lambda: label(range(row, row + 1)),
            lambda: project.suggest(10),
            lambda: project.workspace.snapshot().model.predict_all(),
        )
        return [seconds(step, repeats=1) for step in steps]

    found = []
    for n_shots in shots:
        label(range(n_shots))
        rounds = [one_round(row) for row in range(n_shots, n_shots + REPEATS)]
        sizes = (f"{size:,}" for size in (n_samples, n_learners, n_classes, n_shots))
        found.append([*sizes, *(f"{median(each):.2f}" for each in zip(*rounds, strict=True))])
    return found


def main(cases: Sequence[tuple[int, int, int, Sequence[int]]] = CASES) -> None:
    rows = []
    for case in cases:
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            rows += lines(Path(folder), *case)
    header = ["Samples", "Learners", "Classes", "Shots", "Label", "Suggest", "Predict all"]
    publish("speed-multilabel", header, rows)
