"""Audits: labelling a random sample to learn how often the predictions are right.

Suggested shots are chosen for being hard, and the model has learned from them, so they say nothing
of accuracy. An audit fixes the predictions for a random sample before any of it is labelled.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from statistics import fmean
from typing import Any

import numpy as np
import polars as pl

from anyshot.classifier.promises import how_to_top_up
from anyshot.messages import counted
from anyshot.methods.statistics.groups import grouped_share
from anyshot.methods.statistics.intervals import LEVEL, Share, ratio_interval, share
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.storage.decisions import DecisionKind, Decisions
from anyshot.project.workspace import Workspace
from anyshot.sources import class_key
from anyshot.sources.tables.label_sets import NONE_OF_THESE, LabelSet, as_texts, classes_in
from anyshot.views.naming import listing, texts
from anyshot.views.new_groups import in_new_groups
from anyshot.views.tables import with_keys
from anyshot.views.trust.frames import design, stored_table

HAS_SHOTS = -1
"""Stands for the group of an audited sample, if a shot is of that group."""


@dataclass(frozen=True)
class Question:
    row: int
    id: str
    text: str | None
    answer: str | None
    new_class: bool
    """Whether the answer names a class that scoring will add."""
    keep: bool
    """Whether the answer will join the test set."""


@dataclass(frozen=True)
class ClassAudit:
    name: str
    precision: Share
    recall: Share


@dataclass(frozen=True)
class F1Scores:
    micro: float
    low: float
    high: float
    """With `low`, an interval for `micro`, that allows for classes coming in groups."""
    macro: float
    """Over the classes that were predicted or answered at least once."""


@dataclass(frozen=True)
class Audit:
    """Of the predictions for the pool as they were when the audit began.

    The score on the test set has this form too, and is always of the present predictions.
    """

    shots: int
    pool: int
    accuracy: Share
    """With several labels a sample, a prediction is right if all of its classes are."""
    classes: list[ClassAudit]
    moved: int | None
    """How many predictions for the pool have changed since. None if that cannot be told, as when
    the source has changed."""
    f1: F1Scores | None = None
    """For a multi-label project."""
    new_groups: Share | None = None
    """With a group column: the accuracy in groups without a shot, which is what new groups can
    expect. Its interval allows for the samples of a group being alike."""
    test_set: bool = False
    left_out: int = 0
    """Answers of the test set that do not count, since a near-duplicate of theirs is a shot."""
    other_samples: bool = False
    """Whether the test set holds too few of the samples that joined the pool after it began."""
    missing: int = 0
    """How many more answers would mend that; 0 if that cannot be told."""
    top_up: bool = False
    """Whether the audit was drawn only from samples that joined the pool after earlier audits."""

    @property
    def headline(self) -> tuple[float, float, float]:
        """The accuracy, or for several labels the micro-F1, with the ends of its interval."""
        found, f1 = self.accuracy, self.f1
        return (
            (f1.micro, f1.low, f1.high) if f1 else (found.right / found.of, found.low, found.high)
        )

    @property
    def out_of_date(self) -> bool:
        return self.moved != 0

    @property
    def caveat(self) -> str:
        """Why the figures are not those of the present predictions; empty if they are."""
        if self.moved is None:
            return "The audit is out of date: the project has changed since it began."
        changed = f"{counted(self.moved, 'prediction')} changed after it began"
        return f"The audit is out of date: {changed}." if self.moved else ""

    def __repr__(self) -> str:
        found, f1 = self.accuracy, self.f1
        what = "predictions for the test set" if self.test_set else "random predictions"
        what += f" for {counted(self.pool, 'later sample')}" if self.top_up else ""
        told = "{:.1%}, with a {:.0%} interval from {:.1%} to {:.1%}.".format(
            self.headline[0], LEVEL, *self.headline[1:]
        )
        if f1:
            told = (
                f"micro-F1 on {found.of:,} {what} was {told} Macro-F1 was {f1.macro:.1%}, and "
                f"{found.right:,} had every class right."
            )
        else:
            told = f"{found.right:,} of {found.of:,} {what} were right: {told}"
        sentences = [f"With {counted(self.shots, 'shot')}, {told}", in_new_groups(self.new_groups)]
        if self.left_out:
            sentences.append(f"Left out {counted(self.left_out, 'near-duplicate')} of shots.")
        if self.other_samples:
            sentences.append("It holds too few of the samples that joined the pool later.")
            sentences.append(how_to_top_up(self.missing))
        return " ".join(filter(None, [*sentences, self.caveat]))

    def table(self) -> pl.DataFrame:
        shares: list[tuple[str, str | None, Share]] = [("accuracy", None, self.accuracy)]
        shares += [("accuracy_in_new_groups", None, self.new_groups)] if self.new_groups else []
        for c in self.classes:
            shares += [("precision", c.name, c.precision), ("recall", c.name, c.recall)]
        rows = [
            {"measure": measure, "class": name, "estimate": s.right / s.of if s.of else None}
            | vars(s)
            for measure, name, s in shares
        ]
        if f1 := self.f1:
            rows[1:1] = [
                {"measure": "micro_f1", "estimate": f1.micro, "low": f1.low, "high": f1.high},
                {"measure": "macro_f1", "estimate": f1.macro},
            ]
        return pl.DataFrame(rows).with_columns(pl.selectors.float().round(4))


class AuditsView:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def questions(self) -> list[Question]:
        """The audit under way, in its random order and without the predictions; else empty."""
        snapshot = self._workspace.snapshot()
        asked = snapshot.dataset.by_row(snapshot.decisions, DecisionKind.QUESTION)
        rows = sorted(asked, key=lambda row: asked[row]["place"])
        samples = snapshot.dataset.source.samples[rows, ["id", "text"]].iter_rows()
        keep = any(question.get("keep") for question in asked.values())
        return [
            Question(row, sample, text, *_answer(asked[row], snapshot.decisions), keep)
            for row, (sample, text) in zip(rows, samples, strict=True)
        ]

    def table(self) -> pl.DataFrame:
        """The questions with any answers so far, to fill in and give to `answer_table`."""
        snapshot = self._workspace.snapshot()
        asked = snapshot.dataset.by_row(snapshot.decisions, DecisionKind.QUESTION)
        rows = np.array(sorted(asked, key=lambda row: asked[row]["place"]), dtype=np.int64)
        answers = pl.Series("label", [asked[row].get("answer") for row in rows], pl.String)
        # The keys are those of blank cells, since an answer is not yet the project's label.
        table = with_keys(snapshot, listing(snapshot, rows, **texts(snapshot, rows)))
        return table.insert_column(table.width - 1, answers).drop("row")

    def results(self) -> list[Audit]:
        """The finished audits, oldest first."""
        snapshot = self._workspace.snapshot()
        records = snapshot.decisions.ordered(DecisionKind.AUDIT)
        return [_scored(self._workspace, snapshot, record) for record in records]

    def test_score(self) -> Audit | None:
        """How the present predictions do on the test set; None if there is none."""
        return score_on_test_set(self._workspace, self._workspace.snapshot())


def predicted_names(snapshot: Snapshot) -> pl.Series:
    """The predictions that an audit checks, which are those that the project exports."""
    return as_texts(snapshot.predicted(np.arange(len(snapshot.dataset))))


def latest_audit(workspace: Workspace, snapshot: Snapshot) -> Audit | None:
    """The best that is known of the present accuracy: from the test set, or the last audit."""
    records = [r for r in snapshot.decisions.ordered(DecisionKind.AUDIT) if not r.get("top_up")]
    return score_on_test_set(workspace, snapshot) or (
        _scored(workspace, snapshot, records[-1]) if records else None
    )


def score_on_test_set(workspace: Workspace, snapshot: Snapshot) -> Audit | None:
    test, dataset = snapshot.test_set, snapshot.dataset
    if not len(test):
        return None
    several = snapshot.decisions.settings.multilabel
    groups = np.where(test.marks.new_group, test.groups, HAS_SHOTS).tolist()
    audit = _audit(
        snapshot.decisions,
        zip(test.predicted, test.answers, strict=True),
        several,
        None if dataset.source.groups is None else groups,
    )
    drawn = design(workspace, snapshot, kept=True)
    return replace(
        audit,
        shots=len(snapshot.supervision.shots),
        pool=len(snapshot.supervision.pool),
        test_set=True,
        left_out=test.left_out,
        other_samples=bool(drawn.behind.any() or not len(drawn.answered)),
        missing=drawn.missing(),
    )


def _scored(workspace: Workspace, snapshot: Snapshot, record: Mapping[str, Any]) -> Audit:
    # An audit from before a project became multi-label has no `classes`.
    audit = _audit(snapshot.decisions, record["pairs"], "classes" in record, record.get("groups"))
    comparable = record.get("order") == snapshot.dataset.order
    moved = _moved(workspace, snapshot, record["predictions"]) if comparable else None
    top_up = record.get("top_up", False)
    return replace(audit, shots=record["shots"], pool=record["pool"], moved=moved, top_up=top_up)


def _audit(
    decisions: Decisions,
    labels: Iterable[Sequence[str | None]],
    several: bool,
    groups: Sequence[int] | None,
) -> Audit:
    """The figures for pairs of a prediction and an answer, without those of the project."""
    pairs = [
        [{decisions.name_now(name) for name in classes_in(label or "", several)} for label in pair]
        for pair in labels
    ]
    predictions, answers = (Counter(chain(*side)) for side in zip(*pairs, strict=True))
    right = Counter(name for predicted, answer in pairs for name in predicted & answer)
    classes = [
        ClassAudit(name, share(right[name], predictions[name]), share(right[name], answers[name]))
        for name in decisions.class_names
    ]
    hits = np.array([predicted == answer for predicted, answer in pairs])
    new_groups = None
    if groups is not None:
        new = np.array(groups) != HAS_SHOTS
        new_groups = grouped_share(hits[new], np.array(groups)[new])
    f1 = _f1_scores(pairs, right, predictions + answers) if several else None
    return Audit(0, 0, share(int(hits.sum()), len(hits)), classes, 0, f1, new_groups)


def _f1_scores(
    pairs: Sequence[Sequence[set[str]]], right: Counter[str], given: Counter[str]
) -> F1Scores | None:
    """`given` counts each class among the predictions and the answers together."""
    if not given:
        return None
    counts = np.array([(2 * len(one & other), len(one) + len(other)) for one, other in pairs])
    macro = fmean(2 * right[name] / total for name, total in given.items())
    return F1Scores(*ratio_interval(counts[:, 0], counts[:, 1]), macro)


def _moved(workspace: Workspace, snapshot: Snapshot, blob: str) -> int:
    """How many samples of the pool have another class than they have in the stored predictions."""
    decisions = snapshot.decisions

    def count() -> int:
        then = stored_table(workspace, blob)["predicted"]
        changed = snapshot.names_now(then).ne_missing(predicted_names(snapshot))
        return int(changed.gather(snapshot.supervision.pool).sum())

    return snapshot.model.recent(("audit", blob, decisions.classes), count)


def _answer(question: Mapping[str, Any], decisions: Decisions) -> tuple[str | None, bool]:
    """A question's answer under its class's present name, and whether that class is new."""
    name = question.get("answer")
    if name is not None and "classes" in question:
        new = (each for each in LabelSet.parse(name).yes if each not in question["classes"])
        return _name_now(name, decisions), any(decisions.find_class(each) is None for each in new)
    if name is None or question.get("existed") or decisions.find_class(name) is not None:
        return _name_now(name, decisions), False
    return name, class_key(name) != class_key(NONE_OF_THESE)


def _name_now(label: str | None, decisions: Decisions) -> str | None:
    """A label with its classes as they are called after any renaming or merging."""
    if label is None or not decisions.settings.multilabel:
        return label and decisions.name_now(label)
    return str(LabelSet.parse(label).renamed(decisions.name_now))
