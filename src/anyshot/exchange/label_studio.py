"""Label Studio's tasks with the configuration that they fit, and its annotations of them."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import counted, listed
from anyshot.project.label_tables.find import FIND
from anyshot.sources.labels import KEY
from anyshot.sources.names import printable
from anyshot.sources.tables.cells import cell_text
from anyshot.sources.tables.label_studio_tasks import choice_controls, deciding, task_answers
from anyshot.sources.tables.table import Table

IMAGES = "images"
TASKS = "tasks.json"
CHOICES = "label"
"""The name of the control that holds the class, in the configuration that Anyshot writes."""


def write_images(
    table: pl.DataFrame, classes: Sequence[str], folder: Path, more: Sequence[str] = ()
) -> None:
    """The addresses are those of Label Studio's local files, with `folder` as their root."""
    addresses = (f"/data/local-files/?d={quote(file)}" for file in table["file"])
    _write(table, "image", addresses, classes, folder, more)


def write_texts(
    table: pl.DataFrame,
    texts: pl.Series,
    classes: Sequence[str],
    folder: Path,
    more: Sequence[str] = (),
) -> None:
    _write(table, "text", texts.fill_null(""), classes, folder, more)


def _write(
    table: pl.DataFrame,
    field: str,
    contents: Iterable[str],
    classes: Sequence[str],
    folder: Path,
    more: Sequence[str],
) -> None:
    """`more` are further columns that each task's data holds."""
    rows = table.select("label", "labelled_by", "probability").iter_rows()
    # Label Studio numbers its tasks in a column of its own called "id".
    data = table.select(pl.col("id").alias("sample_id"), KEY, *more).iter_rows(named=True)
    with (folder / TASKS).open("w", encoding="utf-8") as stream:
        stream.write("[")
        for number, (row, own, content) in enumerate(zip(rows, data, contents, strict=True)):
            task = _task(field, {field: content, **own}, *row)
            stream.write(("," if number else "") + "\n" + json.dumps(task))
        stream.write("\n]\n")
    several = isinstance(table.schema["label"], pl.List)
    configuration = _configuration(field, classes, several, finding=FIND in more)
    configuration.write(folder / "config.xml", encoding="utf-8")


def _task(
    field: str, data: dict[str, Any], label: str | list[str] | None, author: str, probability: float
) -> dict[str, Any]:
    task: dict[str, Any] = {"data": data}
    names = [label] if isinstance(label, str) else label or []
    value = {"choices": list(map(printable, names))}
    chosen = {"from_name": CHOICES, "to_name": field, "type": "choices", "value": value}
    result = [chosen] if names else []
    if label is not None and author == "person":
        task["annotations"] = [{"result": result}]
    elif label is not None:
        task["predictions"] = [{"model_version": "anyshot", "score": probability, "result": result}]
    return task


def _configuration(
    field: str, classes: Sequence[str], several: bool, finding: bool
) -> "ElementTree[Element]":
    view = Element("View")
    if finding:
        SubElement(view, "Header", value=f"${FIND}")
    SubElement(view, field.capitalize(), name=field, value=f"${field}")
    how_many = "multiple" if several else "single"
    choices = SubElement(view, "Choices", name=CHOICES, toName=field, choice=how_many)
    for name in map(printable, classes):
        choice = SubElement(choices, "Choice", value=name)
        if "$" in name:
            # In a value, "$" starts a variable. The alias is what results hold.
            choice.attrib |= {
                "value": name.replace("$", "\N{FULLWIDTH DOLLAR SIGN}"),
                "alias": name,
            }
    indent(view)
    return ElementTree(view)


def read(name: str, tasks: list[Any]) -> Table:
    """Each annotated task's data with its label, whether or not Anyshot wrote the tasks.

    Of a task's annotations, one marked as ground truth counts, or else the latest.
    """
    control = _control(name, tasks)
    lines, data, labels = [], [], []
    disputed = predicted = 0
    for number, task in enumerate(tasks, 1):
        if answers := task_answers(task, control):
            lines.append(number)
            data.append(task["data"])
            labels.append(label := deciding(answers))
            disputed += any(answer != label for answer in answers if answer)
        else:
            predicted += bool(task.get("predictions"))
    notes = [f"Left out {counted(predicted, 'prediction')}."] if predicted else []
    if disputed:
        notes.append(
            f"The annotations of {counted(disputed, 'task')} disagree. "
            "The one marked as ground truth counts, or else the latest."
        )
    fields = dict.fromkeys(field for task in data for field in task)
    columns = {
        f: pl.Series([cell_text(task.get(f)) for task in data], dtype=pl.String) for f in fields
    }
    columns["label"] = pl.Series(labels, dtype=pl.List(pl.String))
    # A task's own "id" is the sample's, unlike the one in Label Studio's CSV.
    if "id" in columns:
        columns.setdefault("sample_id", columns.pop("id"))
    columns["annotation_id"] = numbers = pl.Series(lines, dtype=pl.Int64)
    return Table(name, pl.DataFrame(columns), numbers, notes=tuple(notes))


def _control(name: str, tasks: list[Any]) -> str:
    """The control that holds the class: Anyshot's own, or else the only one with choices."""
    controls = {control for task in tasks for control in choice_controls(task)}
    if CHOICES in controls or not controls or KEY in tasks[0]["data"]:
        return CHOICES
    if len(controls) > 1:
        raise AnyshotError(
            f"{name} has choices in {listed(sorted(controls))}. Export it as CSV, and call the "
            'column that holds the classes "label".'
        )
    return controls.pop()
