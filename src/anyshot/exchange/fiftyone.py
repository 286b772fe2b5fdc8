"""FiftyOne's `FiftyOneImageClassificationDataset`, which holds one field of labels in a file."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

import polars as pl

from anyshot.messages import counted
from anyshot.sources.labels import KEY
from anyshot.sources.tables.cells import cell_text
from anyshot.sources.tables.table import Table

IMAGES = "data"
LABELS = "labels.json"
PREDICTIONS = "predictions.json"


def write(table: pl.DataFrame, classes: Sequence[str], folder: Path) -> None:
    """`labels.json` lists every image, with null unless a person labelled it.

    Lists of classes load as `Classifications`, and need the table's `p_NAME` columns.
    """
    numbers = {name: number for number, name in enumerate(classes)}
    labels: dict[str, Any] = {}
    predictions: dict[str, Any] = {}
    for row in table.iter_rows(named=True):
        image, label = PurePosixPath(row["file"]).stem, row["label"]
        labels[image], several = None, isinstance(label, list)
        if label is None:
            continue
        if row["labelled_by"] == "person":
            labels[image] = [numbers[name] for name in label] if several else numbers[label]
        elif several:
            predictions[image] = [{"label": numbers[n], "confidence": row[f"p_{n}"]} for n in label]
        else:
            predictions[image] = {"label": numbers[label], "confidence": row["probability"]}
    for name, field in {LABELS: labels, PREDICTIONS: predictions}.items():
        content = json.dumps({"classes": list(classes), "labels": field})
        (folder / name).write_text(content, encoding="utf-8")


def read(name: str, content: Mapping[str, Any], exported: pl.DataFrame | None) -> Table:
    """The labels without a confidence. The `exported` table leads from files to their samples.

    A target is a class's number or name, an object that holds one, or a list of such.
    """
    classes = dict(enumerate(content.get("classes") or ()))
    files = [] if exported is None else exported.iter_rows(named=True)
    samples = {PureWindowsPath(row["file"]).stem: row for row in files}
    rows, predicted = [], 0
    for number, (image, target) in enumerate(content["labels"].items(), 1):
        entries = target if isinstance(target, list) else [target]
        entries = [entry if isinstance(entry, dict) else {"label": entry} for entry in entries]
        labels = [entry["label"] for entry in entries if entry.get("confidence") is None]
        predicted += len(labels) < len(entries)
        names = [
            cell_text(classes[label] if classes and type(label) is int else label)
            for label in labels
            if label is not None
        ]
        # FiftyOne names an image by its stem or, if asked to, by its full path.
        sample = samples.get(image) or samples.get(PureWindowsPath(image).stem, {"id": image})
        if names or target == []:
            rows.append((number, sample["id"], names, sample.get(KEY), "person"))
    schema: dict[str, Any] = {
        "line": pl.Int64,
        "id": pl.String,
        "label": pl.List(pl.String),
        KEY: pl.String,
    }
    frame = pl.DataFrame(rows, schema | {"labelled_by": pl.String}, orient="row")
    notes = [f"Left out {counted(predicted, 'prediction')}."] if predicted else []
    return Table(name, frame.drop("line"), frame["line"], notes=tuple(notes))
