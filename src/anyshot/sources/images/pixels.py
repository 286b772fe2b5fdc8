"""Pixels of any depth or mode as 8-bit RGB."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from anyshot.errors import AnyshotError

_WHITE_LEVELS = (1, 255, 1023, 4095, 16383, 65535)
_STRIP_PIXELS = 1_000_000

Strips = Callable[[int, int], NDArray[Any]]
"""An image's values from one row to before another, so that a huge one is never copied whole."""


def plain(image: Image.Image, size: int | None = None) -> Image.Image:
    """An image of any mode as 8-bit RGB on white, shrunk by a whole factor towards `size`."""
    if image.mode.startswith(("I", "F")):
        image = from_strips(partial(strip, image), *image.size)
    if image.has_transparency_data:
        image = image.convert("RGBA") if image.mode != "RGBA" else image
        white = Image.new("RGB", image.size, "white")
        white.paste(image, mask=image)
        image = white
    elif image.mode not in ("RGB", "L"):
        image = image.convert("RGB")
    # Twice the size asked for leaves the caller's own resampling something to average.
    factor = min(image.size) // (2 * size) if size else 1
    image = image.reduce(factor) if factor > 1 else image
    return image.convert("RGB") if image.mode == "L" else image


def strip(image: Image.Image, top: int, bottom: int) -> NDArray[Any]:
    return np.asarray(image.crop((0, top, image.width, bottom)))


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
    return from_strips(lambda top, bottom: pixels[top:bottom], pixels.shape[1], pixels.shape[0])


def from_strips(strips: Strips, width: int, height: int) -> Image.Image:
    """An 8-bit image from deeper values, which are grey, RGB or RGBA."""
    step = max(1, _STRIP_PIXELS // width)
    rows = [(top, min(top + step, height)) for top in range(0, height, step)]
    first = strips(0, 1)
    has_alpha = first.shape[2:] == (4,)
    colour = (lambda top, bottom: strips(top, bottom)[..., :3]) if has_alpha else strips
    scales = [_scale(colour, rows, stretch=True)]
    if has_alpha:
        scales.append(_scale(lambda top, bottom: strips(top, bottom)[..., 3:], rows, stretch=False))
    image = Image.new("L" if first.ndim == 2 else "RGBA" if has_alpha else "RGB", (width, height))
    for top, bottom in rows:
        parts = [scale(top, bottom) for scale in scales]
        image.paste(Image.fromarray(np.concatenate(parts, axis=-1)), (0, top))
    return image


def _scale(strips: Strips, rows: list[tuple[int, int]], stretch: bool) -> Strips:
    """Scale by the smallest usual white level that holds the values, so that exposure is kept.

    Values that fit none, or fill under an eighth of it as thermal images do, are stretched.
    """
    low, high = np.inf, -np.inf
    for span in rows:
        finite = np.isfinite(values := strips(*span).astype(np.float32))
        low = float(values.min(where=finite, initial=low))
        high = float(values.max(where=finite, initial=high))
    low, high = (low, high) if low <= high else (0.0, 0.0)
    black, white = 0.0, next((level for level in _WHITE_LEVELS if high <= level), high)
    if stretch and high > low and (low < 0 or high - low < white / 8):
        black, white = low, high

    def scaled(top: int, bottom: int) -> NDArray[np.uint8]:
        values = np.nan_to_num(strips(top, bottom).astype(np.float32), False, low, high, low)
        return ((values - black) * (255 / (white - black))).round().clip(0, 255).astype(np.uint8)

    return scaled
