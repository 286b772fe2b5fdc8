"""The one space in which the weighted learners are compared."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from anyshot.methods.fewshot.auto.embedding import Embeddings
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.features import Features

WIDTH = 384
"""The most embedding columns that are joined."""
PLAIN_WIDTH = 640
"""Learners' plain features are joined, the heaviest first, until there are this many columns."""
NEGLIGIBLE = 0.02
"""A learner that has less than this share of the heaviest one's weight is left out."""


@dataclass(frozen=True)
class Space:
    """Leading columns of the embeddings, then plain features; each array has an entry a learner.

    The embeddings generalise from few shots. The plain features hold the detail that many can use.
    """

    widths: IntArray
    scales: FloatArray
    plain_scales: FloatArray

    @classmethod
    def choose(
        cls, features: Features, embeddings: Embeddings, weights: FloatArray, detail: float
    ) -> Self:
        """`detail` is the plain features' share of each dot product."""
        weights = np.where(weights < NEGLIGIBLE * weights.max(), 0, weights)
        if not embeddings.learners:
            none = np.zeros(len(weights), dtype=np.intp)
            return cls(none, _scales(weights, 0), _scales(weights, 1))
        spread = [w * e.variances for w, e in zip(weights, embeddings.learners, strict=True)]
        owners = np.repeat(np.arange(len(weights)), [len(part) for part in spread])
        kept = owners[np.argsort(-np.concatenate(spread), kind="stable")[:WIDTH]]
        widths = np.bincount(kept, minlength=len(weights)) * (weights > 0)
        order = np.argsort(-weights, kind="stable")
        plain_widths = np.array([features.transforms[k].width for k in order])
        plain = weights.copy()
        plain[order[plain_widths.cumsum() - plain_widths >= PLAIN_WIDTH]] = 0
        return cls(widths, _scales(weights, 1 - detail), _scales(plain, detail))

    @property
    def learners(self) -> list[int]:
        return np.flatnonzero((self.widths > 0) | (self.plain_scales > 0)).tolist()

    @property
    def embedded_width(self) -> int:
        return int(self.widths.sum())

    def join(
        self, embedded: Callable[[int, int], FloatArray], plain: Callable[[int], FloatArray]
    ) -> FloatArray:
        """Unit vectors, from `embedded(learner, width)` and `plain(learner)` for the same rows."""
        parts = [embedded(k, width) for k, width in enumerate(self.widths) if width]
        parts += [plain(k) for k, scale in enumerate(self.plain_scales) if scale]
        scales = [*self.scales[self.widths > 0], *self.plain_scales[self.plain_scales > 0]]
        joined = np.concatenate(parts, axis=1)
        joined *= np.repeat(scales, [part.shape[1] for part in parts])
        joined /= np.sqrt(np.einsum("ij,ij->i", joined, joined)).clip(1e-12)[:, None]
        return joined

    def of(self, features: Features, embeddings: Embeddings, rows: IntArray | slice) -> FloatArray:
        return self.join(
            lambda k, width: embeddings.learners[k].vectors[rows, :width],
            lambda k: features.of(k, rows),
        )


def _scales(weights: FloatArray, share: float) -> FloatArray:
    return np.sqrt(share * weights / weights.sum(), dtype=np.float32)
