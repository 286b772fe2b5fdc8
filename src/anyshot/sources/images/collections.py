"""Images by row, from files or from an array."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from anyshot.errors import AnyshotError
from anyshot.messages import quoted
from anyshot.numerics.arrays import IntArray
from anyshot.sources.file_trees import FileTree
from anyshot.sources.fingerprints import fingerprint
from anyshot.sources.images.decoding import decode, stored_as
from anyshot.sources.images.pixels import from_array, plain
from anyshot.sources.samples import Images

_S = TypeVar("_S", bound=FileTree)

Suffixes = Mapping[str, tuple[str, ...]]
"""The formats that a tool reads, by Pillow's names, with the suffixes that it knows them by."""

_CHANGED = "it has changed since the source was read"
_JPEG = (".jpg", ".jpeg")
FOR_BROWSERS: Suffixes = {
    "JPEG": _JPEG,
    "MPO": _JPEG,
    "PNG": (".png",),
    "WEBP": (".webp",),
    "BMP": (".bmp",),
}
FOR_LOADERS: Suffixes = {**FOR_BROWSERS, "TIFF": (".tif", ".tiff"), "PPM": (".ppm", ".pgm")}
"""What both torchvision and Hugging Face's `datasets` find in a folder."""


@dataclass(frozen=True)
class FileImages(Generic[_S]):
    store: _S
    names: Sequence[str]

    def load(self, row: int, size: int | None = None, expected: str | None = None) -> Image.Image:
        name = self.names[row]
        try:
            content = self.store.read(name)
            if expected and fingerprint(content) != expected:
                raise AnyshotError(_CHANGED)
            return decode(content, size)
        except AnyshotError as error:
            raise AnyshotError(f"Cannot read {quoted(name)}: {error}.") from error

    def take(self, rows: Sequence[int]) -> "FileImages[_S]":
        return FileImages(self.store, [self.names[row] for row in rows])


@dataclass(frozen=True)
class ArrayImages:
    pixels: NDArray[Any]
    """(n_samples, height, width) or (n_samples, height, width, channels)."""

    def load(self, row: int, size: int | None = None, expected: str | None = None) -> Image.Image:
        # A copy, since the array may map a file that is being written to.
        pixels = self.pixels[row].copy()
        if expected and fingerprint(pixels.tobytes()) != expected:
            raise AnyshotError(f"Cannot read an image: {_CHANGED}.")
        return plain(from_array(pixels), size)

    def take(self, rows: Sequence[int]) -> "ArrayImages":
        return ArrayImages(self.pixels[list(rows)])


@dataclass(frozen=True)
class JoinedImages:
    """The images of several batches. Beside vectors, a batch may have none."""

    parts: Sequence[Images | None]
    places: IntArray
    """(n_samples, 2) each image's part, and its row there."""

    @classmethod
    def of(cls, parts: Sequence[Images | None], sizes: Sequence[int]) -> "JoinedImages":
        rows = np.concatenate([np.arange(size) for size in sizes])
        return cls(parts, np.column_stack([np.repeat(np.arange(len(parts)), sizes), rows]))

    def load(self, row: int, size: int | None = None, expected: str | None = None) -> Image.Image:
        images, row = unjoined(self, row)
        return images.load(row, size, expected)

    def take(self, rows: Sequence[int]) -> "JoinedImages":
        """With only these rows of each part, since they may be sent to a worker."""
        places, parts = self.places[list(rows)], []
        order = np.argsort(places[:, 0], kind="stable")
        numbers, starts = np.unique(places[order, 0], return_index=True)
        for number, members in zip(numbers, np.split(order, starts[1:]), strict=False):
            part = self.parts[number]
            parts.append(part and part.take(places[members, 1].tolist()))
            places[members, 0], places[members, 1] = len(parts) - 1, np.arange(len(members))
        return JoinedImages(parts, places)


def unjoined(images: Images, row: int) -> tuple[Images, int]:
    """The files or the array that an image is in, and its row there."""
    while isinstance(images, JoinedImages):
        part, row = images.places[row].tolist()
        if (found := images.parts[part]) is None:
            raise AnyshotError("This sample came without an image.")
        images = found
    return images, row


def image_file(images: Images, row: int, usable: Suffixes) -> tuple[bytes, tuple[str, ...]]:
    """An image as a file and its possible suffixes: the original, unless that is not `usable`."""
    format, (images, row) = None, unjoined(images, row)
    if isinstance(images, FileImages):
        content = images.store.read(images.names[row])
        format, is_plain = stored_as(content)
        if format and format in usable and is_plain:
            return content, usable[format]
    # A phone's photo has lost detail already, and as a PNG would be ten times the size.
    format = "JPEG" if format in ("HEIF", "AVIF") else "PNG"
    stream = BytesIO()
    _bare(images.load(row)).save(stream, format, quality=95)
    return stream.getvalue(), usable[format]


def _bare(image: Image.Image) -> Image.Image:
    image.info.clear()
    return image


def thumbnail(images: Images, row: int, size: int) -> bytes:
    """A JPEG of one image, with no metadata, that fits a square of `size`. Never enlarged."""
    image = images.load(row, size)
    image.thumbnail((size, size), Image.Resampling.LANCZOS)
    stream = BytesIO()
    _bare(image).save(stream, "JPEG", quality=88, subsampling=0)
    return stream.getvalue()
