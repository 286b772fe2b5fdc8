"""The samples that a test set could not be drawn from, predicted as if they were new.

Suggestions take the hardest samples out of the pool, so a test set that is drawn after them is
easier than new samples are.
"""

from dataclasses import replace

import numpy as np

from anyshot.classifier.candidates import limited
from anyshot.methods.contracts import UNLABELLED
from anyshot.methods.fewshot.multilabel.contracts import MultiLabelSupervision
from anyshot.numerics import sets
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.project.fitting.multilabel import multilabel_method
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.storage.decisions import DecisionKind
from anyshot.project.workspace import Workspace

FOLDS = 4


def decided_before_the_draw(snapshot: Snapshot) -> IntArray:
    """The shots and junk that were out of the pool when the test set was last added to.

    A batch that came with all its labels, as corrections do, took nothing out of the pool.
    """
    dataset, decisions = snapshot.dataset, snapshot.decisions
    earlier = max(answer["anchors"] for answer in decisions[DecisionKind.TEST].values())
    anchors = dataset.reading.anchors(decisions)
    rows = dataset.row_of_whole[[row for key, row in anchors.items() if int(key) < earlier]]
    rows = sets.difference(rows[rows >= 0], snapshot.supervision.pool)
    if (batches := dataset.source.batches) is None:
        return rows
    with_pool = batches["batch"].gather(snapshot.supervision.pool).unique()
    return rows[batches["batch"].gather(rows).is_in(with_pool.implode()).to_numpy()]


def cross_validated(workspace: Workspace, snapshot: Snapshot, rows: IntArray) -> FloatArray:
    """(n_rows, n_classes) from fits without each row's label, or those of its group."""
    model, supervision, dataset = snapshot.model, snapshot.supervision, snapshot.dataset
    settings = snapshot.decisions.settings

    def compute() -> FloatArray:
        groups = (
            snapshot.near_duplicates if dataset.source.groups is None else dataset.source.groups
        )
        # A few rows among many shots can all be left out at once.
        n_folds = min(FOLDS, 1 + FOLDS * len(rows) // max(len(supervision.shots), 1))
        numbers = np.unique(groups[rows], return_inverse=True)[1]
        folds = (
            np.random.default_rng(settings.seed).permutation(numbers.max() + 1)[numbers] % n_folds
        )
        distributions = np.zeros((len(rows), supervision.n_classes), dtype=np.float32)
        for fold in (folds == number for number in np.unique(folds)):
            distributions[fold] = _without(
                workspace, snapshot, np.isin(groups, groups[rows[fold]]), rows[fold]
            )
        return distributions

    if not len(rows):
        return model.distributions(rows)
    return model.recent(("cross-validated", rows.tobytes()), compute)


def _without(
    workspace: Workspace, snapshot: Snapshot, hidden: BoolArray, rows: IntArray
) -> FloatArray | float:
    """The rows' distributions from a fit without the labels of the `hidden` samples."""
    model, dataset, settings = snapshot.model, snapshot.dataset, snapshot.decisions.settings
    setup = settings.method, model.features, settings.seed, model.pool_used
    labels = np.where(hidden, UNLABELLED, snapshot.supervision.labels)
    supervision = replace(snapshot.supervision, labels=labels)
    if not (supervision.priors or len(supervision.shots)):
        return 0
    if not isinstance(supervision, MultiLabelSupervision):
        fit = dataset.method(*setup, workspace.runtime.progress).fit(supervision)
        return limited(fit.distributions(rows), model.candidates)
    left = ~hidden[supervision.answered]
    rest = replace(
        supervision, answered=supervision.answered[left], answers=supervision.answers[left]
    )
    probabilities = multilabel_method(dataset, *setup).fit(rest).distributions(rows)
    return probabilities * (model.candidates & rest.taught)
