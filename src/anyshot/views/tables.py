"""The table of predictions for a project's own samples."""

import polars as pl

from anyshot.classifier.candidates import Among
from anyshot.classifier.predictions import TableOptions, prediction_table
from anyshot.errors import AnyshotError
from anyshot.project.fitting.snapshot import Snapshot


def project_table(
    snapshot: Snapshot, options: TableOptions, among: Among | None = None
) -> pl.DataFrame:
    """The `prediction_table` of a project's own samples."""
    dataset, candidates = snapshot.dataset, snapshot.candidates(among)
    if not dataset.complete:
        raise AnyshotError(
            f"Only {len(dataset):,} of {len(dataset.whole):,} samples are encoded, so the rest "
            "would be missing. Let the encoding finish first."
        )
    return prediction_table(
        dataset.source,
        snapshot.decisions.class_names,
        lambda rows: snapshot.model.distributions(rows, candidates),
        options,
        snapshot.supervision,
    )
