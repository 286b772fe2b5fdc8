"""The steps of FSLDiagnotor's two case studies (section 7.2), with ground truth as the user."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from anyshot import Project
from anyshot.methods.fewshot.diagnostics.divergence import SURE
from anyshot.views.learners.matrix import LearnerRow

STRIP = 24
"""How many samples of a selection the user looks at."""


class User:
    """Recognises the samples that it looks at, and never looks at those that are `held` out."""

    def __init__(self, project: Project, truth: dict[str, str], held: set[str], seed: int) -> None:
        self.project = project
        self.learners = project.learners
        self.seen: set[str] = set()
        self.labelled = 0
        self._truth = truth
        self._held = held
        self._random = np.random.default_rng(seed)

    def look(self, selection: Iterable[str], n: int = STRIP) -> dict[str, str]:
        """The true classes of the first `n` samples."""
        shown = [sample for sample in selection if sample not in self._held][:n]
        self.seen.update(shown)
        return {sample: self._truth[sample] for sample in shown}

    def predicted(self) -> dict[str, str]:
        return dict(self.project.predictions().select("id", "label").rows())

    def label(self, samples: Sequence[str]) -> None:
        if samples:
            self.labelled += len(samples)
            self.project.assign(samples, list(self.look(samples, len(samples)).values()))

    def correct(self, selection: Iterable[str], n: int) -> None:
        """Label `n` of a selection: mistakes first, and one of each kind before a second."""
        predicted, kinds, ranks = self.predicted(), Counter[tuple[str, str]](), {}
        for sample, name in self.look(selection).items():
            kinds[name, predicted[sample]] += 1
            ranks[sample] = name == predicted[sample], kinds[name, predicted[sample]]
        self.label(sorted(ranks, key=ranks.__getitem__)[:n])

    def label_at_random(self, n: int) -> None:
        pool = [s for s in self.project.samples.find(role="pool")["id"] if s not in self._held]
        self.label(self._random.choice(pool, n, replace=False).tolist())

    def recommended(self, n: int, region: Sequence[str] | None = None) -> list[str]:
        return [change.id for change in self.project.shots.recommend(n, region or None).add]

    def recommend_learners(self) -> None:
        self.learners.use(self.learners.recommend().proposed.names)

    def by_difference(self) -> list[LearnerRow]:
        """The learners that are on, the one that differs most from the ensemble first."""
        matrix = self.learners.matrix()
        order = np.argsort(matrix.tally.different)[::-1]
        return [matrix.learners[k] for k in order if matrix.learners[k].on]

    def lowered_regions(self, learner: str) -> list[list[str]]:
        """Where a learner lowers the confidence, by predicted class, the largest region first."""
        predicted, regions = self.predicted(), dict[str, list[str]]()
        for sample, change in self.learners.influence(learner).sort("change").rows():
            if change <= -SURE:
                regions.setdefault(predicted[sample], []).append(sample)
        return sorted(regions.values(), key=len, reverse=True)

    def longest_own_bar(self, learner: str) -> tuple[str, list[str]]:
        """The class that a learner over-predicts most, and the samples that only it gives it."""
        matrix = self.learners.matrix()
        row = [row.name for row in matrix.learners].index(learner)
        name = matrix.classes[int(np.argmax(matrix.tally.learner_only[row]))].name
        return name, self.learners.find(learner, name, "learner_only")

    def share_of(self, name: str, selection: Iterable[str]) -> float:
        classes = list(self.look(selection).values())
        return classes.count(name) / max(1, len(classes))

    def least_sure(self, classes: Sequence[str]) -> list[str]:
        """The samples in the ensemble's histogram for some classes, the lowest bins first."""
        bins = (self.learners.find([], classes, "ensemble", number) for number in range(4))
        return [sample for samples in bins for sample in samples]

    def remove_outlier(self, classes: Sequence[str]) -> None:
        """Remove the shot of these classes that covers most of other classes, if it mostly does."""
        shots = self.project.shots.by_coverage().select("id", "label").rows()
        counts, shares = Counter(name for _, name in shots), {}
        for shot, name in shots:
            if name in classes and counts[name] > 1:
                covered = self.project.shots.coverage(shot)["id"]
                if looked := list(self.look(covered, STRIP // 3).values()):
                    shares[shot] = looked.count(name) / len(looked)
        if shares and min(shares.values()) < 0.5:
            self.project.unlabel([min(shares, key=shares.__getitem__)])

    def clusters_by_confidence(self) -> list[tuple[str, ...]]:
        matrix = self.learners.matrix()
        columns = {column.name: column for column in matrix.classes}

        def confidence(members: tuple[str, ...]) -> float:
            parts = [columns[name] for name in members]
            total = sum(part.predicted * (part.confidence or 0) for part in parts)
            return total / max(1, sum(part.predicted for part in parts))

        return sorted((cluster.members for cluster in matrix.class_clusters), key=confidence)


def mnist(user: User) -> None:
    """Section 7.2.1: 13 new shots."""
    suspect = user.by_difference()[0].name
    everywhere = user.least_sure(user.project.classes)
    first, second, *_ = [*user.lowered_regions(suspect), everywhere, everywhere]
    user.correct(user.recommended(5, first), 2)
    user.correct(second, 1)
    name, bar = user.longest_own_bar(suspect)
    if user.share_of(name, bar) < 0.5 and len(user.by_difference()) > 2:
        user.learners.switch(suspect, on=False)

    advice = user.project.shots.recommend(3)
    if advice.remove:
        user.project.unlabel([change.id for change in advice.remove[:2]])
    user.correct([change.id for change in advice.add], 2)
    user.label(user.recommended(5))

    for learner in user.by_difference():
        name, bar = user.longest_own_bar(learner.name)
        if user.share_of(name, bar) > 0.5:
            matrix, shares = user.learners.matrix(), user.learners.tally(bar).learner_only
            column = user.project.classes.index(name)
            off = [k for k, row in enumerate(matrix.learners) if not row.on]
            user.learners.raise_weight(learner.name, bar)
            if off:
                ally = max(off, key=lambda k: shares[k][column])
                user.learners.switch(matrix.learners[ally].name, on=True)
            break
    user.label(user.recommended(3))


def cifar_fs(user: User) -> None:
    """Section 7.2.2: 37 new shots. Rearranging the clusters changes no prediction."""
    worst, second, third, *others = user.clusters_by_confidence()
    user.correct(user.least_sure(worst), 6)

    user.remove_outlier(second)
    names = [learner.name for learner in user.by_difference()]
    user.correct(user.learners.find(names, second, "learner_only"), 3)
    user.label(user.recommended(4, user.least_sure(second)))

    user.correct(user.least_sure(third), 4)
    largest = max(others, key=len)
    user.remove_outlier(largest)
    user.correct(user.least_sure(largest), 6)

    user.recommend_learners()
    user.label(user.recommended(14))
