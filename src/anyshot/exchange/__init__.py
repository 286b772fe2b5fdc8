"""The samples with their labels, as folders that other tools load."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Literal

import polars as pl

from anyshot.cache.folders import new_folder
from anyshot.classifier.predictions import TableOptions, beside
from anyshot.errors import AnyshotError
from anyshot.exchange import class_folders, fiftyone, label_studio
from anyshot.exchange.images import check_outside_source, write_images
from anyshot.project.workspace import Workspace
from anyshot.sources import write_table
from anyshot.sources.images.collections import FOR_BROWSERS, FOR_LOADERS, Suffixes
from anyshot.sources.images.folders import EXPORTED_TABLE
from anyshot.views.tables import project_table

ExportFormat = Literal["classifier", "onnx", "folders", "fiftyone", "label-studio"]


def export_samples(
    workspace: Workspace, folder: Path, format: ExportFormat, options: TableOptions
) -> None:
    """The table of predictions goes beside the other tool's files."""
    snapshot, progress = workspace.whole(), workspace.runtime.progress
    multilabel = snapshot.decisions.settings.multilabel
    if multilabel and format == "folders":
        raise AnyshotError(
            "An image with several labels has no one folder. Export a table, or for FiftyOne or "
            "Label Studio."
        )
    table = project_table(workspace, snapshot, replace(options, probabilities=multilabel))
    check_outside_source(workspace, folder)
    source, classes = snapshot.dataset.source, snapshot.decisions.class_names
    has_texts = source.samples["text"].is_not_null().any()
    if source.images is None and not (format == "label-studio" and has_texts):
        needed = "images or texts" if format == "label-studio" else "images"
        raise AnyshotError(
            f"This export needs {needed}, and the project has none. Export a table instead."
        )

    with new_folder(folder) as draft:

        def with_files(places: Iterable[str | None], suffixes: Suffixes) -> pl.DataFrame:
            files = write_images(source, dict(enumerate(places)), suffixes, draft, progress)
            return beside(files, table)

        if format == "folders":
            table = with_files(class_folders.folders_for(table["label"]), FOR_LOADERS)
        elif format == "fiftyone":
            table = with_files([fiftyone.IMAGES] * len(table), FOR_BROWSERS)
            fiftyone.write(table.drop_nulls("file"), classes, draft)
        elif source.images is not None and source.kind != "texts":
            table = with_files([label_studio.IMAGES] * len(table), FOR_BROWSERS)
            label_studio.write_images(table.drop_nulls("file"), classes, draft)
        else:
            label_studio.write_texts(table, source.samples["text"], classes, draft)
        write_table(table, draft / EXPORTED_TABLE)
