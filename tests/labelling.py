"""Reading label tables without a project, and what a project holds, for tests."""

import polars as pl

from anyshot.exchange.importing import read_export
from anyshot.project.edits.given_labels import by_row
from anyshot.project.label_tables.reading import read_labels
from anyshot.sources import Skipped, Source, SourceOptions
from anyshot.sources.fingerprints import text_fingerprints
from anyshot.sources.samples import sample_frame


def labels_in(data, ids, *, texts=None, skipped=(), known=(), notes=None, **options):
    """The class that a table gives to each of some samples, by id."""
    ids = pl.Series(list(ids), dtype=pl.String)
    texts = None if texts is None else pl.Series(texts)
    fingerprints = text_fingerprints(ids if texts is None else texts).to_series()
    source = Source(
        "vectors" if texts is None else "texts",
        sample_frame(fingerprints, ids, texts=texts),
        pl.DataFrame(),
        skipped=tuple(Skipped(sample, "it is broken") for sample in skipped),
    )
    rows = read_labels(read_export(data), source, SourceOptions(**options), known)
    found = by_row(rows, source, [] if notes is None else notes)
    return {ids[row]: label for row, label in found.items()}


def shots(project, by="id"):
    """What people have labelled, with None for junk."""
    return dict(project.predictions().filter(labelled_by="person")[by, "label"].rows())


def filled(table, labels, by="id"):
    """The table with some cells of its label column typed over."""
    typed = pl.col(by).replace_strict(labels, default=None, return_dtype=pl.String)
    return table.with_columns(
        label=pl.when(pl.col(by).is_in(list(labels))).then(typed).otherwise("label")
    )
