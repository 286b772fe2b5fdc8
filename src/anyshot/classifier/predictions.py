"""From distributions to the table of predictions, alike for a project's samples and new ones."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from anyshot.classifier.promises import Assurance
from anyshot.errors import AnyshotError
from anyshot.methods.contracts import UNLABELLED, Supervision
from anyshot.methods.fewshot.multilabel.contracts import MultiLabelSupervision, votes
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.features import chunks
from anyshot.sources.labels import row_keys
from anyshot.sources.names import class_key
from anyshot.sources.samples import Source


@dataclass(frozen=True)
class Predictions:
    """(n_samples,) arrays. A class number is `UNLABELLED` where there is nothing to go by."""

    predicted: IntArray
    runner_up: IntArray
    probability: FloatArray
    confidence: FloatArray

    @classmethod
    def of(cls, distributions: FloatArray) -> "Predictions":
        # Two empty classes give every row a first and a second place.
        padded = np.zeros((len(distributions), distributions.shape[1] + 2), dtype=np.float32)
        padded[:, :-2] = distributions
        rows = np.arange(len(padded))
        places, chances = [], []
        for _ in range(2):
            best = padded.argmax(axis=1)
            chances.append(padded[rows, best])
            places.append(np.where(chances[-1] > 0, best, UNLABELLED))
            padded[rows, best] = 0
        return cls(places[0], places[1], chances[0], chances[0] - chances[1])

    def has_any(self, classes: Sequence[int]) -> BoolArray:
        """Which samples are given one of these classes."""
        return np.isin(self.predicted, classes)

    def counts(self, rows: IntArray, n_classes: int) -> IntArray:
        """(n_classes,) how many of the rows are given each class."""
        return np.bincount(self.predicted[rows] + 1, minlength=n_classes + 1)[1:]

    @classmethod
    def joined(cls, parts: Sequence["Predictions"]) -> "Predictions":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


@dataclass(frozen=True)
class SetPredictions(Predictions):
    """For several labels a sample.

    `predicted` is the likeliest of the chosen classes, and `runner_up` of the others. The
    `probability` and `confidence` are those of the sample's least certain yes or no.
    """

    chosen: BoolArray
    """(n_samples, n_classes)."""

    @classmethod
    def above(cls, probabilities: FloatArray, thresholds: FloatArray) -> "SetPredictions":
        chosen = (probabilities > thresholds) | (probabilities == 1)
        first, second = (Predictions.of(probabilities * side) for side in (chosen, ~chosen))
        right = np.where(chosen, probabilities, 1 - probabilities)
        margins = np.abs(2 * votes(probabilities, np.where(thresholds < 1, thresholds, 0.5)) - 1)
        least = (each.min(axis=1, initial=1) for each in (right, margins))
        return cls(first.predicted, second.predicted, next(least), next(least), chosen)

    def has_any(self, classes: Sequence[int]) -> BoolArray:
        return np.asarray(self.chosen[:, list(classes)].any(axis=1))

    def counts(self, rows: IntArray, n_classes: int) -> IntArray:
        return np.count_nonzero(self.chosen[rows], axis=0)


def named_sets(chosen: BoolArray, names: Sequence[str], known: BoolArray) -> pl.Series:
    """Each row's list of names, in the order of a label's text; null where it is not `known`."""
    order = np.argsort([class_key(name) for name in names], kind="stable")
    flags = chosen[:, order]
    counts = flags.sum(axis=1)
    every = named(order[flags.nonzero()[1]], names)
    rows = pl.DataFrame({"row": np.repeat(np.arange(len(flags)), counts), "names": every})
    lists = rows.group_by("row", maintain_order=True).agg("names")["names"]
    lists = lists.append(pl.Series([[], None], dtype=pl.List(pl.String)))
    places = np.where(counts > 0, np.cumsum(counts > 0) - 1, len(lists) - 2)
    return lists.gather(np.where(known, places, len(lists) - 1))


def named(numbers: IntArray, names: Sequence[str]) -> pl.Series:
    """The names for class numbers, null for `UNLABELLED`."""
    return pl.Series([*names, None], dtype=pl.String).gather(numbers)


@dataclass(frozen=True)
class TableOptions:
    probabilities: bool = False
    """Add a column `p_NAME` for each class."""
    min_probability: float = 0
    """Leave the label blank where the likeliest class has a lower probability."""
    assurance: Assurance | None = None
    """Thresholds that decide the labels."""
    keys: bool = True
    """Add the column by which the table can be corrected and given back."""

    def __post_init__(self) -> None:
        if not 0 <= self.min_probability <= 1:
            raise AnyshotError(f"min_probability runs from 0 to 1, not {self.min_probability}.")


def prediction_table(
    source: Source,
    classes: Sequence[str],
    distributions: Callable[[IntArray], FloatArray],
    options: TableOptions,
    supervision: Supervision | None = None,
    imports: pl.Series | None = None,
    thresholds: FloatArray | None = None,
    answers: Mapping[int, str | list[str] | None] | None = None,
    marks: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """A row for each sample, then the source's own columns; `supervision` marks shots and junk.

    `imports` is for `row_keys`. With `thresholds`, a label is a list of the classes above theirs.
    `answers` has the labels that people gave to rows which do not teach.
    `marks` are further columns.
    """
    parts = []
    for part in chunks(len(source), len(classes)):
        rows = np.arange(part.start, part.stop)
        given = junk = np.zeros(len(rows), dtype=bool)
        if supervision is not None:
            given = supervision.settled(rows)
            junk = junk if supervision.junk is None else supervision.junk[rows]
        said = np.zeros((len(rows), 1), dtype=bool)
        if options.assurance and isinstance(supervision, MultiLabelSupervision):
            said = supervision.answers_of(rows) == 1
        people = _Decided(given, junk, said)
        parts.append(_columns(rows, distributions(rows), classes, people, options, thresholds))
    table = pl.concat(parts).insert_column(0, source.samples["id"])
    if answers:
        labels = pl.DataFrame(
            {"row": list(answers), "label": list(answers.values()), "labelled_by": "person"},
            schema_overrides={"row": pl.get_index_type(), "label": table["label"].dtype},
        )
        table = table.with_row_index("row").update(labels, "row", include_nulls=True).drop("row")
    table, own = table.with_columns([] if marks is None else marks.get_columns()), source.columns
    if options.keys:
        by_person = table["labelled_by"] == "person"
        keys = row_keys(source.samples["fingerprint"], table["label"], by_person, imports)
        table = table.with_columns(keys)
    if "id" in own.columns and own["id"].cast(pl.String).equals(table["id"]):
        own = own.drop("id")
    return beside(table, own)


def beside(table: pl.DataFrame, own: pl.DataFrame) -> pl.DataFrame:
    """Both tables' columns. One of `own` whose name is taken becomes `source_NAME`."""
    # Readers match headers in any letter case, and so does a spreadsheet's table.
    taken = {name.strip().casefold() for name in table.columns}
    for column in own.iter_columns():
        name = column.name
        while name.strip().casefold() in taken:
            name = f"source_{name}"
        taken.add(name.strip().casefold())
        table = table.with_columns(column.alias(name))
    return table


class _Decided(NamedTuple):
    """What people said of some rows."""

    given: BoolArray
    """Their whole label."""
    junk: BoolArray
    said: BoolArray
    """(n_rows, n_classes) yes to single classes, with several labels a sample."""


def _columns(
    rows: IntArray,
    distributions: FloatArray,
    classes: Sequence[str],
    people: _Decided,
    options: TableOptions,
    thresholds: FloatArray | None,
) -> pl.DataFrame:
    (given, junk, said), assurance = people, options.assurance
    if thresholds is None:
        best = Predictions.of(distributions)
        label = predicted = named(best.predicted, classes)
        if assurance:
            assured = assurance.labels(distributions, best.predicted)
            assured[assurance.withheld(rows)] = UNLABELLED
            label = named(np.where(given, best.predicted, assured), classes)
    else:
        sets, known = SetPredictions.above(distributions, thresholds), distributions.any(axis=1)
        known |= given
        best = replace(
            sets, probability=sets.probability * known, confidence=sets.confidence * known
        )
        label = predicted = named_sets(sets.chosen, classes, known)
        if assurance:
            chosen = assurance.label_sets(distributions, sets.chosen)
            chosen = chosen & ~assurance.withheld(rows)[:, None] | said
            # A precision says nothing of the classes that are left out, so not that there are none.
            known &= given | chosen.any(axis=1) | bool(assurance.promise.recall)
            label = named_sets(chosen, classes, known)
    kept = ~junk & (best.probability >= options.min_probability)
    columns = {
        "label": label
        if kept.all()
        else pl.select(pl.when(pl.Series(kept)).then(label)).to_series(),
        "confidence": _rounded(best.confidence),
        "probability": _rounded(best.probability),
        "runner_up": named(best.runner_up, classes),
        "labelled_by": named((given | junk).astype(int), ["model", "person"]),
        "predicted": predicted,
    }
    if options.probabilities:
        by_class = zip(classes, _rounded(distributions).T, strict=True)
        columns |= {f"p_{name}": chances for name, chances in by_class}
    return pl.DataFrame(columns)


def _rounded(values: FloatArray) -> FloatArray:
    return values.astype(np.float64).round(4)
