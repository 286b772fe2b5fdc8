"""Which samples of a new batch a project has already."""

import numpy as np
import polars as pl

from anyshot.numerics.arrays import IntArray
from anyshot.project.storage.anchors import MISSING
from anyshot.sources.batches.joining import BATCH, batches_of
from anyshot.sources.samples import Source
from anyshot.sources.tables.cells import as_text


def earlier_rows(new: Source, old: Source) -> IntArray:
    """For each `new` sample its row in `old`, or `MISSING`.

    Equal content is not enough: two customers may write the same words, and both must be counted.
    """
    if new.numbered and (rows := _reordered(new, old)) is not None:
        return rows
    ours, theirs = (_identities(source) for source in (new, old))
    theirs = theirs.rename({BATCH: "earlier", "row": "found"}).join(ours, "id", "semi")
    same = ours.join(theirs, ["id", "fingerprint"])
    pair = [BATCH, "earlier"]
    agreeing = same.group_by(pair).len("agreeing")
    shared = ours.join(agreeing, BATCH).join(theirs, ["earlier", "id"], "semi")
    # Where ids start again each day, a few agree by chance. In a repeated file, most do.
    related = shared.filter(2 * pl.col("agreeing") > pl.len().over(pair))
    same = same.join(related, pair, "semi").group_by("row").agg(pl.min("found"))
    rows = np.full(len(new), MISSING)
    rows[same["row"].to_numpy()] = same["found"].to_numpy()
    return rows


def _identities(source: Source) -> pl.DataFrame:
    return batches_of(source).with_columns(source.samples["fingerprint"]).with_row_index("row")


def _reordered(new: Source, old: Source) -> IntArray | None:
    """Row numbers say nothing once a file is sorted, so its rows are sought by all their cells."""
    if not new.samples["fingerprint"].is_in(old.samples["fingerprint"].implode()).all():
        return None
    apart = {new.chosen.label, new.batch_column, old.batch_column, *new.chosen.texts}
    names = [name for name in new.columns.columns if name in {*old.columns.columns} - apart]

    def keyed(source: Source, rows: pl.Series) -> pl.DataFrame:
        cells = [as_text(source.columns[name].gather(rows)).fill_null("") for name in names]
        key = pl.concat_str(source.samples["fingerprint"].gather(rows), *cells, separator="\t")
        turn = pl.int_range(pl.len()).over("key")
        return pl.select(key=key, row=rows).with_columns(turn=turn)

    alike = old.samples["fingerprint"].is_in(new.samples["fingerprint"].implode()).arg_true()
    wanted = keyed(new, pl.int_range(len(new), eager=True)).drop("row")
    found = wanted.join(keyed(old, alike), ["key", "turn"], "left", maintain_order="left")["row"]
    return None if found.has_nulls() else found.to_numpy().astype(np.int64)
