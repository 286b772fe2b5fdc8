"""The feature files that benchmarks run on."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.nearest import nearest

DATA = Path(os.environ.get("ANYSHOT_DATA", Path(__file__).parents[2] / "shared" / "data"))
FEW_SHOT_SETS = ("cifar-fs", "mnist", "eurosat", "banking77")


@dataclass(frozen=True)
class Dataset:
    name: str
    features: dict[str, FloatArray]
    classes: list[str]
    labels: IntArray
    truth: IntArray
    name_scores: FloatArray | None
    attributes: FloatArray | None


def load(name: str, folder: Path = DATA) -> Dataset:
    with np.load(folder / f"{name}.npz") as file:
        return Dataset(
            name=name,
            features={
                key.removeprefix("features/"): file[key].astype(np.float32)
                for key in file.files
                if key.startswith("features/")
            },
            classes=file["classes"].tolist(),
            labels=file["labels"].astype(int),
            truth=file["truth"].astype(int),
            name_scores=file.get("name_scores"),
            attributes=file.get("attributes"),
        )


def by_purity(learners: Iterable[FloatArray], truth: IntArray) -> IntArray:
    """The learners by how often their ten nearest neighbours truly share a class, best first."""
    own = np.arange(len(truth))
    neighbours = (nearest(vectors, vectors, 10, skip=own)[0] for vectors in learners)
    return np.argsort([np.mean(truth[rows] == truth[:, None]) for rows in neighbours])[::-1]
