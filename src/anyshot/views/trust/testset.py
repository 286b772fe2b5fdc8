"""What the test set says of the project's states: their scores, and what they can promise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from anyshot.cache.keys import digest
from anyshot.classifier.classifier import Classifier
from anyshot.classifier.info import short_hashes
from anyshot.classifier.predictions import SetPredictions
from anyshot.classifier.promises import MAKE_TEST_SET, Assurance, Promise
from anyshot.errors import AnyshotError
from anyshot.messages import counted, quoted
from anyshot.methods.contracts import UNLABELLED
from anyshot.methods.statistics.groups import Difference, difference
from anyshot.methods.statistics.intervals import LEVEL, Share, share
from anyshot.methods.statistics.set_thresholds import SetEvidence
from anyshot.methods.statistics.thresholds import Evidence
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.features import at_most, chunks
from anyshot.project.fitting.classifier import cascade_on_test_set
from anyshot.project.fitting.multilabel import MultiLabelSnapshot
from anyshot.project.fitting.snapshot import Snapshot, apart_from
from anyshot.project.fitting.testset import Marks
from anyshot.project.samples import truth
from anyshot.project.workspace import Workspace
from anyshot.sources.tables.label_sets import as_texts, classes_in
from anyshot.views.trust.frames import design
from anyshot.views.trust.stand_ins import cross_validated, decided_before_the_draw

PRECISIONS = np.arange(50, 100) / 100
"""Those at which the trade-off is drawn."""
GROWTHS = (1.5, 2, 3, 5, 10, 20, 50)
FEW = 100
MOST_STAND_INS = 400
LEAST_WORTH = 0.5
"""Stand-ins that together weigh less than half an answer cannot move a threshold."""
WORTHWHILE = 0.05
"""The least rise in the share of automatic labels for which more answers are suggested."""


@dataclass(frozen=True)
class Comparison:
    """Two states, on the answers of the test set that count for both."""

    before: Share
    after: Share
    change: Difference
    new_groups: Difference | None
    """With a group column: on the groups in which neither state had a shot."""

    def __repr__(self) -> str:
        before, after = (found.right / found.of for found in (self.before, self.after))
        told = f"Accuracy on the test set went from {before:.1%} to {after:.1%}: "
        told += _verdict(self.change)
        if self.new_groups and self.new_groups.of:
            told += f"\nIn groups without a shot: {_verdict(self.new_groups)}"
        return told

    def table(self) -> pl.DataFrame:
        changes = {"change": self.change, "change_in_new_groups": self.new_groups}
        rows = [{"measure": name} | vars(each) for name, each in changes.items() if each]
        return pl.DataFrame(rows).with_columns(pl.selectors.float().round(4))


@dataclass(frozen=True)
class ScoredStep:
    step: int
    summary: str
    to_now: Comparison


@dataclass(frozen=True)
class Forecast:
    """What a larger test set would likely assure, if its errors came at the same rate."""

    answers: int
    """How many more."""
    share: float


@dataclass(frozen=True, repr=False)
class Plan(Assurance):
    """An `Assurance`, with what it costs."""

    more: Forecast | None
    """For a precision. None if no number of answers that the pool can give would help much."""
    given: float | None
    """For a recall, the share of the pool that is given the class."""
    given_rightly: Share | None
    """For a recall, the test samples that are given the class, and how many are of it."""
    missing: int
    """How many answers the test set lacks from the samples that joined the pool later."""

    def __repr__(self) -> str:
        return " ".join(filter(None, [self._with_cost(), self._caveat(self.missing)]))

    def _with_cost(self) -> str:
        told = self._assured()
        if self.given is not None and (found := self.given_rightly):
            told += f" About {self.given:.0%} of the samples get that label. In the test set,"
            return f"{told} {found.right:,} of the {found.of:,} that got it were of the class."
        if self.more:
            more = counted(self.more.answers, "more answer")
            return f"{told} {more} would likely raise the share to {self.more.share:.0%}."
        if (self.share or 0) < 1 - WORTHWHILE:
            told += (
                f" It takes {FEW} answers or more to tell how far the share could rise."
                if self.answers < FEW
                else " At the error rates so far, it takes a better model to raise the share much."
            )
        return told


@dataclass(frozen=True, repr=False)
class _PoolAssurance(Assurance):
    covered: BoolArray
    """(n_samples,) those that the test set stands for."""

    def withheld(self, rows: IntArray) -> BoolArray:
        return ~self.covered[rows] & bool(self.promise.precision)


@dataclass(frozen=True)
class Point:
    share: float
    precision: float


@dataclass(frozen=True)
class TradeOff:
    """Precision against the share of the pool that is labelled automatically."""

    observed: list[Point]
    """Of all the test set's answers above each threshold."""
    assured: list[Point]


def comparison(snapshot: Snapshot, before: Marks, after: Marks) -> Comparison | None:
    """None if the two were scored on no common answer of the present test set."""
    test = snapshot.test_set
    common = np.intersect1d(before.keys, after.keys)
    keys, _, places = np.intersect1d(common, test.marks.keys, return_indices=True)
    if not len(keys):
        return None
    groups, new, right = test.groups[places], np.ones(len(keys), dtype=bool), []
    for marks in (before, after):
        places = np.intersect1d(keys, marks.keys, return_indices=True)[2]
        right.append(marks.right[places])
        new &= marks.new_group[places]
    was, now = right
    grouped = snapshot.dataset.source.groups is not None
    return Comparison(
        share(int(was.sum()), len(keys)),
        share(int(now.sum()), len(keys)),
        # The test set is a simple random sample of the pool, whatever its groups.
        difference(was, now, np.arange(len(keys))),
        difference(was[new], now[new], groups[new]) if grouped else None,
    )


def scored_steps(workspace: Workspace, snapshot: Snapshot) -> list[ScoredStep]:
    with workspace.store.transaction() as transaction:
        stored, edits = transaction.marks(), transaction.history()
    found = {
        content: comparison(snapshot, Marks.from_bytes(content), snapshot.test_set.marks)
        for content in {*stored.values()}
    }
    return [
        ScoredStep(edit.id, edit.summary, compared)
        for edit in edits
        if (compared := found.get(stored.get(edit.id, b"")))
    ]


def steps_table(steps: Sequence[ScoredStep]) -> pl.DataFrame:
    """Each step's accuracy, and the gain from there to now with its interval."""
    rows = [
        (each.step, each.summary, was.of, was.right / was.of, gain.estimate, gain.low, gain.high)
        for each in steps
        for was, gain in [(each.to_now.before, each.to_now.change)]
    ]
    names = ["step", "edit", "answers", "accuracy", "gain_since", "low", "high"]
    return pl.DataFrame(rows, names, orient="row").with_columns(pl.selectors.float().round(4))


def step_marks(workspace: Workspace, step: int) -> Marks:
    with workspace.store.transaction() as transaction:
        edit, content = transaction.find(step), transaction.marks().get(step)
    if content is None:
        raise AnyshotError(
            f"Step {step}, {quoted(edit.summary)}, was not scored: only those after the test set "
            "was made are."
        )
    return Marks.from_bytes(content)


def classifier_marks(snapshot: Snapshot, classifier: Classifier) -> Marks:
    """Run a classifier on the test set, without the near-duplicates of its own shots."""
    test, source = snapshot.test_set, snapshot.dataset.source
    is_shot = short_hashes(source.samples["fingerprint"]).is_in(classifier.shot_hashes)
    shots = np.flatnonzero(is_shot.to_numpy())
    table = classifier.predict(source.take(test.rows), precision=0)
    right = snapshot.names_now(as_texts(table["predicted"])).eq_missing(test.answers).to_numpy()
    fresh = np.isin(test.rows, apart_from(test.rows, shots, snapshot.near_duplicates))
    new_group = snapshot.in_new_group(test.rows, shots)
    return Marks(test.marks.keys[fresh], right[fresh], new_group[fresh])


def evidence(
    workspace: Workspace, snapshot: Snapshot, new: bool, full: bool = False
) -> Evidence | None:
    """For the pool, or for `new` samples, to which groups with a shot say nothing.

    New samples are answered by the classifier's cascade, unless by the `full` model, and so are
    the pool's that wait to be encoded. None if no answer counts.
    """
    test, model, pool = snapshot.test_set, snapshot.model, snapshot.supervision.pool
    if not (len(test) and model.taught.any()):
        return None
    whole, drawn = workspace.whole(snapshot), design(workspace, snapshot, kept=True)
    in_whole = whole.dataset.row_of_whole[snapshot.dataset.ready]
    covered, due = drawn.representative()
    uncovered = int((drawn.unasked & ~covered).sum())
    if not len(due):
        # It is not known which samples they were drawn from, so they only speak of their like.
        covered, due = ~covered, in_whole[test.rows]
    counting: BoolArray = np.isin(in_whole[test.rows], due)
    groups: IntArray = np.arange(len(test))
    # The thresholds to try come from the encoded part, so that no other sample need be predicted.
    pool, unanswered = pool[covered[in_whole[pool]]], int((drawn.unasked & covered).sum())
    if new:
        unanswered = max(unanswered, len(test))
        counting, groups = counting & test.marks.new_group, test.groups
        pool = pool[snapshot.in_new_group(pool)]
    if not counting.any():
        return None
    rows, answers, groups = test.rows[counting], test.answers.filter(counting), groups[counting]
    states, seed = _states(workspace, test.marks), snapshot.decisions.settings.seed
    absent = decided_before_the_draw(snapshot) if new else pool[:0]
    worth = len(absent) * len(rows) / max(len(whole.dataset) - len(absent) - uncovered, len(rows))
    absent = at_most(absent, MOST_STAND_INS, seed) if worth >= LEAST_WORTH else absent[:0]
    weight = worth / max(len(absent), 1)
    own = model.distributions(rows) if new else whole.model.distributions(in_whole[rows])
    others = cross_validated(workspace, snapshot, absent)
    if new and not full and (cheap := cascade_on_test_set(workspace.loader, snapshot)) is not None:
        own = cheap[np.searchsorted(snapshot.test_rows, rows)]
    if not isinstance(snapshot, MultiLabelSnapshot):
        best, true = model.predictions, truth.numbers(answers, snapshot.decisions)
        found = Evidence.of(
            own, true, groups, best.predicted[pool], best.probability[pool], unanswered, states
        ).with_stand_ins(others, snapshot.supervision.labels[absent], weight)
        return replace(found, uncovered=uncovered)
    said = snapshot.supervision.answers_of(absent)
    # Junk has no class, and a class that a shot leaves open is neither right nor wrong.
    known = (said != UNLABELLED) | (snapshot.supervision.labels[absent, None] == UNLABELLED)
    found = SetEvidence.of_sets(
        own,
        SetPredictions.above(own, snapshot.model.thresholds).chosen,
        truth.answers(answers, snapshot.decisions) == 1,
        groups,
        _given_labels(snapshot, pool),
        len(pool),
        unanswered,
        states,
    ).with_set_stand_ins(others, (others > snapshot.model.thresholds) & known, said == 1, weight)
    return replace(found, uncovered=uncovered)


def _given_labels(
    snapshot: MultiLabelSnapshot, pool: IntArray
) -> tuple[IntArray, IntArray, FloatArray]:
    """The row, class and probability of each label that is predicted for these rows."""
    model = snapshot.model

    def compute() -> tuple[IntArray, IntArray, FloatArray]:
        chosen, parts = model.predictions.chosen[pool], chunks(len(pool), len(model.taught))
        probabilities = [model.distributions(pool[part])[chosen[part]] for part in parts]
        places, classes = np.nonzero(chosen)
        return places, classes, np.concatenate([np.zeros(0, np.float32), *probabilities])

    return model.recent(("given labels", digest(pool)), compute)


def needed_evidence(
    workspace: Workspace, snapshot: Snapshot, new: bool, full: bool = False
) -> Evidence:
    if found := evidence(workspace, snapshot, new, full):
        return found
    if not len(snapshot.test_rows):
        raise AnyshotError(f"It takes a test set to assure a precision or recall. {MAKE_TEST_SET}")
    if not snapshot.model.taught.any():
        raise AnyshotError("The project has taught no class yet. Label a few samples first.")
    raise AnyshotError(
        "Every sample of the test set is a near-duplicate of a shot or shares a group with one, "
        "so it assures nothing about other samples. Leave some groups without shots."
    )


def pool_assurance(workspace: Workspace, snapshot: Snapshot, promise: Promise) -> Assurance:
    """The thresholds for the project's own samples, in the rows of `Workspace.whole`."""
    assured = _assurance(snapshot, needed_evidence(workspace, snapshot, new=False), promise)
    covered, _ = design(workspace, snapshot, kept=True).representative()
    return _PoolAssurance(**vars(assured), covered=covered)


def _assurance(snapshot: Snapshot, found: Evidence, promise: Promise) -> Assurance:
    decisions = snapshot.decisions
    return Assurance.of(promise, found, decisions.class_names, decisions.class_number)


def plan(snapshot: Snapshot, found: Evidence, promise: Promise, missing: int = 0) -> Plan:
    assured = _assurance(snapshot, found, promise)
    with_cost = partial(Plan, **vars(assured), missing=missing)
    if not promise.recall:
        return with_cost(more=_forecast(snapshot, found, assured), given=None, given_rightly=None)
    number = snapshot.decisions.class_number(next(iter(promise.recall)))
    model, pool, test = snapshot.model, snapshot.supervision.pool, snapshot.test_set
    given = np.zeros(len(snapshot.dataset), dtype=bool)
    for rows in (pool[part] for part in chunks(len(pool), len(assured.thresholds))):
        distributions, best = model.distributions(rows), model.predictions
        if isinstance(best, SetPredictions):
            given[rows] = assured.label_sets(distributions, best.chosen[rows])[:, number]
        else:
            given[rows] = assured.labels(distributions, best.predicted[rows]) == number
    name, answers = snapshot.decisions.class_names[number], test.answers.filter(given[test.rows])
    members = np.array([name in classes_in(answer, assured.multilabel) for answer in answers])
    rightly = share(int(members.sum()), len(members))
    return with_cost(more=None, given=float(given[pool].mean()), given_rightly=rightly)


def trade_off(found: Evidence, per_class: bool) -> TradeOff:
    curve = found.curve()
    seen = curve.answers > 0
    observed = zip(curve.shares[seen], curve.right[seen] / curve.answers[seen], strict=True)
    return TradeOff(
        [Point(float(kept), float(precision)) for kept, precision in observed],
        [Point(found.for_precision(p, per_class)[1], p) for p in PRECISIONS.tolist()],
    )


def _states(workspace: Workspace, now: Marks) -> int:
    """How many different results the test set has given, those of undone edits included."""
    with workspace.store.transaction() as transaction:
        results = {now.to_bytes(), *transaction.marks().values()}
    return sum(bool(np.isin(Marks.from_bytes(each).keys, now.keys).any()) for each in results)


def _forecast(snapshot: Snapshot, found: Evidence, assured: Assurance) -> Forecast | None:
    promise, asked = assured.promise, len(snapshot.test_rows)
    for growth in GROWTHS:
        if growth * asked > len(snapshot.supervision.pool):
            break
        kept = found.for_precision(promise.precision or 0, promise.per_class, growth)[1]
        if kept >= (assured.share or 0) + WORTHWHILE:
            return Forecast(int(np.ceil((growth - 1) * asked)), kept)
    return None


def _verdict(change: Difference) -> str:
    verdict = "better" if change.low > 0 else "worse" if change.high < 0 else "no clear difference"
    return (
        f"{verdict}, at {100 * change.estimate:+.1f} points with a {LEVEL:.0%} interval from "
        f"{100 * change.low:+.1f} to {100 * change.high:+.1f}. Of "
        f"{counted(change.of, 'answer')}, {change.gained:,} became right and {change.lost:,} wrong."
    )
