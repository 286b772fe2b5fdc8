"""Features computed elsewhere and added to a project, which keeps a copy: it cannot remake them."""

from pathlib import Path

import numpy as np
import polars as pl

from anyshot.cache.keys import digest
from anyshot.errors import AnyshotError
from anyshot.messages import listed
from anyshot.numerics.arrays import FloatArray
from anyshot.project.storage.anchors import MISSING, locate
from anyshot.sources import atomic_write, write_table
from anyshot.sources.samples import Source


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
    name = digest(list(arrays), *arrays.values())
    place = folder / "features" / name
    for number, array in enumerate(arrays.values()):
        with atomic_write(place / f"{number}.npy") as stream:
            np.save(stream, array)
    write_table(source.samples.select("id", "fingerprint"), place / "samples.parquet")
    write_table(pl.DataFrame({"learner": list(arrays)}), place / "learners.parquet")
    return name


def read(folder: Path, name: str, source: Source) -> dict[str, FloatArray]:
    """The kept features in the source's order. A sample that came later gets their mean."""
    place = folder / "features" / Path(name).name
    rows = locate(source.samples, pl.read_parquet(place / "samples.parquet"))
    features = {}
    for number, learner in enumerate(pl.read_parquet(place / "learners.parquet")["learner"]):
        kept = np.load(place / f"{number}.npy", mmap_mode="r")
        if np.array_equal(rows, np.arange(len(kept))):
            features[learner] = kept
        else:
            features[learner] = kept[rows]
            features[learner][rows == MISSING] = kept.mean(axis=0, dtype=np.float64)
    return features
