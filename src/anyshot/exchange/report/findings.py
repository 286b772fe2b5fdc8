"""What a report says of confusions, attributes and the history, cut short for a reader."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import polars as pl

from anyshot.exchange.report.examples import Example, shown
from anyshot.messages import counted
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.storage.decisions import DecisionKind
from anyshot.project.storage.store import FIRST_EDIT, Edit, Effect
from anyshot.views.attributes import AttributesView
from anyshot.views.attributes.errors import ErrorBars, Lookalike
from anyshot.views.evaluation import Evaluation
from anyshot.views.overview import UNSURE

_PAIRS = 8
_ATTRIBUTES = 12
_SEGMENTS = 6
_UNSEEN = 50
_COMPARED = 1_000
_LONGEST_RUN = 3
_RUNS = {
    DecisionKind.LABEL: "labels",
    DecisionKind.ANSWER: "labels",
    DecisionKind.SKIP: "labels",
    DecisionKind.QUESTION: "an audit's answers",
}


@dataclass(frozen=True)
class TornPair:
    first: str
    second: str
    samples: int
    examples: list[Example]


@dataclass(frozen=True)
class Diagnosis:
    n_attributes: int
    n_unseen: int
    obstacle: str | None
    weights: dict[str, float]
    """Those that were changed."""
    bars: ErrorBars | None
    blamed: list[int]
    """The attributes with the longest bars, longest first."""
    reach: float
    """The longest bar on either side."""
    lookalikes: dict[str, Lookalike]
    """For the unseen classes that are most like another, in that order."""


@dataclass(frozen=True)
class Change:
    time: str
    summary: str
    effect: Effect | None
    edits: int = 1


def torn_pairs(snapshot: Snapshot) -> list[TornPair]:
    """The pairs of classes that share first and second place on most unsure pool samples."""
    predictions, pool = snapshot.model.predictions, snapshot.supervision.pool
    rows = pool[(predictions.confidence[pool] < UNSURE) & (predictions.runner_up[pool] >= 0)]
    first, second = np.sort([predictions.predicted[rows], predictions.runner_up[rows]], axis=0)
    table = pl.DataFrame({"first": first, "second": second, "row": rows})
    pairs = table.group_by("first", "second", maintain_order=True).agg("row", samples=pl.len())
    pairs = pairs.sort("samples", descending=True, maintain_order=True).head(_PAIRS)
    names = snapshot.decisions.class_names
    n = 1 if snapshot.dataset.source.images is None else 5
    return [
        TornPair(names[a], names[b], count, shown(snapshot, np.array(members[:n])))
        for a, b, members, count in pairs.iter_rows()
    ]


def precision_and_recall(evaluation: Evaluation) -> tuple[dict[str, float], dict[str, float]]:
    """By class. Recall alone would flatter a class that swallows the others."""
    samples, right = pl.col("samples"), pl.col("truth") == pl.col("predicted")
    by_prediction = evaluation.confusion_table().group_by("predicted")
    precision = by_prediction.agg(samples.filter(right).sum() / samples.sum())
    return dict(precision.iter_rows()), {c.name: c.accuracy for c in evaluation.classes}


def diagnosis(view: AttributesView) -> Diagnosis | None:
    """None for a project without attributes."""
    summary = view.summary()
    if not summary.attributes:
        return None
    unseen = [described.name for described in summary.classes if not described.shots]
    weights = {name: weight for name, weight in view.weights().items() if weight != 1}
    facts = len(summary.attributes), len(unseen), summary.obstacle, weights
    if summary.obstacle:
        return Diagnosis(*facts, None, [], 0, {})
    bars = view.errors(segments=_SEGMENTS)
    lengths = np.sum([(segment.under, segment.over) for segment in bars.segments], axis=0)
    totals = lengths.sum(axis=0)
    blamed = np.argsort(-totals, kind="stable")[: min(_ATTRIBUTES, np.count_nonzero(totals))]
    pairs = [(name, found) for name in unseen[:_COMPARED] for found in view.lookalikes(name, 1)]
    nearest = dict(sorted(pairs, key=lambda pair: -pair[1].similarity)[:_UNSEEN])
    return Diagnosis(*facts, bars, blamed.tolist(), float(lengths.max()), nearest)


def changes(history: Sequence[Edit]) -> list[Change]:
    """The history, with each long run of one-key decisions as a single line."""
    lines = []
    for subject, group in groupby(history, _subject):
        run = list(group)
        if subject and len(run) > _LONGEST_RUN:
            summary = f"{counted(len(run), 'edit')} of {subject}"
            lines.append(Change(run[-1].time, summary, run[-1].effect, len(run)))
        else:
            lines += [Change(edit.time, edit.summary, edit.effect) for edit in run]
    return lines


def _subject(edit: Edit) -> str | None:
    if edit.id == FIRST_EDIT or len(edit.kinds) != 1:
        return None
    return _RUNS.get(DecisionKind(edit.kinds[0]))
