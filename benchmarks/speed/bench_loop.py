"""The steps of the labelling loop, beside the libraries that one would otherwise use."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import count
from typing import get_args

import kmedoids
import numpy as np
from skactiveml.pool import MaxHerding
from sklearn.exceptions import ConvergenceWarning
from sklearn.semi_supervised import LabelSpreading

from anyshot.methods.contracts import Method, MethodName, Supervision
from anyshot.methods.fewshot import Features, build_method
from anyshot.methods.fewshot.paper.shot_selection import Candidates, select_shots
from anyshot.numerics.arrays import FloatArray, IntArray
from benchmarks.data import Dataset, load
from benchmarks.report import Cost, cost, publish
from benchmarks.speed.pools import best_learners, joined, mixed_pool, supervision_of

METHODS: tuple[MethodName, ...] = get_args(MethodName)
N_PICKS = 60


def spread(vectors: FloatArray, labels: IntArray) -> IntArray:
    spreading = LabelSpreading(kernel="knn", n_neighbors=10, alpha=0.9, n_jobs=-1)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return spreading.fit(vectors, labels).transduction_


def medoids(vectors: FloatArray) -> IntArray:
    distances = vectors @ -vectors.T
    distances += 1
    return kmedoids.fasterpam(distances, N_PICKS, random_state=0).medoids.astype(int)


def first_fit(name: MethodName, data: Dataset) -> Method:
    method = build_method(name, Features(list(data.features.values())))
    method.fit(supervision_of(data)).distributions()
    return method


def after_fit(method: Method, supervision: Supervision, work: Callable[..., object]) -> Cost:
    """The cost of `work` on a new fit, once its predictions have been shown."""
    fits = [method.fit(supervision) for _ in range(4)]
    for fit in fits:
        fit.distributions()
    return cost(lambda: work(fits.pop()))


def line(work: str, ours: Cost, peer: str, theirs: Cost, target: int) -> list[str]:
    times = f"{ours.seconds:.3f}", f"{theirs.seconds:.2f}", f"{theirs.seconds / ours.seconds:.1f}"
    return [work, peer, *times, str(target), f"{ours.megabytes:,.0f} / {theirs.megabytes:,.0f}"]


def in_the_loop(n: int, best: list[str]) -> Iterator[list[str]]:
    data = mixed_pool(n)
    vectors, supervision = joined(data, best), supervision_of(data)
    pam = cost(lambda: medoids(vectors))
    herding = MaxHerding(missing_label=-1, random_state=0)
    herd = cost(lambda: herding.query(vectors, data.labels, batch_size=N_PICKS), repeats=1)
    refit = cost(lambda: spread(vectors, data.labels))
    rows = count(n - 1, -1)

    def label_another(method: Method) -> None:
        labels = np.where(np.arange(n) == next(rows), data.truth, data.labels)
        method.fit(replace(supervision, labels=labels)).distributions()

    for name in METHODS:
        method = first_fit(name, data)
        picking = after_fit(method, supervision, lambda fit: fit.recommend_shots(N_PICKS))
        work = f"`{name}`: recommend {N_PICKS} shots of {n:,}"
        yield line(work, picking, "FasterPAM", pam, 10)
        yield line(work, picking, "MaxHerding", herd, 20)
        update = cost(partial(label_another, method))
        yield line(f"`{name}`: one new label, {n:,}", update, "LabelSpreading", refit, 10)


def first_fits(n: int, best: list[str]) -> Iterator[list[str]]:
    data = mixed_pool(n)
    theirs = cost(lambda: spread(joined(data, best), data.labels), repeats=0)
    for name in METHODS:
        ours = cost(partial(first_fit, name, data), repeats=1)
        yield line(f"`{name}`: first fit, {n:,}", ours, "LabelSpreading", theirs, 2)


def absolute_targets(n: int, best: list[str]) -> Iterator[list[str]]:
    data = mixed_pool(1_000)
    for name in METHODS:
        taken = after_fit(
            first_fit(name, data), supervision_of(data), lambda f: f.recommend_learners()
        )
        yield [f"`{name}`: recommend learners, 1,000", f"{taken.seconds:.3f} s", "0.1 s"]

    vectors = joined(mixed_pool(n), best)
    anyone = np.ones(n, dtype=bool)
    plain = Candidates(vectors, np.zeros(n), anyone, ~anyone, np.full(n, 2, dtype=np.float32))
    chosen, _ = select_shots(plain, N_PICKS, N_PICKS, "fast", seed=0)
    ours, theirs = (plain.distances(rows).min(axis=1).sum() for rows in (chosen, medoids(vectors)))
    yield [f"Solver's cost above FasterPAM's, {N_PICKS} of {n:,}", f"{ours / theirs - 1:.1%}", "2%"]


def main(n: int = 10_000, n_large: int = 100_000) -> None:
    best = best_learners(load("cifar-fs"), 3)
    publish(
        "speed-loop",
        [
            "Work",
            "Peer",
            "Seconds",
            "Its seconds",
            "Times as fast",
            "Target",
            "Peak MB, ours / its",
        ],
        [*in_the_loop(n, best), *first_fits(n_large, best)],
    )
    publish("speed-selection", ["Work", "Measured", "Target"], list(absolute_targets(n, best)))
