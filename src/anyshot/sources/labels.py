"""Who gave the labels of a table, which a table that Anyshot wrote can tell when it comes back.

Each row that Anyshot writes has a key such as "m-3fa9c1d2e4b5a697-5c1a2b-0". Its parts are the
label's author (model or person), the start of the sample's fingerprint, a hash of the label as it
was written, and how many labels the project had imported for that content by then.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum

import polars as pl

from anyshot.messages import counted
from anyshot.sources.fingerprints import fingerprint
from anyshot.sources.names import class_key
from anyshot.sources.tables.label_sets import NONE_OF_THESE, SEPARATOR, as_texts
from anyshot.sources.tables.table import Table

KEY = "anyshot_key"
AUTHOR = "label_author"
"""The column that names who gave a label, or whom a hand-out is for. Several are written "a|b"."""
OPINIONS = "opinions"
"""The column by which a table of conflicts is known."""
CONTENT_LENGTH = 16
"""The characters of a fingerprint that a key holds."""
_KEY_PARTS = r"^(?P<author>[mp])-(?P<content>[0-9a-f]{16})-(?P<written>[0-9a-f]{6})-[0-9]+$"


class Cell(StrEnum):
    """What a cell of a label column is."""

    NEW = "new"
    """A label that a person typed, changed or confirmed."""
    UNCHANGED = "unchanged"
    """A person's earlier label, as Anyshot wrote it."""
    BLANKED = "blanked"
    """A blank where Anyshot wrote a person's label."""
    PREDICTED = "predicted"
    """The model's label, as Anyshot wrote it."""


def row_keys(
    fingerprints: pl.Series,
    labels: pl.Series,
    by_person: pl.Series,
    imports: pl.Series | None = None,
) -> pl.Series:
    parts = (
        pl.when(by_person).then(pl.lit("p")).otherwise(pl.lit("m")),
        # A row that could not be read has no fingerprint, and must match no sample.
        fingerprints.str.head(CONTENT_LENGTH).fill_null("0" * CONTENT_LENGTH),
        _label_hashes(as_texts(labels)),
        pl.lit(0) if imports is None else imports,
    )
    return pl.select(pl.concat_str(parts, separator="-").alias(KEY)).to_series()


def key_parts(table: Table) -> pl.DataFrame:
    """Each row's `author`, `content` and `written`, which are null where it has no key."""
    return optional_text(table, KEY).str.extract_groups(_KEY_PARTS).struct.unnest()


def shows_label(key: str, label: str) -> bool:
    """Whether the row with this key was written with this label as a person's."""
    parts = re.match(_KEY_PARTS, key)
    return parts is not None and (parts["author"], parts["written"]) == ("p", _label_hash(label))


def label_authors(table: Table, cells: pl.Series) -> pl.Series:
    """Who each row says gave its label. A person's label that was changed is no longer theirs."""
    names, of_person = optional_text(table, AUTHOR), key_parts(table)["author"].eq_missing("p")
    last = names.str.split(SEPARATOR).list.last()
    theirs = pl.when(~of_person).then(names).when(cells == Cell.UNCHANGED.value).then(last)
    return pl.select(theirs).to_series()


def label_column(table: Table, column: str) -> pl.DataFrame:
    """Each row's `label`, and which `Cell` that is; null for a blank that says nothing."""
    labels = table.text(column)
    if column == table.find("predicted") or (table.find(KEY) and column != table.find("label")):
        # Naming another column as the labels is a deliberate choice to take them all.
        table = replace(table, frame=table.frame.select(column).rename({column: "label"}))
    parts = key_parts(table)
    # A list of no classes is written as a blank, which only its key tells from no label.
    labels = labels.set(
        labels.is_null() & parts["written"].eq_missing(_label_hash(NONE_OF_THESE)), NONE_OF_THESE
    )
    rows = parts.with_columns(
        label=labels,
        hash=_label_hashes(labels),
        predicted=_label_hashes(optional_text(table, "predicted")),
        labelled_by=optional_text(table, "labelled_by").str.to_lowercase().str.head(1),
    )
    label, said, blank = pl.col("label"), pl.col("labelled_by"), _label_hash("")
    # A table without keys tells its authors in `labelled_by`, and what was written in `predicted`.
    author = pl.coalesce("author", said.replace_strict({"m": "m", "p": "p"}, default=None))
    # A spreadsheet that makes 7 of "007" does so in both columns, and that is no person's change.
    as_predicted = (pl.col("hash") == pl.col("predicted")) & pl.col("written").ne_missing(blank)
    untold = pl.col("written").is_null() & (pl.col("predicted") == blank) & (author == "m")
    as_written = pl.col("hash").eq_missing(pl.col("written")) | as_predicted | untold

    erased = label.is_null() & (pl.col("written") != blank)
    # Someone who empties the whole column, to fill in a few rows, means to remove no shot.
    emptied = (
        2 * (erased & (author == "m")).sum()
        > ((pl.col("written") != blank) & (author == "m")).sum()
    )
    cell = (
        pl.when(label.is_null())
        .then(pl.when(erased & (author == "p") & ~emptied).then(pl.lit(Cell.BLANKED.value)))
        .when(as_written & (author == "p"))
        .then(pl.lit(Cell.UNCHANGED.value))
        .when(as_written & (author == "m") & said.ne_missing("p"))
        .then(pl.lit(Cell.PREDICTED.value))
        .otherwise(pl.lit(Cell.NEW.value))
    )
    return rows.select(label, cell=cell)


def given_labels(table: Table, column: str) -> tuple[pl.Series, list[str]]:
    """A column of labels without the model's own predictions, and a note if it had any."""
    cells = label_column(table, column)
    predicted = cells["cell"].eq_missing(Cell.PREDICTED.value)
    return cells["label"].set(predicted, None), prediction_notes(int(predicted.sum()))


def prediction_notes(count: int) -> list[str]:
    note = (
        f"Left out {counted(count, 'label')} that the model gave. "
        'To keep one, set its labelled_by to "person".'
    )
    return [note] if count else []


def optional_text(table: Table, name: str | None) -> pl.Series:
    """A column as text, all null if the table lacks it."""
    column = table.find(name)
    return (
        table.text(column)
        if column
        else pl.repeat(None, len(table.rows), dtype=pl.String, eager=True)
    )


def class_keys(labels: pl.Series) -> pl.Series:
    return _mapped(labels, class_key)


def _label_hash(label: str) -> str:
    return fingerprint(class_key(label).encode())[:6]


def _label_hashes(labels: pl.Series) -> pl.Series:
    return _mapped(labels.fill_null(""), _label_hash)


def _mapped(labels: pl.Series, function: Callable[[str], str]) -> pl.Series:
    values = {label: function(label) for label in labels.drop_nulls().unique()}
    return labels.replace_strict(values, default=None, return_dtype=pl.String)
