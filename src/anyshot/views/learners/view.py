"""Everything that the Learners view shows."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from anyshot.encoders import is_outdated, usual_encoders
from anyshot.encoders.drafts import without_drafts
from anyshot.numerics.arrays import IntArray
from anyshot.progress import Progress, both, silent
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.growth import encoded_part
from anyshot.project.samples.dataset import Samples
from anyshot.project.workspace import Workspace
from anyshot.views.learners import advice, clusters, influence, votes
from anyshot.views.learners.advice import LearnerAdvice
from anyshot.views.learners.bars import Bar, BarCount
from anyshot.views.learners.clusters import Axis, Cluster
from anyshot.views.learners.influence import Influence
from anyshot.views.learners.matrix import LearnerMatrix, matrix
from anyshot.views.learners.votes import LearnerPair, Part, Tally, Votes
from anyshot.views.naming import Names

_COMPARISON = "The comparison of learners"


class LearnersView:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def matrix(self) -> LearnerMatrix:
        snapshot = encoded_part(self._workspace.shown(), _COMPARISON)
        tally = snapshot.model.recent("tally", lambda: self._tally(snapshot, None))
        with self._workspace.store.transaction() as transaction:
            last, _ = transaction.neighbours()
        return matrix(snapshot, tally, last)

    def tally(self, samples: Samples) -> Tally:
        """The counts of the matrix for some samples alone: their share of every bar."""
        return self._tally(encoded_part(self._workspace.shown(), _COMPARISON), samples)

    def table(self) -> pl.DataFrame:
        """A row for each learner: learner, on, weight, share, different."""
        shown = self.matrix()
        rows = [(row.name, row.on, float(row.weight), row.share) for row in shown.learners]
        table = pl.DataFrame(rows, ["learner", "on", "weight", "share"], orient="row")
        return table.with_columns(different=pl.Series(shown.tally.different))

    def find(
        self,
        learners: Names,
        classes: Names | None = None,
        part: Part = "different",
        confidence_bin: int | None = None,
        *,
        against: str | None = None,
    ) -> list[str]:
        """The ids of the samples in a bar, or in one of a histogram's bins, counted from 0.

        Several learners or classes give the samples of any of them. `against` names a learner to
        take the ensemble's place.
        """
        snapshot = encoded_part(self._workspace.snapshot(), _COMPARISON)
        rows = Bar(learners, classes, part, confidence_bin, against).rows(
            snapshot, snapshot.supervision.pool
        )
        return snapshot.dataset.ids.gather(rows).to_list()

    def rows(self, bar: Bar) -> IntArray:
        """The samples that `find` gives, by their places in the project's order."""
        snapshot = self._workspace.shown()
        return bar.rows(snapshot, snapshot.supervision.pool)

    def count(self, bars: Sequence[Bar], selected: Samples = ()) -> list[BarCount]:
        """How many samples each bar holds, in all and of the `selected`."""
        snapshot = encoded_part(self._workspace.shown(), _COMPARISON)
        rows = snapshot.dataset.encoded_rows(selected)
        return [bar.count(snapshot, rows) for bar in bars]

    def compare(self, first: str, second: str) -> LearnerPair:
        """How often two learners disagree, by class."""
        snapshot = encoded_part(self._workspace.snapshot(), _COMPARISON)
        pair = snapshot.learner_number(first), snapshot.learner_number(second)
        return votes.compare(Votes.at(snapshot), *pair, snapshot.supervision.pool)

    def disagreements(self) -> IntArray:
        """(n_learners, n_learners) how many samples each pair predicts differently."""
        snapshot = encoded_part(self._workspace.snapshot(), _COMPARISON)
        return votes.disagreements(Votes.at(snapshot), snapshot.supervision.pool)

    def influence(self, learner: str) -> pl.DataFrame:
        """id, change: the ensemble's confidence with the learner, less that without it."""
        snapshot = encoded_part(self._workspace.snapshot(), "A learner's influence")
        return pl.DataFrame(
            {"id": snapshot.dataset.ids, "change": influence.measure(snapshot, learner).change}
        )

    def measure_influence(self, learner: str, *, watcher: Progress | None = None) -> Influence:
        """Those changes, the least that the map marks, and the predictions that depend on it.

        With a `watcher` of its progress, it is cancelled if an edit outdates it first.
        """
        snapshot = self._workspace.snapshot()
        until_edited = self._workspace.effects.until_edited(snapshot)
        return influence.measure(
            snapshot, learner, both(watcher, until_edited) if watcher else silent
        )

    def recommend(self) -> LearnerAdvice:
        """The learners worth keeping on. Apply them with `use(advice.proposed.names)`."""
        return advice.recommend(self._workspace.snapshot())

    def encoders(self) -> list[str]:
        """The usual encoders for the project's kind of sample that it lacks, or has outdated."""
        loader, decisions = self._workspace.loader, self._workspace.decisions()
        specs = without_drafts(loader.encoders(decisions))
        present = {spec.name for spec in specs if not is_outdated(spec, decisions.descriptions)}
        return [name for name in usual_encoders(loader.source) if name not in present]

    def clusters(self, axis: Axis) -> list[Cluster]:
        return clusters.clusters(self._workspace.snapshot(), axis)

    def _tally(self, snapshot: Snapshot, samples: Samples | None) -> Tally:
        rows = snapshot.supervision.pool
        if samples is not None:
            rows = rows[np.isin(rows, snapshot.dataset.encoded_rows(samples))]
        return votes.tally(Votes.at(snapshot), snapshot.model.predictions, rows)
