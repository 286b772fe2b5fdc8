"""The field tasks as a user would bring them: a table with no answers in it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from zipfile import ZipFile

import numpy as np
import polars as pl

import anyshot
from anyshot.numerics.arrays import IntArray
from benchmarks.data import DATA

TEXT_TASKS = ("reviews", "stars", "news", "wishes", "questions", "emotions", "spam", "german")
IMAGE_TASKS = ("solar", "waste", "tiles")
TASKS = (*TEXT_TASKS, *IMAGE_TASKS)
DRAWN = 0.9


@dataclass(frozen=True)
class Task:
    name: str
    samples: pl.DataFrame
    """`id`, and `text` or `image`. A sample's id is its row."""
    classes: list[str]
    truth: IntArray
    """It answers suggestions and scores predictions, and is never in a table."""
    pool: IntArray
    new: IntArray
    folder: Path

    def draw(self, seed: int) -> IntArray:
        shuffled = np.random.default_rng(seed).permutation(self.pool)
        return np.sort(shuffled[: int(DRAWN * len(shuffled))])

    def table(self, rows: IntArray) -> Path:
        path = Path(mkdtemp(dir=self.folder), "samples.csv")
        self.samples[rows].write_csv(path)
        return path

    def project(self, rows: IntArray, encoders: Sequence[str] | None = None) -> anyshot.Project:
        """With the class names and no label."""
        table = self.table(rows)
        return anyshot.create(
            table, table.with_suffix(".anyshot"), classes=self.classes, encoder=encoders
        )

    def answers(self, ids: Sequence[str]) -> dict[str, str]:
        return {sample: self.classes[self.truth[int(sample)]] for sample in ids}


@contextmanager
def opened(name: str) -> Iterator[Task]:
    """The task, with its images and projects in a folder that is removed afterwards."""
    table = pl.read_csv(DATA / "field" / f"{name}.csv")
    classes, truth = np.unique(table["truth"].to_list(), return_inverse=True)
    pool, new = (np.flatnonzero(table["split"] == split) for split in ("pool", "new"))
    samples = table.drop("split", "truth").with_columns(id=pl.int_range(pl.len()))
    with TemporaryDirectory() as folder:
        if name in IMAGE_TASKS:
            with ZipFile(DATA / "field" / f"{name}.zip") as archive:
                archive.extractall(folder)
            samples = samples.with_columns(image=f"{folder}/" + pl.col("image"))
        yield Task(name, samples, classes.tolist(), truth, pool, new, Path(folder))
