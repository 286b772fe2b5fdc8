"""Everything that the Attributes view shows."""

import numpy as np
import polars as pl

from anyshot.numerics.arrays import IntArray
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.growth import having
from anyshot.project.samples.dataset import Rows
from anyshot.project.workspace import Workspace
from anyshot.views.attributes import errors, steers, summary, words
from anyshot.views.attributes.errors import AttributeAccount, ErrorBars, ErrorBreakdown, Lookalike
from anyshot.views.attributes.steers import RealChange, Since, SteerAdvice, SteerVerdict
from anyshot.views.attributes.summary import AttributeSummary, AttributeValues, ClassPoint
from anyshot.views.attributes.words import AttributeExamples, AttributeReading
from anyshot.views.naming import Names, distinct

SEGMENTS = 10
EXAMPLES = 12


class AttributesView:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._map: list[ClassPoint] = []

    def summary(self) -> AttributeSummary:
        return summary.summary(self._workspace.snapshot())

    def table(self) -> pl.DataFrame:
        """A row for each class, null where unknown, as `load` and `--attributes` take it."""
        return summary.frame(self._workspace.snapshot())

    def values(self) -> AttributeValues:
        return summary.values(self._workspace.snapshot())

    def weights(self) -> dict[str, float]:
        table = self._workspace.snapshot().attribute_table
        return dict(zip(table.names, table.weights.tolist(), strict=True))

    def map(self) -> list[ClassPoint]:
        """A t-SNE map of the classes by their attributes, within the unit circle."""
        self._map = points = summary.class_map(self._workspace.snapshot(), self._map)
        return points

    def readings(self) -> list[AttributeReading]:
        """For each attribute, the words that it is read by, and how well the labels agree."""
        return words.readings(self._workspace.snapshot())

    def examples(self, attribute: str, n: int = EXAMPLES) -> AttributeExamples:
        """The `n` samples in which the most of an attribute is seen, and the least."""
        snapshot = self._workspace.snapshot()
        return words.examples(snapshot, snapshot.attribute_table.number(attribute), n)

    def errors(self, classes: Names = (), segments: int = SEGMENTS) -> ErrorBars:
        """How much each attribute is to blame for the errors on seen classes, by default all.

        Where there are more classes than `segments`, the last segment holds the others.
        """
        snapshot = self._workspace.snapshot()
        return errors.error_bars(snapshot, _chosen_or_all(snapshot, classes), segments)

    def breakdown(
        self,
        attributes: Names,
        classes: Names = (),
        *,
        over: bool,
        predicted: str | None = None,
        samples: int = 20,
    ) -> ErrorBreakdown:
        """One bar by the class wrongly predicted, and its samples, or only those `predicted` so."""
        snapshot = self._workspace.snapshot()
        numbers = [snapshot.attribute_table.number(name) for name in distinct(attributes)]
        chosen = _chosen_or_all(snapshot, classes)
        return errors.breakdown(
            snapshot, numbers, chosen, over, _number(snapshot, predicted), samples
        )

    def explain(
        self, sample: str | int | Rows, label: str | None = None, against: str | None = None
    ) -> AttributeAccount:
        """The attribute model's exact account of preferring one class to another for a sample.

        By default these are its prediction, and a shot's own class or else the runner-up.
        """
        snapshot, (row,) = having(self._workspace, sample if isinstance(sample, Rows) else [sample])
        return errors.account(
            snapshot, int(row), _number(snapshot, label), _number(snapshot, against)
        )

    def lookalikes(self, name: str, n: int = 5) -> list[Lookalike]:
        """The classes that this one will most likely be confused with, and what separates them."""
        snapshot = self._workspace.snapshot()
        return errors.lookalikes(snapshot, snapshot.decisions.class_number(name), n)

    def verdict(self, since: Since = "last", focus: Names = ()) -> SteerVerdict | None:
        """Whether the last steer helped or, `since` "start", all the weights. None without one.

        It uses no unseen label. The seen classes nearest those in `focus` count most.
        """
        snapshot = self._workspace.snapshot(wait=True)
        steer = steers.find_steer(self._workspace, snapshot, since)
        if steer is None:
            return None
        return steers.judge(self._workspace, snapshot, steer, _numbers(snapshot, focus))

    def real_change(self, since: Since = "last") -> RealChange | None:
        """What that steer really did. None without a steer, or without ground truth."""
        snapshot = self._workspace.snapshot(wait=True)
        steer = steers.find_steer(self._workspace, snapshot, since)
        return None if steer is None else steers.measure(self._workspace, snapshot, steer)

    def suggest(self, focus: Names = ()) -> SteerAdvice | None:
        """Weights to lower, or None where held-out classes support no such steer."""
        snapshot = self._workspace.snapshot(wait=True)
        return steers.advise(self._workspace, snapshot, _numbers(snapshot, focus))


def _number(snapshot: Snapshot, name: str | None) -> int | None:
    return None if name is None else snapshot.decisions.class_number(name)


def _numbers(snapshot: Snapshot, classes: Names) -> IntArray:
    numbers = {snapshot.decisions.class_number(name) for name in distinct(classes)}
    return np.array(sorted(numbers), dtype=np.int64)


def _chosen_or_all(snapshot: Snapshot, classes: Names) -> IntArray:
    chosen = _numbers(snapshot, classes)
    return chosen if len(chosen) else np.arange(snapshot.supervision.n_classes)
