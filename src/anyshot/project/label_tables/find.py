"""The table that asks about one class, where a label can be yes or no."""

from collections.abc import Collection

import polars as pl

from anyshot.sources.labels import optional_text
from anyshot.sources.names import class_key
from anyshot.sources.tables.label_sets import LabelSet
from anyshot.sources.tables.table import Table

FIND = "find"
"""The column that names the class."""
_ANSWERS = {
    **dict.fromkeys(("yes", "y", "true", "1", "x"), True),
    **dict.fromkeys(("no", "n", "false", "0"), False),
}


def sought_classes(table: Table) -> pl.Series:
    """The class that each row asks about. In a table of predictions, `FIND` is the source's."""
    return optional_text(table, None if table.find("predicted") else FIND)


def with_answers(frame: pl.DataFrame, classes: Collection[str]) -> pl.DataFrame:
    """The frame with each yes or no in `label` as a `LabelSet` that answers the class in `FIND`.

    A class that is called "no" or "1" is still that class.
    """
    known = set(map(class_key, classes))

    def meant(sought: str | None, label: str | None) -> str | None:
        key = class_key(label or "")
        if sought is None or class_key(sought) not in known or key in known:
            return label
        answer = False if key == class_key(f"not {sought}") else _ANSWERS.get(key)
        return label if answer is None else str(LabelSet.of_answers({sought: answer}))

    if frame[FIND].count():
        labels = [meant(*row) for row in frame.select(FIND, "label").iter_rows()]
        frame = frame.with_columns(label=pl.Series(labels, dtype=pl.String))
    return frame.drop(FIND)
