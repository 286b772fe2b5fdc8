"""Class names as a learner: alone, beside shots, and for the classes that have none."""

import numpy as np

from anyshot.methods.contracts import Prior
from benchmarks.data import FEW_SHOT_SETS, load
from benchmarks.fewshot.protocol import POOLS, Draw
from benchmarks.report import publish

DRAWS = 3
SHOTS = (1, 2, 5)


def with_names(draw: Draw) -> list[float]:
    scores = draw.data.name_scores[draw.rows]
    names, none = (Prior(scores),), draw.rows[:0]
    errors = [draw.wrong(scores.argmax(axis=1), none), draw.left_wrong(draw.auto(none, names))]
    for per_class in SHOTS:
        shots = draw.random_shots(per_class)
        errors += [draw.left_wrong(draw.auto(shots, priors)) for priors in (names, ())]
    return errors


def half_taught(draw: Draw) -> list[list[float]]:
    """Accuracy by names, shots and both, when every other class has shots; then on the rest."""
    names = (Prior(draw.data.name_scores[draw.rows]),)
    most = draw.random_shots(SHOTS[-1])
    tested = np.setdiff1d(np.arange(len(draw.rows)), most)
    named_only = draw.truth[tested] % 2 == 1
    rows = []
    for per_class in (0, *SHOTS):
        shots = draw.random_shots(per_class)
        shots = shots[draw.truth[shots] % 2 == 0]
        right = [
            draw.auto(*given).distributions(tested).argmax(axis=1) == draw.truth[tested]
            for given in ((shots[:0], names), (shots,), (shots, names))
        ]
        rows.append([100 * part.mean() for part in (*right, right[-1][named_only])])
    return rows


def main() -> None:
    rows, halves = [], []
    for name in FEW_SHOT_SETS:
        data, errors = load(name), []
        for draw in (Draw.of(data, pool, seed) for pool in POOLS for seed in range(DRAWS)):
            errors.append(with_names(draw))
            if name == "cifar-fs":
                halves.append(half_taught(draw))
        plain, ours, *pairs = np.mean(errors, axis=0)
        beside = ["{:.1f} / {:.1f}".format(*pair) for pair in np.reshape(pairs, (-1, 2))]
        rows.append([name, f"{plain:.1f}", f"{ours:.1f}", f"{ours / plain:.2f}", *beside])
    header = ["Set", "Nearest name", "auto, no shot", "Ratio"]
    publish("fewshot-names", header + [f"{n} a class: with / without names" for n in SHOTS], rows)
    publish(
        "fewshot-half-taught",
        ["Shots", "Names alone", "Shots alone", "Both", "Both, on the classes without shots"],
        [
            [n, *(f"{value:.1f}" for value in row)]
            for n, row in zip((0, *SHOTS), np.mean(halves, axis=0), strict=True)
        ],
    )
