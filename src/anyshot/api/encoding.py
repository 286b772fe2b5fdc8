"""Encoding the waiting samples of a large project: all of them, or those that are needed next."""

import numpy as np

from anyshot.numerics.arrays import IntArray
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.samples import waiting
from anyshot.project.samples.dataset import Samples
from anyshot.project.storage.anchors import MISSING
from anyshot.project.storage.decisions import DecisionKind
from anyshot.project.workspace import Workspace, is_provisional
from anyshot.views import find, suggestions

GROWTH = 3
"""In the page, each step has this many times the samples of the one before."""
FEWEST_TO_BRING = 12
"""Every sample that joins renumbers the page's rows, so candidates come in no smaller lots."""


def encode(workspace: Workspace, samples: Samples | None = None) -> None:
    """Have these samples, or all, join the encoded part for good."""
    if samples is None:
        _grow(workspace, 1)
    else:
        snapshot = workspace.snapshot()
        _bring_in(workspace, snapshot, snapshot.dataset.whole_rows(samples))


def encode_in_steps(workspace: Workspace) -> None:
    """Encode all, and fit the project to ever larger random parts on the way."""
    while (dataset := workspace.snapshot(wait=True).dataset).waiting and not dataset.early:
        more = (GROWTH - 1) * len(dataset)
        _grow(workspace, more / dataset.waiting if 2 * more < dataset.waiting else 1)


def with_candidates(workspace: Workspace, n: int, sought: str | None) -> Snapshot:
    """A snapshot to choose `n` suggestions from, or `n` questions about a `sought` class.

    The page does not wait for candidates, and has `bring_in_candidates` run in the background.
    """
    snapshot = workspace.snapshot()
    if is_provisional():
        return snapshot
    return workspace.with_rows(snapshot, _candidates(workspace, snapshot, n, sought))


def bring_in_candidates(workspace: Workspace, n: int, sought: str | None) -> None:
    """The same candidates join for good, since the page can show only encoded samples."""
    snapshot = workspace.snapshot()
    _bring_in(workspace, snapshot, _candidates(workspace, snapshot, n, sought), FEWEST_TO_BRING)


def _candidates(workspace: Workspace, snapshot: Snapshot, n: int, sought: str | None) -> IntArray:
    if not snapshot.dataset.waiting or snapshot.dataset.early or n < 1:
        return np.zeros(0, dtype=np.int64)
    if sought is None:
        return suggestions.candidates(workspace, snapshot, n)
    return find.ClassSearch(workspace, snapshot, sought).candidates(n)


def _bring_in(workspace: Workspace, snapshot: Snapshot, rows: IntArray, fewest: int = 1) -> None:
    dataset = snapshot.dataset
    rows = np.setdiff1d(rows[dataset.row_of_whole[rows] == MISSING], dataset.unreadable)
    if len(rows) and len(rows) >= min(fewest, dataset.waiting):
        changes = waiting.bringing(dataset.whole, rows)
        workspace.bring_in(lambda _: changes)


def _grow(workspace: Workspace, share: float) -> None:
    counts = workspace.decisions()[DecisionKind.WAITING]
    if any(counts.values()):
        target = waiting.fewer(counts, share)
        # Another process may get further meanwhile.
        workspace.bring_in(
            lambda now: {
                (kind, name): min(n, now[kind][name]) for (kind, name), n in target.items()
            }
        )
