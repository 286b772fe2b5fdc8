"""The attribute model's fit beside ESZSL's, and how soon a steer is answered."""

from dataclasses import replace

import numpy as np

from anyshot.methods.zeroshot import AttributeModel, AttributeSupervision
from benchmarks.report import publish, seconds
from benchmarks.zeroshot.eszsl import eszsl
from benchmarks.zeroshot.tasks import Task


def hybrids(task: Task, n_classes: int = 1_000, size: int = 30) -> Task:
    """Classes that are each the mean of two real ones, in their samples and their attributes."""
    rng = np.random.default_rng(0)
    members = [np.flatnonzero(task.truth == label) for label in range(len(task.supervision.table))]
    pairs = rng.permutation(np.argwhere(np.tri(len(members), k=-1)))[:n_classes]
    parents = np.vstack([np.c_[*(rng.choice(members[k], size) for k in pair)] for pair in pairs])
    truth = np.repeat(np.arange(n_classes), size)
    labelled = (truth >= n_classes // 5) & (np.arange(len(truth)) % size < 0.8 * size)
    supervision = AttributeSupervision(
        np.where(labelled, truth, -1), task.supervision.table[pairs].mean(axis=1)
    )
    return Task([array[parents].mean(axis=1) for array in task.features], supervision, truth)


def measure(task: Task, repeats: int) -> list[str]:
    features, supervision = task.joined(use_pool=True), task.supervision
    steered = replace(
        supervision, weights=np.where(np.arange(supervision.table.shape[1]) % 5, 1, 0.5)
    )
    inductive, model = AttributeModel(features, use_pool=False), AttributeModel(features)

    def steer() -> None:
        fit = model.fit(steered)
        fit.log_probabilities()
        fit.diagnosis.bars(over=True)

    peer, alone, pooled, *others = (
        seconds(work, repeats)
        for work in (
            lambda: eszsl(features.matrix, supervision),
            lambda: inductive.fit(supervision, out_of_fold=False),
            lambda: model.fit(supervision, out_of_fold=False),
            steer,
            lambda: model.verdict(supervision, steered),
        )
    )
    fits = (f"{taken:.2f} ({peer / taken:.1f} times as fast)" for taken in (alone, pooled))
    return [f"{peer:.2f}", *fits, *(f"{taken:.2f}" for taken in others)]


def main() -> None:
    cub = Task.load("cub")
    columns = [measure(Task.load("awa"), 5), measure(cub, 3), measure(hybrids(cub), 1)]
    works = [
        "ESZSL, tuned on the same held-out classes",
        "`auto` fit, no pool",
        "`auto` fit, with the pool step",
        "A steer: refit, every prediction and the diagnosis",
        "Its verdict",
    ]
    header = ["Seconds", "awa", "cub", "1,000 classes, 30,000 samples"]
    publish("speed-zeroshot", header, zip(works, *columns, strict=True))
