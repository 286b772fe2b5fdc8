"""Label Studio's tasks, and the labelling configuration that they fit."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import polars as pl

from anyshot.sources.exported import CHOICES, TASKS

IMAGES = "images"


def write_images(table: pl.DataFrame, classes: Sequence[str], folder: Path) -> None:
    """The addresses are those of Label Studio's local files, with `folder` as their root."""
    addresses = (f"/data/local-files/?d={quote(file)}" for file in table["file"])
    _write(table, "image", addresses, classes, folder)


def write_texts(
    table: pl.DataFrame, texts: pl.Series, classes: Sequence[str], folder: Path
) -> None:
    _write(table, "text", texts.fill_null(""), classes, folder)


def _write(
    table: pl.DataFrame, field: str, contents: Iterable[str], classes: Sequence[str], folder: Path
) -> None:
    rows = table.select("id", "label", "labelled_by", "probability").iter_rows()
    with (folder / TASKS).open("w", encoding="utf-8") as stream:
        stream.write("[")
        for number, (row, content) in enumerate(zip(rows, contents, strict=True)):
            stream.write(("," if number else "") + "\n" + json.dumps(_task(field, content, *row)))
        stream.write("\n]\n")
    _configuration(field, classes).write(folder / "config.xml", encoding="utf-8")


def _task(
    field: str, content: str, sample: str, label: str | None, author: str, probability: float
) -> dict[str, Any]:
    # Label Studio numbers its tasks in a column of its own called "id".
    task: dict[str, Any] = {"data": {field: content, "sample_id": sample}}
    value = {"choices": [label]}
    result = [{"from_name": CHOICES, "to_name": field, "type": "choices", "value": value}]
    if label is not None and author == "person":
        task["annotations"] = [{"result": result}]
    elif label is not None:
        task["predictions"] = [{"model_version": "anyshot", "score": probability, "result": result}]
    return task


def _configuration(field: str, classes: Sequence[str]) -> "ElementTree[Element]":
    view = Element("View")
    SubElement(view, field.capitalize(), name=field, value=f"${field}")
    choices = SubElement(view, "Choices", name=CHOICES, toName=field, choice="single")
    for name in classes:
        choice = SubElement(choices, "Choice", value=name)
        if "$" in name:
            # In a value, "$" starts a variable. The alias is what results hold.
            choice.attrib |= {
                "value": name.replace("$", "\N{FULLWIDTH DOLLAR SIGN}"),
                "alias": name,
            }
    indent(view)
    return ElementTree(view)
