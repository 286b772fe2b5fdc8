"""Features computed elsewhere and added to a project, which keeps a copy: it cannot remake them."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl

from anyshot.cache.keys import checksum, digest
from anyshot.errors import AnyshotError
from anyshot.messages import listed
from anyshot.numerics.arrays import FloatArray
from anyshot.project.storage.anchors import MISSING, locate
from anyshot.sources import atomic_write, write_table
from anyshot.sources.samples import Source

_CHECKSUM = "checksum"


def keep(folder: Path, added: Source, source: Source) -> str:
    """Copy `added`'s features, matched to the source by id or else by order; give their name."""
    if not added.features:
        raise AnyshotError(
            "That file holds no features. Give a .npy, a .npz or a table of vectors."
        )
    if added.numbered:
        if len(added) != len(source):
            raise AnyshotError(
                f"The features have {len(added):,} rows and the project {len(source):,} samples. "
                "Give a row for each sample, in the order of the predictions, or add ids."
            )
        rows = np.arange(len(source))
    else:
        numbered = added.samples.select("id").with_row_index()
        found = source.samples.join(numbered, "id", "left", maintain_order="left")
        absent = found.filter(pl.col("index").is_null())["id"]
        if len(absent):
            raise AnyshotError(f"The features have no row for {listed(absent.to_list())}.")
        rows = found["index"].to_numpy()
    arrays = {name: raw[rows] for name, raw in added.features.items()}
    name = _name(arrays)
    place = _place(folder, name)
    for number, array in enumerate(arrays.values()):
        with atomic_write(place / f"{number}.npy") as stream:
            np.save(stream, array)
    write_table(source.samples.select("id", "fingerprint"), place / "samples.parquet")
    write_table(pl.DataFrame({"learner": list(arrays)}), place / "learners.parquet")
    with atomic_write(place / _CHECKSUM) as stream:
        stream.write(_checksum(place))
    return name


def read(folder: Path, name: str, source: Source) -> dict[str, FloatArray]:
    """The kept features in the source's order; none if their files are gone or damaged.

    A sample that came later gets their mean.
    """
    found = _intact(_place(folder, name))
    if found is None:
        return {}
    samples, features = found
    rows = locate(source.samples, samples)
    if not np.array_equal(rows, np.arange(len(samples))):
        for learner, kept in features.items():
            features[learner] = kept[rows]
            features[learner][rows == MISSING] = kept.mean(axis=0, dtype=np.float64)
    return features


def written_at(folder: Path, name: str) -> int | None:
    """When `keep` last wrote these features, if they are there."""
    with suppress(OSError):
        return (_place(folder, name) / _CHECKSUM).stat().st_mtime_ns
    return None


def lost_note(name: str) -> str:
    return (
        f"The project's folder features/{name} is missing or damaged, so its learners are left "
        "out. Add the same feature file again to have them back."
    )


def _intact(place: Path) -> tuple[pl.DataFrame, dict[str, FloatArray]] | None:
    with suppress(OSError, ValueError, EOFError, pl.exceptions.PolarsError):
        has_checksum = (place / _CHECKSUM).exists()
        if has_checksum and (place / _CHECKSUM).read_bytes() != _checksum(place):
            return None
        learners = pl.read_parquet(place / "learners.parquet", glob=False)["learner"]
        features = {
            learner: np.load(place / f"{number}.npy", mmap_mode="r")
            for number, learner in enumerate(learners)
        }
        # Format 1 has only the folder's name to check by, which is slower.
        if has_checksum or _name(features) == place.name:
            return pl.read_parquet(place / "samples.parquet", glob=False), features
    return None


def _checksum(place: Path) -> bytes:
    files = [*place.glob("[0-9]*.npy"), place / "learners.parquet", place / "samples.parquet"]
    return digest([checksum(file) for file in sorted(files)]).encode()


def _name(features: dict[str, FloatArray]) -> str:
    return digest(list(features), *features.values())


def _place(folder: Path, name: str) -> Path:
    return folder / "features" / Path(name).name
