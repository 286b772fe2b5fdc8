"""The images that a table names by their paths, or holds itself."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from os.path import lexists
from pathlib import Path
from posixpath import basename, splitext
from typing import Any
from urllib.parse import unquote

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import listed, option
from anyshot.progress import Progress
from anyshot.sources.cache import Cache
from anyshot.sources.file_trees import IMAGE_SUFFIXES, Folder
from anyshot.sources.images.collections import FileImages
from anyshot.sources.images.decoding import starts_like_image
from anyshot.sources.images.scanning import scan_files

PATHS_FROM = "anyshot:paths-from"
"""The key under which a Parquet file may name the folder that its image paths start from."""

_MOST_NEARBY = 100
_USUAL_SUFFIXES = (
    ".jpg",
    ".jpeg",
    ".png",
    ".tif",
    ".tiff",
    ".webp",
    ".bmp",
    ".JPG",
    ".JPEG",
    ".PNG",
)
_LABEL_STUDIO = re.compile(r"^/data/(upload/\d+/[0-9a-f]{8}-|local-files/\?d=)")


@dataclass(frozen=True)
class ImagePlaces:
    """Where the images of the `table` file may lie. The user may have `given` their folder."""

    table: Path
    given: str | None = None
    held: Mapping[str, bytes] = field(default_factory=dict)
    """The images of a table in memory, by the names that it has for them."""
    _indexes: dict[Path, dict[str, str]] = field(default_factory=dict)

    def folder(self, names: Iterable[str | None]) -> Path | None:
        """The folder that holds these files, which may lack their extension."""
        home, preview = self.table.parent, [*map(_tidy, islice(filter(None, names), 100))]
        if self.given:
            place = next((p for p in (home / self.given, Path(self.given)) if p.is_dir()), None)
            if place is None:
                raise AnyshotError(f"The folder of images {self.given} does not exist.")
            found = any(lexists(place / name) for name in self._files(place, preview))
            return place.resolve() if found else None
        usual = [home, home / "images", home / self.table.stem, home.parent]
        if self.table.suffix == ".parquet" and self.table.is_file():
            usual.insert(1, Path(pl.read_parquet_metadata(self.table).get(PATHS_FROM, home)))
        if best := _holding(usual, preview):
            return best[0]
        nearby = chain([home.parent / "images"], home.glob("[!.]*/"), home.glob("[!.]*/[!.]*/"))
        best = _holding(islice(nearby, _MOST_NEARBY), preview)
        # Beside train.csv, train_images/ and test_images/ may both have a 1.jpg.
        best = [p for p in best if self.table.stem in str(p).removeprefix(str(home))] or best
        if len(best) > 1:
            raise AnyshotError(
                f"Several folders hold the images that {self.table.name} names: "
                f"{listed([*map(str, best)])}. Choose one with {option('image_folder')}."
            )
        return next(iter(best), None)

    def images(self, cells: pl.Series, folder: Path | None) -> FileImages[Any]:
        """The images in a column, whose paths start at `folder`."""
        held, place = self.held, folder or self.table.parent
        if holds_bytes(cells):
            rows = [c if isinstance(c, dict) else {"bytes": c, "path": ""} for c in cells.to_list()]
            names = [f"row {k}.png" if c["bytes"] else c["path"] or "" for k, c in enumerate(rows)]
            held = {name: c["bytes"] for name, c in zip(names, rows, strict=True) if c["bytes"]}
        else:
            names = [*map(_tidy, cells.fill_null(""))]
            names = self._files(place, names) if folder else names
        if held:
            return MemoryImages(MemoryFiles(held, Folder(place)), names)
        return FileImages(Folder(place), names)

    def _files(self, place: Path, names: list[str]) -> list[str]:
        """A name may lack its extension and, in a folder that was given, its subfolders."""
        return [
            name
            if (not self.given and name.lower().endswith(IMAGE_SUFFIXES)) or lexists(place / name)
            else self._index(place).get(name, name)
            for name in names
        ]

    def _index(self, place: Path) -> dict[str, str]:
        if place not in self._indexes:
            files = [
                n for n in Folder(place).listing().stamps if n.lower().endswith(IMAGE_SUFFIXES)
            ]
            pairs = {(k, n) for n in files for k in (basename(n), splitext(basename(n))[0])}
            counts = Counter(key for key, _ in pairs)
            unique = {key: name for key, name in pairs if counts[key] == 1}
            self._indexes[place] = unique | {splitext(name)[0]: name for name in files}
        return self._indexes[place]


def _tidy(name: str) -> str:
    if _LABEL_STUDIO.match(name):
        return unquote(_LABEL_STUDIO.sub("", name))
    return name.strip().replace("\\", "/")


def _holding(places: Iterable[Path], names: list[str]) -> list[Path]:
    """Those of the places that hold the most of the files."""
    stems = [name for name in names[:10] if not name.lower().endswith(IMAGE_SUFFIXES)]
    files = [name for name in names if name.lower().endswith(IMAGE_SUFFIXES)]
    files += [stem for stem in stems if "/" in stem.strip("/")]
    files += [stem + suffix for stem in stems for suffix in _USUAL_SUFFIXES]
    counts = {p: sum(lexists(p / file) for file in files) for p in places if p.is_dir()}
    return [place for place, count in counts.items() if count == max(counts.values()) > 0]


def holds_bytes(cells: pl.Series) -> bool:
    """Whether a column holds image files, bare or as Hugging Face's {bytes, path}."""
    if isinstance(cells.dtype, pl.Struct):
        return set(cells.struct.fields) == {"bytes", "path"}
    return cells.dtype == pl.Binary and any(starts_like_image(c[:16]) for c in cells[:9] if c)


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
    files = scan_files(images.store, stamps, cache, progress)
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
