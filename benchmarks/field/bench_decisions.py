"""Whether promised precisions, recalls and counts hold, over many random audits of each task.

Each task is fitted once, with 64 suggested shots. Audits are then drawn from its pool, and go
through the functions that the product calls. `python -m benchmarks.field.bench_decisions news spam`
runs some tasks only.
"""

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from anyshot.classifier.promises import Assurance, Promise
from anyshot.errors import AnyshotError
from anyshot.methods.statistics.counts import estimate, listed_chances, within
from anyshot.methods.statistics.intervals import share
from anyshot.methods.statistics.thresholds import Evidence
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.views.trust.stand_ins import cross_validated
from benchmarks.field.protocol import batch_size, probabilities
from benchmarks.field.tasks import TASKS, opened
from benchmarks.report import publish

SHOTS = 64
ANSWERS = 300
AUDITS = 400
MANY_STATES = 30


@dataclass(frozen=True)
class Rows:
    distributions: FloatArray
    truth: IntArray

    def __getitem__(self, rows: IntArray) -> "Rows":
        return Rows(self.distributions[rows], self.truth[rows])

    @property
    def predicted(self) -> IntArray:
        return self.distributions.argmax(axis=1)

    def breaks(self, assurance: Assurance) -> bool:
        """Whether the promise is untrue of these very rows."""
        promise, labels = assurance.promise, assurance.labels(self.distributions, self.predicted)
        right = labels == self.truth
        for name, recall in (promise.recall or {}).items():
            return bool(right[self.truth == int(name)].mean() < recall)
        parts = (
            [labels == c for c in range(labels.max() + 1)] if promise.per_class else [labels >= 0]
        )
        return any(right[part].mean() < promise.precision for part in parts if part.any())


def fitted(name: str) -> tuple[Rows, Rows, Rows]:
    """The pool that is left after the shots, the new rows, and the shots as stand-ins."""
    with opened(name) as task:
        project, n_shots = task.project(task.draw(0)), 0
        while n_shots < SHOTS:
            asked = project.suggest(batch_size(n_shots))["id"].to_list()
            project.label(task.answers(asked))
            n_shots += len(asked)
        pool = project.predictions(probabilities=True).filter(labelled_by="model")
        own = pool.select(f"p_{each}" for each in task.classes).to_numpy()
        new = Rows(probabilities(project, task, task.new), task.truth[task.new])
        snapshot = project.workspace.snapshot()
        rows, labels = snapshot.supervision.shots, snapshot.supervision.labels
        shots = Rows(cross_validated(project.workspace, snapshot, rows), labels[rows])
        assert project.classes == task.classes
        return Rows(own, task.truth[pool["id"].cast(int).to_numpy()]), new, shots


def promises(
    pool: Rows, new: Rows, shots: Rows, audits: Sequence[IntArray]
) -> dict[str, FloatArray]:
    """For each promise: on the pool, then on new rows, the share labelled and of failures."""
    classes = [str(number) for number in range(pool.distributions.shape[1])]
    commonest = str(np.bincount(pool.truth).argmax())
    wanted = {
        "Precision 0.9": (Promise(0.9), 1),
        "Precision 0.95": (Promise(0.95), 1),
        "Precision 0.9 of each class": (Promise(0.9, per_class=True), 1),
        f"Precision 0.9 after {MANY_STATES} states": (Promise(0.9), MANY_STATES),
        "Recall 0.9 of the commonest class": (Promise(recall={commonest: 0.9}), 1),
    }
    figures = {name: np.zeros((2, 2)) for name in wanted}
    for rows in audits:
        test, rest = pool[rows], pool[np.setdiff1d(np.arange(len(pool.truth)), rows)]
        given = test.distributions, test.truth, np.arange(len(rows)), pool.predicted
        evidence = {
            states: Evidence.of(*given, pool.distributions.max(axis=1), len(rest.truth), states)
            for states in (1, MANY_STATES)
        }
        stand_ins = shots.distributions, shots.truth, len(rows) / len(pool.truth)
        for_new = {states: each.with_stand_ins(*stand_ins) for states, each in evidence.items()}
        for name, (promise, states) in wanted.items():
            for place, (batch, known) in enumerate([(rest, evidence), (new, for_new)]):
                with suppress(AnyshotError):  # There may be too few members to assure a recall.
                    assurance = Assurance.of(promise, known[states], classes, int)
                    labels = assurance.labels(batch.distributions, batch.predicted)
                    kept = labels == int(commonest) if promise.recall else labels >= 0
                    figures[name][place] += kept.mean(), batch.breaks(assurance)
    return {name: total / len(audits) for name, total in figures.items()}


def counts(pool: Rows, audits: Sequence[IntArray]) -> list[str]:
    """How often intervals hold, and their width against two that use the audit alone."""
    n, n_classes = pool.distributions.shape
    chosen, chances = pool.predicted[:, None] == np.arange(n_classes), np.zeros((n, n_classes))
    places, numbers, percents = listed_chances(pool.distributions, chosen)
    chances[places, numbers] = percents / 100
    true, whole = np.bincount(pool.truth, minlength=n_classes), np.zeros(n, dtype=int)
    ends = np.zeros((2, len(audits), n_classes, 2))
    for alone, number, audit in np.ndindex(2, n_classes, len(audits)):
        rows, used = audits[audit], not alone
        members = pool.truth[rows] == number
        given = chances[:, number] * used, chosen[:, number] & used
        found = estimate(*given, whole, 1, rows, members)
        ends[alone, audit, number] = within(found, members.sum(), n - len(rows))[1:, 0]
    held = ((ends[0, ..., 0] <= true) & (true <= ends[0, ..., 1])).mean(axis=0)
    widths = np.diff(ends).sum(axis=(1, 2, 3))
    rarest = f"{held[true.argmin()]:.1%} ({true.min()} samples)"
    exact = np.array([n * ((s := share(k, ANSWERS)).high - s.low) for k in range(ANSWERS + 1)])
    plain = sum(exact[np.bincount(pool.truth[rows], minlength=n_classes)].sum() for rows in audits)
    ratios = [f"{widths[0] / other:.2f}" for other in (plain, widths[1])]
    return [f"{held.mean():.1%}", f"{held.min():.1%}", rarest, *ratios]


def main(names: Sequence[str] = TASKS) -> None:
    on_pool, on_new, counted = [], [], []
    for name in names:
        pool, new, shots = fitted(name)
        rng = np.random.default_rng(0)
        audits = [rng.choice(len(pool.truth), ANSWERS, replace=False) for _ in range(AUDITS)]
        figures = promises(pool, new, shots, audits)
        for place, (table, batch) in enumerate([(on_pool, pool), (on_new, new)]):
            cells = ["{:.0%} ({:.1%})".format(*each[place]) for each in figures.values()]
            table.append([name, f"{np.mean(batch.predicted == batch.truth):.1%}", *cells])
        counted.append(on_pool[-1][:2] + counts(pool, audits))
    publish("promises-pool", ["Task", "Accuracy", *figures], on_pool)
    publish("promises-new", ["Task", "Accuracy", *figures], on_new)
    held = ["Held, all classes", "Worst class", "Rarest class"]
    widths = ["Width against Clopper and Pearson", "Against no predictions"]
    publish("counts", ["Task", "Accuracy", *held, *widths], counted)


if __name__ == "__main__":
    main(sys.argv[1:] or TASKS)
