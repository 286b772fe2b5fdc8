"""A project's samples: those of its own source, and then each batch that was added."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from anyshot.cache.disk import Entry
from anyshot.messages import listed
from anyshot.project.batches import copies
from anyshot.project.storage.anchors import Reading
from anyshot.sources.batches.joining import (
    BATCH,
    as_batch,
    batches_of,
    join,
    with_features_of,
    with_prefixes,
)
from anyshot.sources.samples import Source


@dataclass(frozen=True)
class Addition:
    """What one edit added: a batch, or one for each table of a folder."""

    copy: str
    """The key of its samples' files under `batches/`."""
    names: Sequence[str]
    """The names of its batches, in the order in which they come in the copy."""
    prefixed: Sequence[str]
    """Those whose ids begin with that name."""
    first: str
    """The name of the batch that the project was made from."""
    corrections: bool = False
    """Whether it holds only those rows of its source whose predictions were corrected."""

    def entry(self, folder: Path) -> Entry:
        return Entry(folder / "batches", Path(self.copy).name)

    def named(self, samples: Source) -> Source:
        """The copy's samples with the batch names and ids that they have in the project."""
        batches = batches_of(samples)
        names = dict(zip(batches[BATCH].unique(maintain_order=True), self.names, strict=True))
        renamed = replace(samples, batches=batches.with_columns(pl.col(BATCH).replace(names)))
        return with_prefixes(renamed, self.prefixed)


def with_batches(own: Source, records: Sequence[Mapping[str, Any]], folder: Path) -> Reading:
    """The reading of the project in `folder`, from its source and its `BATCH` decisions."""
    additions, added, notes = [Addition(**record) for record in records], [], []
    for addition in additions:
        if copy := copies.read(addition.entry(folder)):
            added.append(addition.named(with_features_of(own, copy, listed(addition.names))))
        else:
            notes.append(
                f"The project's copy of the batch {listed(addition.names, 3)} is missing or "
                "damaged, so its samples are left out. Their labels are kept: add the same source "
                "again to have them back."
            )
    if not added:
        return Reading(own, replace(own, notes=(*own.notes, *notes)) if notes else own, records)
    first = additions[0].first
    own = _giving_way(as_batch(own, first), pl.concat(part.samples for part in added), first)
    source = join([own, *added], folder / "cache" / "batches")
    return Reading(own, replace(source, notes=(*own.notes, *notes)), records)


def _giving_way(own: Source, added: pl.DataFrame, name: str) -> Source:
    """The source may have gained, since, an id that a batch has. The batch's sample keeps it.

    With the same content too it is the same sample, which is not counted twice.
    """
    taken = own.samples["id"].is_in(added["id"].implode())
    if not taken.any():
        return own
    new = own.samples.with_row_index().join(added, ["id", "fingerprint"], "anti")["index"].sort()
    ids = pl.when(taken).then(pl.concat_str(pl.lit(f"{name}/"), "id")).otherwise("id").alias("id")
    return replace(own, samples=own.samples.with_columns(ids)).take(new.to_numpy())
