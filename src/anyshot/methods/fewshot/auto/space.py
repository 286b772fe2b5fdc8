"""Stage 3: the one space in which the weighted learners are compared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from anyshot.methods.fewshot.auto.denoising import Embeddings
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.features import Features

DENOISED_WIDTH = 384
PLAIN_WIDTH = 640
NEGLIGIBLE = 0.02
"""A learner that has less than this share of the heaviest one's weight is left out."""


@dataclass(frozen=True)
class JointSpace:
    """The leading columns of the denoised learners, then of the plain ones, each times a scale.

    Denoised features generalise from few shots where classes are clusters. Plain ones hold the
    detail that other classes need. Each array has an entry a learner.
    """

    widths: IntArray
    scales: FloatArray
    plain_widths: IntArray
    plain_scales: FloatArray

    @classmethod
    def choose(
        cls, features: Features, embeddings: Embeddings, weights: FloatArray, plain_share: float
    ) -> Self:
        """The columns with the most weighted variance."""
        weights = np.where(weights < NEGLIGIBLE * weights.max(), 0, weights)
        whole = np.array([transform.width for transform in features.transforms]) * (weights > 0)
        if not embeddings.learners:
            return cls(0 * whole, _scales(weights, 0), whole, _scales(weights, 1))
        widths = _widths(weights, [e.variances for e in embeddings.learners], DENOISED_WIDTH)
        plain = _widths(weights, [e.plain_variances for e in embeddings.learners], PLAIN_WIDTH)
        # Only principal components have leading columns. Any other learner is whole or left out.
        has_axes = np.array([transform.axes is not None for transform in features.transforms])
        nearest_whole = whole * ((2 * plain >= whole) | (weights == weights.max()))
        plain = np.where(has_axes, plain, nearest_whole)
        return cls(
            widths,
            _scales(weights * (widths > 0), 1 - plain_share),
            plain,
            _scales(weights * (plain > 0), plain_share),
        )

    @property
    def learners(self) -> list[int]:
        return np.flatnonzero(self.widths + self.plain_widths).tolist()

    @property
    def denoised_width(self) -> int:
        return int(self.widths.sum())

    def join(
        self, denoised: Callable[[int, int], FloatArray], plain: Callable[[int, int], FloatArray]
    ) -> FloatArray:
        """Unit vectors, from two functions of (learner, width) that give the same rows."""
        parts = [denoised(k, width) for k, width in enumerate(self.widths) if width]
        parts += [plain(k, width) for k, width in enumerate(self.plain_widths) if width]
        joined = np.concatenate(parts, axis=1)
        joined *= np.repeat([*self.scales, *self.plain_scales], [*self.widths, *self.plain_widths])
        joined /= np.sqrt(np.einsum("ij,ij->i", joined, joined)).clip(1e-12)[:, None]
        return joined

    def of(self, features: Features, embeddings: Embeddings, rows: IntArray | slice) -> FloatArray:
        return self.join(
            lambda k, width: embeddings.learners[k].vectors[rows, :width],
            lambda k, width: features.of(k)[rows, :width],
        )


def _widths(weights: FloatArray, variances: Sequence[FloatArray], total: int) -> IntArray:
    weighted = np.concatenate([w * v for w, v in zip(weights, variances, strict=True)])
    owners = np.repeat(np.arange(len(weights)), [len(v) for v in variances])
    kept = owners[np.argsort(-weighted, kind="stable")[:total]]
    return np.bincount(kept, minlength=len(weights)) * (weights > 0)


def _scales(weights: FloatArray, share: float) -> FloatArray:
    return np.sqrt(share * weights / (weights.sum() or 1), dtype=np.float32)
