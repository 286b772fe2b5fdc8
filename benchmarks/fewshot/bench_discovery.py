"""With no label at all: how soon suggestions meet every class."""

import numpy as np
from sklearn.cluster import KMeans

from anyshot.numerics.arrays import IntArray
from anyshot.numerics.features import principal_axes
from benchmarks.data import FEW_SHOT_SETS, load
from benchmarks.fewshot.protocol import POOLS, Draw
from benchmarks.report import publish

DRAWS = 3
BUDGETS = (1, 2, 3)


def centres(draw: Draw) -> list[IntArray]:
    """For each budget, the samples nearest that many k-means centres of the joined learners."""
    joined = draw.features.joined()
    vectors = joined @ principal_axes(joined, 128, draw.seed)
    return [
        KMeans(budget * draw.n_classes, random_state=0).fit_transform(vectors).argmin(axis=0)
        for budget in BUDGETS
    ]


def found(draw: Draw) -> list[list[float]]:
    """Percent of the classes met at each budget: suggestions, k-means and random picks."""
    sizes = [budget * draw.n_classes for budget in BUDGETS]
    suggested = draw.auto(draw.rows[:0]).recommend_shots(sizes[-1]).add
    ways = [[suggested[:n] for n in sizes], centres(draw), [np.arange(n) for n in sizes]]
    return [[100 * len(set(draw.truth[rows])) / draw.n_classes for rows in way] for way in ways]


def main() -> None:
    figures = {}
    for name in FEW_SHOT_SETS:
        data = load(name)
        draws = (Draw.of(data, pool, seed) for pool in POOLS for seed in range(DRAWS))
        figures[name] = np.mean([found(draw) for draw in draws], axis=0)
    figures["mean"] = np.mean([*figures.values()], axis=0)
    rows = [
        [name, *(" / ".join(f"{share:.0f}" for share in way) for way in ways)]
        for name, ways in figures.items()
    ]
    publish("fewshot-discovery", ["Set", "auto", "k-means centres", "Random"], rows)
