"""Suggestions that are handed out, for a colleague to label in a spreadsheet or in Label Studio."""

from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any, Literal

import polars as pl

from anyshot.cache.folders import new_folder
from anyshot.errors import AnyshotError
from anyshot.exchange import label_studio
from anyshot.exchange.images import check_outside_source, write_images
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.label_tables.find import FIND
from anyshot.project.workspace import Workspace
from anyshot.sources import thumbnail, write_table
from anyshot.sources.images.collections import FOR_BROWSERS
from anyshot.sources.labels import AUTHOR

HandOutFormat = Literal["table", "label-studio"]

_THUMBNAIL = 160
"""Pixels a side, of an image in a workbook."""


def write_sheet(snapshot: Snapshot, table: pl.DataFrame, path: Path) -> None:
    """A table of any format. A workbook also shows the images, and offers the classes."""
    if path.suffix.lower() != ".xlsx":
        return write_table(table, path)
    images, rows = snapshot.dataset.source.images, snapshot.dataset.rows(table["id"]).tolist()
    if images is not None:
        table = table.select("id", pl.lit(None, pl.String).alias("image"), pl.exclude("id"))
    choices, label = _choices(snapshot, table), table.columns.index("label")

    def dress(book: Any, sheet: Any) -> None:
        sheet.set_column(0, table.width - 1, 18)
        if "text" in table.columns:
            column, wrapped = table.columns.index("text"), book.add_format({"text_wrap": True})
            sheet.set_column(column, column, 80, wrapped)
        if choices and rows:
            listed = book.add_worksheet("Classes")
            listed.hide()
            for place, name in enumerate(choices):
                listed.write_string(place, 0, name)
            # Anything else can still be typed, such as a new class.
            source = f"=Classes!$A$1:$A${len(choices)}"
            rule = {"validate": "list", "source": source, "show_error": False}
            sheet.data_validation(1, label, len(rows), label, rule)
        if images is not None:
            sheet.set_column_pixels(1, 1, _THUMBNAIL + 4)
            for place, row in enumerate(rows, 1):
                sheet.set_row_pixels(place, _THUMBNAIL + 4)
                # An image that has left the source since is known by its id alone.
                with suppress(AnyshotError):
                    _insert(sheet, place, thumbnail(images, row, _THUMBNAIL))

    return write_table(table, path, dress=dress)


def write_tasks(workspace: Workspace, snapshot: Snapshot, table: pl.DataFrame, path: Path) -> None:
    """A new folder of Label Studio tasks, in which the model's labels are predictions."""
    source, rows = snapshot.dataset.source, snapshot.dataset.rows(table["id"])
    check_outside_source(workspace, path)
    if source.images is None and "text" not in table.columns:
        raise AnyshotError(
            "Label Studio needs images or texts, and the project has none. Write a table instead."
        )
    finding, choices = FIND in table.columns, _choices(snapshot, table)
    tasks = table.with_columns(
        label=table["label"] if finding else table["predicted"],
        labelled_by=pl.lit("model"),
        probability=snapshot.model.predictions_of(rows).probability.astype(float).round(4),
    )
    more = [column for column in (FIND, AUTHOR) if column in table.columns]
    with new_folder(path) as folder:
        if source.images is not None and source.kind != "texts":
            places = dict.fromkeys(rows.tolist(), label_studio.IMAGES)
            files = write_images(source, places, FOR_BROWSERS, folder, workspace.runtime.progress)
            tasks = tasks.with_columns(files["file"]).drop_nulls("file")
            label_studio.write_images(tasks, choices, folder, more)
        else:
            label_studio.write_texts(tasks, tasks["text"], choices, folder, more)


def _choices(snapshot: Snapshot, table: pl.DataFrame) -> list[str]:
    return ["yes", "no"] if FIND in table.columns else snapshot.decisions.class_names


def _insert(sheet: Any, place: int, image: bytes) -> None:
    from PIL import Image

    scale = _THUMBNAIL / max(Image.open(BytesIO(image)).size)
    options: dict[str, Any] = {"x_scale": scale, "y_scale": scale, "x_offset": 2, "y_offset": 2}
    # An image at position 1 moves with its row when the sheet is sorted or filtered.
    options |= {"image_data": BytesIO(image), "object_position": 1}
    sheet.insert_image(place, 1, "sample.jpg", options)
