"""What leaves a project: its table of predictions, their scores, its exports and its report."""

from pathlib import Path
from typing import Any, get_args

import polars as pl

from anyshot.api import labels as labelling
from anyshot.classifier.candidates import Among, read_among
from anyshot.classifier.predictions import TableOptions
from anyshot.classifier.promises import Assurance, Promise
from anyshot.errors import AnyshotError
from anyshot.exchange import ExportFormat, export_samples
from anyshot.exchange.classifier import export_classifier
from anyshot.messages import unknown
from anyshot.project import growth
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.storage.decisions import all_names
from anyshot.project.workspace import Workspace
from anyshot.sources import atomic_write
from anyshot.views.evaluation import Evaluation, evaluate
from anyshot.views.map import MapView
from anyshot.views.set_evaluation import MultiLabelEvaluation
from anyshot.views.tables import project_table
from anyshot.views.trust import testset


def predictions(
    workspace: Workspace,
    among: Any,
    probabilities: bool,
    min_probability: float,
    promise: Promise,
    full: bool,
) -> pl.DataFrame:
    promise.check_alone(among, min_probability)
    if full:
        growth.grow(workspace)
    snapshot = workspace.snapshot()
    choices = TableOptions(probabilities, min_probability, _assured(workspace, snapshot, promise))
    return project_table(workspace, workspace.whole(snapshot), choices, _among(workspace, among))


def evaluation(workspace: Workspace, truth: Any, among: Any) -> Evaluation | MultiLabelEvaluation:
    snapshot = workspace.whole()
    names = snapshot.true_names
    if truth is not None:
        given = labelling.by_row(snapshot, truth)
        names = pl.Series([*map(given.get, snapshot.dataset.ready.tolist())], dtype=pl.String)
    elif names.is_null().all():
        names = names.clone().scatter(snapshot.test_set.rows, snapshot.test_set.answers)
    return evaluate(snapshot, names, _among(workspace, among))


def export(
    workspace: Workspace,
    folder: Path,
    format: ExportFormat,
    min_probability: float,
    promise: Promise,
    full: bool,
) -> None:
    promise.check_alone(None, min_probability)
    if format not in get_args(ExportFormat):
        raise unknown("export format", "name", format, get_args(ExportFormat))
    if format not in ("classifier", "onnx"):
        if full:
            growth.grow(workspace)
        with workspace.pinned() as snapshot:
            choices = TableOptions(False, min_probability, _assured(workspace, snapshot, promise))
            export_samples(workspace, folder, format, choices)
    elif min_probability:
        raise AnyshotError("A classifier takes the least probability when it predicts.")
    else:
        export_classifier(workspace, folder, promise, format == "onnx", full)


def report(workspace: Workspace, maps: MapView, path: Path, by_column: str | None) -> None:
    from anyshot.exchange.report import render

    if path.suffix.lower() not in (".html", ".htm"):
        raise AnyshotError(f"A report is an HTML file. Give {path} the ending .html.")
    workspace.check_output(path)
    content = render(workspace, maps, by_column)
    with atomic_write(path) as stream:
        stream.write(content)


def _assured(workspace: Workspace, snapshot: Snapshot, promise: Promise) -> Assurance | None:
    """The thresholds for the project's own samples."""
    if not promise:
        return None
    assurance = testset.pool_assurance(workspace, snapshot, promise)
    assurance.warn_if_empty()
    return assurance


def _among(workspace: Workspace, among: Any) -> Among | None:
    return None if among is None else read_among(among, all_names(workspace.decisions().classes))
