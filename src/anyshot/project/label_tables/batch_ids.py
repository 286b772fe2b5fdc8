"""Ids as a batch had them before it joined the project, where another sample may have the same."""

from collections.abc import Callable
from dataclasses import replace

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import listed, option, quoted, unknown
from anyshot.numerics.arrays import IntArray
from anyshot.sources import class_key
from anyshot.sources.batches.joining import BATCH, batches_of, with_prefixes
from anyshot.sources.labels import class_keys
from anyshot.sources.samples import Source

Predictions = Callable[[IntArray], pl.Series]
"""The present label of some rows of the source, as text."""
CHANCE = 0.01
"""Labels that fit a batch's predictions better than they would so rarely by chance are its own."""


def only_batch(source: Source, name: str) -> tuple[Source, dict[str, str]]:
    """One batch under its own ids, and the project's id for each of them."""
    names = batches_of(source)[BATCH]
    if source.batches is None:
        raise AnyshotError(f"The project has no batches, so leave out {option('batch')}.")
    if name not in names:
        raise unknown("batch", "name", name, names.unique(maintain_order=True))
    part = source.take((names == name).arg_true().to_numpy())
    own = replace(with_prefixes(part, ()), batches=None, skipped=())
    ids = dict(zip(own.samples["id"], part.samples["id"], strict=True))
    return own, ids | {long: long for long in ids.values()}


def in_project_ids(
    frame: pl.DataFrame, found: pl.Series, source: Source, table: str, predicted: Predictions | None
) -> tuple[pl.Series, list[str]]:
    """The ids of a table's rows as the project has them, and a note if that is in doubt.

    `frame` has each row's `id`, `label` and any `batch`, and `found` the project's id that the
    `id` would mean by itself. A row with a key or a text is left to be matched by that.
    """
    samples = batches_of(source).rename({"id": "own"}).with_columns(sample=source.samples["id"])
    samples = samples.with_row_index("row")
    by_id = pl.col("content").is_null() & pl.col("text").is_null()
    rows = frame.select("id", "label", BATCH, by_id=by_id, sample=found).with_row_index("place")
    rows = rows.filter("by_id").drop("by_id")
    told = _in_named_batches(rows.drop_nulls([BATCH, "id"]), samples)
    rows = rows.join(told, "place", "anti").drop(BATCH)
    named = samples.select("sample", "own", named="row")
    rows = rows.join(named, "sample", "left").with_columns(pl.col("own").fill_null(pl.col("id")))
    # Only a table in the project's ids would have one with a batch's name in front.
    is_long = pl.col("id").eq_missing(pl.col("sample")) & (pl.col("id") != pl.col("own"))
    others = rows.filter(~is_long).join(samples, "own", suffix="_meant")
    others = others.filter(pl.col("row").ne_missing(pl.col("named")))
    strange = others.filter(pl.col("sample").is_null())
    doubtful = others.drop_nulls("sample")
    sole = strange.filter(pl.len().over("place") == 1)
    notes = []
    if len(sole) < len(strange) or (len(strange) and len(doubtful)):
        raise _ambiguous(table, strange[BATCH], source)
    doubtful = doubtful.filter(2 * pl.len().over(BATCH) > len(rows))
    if len(doubtful) and not rows.select(is_long.any()).item():
        if evident := _evident(doubtful, samples, predicted):
            raise _ambiguous(table, pl.Series(evident), source)
        names = doubtful[BATCH].unique(maintain_order=True).reverse()
        notes.append(
            f"Took the ids of {table} for the project's own, though the batch {listed(names, 3)} "
            f"came with the same ones. If you meant those, undo this and give "
            f"{option('batch', names[0])}."
        )
    meant = pl.concat([part.select("place", "sample_meant") for part in (told, sole)])
    meant = meant.sort("place")
    return frame["id"].clone().scatter(meant["place"], meant["sample_meant"]), notes


def _in_named_batches(rows: pl.DataFrame, samples: pl.DataFrame) -> pl.DataFrame:
    """With `sample_meant`, which is never of another batch than the one that the row names."""
    names = samples[BATCH].unique(maintain_order=True).to_list()
    spellings = {class_key(name): name for name in names}
    meant = {}
    for cell in rows[BATCH].unique(maintain_order=True):
        meant[cell] = cell if cell in names else spellings.get(class_key(cell))
        if meant[cell] is None:
            raise unknown("batch", "name", cell, names)
    rows = rows.with_columns(pl.col(BATCH).replace(meant))
    by_own = samples.select(BATCH, id="own", by_own="sample")
    by_found = samples.select(BATCH, "sample", by_found="sample")
    rows = rows.join(by_own, [BATCH, "id"], "left").join(by_found, [BATCH, "sample"], "left")
    lacking = pl.concat_str(BATCH, "id", separator="/")
    return rows.with_columns(sample_meant=pl.coalesce("by_own", "by_found", lacking))


def _evident(
    doubtful: pl.DataFrame, samples: pl.DataFrame, predicted: Predictions | None
) -> list[str]:
    """The batches whose table this seems to be: by its size, or by what its labels fit."""
    from scipy.stats import binom

    sizes = dict(samples[BATCH].value_counts().iter_rows())
    named_sizes = {sizes[name] for name in samples[BATCH].gather(doubtful["named"]).unique()}
    batches, evident = doubtful.partition_by(BATCH), []
    for rows in batches:
        name = rows[BATCH][0]
        if len(rows) == sizes[name] and len(rows) not in named_sizes:
            evident.append(name)
        elif predicted:
            labels = class_keys(rows["label"]).fill_null("")
            ours, theirs = (class_keys(predicted(rows[k].to_numpy())) for k in ("named", "row"))
            fits = (labels == theirs).sum()
            shares = theirs.drop_nulls().value_counts(normalize=True).iter_rows()
            chance = labels.replace_strict(dict(shares), default=0, return_dtype=pl.Float64).mean()
            unlikely = binom.sf(fits - 1, len(rows), chance) < CHANCE / len(batches)
            evident += [name] * bool(unlikely and fits > (labels == ours).sum())
    return evident


def _ambiguous(table: str, batches: pl.Series, source: Source) -> AnyshotError:
    names = batches.unique(maintain_order=True).reverse()
    return AnyshotError(
        f"{table} seems to use the ids that the batch {listed(names, 3)} came with, which other "
        f"samples have too. Say whose they are with {option('batch')}, or in a column "
        f"{quoted(source.batch_column or BATCH)}."
    )
