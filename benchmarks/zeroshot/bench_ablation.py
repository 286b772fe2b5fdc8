"""What each mechanism of the default attribute method is worth: each is switched off in turn."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import polars as pl

import anyshot
from anyshot.methods.zeroshot import AttributeSupervision
from anyshot.methods.zeroshot.auto import (
    constants,
    hyperparameters,
    pool,
    prototypes,
    sizes,
    vectors,
    words,
)
from anyshot.methods.zeroshot.compatibility import Affine
from anyshot.numerics.arrays import FloatArray
from benchmarks.data import DATA
from benchmarks.report import publish
from benchmarks.zeroshot import texts
from benchmarks.zeroshot.bench_words import IMAGE_ENCODER, TEXT_ENCODERS
from benchmarks.zeroshot.tasks import CASES, SETS, Task

Switch = Callable[[], AbstractContextManager[Any]]
DRAWS = 3


def setting(**values: Any) -> Switch:
    return lambda: patch.multiple(constants, **values)


def replacing(owner: Any, name: str, stage: Callable[..., Any]) -> Switch:
    return lambda: patch.object(owner, name, stage)


def altering(owner: Any, name: str, change: Callable[..., Any]) -> Switch:
    """`change` takes a stage's result, and then its arguments."""
    stage = getattr(owner, name)
    return replacing(owner, name, lambda *arguments: change(stage(*arguments), *arguments))


def plain_gaussians(means: FloatArray, active: Any, metric: Any) -> Affine:
    return metric.gaussians(means)


SWITCHES: dict[str, Switch] = {
    "1. The power of the values": setting(VALUE_POWER=1),
    "1. Narrow ranges count less": replacing(vectors, "range_shares", lambda *_: 1),
    "3. The kernel's Gaussian part": setting(RBF_WEIGHT=0),
    "3. The kernel's constant part": setting(CONSTANT_VARIANCE=0),
    "3. Choosing the ridge": setting(RIDGES=(0.5,)),
    "3. Choosing the anchor": setting(ANCHOR_RANGE=(3, 3)),
    "3. Seen by degrees": altering(prototypes, "seen_weights", lambda seen, _: np.sign(seen)),
    "4. The residuals' covariance": altering(
        prototypes.Prototypes, "fit", lambda fit, *_: replace(fit, covariance=fit.moments.within)
    ),
    "5. The unseen offset": altering(
        hyperparameters, "calibrated", lambda found, *_: replace(found, unseen_offset=0)
    ),
    "5. Priors for unseen classes": setting(MAX_UNSEEN_ODDS=1),
    "5. Cutting those priors": setting(LEAST_SEEN=0),
    "6. The harder anchor": setting(POOL_ANCHOR=1),
    "6. Equal distances": replacing(pool, "equally_far", plain_gaussians),
    "6. Shrinkage by the shots": setting(POOL_SHRINKAGE=1e9, MAX_POOL_SHRINKAGE=1),
    "6. Keeping stage 5's scores": setting(PRIOR_WEIGHT=0),
    "6. Small pools count less": setting(FULL_POOL=1e-9),
    "6. Group priors": replacing(sizes, "log_priors", lambda *_: np.float32(0)),
    "6. Evening the sizes": setting(SIZE_NOISE=0),
    "6. Measuring their spread": setting(SIZE_NOISE=100),
    "6. The cautious temperature": setting(POOL_CAUTION=0),
}
WORD_SWITCHES: dict[str, Switch] = {
    "Separating the words": setting(WORD_RIDGE=1e4),
    "The pool's covariance": altering(
        words,
        "pool_covariance",
        lambda full, _: np.eye(len(full), dtype="f") * full.diagonal().mean(),
    ),
    "Equal spreads": altering(words, "score_spreads", lambda found, *_: 0 * found + found.mean()),
    "Leaving out weak words": setting(LEAST_STRENGTH=-1),
    "Fitting the strength": setting(STRENGTH_CLASSES=1e9),
}


def scores(task: Task, use_pool: bool) -> list[float]:
    """Among the unseen classes, the harmonic mean, and 100 times the log loss."""
    found, rows = task.scores(task.fit(use_pool=use_pool)), task.supervision.pool
    loss = -100 * found[rows, task.truth[rows]].mean()
    return [task.among_unseen(found), task.among_all(found)[2], loss]


def table(switches: dict[str, Switch], measure: Callable[[], FloatArray]) -> Iterator[list[str]]:
    base = measure()
    yield ["Nothing", *(f"{value:.1f}" for value in base)]
    for title, switch in switches.items():
        with switch():
            yield [title, *(f"{value:+z.1f}" for value in measure() - base)]


def ablate_shots() -> None:
    whole, cases = [Task.load(name) for name in SETS], list(CASES.values())
    seeds = list(np.ndindex(len(cases), DRAWS))
    small = [[t.drawn(np.random.default_rng(s), cases[s[0]]) for s in seeds] for t in whole]
    figures = ["unseen", "harmonic", "unseen, pool", "harmonic, pool", "log loss, pool"]
    header = ["Switched off", *(f"{name}: {figure}" for name in SETS for figure in figures)]

    def measure(groups: list[list[Task]]) -> FloatArray:
        runs = ([scores(t, False)[:2] + scores(t, True) for t in group] for group in groups)
        return np.concatenate([np.mean(each, axis=0) for each in runs])

    for name, groups in [("small", small), ("whole", [[task] for task in whole])]:
        rows = list(table(SWITCHES, partial(measure, groups)))
        publish(f"zeroshot-ablation-{name}", header, rows)


def worded(
    source: Any, attributes: Any, truth: list[str] | None, encoder: Any, folder: Path
) -> Task:
    """The features that words can be compared with, and the words, as a project makes them."""
    project = anyshot.create(source, folder, attributes=attributes, encoder=encoder, labels="none")
    snapshot = project.workspace.snapshot()
    supervision, learners = snapshot.attribute_supervision, snapshot.dataset.learners
    names = truth or [path.split("/")[0] for path in snapshot.dataset.ids]
    return Task(
        [np.asarray(learners[k].raw, np.float32) for k in supervision.words],
        replace(supervision, words=dict(enumerate(supervision.words.values()))),
        np.array([snapshot.decisions.class_number(name) for name in names]),
    )


def with_seen(task: Task, classes: list[int], n_seen: int, shuffled: bool) -> Task:
    """The last `n_seen` of the classes have 5 shots, and the others' samples are the pool."""
    supervision, n_unseen = task.supervision, len(classes) - n_seen
    members = [np.flatnonzero(task.truth == label) for label in classes]
    members[n_unseen:] = [rows[:5] for rows in members[n_unseen:]]
    truth, rows = np.repeat(range(len(classes)), [*map(len, members)]), np.concatenate(members)
    order = np.arange(supervision.table.shape[1])
    order = np.random.default_rng(0).permutation(order) if shuffled else order
    taught = AttributeSupervision(
        np.where(truth < n_unseen, -1, truth),
        supervision.table[classes],
        words={k: each[order] for k, each in supervision.words.items()},
    )
    return Task([array[rows] for array in task.features], taught, truth)


def ablate_words(folder: Path) -> None:
    birds = worded(
        DATA / "cub-images.zip", DATA / "cub-attributes", None, IMAGE_ENCODER, folder / "a"
    )
    samples, attributes = texts.load("banking")
    tickets = worded(
        samples["text"].to_list(),
        attributes,
        samples["truth"].to_list(),
        TEXT_ENCODERS,
        folder / "b",
    )
    test = (DATA / "cub-attributes" / "testclasses.txt").read_text(encoding="utf-8").split()
    listed = pl.read_csv(DATA / "cub-attributes" / "classes.txt", separator=" ", has_header=False)
    others = np.setdiff1d(birds.truth, np.flatnonzero(listed.to_series(1).is_in(test)))
    groups = {}
    for title, task, classes, n_unseen, n_seen, shuffled in [
        ("Birds, no shot", birds, others, 27, 0, False),
        ("Birds, 10 seen", birds, others, 27, 10, False),
        ("The same, words shuffled", birds, others, 27, 10, True),
        ("Banking, no shot", tickets, np.arange(20), 15, 0, False),
        ("Banking, 5 seen", tickets, np.arange(20), 15, 5, False),
    ]:
        orders = (np.random.default_rng(k).permutation(classes).tolist() for k in range(DRAWS))
        groups[title] = [with_seen(task, o[: n_unseen + n_seen], n_seen, shuffled) for o in orders]

    def measure() -> FloatArray:
        runs = [
            [t.among_unseen(t.scores(t.fit(use_pool=True))) for t in g] for g in groups.values()
        ]
        return np.mean(runs, axis=1)

    rows = list(table(WORD_SWITCHES, measure))
    publish("zeroshot-ablation-words", ["Switched off", *groups], rows)


def main() -> None:
    ablate_shots()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        ablate_words(Path(scratch))
