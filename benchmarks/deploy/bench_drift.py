"""Unfamiliar samples and drift: false alarms on usual batches, and what an untaught class sets off.

Some classes of each task are left out in turn: set aside as junk, or only given no shot. The field
tasks have the default encoders and their cascade, but no reader, whose question names every class.
"""

import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl

import anyshot
from anyshot.numerics.arrays import IntArray
from anyshot.sources import read_source
from benchmarks.data import DATA
from benchmarks.deploy.projects import SHOTS, answers
from benchmarks.field.tasks import IMAGE_TASKS, opened
from benchmarks.report import publish

BATCHES = 200
FIELD = ("tiles", "news", "questions")
TEXT_ENCODERS = (
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/all-mpnet-base-v2",
    "sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
    "tfidf",
)
FEATURE_FILES = ("cifar-fs", "eurosat", "banking77")
TFIDF = ("questions", "news", "spam", "reviews")
MOST_CLASSES, FEWEST_NEW = 4, 12
SURE = 0.8


@dataclass(frozen=True)
class Split:
    project: anyshot.Project
    truth: pl.Series
    new: Any
    new_truth: pl.Series


@dataclass(frozen=True)
class Trial:
    """New samples, as a classifier sees them that was not taught the class `name`."""

    name: str
    in_pool: bool
    classifier: anyshot.Classifier
    table: pl.DataFrame
    """`predict`'s, with whether each sample is `untaught` and whether it is marked `in_full`."""

    def figures(self) -> list[float]:
        usual, other = self.table.filter(untaught=False), self.table.filter(untaught=True)
        passing = (other["probability"] >= SURE) & ~other["unfamiliar"]
        marked = [usual["unfamiliar"], other["unfamiliar"], other["in_full"], passing]
        return [
            *(each.mean() for each in marked),
            *false_alarms(self.classifier, self.table if self.in_pool else usual),
            alarms(self.classifier, (other, 20)),
            alarms(self.classifier, (usual, 160), (other, 40)),
        ]


@contextmanager
def field_task(name: str) -> Iterator[Split]:
    with opened(name) as task:
        table, names = task.table(rows := task.draw(0)), pl.Series(task.classes)
        encoders = None if name in IMAGE_TASKS else TEXT_ENCODERS
        project = anyshot.create(table, table.with_suffix(".anyshot"), encoder=encoders)
        new = read_source(task.table(task.new))
        yield Split(project, names[task.truth[rows]], new, names[task.truth[task.new]])


@contextmanager
def feature_file(name: str) -> Iterator[Split]:
    with np.load(DATA / f"{name}.npz") as file:
        truth = pl.Series(file["classes"][file["truth"]])
        features = {key: file[key] for key in file.files if key.startswith("features/")}
    halves = np.array_split(np.random.default_rng(0).permutation(len(truth)), 2)
    pool, new = ({key: x[rows] for key, x in features.items()} for rows in halves)
    with TemporaryDirectory() as folder:
        yield Split(anyshot.create(pool, f"{folder}/p"), truth[halves[0]], new, truth[halves[1]])


def trials(task: str) -> Iterator[Trial]:
    with (field_task if task in FIELD else feature_file)(task) as split:
        project, truth = split.project, split.truth
        ids, counts = project.predictions()["id"], split.new_truth.value_counts().sort(pl.first())
        classes = [name for name, n in counts.rows() if FEWEST_NEW <= n < len(split.new_truth) / 2]
        for name in classes[:MOST_CLASSES]:
            shots = np.random.default_rng(0).permutation(np.flatnonzero(truth != name))
            shots = shots[: max(SHOTS, 5 * truth.n_unique())]
            project.label(dict(zip(ids[shots], truth[shots], strict=True)))
            for in_pool in (True, False):
                if not in_pool:
                    project.set_aside(ids.filter(truth == name).to_list())
                classifier = project.classifier()
                table = full = classifier.predict(split.new)
                if classifier.cascade:
                    full = classifier.predict(split.new, full=True)
                table = table.with_columns(
                    untaught=split.new_truth == name, in_full=full["unfamiliar"]
                )
                yield Trial(name, in_pool, classifier, table)
            project.undo()
            project.undo()


def draws(table: pl.DataFrame, n: int) -> Iterator[IntArray]:
    rng = np.random.default_rng(0)
    return (np.resize(rng.permutation(len(table)), n) for _ in range(BATCHES))


def alarms(classifier: anyshot.Classifier, *parts: tuple[pl.DataFrame, int]) -> float:
    """The share of batches that have drifted, of so many rows of each table."""
    tables = [table.select("familiarity", "unfamiliar") for table, _ in parts]
    drawn = zip(*(draws(*part) for part in parts), strict=True)
    batches = (pl.concat(t[rows] for t, rows in zip(tables, each, strict=True)) for each in drawn)
    return float(np.mean([classifier.drift(batch).drifted for batch in batches]))


def false_alarms(classifier: anyshot.Classifier, usual: pl.DataFrame) -> list[float]:
    return [alarms(classifier, (usual, 20)), alarms(classifier, (usual, 200))]


def tfidf_alone(name: str) -> list[float]:
    """False alarms on the task's new texts, and the share marked of texts in another language."""
    with opened(name) as task, opened("german") as foreign:
        project = task.project(task.pool, ["tfidf"])
        project.label(answers(task, task.pool, SHOTS))
        classifier = project.classifier()
        usual, other = (classifier.predict(each.table(each.new)) for each in (task, foreign))
    marked = [table["unfamiliar"].mean() for table in (usual, other)]
    return [*marked, *false_alarms(classifier, usual)]


def percents(shares: Sequence[float]) -> list[str]:
    return [f"{share:.1%}" for share in shares]


def main(names: Sequence[str] = (*FIELD, *FEATURE_FILES)) -> None:
    warnings.simplefilter("ignore", anyshot.AnyshotWarning)
    tables: dict[bool, list[list[str]]] = {False: [], True: []}
    for name in names:
        found = {(trial.in_pool, trial.name): trial.figures() for trial in trials(name)}
        for in_pool, rows in tables.items():
            own = [figures for key, figures in found.items() if key[0] == in_pool]
            rows.append([f"`{name}`", *percents(np.mean(own, axis=0))])
            if cracks := found.get((in_pool, "crack")):
                rows.append([f"`{name}`, cracks", *percents(cracks)])
    marked = ["Taught classes marked", "Untaught class marked", "With `--full`"]
    usual = ["False alarms, batches of 20", "of 200"]
    found_out = ["Alarms, 20 of the class", "40 among 200"]
    header = ["Data", *marked, f"Unmarked, at {SURE} or more", *usual, *found_out]
    publish("deploy-drift", header, tables[False])
    publish("deploy-drift-in-pool", header, tables[True])
    header = ["Task", "Usual texts marked", "German texts marked", *usual]
    publish("deploy-drift-tfidf", header, [[f"`{n}`", *percents(tfidf_alone(n))] for n in TFIDF])


if __name__ == "__main__":
    main(sys.argv[1:] or (*FIELD, *FEATURE_FILES))
