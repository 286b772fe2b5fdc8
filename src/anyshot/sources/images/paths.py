"""The images that a table names by their paths."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from anyshot.progress import Progress
from anyshot.sources.cache import Cache
from anyshot.sources.file_trees import Folder
from anyshot.sources.images.collections import FileImages
from anyshot.sources.images.scanning import scan_images

PATHS_FROM = "anyshot:paths-from"
"""The key under which a Parquet file may name the folder that its image paths start from."""

FindImages = Callable[[list[str]], FileImages[Any]]
"""From the paths in a table to the images."""


def table_images(table: Path, names: list[str]) -> FileImages[Folder]:
    """Relative paths start at the table's own folder, or else at one that holds the files."""
    home = table.absolute().parent
    places = [home, home / "images", home / table.stem, home.parent]
    if table.suffix == ".parquet" and (start := pl.read_parquet_metadata(table).get(PATHS_FROM)):
        places.insert(1, Path(start))
    preview = [name for name in names[:100] if name]
    best = max(map(Folder, places), key=lambda folder: sum(bool(folder.stamp(n)) for n in preview))
    return FileImages(best, names)


@dataclass(frozen=True)
class MemoryFiles:
    """Files' contents by name. Any other name is a path from `folder`."""

    contents: Mapping[str, bytes]
    folder: Folder

    def read(self, name: str, count: int | None = None) -> bytes:
        if name in self.contents:
            return self.contents[name][:count]
        return self.folder.read(name, count)

    def stamp(self, name: str) -> str:
        return name if name in self.contents else self.folder.stamp(name)


class MemoryImages(FileImages[MemoryFiles]):
    def take(self, rows: Sequence[int]) -> "MemoryImages":
        """With only these rows' files, since a part may be sent to a worker."""
        names, held = [self.names[row] for row in rows], self.store.contents
        contents = {name: held[name] for name in names if name in held}
        return MemoryImages(MemoryFiles(contents, self.store.folder), names)


def scan_rows(images: FileImages[Any], cache: Cache, progress: Progress) -> pl.DataFrame:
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
