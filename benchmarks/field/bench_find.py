"""Finding a class that is 2% of the samples, from one example, with three labels a member.

The reader is left out: it would read every text again for each class. So is DINOv2, whose features
depend on the pool. The probes get the same features as Anyshot.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import LogisticRegression

import anyshot
from anyshot.methods.find.remaining import Draw, remaining
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from benchmarks.field.tasks import IMAGE_TASKS, TASKS, Task, opened
from benchmarks.report import publish

TEXT_ENCODERS = [
    "sentence-transformers/all-mpnet-base-v2",
    "sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
    "tfidf",
]
IMAGE_ENCODERS = ["google/siglip-base-patch16-224"]
SHARE = 0.02
LABELS_A_MEMBER = 3
LEARNABLE = 0.85
BATCH = 8
SEEDS = (2, 3)
"""The constants were chosen on other draws of the same tasks."""
SAMPLED = 200
COLUMNS = ("Find", "`suggest`", "Greedy probe", "Margin probe")

Ask = Callable[[IntArray, int], IntArray]
"""From the positions that are answered so far, the next ones to ask about."""


def encoders(task: Task) -> list[str]:
    return IMAGE_ENCODERS if task.name in IMAGE_TASKS else TEXT_ENCODERS


def features_of(project: anyshot.Project) -> FloatArray:
    return project.workspace.snapshot().model.features.joined()


def probe(features: FloatArray, members: BoolArray) -> LogisticRegression:
    return LogisticRegression(C=10, class_weight="balanced").fit(features, members)


def learnable(task: Task) -> Iterator[int]:
    """The classes for which a probe that knows every `pool` label meets the goal on `new` rows."""
    features = features_of(task.project(np.arange(len(task.truth)), encoders(task)))
    for number in range(len(task.classes)):
        members = task.truth == number
        scores = probe(features[task.pool], members[task.pool]).decision_function(features)
        ranked = members[task.new[np.argsort(-scores[task.new])]]
        recall = ranked.cumsum() / ranked.sum()
        spent = SHARE * recall + (1 - SHARE) * (~ranked).cumsum() / (~ranked).sum()
        enough = members.sum() >= SHARE / (1 - SHARE) * (~members).sum()
        if enough and recall[spent <= LABELS_A_MEMBER * SHARE].max(initial=0) >= LEARNABLE:
            yield number


@dataclass
class Problem:
    """A project in which some of a task's classes, cut down, are one rare class against "other"."""

    project: anyshot.Project
    rows: IntArray
    kinds: IntArray
    """Which of those classes each row is of, or -1."""

    @classmethod
    def of(cls, task: Task, numbers: list[int], seed: int) -> "Problem":
        random = np.random.default_rng(seed)
        others = np.flatnonzero(~np.isin(task.truth, numbers))
        size = round(SHARE / (1 - SHARE) * len(others))
        members = [random.choice(np.flatnonzero(task.truth == k), size, False) for k in numbers]
        rows = np.sort(np.concatenate([*members, others]))
        kinds = np.select([np.isin(rows, each) for each in members], range(len(members)), -1)
        # Of two kinds, the name and the example tell only of the first.
        named = replace(task, classes=[task.classes[numbers[0]], "other"])
        project = named.project(rows, encoders(task))
        project.assign(members[0][:1], named.classes[0])
        return cls(project, rows, kinds)

    def recall(self, ask: Ask) -> float:
        """The share of the last kind that is found. The example counts as a label and a find."""
        asked = np.flatnonzero(self.project.samples.states().shot)
        budget = LABELS_A_MEMBER * np.count_nonzero(self.kinds >= 0)
        while len(asked) < budget:
            asked = np.append(asked, ask(asked, min(BATCH, budget - len(asked))))
        last = self.kinds == self.kinds.max()
        return float(last[asked].sum() / last.sum())

    def by_find(self, asked: IntArray, n: int) -> IntArray:
        name = self.project.classes[0]
        places = self._places(n, name)
        self.project.answer(self.rows[places], name, (self.kinds[places] >= 0).tolist())
        return places

    def by_suggest(self, asked: IntArray, n: int) -> IntArray:
        places = self._places(n, None)
        names = [self.project.classes[int(kind < 0)] for kind in self.kinds[places]]
        self.project.assign(self.rows[places], names)
        return places

    def by_probe(self, greedy: bool) -> Ask:
        """The example's nearest neighbours, until there is a no to train on."""
        features, members = features_of(self.project), self.kinds >= 0

        def ask(asked: IntArray, n: int) -> IntArray:
            if members[asked].all():
                scores = features @ features[asked].mean(axis=0)
            else:
                scores = probe(features[asked], members[asked]).decision_function(features)
                scores = scores if greedy else -np.abs(scores)
            scores[asked] = -np.inf
            return np.argsort(-scores)[:n]

        return ask

    def compared(self) -> list[float]:
        """The recall for each of the `COLUMNS`. It leaves the project as Find does."""
        step = self.project.history()[-1].id
        probes = [self.recall(self.by_probe(greedy)) for greedy in (True, False)]
        suggested = self.recall(self.by_suggest)
        self.project.restore(step)
        return [self.recall(self.by_find), suggested, *probes]

    def estimated(self) -> tuple[int, int, int, int]:
        """The members that remain after a random sample, and their estimate with its interval."""
        name = self.project.classes[0]
        self.project.find.draw(name, SAMPLED)
        self.by_find(np.array([]), SAMPLED)
        snapshot = self.project.workspace.snapshot()
        groups, answered = snapshot.near_duplicates, snapshot.answers(0) >= 0
        left = self.project.find.progress(name).remaining
        assert left is not None
        true = len(np.setdiff1d(groups[self.kinds >= 0], groups[answered]))
        return true, left.estimate, left.low, left.high

    def _places(self, n: int, find: str | None) -> IntArray:
        ids = self.project.suggest(n, find=find)["id"].cast(int).to_numpy()
        return np.searchsorted(self.rows, ids)


def simulated(members: int, looks: int, random: np.random.Generator) -> tuple[bool, int]:
    """Whether the interval held after each of some draws of 100 from 2,000, and its last width.

    Between draws, 30 more answers find a tenth of what is left.
    """
    population, left, taken, held = 2_000, members, [], True
    for _ in range(looks):
        hits = random.hypergeometric(left, population - left, 100)
        taken.append((population, hits, left))
        population, left = population - 130, left - hits - random.binomial(left - hits, 0.1)
        draws = [Draw(size, 100, k, before - left) for size, k, before in taken]
        interval = remaining(draws, population)
        held &= interval.low <= left <= interval.high
    return held, interval.high - interval.low


def percents(recalls: list[list[float]]) -> list[str]:
    return [f"{100 * recall:.1f}" for recall in np.mean(recalls, axis=0)]


def main() -> None:
    lines, means, second_kinds, estimates = [], [], [], []
    for name in TASKS:
        with opened(name) as task:
            numbers, recalls = list(learnable(task)), []
            for number in numbers:
                for seed in SEEDS:
                    problem = Problem.of(task, [number], seed)
                    recalls.append(problem.compared())
                    estimates.append(problem.estimated())
            if len(task.classes) > 3:
                pairs = zip(numbers[::2], numbers[1::2], strict=False)
                second_kinds += [
                    Problem.of(task, list(pair), SEEDS[0]).compared() for pair in pairs
                ]
            if recalls:
                means.append(np.mean(recalls, axis=0).tolist())
                lines.append([name, f"{len(numbers)} of {len(task.classes)}", *percents(recalls)])
                print(*lines[-1], flush=True)
    lines.append(["Mean of the tasks", "", *percents(means)])
    lines.append([f"A second kind, in {len(second_kinds)} pairs", "", *percents(second_kinds)])
    publish("find", ["Members found, %", "Learnable classes", *COLUMNS], lines)

    true, _, low, high = np.transpose(estimates)
    held = (low <= true) & (true <= high)
    lines = [[f"After each search above, {SAMPLED} at random", len(held), f"{held.mean():.1%}"]]
    lines[0].append(f"{np.median(high - low):.0f}")
    random = np.random.default_rng(0)
    for members, looks in (5, 1), (50, 1), (5, 8), (50, 8), (200, 8):
        held, widths = np.transpose([simulated(members, looks, random) for _ in range(1_000)])
        setting = f"Simulated, {members} in 2,000, {looks} x 100 at random"
        lines.append([setting, len(held), f"{held.mean():.1%}", f"{np.median(widths):.0f}"])
    publish("find-remaining", ["Setting", "Runs", "Held at every look", "Median width"], lines)
