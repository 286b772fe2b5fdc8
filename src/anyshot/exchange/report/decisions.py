"""What a report says of the labels that can be left to the model, and of the classes' counts."""

from anyshot.classifier.promises import Promise
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.storage.decisions import DecisionKind
from anyshot.project.workspace import Workspace
from anyshot.views.trust import testset
from anyshot.views.trust.counts import Counts, counts

_PRECISIONS = (0.8, 0.9, 0.95, 0.99)


def plans(workspace: Workspace, snapshot: Snapshot) -> list[testset.Plan]:
    """For new samples, at a few precisions. Empty if no test set can assure one."""
    evidence = testset.evidence(workspace, snapshot, new=True)
    return [testset.plan(snapshot, evidence, Promise(p)) for p in _PRECISIONS if evidence]


def count_tables(
    workspace: Workspace, snapshot: Snapshot, column: str | None
) -> dict[str | None, Counts]:
    """In all, under None, and by a column. Empty without an audit, unless a column is named.

    A report is passed on, so it shows no column of the source unasked.
    """
    decisions = snapshot.decisions
    if column is None and not (decisions[DecisionKind.AUDIT] and decisions.classes):
        return {}
    return {each: counts(workspace, workspace.whole(snapshot), each) for each in (None, column)}
