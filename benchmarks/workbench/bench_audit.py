"""How often an audit's intervals hold the truth, over many random audits of real predictions."""

import numpy as np

import anyshot
from anyshot.methods.statistics.intervals import share
from benchmarks.data import FEW_SHOT_SETS, load
from benchmarks.report import publish

AUDITS = 2_000
SIZE = 100


def main() -> None:
    rng = np.random.default_rng(0)
    bounds = np.zeros((SIZE + 1, SIZE + 1, 2))
    for of, right in zip(*np.tril_indices(SIZE + 1), strict=True):
        found = share(right, of)
        bounds[of, right] = found.low, found.high
    rows = []
    for name in FEW_SHOT_SETS:
        data = load(name)
        pool = data.labels < 0
        predicted = anyshot.FewShotEnsemble().fit(data.features, data.labels).transduction_[pool]
        truth = data.truth[pool]
        right = predicted == truth
        audits = np.array([rng.choice(len(truth), SIZE, replace=False) for _ in range(AUDITS)])
        classes = range(len(data.classes))
        cells = []
        for groups in (
            [np.ones_like(right)],
            [predicted == c for c in classes],
            [truth == c for c in classes],
        ):
            covered = []
            for group in filter(np.any, groups):
                low, high = bounds[group[audits].sum(axis=1), (group & right)[audits].sum(axis=1)].T
                covered.append(
                    np.mean((low <= right[group].mean()) & (right[group].mean() <= high))
                )
            cells.append(f"{min(covered):.1%}")
        rows.append([name, *cells])
    publish("audit", ["Set", "Accuracy", "Precision, worst class", "Recall, worst class"], rows)
