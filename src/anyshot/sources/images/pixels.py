"""Pixels of any depth or mode as 8-bit RGB."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from anyshot.errors import AnyshotError

_WHITE_LEVELS = (1, 255, 1023, 4095, 16383, 65535)


def plain(image: Image.Image, size: int | None = None) -> Image.Image:
    """An image of any mode as 8-bit RGB on white, shrunk by a whole factor towards `size`."""
    if image.mode.startswith(("I", "F")):
        image = from_array(np.asarray(image))
    if image.has_transparency_data:
        image = image.convert("RGBA")
        white = Image.new("RGB", image.size, "white")
        white.paste(image, mask=image)
        image = white
    elif image.mode != "RGB":
        image = image.convert("RGB")
    # Twice the size asked for leaves the caller's own resampling something to average.
    factor = min(image.size) // (2 * size) if size else 1
    return image.reduce(factor) if factor > 1 else image


def from_array(pixels: NDArray[Any]) -> Image.Image:
    """An 8-bit image from (height, width) values of any type, with channels first, last or none."""
    if pixels.ndim == 3 and pixels.shape[2] not in (1, 3, 4):
        pixels = np.moveaxis(pixels, 0, 2)
    if pixels.ndim == 3 and pixels.shape[2] not in (1, 3, 4):
        raise AnyshotError("an image needs 1, 3 or 4 channels, on its first or last axis")
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    if pixels.dtype == np.uint8:
        return Image.fromarray(np.ascontiguousarray(pixels))
    if pixels.ndim == 3 and pixels.shape[2] == 4:
        alpha = _eight_bit(pixels[..., 3], stretch=False)
        return Image.fromarray(np.dstack([_eight_bit(pixels[..., :3]), alpha]))
    return Image.fromarray(_eight_bit(pixels))


def _eight_bit(pixels: NDArray[Any], stretch: bool = True) -> NDArray[np.uint8]:
    """Scale by the smallest usual white level that holds the values, so that exposure is kept.

    Values that fit none, or fill under an eighth of it as thermal images do, are stretched.
    """
    values = pixels.astype(np.float32)
    finite = np.isfinite(values)
    if not finite.any():
        return np.zeros(values.shape, np.uint8)
    low = float(values.min(where=finite, initial=np.inf))
    high = float(values.max(where=finite, initial=-np.inf))
    black, white = 0.0, next((level for level in _WHITE_LEVELS if high <= level), high)
    if stretch and high > low and (low < 0 or high - low < white / 8):
        black, white = low, high
    np.nan_to_num(values, copy=False, nan=low, neginf=low, posinf=high)
    values -= black
    values *= 255 / (white - black)
    return values.round(out=values).clip(0, 255, out=values).astype(np.uint8)
