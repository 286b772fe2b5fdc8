"""Naming a new batch and copying it into the project, ahead of the edit that adds it."""

from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, replace
from datetime import date
from itertools import count
from pathlib import Path

import numpy as np
import polars as pl

from anyshot.cache.keys import digest
from anyshot.errors import AnyshotError
from anyshot.numerics.arrays import IntArray
from anyshot.progress import Progress
from anyshot.project.batches import copies
from anyshot.project.batches.joined import Addition, with_batches
from anyshot.project.batches.repeats import earlier_rows
from anyshot.project.storage.anchors import MISSING, Reading
from anyshot.sources.batches.joining import BATCH, as_batch, batches_of, colliding, with_prefixes
from anyshot.sources.samples import Source


@dataclass(frozen=True)
class Arrival:
    before: Reading
    after: Reading
    """With the new samples at its end, or with those of a lost copy back in their place."""
    rows: IntArray
    """Where each sample of the batch is in `after`, whether it is new or was there already."""
    addition: Addition | None = None
    """None if there is nothing for the history to record."""


def prepare(
    folder: Path, before: Reading, first: str, new: Source, progress: Progress, corrections: bool
) -> Arrival:
    """`first` names the project's own source, unless an earlier batch has settled that."""
    additions = [Addition(**record) for record in before.batches]
    first = additions[0].first if additions else first
    batches = batches_of(new)
    # Ids that a folder of tables has made long stay so, as the table of its predictions has them.
    long = {*batches[BATCH].filter(new.samples["id"] != batches["id"]).unique()}
    old, new = as_batch(before.source, first), with_prefixes(new, ())
    # Corrected rows were sought in the project already.
    rows = np.full(len(new), MISSING) if corrections else earlier_rows(new, old)
    is_new = rows == MISSING
    if not is_new.any():
        return Arrival(before, before, rows)
    fresh = new if is_new.all() else new.take(np.flatnonzero(is_new))
    key = digest(_contents(fresh))
    lost = next((each for each in additions if each.copy == key), None)
    addition = lost or _named(key, fresh, old, additions, first, rows[~is_new], long, corrections)
    try:
        copies.write_lasting(addition.entry(folder), fresh, progress)
    except OSError as error:
        raise AnyshotError(f"Cannot copy the batch into {folder}: {error.strerror}.") from error
    if lost:
        after = with_batches(before.own, before.batches, folder)
        return Arrival(before, after, earlier_rows(new, after.source))
    after = with_batches(before.own, [*before.batches, asdict(addition)], folder)
    rows[is_new] = len(before.source) + np.arange(len(fresh))
    return Arrival(before, after, rows, addition)


def _contents(source: Source) -> bytes:
    return source.samples.with_columns(batches_of(source)[BATCH].rle_id()).write_csv().encode()


def _named(
    key: str,
    fresh: Source,
    old: Source,
    additions: list[Addition],
    first: str,
    repeated: IntArray,
    long: set[str],
    corrections: bool,
) -> Addition:
    ids, batches = old.samples["id"], batches_of(fresh)
    wishes = batches[BATCH].unique(maintain_order=True).to_list()
    to_prefix = {*wishes} if fresh.numbered else long | _colliding(fresh, long, ids)
    taken = {*batches_of(old)[BATCH].unique(), *(name for a in additions for name in a.names)}
    # The corrected rows of a file, and then its other rows, are one batch.
    unfinished = taken - {name for a in additions if not a.corrections for name in a.names}
    unfinished &= {name for a in additions for name in a.names}
    if not corrections:
        unfinished &= {*batches_of(old)[BATCH].gather(repeated).unique()}
    addition = Addition(key, [], [], first, corrections)
    avoided = taken - unfinished
    while True:
        names = _free_names(wishes, avoided)
        prefixed = [name for wish, name in zip(wishes, names, strict=True) if wish in to_prefix]
        addition = replace(addition, names=names, prefixed=prefixed)
        named = addition.named(fresh)
        # A long id may be taken too, as `fox/1.jpg` is by a file in the folder of that name.
        clashes = colliding(batches_of(named).with_columns(named.samples["id"]), ids)
        if not clashes:
            return addition
        avoided |= clashes
        to_prefix |= {wish for wish, name in zip(wishes, names, strict=True) if name in clashes}


def _colliding(fresh: Source, long: set[str], taken: pl.Series) -> set[str]:
    return colliding(batches_of(fresh).filter(~pl.col(BATCH).is_in([*long])), taken)


def _free_names(wishes: list[str], taken: Collection[str]) -> list[str]:
    """A name that comes again, as a daily `today.csv` does, is told apart by the date."""

    def forms(wish: str) -> Iterator[str]:
        yield wish
        yield (dated := f"{wish}-{date.today()}")
        yield from (f"{dated}-{number}" for number in count(2))

    names: dict[str, None] = {}
    for wish in wishes:
        names[next(name for name in forms(wish) if name not in taken and name not in names)] = None
    return [*names]
