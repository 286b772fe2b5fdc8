"""Having the waiting samples of a large project encoded: for good, or for one answer."""

import warnings

from anyshot.errors import AnyshotWarning
from anyshot.messages import counted
from anyshot.numerics import sets
from anyshot.numerics.arrays import IntArray
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.provisional import is_provisional
from anyshot.project.samples import waiting
from anyshot.project.samples.dataset import ENCODE_ALL, Samples
from anyshot.project.storage.anchors import MISSING
from anyshot.project.storage.decisions import DecisionKind
from anyshot.project.workspace import Workspace


def grow(workspace: Workspace, share: float = 1) -> None:
    """Have a random `share` of the waiting samples join for good."""
    counts = workspace.decisions()[DecisionKind.WAITING]
    if any(counts.values()):
        target = waiting.fewer(counts, share)
        # Another process may get further meanwhile.
        workspace.bring_in(
            lambda now: {
                (kind, name): min(n, now[kind][name]) for (kind, name), n in target.items()
            }
        )


def grow_in_steps(workspace: Workspace) -> None:
    """Encode all, and fit the project to ever larger random parts on the way."""
    dataset = workspace.snapshot(wait=True).dataset
    for size in waiting.steps(len(dataset), len(dataset.whole)):
        if size > len(dataset := workspace.snapshot(wait=True).dataset) and dataset.waiting:
            grow(workspace, (size - len(dataset)) / dataset.waiting)
    grow(workspace)


def bring_in(workspace: Workspace, snapshot: Snapshot, rows: IntArray, fewest: int = 1) -> None:
    """Have these rows of the source join for good, unless under `fewest` of them wait."""
    dataset = snapshot.dataset
    rows = sets.difference(rows[dataset.row_of_whole[rows] == MISSING], dataset.unreadable)
    if len(rows) and len(rows) >= min(fewest, dataset.waiting):
        changes = waiting.bringing(dataset.whole, rows)
        workspace.bring_in(lambda _: changes)


def having(workspace: Workspace, samples: Samples, wait: bool = False) -> tuple[Snapshot, IntArray]:
    """A snapshot that has these samples even if they wait, and their rows. Nothing is saved."""
    snapshot = workspace.snapshot(wait)
    rows = snapshot.dataset.whole_rows(samples)
    snapshot = workspace.with_rows(snapshot, rows)
    return snapshot, snapshot.dataset.rows_of_whole(rows)


def fully_encoded(workspace: Workspace, what: str) -> Snapshot:
    """The snapshot once no sample waits, since `what` reads every sample's features.

    The page does not wait for that, and says that it shows the encoded part.
    """
    if not is_provisional() and (n := workspace.snapshot().dataset.waiting):
        note = f"{what} needs every sample, so the {n:,} that wait are now encoded."
        warnings.warn(note, AnyshotWarning, stacklevel=3)
        grow(workspace)
    return workspace.snapshot()


def encoded_part(snapshot: Snapshot, what: str) -> Snapshot:
    """The snapshot, with a warning if `what` thereby leaves out samples that wait."""
    if not is_provisional() and (n := snapshot.dataset.waiting):
        note = f"{what} leaves out {counted(n, 'waiting sample')}. {ENCODE_ALL}"
        warnings.warn(note, AnyshotWarning, stacklevel=3)
    return snapshot
