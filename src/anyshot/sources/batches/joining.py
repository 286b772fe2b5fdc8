"""Several batches end to end, with one set of columns and ids that differ."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from anyshot.cache.keys import digest
from anyshot.errors import AnyshotError
from anyshot.messages import listed, quoted
from anyshot.sources.cache import Cache
from anyshot.sources.images.collections import JoinedImages
from anyshot.sources.samples import Source
from anyshot.sources.tables.cells import as_type, common_type
from anyshot.sources.tables.headers import header_key

BATCH = "batch"


def as_batch(source: Source, name: str) -> Source:
    """The source as one batch of this name, unless it consists of batches already."""
    if source.batches is not None:
        return source
    return replace(source, batches=source.samples.select(pl.lit(name).alias(BATCH), "id"))


def batches_of(source: Source) -> pl.DataFrame:
    """`Source.batches`, in which a source without any is one batch with an empty name."""
    batches = as_batch(source, "").batches
    assert batches is not None
    return batches


def colliding(batches: pl.DataFrame, taken: pl.Series | None = None) -> set[str]:
    """The batches with an id that an earlier one has, or that is `taken`."""
    repeated = ~batches["id"].is_first_distinct()
    if taken is not None:
        repeated |= batches["id"].is_in(taken.implode())
    return {*batches[BATCH].filter(repeated).unique()}


def with_prefixes(source: Source, prefixed: Collection[str]) -> Source:
    """The source with ids such as `monday/17` in these batches, and their own in the others."""
    long = pl.concat_str(BATCH, "id", separator="/")
    ids = pl.when(pl.col(BATCH).is_in([*prefixed])).then(long).otherwise("id").alias("id")
    return replace(source, samples=source.samples.with_columns(batches_of(source).select(ids)))


def with_features_of(first: Source, later: Source, name: str) -> Source:
    """The `later` source, called `name`, with just the learners that the `first` brings."""
    features = dict(later.features)
    if len(features) == len(first.features) == 1:
        features = dict(zip(first.features, features.values(), strict=True))
    for learner, earlier in first.features.items():
        if learner not in features:
            raise AnyshotError(
                f"{name} lacks the features {quoted(learner)}; it has {listed(features) or 'none'}."
            )
        if (width := features[learner].shape[1]) != earlier.shape[1]:
            raise AnyshotError(
                f"{name} has {width:,} numbers a sample in {quoted(learner)}, and the earlier "
                f"samples have {earlier.shape[1]:,}. They must come from the same model."
            )
    return replace(later, features={learner: features[learner] for learner in first.features})


class SharedColumns:
    """The columns that some batches have between them. `meet` each, and then `of` gives them all.

    A column keeps its first spelling, and a role such as the text keeps the first batch's column.
    """

    def __init__(self, first: Source) -> None:
        self._roles = first.chosen
        self._spellings: dict[str, str] = {}
        self._types: dict[str, set[pl.DataType]] = defaultdict(set)
        own, name = {*map(header_key, _own_columns(first).columns)}, first.batch_column or BATCH
        while header_key(name) in own:
            name = f"added_{name}"
        self.batch_column = name

    def meet(self, batch: Source) -> None:
        for column in self._renamed(batch):
            self._types[column.name] |= {column.dtype} if column.count() else set()

    def of(self, batch: Source) -> pl.DataFrame:
        own = pl.DataFrame(
            [*self._renamed(batch), batches_of(batch)[BATCH].alias(self.batch_column)]
        )
        cells = [as_type(own, name, common_type(types)) for name, types in self._types.items()]
        return pl.DataFrame([*cells, own[self.batch_column]])

    def name(self, column: str | None) -> str | None:
        return None if column is None else self._spellings.get(header_key(column), column)

    def _renamed(self, batch: Source) -> pl.DataFrame:
        ours, theirs, frame = self._roles, batch.chosen, _own_columns(batch)
        roles = [(theirs.id, ours.id), (theirs.label, ours.label), (theirs.image, ours.image)]
        roles += zip(reversed(theirs.texts), reversed(ours.texts), strict=False)
        keys = {*map(header_key, frame.columns)}
        moved = {old: new for old, new in roles if new and header_key(new) not in keys}
        names: dict[str, None] = {}
        for name in (moved.get(column, column) for column in frame.columns):
            if header_key(name) == header_key(self.batch_column):
                name = f"source_{name}"
            # Two columns of one table may differ only in letter case.
            if name not in self._types and self.name(name) not in names:
                name = self._spellings.setdefault(header_key(name), name)
            while name in names:
                name = f"source_{name}"
            names[name] = None
        return frame.rename(dict(zip(frame.columns, names, strict=True)))


def join(batches: Sequence[Source], cache: Path | None = None) -> Source:
    """One source, in which the first says how all were read. Their ids must differ already.

    With a `cache` folder, the joined features are memory maps under it.
    """
    first, columns = batches[0], SharedColumns(batches[0])
    for batch in batches:
        columns.meet(batch)
    samples = pl.concat([batch.samples for batch in batches], rechunk=True)
    features = {}
    if first.features:
        kept = Cache(cache, key=digest(samples["fingerprint"].str.join().item().encode()))
        for name in first.features:
            arrays = [batch.features[name] for batch in batches]
            features[name] = kept.array(name, partial(np.concatenate, arrays))
    classes, scores = tuple(dict.fromkeys(c for batch in batches for c in batch.classes)), None
    if all(batch.name_scores is not None for batch in batches):
        classes, scores = first.classes, np.concatenate([batch.name_scores for batch in batches])
    images = [batch.images for batch in batches]
    return replace(
        first,
        samples=samples,
        columns=pl.concat(map(columns.of, batches), rechunk=True),
        batches=pl.concat(map(batches_of, batches), rechunk=True),
        batch_column=columns.batch_column,
        classes=classes,
        images=JoinedImages.of(images, [*map(len, batches)]) if any(images) else None,
        features=features,
        name_scores=scores,
        skipped=tuple(sample for batch in batches for sample in batch.skipped),
    )


def _own_columns(source: Source) -> pl.DataFrame:
    return source.columns.drop(source.batch_column) if source.batch_column else source.columns
