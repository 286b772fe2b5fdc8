"""FiftyOne's `FiftyOneImageClassificationDataset`, which holds one field of labels in a file."""

import json
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import polars as pl

from anyshot.sources.exported import FIFTYONE_LABELS

IMAGES = "data"


def write(table: pl.DataFrame, classes: Sequence[str], folder: Path) -> None:
    """`labels.json` lists every image, with null unless a person labelled it."""
    numbers = {name: number for number, name in enumerate(classes)}
    labels: dict[str, Any] = {}
    predictions: dict[str, Any] = {}
    rows = table.select("file", "label", "labelled_by", "probability").iter_rows()
    for file, label, author, probability in rows:
        image = PurePosixPath(file).stem
        labels[image] = numbers.get(label) if author == "person" else None
        if author == "model" and label is not None:
            predictions[image] = {"label": numbers[label], "confidence": probability}
    for name, field in {FIFTYONE_LABELS: labels, "predictions.json": predictions}.items():
        content = json.dumps({"classes": list(classes), "labels": field})
        (folder / name).write_text(content, encoding="utf-8")
