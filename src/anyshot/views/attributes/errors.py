"""The attributes behind the model's errors (panels B and D), and behind any one prediction."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from anyshot.errors import AnyshotError
from anyshot.methods.contracts import UNLABELLED
from anyshot.methods.zeroshot.diagnostics.diagnosis import tallest
from anyshot.numerics.arrays import IntArray
from anyshot.project.fitting.attributes import fitted
from anyshot.project.fitting.snapshot import Snapshot


@dataclass(frozen=True)
class BarSegment:
    """The errors on one seen class or, as "others", on several."""

    classes: tuple[str, ...]
    under: list[float]
    """q- of Eq. 4 for each attribute, divided by the class's size; `over` is q+."""
    over: list[float]


@dataclass(frozen=True)
class ErrorBars:
    attributes: tuple[str, ...]
    segments: tuple[BarSegment, ...]
    """From the baseline outwards: the larger total first, and any "others" last."""
    shots: int
    errors: int


@dataclass(frozen=True)
class WrongClass:
    name: str
    score: float
    """Its part of the bar."""
    samples: int


@dataclass(frozen=True)
class WrongShot:
    row: int
    id: str
    label: str
    predicted: str
    score: float


@dataclass(frozen=True)
class ErrorBreakdown:
    """Both lists are in order of score, the largest first."""

    predicted: tuple[WrongClass, ...]
    samples: tuple[WrongShot, ...]


@dataclass(frozen=True)
class AttributeTerm:
    attribute: str
    activation: float
    """f(x): above 0 where the model sees more of the attribute than is usual."""
    score: float
    """The summand of Eq. 3: above 0 where it speaks for `label`."""


@dataclass(frozen=True)
class AttributeAccount:
    """Why `label` outscores `against`. The terms, `intercept`, `shots` and `pool` sum to `gap`."""

    label: str
    against: str
    gap: float
    terms: tuple[AttributeTerm, ...]
    """One for each attribute, the largest in size first."""
    intercept: float
    shots: float
    pool: float


@dataclass(frozen=True)
class Lookalike:
    name: str
    similarity: float
    attributes: tuple[str, ...]
    """Those that separate the two, the most telling first."""
    more: tuple[str, ...]
    """Those among them of which the class asked about has more."""


def error_bars(snapshot: Snapshot, classes: IntArray, most: int) -> ErrorBars:
    diagnosis = fitted(snapshot.model).fit.diagnosis
    under, over = snapshot.model.recent(
        "error bars", lambda: (diagnosis.bars(over=False), diagnosis.bars(over=True))
    )
    classes = classes[diagnosis.counts[classes] > 0]
    totals = (under + over).sum(axis=0)[classes]
    order = classes[np.argsort(-totals, kind="stable")]
    count = len(order) if len(order) <= most else min(most, int(np.count_nonzero(totals)) + 1)
    parts = np.split(order, np.arange(1, count)) if count else []
    return ErrorBars(
        attributes=snapshot.attribute_table.names,
        segments=tuple(
            BarSegment(
                tuple(snapshot.class_names(part)),
                under[:, part].sum(axis=1).tolist(),
                over[:, part].sum(axis=1).tolist(),
            )
            for part in parts
        ),
        shots=int(diagnosis.counts[classes].sum()),
        errors=int(diagnosis.errors[classes].sum()),
    )


def breakdown(
    snapshot: Snapshot,
    attributes: Sequence[int],
    classes: IntArray,
    over: bool,
    predicted: int | None,
    n_samples: int,
) -> ErrorBreakdown:
    diagnosis, names = fitted(snapshot.model).fit.diagnosis, snapshot.decisions.class_names
    bars = np.array(attributes, dtype=np.intp), classes, over
    scores, totals = diagnosis.heights(*bars), diagnosis.breakdown(*bars)
    counts = np.bincount(diagnosis.predicted[scores > 0])
    return ErrorBreakdown(
        tuple(WrongClass(names[c], float(totals[c]), int(counts[c])) for c in tallest(totals)),
        tuple(
            WrongShot(
                row=int(diagnosis.rows[i]),
                id=snapshot.dataset.ids[int(diagnosis.rows[i])],
                label=names[diagnosis.labels[i]],
                predicted=names[diagnosis.predicted[i]],
                score=float(scores[i]),
            )
            for i in diagnosis.behind(*bars, predicted)[:n_samples]
        ),
    )


def account(
    snapshot: Snapshot, row: int, label: int | None, against: int | None
) -> AttributeAccount:
    fit, names = fitted(snapshot.model).fit, snapshot.decisions.class_names
    scores = fit.log_probabilities(np.array([row]))[0]
    ranking = [c for c in np.argsort(-scores).tolist() if not np.isnan(scores[c])]
    if label is None:
        label = next(c for c in ranking if c != against)
    if against is None:
        own = int(snapshot.supervision.labels[row])
        rivals = [own, *ranking] if own != UNLABELLED and own in ranking else ranking
        against = next(c for c in rivals if c != label)
    if label == against:
        raise AnyshotError("An account compares two different classes.")
    found, attributes = fit.account(row, label, against), snapshot.attribute_table.names
    terms = tuple(
        AttributeTerm(attributes[k], float(found.activations[k]), float(found.attributes[k]))
        for k in np.argsort(-np.abs(found.attributes), kind="stable")
    )
    return AttributeAccount(
        names[label], names[against], found.gap, terms, found.intercept, found.shots, found.pool
    )


def lookalikes(snapshot: Snapshot, label: int, n: int) -> list[Lookalike]:
    names, attributes = snapshot.decisions.class_names, snapshot.attribute_table.names
    return [
        Lookalike(
            names[found.label],
            found.similarity,
            tuple(attributes[k] for k in found.attributes),
            tuple(attributes[k] for k in found.attributes[found.shares > 0]),
        )
        for found in fitted(snapshot.model).fit.confusions(label, n)
    ]
