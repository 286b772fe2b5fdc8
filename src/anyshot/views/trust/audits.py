"""Audits: labelling a random sample to learn how often the predictions are right.

Suggested shots are chosen for being hard, and the model has learned from them, so they say nothing
of accuracy. An audit fixes the predictions for a random sample before any of it is labelled.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np
import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import counted, quoted
from anyshot.methods.fewshot.diagnostics.intervals import LEVEL, Share, share
from anyshot.project.edits import given_labels
from anyshot.project.edits import labels as edits
from anyshot.project.edits.draft import Draft, checked_name
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.samples.dataset import Samples
from anyshot.project.storage.decisions import DecisionKind, Decisions
from anyshot.project.workspace import Outcome, Workspace
from anyshot.sources import class_key

NONE_OF_THESE = "none of these"
"""The answer for a sample of no class. It counts as an error, and becomes junk."""


@dataclass(frozen=True)
class Question:
    row: int
    id: str
    text: str | None
    answer: str | None


@dataclass(frozen=True)
class ClassAudit:
    name: str
    precision: Share
    recall: Share


@dataclass(frozen=True)
class Audit:
    """Of the predictions for the pool as they were when the audit began."""

    shots: int
    pool: int
    accuracy: Share
    classes: list[ClassAudit]

    def __repr__(self) -> str:
        found = self.accuracy
        return (
            f"With {counted(self.shots, 'shot')}, {found.right:,} of {found.of:,} random "
            f"predictions were right: {found.right / found.of:.1%}, with a {LEVEL:.0%} interval "
            f"from {found.low:.1%} to {found.high:.1%}."
        )

    def table(self) -> pl.DataFrame:
        shares: list[tuple[str, str | None, Share]] = [("accuracy", None, self.accuracy)]
        for c in self.classes:
            shares += [("precision", c.name, c.precision), ("recall", c.name, c.recall)]
        rows = [
            {"measure": measure, "class": name, "estimate": s.right / s.of if s.of else None}
            | vars(s)
            for measure, name, s in shares
        ]
        return pl.DataFrame(rows).with_columns(pl.selectors.float().round(4))


class AuditsView:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def start(self, n: int = 100) -> Outcome:
        """Draw `n` pool samples at random, and put aside what is predicted for them."""
        snapshot = self._workspace.snapshot(wait=True)
        pool, dataset = snapshot.supervision.pool, snapshot.dataset
        if n < 1:
            raise AnyshotError(f"An audit takes 1 sample or more, not {n}.")
        if not (len(pool) and snapshot.model.taught.any() and dataset.complete):
            raise AnyshotError("An audit needs predictions to check, for all of the pool.")
        random = np.random.default_rng(
            [snapshot.decisions.settings.seed, snapshot.decisions.revision]
        )
        rows = random.choice(pool, min(n, len(pool)), replace=False)
        predicted = snapshot.class_names(
            snapshot.model.predict(snapshot.candidates()).predicted[rows]
        )
        scene = {"shots": len(snapshot.supervision.shots), "pool": len(pool)}

        def change(draft: Draft) -> str:
            if draft.decisions[DecisionKind.QUESTION]:
                raise AnyshotError("An audit is under way. Finish or discard it first.")
            for place, anchor in enumerate(draft.anchors(dataset.ready[rows])):
                draft.put(
                    DecisionKind.QUESTION,
                    anchor,
                    {"place": place, "predicted": predicted[place], **scene},
                )
            return f"Began an audit of {counted(len(rows), 'sample')}"

        return self._workspace.edit(change, snapshot)

    def questions(self) -> list[Question]:
        """The audit under way, in its random order and without the predictions; else empty."""
        snapshot = self._workspace.snapshot()
        asked = snapshot.dataset.by_row(snapshot.decisions, DecisionKind.QUESTION)
        samples = snapshot.dataset.source.samples
        return [
            Question(row, samples["id"][row], samples["text"][row], asked[row].get("answer"))
            for row in sorted(asked, key=lambda row: asked[row]["place"])
        ]

    def answer(self, samples: Samples, labels: Sequence[str]) -> Outcome:
        """Give audited samples a class each, or "none of these". They teach nothing yet."""
        before = self._workspace.snapshot()
        return self._answer(given_labels.paired(before.dataset, samples, labels), before)

    def answer_table(self, labels: Any) -> Outcome:
        """Answer from {id: class}, or from a table or file with `id` and `label` columns."""
        before = self._workspace.snapshot()
        rows = given_labels.from_table(before.dataset, before.decisions, labels)
        return self._answer(rows, before)

    def _answer(self, labels: Mapping[int, str | None], before: Snapshot) -> Outcome:
        def change(draft: Draft) -> str:
            for (row, name), anchor in zip(labels.items(), draft.anchors(labels), strict=True):
                question = draft.get(DecisionKind.QUESTION, anchor)
                if question is None:
                    sample = quoted(draft.source.samples["id"][row])
                    raise AnyshotError(f"The sample {sample} is not in an audit under way.")
                draft.put(
                    DecisionKind.QUESTION, anchor, question | {"answer": checked_name(name or "")}
                )
            return f"Answered {counted(len(labels), 'audit question')}"

        return self._workspace.edit(change, before)

    def finish(self) -> Outcome:
        """Score the answers, and only then make shots of them.

        Answers after the first unanswered question are not scored: passing over the hard samples
        would flatter the result.
        """

        def change(draft: Draft) -> str:
            questions = draft.decisions[DecisionKind.QUESTION]
            asked = {row: questions[a] for row, a in draft.anchored.items() if a in questions}
            ordered = sorted(asked.values(), key=lambda question: question["place"])
            scored = list(takewhile(lambda question: "answer" in question, ordered))
            if not scored:
                raise AnyshotError(
                    "No audit has its first question answered, so there is nothing to score."
                )
            answers = {row: q["answer"] for row, q in asked.items() if "answer" in q}
            junk = [row for row, name in answers.items() if class_key(name) == NONE_OF_THESE]
            edits.label(draft, {row: answers[row] for row in sorted(answers.keys() - junk)})
            edits.set_aside(draft, junk, True)
            record = {name: scored[0][name] for name in ("shots", "pool")}
            record["pairs"] = [[question["predicted"], question["answer"]] for question in scored]
            draft.append(DecisionKind.AUDIT, record | {"revision": draft.decisions.revision})
            _close(draft)
            return f"Scored an audit of {counted(len(scored), 'sample')}"

        return self._workspace.edit(change)

    def discard(self) -> Outcome:
        """Drop the audit under way, with its answers."""
        return self._workspace.edit(_close)

    def results(self) -> list[Audit]:
        """The finished audits, oldest first."""
        decisions = self._workspace.snapshot().decisions
        return [_scored(record, decisions) for record in decisions.ordered(DecisionKind.AUDIT)]


def _close(draft: Draft) -> str:
    for anchor in draft.decisions[DecisionKind.QUESTION]:
        draft.put(DecisionKind.QUESTION, anchor, None)
    return "Discarded the audit"


def _scored(record: Mapping[str, Any], decisions: Decisions) -> Audit:
    def current(name: str | None) -> str | None:
        number = None if name is None else decisions.find_class(name)
        return name if number is None else decisions.classes[number].name

    pairs = [(current(predicted), current(answer)) for predicted, answer in record["pairs"]]
    predictions, answers = (Counter(side) for side in zip(*pairs, strict=True))
    right = Counter(answer for predicted, answer in pairs if predicted == answer)
    classes = [
        ClassAudit(name, share(right[name], predictions[name]), share(right[name], answers[name]))
        for name in decisions.class_names
    ]
    return Audit(record["shots"], record["pool"], share(right.total(), len(pairs)), classes)
