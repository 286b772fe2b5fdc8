"""FSLDiagnotor's Tables I and III: what selecting learners and shots does."""

import numpy as np

from anyshot.methods.contracts import Method, Supervision
from anyshot.methods.fewshot import Features, build_method
from anyshot.methods.fewshot.diagnostics.comparison import compare_learners
from anyshot.methods.fewshot.paper import PaperMethod
from benchmarks.data import Dataset, load
from benchmarks.fewshot.paper_tasks import (
    SETS,
    SHOTS_A_CLASS,
    TRIALS,
    accuracy,
    with_recommended_learners,
    with_recommended_shots,
    with_shots,
)
from benchmarks.fewshot.tim import tim
from benchmarks.report import mean_and_error, publish

POOL_A_CLASS = 15

# What Yang et al. report on MNIST and CIFAR-FS, with their own learners.
TABLE_1 = {
    "Baseline": (0.476, 0.447),
    "TIM, on the recommended learners": ("", ""),
    "Recommended shots": (0.611, 0.517),
    "Recommended learners": (0.481, 0.480),
    "Both": (0.615, 0.541),
    "`auto`, the given shots": ("", ""),
    "`auto`, recommended shots": ("", ""),
    "Number of recommended learners": (4.3, 5.2),
}
TABLE_3 = {
    "Diversity, all learners": (0.449, 0.321),
    "Diversity, recommended": (0.208, 0.264),
    "Cooperation, all learners": (1.045, 2.311),
    "Cooperation, recommended": (0.531, 0.961),
}


def trial(data: Dataset, seed: int) -> dict[str, float]:
    """One random task's figure for each row of the two tables."""
    rng = np.random.default_rng(seed)
    n_classes = len(data.classes)
    shots, rest = np.split(rng.permutation(len(data.truth)), [SHOTS_A_CLASS * n_classes])
    pools = [rest[data.truth[rest] == c][:POOL_A_CLASS] for c in range(n_classes)]
    rows = np.concatenate([shots, rng.permutation(np.concatenate(pools))])
    truth = data.truth[rows]
    features = Features([array[rows] for array in data.features.values()], seed)
    paper, auto = PaperMethod(features, seed), build_method("auto", features, seed=seed)

    def score(method: Method, supervision: Supervision) -> float:
        return accuracy(method.fit(supervision).distributions(), supervision, truth)

    everything = Supervision(truth, n_classes, np.ones(features.n_learners))
    given = with_shots(everything, np.arange(len(shots)), truth)
    selected = with_recommended_learners(paper, given)
    firsts = np.unique(truth[given.shots], return_index=True)[1]
    added = auto.fit(with_shots(given, firsts, truth)).recommend_shots(len(shots) - len(firsts)).add
    comparison = compare_learners(paper.fit(given))
    sets = [np.flatnonzero(supervision.weights) for supervision in (given, selected)]
    figures = [
        score(paper, given),
        accuracy(tim(features.joined(selected.weights), given), given, truth),
        score(paper, with_recommended_shots(paper, given, truth)),
        score(paper, selected),
        score(paper, with_recommended_shots(paper, selected, truth)),
        score(auto, given),
        score(auto, with_shots(given, np.append(firsts, added), truth)),
        len(sets[1]),
        *map(comparison.diversity, sets),
        *map(comparison.cooperation, sets),
    ]
    return dict(zip([*TABLE_1, *TABLE_3], figures, strict=True))


def main(n_trials: int = TRIALS) -> None:
    results = [[trial(data, seed) for seed in range(n_trials)] for data in map(load, SETS)]
    header = ["", "MNIST", "published", "CIFAR-FS", "published"]
    for name, table in (("paper-table-1", TABLE_1), ("paper-table-3", TABLE_3)):
        lines = []
        for row, published in table.items():
            ours = [mean_and_error([figures[row] for figures in trials]) for trials in results]
            lines.append([row, ours[0], published[0], ours[1], published[1]])
        publish(name, header, lines)
