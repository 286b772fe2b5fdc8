"""Tables of a project's own samples, which a person can fill in or correct and give back."""

import polars as pl

from anyshot.classifier.candidates import Among
from anyshot.classifier.predictions import TableOptions, prediction_table
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.storage.decisions import DecisionKind
from anyshot.project.storage.opinions import author_names
from anyshot.project.workspace import Workspace
from anyshot.sources.labels import AUTHOR, CONTENT_LENGTH, row_keys
from anyshot.sources.tables.label_sets import SEPARATOR, LabelSet


def project_table(
    workspace: Workspace, snapshot: Snapshot, options: TableOptions, among: Among | None = None
) -> pl.DataFrame:
    """The `prediction_table` of a project's own samples."""
    dataset, candidates = snapshot.dataset, snapshot.candidates(among)
    table = prediction_table(
        dataset.source,
        snapshot.decisions.class_names,
        lambda rows: snapshot.model.distributions(rows, candidates),
        options,
        snapshot.supervision,
        _imports(snapshot, dataset.source.samples["fingerprint"]),
        snapshot.model.thresholds,
        dict(zip(snapshot.test_rows.tolist(), _test_labels(snapshot), strict=True)),
        _authors(workspace, snapshot).to_frame(),
    )
    return table.with_columns(pl.when(labelled_by="person").then(AUTHOR))


def _authors(workspace: Workspace, snapshot: Snapshot) -> pl.Series:
    """For each sample, who gave its label or its answer in the test set."""
    dataset, decisions = snapshot.dataset, snapshot.decisions
    with workspace.store.transaction() as transaction:
        stored = dict(transaction.decisions(DecisionKind.AUTHOR))
    stored |= {anchor: each.get("by") for anchor, each in decisions[DecisionKind.TEST].items()}
    rows = dataset.reading.anchors(decisions)
    names = {
        rows[key]: SEPARATOR.join(author_names(by)) for key, by in stored.items() if key in rows
    }
    column = pl.repeat(None, len(dataset.whole), dtype=pl.String, eager=True).alias(AUTHOR)
    # Polars 1.33 sets texts only in the order of their rows.
    names = dict(sorted(names.items()))
    return column.scatter(list(names), list(names.values())).replace("", None).gather(dataset.ready)


def _test_labels(snapshot: Snapshot) -> list[str | list[str] | None]:
    """The test set's answers as labels. One that is not a class of the project is left out."""
    known = set(snapshot.decisions.class_names)
    if snapshot.decisions.settings.multilabel:
        sets = (LabelSet.parse(answer).yes for answer in snapshot.test_answers)
        return [[name for name in names if name in known] for names in sets]
    return [answer if answer in known else None for answer in snapshot.test_answers]


def with_keys(snapshot: Snapshot, table: pl.DataFrame) -> pl.DataFrame:
    """A listing with the key of each `row`. What is in its `label` column is a person's."""
    fingerprints = snapshot.dataset.source.samples["fingerprint"].gather(table["row"])
    labels = table["label"] if "label" in table.columns else fingerprints.clear(len(table))
    keys = row_keys(fingerprints, labels, labels.is_not_null(), _imports(snapshot, fingerprints))
    return table.with_columns(keys)


def _imports(snapshot: Snapshot, fingerprints: pl.Series) -> pl.Series | None:
    """How often each sample was labelled from a returned table, which tells old tables from new."""
    counts = {key: len(marks) for key, marks in snapshot.decisions[DecisionKind.IMPORTED].items()}
    contents = fingerprints.str.head(CONTENT_LENGTH)
    return contents.replace_strict(counts, default=0) if counts else None
