"""Any ordinary image file as an upright 8-bit RGB image."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile, ImageOps, UnidentifiedImageError

from anyshot.errors import AnyshotError
from anyshot.sources.file_trees import NO_ACCESS
from anyshot.sources.images.pixels import from_array, from_strips, plain, strip
from anyshot.sources.limits import MAX_IMAGE_BYTES, MAX_PIXELS

_TOO_MANY_PIXELS = f"it has more than {MAX_PIXELS // 1_000_000} megapixels"
_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


@cache
def _formats() -> tuple[str, ...]:
    """Prepare Pillow, and name the formats to try. Some others, like EPS, run outside programs."""
    # What the libraries would warn of in a damaged or huge file becomes the reason to skip it.
    warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
    warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.TiffImagePlugin")
    logging.getLogger("tifffile").addHandler(logging.NullHandler())
    Image.init()
    with suppress(ImportError):
        from pillow_heif import register_heif_opener

        register_heif_opener()
    if Image.MAX_IMAGE_PIXELS is not None:
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
    wanted = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "HEIF", "JPEG2000", "PPM")
    return tuple(name for name in wanted if name in Image.OPEN)


def starts_like_image(head: bytes) -> bool:
    """Whether a file's first 16 bytes are those of an image."""
    return any(accepts(head) for name in _formats() if (accepts := Image.OPEN[name][1]))


@contextmanager
def _opened(content: bytes) -> Iterator[Image.Image]:
    """The image, not yet decoded. A failure inside becomes an error that gives only the reason."""
    if not content:
        raise AnyshotError("the file is empty")
    formats = _formats()
    if content[4:11] == b"ftyphei" and "HEIF" not in formats:
        raise AnyshotError('HEIC needs the extra [heic]: pip install "anyshot[heic]"')
    try:
        image = _measured_tiff(content) or Image.open(BytesIO(content), formats=formats)
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        yield image
    except Image.DecompressionBombError:
        raise AnyshotError(_TOO_MANY_PIXELS) from None
    except UnidentifiedImageError:
        raise AnyshotError("it is damaged, or not an image") from None
    except MemoryError:
        raise AnyshotError(f"{NO_ACCESS} (there is not enough memory)") from None
    except AnyshotError:
        raise
    except Exception as error:  # Pillow's decoders raise a dozen types on damaged input.
        raise AnyshotError("it is truncated or damaged") from error


def _measured_tiff(content: bytes) -> Image.Image | None:
    """The TIFFs that Pillow refuses or misreads: doubles, float colour, deep colour planes."""
    if not content.startswith(_TIFF_STARTS):
        return None
    from tifffile import PLANARCONFIG, TiffFile

    with TiffFile(BytesIO(content)) as file:
        page = file.pages.first
        in_planes = page.planarconfig == PLANARCONFIG.SEPARATE
        is_float = page.dtype is not None and page.dtype.kind == "f"
        deep_colour = page.samplesperpixel > 1 and page.bitspersample > 8
        if page.bitspersample != 64 and not (deep_colour and (is_float or in_planes)):
            return None
        if page.imagewidth * page.imagelength > MAX_PIXELS or page.nbytes > MAX_IMAGE_BYTES:
            raise Image.DecompressionBombError
        image = from_array(page.asarray(maxworkers=1))
        image.getexif()[ExifTags.Base.Orientation] = page.tags.valueof("Orientation", 1)
        return image


def inspect(content: bytes) -> datetime | None:
    """Check that an image is whole, without decoding it where possible; give its EXIF time."""
    with _opened(content) as image:
        taken = _time_taken(image)
        if image.format == "PNG":
            image.verify()
        elif not _ends_properly(image, content):
            image.draft(None, (1, 1))
            image.load()
    return taken


def _ends_properly(image: Image.Image, content: bytes) -> bool:
    if image.format in ("JPEG", "MPO"):
        return content.endswith(b"\xff\xd9")
    if image.format in ("HEIF", "AVIF"):
        # These are a run of boxes, each starting with its own length.
        end = 0
        while (length := int.from_bytes(content[end : end + 4])) >= 8:
            end += length
        return end == len(content)
    # WebP's decoder checks the length when it opens the file.
    return image.format == "WEBP"


def _time_taken(image: Image.Image) -> datetime | None:
    # Looking for EXIF that the header did not announce makes Pillow decode a whole PNG.
    if "exif" in image.info or image.format == "TIFF":
        with suppress(Exception):  # Damaged EXIF does not spoil an image.
            exif = image.getexif()
            original = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal)
            text = original or exif[ExifTags.Base.DateTime]
            return datetime.strptime(text[:19], "%Y:%m:%d %H:%M:%S")
    return None


def decode(content: bytes, size: int | None = None) -> Image.Image:
    """The first frame of an image file; see `Images.load`."""
    with _opened(content) as image:
        if size:
            image.draft(None, (size, size))
        low_bytes = _low_bytes(image, content)
        _turn_upright(image)
        if low_bytes is None:
            return plain(image, size)
        _turn_upright(low_bytes)

        def strips(*rows: int) -> NDArray[np.uint16]:
            return strip(image, *rows).astype(np.uint16) << 8 | strip(low_bytes, *rows)

        return plain(from_strips(strips, *image.size), size)


def stored_as(content: bytes) -> tuple[str | None, bool]:
    """An image file's format, and whether Pillow alone reads its values as `decode` does."""
    with _opened(content) as image:
        deep = image.mode.startswith(("I", "F")) or _low_bytes(image, content) is not None
        return image.format, not deep


def upright(image: Image.Image) -> Image.Image:
    """An image that is already in memory, as `decode` would give it. It is changed in place."""
    _turn_upright(image)
    return plain(image)


def _turn_upright(image: Image.Image) -> None:
    image.load()
    with suppress(Exception):  # Damaged EXIF does not spoil an image.
        ImageOps.exif_transpose(image, in_place=True)


def _low_bytes(image: Image.Image, content: bytes) -> Image.Image | None:
    """The half of each value that Pillow drops from 16-bit colour; None for other images.

    A 12-bit sensor has most of its image there. Decoding in the other byte order gives it.
    """
    swapped = {f"{mode};16{order}": f"{mode};16{other}" for mode in ("RGB", "RGBA")
               for order, other in ("BL", "LB", "NB")}  # fmt: skip
    tiles = []
    for tile in image.tile if isinstance(image, ImageFile.ImageFile) else ():
        layout, *rest = tile.args if isinstance(tile.args, tuple) and tile.args else (tile.args,)
        if not isinstance(layout, str) or layout not in swapped:
            return None
        tiles.append(tile._replace(args=(swapped[layout], *rest) if rest else swapped[layout]))
    if not tiles:
        return None
    low_bytes = Image.open(BytesIO(content), formats=_formats())
    low_bytes.tile = tiles
    return low_bytes
