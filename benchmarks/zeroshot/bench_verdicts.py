"""Verdicts on random steers, beside what the steers really did to the unseen classes."""

from dataclasses import replace

import numpy as np

from anyshot.methods.zeroshot import AttributeSupervision
from benchmarks.report import publish
from benchmarks.zeroshot.tasks import SETS, Task

CORRUPTED_STEERS, CLEAN_STEERS, SUGGESTIONS = 24, 10, 3
SIGNS = {"better": 1, "worse": -1, "no measurable change": 0}


def corrupted(
    supervision: AttributeSupervision, rng: np.random.Generator
) -> tuple[AttributeSupervision, np.ndarray]:
    """The supervision with 20 to 60% of its attributes shuffled over the classes, and which."""
    bad = rng.random(supervision.table.shape[1]) < rng.uniform(0.2, 0.6)
    return replace(
        supervision, table=np.where(bad, rng.permuted(supervision.table, axis=0), supervision.table)
    ), bad


def corrupted_steer(
    supervision: AttributeSupervision, rng: np.random.Generator, helpful: bool
) -> list[AttributeSupervision]:
    """Turn down some of the corrupted attributes, or some of the sound ones."""
    before, bad = corrupted(supervision, rng)
    chosen = (bad == helpful) & (rng.random(len(bad)) < rng.uniform(0.3, 1))
    return [before, replace(before, weights=np.where(chosen, rng.uniform(0, 0.7), 1))]


def clean_steer(
    supervision: AttributeSupervision, rng: np.random.Generator
) -> list[AttributeSupervision]:
    n = supervision.table.shape[1]
    chosen = rng.random(n) < rng.uniform(0.05, 0.5)
    return [
        supervision,
        replace(supervision, weights=np.where(chosen, rng.uniform(0.5, 0.7, n), 1)),
    ]


def tally(signs: np.ndarray, real: np.ndarray) -> list[object]:
    called, large = signs != 0, np.abs(real) >= 2
    return [
        len(signs),
        f"{np.abs(real).mean():.1f}",
        f"{np.sum(signs[called] == np.sign(real[called]))} of {called.sum()}",
        f"{np.sum(called & large)} of {large.sum()}",
    ]


def measure(name: str) -> tuple[list[list[object]], list[list[object]]]:
    task, rng = Task.load(name).unseen_pool(), np.random.default_rng(0)
    models = [task.model(use_pool=use_pool) for use_pool in (False, True)]

    def accuracies(supervision: AttributeSupervision) -> np.ndarray:
        fits = (model.fit(supervision, out_of_fold=False) for model in models)
        return np.array([task.among_unseen(task.scores(fit)) for fit in fits])

    steers = {
        "corrupted table": [
            corrupted_steer(task.supervision, rng, k % 2 == 0) for k in range(CORRUPTED_STEERS)
        ],
        "clean table, to 0.5-0.7": [
            clean_steer(task.supervision, rng) for _ in range(CLEAN_STEERS)
        ],
    }
    verdicts: list[list[object]] = []
    for kind, pairs in steers.items():
        signs = np.array([SIGNS[models[0].verdict(*pair).outcome] for pair in pairs])
        real = np.array([accuracies(after) - accuracies(before) for before, after in pairs])
        verdicts += [
            [name, kind, pool, *tally(signs, real[:, k])] for k, pool in enumerate(["no", "yes"])
        ]

    suggestions: list[list[object]] = []
    clean = task.supervision, np.zeros(task.supervision.table.shape[1], bool)
    for supervision, bad in [
        clean,
        *(corrupted(task.supervision, rng) for _ in range(SUGGESTIONS)),
    ]:
        row: list[object] = [name, bad.sum(), "none", "", "", ""]
        if advice := models[0].suggest(supervision):
            weights = np.ones(len(bad))
            weights[advice.attributes] = advice.weight
            real = accuracies(replace(supervision, weights=weights)) - accuracies(supervision)
            expected = f"{100 * advice.verdict.change:+.1f}"
            row[2:] = (
                len(advice.attributes),
                bad[advice.attributes].sum(),
                expected,
                f"{real[0]:+.1f}",
            )
        suggestions.append(row)
    return verdicts, suggestions


def main() -> None:
    results = [measure(name) for name in SETS]
    header = ["Set", "Steers", "Pool", "Number", "Mean real change", "Verdicts with the real sign"]
    rows = [row for verdicts, _ in results for row in verdicts]
    publish("zeroshot-verdicts", [*header, "Changes of 2 points or more with a verdict"], rows)
    header = [
        "Set",
        "Corrupted",
        "Suggested",
        "Of them corrupted",
        "Expected change",
        "Real change",
    ]
    publish("zeroshot-suggestions", header, [row for _, rows in results for row in rows])
