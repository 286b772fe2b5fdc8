"""Encoding those waiting samples of a large project that are likely to be asked about next."""

import numpy as np

from anyshot.numerics import sets
from anyshot.numerics.arrays import IntArray
from anyshot.project import growth
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.provisional import is_provisional
from anyshot.project.workspace import Workspace
from anyshot.views import find, search, suggestions

FEWEST_TO_BRING = 12
"""Every sample that joins renumbers the page's rows, so candidates come in no smaller lots."""
MOST_MATCHES = 50
"""A search that matches more waiting samples than this is not for any one of them."""


def with_candidates(workspace: Workspace, n: int, sought: str | None) -> Snapshot:
    """A snapshot to choose `n` suggestions from, or `n` questions about a `sought` class.

    The page does not wait for candidates, and has `bring_in_candidates` run in the background.
    """
    snapshot = workspace.snapshot()
    if is_provisional():
        return snapshot
    return workspace.with_rows(snapshot, _candidates(workspace, snapshot, n, sought))


def bring_in_candidates(workspace: Workspace, n: int, sought: str | None = None) -> None:
    """The same candidates join for good, since the page can show only encoded samples."""
    snapshot = workspace.snapshot()
    rows = _candidates(workspace, snapshot, n, sought)
    growth.bring_in(workspace, snapshot, rows, FEWEST_TO_BRING)


def bring_in_matches(workspace: Workspace, text: str) -> None:
    """So do the few waiting samples whose id or text the page searches for."""
    if (snapshot := workspace.snapshot()).dataset.early:
        return
    rows = search.matching(workspace.whole(snapshot), search.Criteria(text=text))
    if len(rows := sets.difference(rows, snapshot.dataset.ready)) <= MOST_MATCHES:
        growth.bring_in(workspace, snapshot, rows)


def _candidates(workspace: Workspace, snapshot: Snapshot, n: int, sought: str | None) -> IntArray:
    if not snapshot.dataset.waiting or snapshot.dataset.early or n < 1:
        return np.zeros(0, dtype=np.int64)
    if sought is None:
        return suggestions.candidates(workspace, snapshot, n)
    return find.ClassSearch(workspace, snapshot, sought).candidates(n)
