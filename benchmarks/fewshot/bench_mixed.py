"""Attributes and shots together on CUB, as its unseen classes get their first shots."""

import numpy as np

from anyshot.methods.contracts import UNLABELLED, Prior, Supervision
from anyshot.methods.fewshot import Features
from anyshot.methods.fewshot.auto import AutoMethod
from anyshot.methods.zeroshot import AttributeModel, AttributeSupervision
from anyshot.numerics.arrays import FloatArray
from benchmarks.data import Dataset, load
from benchmarks.report import publish
from benchmarks.zeroshot.tasks import per_class_accuracy

SHOTS = (0, 1, 2, 5)
DRAWS = 4


def accuracies(data: Dataset, method: AutoMethod, seed: int) -> FloatArray:
    """(shots, evidence, seen or unseen), for one draw of the unseen classes' shots."""
    features, n_classes = method.features, len(data.classes)
    attributes = AttributeModel(features, "auto")
    unseen = ~np.isin(np.arange(n_classes), data.labels)
    rng = np.random.default_rng(seed)
    members = [rng.permutation(np.flatnonzero(data.truth == c)) for c in np.flatnonzero(unseen)]
    spare = np.array([rows[: SHOTS[-1]] for rows in members])
    tested = np.setdiff1d(np.flatnonzero(data.labels == UNLABELLED), spare)
    truth = data.truth[tested]

    def scored(scores: FloatArray) -> list[float]:
        predicted, is_new = scores.argmax(axis=1), unseen[truth]
        return [per_class_accuracy(predicted[part], truth[part]) for part in (~is_new, is_new)]

    rows = []
    for n in SHOTS:
        labels = data.labels.copy()
        labels[spare[:, :n]] = data.truth[spare[:, :n]]
        scores = attributes.fit(
            AttributeSupervision(labels, data.attributes, None)
        ).log_probabilities()
        fits = [
            method.fit(Supervision(labels, n_classes, np.ones(features.n_learners + len(p)), p))
            for p in ((), (Prior(scores, calibrated=True),))
        ]
        rows.append([*map(scored, [scores[tested], *(f.distributions(tested) for f in fits)])])
    return np.array(rows)


def main() -> None:
    data = load("cub")
    method = AutoMethod(Features(list(data.features.values())))
    means = np.mean([accuracies(data, method, seed) for seed in range(DRAWS)], axis=0)
    rows = [
        [n, *(f"{old:.1f} / {new:.1f} / {2 * old * new / (old + new):.1f}" for old, new in row)]
        for n, row in zip(SHOTS, means, strict=True)
    ]
    publish("fewshot-mixed", ["Shots", "Attribute model alone", "Shots alone", "Both"], rows)
