"""The attribute model's fit beside ESZSL's, and how soon a steer is answered."""

from dataclasses import replace

import numpy as np

from anyshot.methods.zeroshot import AttributeModel
from benchmarks.report import publish, seconds
from benchmarks.speed.pools import hybrids
from benchmarks.zeroshot.eszsl import eszsl
from benchmarks.zeroshot.tasks import Task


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
