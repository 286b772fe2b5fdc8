"""Unfamiliar samples and drift: false alarms on usual batches, and what a new class sets off.

A project holds a task's pool without one class. Batches are drawn from the task's new samples.
"""

from collections.abc import Iterator, Sequence
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import anyshot
from anyshot.numerics.arrays import IntArray
from benchmarks.data import DATA
from benchmarks.deploy.projects import SHOTS, answers
from benchmarks.field.tasks import opened
from benchmarks.report import publish

BATCHES = 200
FIELD = [("questions", None), ("emotions", None), ("german", None), ("tiles", None)]
FIELD += [("questions", ["tfidf"])]
FEATURE_FILES = ("cifar-fs", "eurosat", "banking77")

Predicted = tuple[anyshot.Classifier, pl.DataFrame, pl.DataFrame]
"""A classifier, and its tables for new samples of its classes and for those of another."""


def field_task(name: str, encoders: Sequence[str] | None) -> Predicted:
    """The class that is left out is the cracks, or else the first."""
    with opened(name) as task:
        other = task.truth == (task.classes.index("crack") if name == "tiles" else 0)
        pool = task.pool[~other[task.pool]]
        table = task.table(pool)
        # The reader's question names every class, as it would if one had not turned up yet.
        project = anyshot.create(table, task.folder / "p", classes=task.classes, encoder=encoders)
        project.label(answers(task, pool, SHOTS))
        predicted = project.predict(task.table(task.new))
        return project.classifier(), *(predicted.filter(f[task.new]) for f in (~other, other))


def feature_file(name: str) -> Predicted:
    """Half of the samples are the pool. A tenth of the classes are left out of it."""
    with np.load(DATA / f"{name}.npz") as file, TemporaryDirectory() as folder:
        truth, classes = file["truth"], file["classes"]
        features = {key: file[key] for key in file.files if key.startswith("features/")}
        other = truth % 10 == 0
        pool, new = np.array_split(np.random.default_rng(0).permutation(len(truth)), 2)
        pool = pool[~other[pool]]
        project = anyshot.create({key: x[pool] for key, x in features.items()}, f"{folder}/p")
        project.label({str(n): str(classes[truth[row]]) for n, row in enumerate(pool[:200])})
        predicted = project.predict({key: x[new] for key, x in features.items()})
        return project.classifier(), *(predicted.filter(f[new]) for f in (~other, other))


def draws(table: pl.DataFrame, n: int) -> Iterator[IntArray]:
    rng = np.random.default_rng(0)
    return (rng.permutation(len(table))[:n] for _ in range(BATCHES))


def figures(classifier: anyshot.Classifier, usual: pl.DataFrame, other: pl.DataFrame) -> list[str]:
    def alarms(n_usual: int, n_other: int) -> float:
        pairs = zip(draws(usual, n_usual), draws(other, n_other), strict=True)
        batches = (pl.concat([usual[some], other[others]]) for some, others in pairs)
        return float(np.mean([classifier.drift(batch).drifted for batch in batches]))

    marked = [table["unfamiliar"].mean() for table in (usual, other)]
    shares = [marked[0], alarms(20, 0), alarms(200, 0), marked[1], alarms(0, 20), alarms(80, 20)]
    return [f"{share:.1%}" for share in shares]


def main() -> None:
    rows = [[f"`{name}`", *figures(*feature_file(name))] for name in FEATURE_FILES]
    for name, encoders in FIELD:
        title = f"`{name}`" + (", `tfidf` alone" if encoders else "")
        rows.append([title, *figures(*field_task(name, encoders))])
    usual = ["Usual samples marked", "False alarms, batches of 20", "of 200"]
    other = ["New class marked", "Alarms, 20 of it", "20 among 100"]
    publish("deploy-drift", ["Data", *usual, *other], rows)
