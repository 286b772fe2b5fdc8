"""One Gaussian process for all classes, with a linear kernel (Rasmussen and Williams 2006)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.features import Features, at_most, chunks, principal_axes
from anyshot.numerics.linalg import inverse

NOISE = 0.1
CONSTANT = 0.1
"""The kernel's constant term, which gives each class a base rate of its own."""
NARROW = 128
"""With fewer columns in all, a plane is too stiff, and waves add a Gaussian kernel."""
WAVES = 512
GAMMA = 2.5
MANY_ROWS = 2_048
"""With more answered samples, the columns are cut to `MANY_ROWS / 2` principal axes."""
WEIGHING_STEPS = 3


@dataclass(frozen=True)
class Space:
    """The weighted learners side by side, in which the kernel is a dot product."""

    features: Features
    scales: dict[int, float]
    """For the learners that are on."""
    frequencies: FloatArray
    """(width, n_waves) random Fourier features (Rahimi and Recht 2007). Most spaces have none."""
    phases: FloatArray

    @classmethod
    def of(cls, features: Features, weights: FloatArray, seed: int) -> Self:
        scales = {k: float(np.sqrt(w / weights.sum())) for k, w in enumerate(weights) if w}
        width = sum(features.transforms[k].width for k in scales)
        n_waves = WAVES if 0 < width < NARROW else 0
        random = np.random.default_rng(seed)
        frequencies = random.normal(0, np.sqrt(GAMMA), (width, n_waves)).astype(np.float32)
        return cls(features, scales, frequencies, random.uniform(0, 2 * np.pi, n_waves).astype("f"))

    @property
    def wave_scale(self) -> float:
        return float(np.sqrt(2 / WAVES))

    def vectors(self, rows: IntArray) -> FloatArray:
        """(n_rows, width + n_waves + 1): the features, their waves and a constant."""
        parts = [self.features.of(k, rows) * scale for k, scale in self.scales.items()]
        if len(self.phases):
            waves = np.cos(np.hstack(parts) @ self.frequencies + self.phases)
            parts.append(self.wave_scale * waves)
        return np.hstack([*parts, np.full((len(rows), 1), np.sqrt(CONSTANT), dtype=np.float32)])

    def by_learner(self, array: FloatArray) -> dict[int, FloatArray]:
        """An array's leading rows, as what each learner's own unit vectors are multiplied by."""
        edges = np.cumsum([0, *(self.features.transforms[k].width for k in self.scales)])
        spans = zip(self.scales.items(), edges, edges[1:], strict=False)
        return {k: array[start:stop] * scale for (k, scale), start, stop in spans}


class Design:
    """The answered samples in a space, for regressions on any of them."""

    def __init__(self, space: Space, rows: IntArray, seed: int) -> None:
        self.space = space
        self.axes: FloatArray | None = None
        some = space.vectors(at_most(rows, MANY_ROWS, seed))
        self.gram = some @ some.T if len(rows) <= MANY_ROWS else None
        if self.gram is None and some.shape[1] > MANY_ROWS // 2:
            self.axes = principal_axes(some, MANY_ROWS // 2, seed)
        self.vectors = some
        if self.gram is None:
            parts = chunks(len(rows), some.shape[1])
            self.vectors = np.concatenate([self.place(rows[part]) for part in parts])

    def place(self, rows: IntArray) -> FloatArray:
        vectors = self.space.vectors(rows)
        return vectors if self.axes is None else vectors @ self.axes

    def coefficients(self, duals: FloatArray) -> FloatArray:
        """What the space's vectors are multiplied by, from (n_answered, n_classes) alphas."""
        coefficients = self.vectors.T @ duals
        return coefficients if self.axes is None else self.axes @ coefficients


class Regression:
    """The inverse of K + noise I over the answered samples at some `places`.

    With many samples it is taken through the columns, by the matrix inversion lemma (Eq. A.9).
    """

    def __init__(self, design: Design, places: IntArray) -> None:
        self.places = places
        self._design = design
        if design.gram is None:
            self._inverse = inverse(self._vectors.T @ self._vectors, NOISE)
        else:
            gram = design.gram[np.ix_(places, places)]
            self._inverse = inverse(gram, NOISE) if len(places) else gram

    @property
    def _vectors(self) -> FloatArray:
        vectors = self._design.vectors
        return vectors if len(self.places) == len(vectors) else vectors[self.places]

    def solve(self, targets: FloatArray) -> FloatArray:
        """(K + noise I)^-1 targets, which Alg. 2.1 calls alpha."""
        if self._design.gram is not None:
            return self._inverse @ targets
        vectors = self._vectors
        return (targets - vectors @ (self._inverse @ (vectors.T @ targets))) / NOISE

    def left_out_errors(self, duals: FloatArray, groups: IntArray) -> FloatArray:
        """Each target less its score by a fit without its group: Eq. 5.12, block by block."""
        errors = duals / self._diagonal()[:, None]
        related = np.flatnonzero(np.bincount(groups)[groups] > 1)
        related = related[np.argsort(groups[related], kind="stable")]
        for group in np.split(related, np.flatnonzero(np.diff(groups[related])) + 1):
            # A very large group is left out a part at a time.
            for start in range(0, len(group), MANY_ROWS):
                part = group[start : start + MANY_ROWS]
                errors[part] = np.linalg.solve(self._block(part), duals[part])
        return errors

    def _block(self, part: IntArray) -> FloatArray:
        if self._design.gram is not None:
            return self._inverse[np.ix_(part, part)]
        vectors = self._design.vectors[self.places[part]]
        return (np.eye(len(part)) - vectors @ self._inverse @ vectors.T) / NOISE

    def _diagonal(self) -> FloatArray:
        if self._design.gram is not None:
            return self._inverse.diagonal()
        vectors = self._vectors
        return (1 - np.vecdot(vectors @ self._inverse, vectors)).clip(1e-4) / NOISE

    def covariance(self, rows: IntArray) -> FloatArray:
        """The posterior covariance of any samples (Eq. 2.24)."""
        vectors = self._design.place(rows)
        if self._design.gram is None:
            return NOISE * vectors @ self._inverse @ vectors.T
        reach = vectors @ self._vectors.T
        return vectors @ vectors.T - reach @ self._inverse @ reach.T


def learner_weights(learners: Sequence[FloatArray], residuals: FloatArray) -> FloatArray:
    """Weights that sum to 1, from each learner's unit vectors for the same samples.

    These are a few fixed-point steps up the marginal likelihood from equal weights: each is
    multiplied by the ratio of the two terms of its gradient (Eq. 5.9). Stopping early keeps a
    handful of shots from silencing a learner.
    """
    grams = np.array([vectors @ vectors.T for vectors in learners])
    weights = np.full(len(grams), 1 / len(grams), dtype=np.float32)
    for _ in range(WEIGHING_STEPS if len(residuals) > 1 else 0):
        precision = inverse(np.tensordot(weights, grams, 1) + CONSTANT, NOISE)
        duals = precision @ residuals
        fit, cost = (np.tensordot(grams, each) for each in (duals @ duals.T, precision))
        weights = weights * (fit / cost.clip(1e-6)).clip(1e-6)
        weights /= weights.sum()
    return weights
