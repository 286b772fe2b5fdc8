"""What each shot stands for, and which shots to add or remove."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from anyshot.messages import counted
from anyshot.methods.contracts import UNLABELLED
from anyshot.methods.fewshot.diagnostics import neighbours
from anyshot.numerics import sets
from anyshot.numerics.arrays import IntArray
from anyshot.numerics.features import at_most
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.growth import encoded_part, having
from anyshot.project.samples.dataset import Rows, Samples
from anyshot.project.workspace import Workspace
from anyshot.views import suggestions
from anyshot.views.naming import listing
from anyshot.views.overview import UNSURE

WITNESSES = 5_000
"""In a larger pool, the figures in a reason are estimated from this many samples."""


@dataclass(frozen=True)
class ShotChange:
    row: int
    id: str
    covers: int
    """The pool samples nearer to it than to any other shot, once the additions are made."""
    unsure: int
    """Those of them that the model is unsure of now."""
    reason: str


@dataclass(frozen=True)
class ShotRecommendation:
    add: tuple[ShotChange, ...]
    """Samples to label, most useful first."""
    remove: tuple[ShotChange, ...]


class ShotsView:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def by_coverage(self) -> pl.DataFrame:
        """Every shot, the one that covers most samples first: row, id, label, covers."""
        snapshot = encoded_part(self._workspace.snapshot(), "Coverage")
        coverage = _coverage(snapshot)
        labels = snapshot.labels(coverage.shots)
        shots = listing(snapshot, coverage.shots, label=labels, covers=coverage.counts)
        return shots.sort("covers", descending=True, maintain_order=True)

    def coverage(self, shot: Samples) -> pl.DataFrame:
        """The pool samples whose most similar shot this is, closest first: row, id, similarity."""
        snapshot = encoded_part(self._workspace.snapshot(), "Coverage")
        covered = _coverage(snapshot).of(snapshot.dataset.row(shot))
        return listing(snapshot, covered.rows, similarity=covered.similarity)

    def recommend(
        self, n: int = 10, region: Samples | None = None, exclude: Samples = ()
    ) -> ShotRecommendation:
        """`n` samples to label, among all or in a region, and the shots to remove. No edit.

        The samples to `exclude` are not suggested for labelling, and others take their place.
        Nor are those that are out with a colleague. Skipping a sample or shot dismisses it.
        """
        workspace = self._workspace
        snapshot, within = having(workspace, Rows([]) if region is None else region)
        rows = None if region is None else within
        excluded, tries = snapshot.dataset.encoded_rows(exclude), []

        def choose(taken: IntArray) -> IntArray:
            tries.append(suggestions.suggest(snapshot, n, rows, np.append(excluded, taken)))
            return tries[-1].add

        workspace.hand_outs.deal(workspace.author, snapshot.dataset, choose)
        suggested = tries[-1]
        removed = suggested.remove[~np.isin(suggested.remove, snapshot.skipped)]
        changed = np.concatenate([suggested.add, removed]).astype(np.int64)
        covers, unsure, exact = _prospects(snapshot, suggested.add)
        changes = []
        for row in changed.tolist():
            figures = int(covers[row]), int(unsure[row])
            reason = _reason(snapshot, row, *figures, exact)
            changes.append(ShotChange(row, snapshot.dataset.ids[row], *figures, reason))
        added = len(suggested.add)
        return ShotRecommendation(tuple(changes[:added]), tuple(changes[added:]))


def _coverage(snapshot: Snapshot) -> neighbours.ShotCoverage:
    model = snapshot.model
    return model.recent(
        "coverage",
        lambda: neighbours.coverage(model.features, snapshot.supervision, model.fit.weights),
    )


def _prospects(snapshot: Snapshot, added: IntArray) -> tuple[IntArray, IntArray, bool]:
    """By row, how many samples and unsure samples a shot would cover; and whether that is exact."""
    model, n = snapshot.model, len(snapshot.dataset)
    labels = snapshot.supervision.labels.copy()
    labels[added] = 0  # Coverage asks only which samples are shots.
    pool = sets.difference(snapshot.supervision.pool, added)
    witnesses = at_most(pool, WITNESSES, snapshot.decisions.settings.seed)
    ignored = labels == UNLABELLED
    ignored[witnesses] = False
    supervision = replace(snapshot.supervision, labels=labels, junk=ignored)
    coverage = neighbours.coverage(model.features, supervision, model.fit.weights)
    owners = coverage.shots[coverage.owner]
    doubtful = model.predictions_of(coverage.pool).confidence < UNSURE
    scale = len(pool) / max(len(witnesses), 1)
    covers, unsure = (
        np.rint(scale * np.bincount(rows, minlength=n)).astype(np.int64)
        for rows in (owners, owners[doubtful])
    )
    return covers, unsure, len(witnesses) == len(pool)


def _reason(snapshot: Snapshot, row: int, covers: int, unsure: int, exact: bool) -> str:
    samples = f"{'' if exact else 'about '}{counted(covers, 'sample')}"
    if snapshot.supervision.labels[row] != UNLABELLED:
        return f"Other shots can stand in for it. It covers {samples}."
    reach = f"Would cover {samples}" + (f", {unsure:,} of them unsure." if unsure else ".")
    if not covers:
        reach = "Few others are like it."
    if not snapshot.model.taught.any():
        return f"Typical of its region. Would cover {samples}."
    if snapshot.model.predictions_of(np.array([row])).confidence[0] < UNSURE:
        return f"The model is unsure of it. {reach}"
    return reach
