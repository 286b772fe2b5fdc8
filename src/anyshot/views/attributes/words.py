"""How each attribute is read in the samples, and whether the labels bear that out."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from anyshot.methods.zeroshot import Readings
from anyshot.numerics import sets
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.features import at_most
from anyshot.project.fitting.attribute_words import wordings
from anyshot.project.fitting.attributes import attribute_model, fitted, why_unfitted
from anyshot.project.fitting.snapshot import Snapshot

RANKED_SAMPLES = 20_000
"""The examples of an attribute are drawn from at most this many samples."""
STRONG = 0.5
"""An attribute is unreliable once its correlation is surely below this, and not surely above 0."""

Reliability = Literal["reliable", "unreliable", "unclear"]


@dataclass(frozen=True)
class AttributeReading:
    name: str
    description: str
    """The user's own words for it, if any."""
    wording: str
    """What the encoder reads: the description or the name. Empty if nothing is read."""
    answers: int
    agreement: float | None
    """The correlation of what is seen with the table's values, on the shots. None without any."""
    reliability: Reliability | None
    """What the agreement's interval over the seen classes shows."""


@dataclass(frozen=True)
class AttributeExample:
    row: int
    id: str
    answer: bool | None
    """Whether the user said that the sample has the attribute."""


@dataclass(frozen=True)
class AttributeExamples:
    attribute: str
    description: str
    ranked_by: Literal["reading", "model", "nothing"]
    """The attribute's words and answers; else what the seen classes taught; else chance."""
    most: tuple[AttributeExample, ...]
    least: tuple[AttributeExample, ...]
    answered: tuple[AttributeExample, ...]


def readings(snapshot: Snapshot) -> list[AttributeReading]:
    table, supervision = snapshot.attribute_table, snapshot.attribute_supervision
    if not table.names:
        return []
    found = _readings(snapshot).agreement()
    answers = np.bincount(supervision.answers[:, 1], minlength=len(table.names))
    texts = wordings(table) if supervision.words else [""] * len(table.names)
    return [
        AttributeReading(
            name,
            table.descriptions[k],
            texts[k],
            int(answers[k]),
            None if np.isnan(found.correlation[k]) else float(found.correlation[k]),
            _reliability(found.correlation[k], found.low[k], found.high[k]),
        )
        for k, name in enumerate(table.names)
    ]


def examples(snapshot: Snapshot, attribute: int, n: int) -> AttributeExamples:
    dataset, supervision = snapshot.dataset, snapshot.attribute_supervision
    seed = snapshot.decisions.settings.seed
    rows = sets.union(supervision.shots, supervision.pool)
    rows = at_most(rows[dataset.exact_copies[rows] == rows], RANKED_SAMPLES, seed)
    ranked_by: Literal["reading", "model", "nothing"]
    scores: FloatArray
    if supervision.readable[attribute]:
        ranked_by, scores = "reading", _readings(snapshot).of(attribute, rows)
    elif supervision.seen.any() and not why_unfitted(supervision):
        fit = fitted(snapshot.model).fit
        ranked_by, scores = "model", fit.scorers[0].activations(fit.x[rows])[:, attribute]
    else:
        ranked_by, scores = "nothing", np.random.default_rng([seed, attribute]).random(len(rows))
    own = supervision.answers[supervision.answers[:, 1] == attribute]
    answers = {int(row): bool(yes) for row, _, yes in own}

    def listed(rows: IntArray) -> tuple[AttributeExample, ...]:
        pairs = zip(rows.tolist(), dataset.ids.gather(rows), strict=True)
        return tuple(AttributeExample(row, id_, answers.get(row)) for row, id_ in pairs)

    order, n = rows[np.argsort(-scores, kind="stable")], max(0, min(n, len(rows) // 2))
    table = snapshot.attribute_table
    return AttributeExamples(
        table.names[attribute],
        table.descriptions[attribute],
        ranked_by,
        listed(order[:n]),
        listed(order[::-1][:n]),
        listed(own[:, 0]),
    )


def _readings(snapshot: Snapshot) -> Readings:
    model, settings = snapshot.model, snapshot.decisions.settings
    attributes = attribute_model(snapshot.dataset, model.features, settings, model.pool_used)
    key = "readings", snapshot.attribute_supervision.key
    return model.recent(key, lambda: attributes.readings(snapshot.attribute_supervision))


def _reliability(correlation: float, low: float, high: float) -> Reliability | None:
    if np.isnan(correlation):
        return None
    return "reliable" if low > 0 else "unreliable" if high < STRONG else "unclear"
