"""How time and memory grow with samples, classes and shots."""

import tracemalloc
from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

import numpy as np

from anyshot.methods.contracts import MethodName
from anyshot.methods.fewshot import Features, build_method
from benchmarks.data import Dataset
from benchmarks.report import publish, seconds
from benchmarks.speed.pools import mixed_pool, supervision_of

CASES = (
    # samples, learners, shots, classes
    (10_000, 4, 60, 20),
    (100_000, 4, 60, 20),
    (1_000_000, 4, 60, 20),
    (100_000, 24, 60, 20),
    (100_000, 4, 3_000, 1_000),
    (100_000, 4, 20_000, 20),
)


def measure(name: MethodName, data: Dataset) -> list[str]:
    """Seconds for each step in turn, and the most memory held at once beside the raw features."""
    supervision = supervision_of(data)
    labels = supervision.labels.copy()
    labels[-1] = data.truth[-1]
    methods, fits = [], []

    def first_fit() -> None:
        methods.append(build_method(name, Features(list(data.features.values()))))
        methods[0].fit(supervision).distributions()

    def new_label() -> None:
        fits.append(methods[0].fit(replace(supervision, labels=labels)))
        fits[0].distributions()

    steps = (first_fit, new_label, lambda: fits[0].recommend_shots(10))
    tracemalloc.start()
    times = [seconds(step, repeats=1) for step in (*steps, lambda: fits[0].recommend_learners())]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    right = np.mean(fits[0].distributions().argmax(axis=1) == data.truth)
    return [*(f"{taken:.2f}" for taken in times), f"{peak / 1e9:.2f}", f"{right:.3f}"]


def main(cases: Sequence[tuple[int, int, int, int]] = CASES) -> None:
    lines = []
    for case in cases:
        data = mixed_pool(*case)
        sizes = [f"{size:,}" for size in case]
        lines += [[f"`{name}`", *sizes, *measure(name, data)] for name in get_args(MethodName)]
    header = ["Method", "Samples", "Learners", "Shots", "Classes", "First fit, s", "New label, s"]
    header += ["Recommend shots, s", "Recommend learners, s", "Peak GB", "Accuracy"]
    publish("speed-scale", header, sorted(lines, key=lambda line: line[0]))
