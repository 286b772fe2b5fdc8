"""Labels as users give them, by row of the whole source."""

import warnings
from collections.abc import Collection, Iterable
from typing import Any

from anyshot.errors import AnyshotError, AnyshotWarning
from anyshot.numerics.arrays import is_missing
from anyshot.project.samples.dataset import Dataset, Samples, rows_of
from anyshot.project.storage.decisions import DecisionKind, Decisions
from anyshot.project.storage.origin import Origin
from anyshot.sources import read_labels
from anyshot.sources.samples import Source, SourceOptions


def paired(
    dataset: Dataset, samples: Samples, labels: str | Iterable[Any] | None
) -> dict[int, str | None]:
    """One label for all the samples, or one each."""
    rows = dataset.whole_rows(samples).tolist()
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        labels = [labels] * len(rows)
    names = [None if is_missing(name) else str(name) for name in labels]
    if len(names) != len(rows):
        raise AnyshotError(f"Got {len(names):,} labels for {len(rows):,} samples.")
    return dict(zip(rows, names, strict=True))


def from_table(dataset: Dataset, decisions: Decisions, table: Any) -> dict[int, str]:
    """A label table for an open project, with a warning for each thing that was inferred."""
    rows_decided = [
        *dataset.by_row(decisions, DecisionKind.LABEL),
        *dataset.by_row(decisions, DecisionKind.JUNK),
    ]
    decided = dataset.source.samples["id"].gather(rows_decided).to_list()
    notes: list[str] = []
    rows = by_row(table, dataset.whole, Origin.of(decisions).columns, notes, decided)
    for note in notes:
        warnings.warn(note, AnyshotWarning, stacklevel=3)
    return rows


def by_row(
    table: Any,
    source: Source,
    columns: SourceOptions,
    notes: list[str],
    decided: Collection[str] | None = None,
) -> dict[int, str]:
    """The classes that a label table gives to rows of the source. Adds what it saw to `notes`.

    A project that is open gives the ids that it has `decided` on, as shots or as junk.
    """
    found = read_labels(
        table,
        source.samples["id"],
        columns,
        skipped=[s.id for s in source.skipped],
        remembered=decided is not None,
        decided=decided or (),
    )
    notes += found.notes
    rows = rows_of(found.labels, source.samples["id"])
    return dict(zip(rows.tolist(), found.labels.values(), strict=True))
