"""Whether promised precisions, recalls and counts hold, over many random audits of each task.

Each task is fitted once, with 64 suggested shots. Audits are then drawn from its pool, and go
through the functions that the product calls. `python -m benchmarks.field.bench_decisions news spam`
runs some tasks only.
"""

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import numpy as np

import anyshot
from anyshot.classifier.promises import Assurance, Promise
from anyshot.errors import AnyshotError
from anyshot.methods.statistics.counts import ClassAudit, count, listed_chances
from anyshot.methods.statistics.intervals import share
from anyshot.methods.statistics.sampling import Design
from anyshot.methods.statistics.set_thresholds import SetEvidence
from anyshot.methods.statistics.thresholds import Evidence
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.views.trust.stand_ins import cross_validated
from benchmarks.field.bench_multilabel import bank_intents
from benchmarks.field.protocol import batch_size, probabilities
from benchmarks.field.tasks import TASKS, opened
from benchmarks.report import publish

SHOTS = 64
ANSWERS = 300
AUDITS = 400
MANY_STATES = 30
BEFORE_THE_BATCH, TOP_UPS, TOP_UP_AUDITS, TOP_UP_PRECISION = 200, (0, 30, 100, 200), 200, 0.85
TOP_UP_TASKS = ("reviews", "news", "wishes", "questions", "waste", "tiles")
SEVERAL_LABELS = "bank-intents"
SHOTS_OF_SEVERAL = 256
"""With 64, most of its 48 classes would have a shot or two."""


@dataclass(frozen=True)
class Rows:
    distributions: FloatArray
    truth: IntArray

    def __getitem__(self, rows: IntArray) -> Self:
        return replace(self, distributions=self.distributions[rows], truth=self.truth[rows])

    @property
    def true(self) -> BoolArray:
        """(n_rows, n_classes), as are `chosen` and `labels`."""
        return self._flags(self.truth)

    @property
    def chosen(self) -> BoolArray:
        return self._flags(self.distributions.argmax(axis=1))

    @property
    def score(self) -> str:
        return f"{self.true[self.chosen].mean():.1%}"

    def labels(self, assurance: Assurance) -> BoolArray:
        return self._flags(assurance.labels(self.distributions, self.distributions.argmax(axis=1)))

    def evidence(self, rows: IntArray, shots: Self) -> tuple[Evidence, Evidence]:
        """Of an audit of these rows: for the rest of the pool, and for new rows."""
        n, every = len(self.truth), self.distributions
        pool = every.argmax(axis=1), every.max(axis=1), n - len(rows)
        found = Evidence.of(every[rows], self.truth[rows], rows, *pool)
        return found, found.with_stand_ins(shots.distributions, shots.truth, len(rows) / n)

    def outcome(self, assurance: Assurance) -> tuple[float, bool]:
        """The share that is labelled, and whether the promise is untrue of these very rows."""
        promise, labels = assurance.promise, self.labels(assurance)
        right, given = (labels & self.true).sum(axis=0), labels.sum(axis=0)
        for name, recall in (promise.recall or {}).items():
            number = int(name)
            return labels[:, number].mean(), right[number] < recall * self.true[:, number].sum()
        if not promise.per_class:
            right, given = right.sum(), given.sum()
        return labels.sum() / self.chosen.sum(), bool(np.any(right < promise.precision * given))

    def _flags(self, numbers: IntArray) -> BoolArray:
        return numbers[:, None] == np.arange(self.distributions.shape[1])


@dataclass(frozen=True)
class SetRows(Rows):
    """With several labels a sample, `truth` is (n_rows, n_classes)."""

    thresholds: FloatArray

    @property
    def true(self) -> BoolArray:
        return self.truth

    @property
    def chosen(self) -> BoolArray:
        return self.distributions > self.thresholds

    def labels(self, assurance: Assurance) -> BoolArray:
        return assurance.label_sets(self.distributions, self.chosen)

    def evidence(self, rows: IntArray, shots: Self) -> tuple[Evidence, Evidence]:
        n, test = len(self.truth), self[rows]
        pool = (*np.nonzero(self.chosen), self.distributions[self.chosen]), n, n - len(rows)
        found = SetEvidence.of_sets(test.distributions, test.chosen, test.true, rows, *pool)
        others = shots.distributions, shots.chosen, shots.true
        return found, found.with_set_stand_ins(*others, len(rows) / n)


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


def fitted_sets() -> tuple[Rows, Rows, Rows]:
    """`fitted`, for the task with several labels a sample."""
    with TemporaryDirectory() as folder:
        task = bank_intents(Path(folder)).task
        table, names, n_shots = task.table(task.draw(0)), np.array(task.classes), 0
        project = anyshot.create(table, Path(folder, "p"), multilabel=True, classes=task.classes)
        while n_shots < SHOTS_OF_SEVERAL:
            asked = project.suggest(batch_size(n_shots))["id"]
            project.label({each: names[task.truth[int(each)]].tolist() for each in asked})
            n_shots += len(asked)
        snapshot = project.workspace.snapshot()
        model, pool, shots = snapshot.model, snapshot.supervision.pool, snapshot.supervision.shots
        truth = task.truth[task.draw(0)]
        parts = [
            (model.distributions(pool), truth[pool]),
            (probabilities(project, task, task.new), task.truth[task.new]),
            (cross_validated(project.workspace, snapshot, shots), truth[shots]),
        ]
        assert project.classes == task.classes
        return tuple(SetRows(*part, model.thresholds) for part in parts)


def promises(
    pool: Rows, new: Rows, shots: Rows, audits: Sequence[IntArray]
) -> dict[str, FloatArray]:
    """For each promise: on the pool, then on new rows, the share labelled and of failures."""
    classes = [str(number) for number in range(pool.distributions.shape[1])]
    commonest = str(pool.true.sum(axis=0).argmax())
    wanted = {
        "Precision 0.9": (Promise(0.9), 1),
        "Precision 0.95": (Promise(0.95), 1),
        "Precision 0.9 of each class": (Promise(0.9, per_class=True), 1),
        f"Precision 0.9 after {MANY_STATES} states": (Promise(0.9), MANY_STATES),
        "Recall 0.9 of the commonest class": (Promise(recall={commonest: 0.9}), 1),
    }
    figures = {name: np.zeros((2, 2)) for name in wanted}
    for rows in audits:
        rest = pool[np.setdiff1d(np.arange(len(pool.truth)), rows)]
        batches = zip((rest, new), pool.evidence(rows, shots), strict=True)
        for place, (batch, found) in enumerate(batches):
            for name, (promise, states) in wanted.items():
                known = found if states == 1 else replace(found, states=states)
                with suppress(AnyshotError):  # There may be too few members to assure a recall.
                    figures[name][place] += batch.outcome(
                        Assurance.of(promise, known, classes, int)
                    )
    return {name: total / len(audits) for name, total in figures.items()}


def intervals(
    pool: Rows, parts: Sequence[tuple[BoolArray, IntArray]], used: bool = True
) -> IntArray:
    """(n_classes, 2) from audits of these scopes and rows, with the predictions `used` or not."""
    chosen, true, ends = pool.chosen & used, pool.true, []
    chances, is_open = np.zeros(chosen.shape), np.ones(len(chosen), dtype=bool)
    places, numbers, percents = listed_chances(pool.distributions, chosen)
    chances[places, numbers] = used * percents / 100
    frames = []
    for scope, rows in parts:
        frames.append((np.flatnonzero(scope & is_open), rows, np.flatnonzero(scope & ~is_open)))
        is_open[rows] = False
    for chance, given, members in zip(chances.T, chosen.T, true.T, strict=True):
        audits = [
            ClassAudit(frame, chance[frame], given[frame], rows, members[rows], settled)
            for frame, rows, settled in frames
        ]
        whole = np.zeros(len(chosen), dtype=int)
        ends.append(count(audits, np.where(is_open, given, members), is_open, whole, 1)[1:, 0])
    return np.array(ends)


def top_up(pool: Rows, size: int, rng: np.random.Generator) -> tuple[float, float, bool]:
    """An audit, a harder batch, and a further audit of this size.

    It gives the share of the counts that hold, the share labelled, and whether the promise broke.
    """
    n, wrong = len(pool.truth), (pool.chosen != pool.true).any(axis=1)
    # A wrong prediction is some three times as likely as a right one to be in the batch.
    old = np.argsort(np.argsort(rng.exponential(np.where(wrong, 1 / 5, 1)))) >= n // 3
    parts = [(old, rng.choice(np.flatnonzero(old), BEFORE_THE_BATCH, replace=False))]

    def design() -> Design:
        unasked, audits = np.ones(n, dtype=bool), []
        for scope, rows in parts:
            audits.append((scope, len(rows) / (scope & unasked).sum(), rows))
            unasked[rows] = False
        return Design.of(audits, unasked)

    parts += design().draw(size, rng)
    (low, high), true, drawn = intervals(pool, parts).T, pool.true.sum(axis=0), design()
    covered, due = drawn.representative()
    rest = pool[covered & drawn.unasked]
    found = pool[covered].evidence(np.cumsum(covered)[due] - 1, rest)[0]
    found = replace(found, unanswered=len(rest.truth))
    classes = list(map(str, range(len(true))))
    kept, broken = rest.outcome(Assurance.of(Promise(TOP_UP_PRECISION), found, classes, int))
    held = np.mean((low <= true) & (true <= high))
    return held, kept * len(rest.truth) / drawn.unasked.sum(), broken


def top_ups(pool: Rows) -> list[str]:
    rng = np.random.default_rng(0)
    runs = ([top_up(pool, size, rng) for _ in range(TOP_UP_AUDITS)] for size in TOP_UPS)
    return ["{:.1%}; {:.0%} ({:.1%})".format(*np.mean(each, axis=0)) for each in runs]


def counts(pool: Rows, audits: Sequence[IntArray]) -> list[str]:
    """How often intervals hold, and their width against two that use the audit alone."""
    flags, n = pool.true, len(pool.truth)
    true, every = flags.sum(axis=0), np.ones(n, dtype=bool)
    ends = np.array(
        [[intervals(pool, [(every, rows)], used) for rows in audits] for used in (True, False)]
    )
    held = ((ends[0, ..., 0] <= true) & (true <= ends[0, ..., 1])).mean(axis=0)
    widths = np.diff(ends).sum(axis=(1, 2, 3))
    rarest = f"{held[true.argmin()]:.1%} ({true.min()} samples)"
    exact = np.array([n * ((s := share(k, ANSWERS)).high - s.low) for k in range(ANSWERS + 1)])
    plain = sum(exact[flags[rows].sum(axis=0)].sum() for rows in audits)
    ratios = [f"{widths[0] / other:.2f}" for other in (plain, widths[1])]
    return [f"{held.mean():.1%}", f"{held.min():.1%}", rarest, *ratios]


def main(names: Sequence[str] = (*TASKS, SEVERAL_LABELS)) -> None:
    on_pool, on_new, counted, topped_up = [], [], [], []
    for name in names:
        pool, new, shots = fitted_sets() if name == SEVERAL_LABELS else fitted(name)
        rng = np.random.default_rng(0)
        audits = [rng.choice(len(pool.truth), ANSWERS, replace=False) for _ in range(AUDITS)]
        figures = promises(pool, new, shots, audits)
        for place, (table, batch) in enumerate([(on_pool, pool), (on_new, new)]):
            cells = ["{:.0%} ({:.1%})".format(*each[place]) for each in figures.values()]
            table.append([name, batch.score, *cells])
        counted.append(on_pool[-1][:2] + counts(pool, audits))
        if name in TOP_UP_TASKS:
            topped_up.append([name, *top_ups(pool)])
    further = [f"{size} further answers" if size else "No top-up" for size in TOP_UPS]
    publish("top-ups", ["Task", *further], topped_up)
    publish("promises-pool", ["Task", "Accuracy", *figures], on_pool)
    publish("promises-new", ["Task", "Accuracy", *figures], on_new)
    held = ["Held, all classes", "Worst class", "Rarest class"]
    widths = ["Width against Clopper and Pearson", "Against no predictions"]
    publish("counts", ["Task", "Accuracy", *held, *widths], counted)


if __name__ == "__main__":
    main(sys.argv[1:] or (*TASKS, SEVERAL_LABELS))
