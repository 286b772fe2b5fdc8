"""What one learner does to the ensemble's predictions (FSLDiagnotor, section 6.2)."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from anyshot.classifier.candidates import limited
from anyshot.methods.fewshot.diagnostics import comparison
from anyshot.numerics.arrays import FloatArray
from anyshot.progress import Progress, silent
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.views.naming import listing

PAPER_THRESHOLD = 0.2
LEAST_THRESHOLD = 0.001
MARKED_SHARE = 0.05
"""The threshold is lowered until it marks at least this share of the pool."""


@dataclass(frozen=True)
class Influence:
    change: FloatArray
    """(n_samples,) the confidence with the learner, less that without it; 0 outside the pool."""
    threshold: float
    """The least change that the map marks with an arrow."""
    decided: pl.DataFrame
    """The pool samples whose class depends on it: row, id, with_learner, without_learner."""


def measure(snapshot: Snapshot, learner: str, progress: Progress = silent) -> Influence:
    model, pool = snapshot.single_label().model, snapshot.supervision.pool
    number = snapshot.learner_number(learner)
    change = np.zeros(len(snapshot.dataset), dtype=np.float32)
    present = switched = model.predict_all(progress).predicted[pool]

    def compute() -> list[Any]:
        limit, parts = partial(limited, candidates=model.candidates), []
        for part in model.steps(len(pool)):
            progress("Measuring influence", part.start, len(pool))
            parts.append(comparison.influence(model.fit, number, pool[part], limit))
        return [np.concatenate(arrays) for arrays in zip(*parts, strict=True)]

    if model.taught.any() and len(pool):
        change[pool], switched = model.recent(("influence", number), compute)
    differs = present != switched
    on, off = (present, switched) if snapshot.supervision.weights[number] else (switched, present)
    decided = listing(
        snapshot,
        pool[differs],
        with_learner=snapshot.class_names(on[differs]),
        without_learner=snapshot.class_names(off[differs]),
    )
    return Influence(change, _threshold(change[pool]), decided)


def _threshold(changes: FloatArray) -> float:
    """The paper's 0.2, or a round number below it for a learner that seldom reaches that.

    One of many learners cannot move the confidence far, nor can any where there are many classes.
    """
    reached = float(np.quantile(np.abs(changes), 1 - MARKED_SHARE)) if len(changes) else 1
    reached = min(max(reached, LEAST_THRESHOLD), PAPER_THRESHOLD)
    digits = -math.floor(math.log10(reached))
    return math.floor(reached * 10**digits) / int(10**digits)
