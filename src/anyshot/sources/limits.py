"""The largest input that Anyshot reads."""

from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from anyshot.errors import AnyshotError

MAX_PIXELS = 250_000_000
MAX_IMAGE_BYTES = 1_000_000_000
MAX_CLASSES = 10_000
MAX_ATTRIBUTES = 10_000
MAX_SHEET_CELLS = 20_000_000

MAX_EXPANSION = 200
"""How many times its packed size the content of a zip, .npz, .mat, .xlsx or Parquet file may be."""
FREE_EXPANSION_BYTES = 500_000_000
"""Content up to this size is read however tightly it is packed."""


def check_count(count: int, limit: int, things: str, origin: str) -> None:
    """Refuse `count` `things` from `origin` if they are more than `limit`."""
    if count > limit:
        raise AnyshotError(f"{origin} has {count:,} {things}; the limit is {limit:,}.")


def check_expansion(
    size: int, packed: Path, remedy: str = "unpack it or save it uncompressed", copies: int = 1
) -> None:
    """Refuse a file whose content would take `size` bytes, if that is too many for it."""
    if size > max(FREE_EXPANSION_BYTES / copies, MAX_EXPANSION * packed.stat().st_size):
        raise AnyshotError(
            f"{packed.name} would expand to {size / 1e9:,.1f} GB, more than {MAX_EXPANSION} times "
            f"its size. If you trust it, {remedy}."
        )


def check_text_expansion(size: int, packed: Path) -> None:
    """Texts get a tenth of the free allowance, since reading and encoding copy them many times."""
    check_expansion(size, packed, "save it as CSV or JSON Lines", copies=10)


def check_archive(archive: ZipFile, path: Path) -> None:
    """Refuse an archive that would expand too far, going by its directory alone."""
    members = archive.infolist()
    check_expansion(sum(member.file_size for member in members), path)
    # zipfile can bound the output of no other method.
    if any(m.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or m.flag_bits & 1 for m in members):
        raise AnyshotError(
            f"{path.name} is encrypted or unusually compressed. Unpack it and open the folder."
        )
