"""Suspect shots beside cleanlab, and samples of no class."""

import warnings
from dataclasses import replace

import numpy as np
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict

from anyshot.methods.fewshot.diagnostics import strangers, suspect_shots
from anyshot.numerics.arrays import FloatArray, IntArray
from benchmarks.data import FEW_SHOT_SETS, load
from benchmarks.fewshot.peer import purest_learners
from benchmarks.fewshot.protocol import Draw
from benchmarks.report import publish

DRAWS = 6
SHOTS = 5


def cleanlab_order(vectors: FloatArray, labels: IntArray) -> IntArray:
    """Its documented route: label quality from a probe's cross-validated probabilities."""
    probe = LogisticRegression(C=10, class_weight="balanced")
    with warnings.catch_warnings(action="ignore"):
        probabilities = cross_val_predict(probe, vectors, labels, cv=5, method="predict_proba")
    return np.argsort(get_label_quality_scores(labels, probabilities))


def suspects(draw: Draw) -> list[float]:
    rng = np.random.default_rng(draw.seed)
    supervision = draw.supervision(draw.random_shots(SHOTS))
    shots, labels = supervision.shots, supervision.labels.copy()
    flipped = rng.choice(shots, round(len(shots) / 10), replace=False)
    labels[flipped] += rng.integers(1, draw.n_classes, len(flipped))
    labels[flipped] %= draw.n_classes
    found = suspect_shots(draw.method.fit(replace(supervision, labels=labels)))
    is_flipped = np.isin(found.rows, flipped)
    peer = [
        np.isin(shots[cleanlab_order(vectors, labels[shots])[: len(flipped)]], flipped).mean()
        for vectors in (
            draw.features.of(purest_learners(draw)[0], shots),
            draw.features.joined(rows=shots),
        )
    ]
    return [
        is_flipped[: len(flipped)].mean(),
        *peer,
        np.mean((found.likely == draw.truth[found.rows])[is_flipped]),
        is_flipped[: found.flagged].sum() / len(flipped),
        (~is_flipped[: found.flagged]).sum() / (~is_flipped).sum(),
    ]


def novelty(draw: Draw) -> list[float]:
    withheld = np.random.default_rng(draw.seed).permutation(draw.n_classes)[: draw.n_classes // 5]
    is_strange = np.isin(draw.truth, withheld)
    areas = []
    for per_class in (3, SHOTS):
        shots = draw.random_shots(per_class)
        fit = draw.auto(shots[~is_strange[shots]])
        found, pool = strangers(fit), fit.supervision.pool
        areas.append(roc_auc_score(is_strange[pool], found.scores[pool]))
    flagged = np.isin(pool, found.rows)
    leading = sum(np.bincount(draw.truth[group]).max() for group in found.groups)
    return [
        *areas,
        flagged[is_strange[pool]].mean(),
        flagged[~is_strange[pool]].mean(),
        leading / max(1, sum(map(len, found.groups))),
    ]


def table(figures: dict[str, FloatArray]) -> list[list[str]]:
    figures = {**figures, "mean": np.mean([*figures.values()], axis=0)}
    return [[name, *(f"{value:.3f}" for value in row)] for name, row in figures.items()]


def main() -> None:
    wrong, strange = {}, {}
    for name in FEW_SHOT_SETS:
        data = load(name)
        draws = (Draw.of(data, "even", seed) for seed in range(DRAWS))
        flips, withheld = zip(*((suspects(draw), novelty(draw)) for draw in draws), strict=True)
        wrong[name], strange[name] = np.mean(flips, axis=0), np.mean(withheld, axis=0)
    publish(
        "fewshot-suspects",
        [
            "Set",
            "Flipped shots in the top places",
            "cleanlab, best learner",
            "cleanlab, all learners",
            "Likely class right",
            "Flipped shots flagged",
            "Right shots flagged",
        ],
        table(wrong),
    )
    publish(
        "fewshot-strangers",
        [
            "Set",
            "AUROC, 3 shots",
            "AUROC, 5 shots",
            "Strangers flagged",
            "Others flagged",
            "Purity of groups",
        ],
        table(strange),
    )
