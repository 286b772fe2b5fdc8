"""Shots that look mislabelled, samples that look like no class, and near-duplicates."""

from typing import Any, cast

import numpy as np
import polars as pl

from anyshot.methods.fewshot.auto import AutoFit
from anyshot.methods.fewshot.diagnostics import strangers, suspect_shots
from anyshot.methods.fewshot.multilabel.contracts import MultiLabelSupervision
from anyshot.numerics.arrays import IntArray
from anyshot.project.fitting.multilabel import MultiLabelSnapshot
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.growth import fully_encoded
from anyshot.project.workspace import Workspace
from anyshot.sources.tables.label_sets import as_texts
from anyshot.views.naming import listing, texts
from anyshot.views.tables import with_keys
from anyshot.views.trust.set_suspects import set_suspects


class DoubtsView:
    """Each answer is a table whose `row` is the sample's place, with any `text`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def suspects(self) -> pl.DataFrame:
        """Every shot, the likeliest to be wrong first: label, likely, suspicion, flagged."""
        snapshot = self._workspace.snapshot()
        if isinstance(snapshot, MultiLabelSnapshot):
            return set_suspects(snapshot)
        found = snapshot.model.recent("suspects", lambda: suspect_shots(self._judge(snapshot)))
        return _table(
            snapshot,
            found.rows,
            label=snapshot.labels(found.rows),
            likely=snapshot.class_names(found.likely),
            suspicion=found.suspicion.astype(float).round(4),
            flagged=np.arange(len(found.rows)) < found.flagged,
        )

    def strangers(self) -> pl.DataFrame:
        """The pool, the likeliest to be of no class first: strangeness, flagged, group, rank.

        Flagged samples that are alike enough to be a class share a group, 0 being the largest;
        rank 0 is a group's most typical sample.
        """
        snapshot = fully_encoded(self._workspace, "The search for strangers")
        found = snapshot.model.recent("strangers", lambda: strangers(self._judge(snapshot)))
        pool = snapshot.supervision.pool
        rows = pool[np.argsort(-found.scores[pool], kind="stable")]
        groups, ranks = np.full((2, len(found.scores)), -1)
        for number, members in enumerate(found.groups):
            groups[members], ranks[members] = number, np.arange(len(members))
        return _table(
            snapshot,
            rows,
            strangeness=found.scores[rows].astype(float).round(4),
            flagged=np.isin(rows, found.rows),
            group=pl.Series(groups[rows]).replace(-1, None),
            rank=pl.Series(ranks[rows]).replace(-1, None),
        )

    def duplicates(self) -> pl.DataFrame:
        """The samples that have a near-duplicate: group and label.

        Groups whose shots contradict each other come first, then the largest.
        """
        snapshot = fully_encoded(self._workspace, "The search for near-duplicates")
        groups = snapshot.near_duplicates
        rows = np.flatnonzero(np.bincount(groups)[groups] > 1)
        labels = as_texts(snapshot.labels(rows))
        table = _table(snapshot, rows, group=groups[rows], label=labels)
        conflict = pl.col("label").drop_nulls().n_unique().over("group") > 1
        table = table.sort(
            conflict,
            pl.len().over("group"),
            "group",
            descending=[True, True, False],
            maintain_order=True,
        )
        return table.with_columns(pl.col("group").rle_id())

    def _judge(self, snapshot: Snapshot) -> AutoFit:
        """`auto`'s posterior, which a project with the paper's method builds on demand."""
        model, settings = snapshot.model, snapshot.decisions.settings
        if isinstance(model.fit, AutoFit):
            return model.fit
        method = snapshot.dataset.method(
            "auto", model.features, settings.seed, model.pool_used, self._workspace.runtime.progress
        )
        supervision = snapshot.supervision
        if isinstance(supervision, MultiLabelSupervision):
            supervision = supervision.by_rarest_class()
        return model.recent("judge", lambda: cast(AutoFit, method.fit(supervision)))


def _table(snapshot: Snapshot, rows: IntArray, **columns: Any) -> pl.DataFrame:
    return with_keys(snapshot, listing(snapshot, rows, **columns, **texts(snapshot, rows)))
