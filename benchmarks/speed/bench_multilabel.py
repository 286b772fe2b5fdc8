"""What one label costs a multi-label project of 10,000 samples and 50 classes, saving included."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

import anyshot
from benchmarks.report import publish
from benchmarks.speed.pools import mixed_pool

N_SAMPLES, N_CLASSES = 10_000, 50
REPEATS = 7


def lines(folder: Path) -> Iterator[list[str]]:
    """Each sample is the sum of two of Banking77's, with both of their classes."""
    data = mixed_pool(N_SAMPLES, n_classes=N_CLASSES, name="banking77")
    other = np.random.default_rng(0).permutation(N_SAMPLES)
    features = {f"features/{name}": own + own[other] for name, own in data.features.items()}
    names = np.array(data.classes)
    truth = [[*{*pair}] for pair in zip(names[data.truth], names[data.truth[other]], strict=True)]
    np.savez(folder / "pool.npz", **features)
    project = anyshot.create(
        folder / "pool.npz", folder / "p", multilabel=True, classes=list(names)
    )
    for shots in (64, 256, 1_000):
        project.assign(range(shots), truth[:shots])
        row = [f"{shots:,}"]
        for works in (
            [partial(project.label, {str(n): truth[n]}) for n in range(shots, shots + REPEATS)],
            [partial(project.suggest, n) for n in range(10, 10 + REPEATS)],
        ):
            times = []
            for work in works:
                start = time.perf_counter(), time.process_time()
                work()
                times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
            row.append(" / ".join(f"{median(each):.3f}" for each in zip(*times, strict=True)))
        yield row


def main() -> None:
    with TemporaryDirectory() as folder:
        header = ["Shots", "One label: seconds / CPU seconds", "Suggesting 10 or so"]
        publish("speed-multilabel", header, list(lines(Path(folder))))
