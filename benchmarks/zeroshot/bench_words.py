"""Attributes in words, through whole projects: birds from photos, and two text tasks."""

import tempfile
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import ZipFile

import numpy as np
import polars as pl

import anyshot
from anyshot.api.project import Project
from anyshot.sources import read_attributes
from benchmarks.data import DATA
from benchmarks.report import publish
from benchmarks.zeroshot import texts

IMAGE_ENCODER = "google/siglip-base-patch16-224"
TEXT_ENCODERS = (
    "sentence-transformers/all-mpnet-base-v2",
    "sentence-transformers/all-MiniLM-L6-v2",
)
SEEN, SHOTS, DRAWS = (3, 5, 10, 20), 5, 3


def percent(project: Project) -> float:
    return 100 * project.evaluate(among="unseen").per_class


class Birds:
    """CUB's photos by class, and its table under code names."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.photos = folder, {}
        with ZipFile(DATA / "cub-images.zip") as archive:
            archive.extractall(folder / "photos")
            for name in sorted(n for n in archive.namelist() if n.endswith(".jpg")):
                self.photos.setdefault(PurePosixPath(name).parent.name, []).append(name)
        listed = (DATA / "cub-attributes" / "testclasses.txt").read_text(encoding="utf-8").split()
        self.test = [name for name in self.photos if name in listed]
        self.others = [name for name in self.photos if name not in listed]
        self.table = read_attributes(DATA / "cub-attributes")

    def accuracy(self, seen: list[str], *, words: bool, pool: bool) -> float:
        """Among the test classes, whose photos are the pool."""
        codes = {name: f"species {number}" for number, name in enumerate([*self.test, *seen])}
        shots = [(photo, codes[name]) for name in seen for photo in self.photos[name][:SHOTS]]
        tested = [(photo, codes[name]) for name in self.test for photo in self.photos[name]]
        paths = [self.folder / "photos" / photo for photo, _ in tested + shots]
        names = self.table.names if words else [f"a{k}" for k in range(len(self.table.names))]
        rows = [self.table.classes.index(name) for name in codes]
        table = pl.DataFrame(self.table.values[rows], list(names), orient="row")
        project = anyshot.create(
            pl.DataFrame(
                {
                    "id": [f"photo {row}" for row in range(len(paths))],
                    "image": [*map(str, paths)],
                    "label": [None] * len(tested) + [code for _, code in shots],
                },
                schema_overrides={"label": pl.String},
            ),
            tempfile.mkdtemp(dir=self.folder) + "/project",
            truth={f"photo {row}": code for row, (_, code) in enumerate(tested)},
            attributes=table.insert_column(0, pl.Series("class", list(codes.values()))),
            encoder=IMAGE_ENCODER,
            pool=pool,
        )
        return percent(project)


def bird_rows(folder: Path) -> list[list[str]]:
    birds, rows = Birds(folder), []
    orders = [np.random.default_rng(k).permutation(birds.others).tolist() for k in range(DRAWS)]
    for title, words, pool in [
        ("Words, with the pool", True, True),
        ("Words, no pool", True, False),
        ("Codes (`a17`), with the pool", False, True),
    ]:
        row = [title, f"{birds.accuracy([], words=words, pool=pool):.1f}" if words else "no model"]
        for n in SEEN:
            runs = [birds.accuracy(order[:n], words=words, pool=pool) for order in orders]
            row.append(f"{np.mean(runs):.1f} ({min(runs):.0f} to {max(runs):.0f})")
        rows.append(row)
    return rows


def text_row(name: str, folder: Path) -> list[str]:
    samples, table = texts.load(name)

    def accuracy(title: str, codes: dict[str, str], **options: Any) -> str:
        truth = {str(row): codes[name] for row, name in enumerate(samples["truth"])}
        source, place = samples["text"].to_list(), folder / f"{name}-{title}"
        project = anyshot.create(source, place, truth=truth, encoder=TEXT_ENCODERS, **options)
        return f"{percent(project):.1f}"

    named = {name: name for name in table["class"]}
    coded = {name: f"class {number}" for number, name in enumerate(named)}
    return [
        f"{name}: {table.height} classes, {table.width - 1} attributes",
        accuracy("names", named, classes=list(named)),
        accuracy(
            "attributes", coded, attributes=table.with_columns(pl.col("class").replace(coded))
        ),
        accuracy("both", named, attributes=table),
    ]


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        rows = [text_row(name, Path(scratch)) for name in ("banking", "questions")]
        publish("zeroshot-words-texts", ["Task", "Names alone", "Attributes alone", "Both"], rows)
        header = ["Attributes' names", *(f"{n} seen" for n in (0, *SEEN))]
        publish("zeroshot-words-birds", header, bird_rows(Path(scratch)))
