"""The images that a table names by their paths."""

from pathlib import Path

import polars as pl

from anyshot.progress import Progress
from anyshot.sources.cache import Cache
from anyshot.sources.file_trees import Folder
from anyshot.sources.images.collections import FileImages
from anyshot.sources.images.scanning import scan_images

PATHS_FROM = "anyshot:paths-from"
"""The key under which a Parquet file may name the folder that its image paths start from."""


def image_folder(table: Path, names: list[str]) -> Folder:
    """Where a table's relative paths start: its own folder, or else one that holds the files."""
    home = table.absolute().parent
    places = [home, home / "images", home / table.stem, home.parent]
    if table.suffix == ".parquet" and (start := pl.read_parquet_metadata(table).get(PATHS_FROM)):
        places.insert(1, Path(start))
    preview = [name for name in names[:100] if name]
    return max(map(Folder, places), key=lambda folder: sum(bool(folder.stamp(n)) for n in preview))


def scan_rows(images: FileImages[Folder], cache: Cache, progress: Progress) -> pl.DataFrame:
    """The fingerprint or problem of each row's file. Rows may share a file."""
    stamps = {name: images.store.stamp(name) for name in images.names}
    files = scan_images(images.store, stamps, cache, progress)
    files = files.with_columns(path=pl.Series(list(stamps)))
    problem = (
        pl.when(pl.col("path") == "")
        .then(pl.lit("the path is blank"))
        .when(pl.col("path").str.contains("^[a-z0-9]+://"))
        .then(pl.lit("it is an address, and Anyshot reads only local files"))
        .when(pl.col("fingerprint").is_null())
        .then(pl.col("problem").fill_null("it is missing, or not an image"))
    )
    rows = pl.DataFrame({"path": images.names})
    return rows.join(files, on="path", maintain_order="left").select("fingerprint", problem=problem)
