import base64
import struct
import zlib
from datetime import datetime
from io import BytesIO

import numpy as np
import pytest
import tifffile
from PIL import Image

from anyshot.errors import AnyshotError
from anyshot.sources import read_source, thumbnail
from anyshot.sources.images import pixels
from anyshot.sources.images.decoding import decode, inspect

ROWS, COLUMNS = np.mgrid[0:48, 0:64]
COLOUR = np.dstack([COLUMNS * 4, ROWS * 5, 255 - COLUMNS * 2 - ROWS * 2]).astype(np.uint8)
GREY = COLOUR[..., 2]

# Red beside blue, 32 by 16, to be shown a quarter turn clockwise.
HEIC = base64.b64decode(
    "AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAcdtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAA"
    "AAAAAAAAADRpbG9jAAAAAERAAAIAAQAAAAAB6wABAAAAAAAAANUAAgAAAAACwAABAAAAAAAAAEQAAAA4aWluZgAAAAAA"
    "AgAAABVpbmZlAgAAAAABAABodmMxAAAAABVpbmZlAgAAAQACAABFeGlmAAAAAA5waXRtAAAAAAABAAABBmlwcnAAAADl"
    "aXBjbwAAAHVodmNDAQNwAAAAkAAAAAAAHvAA/P34+AAADwNgAAEAGEABDAH//wNwAAADAJAAAAMAAAMAHroCQGEAAQAp"
    "QgEBA3AAAAMAkAAAAwAAAwAeoCCBBZbqrprm4CGgwIAAAAyAAAADAIRiAAEABkQBwXPBiQAAABNjb2xybmNseAABAA0A"
    "BoAAAAAUaXNwZQAAAAAAAABAAAAAQAAAAChjbGFwAAAAIAAAAAEAAAAQAAAAAf///+AAAAAC////0AAAAAIAAAAQcGl4"
    "aQAAAAADCAgIAAAACWlyb3QDAAAAGWlwbWEAAAAAAAAAAQABBoECAwWEhgAAABppcmVmAAAAAAAAAA5jZHNjAAIAAQAB"
    "AAABIW1kYXQAAADRKAGvCchn/No5I1d//96Df//bZWh/Wqrit/+tQb7+pDb//IGT+U6/0MmqLsInxOGbo12rp72MDeTD"
    "EGNmG104/Sg0NrrWwEOn1AQ8G9X9reQOE8Zyf1/V1r0/C0YFKW2bZ3b6suKoBLVmfOyDzPr9rpteMVXhZUOq6QQf3AKY"
    "t2EYsLa5rBLXCYmu+kHMPj7IuDknoWtcPAVrGKo8nyAWVCrQeZ9fta0WS8cYaKZguvl+z20rZtdAB7h1tA6a7vRZ+uwk"
    "VUgYPeO4xjH+zhkI4igAAAAGRXhpZgAATU0AKgAAAAgAAgESAAMAAAABAAYAAAEyAAIAAAAUAAAAJgAAAAAyMDI0OjA1"
    "OjA2IDA3OjA4OjA5AA=="
)


def encoded(image, format="PNG", **options):
    stream = BytesIO()
    image = image if isinstance(image, Image.Image) else Image.fromarray(image)
    image.save(stream, format, **options)
    return stream.getvalue()


def difference(content, twin):
    image = decode(content)
    assert image.mode == "RGB"
    return np.abs(np.asarray(image, dtype=float) - np.atleast_3d(twin)).max()


def raw_png(width, height, depth, colour_type, rows):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    data = zlib.compress(b"".join(b"\0" + row for row in rows))
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b"")
    )


@pytest.mark.parametrize(
    ("format", "options", "tolerance"),
    [
        ("PNG", {}, 0),
        ("BMP", {}, 0),
        ("TIFF", {"compression": "tiff_lzw"}, 0),
        ("WEBP", {"lossless": True}, 0),
        ("JPEG", {"quality": 98, "subsampling": 0}, 6),
        ("AVIF", {"quality": 100, "subsampling": "4:4:4"}, 6),
    ],
)
class TestEachFormat:
    def test_gives_the_image(self, format, options, tolerance):
        content = encoded(COLOUR, format, **options)
        assert inspect(content) is None
        assert difference(content, COLOUR) <= tolerance

    @pytest.mark.filterwarnings("ignore:Corrupt EXIF")
    def test_is_refused_when_truncated(self, format, options, tolerance):
        content = encoded(COLOUR, format, **options)
        with pytest.raises(AnyshotError, match="damaged"):
            inspect(content[: len(content) * 4 // 5])

    def test_is_turned_upright(self, format, options, tolerance):
        if format == "BMP":
            pytest.skip("BMP has no EXIF.")
        exif = Image.Exif()
        exif[0x0112] = 6
        content = encoded(np.rot90(COLOUR).copy(), format, exif=exif, **options)
        assert difference(content, COLOUR) <= tolerance


@pytest.mark.parametrize("channels", [(), (3,), (4,)])
def test_deep_pixels_are_scaled_alike_in_strips_of_any_height(monkeypatch, channels):
    values = np.random.default_rng(0).integers(900, 1000, (9, 7, *channels), dtype=np.uint16)
    whole = pixels.from_array(values)
    monkeypatch.setattr(pixels, "_STRIP_PIXELS", 14)
    assert pixels.from_array(values).tobytes() == whole.tobytes()
    assert np.ptp(np.atleast_3d(whole)[..., :3]) == 255


def test_an_image_too_large_for_memory_is_only_skipped(monkeypatch):
    def exhaust(*arguments):
        raise MemoryError

    monkeypatch.setattr(pixels, "from_strips", exhaust)
    with pytest.raises(AnyshotError, match="not enough memory"):
        decode(encoded(GREY.astype(np.uint16)))


def test_heic_without_its_decoder_says_what_to_install(monkeypatch):
    monkeypatch.setattr("anyshot.sources.images.decoding._formats", lambda: ("JPEG",))
    with pytest.raises(AnyshotError, match=r"anyshot\[heic\]"):
        decode(HEIC)


def test_heic_is_turned_upright_dated_and_checked():
    image = decode(HEIC)
    assert image.size == (16, 32)
    assert image.getpixel((13, 2)) == pytest.approx((255, 0, 0), abs=5)
    assert inspect(HEIC) == datetime(2024, 5, 6, 7, 8, 9)
    with pytest.raises(AnyshotError, match="damaged"):
        inspect(HEIC[:-100])


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (COLOUR.astype(np.uint16) * 257, {"byteorder": ">", "compression": "zlib"}),
        (np.rint(COLOUR * (4095 / 255)).astype(np.uint16), {}),
        (np.moveaxis(COLOUR, 2, 0).astype(np.uint16) * 257, {"planarconfig": "separate"}),
        ((COLOUR / 255).astype(np.float32), {}),
        (np.rot90(COLOUR / 255), {"extratags": [(274, "H", 1, 6)]}),
    ],
)
def test_deep_colour_tiffs_match_their_twin(pixels, options):
    stream = BytesIO()
    tifffile.imwrite(stream, pixels, photometric="rgb", **options)
    assert inspect(stream.getvalue()) is None
    assert difference(stream.getvalue(), COLOUR) == 0


def test_cmyk_palette_and_grey_match_their_twins():
    palette = Image.fromarray(COLOUR).quantize(64)
    assert difference(encoded(Image.fromarray(COLOUR).convert("CMYK"), "TIFF"), COLOUR) == 0
    assert (
        difference(encoded(Image.fromarray(COLOUR).convert("CMYK"), "JPEG", quality=98), COLOUR) < 8
    )
    assert difference(encoded(palette), np.asarray(palette.convert("RGB"))) == 0
    assert difference(encoded(GREY), GREY) == 0


def test_transparency_lies_on_white():
    alpha = np.where(COLUMNS < 32, 0, 255).astype(np.uint8)
    assert (
        difference(encoded(np.dstack([COLOUR, alpha])), np.where(alpha[..., None], COLOUR, 255))
        == 0
    )
    assert difference(encoded(np.dstack([GREY, alpha])), np.where(alpha, GREY, 255)) == 0
    assert difference(encoded(Image.new("P", (4, 4), 0), transparency=0), 255) == 0


@pytest.mark.parametrize("white", [1023, 4095, 65535])
def test_deep_images_are_scaled_by_their_sensors_range(white):
    grey, colour = (np.rint(pixels * (white / 255)).astype(np.uint16) for pixels in (GREY, COLOUR))
    assert difference(encoded(grey), GREY) == 0
    assert difference(encoded(grey, "TIFF"), GREY) == 0
    rows = [row.astype(">u2").tobytes() for row in colour]
    assert difference(raw_png(64, 48, 16, 2, rows), COLOUR) == 0


@pytest.mark.parametrize("scale", [1 / 255, 1])
def test_float_images_are_scaled(scale):
    assert difference(encoded((GREY * scale).astype(np.float32), "TIFF"), GREY) == 0


def test_a_narrow_or_negative_range_is_stretched_and_gaps_are_black():
    ramp = np.tile(np.arange(256), (4, 1))
    assert difference(encoded((30_000 + ramp).astype(np.uint16)), ramp) == 0
    signed = (ramp - 100).astype(np.float32)
    signed[0, 0] = np.nan
    assert difference(encoded(signed, "TIFF"), ramp) == 0


@pytest.mark.parametrize("format", ["GIF", "TIFF", "PNG"])
def test_the_first_frame_stands_for_many(format):
    later = [Image.fromarray(255 - GREY)]
    assert difference(encoded(GREY, format, save_all=True, append_images=later), GREY) == 0


def test_a_jpeg_with_data_after_its_end_is_whole():
    assert inspect(encoded(COLOUR, "JPEG") + b"a motion clip") is None


def test_damaged_exif_does_not_spoil_an_image():
    content = encoded(COLOUR, exif=b"Exif\0\0nonsense")
    assert inspect(content) is None
    assert difference(content, COLOUR) == 0


def test_a_100_megapixel_photo_loads_small():
    content = encoded(Image.new("L", (12_000, 8_400), 90), "JPEG")
    image = decode(content, 224)
    assert 224 <= min(image.size) < 900
    assert image.getpixel((5, 5)) == (90, 90, 90)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [16_000, 100_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    with pytest.raises(AnyshotError, match="250 megapixels"):
        inspect(raw_png(side, side, 8, 0, [b""]))


def test_formats_that_run_programs_are_not_opened():
    with pytest.raises(AnyshotError, match="not an image"):
        decode(encoded(COLOUR, "EPS"))


@pytest.mark.parametrize(
    ("size", "expected"), [((1, 1), (1, 1)), ((5000, 2), (64, 1)), ((640, 320), (64, 32))]
)
def test_thumbnails_fit_and_are_never_enlarged(file, size, expected):
    source = read_source(file(encoded(Image.new("RGB", size, "white")), "a.png"))
    assert Image.open(BytesIO(thumbnail(source.images, 0, 64))).size == expected


def test_a_rotated_image_has_its_twins_thumbnail(file):
    exif = Image.Exif()
    exif[0x0112] = 6
    file(encoded(np.rot90(COLOUR).copy(), exif=exif), "a.png")
    images = read_source(file(encoded(COLOUR), "b.png").parent).images
    assert thumbnail(images, 0, 10) == thumbnail(images, 1, 10)
