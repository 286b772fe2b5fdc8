"""The learners' features as both methods use them: centred, of unit length, side by side."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Self

import numpy as np

from anyshot.errors import AnyshotError
from anyshot.numerics.arrays import Arrays, FloatArray, IntArray, Memo, no_memo
from anyshot.numerics.measurements import Angles, are_measurements

CHUNK_VALUES = 1 << 22
"""How many values a step of chunked work holds: 16 MB of float32."""
MAX_WIDTH = 512
MIN_WIDTH = 64
NARROW, MOST_ROTATED = 128, 1_024
"""A learner between these widths is turned to its principal axes even if it keeps them all."""
MAX_VALUES = 750_000_000
"""Learners are narrowed, as far as `MIN_WIDTH`, to keep the joined matrix within 3 GB."""
MEAN_ROWS = 50_000
PCA_ROWS = 4_096


def chunks(n_rows: int, width: int) -> Iterator[slice]:
    """Consecutive slices over `n_rows`, each of about `CHUNK_VALUES` when a row has `width`."""
    step = max(1, CHUNK_VALUES // max(1, width))
    return (slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step))


def at_most(rows: IntArray, n: int, seed: int) -> IntArray:
    """All the rows, or a random `n` of them in their order."""
    if len(rows) <= n:
        return rows
    return rows[np.sort(np.random.default_rng(seed).choice(len(rows), n, replace=False))]


def consecutive(rows: IntArray) -> IntArray | slice:
    """The rows as a slice if they are one, since indexing by a slice copies nothing."""
    if len(rows) and rows[0] >= 0 and (np.diff(rows) == 1).all():
        return slice(int(rows[0]), int(rows[-1]) + 1)
    return rows


def unit(vectors: FloatArray) -> FloatArray:
    """Each row scaled to unit length; a zero row stays zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    # Squares leave the range of single precision long before the values do.
    extreme = (lengths < 1e-15) | np.isinf(lengths)
    lengths[extreme] = np.linalg.norm(vectors[extreme].astype(np.float64), axis=1)
    return vectors / np.where(lengths > 0, lengths, 1)[:, None]


def check_width(raw: FloatArray, width: int) -> None:
    if raw.ndim != 2 or raw.shape[1] != width:
        raise AnyshotError(
            f"A learner expects {width} features a sample, but got shape {raw.shape}."
        )


def principal_axes(centred: FloatArray, n: int, seed: int) -> FloatArray:
    """(width, n) leading principal axes, by randomised subspace iteration (Halko et al. 2011)."""
    sketch = np.random.default_rng(seed).standard_normal((len(centred), n + 10), dtype=np.float32)
    for _ in range(2):
        basis = np.linalg.qr(centred.T @ sketch)[0]
        sketch = centred @ basis
    rotation = np.linalg.eigh(sketch.T @ sketch)[1]
    return basis @ rotation[:, ::-1][:, :n]


@dataclass(frozen=True)
class Transform:
    """From one learner's raw features to its unit vectors."""

    mean: FloatArray
    axes: FloatArray | None = None
    """Principal axes, so that the leading columns of a wide embedding can stand for it."""
    angles: Angles | None = None
    """For measurements."""

    @classmethod
    def fit(
        cls, raw: FloatArray, rows: IntArray, max_width: int, seed: int, given: bool = False
    ) -> Self:
        """Features that the user has `given` may be measurements. An encoder's never are."""
        sample = raw[at_most(rows, MEAN_ROWS, seed)]
        mean = sample.sum(axis=0, dtype=np.float64) / max(1, len(sample))
        if raw.dtype == np.float64 and len(sample):
            # Values such as times differ only past single precision. Constants must still give 0.
            mean = mean.clip(sample.min(axis=0), sample.max(axis=0))
        else:
            mean = mean.astype(np.float32)
        if not np.isfinite(mean).all():
            return cls(mean)
        if given and are_measurements(sample):
            return cls(mean, angles=Angles.fit(sample))
        # Too few rows span too few axes to describe new samples.
        narrowed = min(raw.shape[1], len(rows)) > max_width
        rotated = len(rows) == len(raw) and NARROW < raw.shape[1] <= MOST_ROTATED
        if not (narrowed or rotated):
            return cls(mean)
        centred = _centred(raw[at_most(rows, PCA_ROWS, seed)], mean)
        centred /= max(centred.max(), -centred.min()) or 1
        if narrowed:
            return cls(mean, principal_axes(centred, max_width, seed))
        return cls(mean, np.ascontiguousarray(np.linalg.eigh(centred.T @ centred)[1][:, ::-1]))

    @property
    def width(self) -> int:
        if self.angles is not None:
            return 2 * len(self.mean)
        return len(self.mean) if self.axes is None else self.axes.shape[1]

    def __call__(self, raw: FloatArray) -> FloatArray:
        check_width(raw, len(self.mean))
        centred = _centred(raw, self.mean)
        if not np.isfinite(centred).all():
            raise AnyshotError(
                "The features hold NaN, infinity or a value past 1e38. Fill or drop those samples."
            )
        if self.angles is not None:
            return unit(self.angles(centred))
        return unit(centred if self.axes is None else centred @ self.axes)

    def to_arrays(self, learner: int) -> Arrays:
        arrays = {f"mean{learner}": self.mean}
        if self.axes is not None:
            arrays[f"axes{learner}"] = self.axes
        if self.angles is not None:
            arrays[f"spreads{learner}"] = self.angles.spreads
            arrays[f"max_angle{learner}"] = np.array(self.angles.max_angle)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays, learner: int) -> Self:
        angles = None
        if f"spreads{learner}" in arrays:
            angles = Angles(arrays[f"spreads{learner}"], arrays[f"max_angle{learner}"].item())
        return cls(arrays[f"mean{learner}"], arrays.get(f"axes{learner}"), angles)


class Features:
    """Every learner's unit vectors in one read-only float32 `matrix`; `slices` are their columns.

    `arrays` holds one (n_samples, width) array a learner, of any float type, perhaps memory-mapped.
    Means and axes come from `fit_rows`, by default all. `memo` must be particular to `arrays`.
    `given` are the learners that came from the user and not an encoder, so may be measurements.
    """

    def __init__(
        self,
        arrays: Sequence[FloatArray],
        seed: int = 0,
        memo: Memo = no_memo,
        fit_rows: IntArray | None = None,
        given: Collection[int] = (),
    ) -> None:
        self.key = f"features-{seed}"
        """Differs wherever the matrix does, for the same arrays: a prefix for other memo keys."""
        if fit_rows is not None:
            self.key += "-" + hashlib.sha256(fit_rows.astype(np.int64).tobytes()).hexdigest()[:16]
        kept = memo(self.key, lambda: _join(arrays, fit_rows, seed, given))
        self.matrix: FloatArray = np.asarray(kept["matrix"])
        self.transforms = tuple(Transform.from_arrays(kept, k) for k in range(len(arrays)))
        self.slices = _slices(self.transforms)

    @property
    def n_samples(self) -> int:
        return len(self.matrix)

    @property
    def n_learners(self) -> int:
        return len(self.slices)

    def of(self, learner: int, rows: IntArray | slice | None = None) -> FloatArray:
        """One learner's (n_rows, width) unit vectors."""
        return self.matrix[slice(None) if rows is None else rows, self.slices[learner]]

    def shares(self, weights: FloatArray | None = None) -> FloatArray:
        """The weights without the priors', summing to 1; equal if they are all 0."""
        if weights is None or not weights[: self.n_learners].any():
            weights = np.ones(self.n_learners)
        return weights[: self.n_learners] / weights[: self.n_learners].sum()

    def scaled(self, factors: FloatArray, rows: int | IntArray | slice) -> FloatArray:
        """A copy of some rows, with each learner's columns multiplied by its factor."""
        widths = [transform.width for transform in self.transforms]
        return self.matrix[rows] * np.repeat(factors.astype(np.float32), widths)

    def joined(
        self, weights: FloatArray | None = None, rows: IntArray | slice | None = None
    ) -> FloatArray:
        """A copy of the weighted learners' columns, in which dot products are mean cosines."""
        scales = np.sqrt(self.shares(weights), dtype=np.float32)
        if scales.all():
            return self.scaled(scales, slice(None) if rows is None else rows)
        return np.hstack([self.of(k, rows) * scale for k, scale in enumerate(scales) if scale])


def _centred(raw: FloatArray, mean: FloatArray) -> FloatArray:
    centred: FloatArray = np.subtract(raw, mean, dtype=mean.dtype)
    return centred.astype(np.float32, copy=False)


def _slices(transforms: Sequence[Transform]) -> tuple[slice, ...]:
    edges = accumulate((transform.width for transform in transforms), initial=0)
    return tuple(slice(*pair) for pair in pairwise(edges))


def _join(
    arrays: Sequence[FloatArray], fit_rows: IntArray | None, seed: int, given: Collection[int]
) -> Arrays:
    n_samples = len(arrays[0])
    rows = np.arange(n_samples) if fit_rows is None else fit_rows
    affordable = MAX_VALUES // max(1, n_samples * len(arrays))
    max_width = min(MAX_WIDTH, max(MIN_WIDTH, affordable))
    transforms = [
        Transform.fit(raw, rows, max_width, seed, k in given) for k, raw in enumerate(arrays)
    ]
    slices = _slices(transforms)
    matrix = np.empty((n_samples, slices[-1].stop), dtype=np.float32)
    kept = {"matrix": matrix}
    for learner, (raw, transform) in enumerate(zip(arrays, transforms, strict=True)):
        # Steps a sixteenth of the usual size stay in the processor's cache.
        for chunk in chunks(n_samples, 16 * raw.shape[1]):
            matrix[chunk, slices[learner]] = transform(raw[chunk])
        kept.update(transform.to_arrays(learner))
    matrix.flags.writeable = False
    return kept
