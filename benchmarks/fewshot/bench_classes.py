"""Thousands of classes: `auto` beside `paper`, and beside itself with two shortcuts."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from copy import deepcopy
from typing import Any
from unittest.mock import patch

import numpy as np

from anyshot.methods.contracts import UNLABELLED, Method, Supervision
from anyshot.methods.fewshot import Features, build_method
from anyshot.methods.fewshot.auto import gaussian_process
from anyshot.methods.fewshot.auto import method as auto
from anyshot.methods.fewshot.auto.training_set import class_by_class
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.features import at_most
from benchmarks.fewshot.protocol import calibration_error
from benchmarks.report import publish
from benchmarks.speed.pools import hybrids, mixed_pool
from benchmarks.zeroshot.tasks import Task

TESTED = 3_000


def every_near_duplicate_dropped() -> Any:
    return patch.object(
        auto, "repeated_shots", lambda _, shots, __, first, ___: first != np.arange(len(shots))
    )


def shots_as_centres() -> Any:
    return patch.multiple(
        gaussian_process,
        CENTRES=(1_536, 1_536),
        EXACT_RATIO=1,
        suits=lambda _: True,
        cluster_means=lambda shots, labels, _, n, seed: shots[class_by_class(labels, seed)[:n]],
    )


def cases() -> Iterator[tuple[str, Sequence[FloatArray], IntArray, int]]:
    """Each one's name, features, true classes and shots a class."""
    for name, n_classes in (("cifar-fs", 1_000), ("cub", 5_000)):
        data = mixed_pool(20_000, 4, n_classes=n_classes, name=name)
        yield f"{name}, dealt", list(data.features.values()), data.truth, 3
    cub = Task.load("cub")
    for n_classes, shots in ((1_000, 3), (1_000, 10), (5_000, 3)):
        task = hybrids(cub, n_classes, 20_000 // n_classes)
        yield "cub, crossed", task.features, task.truth, shots


def compare(name: str, arrays: Sequence[FloatArray], truth: IntArray, shots: int) -> list[object]:
    features, n_classes = Features(arrays), int(truth.max()) + 1
    labels = np.full(len(truth), UNLABELLED)
    for number in range(n_classes):
        labels[np.flatnonzero(truth == number)[:shots]] = number
    supervision = Supervision(labels, n_classes, np.ones(len(arrays)))
    rows = at_most(supervision.pool, TESTED, seed=0)

    def predict(method: Method, *shortcuts: Any) -> FloatArray:
        with ExitStack() as stack:
            for shortcut in shortcuts:
                stack.enter_context(shortcut())
            return method.fit(supervision).distributions(rows)

    # A deep copy has none of the fits that the method keeps.
    ours, both = build_method("auto", features), (every_near_duplicate_dropped, shots_as_centres)
    results = [predict(build_method("paper", features))]
    results += [predict(deepcopy(ours), *each) for each in ((), both[:1], both[1:], both)]
    wrong = (f"{100 * np.mean(each.argmax(axis=1) != truth[rows]):.1f}" for each in results)
    error = calibration_error(results[1], truth[rows])
    return [name, f"{n_classes:,}", shots, *wrong, f"{error:.3f}"]


def main() -> None:
    header = ["Set", "Classes", "Shots a class", "paper", "auto", "Near-duplicates dropped"]
    header += ["1,536 shots as centres", "Both shortcuts", "auto's calibration error"]
    publish("fewshot-many-classes", header, [compare(*case) for case in cases()])
