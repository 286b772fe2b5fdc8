"""Pools of any size, mixed from real features."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from anyshot.methods.contracts import Supervision
from anyshot.methods.zeroshot import AttributeSupervision
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.features import chunks, unit
from benchmarks.data import Dataset, by_purity, load
from benchmarks.zeroshot.tasks import Task

PARENTS = 3


def mixed_pool(
    n_samples: int,
    n_learners: int | None = None,
    n_shots: int = 60,
    n_classes: int | None = None,
    seed: int = 0,
    name: str = "cifar-fs",
) -> Dataset:
    """A data set whose every sample is a random mix of three real samples of one class.

    `n_learners` keeps the best learners only. More classes than the data has are made by dealing
    each real class's samples into smaller ones. Shots are spread evenly. Features are float16.
    """
    data = load(name)
    rng = np.random.default_rng(seed)
    n_real = len(data.classes)
    n_classes = n_classes or n_real
    groups = [
        part
        for c in range(n_real)
        for part in np.array_split(np.flatnonzero(data.truth == c), -(-n_classes // n_real))
    ][:n_classes]
    truth = np.arange(n_samples) % n_classes
    sizes = np.array([len(group) for group in groups])
    picks = rng.integers(sizes[truth, None], size=(n_samples, PARENTS))
    parents = np.concatenate(groups)[(sizes.cumsum() - sizes)[truth, None] + picks]
    shares = rng.dirichlet(np.ones(PARENTS), n_samples).astype(np.float32)
    kept = list(data.features) if n_learners is None else best_learners(data, n_learners)
    return replace(
        data,
        features={learner: _mix(data.features[learner], parents, shares) for learner in kept},
        classes=data.classes if n_classes == n_real else [f"class {c}" for c in range(n_classes)],
        labels=np.where(np.arange(n_samples) < n_shots, truth, -1),
        truth=truth,
        name_scores=None,
        attributes=None,
    )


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


def pool_file(folder: Path, n_samples: int, n_learners: int, name: str = "cifar-fs") -> Path:
    """A source whose sample `row` is of the class `row % n_classes`, with a blank image."""
    data = mixed_pool(n_samples, n_learners, name=name)
    features = {f"features/{learner}": array for learner, array in data.features.items()}
    path = folder / f"pool-{n_samples}.npz"
    images = np.zeros((n_samples, 4, 4), dtype=np.uint8)
    np.savez(
        path,
        classes=data.classes,
        labels=data.labels,
        truth=data.truth,
        images=images,
        **features,
    )
    return path


def batch_file(folder: Path, n_learners: int, name: str, n_samples: int = 1_000) -> Path:
    """Other samples for a project of `pool_file`, with no labels."""
    data = mixed_pool(n_samples, n_learners, seed=1, name=name)
    features = {f"features/{learner}": array for learner, array in data.features.items()}
    np.savez(path := folder / "batch.npz", images=np.zeros((n_samples, 4, 4), np.uint8), **features)
    return path


def best_learners(data: Dataset, n: int) -> list[str]:
    names = list(data.features)
    return [names[k] for k in by_purity(map(unit, data.features.values()), data.truth)[:n]]


def joined(data: Dataset, learners: Sequence[str]) -> FloatArray:
    """The learners' unit vectors side by side, as one would hand them to a peer."""
    return unit(np.hstack([unit(data.features[name].astype(np.float32)) for name in learners]))


def supervision_of(data: Dataset) -> Supervision:
    return Supervision(data.labels, len(data.classes), np.ones(len(data.features)))


def _mix(real: FloatArray, parents: IntArray, shares: FloatArray) -> FloatArray:
    mixed = np.empty((len(parents), real.shape[1]), dtype=np.float16)
    for chunk in chunks(len(parents), PARENTS * real.shape[1]):
        mixed[chunk] = np.einsum("ip,ipd->id", shares[chunk], real[parents[chunk]])
    return mixed
