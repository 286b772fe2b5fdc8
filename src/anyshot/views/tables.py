"""The table of predictions for a project's own samples."""

import polars as pl

from anyshot.classifier.candidates import Among
from anyshot.classifier.predictions import TableOptions, prediction_table
from anyshot.project.fitting.snapshot import Snapshot


def project_table(
    snapshot: Snapshot, options: TableOptions, among: Among | None = None
) -> pl.DataFrame:
    """The `prediction_table` of a project's own samples."""
    dataset, candidates = snapshot.dataset, snapshot.candidates(among)
    return prediction_table(
        dataset.source,
        snapshot.decisions.class_names,
        lambda rows: snapshot.model.distributions(rows, candidates),
        options,
        snapshot.supervision,
    )
