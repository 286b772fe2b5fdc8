"""The map beside openTSNE's defaults: how soon it is there, and how faithful it is."""

from time import perf_counter

import numpy as np
from openTSNE import TSNE
from scipy.spatial import KDTree

from anyshot.methods.layout import map_samples, rough_map
from anyshot.numerics.arrays import FloatArray
from anyshot.numerics.features import Features, at_most
from anyshot.numerics.nearest import nearest
from benchmarks.report import publish
from benchmarks.speed.pools import mixed_pool

NEIGHBOURS = 10
PROBES = 2_000


def main(n: int = 100_000) -> None:
    data = mixed_pool(n, n_learners=3)
    features = Features(list(data.features.values()))
    vectors = features.joined()
    probes = at_most(np.arange(n), PROBES, seed=1)
    true_neighbours, _ = nearest(vectors[probes], vectors, NEIGHBOURS, probes)

    shown: list[tuple[float, FloatArray]] = []

    def show(points: FloatArray, *_: int) -> None:
        shown.append((perf_counter() - start, points))

    start = perf_counter()
    show(rough_map(features))
    map_samples(features, show=show)
    start = perf_counter()
    show(np.array(TSNE(n_jobs=-1, random_state=0).fit(vectors)))

    lines = []
    stages = {"Rough": 0, "First usable": 1, "Refined": -2, "openTSNE's defaults": -1}
    for stage, position in stages.items():
        taken, points = shown[position]
        on_map = KDTree(points).query(points[probes], NEIGHBOURS + 1)[1][:, 1:]
        recall = (on_map[:, :, None] == true_neighbours[:, None]).any(axis=2).mean()
        purity = (data.truth[on_map] == data.truth[probes, None]).mean()
        ratio = shown[-1][0] / taken
        lines.append([stage, f"{taken:.1f}", f"{ratio:.1f}", f"{recall:.3f}", f"{purity:.3f}"])
    header = [f"Map of {n:,}", "Seconds", "Times as fast", "Neighbour recall", "Of the same class"]
    publish("speed-map", header, lines)
