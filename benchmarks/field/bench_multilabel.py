"""Several labels a sample by the field protocol, beside one logistic regression a class."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import numpy as np
import polars as pl
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

import anyshot
from anyshot.encoders import encode, pin
from anyshot.numerics.arrays import BoolArray, FloatArray
from anyshot.numerics.features import unit
from anyshot.sources import read_source
from benchmarks.data import DATA
from benchmarks.field.probe import IMAGE_ENCODERS, MPNET
from benchmarks.field.protocol import BUDGETS, SURE, batch_size
from benchmarks.field.tasks import Task
from benchmarks.report import publish

MOSAICS = {"pool": 320, "new": 160}
TILE = 64
WORTH_SHOWING = 0.1
"""Calibration is measured above this probability. The many clear noes would hide any fault."""
Run = Iterator[tuple[BoolArray, FloatArray]]
"""At each of the `BUDGETS`, the new rows' predicted classes and their probabilities."""


@dataclass(frozen=True)
class SetTask:
    """A `Task` whose `truth` is (n_samples, n_classes)."""

    task: Task
    descriptions: Mapping[str, str]
    encoders: Sequence[str] | None
    probe_encoder: str


def bank_intents(folder: Path) -> SetTask:
    table = pl.read_csv(DATA / "field" / "bank-intents.csv")
    descriptions = dict(pl.read_csv(DATA / "field" / "bank-intents-classes.csv").iter_rows())
    sets = table["truth"].fill_null("").str.split("|")
    truth = np.column_stack([sets.list.contains(name) for name in descriptions])
    pool, new = (np.flatnonzero(table["split"] == split) for split in ("pool", "new"))
    samples = table.select("text", id=pl.int_range(pl.len()))
    task = Task("bank-intents", samples, list(descriptions), truth, pool, new, folder)
    return SetTask(task, descriptions, None, MPNET)


def mosaics(folder: Path) -> SetTask:
    """A made-up task: four EuroSAT tiles of one to four classes. No tile is in both splits."""
    random, truth = np.random.default_rng(0), []
    with ZipFile(DATA / "eurosat-images.zip") as archive:
        files = sorted(name for name in archive.namelist() if name.endswith(".jpg"))
        classes = sorted({Path(name).parent.name for name in files})
        own = [[name for name in files if Path(name).parent.name == c] for c in classes]
        for split, count in MOSAICS.items():
            tiles = [each[:100] if split == "pool" else each[100:] for each in own]
            for _ in range(count):
                present = random.choice(len(classes), random.integers(1, 5), replace=False)
                mosaic = Image.new("RGB", (2 * TILE, 2 * TILE))
                for place, c in enumerate(random.permutation(np.resize(present, 4))):
                    tile = Image.open(archive.open(random.choice(tiles[c])))
                    mosaic.paste(tile, (place % 2 * TILE, place // 2 * TILE))
                mosaic.save(folder / f"{len(truth)}.png")
                truth.append(np.isin(np.arange(len(classes)), present))
    rows = np.arange(len(truth))
    samples = pl.DataFrame({"id": rows, "image": [f"{folder}/{row}.png" for row in rows]})
    pool, new = np.split(rows, [MOSAICS["pool"]])
    task = Task("mosaics (made up)", samples, classes, np.array(truth), pool, new, folder)
    return SetTask(task, {}, IMAGE_ENCODERS[:1], IMAGE_ENCODERS[0])


def anyshot_run(given: SetTask, seed: int) -> Run:
    task, n_labels = given.task, 0
    table, new = task.table(task.draw(seed)), task.table(task.new)
    project = anyshot.create(
        table,
        table.with_suffix(".anyshot"),
        multilabel=True,
        classes=given.descriptions or task.classes,
        encoder=given.encoders,
    )
    names = np.array(task.classes)
    for budget in BUDGETS:
        while n_labels < budget:
            asked = project.suggest(batch_size(n_labels))["id"]
            project.label({sample: names[task.truth[int(sample)]].tolist() for sample in asked})
            n_labels += len(asked)
        if not any(summary.taught_by for summary in project.info().classes):
            yield _nothing(task)
            continue
        found = project.predict(new, probabilities=True)
        chosen = np.column_stack([found["label"].list.contains(name) for name in task.classes])
        yield chosen, found.select(f"p_{name}" for name in task.classes).to_numpy()


def probe_run(given: SetTask, seed: int, features: FloatArray) -> Run:
    """Balanced logistic regression (C = 10) for each class, on random labels."""
    task = given.task
    rows = np.random.default_rng(seed).permutation(task.draw(seed))
    vectors = unit(features - features[rows].mean(axis=0))
    for budget in BUDGETS:
        shots, (_, chances) = rows[:budget], _nothing(task)
        for c, answers in enumerate(task.truth[shots].T):
            if len(set(answers)) == 2:
                probe = LogisticRegression(C=10, class_weight="balanced").fit(
                    vectors[shots], answers
                )
                chances[:, c] = probe.predict_proba(vectors[task.new])[:, 1]
        yield chances > 0.5, chances


def _nothing(task: Task) -> tuple[BoolArray, FloatArray]:
    return np.zeros_like(task.truth[task.new], dtype=bool), np.zeros(task.truth[task.new].shape)


def _figures(chosen: BoolArray, chances: FloatArray, truth: BoolArray) -> list[float]:
    shown, sure = chances > WORTH_SHOWING, chances >= SURE
    gaps = np.bincount((chances[shown] * 10).astype(int).clip(0, 9), (chances - truth)[shown])
    return [
        *(f1_score(truth, chosen, average=how, zero_division=0) for how in ("micro", "macro")),
        np.abs(gaps).sum() / max(shown.sum(), 1),
        (sure & ~truth).sum() / max(sure.sum(), 1),
    ]


def lines(given: SetTask, draws: int) -> Iterator[tuple[list[str], FloatArray]]:
    """Each way's name, and its (4, n_budgets) figures as means over the draws."""
    task, named = given.task, replace(given, descriptions={})
    source = read_source(task.table(np.arange(len(task.truth))))
    encoded = encode(source, pin(given.probe_encoder, source.kind), folder=None)
    features = next(iter(encoded.features.values())).astype(np.float32)
    ways = {"Anyshot": [anyshot_run(named, seed) for seed in range(draws)]}
    if given.descriptions:
        ways["Anyshot, with descriptions"] = [anyshot_run(given, seed) for seed in range(draws)]
    ways["Logistic regressions"] = [probe_run(given, seed, features) for seed in range(draws)]
    for way, runs in ways.items():
        figures = [[_figures(*step, task.truth[task.new]) for step in run] for run in runs]
        yield [task.name, way], 100 * np.mean(figures, axis=0).T


def main(draws: int = 3) -> None:
    with TemporaryDirectory() as folder:
        found = [
            line for make in (bank_intents, mosaics) for line in lines(make(Path(folder)), draws)
        ]
    header = ["Task", "Method", *(f"{budget} labels" for budget in BUDGETS)]
    for name, (first, second) in {"multilabel": (0, 1), "multilabel-calibration": (2, 3)}.items():
        rows = [
            [
                *names,
                *(f"{a:.1f} / {b:.1f}" for a, b in zip(each[first], each[second], strict=True)),
            ]
            for names, each in found
        ]
        publish(name, header, rows)
