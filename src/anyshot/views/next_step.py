"""The most useful thing to do now, and how far the predictions have been tested."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from anyshot.messages import counted, listed, quoted
from anyshot.numerics.arrays import FloatArray
from anyshot.numerics.features import at_most
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.storage.decisions import LABEL_KINDS, DecisionKind
from anyshot.project.storage.store import Edit
from anyshot.views.trust.audits import Audit

CHECKING_SHOTS = 12
"""With fewer, too few predictions have been tested to show that names or a first shot mislead."""
SHOTS_A_CLASS = 5
MOST_MISSED = 0.2
SURVEYED = 4_000
LEARNER_KINDS = {DecisionKind.WEIGHT, DecisionKind.OFF, DecisionKind.ENCODER, DecisionKind.FEATURES}


@dataclass(frozen=True)
class NextStep:
    action: Literal["label", "recommend_learners", "recommend_shots", "audit", "export"]
    text: str


def is_unchecked(snapshot: Snapshot) -> bool:
    """Whether there are predictions, and too few labels to have tested them."""
    shots = snapshot.shots_by_class
    few = len(snapshot.supervision.shots) < CHECKING_SHOTS or np.count_nonzero(shots) < min(
        2, len(shots)
    )
    return bool(few and snapshot.model.taught.any() and len(snapshot.supervision.pool))


def next_step(snapshot: Snapshot, last: Edit | None, audit: Audit | None) -> NextStep:
    """Only an audit can say that a model is good enough, so no other hint says to stop."""
    decisions, kinds = snapshot.decisions, set(last.kinds if last else ())
    names = np.array(decisions.class_names, dtype=object)
    if not len(snapshot.supervision.pool):
        return NextStep("export", "Every sample has a label. Export the labels or the classifier.")
    if decisions[DecisionKind.QUESTION]:
        return NextStep("audit", "An audit is under way. Answer its questions, then score it.")
    if audit and not (audit.out_of_date or audit.test_set):
        return NextStep(
            "export", "If the audit will do for every class, export. If not, label more."
        )
    if audit and audit.moved and DecisionKind.AUDIT in kinds:
        changed = counted(audit.moved, "prediction")
        return NextStep(
            "export", f"{changed} changed after the audit began. Export, label more or audit again."
        )
    if len(names) < (1 if decisions.settings.multilabel else 2):
        return NextStep("label", "Label a few samples, and name their classes as you go.")
    if untaught := names[~snapshot.model.taught].tolist():
        return NextStep("label", f"Label a sample of {listed(untaught, 3)}, to get it predicted.")
    if kinds & LEARNER_KINDS:
        return NextStep("recommend_shots", "The learners changed. See which shots suit them.")
    if kinds & LABEL_KINDS and decisions.settings.method == "paper":
        return NextStep("recommend_learners", "The shots changed. See which learners suit them.")
    if is_unchecked(snapshot):
        return NextStep("label", "Label a dozen suggested samples, to test the predictions.")
    if audit and audit.test_set:
        return NextStep(
            "export", "If the test set's score will do for every class, export. If not, label more."
        )
    if weak := _weakest_class(snapshot):
        return NextStep("label", weak)
    if audit:
        return NextStep("audit", f"{audit.caveat} Audit again to learn the accuracy.")
    return NextStep("audit", "Audit a random few: only that shows how well each class is found.")


def missed_shares(snapshot: Snapshot) -> FloatArray:
    """(n_classes,) how much of each class that is missed, by the model's own probabilities."""
    model = snapshot.model

    def compute() -> FloatArray:
        distributions = model.distributions(at_most(snapshot.supervision.pool, SURVEYED, 0))
        least = (
            distributions.max(axis=1, keepdims=True)
            if model.thresholds is None
            else model.thresholds
        )
        missed = np.where(distributions < least, distributions, 0).sum(axis=0)
        # One sample more, so that a class with hardly any left in the pool is not held to be lost.
        return missed / (distributions.sum(axis=0) + 1)

    return model.recent("missed", compute)


def _weakest_class(snapshot: Snapshot) -> str | None:
    names, shots = snapshot.decisions.class_names, snapshot.shots_by_class
    # A class that has attributes is meant to need no shots.
    thin = (shots < SHOTS_A_CLASS) & ~snapshot.attribute_table.described
    if thin.any():
        fewest = int(np.where(thin, shots, SHOTS_A_CLASS).argmin())
        has = counted(int(shots[fewest]), "shot")
        return f"{quoted(names[fewest])} has {has}, too few to tell how it does. Label more."
    # The paper's probabilities are not calibrated, so they estimate nothing.
    if snapshot.decisions.settings.method == "paper":
        return None
    # Like the other figures about predictions, this one trails an edit rather than delay it.
    earlier = snapshot.earlier
    missed = missed_shares(
        earlier if earlier and earlier.decisions.class_names == names else snapshot
    )
    if missed.max() < MOST_MISSED:
        return None
    weakest = quoted(names[missed.argmax()])
    return f"Much of {weakest} may still be missed. Label more, or audit to measure it."
