"""The answers of a multi-label project that look wrong."""

import numpy as np
import polars as pl

from anyshot.classifier.predictions import named_sets
from anyshot.methods.fewshot.diagnostics.suspects import WORTH_A_LOOK
from anyshot.methods.fewshot.multilabel.auto import AutoMultiLabelFit
from anyshot.methods.fewshot.multilabel.suspects import suspicions
from anyshot.numerics.arrays import FloatArray
from anyshot.project.fitting.multilabel import MultiLabelSnapshot, multilabel_method
from anyshot.views.naming import listing, texts
from anyshot.views.tables import with_keys


def set_suspects(snapshot: MultiLabelSnapshot) -> pl.DataFrame:
    """Every sample with an answer. `likely` is its label with the suspect answers turned round."""
    supervision, names = snapshot.supervision, snapshot.decisions.class_names
    chances = snapshot.model.recent("suspects", lambda: _suspicions(snapshot))
    worst = chances.max(axis=1, initial=0)
    order = np.argsort(-worst, kind="stable")
    rows, yes = supervision.answered[order], supervision.answers[order] == 1
    turned = (chances >= np.clip(worst, 1e-9, 0.5)[:, None])[order]
    every = np.ones(len(rows), dtype=bool)
    table = listing(
        snapshot,
        rows,
        label=named_sets(yes, names, every),
        likely=named_sets(yes ^ turned, names, every),
        suspicion=worst[order].round(4),
        flagged=worst[order] > WORTH_A_LOOK,
        **texts(snapshot, rows),
    )
    return with_keys(snapshot, table)


def _suspicions(snapshot: MultiLabelSnapshot) -> FloatArray:
    """By `auto`, which a project with the paper's method fits on demand."""
    model, seed = snapshot.model, snapshot.decisions.settings.seed
    fit = model.fit
    if not isinstance(fit, AutoMultiLabelFit):
        method = multilabel_method(snapshot.dataset, "auto", model.features, seed, model.pool_used)
        fit = method.fit(snapshot.supervision)
    assert isinstance(fit, AutoMultiLabelFit)
    return suspicions(fit)
