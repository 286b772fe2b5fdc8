"""`project.learners`: the Learners view, with the edits that tune, add and arrange learners."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from anyshot.api import additions
from anyshot.errors import AnyshotError
from anyshot.messages import counted, listed
from anyshot.numerics import sets
from anyshot.project.edits import learners as edits
from anyshot.project.edits.draft import Draft
from anyshot.project.edits.options import Encoder
from anyshot.project.growth import having
from anyshot.project.outcome import Outcome
from anyshot.project.samples.dataset import Samples
from anyshot.views.learners import LearnersView, clusters
from anyshot.views.learners.advice import why_no_weight_helps
from anyshot.views.learners.clusters import Axis, Cluster
from anyshot.views.naming import Names, distinct


@dataclass(frozen=True)
class Adjustment:
    """What came of raising or lowering a weight for some samples."""

    summary: str
    weight: float
    """The weight now; 0 if the learner is off."""
    selected: int
    selected_changed: int
    """The selected samples whose predicted class changed."""
    others_changed: int | None
    """None where the `outcome` has no effect to tell yet."""
    outcome: Outcome | None
    """None if no weight would help, so that nothing was changed."""

    def __repr__(self) -> str:
        return self.summary


class Learners(LearnersView):
    """Compares each learner with the ensemble, and tunes them. Only pool samples are counted."""

    def switch(self, learners: Names, on: bool) -> Outcome:
        every, names = self._known(learners)
        return self._workspace.edit(lambda draft: edits.switch(draft, every, names, on))

    def use(self, learners: Names) -> Outcome:
        """Switch these on and all others off."""
        every, names = self._known(learners)
        return self._workspace.edit(lambda draft: edits.use(draft, every, names))

    def set_weight(self, learner: str, weight: float) -> Outcome:
        """Multiply its say by 0 to 1,000; 0 switches it off."""
        every, _ = self._known(learner)
        return self._workspace.edit(lambda draft: edits.set_weight(draft, every, learner, weight))

    def reset_weight(self, learner: str | None = None) -> Outcome:
        """Return a learner's weight, by default every learner's, to 1."""
        every, names = self._known([] if learner is None else learner)
        return self._workspace.edit(lambda draft: edits.reset(draft, names or every))

    def raise_weight(self, learner: str, samples: Samples) -> Adjustment:
        """Have these samples follow the learner, changing as few others as possible (Eq. 5)."""
        return self._adjust(learner, samples, increase=True)

    def lower_weight(self, learner: str, samples: Samples) -> Adjustment:
        """Have these samples follow the other learners, changing as few others as possible."""
        return self._adjust(learner, samples, increase=False)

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

    def arrange(self, axis: Axis, *changed: Cluster | Sequence[str]) -> Outcome | None:
        """Make each of these a cluster, taking its members out of the clusters that they were in.

        Only moving members is an edit. Expanding and hiding are saved outside the history.
        """
        snapshot = self._workspace.snapshot(wait=True)
        before = after = clusters.clusters(snapshot, axis)
        given = [clusters.spelled(snapshot, axis, cluster) for cluster in changed]
        for cluster in given:
            after = clusters.arranged(after, cluster)
        moving = [cluster.members for cluster in before] != [cluster.members for cluster in after]
        summary = f"Made a cluster of {listed(given[0].members, 4)}" if moving else ""
        stored = clusters.stored(snapshot, axis, after if moving else before)
        looks = clusters.changed_looks(snapshot, axis, given, moving)
        outcome = self._workspace.edit(
            lambda draft: edits.arrange(draft, axis, stored, looks, summary)
        )
        return outcome if moving else None

    def regroup(self, axis: Axis) -> Outcome:
        """Replace the arrangement by the clusters that the present shots give."""
        snapshot = self._workspace.snapshot(wait=True)
        stored = clusters.stored(snapshot, axis, clusters.afresh(snapshot, axis))
        return self._workspace.edit(
            lambda draft: edits.arrange(draft, axis, stored, {}, f"Regrouped the {axis}")
        )

    def _adjust(self, name: str, samples: Samples, increase: bool) -> Adjustment:
        """Eq. 5: have the selected samples follow the learner, or the rest, and others stay put."""
        before, rows = having(self._workspace, samples, wait=True)
        learner = before.learner_number(name)
        rows = sets.intersection(rows, before.supervision.pool)
        if not len(rows):
            raise AnyshotError(
                "Select some unlabelled samples first: the weight is chosen for them."
            )
        current = float(before.supervision.weights[learner])
        weight = before.model.fit.adjust_weight(learner, rows, increase)
        if weight is None:
            reason = why_no_weight_helps(before, learner, rows, increase)
            summary = (
                f"No {'higher' if increase else 'lower'} weight of {name} would help: {reason}."
            )
            return Adjustment(summary, current, len(rows), 0, 0, None)
        old, new = map(edits.weight_text, (current, weight))
        step = f"{'Raised' if increase else 'Lowered'} {name} from {old} to {new}"

        def change(draft: Draft) -> str:
            edits.set_weight(draft, before.model.learners, name, weight)
            return step

        outcome = self._workspace.edit(change, before)
        after = self._workspace.with_rows(self._workspace.snapshot(wait=True), before.dataset.ready)
        inside = before.changed(after, rows)
        outside = max(0, outcome.effect.changed - inside) if outcome.effect else None
        summary = f"{step}: {inside:,} of {counted(len(rows), 'selected sample')} changed class"
        summary += "." if outside is None else f", and {counted(outside, 'other')}."
        return Adjustment(summary, weight, len(rows), inside, outside, outcome)

    def _known(self, learners: Names) -> tuple[Sequence[str], list[str]]:
        """Every learner's name, and those given, once it is sure that they exist."""
        snapshot, names = self._workspace.snapshot(), distinct(learners)
        for name in names:
            snapshot.learner_number(name)
        return snapshot.model.learners, names
