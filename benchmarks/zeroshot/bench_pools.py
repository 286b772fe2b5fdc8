"""The pool step on pools that are far from even, and everything on few classes."""

from collections.abc import Callable

import numpy as np

from anyshot.numerics.arrays import FloatArray
from benchmarks.report import publish
from benchmarks.zeroshot import tasks
from benchmarks.zeroshot.eszsl import eszsl
from benchmarks.zeroshot.tasks import SETS, Task

Rng = np.random.Generator


def resized(task: Task, rng: Rng, sizes: Callable[[int, float], FloatArray]) -> Task:
    """A pool of the unseen classes, dealt `sizes(number of classes, usual size)` at random."""
    classes = rng.permutation(np.flatnonzero(task.supervision.unseen))
    members = [rng.permutation(np.flatnonzero(task.truth == label)) for label in classes]
    counts = sizes(len(classes), np.median([*map(len, members)])).round().astype(int)
    return task.with_pool(np.concatenate([m[:n] for m, n in zip(members, counts, strict=True)]))


def twenty_classes(task: Task, rng: Rng) -> Task:
    seen, unseen = np.flatnonzero(task.supervision.seen), np.flatnonzero(task.supervision.unseen)
    classes = np.concatenate([rng.permutation(seen)[:15], rng.permutation(unseen)[:5]])
    return task.with_classes(classes).unseen_pool()


def skewed(task: Task, rng: Rng) -> Task:
    return resized(task, rng, lambda n, usual: np.geomspace(usual, usual / 10, n))


CASES: dict[str, tuple[int, Callable[[Task, Rng], Task]]] = {
    "class sizes 10:1": (4, skewed),
    "a third of the classes absent": (
        4,
        lambda task, rng: resized(task, rng, lambda n, usual: usual * (np.arange(n) >= n // 3)),
    ),
    "one class 20 times each other": (
        4,
        lambda task, rng: resized(task, rng, lambda n, usual: usual / np.r_[1, np.full(n - 1, 20)]),
    ),
    "5 samples a class": (4, lambda task, rng: resized(task, rng, lambda n, _: np.full(n, 5))),
    "20 classes in all": (12, twenty_classes),
    "20 classes, sizes 10:1": (12, lambda task, rng: skewed(twenty_classes(task, rng), rng)),
}


def measure(task: Task) -> list[float]:
    x = task.joined(use_pool=False).matrix
    scores = [
        x @ eszsl(x, task.supervision),
        *(task.scores(task.fit(use_pool=p)) for p in (False, True)),
    ]
    return [*map(task.among_unseen, scores)]


def weak_pools(draws: int = 6) -> list[list[object]]:
    """Small tasks on AwA, whose features hardly tell the classes apart."""
    awa, rows = Task.load("awa"), []
    for number, (title, case) in enumerate(tasks.CASES.items()):
        drawn = (awa.drawn(np.random.default_rng([k, number, 1]), case) for k in range(draws))
        runs = np.array(
            [[t.among_all(t.scores(t.fit(use_pool=p))) for p in (False, True)] for t in drawn]
        )
        alone, pooled = (" / ".join(f"{v:.1f}" for v in means) for means in runs.mean(axis=0))
        rows.append(
            [title, alone, pooled, f"{np.sum(runs[:, 1, 0] < runs[:, 0, 0] / 2)} of {draws}"]
        )
    return rows


def main() -> None:
    header = ["Case", "No pool", "With the pool", "Draws in which the pool halved seen accuracy"]
    publish("zeroshot-weak-pools", header, weak_pools())
    rows = []
    for name in SETS:
        task = Task.load(name)
        for case, (draws, cut) in CASES.items():
            runs = np.array([measure(cut(task, np.random.default_rng(k))) for k in range(draws)])
            worse = f"{np.sum(runs[:, 2] < runs[:, 1])} of {draws}"
            rows.append([name, case, *(f"{mean:.1f}" for mean in runs.mean(axis=0)), worse])
    header = ["Set", "Case", "ESZSL", "auto, no pool", "auto, pool", "Draws that the pool hurt"]
    publish("zeroshot-pools", header, rows)
