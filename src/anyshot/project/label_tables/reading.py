"""Which columns of a label table hold its labels, and which say what sample a row means."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from os import PathLike
from typing import Any

import numpy as np
import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import counted, listed, option, quoted
from anyshot.numerics.arrays import is_missing
from anyshot.project.label_tables.batch_ids import Predictions, in_project_ids, only_batch
from anyshot.project.label_tables.find import FIND, sought_classes, with_answers
from anyshot.project.label_tables.ids import IdIndex
from anyshot.sources.file_trees import IMAGE_PATH
from anyshot.sources.labels import (
    AUTHOR,
    CONTENT_LENGTH,
    KEY,
    OPINIONS,
    Cell,
    class_keys,
    key_parts,
    label_authors,
    label_column,
    optional_text,
    prediction_notes,
)
from anyshot.sources.samples import Source, SourceOptions
from anyshot.sources.tables.cells import column_of
from anyshot.sources.tables.headers import CLASS, ID, LABEL, PATH
from anyshot.sources.tables.label_cells import (
    class_columns,
    label_cells,
    one_hot_labels,
    with_blank_truths,
)
from anyshot.sources.tables.label_sets import label_text, merge_labels
from anyshot.sources.tables.table import Table, read_table

_PREVIEW_ROWS = 200
_FOLDER = ("relativepath", "folder", "directory")
_LABEL_STUDIO = ("id", "annotation_id", "annotator", "created_at", "updated_at", "lead_time")
"""Its own columns in a CSV or JSON-MIN export. Its "id" is the number of a task."""


@dataclass(frozen=True)
class LabelRows:
    """The rows of a table in which a person says something."""

    table: Table
    frame: pl.DataFrame
    """`line` (the row's number in its file), `label`, `cell` (a `Cell`) and any `author`. Then
    what tells its sample, each null if unknown: `id` as written, `key`, the `content` in that key,
    and `text`."""
    ids: IdIndex
    notes: tuple[str, ...] = ()
    settles: bool = False
    """Whether it is a table of conflicts."""

    def place(self, row: Mapping[str, Any]) -> str:
        return f"{self.table.name}, row {row['line']}"


def read_labels(
    data: Any,
    source: Source,
    options: SourceOptions,
    classes: Collection[str] = (),
    truth: bool = False,
    batch: str | None = None,
    predicted: Predictions | None = None,
) -> LabelRows:
    """The labels in a file, a data frame, a mapping from id to class, or a list in row order.

    `options` name the source's columns, which the table need not have. The project's `classes`
    settle whether a cell such as "NA" is a class. In multi-label ground `truth`, a blank may be
    the list of no classes. With a `batch`, the ids are those that it came with. Without one, what
    is `predicted` helps to notice that they are.
    """
    if batch is not None:
        part, project_ids = only_batch(source, batch)
        rows = read_labels(data, part, options, classes, truth)
        own = rows.ids.find(rows.frame["id"]).fill_null(rows.frame["id"])
        # An id that the batch lacks must not pass for another sample's.
        lacking = pl.concat_str(pl.lit(f"{batch}/"), own)
        frame = rows.frame.with_columns(
            id=pl.coalesce(own.replace_strict(project_ids, default=None), lacking)
        )
        return replace(rows, frame=frame, ids=IdIndex(source.samples["id"]))
    unread = pl.Series([sample.id for sample in source.skipped], dtype=pl.String)
    index = IdIndex(pl.concat([source.samples["id"], unread]))
    multilabel = options.multilabel
    if multilabel and isinstance(data, np.ndarray) and data.ndim == 2:
        data = _indicator_rows(data, classes or options.classes)
    data = _without_lists(data, index, multilabel)
    table = _as_table(_by_row(data, index.known) if _is_column(data) else data)
    table = replace(table, frame=table.frame.drop(pl.selectors.binary()))
    table = _with_whole_paths(_with_true_header(table, source, index))
    if annotated := bool(table.find("annotation_id")):
        # In Label Studio's table every label is a person's, and a blank is a skipped task.
        data_columns = table.frame.drop(filter(None, map(table.find, _LABEL_STUDIO)))
        table = replace(table, frame=data_columns.with_columns(labelled_by=pl.lit("person")))
    text_columns = _text_columns(table, source)
    texts = _texts(table, text_columns)
    id_column = _id_column(table, index, options.id_column or source.chosen.id, text_columns)
    chosen = options.label_column or source.chosen.label
    table, column = _label_column(table, source, chosen, [id_column, *text_columns], multilabel)
    # Only a file or a data frame can hold another program's way to write no label, or several.
    literal = not isinstance(data, str | PathLike) and not hasattr(data, "columns")
    cells, cell_notes = _label_cells(table, column, replace(options, format_1=literal), classes)
    if truth and multilabel and not table.find(KEY):
        cells, blank_notes = with_blank_truths(cells)
        cell_notes += blank_notes
    table = replace(table, frame=table.frame.with_columns(cells))
    notes = [*table.notes, *cell_notes]
    if id_column or table.find(KEY) or table.frame.is_empty():
        ids = optional_text(table, id_column)
    elif text_columns:
        in_order = texts.equals(source.samples["text"])
        ids = source.samples["id"] if in_order else optional_text(table, None)
    else:
        ids = _row_numbers(
            table, index.known, annotated or bool(table.find(*source.chosen.numbers))
        )
        notes.append(f"{table.name} has no id column, so its rows are taken in the source's order.")

    frame = label_column(table, column)
    frame = frame.with_columns(
        author=label_authors(table, frame["cell"]),
        line=table.rows,
        id=ids,
        key=optional_text(table, KEY),
        content=key_parts(table)["content"],
        text=texts,
        batch=optional_text(table, source.batch_column),
        **{FIND: sought_classes(table)},
    )
    notes += prediction_notes(len(frame.filter(cell=Cell.PREDICTED.value)))
    notes += _own_column_notes(table, column, source) if options.use_labels else []
    frame = frame.filter(pl.col("cell") != Cell.PREDICTED.value)
    spellings, merged = merge_labels(frame["label"].drop_nulls(), table.name, multilabel)
    # A project of format 1 can have two classes that are spelled alike.
    spellings |= {name: name for name in classes}
    frame = frame.with_columns(
        pl.col("label").replace_strict(spellings, default=None, return_dtype=pl.String)
    ).filter(
        pl.col("label").is_not_null() | ((pl.col("cell") == Cell.BLANKED.value) & (not annotated))
    )
    if source.batches is not None:
        ids, doubts = in_project_ids(frame, index.find(frame["id"]), source, table.name, predicted)
        frame, notes = frame.with_columns(id=ids), [*notes, *doubts]
    settles = all(map(table.find, (KEY, OPINIONS, "in_use")))
    rows = LabelRows(table, with_answers(frame, classes), index, (*notes, *merged), settles)
    if len(damaged := frame.filter(pl.col("key").is_not_null(), pl.col("content").is_null())):
        row = damaged.row(0, named=True)
        raise AnyshotError(
            f"{rows.place(row)}: {quoted(row['key'])} is not an {KEY} as Anyshot wrote it. "
            "Restore that cell, or empty it to go by the row's id."
        )
    return rows


def _label_cells(
    table: Table, column: str, options: SourceOptions, classes: Collection[str]
) -> tuple[pl.Series, list[str]]:
    if classes and not table.frame[column].has_nulls():
        # With no blank in the column, an "NA" that is none of the project's classes means one.
        options = replace(options, classes=(*options.classes, *classes))
    predicted = optional_text(table, "predicted").drop_nulls().unique()
    return label_cells(table, column, options, [*classes, *predicted])


def _indicator_rows(matrix: Any, classes: Collection[str]) -> list[Any]:
    """An indicator matrix as labels' texts in row order. As in scikit-learn, -1 is no answer."""
    names = list(classes) or [str(number) for number in range(matrix.shape[1])]
    if len(names) != matrix.shape[1] or not np.isin(matrix, (-1, 0, 1)).all():
        raise AnyshotError(
            f"A matrix of labels takes a column for each class, here {len(names):,}, with 1, 0, "
            "or -1 for no answer."
        )
    rows = (
        {n: a == 1 for n, a in zip(names, row, strict=True) if a >= 0} for row in matrix.tolist()
    )
    return [label_text(answers, multilabel=True) if answers else None for answers in rows]


def _without_lists(data: Any, index: IdIndex, multilabel: bool) -> Any:
    """{id: list of classes}, or such lists in row order, with each list as a label's text."""

    def cell(label: Any) -> Any:
        return label_text(label, multilabel) if isinstance(label, Iterable) else label

    if isinstance(data, Mapping):
        first = pl.Series([str(key) for key in islice(data, 1)], dtype=pl.String)
        # Otherwise lists are the columns of a table, which are at least two and of one length.
        sizes = [len(value) if isinstance(value, list) else -1 for value in data.values()]
        by_id = index.find(first).count() or len(sizes) < 2 or len({*sizes}) > 1
        return {key: cell(label) for key, label in data.items()} if by_id else data
    if multilabel and isinstance(data, list) and not any(isinstance(x, Mapping) for x in data):
        return list(map(cell, data))
    return data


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
    if isinstance(data, Table):
        return data
    if hasattr(data, "iloc") and data.ndim == 1:
        data = data.rename("label").rename_axis("id").reset_index()
    elif isinstance(data, Mapping) and not any(isinstance(v, list) for v in data.values()):
        ids, labels = column_of("id", list(data)), column_of("label", list(data.values()))
        data = pl.DataFrame([ids, labels])
    return read_table(data, "The labels")


def _with_true_header(table: Table, source: Source, index: IdIndex) -> Table:
    """The table with its first row as data, if that names a sample and no column."""
    if table.header is None or table.find(*ID, *PATH, *LABEL):
        return table
    named = _id_column(table.header, index, None, []) or _column_of_texts(table.header, source)
    return table.headless() if named else table


def _with_whole_paths(table: Table) -> Table:
    """The table with a first column that joins its folders to its files' names, if it has both."""
    folder, files = table.find(*_FOLDER), _path_columns(table)
    if not folder or not files or table.find(KEY):
        return table
    paths = pl.concat_str(
        table.text(folder), table.text(files[0]), separator="/", ignore_nulls=True
    )
    return replace(table, frame=table.frame.select(paths.alias(f"{folder}/{files[0]}"), pl.all()))


def _path_columns(table: Table) -> list[str]:
    preview = table.head(_PREVIEW_ROWS)
    return [c for c in table.frame.columns if preview.text(c).str.contains(f"{IMAGE_PATH}$").any()]


def _text_columns(table: Table, source: Source) -> list[str]:
    """The columns that repeat the samples' texts: by their names, or else by what they hold."""
    if not source.samples["text"].count():
        return []
    own = [table.find(f"source_{name}", name) for name in source.chosen.texts]
    if own and all(column and not table.is_unnamed(column) for column in own):
        return list(filter(None, own))
    column = table.find("text")
    if not column or column in source.columns.columns:
        column = None if table.find(KEY) else _column_of_texts(table, source)
    return [column] if column else []


def _column_of_texts(table: Table, source: Source) -> str | None:
    known, preview = source.samples["text"], table.head(_PREVIEW_ROWS)
    for column in table.frame.columns:
        cells = preview.text(column).drop_nulls()
        if column not in (table.find(*LABEL), table.find(*ID)) and not _are_numbers(cells):
            shared = known.filter(known.is_in(cells.implode()))
            if 2 * cells.is_in(shared.implode()).sum() > len(cells):
                return column
    return None


def _texts(table: Table, columns: list[str]) -> pl.Series:
    """Joined as the source joins them."""
    parts = [table.text(column) for column in columns] or [optional_text(table, None)]
    joined = pl.concat_str(parts, separator="\n", ignore_nulls=True)
    return pl.select(joined.str.normalize("NFC").replace("", None)).to_series()


def _id_column(table: Table, index: IdIndex, chosen: str | None, texts: list[str]) -> str | None:
    """The column that is named like ids and holds some, else the one with the most known ids."""
    if table.find(KEY, "predicted") and (written := table.find("id", "sample_id")):
        return written
    named, preview = table.find(chosen, "id", "sample_id"), table.head(_PREVIEW_ROWS)
    if named and index.exact(preview.text(named)):
        return named
    # Another tool's number 1 is also the stem of 1.jpg, so paths outrank numbers.
    paths = _path_columns(table) if index.has_images else []
    # Any small number is some sample's row number, so elsewhere numbers are not taken for ids.
    numbered = () if paths else (table.frame.columns[0], named)
    hits = {}
    for column in table.frame.columns:
        cells = preview.text(column).drop_nulls().unique()
        if column not in (table.find(*LABEL), *texts) and (
            column in numbered or not _are_numbers(cells)
        ):
            hits[column] = index.find(cells).count()
    best = max(hits, key=hits.__getitem__, default=None)
    if best and 2 * hits[best] > preview.frame.height:
        return best
    return paths[0] if paths else table.find(named, *ID, *PATH)


def _label_column(
    table: Table, source: Source, chosen: str | None, taken: list[str | None], multilabel: bool
) -> tuple[Table, str]:
    """The column of labels, which is added if the table has a column for each class."""
    if table.find(KEY, "predicted") and table.find("label") and chosen in source.columns.columns:
        # In a table that Anyshot wrote, the source's own label column is only a copy.
        chosen = None
    column = table.find(chosen, *LABEL, "truth", "ground truth", *CLASS)
    if column and column not in taken:
        return table, column
    taken = [*taken, KEY, AUTHOR, "labelled_by"]
    others = [name for name in table.frame.columns if name not in taken]
    if marks := class_columns(table, others, multilabel):
        labels = one_hot_labels(table, marks, multilabel).alias("label")
        return replace(table, frame=table.frame.with_columns(labels)), "label"
    if len(others) == 1 and not table.find("predicted"):
        return table, others[0]
    raise AnyshotError(
        f"{table.name} has no column {quoted(chosen or 'label')}. {table.column_list()}"
    )


def _own_column_notes(table: Table, column: str, source: Source) -> list[str]:
    """A note if someone typed in the copy of the source's label column, which is not read."""
    name = source.chosen.label
    own = table.find(f"source_{name}", name) if name else None
    if not own or own == column or not table.find(KEY):
        return []
    theirs = pl.DataFrame(
        {"content": key_parts(table)["content"], "label": class_keys(table.text(own))}
    )
    ours = source.samples.select(
        content=pl.col("fingerprint").str.head(CONTENT_LENGTH),
        label=class_keys(source.samples["label"]),
    )
    edited = theirs.join(ours, "content", "semi").join(
        ours, theirs.columns, "anti", nulls_equal=True
    )
    note = (
        f"The column {quoted(own)} differs from the source's in {counted(len(edited), 'row')}, "
        f"and is not read. Labels go in the column {quoted(column)}."
    )
    return [note] if len(edited) else []


def _row_numbers(table: Table, known: pl.Series, may_be_reordered: bool) -> pl.Series:
    if may_be_reordered or not _are_rows(known, len(table.rows)):
        raise AnyshotError(
            f'{table.name} has no column "id", nor one that holds the ids of the samples, such as '
            f"{listed(known.head(1).to_list())}. {table.column_list()}\n"
            f"To match by another column, create the project with it as {option('id_column')}."
        )
    return pl.int_range(len(known), eager=True).cast(pl.String)


def _are_numbers(cells: pl.Series) -> bool:
    return cells.str.contains(r"^-?[0-9]+(\.[0-9]+)?$").all()


def _are_rows(known: pl.Series, count: int) -> bool:
    """Whether the ids are the numbers of so many rows."""
    numbers = pl.int_range(count, eager=True).cast(pl.String)
    return count == len(known) and numbers.is_in(known.implode()).all()
