"""The one feature space that the attribute model works in: all learners, joined and narrowed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from anyshot.numerics.arrays import Arrays, FloatArray, IntArray
from anyshot.numerics.features import PCA_ROWS, Features, Transform, at_most, principal_axes

MAX_WIDTH = 768


@dataclass(frozen=True)
class Projection:
    transforms: tuple[Transform, ...]
    axes: FloatArray | None

    @classmethod
    def fit(cls, features: Features, rows: IntArray, seed: int, more: FloatArray) -> Self:
        """Keep the leading axes of `rows` and of the directions in `more`."""
        sample = np.vstack([features.matrix[at_most(rows, PCA_ROWS, seed)], more])
        if len(sample) <= MAX_WIDTH:
            return cls(features.transforms, np.linalg.qr(sample.T)[0])
        return cls(features.transforms, principal_axes(sample, MAX_WIDTH, seed))

    def directions(self, vectors: Mapping[int, FloatArray], n: int) -> FloatArray:
        """(n, width) directions among some learners' raw features, as directions in this space."""
        parts = [np.zeros((n, transform.width), np.float32) for transform in self.transforms]
        for learner, own in vectors.items():
            axes = self.transforms[learner].axes
            parts[learner] += (own if axes is None else own @ axes) / len(vectors) ** 0.5
        return self.narrow(np.hstack(parts))

    def narrow(self, joined: FloatArray) -> FloatArray:
        return joined if self.axes is None else joined @ self.axes

    def __call__(self, arrays: Sequence[FloatArray]) -> FloatArray:
        """The coordinates of new samples, from each learner's raw features."""
        pairs = zip(self.transforms, arrays, strict=True)
        # In double precision, a sample's result does not depend on its batch.
        joined = np.hstack([transform(raw) for transform, raw in pairs], dtype=np.float64)
        return self.narrow(joined)

    def to_arrays(self) -> Arrays:
        arrays = {} if self.axes is None else {"joint_axes": self.axes}
        for learner, transform in enumerate(self.transforms):
            arrays.update(transform.to_arrays(learner))
        return {"n_learners": np.array([len(self.transforms)]), **arrays}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        transforms = (Transform.from_arrays(arrays, k) for k in range(arrays["n_learners"][0]))
        return cls(tuple(transforms), arrays.get("joint_axes"))
