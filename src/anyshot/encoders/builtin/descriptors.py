"""Image features that need no model: pixels, oriented gradients and colours."""

from collections.abc import Callable

import numpy as np
from PIL import Image

from anyshot.numerics.arrays import FloatArray, IntArray

SIDE = 64
_CELL = 16
_ORIENTATIONS = 9
_LEVELS = 6


def thumbnails(images: list[Image.Image]) -> FloatArray:
    """(n, SIDE, SIDE, 3) in [0, 1]."""
    small = [image.resize((SIDE, SIDE), Image.Resampling.BILINEAR) for image in images]
    return np.array(small, dtype=np.float32) / 255


def pixels(images: FloatArray) -> FloatArray:
    """The image at 16 by 16."""
    step = SIDE // 16
    return images.reshape(-1, 16, step, 16, step, 3).mean(axis=(2, 4)).reshape(len(images), -1)


def hog(images: FloatArray) -> FloatArray:
    """Histograms of unsigned gradient directions, normalised over blocks of 2 by 2 cells."""
    down, right = np.gradient(images.mean(axis=3), axis=(1, 2))
    strength = np.hypot(down, right)
    lower, share = _between(np.arctan2(down, right) / np.pi * _ORIENTATIONS)
    n, place = SIDE // _CELL, np.arange(SIDE) // _CELL
    first_bin = (place[:, None] * n + place) * _ORIENTATIONS
    cells = np.add(
        *(
            _histograms(first_bin + bins % _ORIENTATIONS, strength * part, n * n * _ORIENTATIONS)
            for bins, part in [(lower, 1 - share), (lower + 1, share)]
        )
    ).reshape(-1, n, n, _ORIENTATIONS)
    blocks = np.lib.stride_tricks.sliding_window_view(cells, (2, 2), axis=(1, 2))
    totals = blocks.sum(axis=(3, 4, 5), keepdims=True)
    return np.sqrt(blocks / (totals + 1e-3)).reshape(len(images), -1)


def colour(images: FloatArray) -> FloatArray:
    """The root of a joint RGB histogram, so that cosine is the Bhattacharyya coefficient."""
    lower, share = _between(images[:, ::2, ::2] * (_LEVELS - 1.001))
    places = _LEVELS ** np.arange(3)
    # Each pixel votes for the eight corners around it, so that a slight shift changes little.
    counts = sum(
        _histograms((lower + corner) @ places, np.abs(share + corner - 1).prod(3), _LEVELS**3)
        for corner in map(np.array, np.ndindex(2, 2, 2))
    )
    return np.sqrt(counts / (SIDE // 2) ** 2)


def _between(positions: FloatArray) -> tuple[IntArray, FloatArray]:
    lower = np.floor(positions)
    return lower.astype(np.intp), positions - lower


def _histograms(bins: IntArray, weights: FloatArray, n_bins: int) -> FloatArray:
    """(n, height, width) votes to (n, n_bins)."""
    slots = bins + n_bins * np.arange(len(bins))[:, None, None]
    counts = np.bincount(slots.ravel(), weights.ravel(), n_bins * len(bins))
    return counts.reshape(-1, n_bins).astype(np.float32)


DESCRIPTORS: dict[str, Callable[[FloatArray], FloatArray]] = {
    "pixels": pixels,
    "hog": hog,
    "colour": colour,
}
