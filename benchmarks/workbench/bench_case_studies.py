"""FSLDiagnotor's case studies through Python, beside random and automatic labelling."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import numpy as np

import anyshot
from anyshot.methods.contracts import MethodName
from benchmarks.data import Dataset, load
from benchmarks.fewshot.paper_tasks import SHOTS_A_CLASS
from benchmarks.report import mean_and_error, publish
from benchmarks.workbench import case_studies
from benchmarks.workbench.case_studies import User

SEEDS = 10
STUDIES = {"mnist": (case_studies.mnist, 13), "cifar-fs": (case_studies.cifar_fs, 37)}
BUDGETS = (1, 1.5, 2, 3, 4, 6, 8)
"""The multiples of a study's labels at which the other strategies are scored."""


@dataclass(frozen=True)
class Trial:
    """Accuracies on the half of the samples that nobody looks at or labels."""

    start: float
    study: float
    random: list[float]
    automatic: list[float]
    looked_at: int


def trial(project: anyshot.Project, data: Dataset, seed: int) -> Trial:
    """From one shot a class and more at random, with the recommended learners."""
    study, n_labels = STUDIES[data.name]
    truth = {str(row): data.classes[number] for row, number in enumerate(data.truth)}
    order = np.random.default_rng(seed).permutation(list(truth)).tolist()
    held, offered = set(order[::2]), order[1::2]
    firsts = list({truth[sample]: sample for sample in offered}.values())
    more = [sample for sample in offered if sample not in firsts]
    project.restore(1)
    project.skip(sorted(held))
    opening = User(project, truth, held, seed)
    opening.label(firsts + more[: (SHOTS_A_CLASS - 1) * len(firsts)])
    opening.recommend_learners()
    step = project.history()[-1].id

    def score() -> float:
        predicted = opening.predicted()
        return float(np.mean([predicted[sample] == truth[sample] for sample in held]))

    def curve(add: Callable[[User, int], None]) -> Iterator[float]:
        project.restore(step)
        user = User(project, truth, held, seed)
        for budget in BUDGETS:
            add(user, round(budget * n_labels) - user.labelled)
            yield score()

    start, user = score(), User(project, truth, held, seed)
    study(user)
    if user.labelled < n_labels:
        # A selection can hold fewer samples than the expert labelled from it.
        user.label(user.recommended(n_labels - user.labelled))
    return Trial(
        start,
        score(),
        list(curve(User.label_at_random)),
        list(curve(lambda user, n: user.label(user.recommended(n)))),
        len(user.seen),
    )


def labels_to_match(curves: list[list[float]], accuracy: float, n_labels: int) -> str:
    reached = np.flatnonzero(np.mean(curves, axis=0) >= accuracy)
    if not len(reached):
        return f"over {BUDGETS[-1] * n_labels}"
    return f"{round(BUDGETS[reached[0]] * n_labels)}{'' if reached[0] else ' or fewer'}"


def line(data: Dataset, method: MethodName, seeds: int) -> list[object]:
    arrays = {f"features/{name}": array for name, array in data.features.items()}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        project = anyshot.create(arrays, Path(folder, "p"), classes=data.classes, method=method)
        trials = [trial(project, data, seed) for seed in range(seeds)]
    n_labels, study = STUDIES[data.name][1], [one.study for one in trials]
    others = [one.random for one in trials], [one.automatic for one in trials]
    return [
        data.name,
        f"`{method}`",
        n_labels,
        mean_and_error([one.start for one in trials]),
        mean_and_error(study),
        *(mean_and_error([curve[0] for curve in curves]) for curves in others),
        f"{sum(one.study > one.random[0] for one in trials)} of {seeds}",
        " / ".join(labels_to_match(curves, float(np.mean(study)), n_labels) for curves in others),
        round(np.mean([one.looked_at for one in trials])),
    ]


def main(seeds: int = SEEDS) -> None:
    header = ["Data", "Method", "New labels", "Start", "Case study", "Random", "Automatic"]
    header += ["Seeds ahead of random", "Labels to match: random / automatic", "Samples looked at"]
    lines = [line(load(name), method, seeds) for name in STUDIES for method in get_args(MethodName)]
    publish("case-studies", header, lines)
