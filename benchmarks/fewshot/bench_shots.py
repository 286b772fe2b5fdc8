"""Many shots a class, beside a tuned logistic probe."""

import warnings
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.data import load
from benchmarks.fewshot.protocol import Draw, calibration_error
from benchmarks.report import publish

CASES = [
    ("cifar-fs", 50),
    ("mnist", 50),
    ("eurosat", 50),
    ("banking77", 25),
    ("cub", 25),
    ("awa", 50),
    ("awa", 500),
]
TESTED = 3_000


def whole_classes(name: str, per_class: int) -> Draw:
    """Every sample of the first 80 classes that have half as many again as `per_class`."""
    data = load(name)
    kept = np.flatnonzero(np.bincount(data.truth) >= 1.5 * per_class)[:80]
    classes = [data.classes[c] for c in kept]
    renumbered = replace(data, truth=np.searchsorted(kept, data.truth), classes=classes)
    return Draw(renumbered, np.flatnonzero(np.isin(data.truth, kept)), seed=0)


def compare(name: str, per_class: int) -> list[object]:
    draw = whole_classes(name, per_class)
    shots = draw.random_shots(per_class)
    fit = draw.auto(shots)
    tested = np.random.default_rng(0).permutation(fit.supervision.pool)[:TESTED]
    distributions, truth = fit.distributions(tested), draw.truth[tested]
    heaviest = np.arange(draw.features.n_learners) == fit.weights.argmax()
    probes = []
    for weights in [None] if heaviest.all() else [None, heaviest.astype(float)]:
        train, test = (draw.features.joined(weights, rows) for rows in (shots, tested))
        probe = LogisticRegression(warm_start=True, max_iter=200)
        for strength in (1, 10, 100, 1000):
            with warnings.catch_warnings(action="ignore"):
                probe.set_params(C=strength).fit(train, draw.truth[shots])
            probes.append(100 * (1 - probe.score(test, truth)))
    return [
        name,
        draw.n_classes,
        per_class,
        f"{100 * np.mean(distributions.argmax(axis=1) != truth):.1f}",
        f"{min(probes):.1f}",
        f"{calibration_error(distributions, truth):.3f}",
    ]


def main() -> None:
    header = ["Set", "Classes", "Shots a class", "auto", "Probe", "auto's calibration error"]
    publish("fewshot-many-shots", header, [compare(*case) for case in CASES])
