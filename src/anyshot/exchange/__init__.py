"""The samples with their labels, as folders that other tools load."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Literal

import polars as pl

from anyshot.cache.folders import new_folder
from anyshot.classifier.predictions import TableOptions, beside
from anyshot.errors import AnyshotError, AnyshotWarning
from anyshot.exchange import class_folders, fiftyone, label_studio
from anyshot.exchange.file_names import FileNames
from anyshot.progress import Progress
from anyshot.project.workspace import Workspace
from anyshot.sources import Skipped, Source, write_table
from anyshot.sources.fingerprints import fingerprint
from anyshot.sources.images.collections import FOR_BROWSERS, FOR_LOADERS, Suffixes, image_file
from anyshot.sources.images.folders import EXPORTED_TABLE
from anyshot.sources.skipped import skipped_notes
from anyshot.views.tables import project_table

ExportFormat = Literal["classifier", "onnx", "folders", "fiftyone", "label-studio"]


def export_samples(
    workspace: Workspace, folder: Path, format: ExportFormat, options: TableOptions
) -> None:
    """The table of predictions goes beside the other tool's files."""
    snapshot, progress = workspace.snapshot(), workspace.runtime.progress
    multilabel = snapshot.decisions.settings.multilabel
    if multilabel and format == "folders":
        raise AnyshotError(
            "An image with several labels has no one folder. Export a table, or for FiftyOne or "
            "Label Studio."
        )
    table = project_table(snapshot, replace(options, probabilities=multilabel))
    if workspace.source_path in folder.resolve().parents:
        raise AnyshotError(
            f"{folder} is within the source, which would take the copies for new samples. "
            "Choose another place."
        )
    source, classes = snapshot.dataset.source, snapshot.decisions.class_names
    has_texts = source.samples["text"].is_not_null().any()
    if source.images is None and not (format == "label-studio" and has_texts):
        needed = "images or texts" if format == "label-studio" else "images"
        raise AnyshotError(
            f"This export needs {needed}, and the project has none. Export a table instead."
        )

    with new_folder(folder) as draft:

        def with_files(places: Iterable[str | None], suffixes: Suffixes) -> pl.DataFrame:
            return beside(_write_images(source, places, suffixes, draft, progress), table)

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


def _write_images(
    source: Source, places: Iterable[str | None], suffixes: Suffixes, root: Path, progress: Progress
) -> pl.DataFrame:
    """Put each image in its folder, if it has one; give its `file`, with `/`, and a checksum."""
    assert source.images is not None
    # Names are unique across folders, so that a file can be moved to another class.
    free = FileNames()
    files: list[tuple[str | None, str | None]] = [(None, None)] * len(source)
    skipped = []
    for row, (sample, place) in enumerate(zip(source.samples["id"], places, strict=True)):
        progress("Writing images", row, len(source))
        if place is None:
            continue
        try:
            content, endings = image_file(source.images, row, suffixes)
        except AnyshotError as error:
            skipped.append(Skipped(sample, str(error)))
            continue
        file = f"{place}/{free.claim_image(sample, endings)}"
        files[row] = file, fingerprint(content)
        (root / place).mkdir(exist_ok=True)
        (root / file).write_bytes(content)
    progress("Writing images", len(source), len(source))
    for line in skipped_notes(skipped):
        warnings.warn(line, AnyshotWarning, stacklevel=1)
    schema = dict.fromkeys(("file", class_folders.CHECKSUM), pl.String)
    return pl.DataFrame(files, schema, orient="row")
