"""The attribute table as it stands, and the map of its classes (panel A)."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from anyshot.cache.keys import digest
from anyshot.methods.layout import map_vectors
from anyshot.methods.zeroshot.auto.vectors import class_vectors
from anyshot.methods.zeroshot.supervision import paper_vectors
from anyshot.numerics.arrays import Arrays, FloatArray
from anyshot.project.fitting.attribute_words import word_encoders
from anyshot.project.fitting.attributes import ATTRIBUTES, fitted, why_unfitted
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.storage.decisions import DecisionKind
from anyshot.sources import spoken_name
from anyshot.views.attributes.notes import table_notes


@dataclass(frozen=True)
class DescribedClass:
    name: str
    spoken: str
    """The name as words, without a serial number or underscores."""
    shots: int
    errors: int
    """The shots that the attribute model gets wrong when they are out of fold."""


@dataclass(frozen=True)
class AttributeSummary:
    revision: int
    table: str
    """Differs wherever the table's names or values do."""
    attributes: tuple[str, ...]
    weights: tuple[float, ...]
    classes: tuple[DescribedClass, ...]
    """Those with attributes. One without shots is unseen."""
    obstacle: str | None
    """Why there is no attribute model yet."""
    takes_answers: bool
    """False under the paper's method, which takes neither answers nor words."""
    reads_words: bool
    """Whether the method takes words, and an encoder can compare the samples with words."""
    notes: tuple[str, ...]


@dataclass(frozen=True)
class AttributeValues:
    attributes: tuple[str, ...]
    classes: tuple[str, ...]
    values: list[list[float | None]]
    """A row for each class, None where unknown."""


@dataclass(frozen=True)
class ClassPoint:
    name: str
    x: float
    y: float


def summary(snapshot: Snapshot) -> AttributeSummary:
    table, names = snapshot.attribute_table, snapshot.decisions.class_names
    obstacle = why_unfitted(snapshot.attribute_supervision)
    errors = np.zeros(len(names), int) if obstacle else fitted(snapshot.model).fit.diagnosis.errors
    key = digest(table.names, names, table.values)
    notes, auto = table_notes(snapshot), snapshot.decisions.settings.method == "auto"
    if ATTRIBUTES in snapshot.decisions[DecisionKind.OFF]:
        notes.append(f'The learner "{ATTRIBUTES}" is switched off, so no prediction follows it.')
    return AttributeSummary(
        revision=snapshot.decisions.revision,
        table=key,
        attributes=table.names,
        weights=tuple(table.weights.tolist()),
        classes=tuple(
            DescribedClass(
                names[c], spoken_name(names[c]), int(snapshot.shots_by_class[c]), int(errors[c])
            )
            for c in np.flatnonzero(table.described)
        ),
        obstacle=obstacle,
        takes_answers=auto,
        reads_words=auto and bool(word_encoders(snapshot.dataset)),
        notes=tuple(notes),
    )


def values(snapshot: Snapshot) -> AttributeValues:
    table = snapshot.attribute_table
    rows = table.values.astype(object)
    rows[np.isnan(table.values)] = None
    return AttributeValues(table.names, tuple(snapshot.decisions.class_names), rows.tolist())


def frame(snapshot: Snapshot) -> pl.DataFrame:
    table = snapshot.attribute_table
    header = "class"
    while header in table.names:
        header += "_"
    columns = dict(zip(table.names, table.values.T, strict=True))
    names = pl.Series(snapshot.decisions.class_names, dtype=pl.String)
    return pl.DataFrame({header: names, **columns}, nan_to_null=True)


def class_map(snapshot: Snapshot, previous: list[ClassPoint]) -> list[ClassPoint]:
    """Of the class vectors as the model scales them, but unweighted: a steer leaves it still."""
    table, seed = snapshot.attribute_table, snapshot.decisions.settings.seed
    names = snapshot.class_names(np.flatnonzero(table.described)).to_list()
    if len(names) < 2:
        return [ClassPoint(name, 0, 0) for name in names]
    scale = class_vectors if snapshot.decisions.settings.method == "auto" else paper_vectors
    vectors = scale(replace(snapshot.attribute_supervision, weights=None))[table.described]

    def compute() -> Arrays:
        return {"points": map_vectors(vectors, previous=_places(previous, names), seed=seed)}

    points = snapshot.dataset.memo(digest("class map", vectors, seed), compute)["points"]
    return [ClassPoint(name, x, y) for name, (x, y) in zip(names, points.tolist(), strict=True)]


def _places(points: list[ClassPoint], names: list[str]) -> FloatArray | None:
    known = {point.name: (point.x, point.y) for point in points}
    if len(known.keys() & names) < 3:
        return None
    return np.array([known.get(name, (np.nan, np.nan)) for name in names], dtype=np.float32)
