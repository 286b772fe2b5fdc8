"""Whether promised precisions, recalls and counts hold, over many random audits of each task.

Each task is fitted once, with 64 suggested shots. Audits are then drawn from its pool, and go
through the functions that the product calls. `python -m benchmarks.field.bench_decisions news spam`
runs some tasks only.
"""

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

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
from benchmarks.field.tasks import TASKS, Task, opened
from benchmarks.report import publish

SHOTS = 64
ANSWERS = 300
AUDITS = 400
CASCADES, HELD = 4, 400
MANY_STATES = 30
BEFORE_THE_BATCH, TOP_UPS, TOP_UP_AUDITS, TOP_UP_PRECISION = 200, (0, 30, 100, 200), 200, 0.85
TOP_UP_TASKS = ("reviews", "news", "wishes", "questions", "waste", "tiles")
SEVERAL_LABELS = "bank-intents"
SHOTS_OF_SEVERAL = 256
"""With 64, most of its 48 classes would have a shot or two."""
COUNTS_HEADER = (
    "Held, all classes",
    "Worst class",
    "Rarest class",
    "Width against Clopper and Pearson",
    "Against no predictions",
)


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


@dataclass(frozen=True)
class Fitted:
    pool: Rows
    """What is left after the shots."""
    shots: Rows
    """As stand-ins."""
    held: IntArray
    """The places in the pool that some cascade was taught without."""
    cascaded: Rows
    """The pool, with such a cascade's answer for each of those."""
    new: Sequence[Rows]
    """By each cascade."""


def fitted(name: str) -> Fitted:
    with opened(name) as task:
        return taught(task.project(task.draw(0)), task, task.answers, SHOTS)


def fitted_sets() -> Fitted:
    """`fitted`, for the task with several labels a sample."""
    with TemporaryDirectory() as folder:
        task = bank_intents(Path(folder)).task
        table, names = task.table(task.draw(0)), np.array(task.classes)
        project = anyshot.create(table, Path(folder, "p"), multilabel=True, classes=task.classes)

        def answers(ids: Sequence[str]) -> dict[str, list[str]]:
            return {each: names[task.truth[int(each)]].tolist() for each in ids}

        return taught(project, task, answers, SHOTS_OF_SEVERAL)


def taught(
    project: anyshot.Project, task: Task, answers: Callable[[Sequence[str]], Any], n_shots: int
) -> Fitted:
    while (n := project.info().shots) < n_shots:
        project.label(answers(project.suggest(batch_size(n))["id"].to_list()))
    assert project.classes == task.classes
    snapshot, drawn = project.workspace.snapshot(), task.draw(0)
    model, pool, shots = snapshot.model, snapshot.supervision.pool, snapshot.supervision.shots

    def scored(distributions: FloatArray, rows: IntArray) -> Rows:
        if model.thresholds is None:
            return Rows(distributions, task.truth[rows])
        return SetRows(distributions, task.truth[rows], model.thresholds)

    own, new = model.distributions(pool), []
    cascaded, untaught = own.copy(), pool[:0]
    stand_ins = scored(cross_validated(project.workspace, snapshot, shots), drawn[shots])
    for _ in range(CASCADES):
        # The samples of an audit under way teach no student.
        project.audits.start(HELD, keep=True)
        held = np.searchsorted(pool, [question.row for question in project.audits.questions()])
        found = probabilities(project, task, np.r_[drawn[pool[held]], task.new])
        project.audits.discard()
        cascaded[held], untaught = found[:HELD], np.union1d(untaught, held)
        new.append(scored(found[HELD:], task.new))
    return Fitted(scored(own, drawn[pool]), stand_ins, untaught, scored(cascaded, drawn[pool]), new)


def promises(pool: Rows, trials: Iterable[tuple[Evidence, Rows]]) -> dict[str, str]:
    """For each promise, the share labelled and of failures, over test sets with their batches."""
    classes = [str(number) for number in range(pool.distributions.shape[1])]
    commonest = str(pool.true.sum(axis=0).argmax())
    wanted = {
        "Precision 0.9": (Promise(0.9), 1),
        "Precision 0.95": (Promise(0.95), 1),
        "Precision 0.9 of each class": (Promise(0.9, per_class=True), 1),
        f"Precision 0.9 after {MANY_STATES} states": (Promise(0.9), MANY_STATES),
        "Recall 0.9 of the commonest class": (Promise(recall={commonest: 0.9}), 1),
    }
    totals = {name: np.zeros(2) for name in wanted}
    for found, batch in trials:
        for name, (promise, states) in wanted.items():
            known = found if states == 1 else replace(found, states=states)
            with suppress(AnyshotError):  # There may be too few members to assure a recall.
                totals[name] += batch.outcome(Assurance.of(promise, known, classes, int))
    return {name: "{:.0%} ({:.1%})".format(*total / AUDITS) for name, total in totals.items()}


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


def measured(name: str) -> dict[str, dict[str, str]]:
    """The task's row of each table."""
    found, rng = fitted_sets() if name == SEVERAL_LABELS else fitted(name), np.random.default_rng(0)
    pool, every = found.pool, np.arange(len(found.pool.truth))
    audits = [rng.choice(every, ANSWERS, replace=False) for _ in range(AUDITS)]
    on_pool = (
        (pool.evidence(rows, found.shots)[0], pool[np.delete(every, rows)]) for rows in audits
    )
    on_new = (
        (found.cascaded.evidence(rng.choice(found.held, ANSWERS, False), found.shots)[1], new)
        for new in found.new
        for _ in range(AUDITS // CASCADES)
    )
    scores = [{"Task": name, "Accuracy": rows.score} for rows in (pool, found.new[0])]
    tables = {
        "promises-pool": scores[0] | promises(pool, on_pool),
        "promises-new": scores[1] | promises(pool, on_new),
        "counts": scores[0] | dict(zip(COUNTS_HEADER, counts(pool, audits), strict=True)),
    }
    if name in TOP_UP_TASKS:
        further = [f"{size} further answers" if size else "No top-up" for size in TOP_UPS]
        tables["top-ups"] = {"Task": name} | dict(zip(further, top_ups(pool), strict=True))
    return tables


def main(names: Sequence[str] = (*TASKS, SEVERAL_LABELS)) -> None:
    found = [measured(name) for name in names]
    for table in ("top-ups", "promises-pool", "promises-new", "counts"):
        if rows := [each[table] for each in found if table in each]:
            publish(table, [*rows[0]], [[*row.values()] for row in rows])


if __name__ == "__main__":
    main(sys.argv[1:] or (*TASKS, SEVERAL_LABELS))
