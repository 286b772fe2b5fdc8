"""Ground truth, which scores predictions and never reaches a model."""

from collections.abc import Callable, Mapping

import numpy as np
import polars as pl

from anyshot.cache.keys import digest
from anyshot.methods.contracts import UNLABELLED, AnswerArray
from anyshot.numerics.arrays import IntArray
from anyshot.project.storage.anchors import MISSING, Reading, locate
from anyshot.project.storage.decisions import Decisions
from anyshot.project.storage.store import Transaction, as_blob
from anyshot.sources import match_classes
from anyshot.sources.samples import Source
from anyshot.sources.tables.label_sets import LabelSet

OTHER = -2
"""The class number of a true class that the project does not have."""
_BLOBS = "truth-"


def stored(source: Source, truth: Mapping[int, str]) -> tuple[str, bytes]:
    """The name and content of the blob that holds the true classes of these rows."""
    samples = source.samples[list(truth), ["id", "fingerprint"]]
    content = as_blob(samples.with_columns(truth=pl.Series(list(truth.values()), dtype=pl.String)))
    return _BLOBS + digest(content), content


def move(
    transaction: Transaction, source: Source, follow: Callable[[pl.DataFrame], IntArray]
) -> None:
    """Tie every stored truth, those that undo can bring back too, to the samples as they are."""
    for name, content in transaction.blobs(_BLOBS).items():
        table = pl.read_parquet(content)
        rows = follow(table)
        found = rows != MISSING
        moved = source.samples[rows[found], ["id", "fingerprint"]]
        parts = moved.with_columns(table["truth"].filter(found)), table.filter(~found)
        transaction.put_blob(name, as_blob(pl.concat(parts)))


def names(reading: Reading, kept: bytes | None) -> pl.Series:
    """Each sample's true class or null. A `stored` blob takes the place of the own source's."""
    source = reading.source
    if kept is None:
        return source.samples["truth"]
    table = pl.read_parquet(kept)
    rows = locate(table, source.samples)
    found = rows != MISSING
    added = source.samples.select(pl.when(pl.int_range(pl.len()) >= len(reading.own)).then("truth"))
    placed = table.filter(found).with_columns(row=rows[found]).sort("row")
    return added.to_series().clone().scatter(placed["row"], placed["truth"])


def numbers(truth: pl.Series, decisions: Decisions) -> IntArray:
    """Class numbers for true class names: `UNLABELLED` for null, `OTHER` for an unknown name."""
    found = {name: decisions.find_class(name) for name in truth.drop_nulls().unique()}
    unmatched = [name for name, number in found.items() if number is None]
    # A class that only an attribute table names is spelled as that table spells it.
    spare = set(decisions.class_names) - found.keys()
    for name, spelling in match_classes(unmatched, spare).items():
        found[name] = decisions.find_class(spelling)
    if not found:
        return np.full(len(truth), UNLABELLED)
    known = {name: OTHER if number is None else number for name, number in found.items()}
    return truth.replace_strict(known, default=UNLABELLED, return_dtype=pl.Int64).to_numpy()


def answers(truth: pl.Series, decisions: Decisions) -> AnswerArray:
    """(len(truth), n_classes) for a multi-label project, open where the truth is null."""
    texts = truth.drop_nulls().unique(maintain_order=True)
    places = truth.cast(pl.Enum(texts)).to_physical().cast(pl.Int64).fill_null(len(texts))
    labels = list(map(LabelSet.parse, texts))
    table = np.full((len(labels) + 1, len(decisions.classes)), UNLABELLED, dtype=np.int8)
    for row, label in zip(table, labels, strict=False):
        if label.no is None:
            row[:] = 0
        for answer, names in enumerate((label.no or (), label.yes)):
            found = map(decisions.find_class, names)
            row[[number for number in found if number is not None]] = answer
    return table[places.to_numpy()]
