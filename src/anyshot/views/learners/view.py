"""`project.learners`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from anyshot.encoders import default_encoders, is_outdated
from anyshot.encoders.builtin.descriptors import DESCRIPTORS
from anyshot.messages import listed
from anyshot.methods.fewshot.diagnostics.comparison import influence
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.project.edits.draft import Draft
from anyshot.project.edits.options import Encoder
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.samples.dataset import Samples
from anyshot.project.storage.decisions import DecisionKind
from anyshot.project.workspace import Outcome, Workspace
from anyshot.views.learners import additions, clusters, votes, weights
from anyshot.views.learners.bars import Bar
from anyshot.views.learners.clusters import Axis, Cluster
from anyshot.views.learners.matrix import LearnerMatrix, matrix
from anyshot.views.learners.votes import LearnerPair, Part, Tally, Votes
from anyshot.views.learners.weights import Adjustment, LearnerAdvice
from anyshot.views.naming import Names, distinct


class LearnersView:
    """Compares each learner with the ensemble, and tunes them. Only pool samples are counted."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def matrix(self) -> LearnerMatrix:
        snapshot = self._workspace.snapshot()
        tally = snapshot.model.recent("tally", lambda: self._tally(snapshot, None))
        with self._workspace.store.transaction() as transaction:
            last, _ = transaction.neighbours()
        return matrix(snapshot, tally, last)

    def tally(self, samples: Samples) -> Tally:
        """The counts of the matrix for some samples alone: their share of every bar."""
        return self._tally(self._workspace.snapshot(), samples)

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
        snapshot = self._workspace.snapshot()
        rows = Bar(learners, classes, part, confidence_bin, against).rows(snapshot)
        return snapshot.dataset.ids.gather(rows).to_list()

    def compare(self, first: str, second: str) -> LearnerPair:
        """How often two learners disagree, by class."""
        snapshot = self._workspace.snapshot()
        pair = snapshot.learner_number(first), snapshot.learner_number(second)
        return votes.compare(Votes.at(snapshot), *pair, snapshot.supervision.pool)

    def disagreements(self) -> IntArray:
        """(n_learners, n_learners) how many samples each pair predicts differently."""
        snapshot = self._workspace.snapshot()
        return votes.disagreements(Votes.at(snapshot), snapshot.supervision.pool)

    def influence(self, learner: str) -> pl.DataFrame:
        """id, change: the ensemble's confidence with the learner, less that without it."""
        snapshot = self._workspace.snapshot()
        return pl.DataFrame({"id": snapshot.dataset.ids, "change": changes(snapshot, learner)})

    def switch(self, learners: Names, on: bool) -> Outcome:
        every, names = self._known(learners)
        return self._workspace.edit(lambda draft: weights.switch(draft, every, names, on))

    def use(self, learners: Names) -> Outcome:
        """Switch these on and all others off."""
        every, names = self._known(learners)
        return self._workspace.edit(lambda draft: weights.use(draft, every, names))

    def set_weight(self, learner: str, weight: float) -> Outcome:
        """Multiply its say by 0 to 1,000; 0 switches it off."""
        every, _ = self._known(learner)
        return self._workspace.edit(lambda draft: weights.set_weight(draft, every, learner, weight))

    def reset_weight(self, learner: str | None = None) -> Outcome:
        """Return a learner's weight, by default every learner's, to 1."""
        every, names = self._known([] if learner is None else learner)
        return self._workspace.edit(lambda draft: weights.reset(draft, names or every))

    def raise_weight(self, learner: str, samples: Samples) -> Adjustment:
        """Have these samples follow the learner, changing as few others as possible (Eq. 5)."""
        return weights.adjust(self._workspace, learner, samples, increase=True)

    def lower_weight(self, learner: str, samples: Samples) -> Adjustment:
        """Have these samples follow the other learners, changing as few others as possible."""
        return weights.adjust(self._workspace, learner, samples, increase=False)

    def recommend(self) -> LearnerAdvice:
        """The learners worth keeping on. Apply them with `use(advice.proposed.names)`."""
        return weights.recommend(self._workspace.snapshot())

    def encoders(self) -> list[str]:
        """The usual encoders for the project's kind of sample that it lacks, or has outdated."""
        loader, decisions = self._workspace.loader, self._workspace.decisions()
        kind = loader.source.kind
        specs = loader.encoders(decisions)
        present = {spec.name for spec in specs if not is_outdated(spec, decisions.descriptions)}
        usual = [*default_encoders(kind), *(DESCRIPTORS if kind == "images" else ())]
        return [name for name in usual if name not in present]

    def add_encoder(self, encoder: Encoder) -> Outcome:
        """Encode every sample with a model, a model-free encoder or a function; add its layers.

        A reader that the project has already reads the texts again, with the current classes.
        """
        return additions.add_encoder(self._workspace, encoder)

    def add_features(self, features: Any, name: str | None = None) -> Outcome:
        """Add learners from a feature file, an array or a table of vectors, which is copied.

        Rows are matched by id if they have one, else by order. `name` is for a single learner.
        """
        return additions.add_features(self._workspace, features, name)

    def clusters(self, axis: Axis) -> list[Cluster]:
        return clusters.clusters(self._workspace.snapshot(), axis)

    def arrange(self, axis: Axis, *changed: Cluster | Sequence[str]) -> Outcome | None:
        """Make each of these a cluster, taking its members out of the clusters that they were in.

        Only moving members is an edit. Expanding and hiding are saved outside the history.
        """
        snapshot = self._workspace.snapshot(wait=True)
        before = after = clusters.clusters(snapshot, axis)
        given = [clusters.spelled(snapshot, axis, cluster) for cluster in changed]
        for cluster in given:
            after = clusters.arranged(after, cluster)
        if [cluster.members for cluster in before] != [cluster.members for cluster in after]:
            summary = f"Made a cluster of {listed(given[0].members, 4)}"
            return self._save(snapshot, axis, after, summary)
        value = clusters.stored(snapshot, axis, after)
        self._workspace.note({(DecisionKind.CLUSTERS, axis): value})
        return None

    def regroup(self, axis: Axis) -> Outcome:
        """Replace the arrangement by the clusters that the present shots give."""
        snapshot = self._workspace.snapshot(wait=True)
        return self._save(snapshot, axis, clusters.afresh(snapshot, axis), f"Regrouped the {axis}")

    def _save(self, snapshot: Snapshot, axis: Axis, new: list[Cluster], summary: str) -> Outcome:
        def change(draft: Draft) -> str:
            draft.put(DecisionKind.CLUSTERS, axis, clusters.stored(snapshot, axis, new))
            return summary

        return self._workspace.edit(change)

    def _known(self, learners: Names) -> tuple[Sequence[str], list[str]]:
        """Every learner's name, and those given, once it is sure that they exist."""
        snapshot, names = self._workspace.snapshot(), distinct(learners)
        for name in names:
            snapshot.learner_number(name)
        return snapshot.model.learners, names

    def _tally(self, snapshot: Snapshot, samples: Samples | None) -> Tally:
        rows = snapshot.supervision.pool
        if samples is not None:
            rows = rows[np.isin(rows, snapshot.dataset.rows(samples))]
        return votes.tally(Votes.at(snapshot), snapshot.model.predictions, rows)


def changes(snapshot: Snapshot, learner: str) -> FloatArray:
    """(n_samples,) a learner's influence on the ensemble's confidence; 0 outside the pool."""
    model, number, pool = (
        snapshot.model,
        snapshot.learner_number(learner),
        snapshot.supervision.pool,
    )

    def compute() -> FloatArray:
        change = np.zeros(len(snapshot.dataset), dtype=np.float32)
        if model.taught.any():
            change[pool] = influence(model.fit, number)[pool]
        return change

    return model.recent(("influence", number), compute)
