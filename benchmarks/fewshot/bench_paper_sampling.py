"""FSLDiagnotor's Table II: accuracy when learners and shots are selected from a sample."""

import numpy as np

from anyshot.methods.contracts import Supervision
from anyshot.methods.fewshot.paper import PaperMethod
from anyshot.numerics.features import Features
from benchmarks.data import load
from benchmarks.fewshot.paper_tasks import (
    SETS,
    SHOTS_A_CLASS,
    TRIALS,
    accuracy,
    with_recommended_learners,
    with_recommended_shots,
    with_shots,
)
from benchmarks.report import publish

PERCENTS = (1, 2, 3, 4, 5, 6, 7, 10, 100)
# The size of each set in Yang et al., and what they report at each ratio.
PUBLISHED = {
    "mnist": (20_000, (0.591, 0.592, 0.597, 0.601, 0.598, 0.599, 0.603, 0.602, 0.609)),
    "cifar-fs": (12_000, (0.526, 0.531, 0.542, 0.548, 0.550, 0.551, 0.547, 0.554, 0.554)),
}


def main(n_trials: int = TRIALS) -> None:
    lines = []
    for data in map(load, SETS):
        features = Features(list(data.features.values()))
        n_samples, n_classes = len(data.truth), len(data.classes)
        full_size, published = PUBLISHED[data.name]
        sizes = [min(n_samples, full_size * percent // 100) for percent in PERCENTS]
        scores: dict[int, list[float]] = {size: [] for size in sizes}
        everything = Supervision(data.truth, n_classes, np.ones(features.n_learners))
        for seed in range(n_trials):
            # Not the method's own seed, or its sample would depend on the same draws as the shots.
            shots = np.random.default_rng([seed, 1]).permutation(n_samples)
            given = with_shots(everything, shots[: SHOTS_A_CLASS * n_classes], data.truth)
            for size, results in scores.items():
                method = PaperMethod(features, seed, sampling_ratio=min(1, size / len(given.pool)))
                selected = with_recommended_learners(method, given)
                both = with_recommended_shots(method, selected, data.truth)
                results.append(accuracy(method.fit(both).distributions(), both, data.truth))
        lines += [
            [f"{data.name}: samples", *(f"{size:,}" for size in sizes)],
            ["accuracy", *(f"{np.mean(scores[size]):.3f}" for size in sizes)],
            ["published", *(f"{figure:.3f}" for figure in published)],
        ]
    publish("paper-table-2", ["Sampling ratio", *(f"{percent}%" for percent in PERCENTS)], lines)
