"""All that the matrix of learners and classes shows."""

from dataclasses import dataclass

import numpy as np

from anyshot.methods.contracts import UNLABELLED
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.storage.decisions import LABEL_KINDS
from anyshot.project.storage.store import Edit
from anyshot.views.learners.clusters import Cluster, clusters
from anyshot.views.learners.votes import Tally
from anyshot.views.overview import LearnerSummary, learners
from anyshot.views.palette import class_colour


@dataclass(frozen=True)
class LearnerRow(LearnerSummary):
    abstains: list[int]
    """The classes, by number, that it was not taught."""


@dataclass(frozen=True)
class ClassColumn:
    name: str
    colour: str
    predicted: int
    """Pool samples that the ensemble predicts it for."""
    confidence: float | None
    """The ensemble's mean confidence in those."""


@dataclass(frozen=True)
class LearnerMatrix:
    learners: list[LearnerRow]
    classes: list[ClassColumn]
    tally: Tally
    learner_clusters: list[Cluster]
    class_clusters: list[Cluster]
    shots_changed: bool
    """Whether the last edit changed the shots, which other learners may now suit."""


def matrix(snapshot: Snapshot, tally: Tally, last: Edit | None) -> LearnerMatrix:
    supervision = snapshot.supervision
    untaught = [snapshot.shots_by_class == 0] * snapshot.model.features.n_learners
    untaught += [np.isnan(prior.scores[0]) for prior in supervision.priors]
    return LearnerMatrix(
        learners=[
            LearnerRow(**vars(summary), abstains=np.flatnonzero(mask).tolist())
            for summary, mask in zip(learners(snapshot), untaught, strict=True)
        ],
        classes=_columns(snapshot),
        tally=tally,
        learner_clusters=clusters(snapshot, "learners"),
        class_clusters=clusters(snapshot, "classes"),
        shots_changed=last is not None and not LABEL_KINDS.isdisjoint(last.kinds),
    )


def _columns(snapshot: Snapshot) -> list[ClassColumn]:
    predictions, pool = snapshot.model.predictions, snapshot.supervision.pool
    rows = pool[predictions.predicted[pool] != UNLABELLED]
    predicted, n_classes = predictions.predicted[rows], snapshot.supervision.n_classes
    counts = np.bincount(predicted, minlength=n_classes).tolist()
    sums = np.bincount(predicted, predictions.confidence[rows], minlength=n_classes).tolist()
    return [
        ClassColumn(record.name, class_colour(record.id), count, total / count if count else None)
        for record, count, total in zip(snapshot.decisions.classes, counts, sums, strict=True)
    ]
