"""Finding more of one class: what to ask, what has been found, and how many remain."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import takewhile

import numpy as np
import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import counted, option, quoted
from anyshot.methods.contracts import UNLABELLED
from anyshot.methods.fewshot.duplicates import one_of_each
from anyshot.methods.find import ranking
from anyshot.methods.find.remaining import Draw, Remaining, remaining
from anyshot.methods.statistics.intervals import LEVEL
from anyshot.numerics import sets
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.project.fitting.screening import Screen
from anyshot.project.fitting.snapshot import Snapshot, apart_from
from anyshot.project.label_tables.find import FIND
from anyshot.project.storage.anchors import MISSING
from anyshot.project.storage.decisions import DecisionKind
from anyshot.project.storage.searches import RandomSample, Search
from anyshot.project.workspace import Workspace
from anyshot.views import search
from anyshot.views.naming import listing, texts
from anyshot.views.tables import with_keys

RECENT = 20
CANDIDATES, SPARE = 2, 32
"""For `n` questions in a large project, the full model ranks `CANDIDATES * n + SPARE` samples."""


@dataclass(frozen=True, repr=False)
class FindProgress:
    name: str
    words: str
    answered: int
    """The labels spent: yeses, noes, and labels that say as much."""
    finds: tuple[int, ...]
    """For each member that has been found, the labels spent by then."""
    near_duplicates: int
    """Unanswered near-duplicates of the finds. No other figure here counts them."""
    unanswered: int
    waiting: int
    """The questions of a random sample that are still to be answered."""
    remaining: Remaining | None
    """Members among the unanswered, with a 95% interval. None until a random sample has answers."""

    def __repr__(self) -> str:
        labels = counted(self.answered, "label")
        text = f"Found {len(self.finds):,} of {quoted(self.name)} in {labels}"
        if self.answered > RECENT:
            lately = sum(spent > self.answered - RECENT for spent in self.finds[-RECENT:])
            text += f", {lately} in the last {RECENT}"
        sentences = [f"{text}."]
        if self.near_duplicates:
            sentences.append(f"They have {counted(self.near_duplicates, 'near-duplicate')}.")
        if left := self.remaining:
            sentences.append(
                f"Among {self.unanswered:,} unanswered are {left.low:,} to {left.high:,} more, "
                f"likeliest {left.estimate:,} ({LEVEL:.0%} interval, {left.sampled:,} at random)."
            )
        if self.waiting:
            sentences.append(f"The random sample has {counted(self.waiting, 'question')} to go.")
        return " ".join(sentences)


class ClassSearch:
    """The search for one class, as of one snapshot. Near-duplicates count as one sample.

    In a large project, questions come from the encoded part, and all else from the `whole`.
    """

    def __init__(self, workspace: Workspace, snapshot: Snapshot, name: str) -> None:
        self._workspace, self._snapshot = workspace, snapshot
        self._number = snapshot.decisions.class_number(name)
        record = snapshot.decisions.classes[self._number]
        self.name = record.name
        stored = Search.read(snapshot.decisions[DecisionKind.SEARCH].get(str(record.id)))
        self.stored = (
            stored if stored.order == snapshot.dataset.order else replace(stored, samples=())
        )
        self._answers = snapshot.answers(self._number)
        self._decided = self._answers != UNLABELLED
        """Answered, skipped, set aside or kept for the test set."""
        self._decided[snapshot.skipped] = self._decided[snapshot.withheld] = True
        if snapshot.supervision.junk is not None:
            self._decided |= snapshot.supervision.junk
        if len(snapshot.dataset) == len(snapshot.dataset.whole):
            self._decided[snapshot.dataset.unreadable] = True

    @cached_property
    def whole(self) -> "ClassSearch":
        """The same search, with the waiting samples."""
        snapshot = self._workspace.whole(self._snapshot)
        same = snapshot is self._snapshot
        return self if same else ClassSearch(self._workspace, snapshot, self.name)

    def candidates(self, n: int) -> IntArray:
        """The source's rows that the cheap stage would ask about, with some to spare."""
        workspace, snapshot, whole = self._workspace, self._snapshot, self.whole
        prior, answered = self._prior(), self._in_order
        yes = self._answers[answered] == 1
        held = ranking.standard_prior([search.holding(whole._snapshot, self.stored.words)])
        if len(whole.waiting) or (prior is None and held is None and not yes.any()):
            return answered[:0]
        screen = Screen.of(workspace.loader, snapshot)
        scores = [] if prior is None else [screen.estimate(snapshot, prior)]
        prior = ranking.standard_prior(scores if held is None else [*scores, held])
        taken = workspace.hand_outs.taken(workspace.author, whole._snapshot.dataset)
        # The screen has all the source's rows, so its places are those rows.
        return ranking.rank(
            screen.features,
            np.ones(screen.features.n_learners),
            np.zeros(len(screen.rows), dtype=np.float32) if prior is None else prior,
            snapshot.dataset.ready[answered],
            yes,
            screen.places(sets.difference(whole.unanswered, taken)),
            CANDIDATES * n + SPARE,
            snapshot.decisions.settings.seed,
        )

    def deal(self, n: int) -> IntArray:
        """Hand the asker `n` questions that nobody else has."""
        workspace, choose = self._workspace, partial(self._questions, n)
        return workspace.hand_outs.deal(workspace.author, self._snapshot.dataset, choose)

    def _questions(self, n: int, taken: IntArray) -> IntArray:
        """A random sample's open questions, if one is under way. Else the likeliest members."""
        if n < 1:
            raise AnyshotError(f"Ask for 1 suggestion or more, not {n}.")
        drawn = self.whole._snapshot.dataset.ready[self.whole.waiting]
        drawn = self._snapshot.dataset.row_of_whole[drawn]
        if len(drawn := drawn[~np.isin(drawn, [MISSING, *taken])]):
            return drawn[:n]
        rows = self._ranked(apart_from(self.unanswered, taken, self._snapshot.near_duplicates), n)
        if len(rows) < n:
            # Only then near-duplicates, and never exact copies.
            copies, passed = self._snapshot.dataset.exact_copies, np.flatnonzero(self._decided)
            others = apart_from(np.arange(len(copies)), np.r_[passed, rows, taken], copies)
            rows = np.append(rows, self._ranked(one_of_each(others, copies[others]), n - len(rows)))
        return rows

    def table(self, rows: IntArray) -> pl.DataFrame:
        """The questions, with an empty `label` column for yes or no."""
        snapshot = self._snapshot
        columns = {
            FIND: pl.Series([self.name] * len(rows), dtype=pl.String),
            "label": pl.Series([None] * len(rows), dtype=pl.String),
        }
        listed = listing(snapshot, rows, **columns, **texts(snapshot, rows))
        return with_keys(snapshot, listed).drop("row")

    def progress(self) -> FindProgress:
        answered = self._in_order
        return FindProgress(
            name=self.name,
            words=self.stored.words,
            answered=len(answered),
            finds=tuple((np.flatnonzero(self._answers[answered] == 1) + 1).tolist()),
            near_duplicates=int(np.count_nonzero(self._found & ~self._decided)),
            unanswered=len(self.unanswered),
            waiting=len(self.waiting),
            remaining=self._remaining(),
        )

    @cached_property
    def unanswered(self) -> IntArray:
        """The first row of each group of near-duplicates that nobody has decided on."""
        groups = self._snapshot.near_duplicates
        return np.flatnonzero(self._open & (groups == np.arange(len(groups))))

    @cached_property
    def waiting(self) -> IntArray:
        rows = np.array(self.stored.samples[-1].rows if self.stored.samples else [], dtype=np.intp)
        return rows[self._open[rows]]

    @cached_property
    def answered_samples(self) -> tuple[RandomSample, ...]:
        """Each random sample up to its first open question. Going on past one could be choosy."""
        cut = (
            replace(sample, rows=list(takewhile(lambda row: not self._open[row], sample.rows)))
            for sample in self.stored.samples
        )
        return tuple(sample for sample in cut if sample.rows)

    @cached_property
    def _open(self) -> BoolArray:
        return ~self._with_near_duplicates(self._decided)

    @cached_property
    def _found(self) -> BoolArray:
        return self._with_near_duplicates(self._answers == 1)

    def _with_near_duplicates(self, mask: BoolArray) -> BoolArray:
        groups = self._snapshot.near_duplicates
        return np.bincount(groups[mask], minlength=len(groups))[groups] > 0

    @cached_property
    def _in_order(self) -> IntArray:
        """The answered rows. Anchors are numbered as samples are first decided on."""
        dataset = self._snapshot.dataset
        anchors = dataset.reading.anchors(self._snapshot.decisions)
        numbers = np.zeros(len(dataset.whole), dtype=np.int64)
        numbers[list(anchors.values())] = np.array(list(anchors), dtype=np.int64)
        rows = np.flatnonzero(self._answers != UNLABELLED)
        return rows[np.argsort(numbers[dataset.ready[rows]])]

    def _remaining(self) -> Remaining | None:
        draws, covered = [], self._open
        for sample in self.answered_samples:
            population = sample.population(len(covered))
            hits, since = self._found[sample.rows].sum(), (self._found & population).sum()
            draws.append(Draw(int(population.sum()), len(sample.rows), int(hits), int(since)))
            covered = covered & population
        if not draws:
            return None
        left = remaining(draws, int(covered.sum()))
        # Samples whose answers were taken back since had no chance to be drawn.
        return replace(left, high=left.high + int(np.count_nonzero(~covered[self.unanswered])))

    def _ranked(self, candidates: IntArray, n: int) -> IntArray:
        snapshot, answered = self._snapshot, self._in_order
        if not len(candidates):
            return candidates
        prior, yes = self._prior(), self._answers[answered] == 1
        if prior is None and not yes.any():
            by_words = search.word_encoders(snapshot) or texts(snapshot, candidates[:1])
            raise AnyshotError(
                f"Nothing tells yet what {quoted(self.name)} looks like. Label one example of it"
                + (f", or give {option('words')}." if by_words else ".")
            )
        # Even where the model may not learn from the pool, a search of it may.
        features = snapshot.dataset.features(seed := snapshot.decisions.settings.seed)
        return ranking.rank(
            features,
            snapshot.supervision.weights,
            np.zeros(features.n_samples, dtype=np.float32) if prior is None else prior,
            answered,
            yes,
            candidates,
            n,
            seed,
        )

    def _prior(self) -> FloatArray | None:
        """From the search words, or else from the class's name, description and attributes."""
        snapshot = self._snapshot
        if self.stored.words:
            return word_prior(snapshot, self.stored.words, self._workspace.runtime.device)
        weights = snapshot.supervision.weights[snapshot.model.features.n_learners :]
        return ranking.standard_prior(
            [
                ranking.contrast(prior.scores, self._number)
                for prior, weight in zip(snapshot.supervision.priors, weights, strict=True)
                if weight > 0
            ]
        )


def word_prior(snapshot: Snapshot, words: str, device: str) -> FloatArray | None:
    """How far each sample fits search words, by meaning and by holding them. None if none does."""

    def score() -> FloatArray | None:
        meaning = [search.fit_to(snapshot, words, device)] if search.word_encoders(snapshot) else []
        return ranking.standard_prior([*meaning, search.holding(snapshot, words)])

    return snapshot.dataset.recent(("search words", words), score)
