"""The protocol's rounds on harder mixes of learners and classes."""

import numpy as np

from benchmarks.data import load
from benchmarks.fewshot.peer import purest_learners
from benchmarks.fewshot.protocol import Draw, lopsided, score
from benchmarks.report import publish

DRAWS = 5
SETS = ("cifar-fs", "mnist", "eurosat")


def learner_cases(draw: Draw) -> dict[str, Draw]:
    """The truly purest learner: alone, beside the five weakest, and beside useless ones."""
    arrays = list(draw.data.features.values())
    best, *others = (arrays[k] for k in purest_learners(draw))
    rng = np.random.default_rng(draw.seed)
    noise = [rng.standard_normal(best.shape, dtype=np.float32) for _ in range(6)]
    # Real features dealt to the wrong samples have clusters, which mean nothing.
    decoys = [rng.permutation(array) for array in others[:3]]
    return {
        "The best learner alone": draw.with_learners([best]),
        "Beside the five weakest": draw.with_learners([best, *others[-5:]]),
        "Beside nine of noise": draw.with_learners([best, *noise, *decoys]),
    }


def summed(draw: Draw, method: str) -> list[float]:
    """The protocol's score, and the first class's recall in the end."""
    fits = list(draw.rounds(method))
    first = np.setdiff1d(np.flatnonzero(draw.truth == 0), fits[0].supervision.shots)
    labelled = fits[-1].supervision.labels[first] == 0
    found = labelled | (fits[-1].distributions(first).argmax(axis=1) == 0)
    return [score(np.array([draw.left_wrong(fit) for fit in fits])), 100 * found.mean()]


def main() -> None:
    figures: dict[str, dict[str, list]] = {}
    for name in SETS:
        data = load(name)
        for seed in range(DRAWS):
            cases = learner_cases(Draw.of(data, "even", seed))
            for case, draw in {**cases, "Classes of 80% and 1%": lopsided(data, seed)}.items():
                both = [summed(draw, method) for method in ("auto", "paper")]
                figures.setdefault(case, {}).setdefault(name, []).append(both)

    def row(title: str, case: str, column: int) -> list[str]:
        means = (np.mean(figures[case][name], axis=0)[:, column] for name in SETS)
        return [title, *("{:.1f} / {:.1f}".format(*pair) for pair in means)]

    rows = [row(case, case, 0) for case in figures]
    rows.append(row("Percent of the 1% class found", "Classes of 80% and 1%", 1))
    publish("fewshot-cases", ["auto / paper", *SETS], rows)
