"""How time and memory grow with samples, classes and shots."""

import tracemalloc
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from anyshot.methods.contracts import Fit, MethodName, Supervision
from anyshot.methods.fewshot import Features, build_method
from anyshot.methods.fewshot.auto import AutoFit
from anyshot.methods.fewshot.diagnostics.suspects import suspect_shots
from anyshot.numerics.arrays import IntArray
from anyshot.numerics.features import chunks
from benchmarks.data import Dataset
from benchmarks.report import publish, seconds
from benchmarks.speed.pools import mixed_pool, supervision_of

ON_SCREEN = 50
SELECTED = 200
STEPS = ("First fit", "Label", "Suggest", "Predict all", "Weight", "Raise", "Learners", "Suspects")


@dataclass(frozen=True)
class Case:
    samples: int
    learners: int = 4
    shots: int = 60
    classes: int = 20
    name: str = "cifar-fs"
    half_identical: bool = False

    def pool(self) -> Dataset:
        data = mixed_pool(self.samples, self.learners, self.shots, self.classes, name=self.name)
        if self.half_identical:
            for array in (*data.features.values(), data.truth):
                array[self.samples // 2 :] = array[-1]
        return data


CASES = (
    Case(10_000),
    Case(100_000),
    Case(100_000, half_identical=True),
    Case(1_000_000),
    Case(100_000, learners=24),
    Case(100_000, shots=20_000),
    Case(100_000, shots=3_000, classes=1_000),
    Case(20_000, shots=15_000, classes=5_000, name="cub"),
)


def predicted(fit: Fit) -> IntArray:
    """The pool's classes, a part at a time as in a project."""
    pool, n_classes = fit.supervision.pool, fit.supervision.n_classes
    parts = chunks(len(pool), max(50, n_classes))
    return np.concatenate([fit.distributions(pool[part]).argmax(axis=1) for part in parts])


def measure(name: MethodName, data: Dataset) -> list[str]:
    """Seconds for each of `STEPS`, and the most memory held at once beside the raw features."""
    first = supervision_of(data)
    labels, weights, new = first.labels.copy(), first.weights.copy(), first.pool[0]
    labels[new], weights[1] = data.truth[new], 2
    labelled = replace(first, labels=labels)
    methods, fits = [], []

    def first_fit() -> None:
        methods.append(build_method(name, Features(list(data.features.values()))))
        predicted(methods[0].fit(first))

    def edit(supervision: Supervision) -> None:
        fits.append(methods[0].fit(supervision))
        fits[-1].distributions(supervision.pool[:ON_SCREEN])

    steps = [
        first_fit,
        lambda: edit(labelled),
        lambda: fits[-1].recommend_shots(10),
        lambda: predicted(fits[-1]),
        lambda: edit(replace(labelled, weights=weights)),
        lambda: fits[-1].adjust_weight(0, disputed(fits[-1], 0), increase=True),
        lambda: fits[-1].recommend_learners(),
    ]
    tracemalloc.start()
    times = [f"{seconds(step, repeats=1):.2f}" for step in steps]
    # Whatever the method, `auto` is what finds suspects.
    last = fits[-1]
    judging = f"{seconds(lambda: suspect_shots(last), 1):.2f}" if isinstance(last, AutoFit) else ""
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [*times, judging, f"{peak / 1e9:.2f}"]


def disputed(fit: Fit, learner: int) -> IntArray:
    """Of a few samples, those that one learner puts in another class than the ensemble does."""
    rows = fit.supervision.pool[:SELECTED]
    own, joint = fit.learner_distributions(learner, rows), fit.distributions(rows)
    differ = own.argmax(axis=1) != joint.argmax(axis=1)
    return rows[differ] if differ.any() else rows


def main(cases: Sequence[Case] = CASES) -> None:
    # The first fits import parts of SciPy.
    for name in get_args(MethodName):
        measure(name, Case(1_000, half_identical=True).pool())
    lines = []
    for case in cases:
        data = case.pool()
        sizes = [f"{case.samples:,}" + ", half identical" * case.half_identical]
        sizes += [f"{size:,}" for size in (len(data.features), case.shots, case.classes)]
        lines += [[f"`{name}`", *sizes, *measure(name, data)] for name in get_args(MethodName)]
    header = ["Method", "Samples", "Learners", "Shots", "Classes", *STEPS, "Peak GB"]
    publish("speed-scale", header, sorted(lines, key=lambda line: line[0]))
