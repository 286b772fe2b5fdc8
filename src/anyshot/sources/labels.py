"""Tables of labels: for shots, for ground truth, and Anyshot's own exports."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import closest, counted, listed, quoted
from anyshot.numerics.arrays import is_missing
from anyshot.sources.exported import read_export
from anyshot.sources.ids import IdIndex
from anyshot.sources.names import class_key, merge_spellings
from anyshot.sources.samples import LabelTable, SourceOptions
from anyshot.sources.tables.cells import column_of
from anyshot.sources.tables.headers import CLASS, ID, LABEL, PATH
from anyshot.sources.tables.table import Table, read_table

_PREVIEW_ROWS = 200


def read_labels(
    data: Any,
    known_ids: Iterable[str],
    options: SourceOptions = SourceOptions(),  # noqa: B008
    *,
    skipped: Collection[str] = (),
    remembered: bool = False,
    decided: Collection[str] = (),
) -> LabelTable:
    """The labels in a file, a data frame, a mapping from id to class, or a list in row order.

    A blank label is no label. Labels of `skipped` ids, which the source has but could not read,
    are left out with a note. `options` that are only `remembered` from the source do not apply to
    a table that Anyshot wrote, whose labels are in `label` beside the source's own column.
    `decided` is for `read_export`, which reads folders, zips and other tools' JSON.
    """
    known = pl.concat([_series(known_ids), _series(skipped)])
    index = IdIndex(known)
    export = read_export(Path(data), decided) if isinstance(data, str | PathLike) else None
    table = export or _as_table(_by_row(data, known) if _is_column(data) else data)
    if (
        table.header
        and not table.find(*ID, *PATH, *LABEL)
        and _id_column(table.header, index, None)
    ):
        table = table.headless()
    if table.frame.is_empty():
        return LabelTable({}, (), table.notes)

    columns = set(table.frame.columns)
    if export or (remembered and {"id", "label", "predicted"} <= columns):
        options = SourceOptions()
    elif {"sample_id", "annotation_id"} <= columns:
        # In Label Studio's CSV and JSON-MIN, "id" is its own number for the task.
        options = SourceOptions(id_column="sample_id")
        table = replace(table, frame=table.frame.drop("id", strict=False))
    id_column = table.find(options.id_column, "id")
    if not id_column or not any(index.find(table.text(id_column).head(_PREVIEW_ROWS))):
        id_column = _id_column(table, index, id_column)
    label_column = _label_column(table, options, id_column)
    labels, notes = given_labels(table, label_column)
    if id_column:
        ids = table.text(id_column)
    else:
        ids = _row_numbers(table, known)
        notes.append(f"{table.name} has no id column, so its rows are taken in the source's order.")
    classes, merged = merge_spellings(labels.drop_nulls().to_list(), table.name)

    found: dict[str, str] = {}
    first_rows: dict[str, int] = {}
    inexact = []
    ids = ids.set(labels.is_null(), None)
    rows = zip(ids.to_list(), index.find(ids), labels.to_list(), strict=True)
    for row, (written, sample, label) in enumerate(rows):
        if label not in classes:
            continue
        if written is None:
            raise AnyshotError(f"{table.place(row)}: the label {quoted(label)} has no id.")
        if sample is None:
            hint = closest(written, known.to_list())
            raise AnyshotError(f"{table.place(row)}: no sample has the id {quoted(written)}.{hint}")
        if written.count("/") + written.count("\\") != sample.count("/"):
            inexact.append(f"{quoted(written)} to {quoted(sample)}")
        first_row = first_rows.setdefault(sample, row)
        if found.setdefault(sample, classes[label]) != classes[label]:
            raise AnyshotError(
                f"{table.place(row)}: {quoted(sample)} is labelled {quoted(label)}, but "
                f"{quoted(found[sample])} in row {table.rows[first_row]}. A sample has one label."
            )
    if inexact:
        notes.append(f"Matched {counted(len(inexact), 'id')} by the end of the path: {inexact[0]}.")
    if lost := [sample for sample in skipped if found.pop(sample, None)]:
        notes.append(
            f"Left out the labels of {counted(len(lost), 'skipped sample')}: {listed(lost)}."
        )
    return LabelTable(
        found, tuple(dict.fromkeys(classes.values())), (*table.notes, *notes, *merged)
    )


def given_labels(table: Table, column: str) -> tuple[pl.Series, list[str]]:
    """A column of labels without the model's own predictions, and a note if it had any."""
    cells = table.frame[column]
    if isinstance(cells.dtype, pl.List):
        if len(several := (cells.list.len() > 1).arg_true()):
            raise AnyshotError(
                f"{table.place(several[0])}: there are several labels. A sample has one label."
            )
        table = replace(table, frame=table.frame.with_columns(cells.list.first()))
    labels = table.text(column)
    author, predicted = table.find("labelled_by"), table.find("predicted")
    # Naming the predicted column as the labels is a deliberate choice to take them.
    if not author or column == predicted:
        return labels, []
    by_model = table.text(author).str.to_lowercase().eq_missing("model") & labels.is_not_null()
    if predicted:
        guesses = table.text(predicted)
        by_model &= guesses.is_null() | _keys(labels).eq_missing(_keys(guesses))
    if not by_model.any():
        return labels, []
    note = (
        f"Left out {counted(int(by_model.sum()), 'label')} that the model gave. "
        'To keep one, set its labelled_by to "person".'
    )
    return labels.set(by_model, None), [note]


def _series(ids: Iterable[str]) -> pl.Series:
    return ids if isinstance(ids, pl.Series) else pl.Series(list(ids), dtype=pl.String)


def _keys(labels: pl.Series) -> pl.Series:
    keys = {label: class_key(label) for label in labels.drop_nulls().unique()}
    return labels.replace_strict(keys, default=None, return_dtype=pl.String)


def _is_column(data: Any) -> bool:
    """Whether these are bare labels. A pandas Series is not, since its index gives ids."""
    if isinstance(data, list | tuple):
        return not any(isinstance(item, Mapping | list | tuple) for item in data)
    return not hasattr(data, "iloc") and len(getattr(data, "shape", ())) == 1


def _by_row(labels: Any, known: pl.Series) -> pl.DataFrame:
    """As in scikit-learn, the number -1 is no label."""
    if len(labels) and not _are_rows(known, len(labels)):
        raise AnyshotError(
            f"A list of {counted(len(labels), 'label')} needs as many samples, numbered by row. "
            f"There are {len(known):,}, with ids such as {listed(known.head(1).to_list())}.\n"
            "Give a mapping from id to class."
        )
    cells = column_of("label", [None if is_missing(y) or y == -1 else y for y in labels])
    return pl.DataFrame({"label": cells}).with_row_index("id")


def _as_table(data: Any) -> Table:
    if hasattr(data, "iloc") and data.ndim == 1:
        data = data.rename("label").rename_axis("id").reset_index()
    elif isinstance(data, Mapping) and not any(isinstance(v, list) for v in data.values()):
        ids, labels = column_of("id", list(data)), column_of("label", list(data.values()))
        data = pl.DataFrame([ids, labels])
    return read_table(data, "The labels")


def _id_column(table: Table, index: IdIndex, named: str | None) -> str | None:
    """The column with the most known ids, else one that is named like ids."""
    hits = {}
    preview = replace(table, frame=table.frame.head(_PREVIEW_ROWS))
    for position, column in enumerate(table.frame.columns):
        cells = preview.text(column).drop_nulls().unique()
        # Any small number is some sample's row number, so numbers are ids only in first place.
        if column != table.find(*LABEL) and (position == 0 or not all(map(str.isdecimal, cells))):
            hits[column] = sum(found is not None for found in index.find(cells))
    best = max(hits, key=hits.__getitem__, default=None)
    return best if best and hits[best] > preview.frame.height / 2 else table.find(named, *ID, *PATH)


def _label_column(table: Table, options: SourceOptions, id_column: str | None) -> str:
    # The option may be meant for the source, so a table that does not have it is not wrong.
    column = table.find(options.label_column, *LABEL, "truth", "ground truth", *CLASS)
    others = [name for name in table.frame.columns if name != id_column]
    if column and column != id_column:
        return column
    if len(others) == 1 and not table.find("predicted") and not options.label_column:
        return others[0]
    return table.require(options.label_column or "label")


def _row_numbers(table: Table, known: pl.Series) -> pl.Series:
    if not _are_rows(known, table.frame.height):
        raise AnyshotError(
            f'{table.name} has no column "id", nor one that holds the ids of the samples, such as '
            f"{listed(known.head(1).to_list())}. {table.column_list()}\n"
            "To match by another column, create the project with it as --id-column."
        )
    return pl.int_range(table.frame.height, eager=True).cast(pl.String)


def _are_rows(known: pl.Series, count: int) -> bool:
    """Whether the ids are the numbers of so many rows."""
    numbers = pl.int_range(count, eager=True).cast(pl.String)
    return count == len(known) and numbers.is_in(known.implode()).all()
