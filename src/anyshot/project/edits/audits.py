"""The edits of an audit: begin it, answer its questions, and score or discard it."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

import polars as pl

from anyshot.cache.keys import digest
from anyshot.errors import AnyshotError
from anyshot.messages import counted, listed, quoted
from anyshot.project.edits import label_sets, labels
from anyshot.project.edits.draft import Draft, checked_name
from anyshot.project.storage.decisions import DecisionKind
from anyshot.project.storage.store import as_blob
from anyshot.sources.tables.label_sets import LabelSet

_OF_THE_AUDIT = ("shots", "pool", "order", "predictions")
"""What each question records of the project as the audit found it."""


def start(
    draft: Draft, asked: Mapping[int, str], predicted: pl.Series, **project: int | str
) -> str:
    """Ask about rows of the whole source, each with the class that is predicted for it.

    All the `predicted` classes are kept too, so as to tell later how many have changed. `project`
    gives the numbers of `shots` and of samples in the `pool`, and the dataset's `order`.
    """
    if draft.decisions[DecisionKind.QUESTION]:
        raise AnyshotError("An audit is under way. Finish or discard it first.")
    content = as_blob(predicted.to_frame("predicted"))
    project["predictions"] = blob = f"audit-{digest(content)}"
    draft.blobs[blob] = content
    for place, (anchor, name) in enumerate(zip(draft.anchors(asked), asked.values(), strict=True)):
        draft.put(DecisionKind.QUESTION, anchor, {"place": place, "predicted": name, **project})
    return f"Began an audit of {counted(len(asked), 'sample')}"


def answer(draft: Draft, answers: Mapping[int, str | None]) -> str:
    for (row, typed), anchor in zip(answers.items(), draft.anchors(answers), strict=True):
        question = draft.get(DecisionKind.QUESTION, anchor)
        if question is None:
            sample = quoted(draft.source.samples["id"][row])
            raise AnyshotError(f"The sample {sample} is not in an audit under way.")
        if draft.multilabel:
            given = _label_set(draft, typed)
        else:
            name = checked_name(typed or "")
            given = {"answer": name, "existed": draft.find_class(name) is not None}
        draft.put(DecisionKind.QUESTION, anchor, question | given)
    return f"Answered {counted(len(answers), 'audit question')}"


def _label_set(draft: Draft, typed: str | None) -> dict[str, Any]:
    """A multi-label answer, with the classes that it answers: those that exist, and its own."""
    label, classes = LabelSet.parse(typed or ""), [c.name for c in draft.classes.values()]
    answered = {record.name for name in label.names if (record := draft.find_class(name))}
    if not typed or (label.no is not None and len(answered) < len(classes)):
        raise AnyshotError(
            "An audit's answer is a list of all of a sample's classes, or an empty one."
        )
    return {"answer": str(LabelSet(tuple(map(checked_name, label.yes)))), "classes": classes}


def finish(draft: Draft) -> str:
    questions = draft.decisions[DecisionKind.QUESTION]
    asked = {row: questions[key] for row, key in draft.anchored.items() if key in questions}
    ordered = sorted(asked.values(), key=lambda question: question["place"])
    scored = list(takewhile(lambda question: "answer" in question, ordered))
    if not scored:
        raise AnyshotError(
            "No audit has its first question answered, so there is nothing to score."
        )
    record = {name: value for name, value in scored[0].items() if name in _OF_THE_AUDIT}
    record["pairs"] = [[question["predicted"], question["answer"]] for question in scored]
    if draft.multilabel:
        record["classes"] = sorted(set.intersection(*({*q["classes"]} for q in scored)))
    draft.append(DecisionKind.AUDIT, record | {"revision": draft.decisions.revision})
    deleted = _learn(draft, {row: asked[row] for row in sorted(asked) if "answer" in asked[row]})
    discard(draft)
    summary = f"Scored an audit of {counted(len(scored), 'sample')}"
    return f"{summary}, with no shots of the deleted {listed(deleted, 3)}" if deleted else summary


def _learn(draft: Draft, answered: Mapping[int, Mapping[str, Any]]) -> Sequence[str]:
    """Make shots and junk of the answers. Returns the classes among them that are now deleted."""
    shots, sets, junk = {}, {}, []
    deleted: set[str] = set()
    for row, question in answered.items():
        name = question["answer"]
        if draft.multilabel:
            gone = {each for each in question["classes"] if draft.find_class(each) is None}
            yes = LabelSet.parse(name).yes
            answers = dict.fromkeys(question["classes"], False) | dict.fromkeys(yes, True)
            deleted |= gone.intersection(yes)
            sets[row] = LabelSet.of_answers({c: a for c, a in answers.items() if c not in gone})
        elif labels.means_junk(draft, name):
            junk.append(row)
        elif question.get("existed") and draft.find_class(name) is None:
            deleted.add(name)
        else:
            shots[row] = name
    labels.label(draft, shots | {row: str(label) for row, label in sets.items()})
    for anchor in draft.anchors(sets):
        # It is a shot even if another answer, or an edit since, has added a class.
        held = label_sets.held(draft, anchor)
        label_sets.put(draft, anchor, held, held.yes | held.no)
    labels.set_aside(draft, junk, True)
    return sorted(deleted)


def discard(draft: Draft) -> str:
    for anchor in draft.decisions[DecisionKind.QUESTION]:
        draft.put(DecisionKind.QUESTION, anchor, None)
    return "Discarded the audit"
