"""The edits of an audit: begin it, answer it, and score, keep or discard it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile
from typing import Any

import polars as pl

from anyshot.cache.keys import digest
from anyshot.errors import AnyshotError
from anyshot.messages import counted, listed, quoted
from anyshot.project.edits import label_sets, labels, opinions
from anyshot.project.edits.draft import Draft, checked_name
from anyshot.project.storage.decisions import LABEL_KINDS, DecisionKind
from anyshot.project.storage.store import as_blob
from anyshot.sources.tables.label_sets import NONE_OF_THESE, LabelSet, classes_in

_OF_THE_AUDIT = ("shots", "pool", "order", "predictions", "chances", "samples", "frame", "top_up")
"""What each question records of the project as the audit found it."""
_OF_AN_ANSWER = ("answer", "existed", "classes", "order", "anchors", "by")
"""What the test set keeps of a question."""


@dataclass(frozen=True)
class Part:
    """Questions that are a simple random sample. Each part is scored as an audit of its own."""

    asked: Mapping[int, Mapping[str, Any]]
    """For rows of the whole source, what is `predicted` for each and its `row` in the dataset."""
    frame: pl.DataFrame
    """For each row of the dataset, whether it is in the part's `scope`, and in its `pool`."""

    @property
    def top_up(self) -> bool:
        return not self.frame["scope"].all()


def start(
    draft: Draft, parts: Sequence[Part], tables: Mapping[str, pl.DataFrame], **project: int | str
) -> str:
    """Ask the questions of each part in turn.

    The `tables` of all "predictions", "chances" and "samples" are kept too, to tell later how many
    have changed and to correct counts. `project` gives the number of `shots`, the dataset's
    `order`, and whether to `keep` the answers as a test set.
    """
    if draft.decisions[DecisionKind.QUESTION]:
        raise AnyshotError("An audit is under way. Finish or discard it first.")

    def kept(table: pl.DataFrame) -> str:
        content = as_blob(table)
        draft.blobs[blob := f"audit-{digest(content)}"] = content
        return blob

    # Anchors are numbered in turn, so this tells later which samples were decided on before.
    project["anchors"] = len(draft.decisions[DecisionKind.ANCHOR])
    project |= {name: kept(table) for name, table in tables.items()}
    asked: dict[int, dict[str, Any]] = {}
    for part in parts:
        shared = {
            "frame": kept(part.frame),
            "pool": part.frame["pool"].sum(),
            "top_up": part.top_up,
        }
        asked |= {row: {**own, **shared, **project} for row, own in part.asked.items()}
    for place, (anchor, own) in enumerate(zip(draft.anchors(asked), asked.values(), strict=True)):
        draft.put(DecisionKind.QUESTION, anchor, {"place": place, **own})
    summary = f"Began an audit of {counted(len(asked), 'sample')}"
    summary += " for the test set" if project["keep"] else ""
    if later := sum(len(part.asked) for part in parts if part.top_up):
        summary += (
            f", {'all' if later == len(asked) else f'the first {later:,}'} from later samples"
        )
    return summary


def answer(draft: Draft, answers: Mapping[int, str | None]) -> str:
    """Answer questions of the audit under way, or correct answers of the test set."""
    corrected = 0
    for (row, typed), anchor in zip(answers.items(), draft.anchors(answers), strict=True):
        kind = DecisionKind.TEST if draft.get(DecisionKind.TEST, anchor) else DecisionKind.QUESTION
        question = draft.get(kind, anchor)
        if question is None:
            sample = quoted(draft.source.samples["id"][row])
            raise AnyshotError(f"The sample {sample} is not in an audit under way.")
        if draft.multilabel:
            given = _label_set(draft, typed)
        else:
            name = checked_name(typed or "")
            given = {"answer": name, "existed": draft.find_class(name) is not None}
        draft.put(kind, anchor, question | given | _author(draft, row, anchor, question, given))
        corrected += kind == DecisionKind.TEST and given["answer"] != question["answer"]
    if corrected:
        return f"Corrected {counted(corrected, 'answer')} of the test set"
    return f"Answered {counted(len(answers), 'audit question')}"


def _author(
    draft: Draft, row: int, anchor: str, question: Mapping[str, Any], given: Mapping[str, Any]
) -> dict[str, str | None]:
    """Whose the answer is now. One that contradicts another person's is a conflict."""
    by, said = draft.author_for(row), opinions.of_answer(draft, given)
    before = opinions.of_answer(draft, question) if "answer" in question else None
    earlier = opinions.in_conflict(draft, anchor)
    if said == before and by not in earlier:
        # A table of the questions holds the answers that others have given.
        return {}
    if before is not None and question.get("by"):
        earlier = {question["by"]: before} | earlier
    if by is not None:
        opinions.weigh(draft, anchor, earlier, by, said)
    return {"by": by}


def _label_set(draft: Draft, typed: str | None) -> dict[str, Any]:
    """A multi-label answer, with the classes that it answers: those that exist, and its own."""
    label, classes = LabelSet.parse(typed or ""), [c.name for c in draft.classes.values()]
    answered = {record.name for name in label.names if (record := draft.find_class(name))}
    if not typed or (label.no is not None and len(answered) < len(classes)):
        raise AnyshotError(
            "An audit's answer is a list of all of a sample's classes, or an empty one."
        )
    return {"answer": str(LabelSet(tuple(map(checked_name, label.yes)))), "classes": classes}


def finish(draft: Draft, keep: bool = False) -> str:
    """The answers join the test set if the audit was begun for that, or with `keep`."""
    questions = draft.decisions[DecisionKind.QUESTION]
    asked = {row: questions[key] for row, key in draft.anchored.items() if key in questions}
    ordered = sorted(asked.values(), key=lambda question: question["place"])
    scored = list(takewhile(lambda question: "answer" in question, ordered))
    if not scored:
        raise AnyshotError(
            "No audit has its first question answered, so there is nothing to score."
        )
    for _, part in groupby(scored, lambda question: question.get("frame")):
        draft.append(DecisionKind.AUDIT, _record(draft, list(part)))
    answered = {row: asked[row] for row in sorted(asked) if "answer" in asked[row]}
    for anchor in questions:
        draft.put(DecisionKind.QUESTION, anchor, None)
    if not (keep or scored[0].get("keep")):
        return _learn(draft, answered, f"Scored an audit of {counted(len(scored), 'sample')}")
    if len(answered) > len(scored):
        (row,) = (row for row, question in asked.items() if question is ordered[len(scored)])
        raise AnyshotError(
            f"The sample {quoted(draft.source.samples['id'][row])} has no answer, though later "
            "ones have. A test set that passes over hard samples would flatter every score. "
            f'Give it a class, or "{NONE_OF_THESE}".'
        )
    for anchor, question in zip(draft.anchors(answered), answered.values(), strict=True):
        # It may have been labelled while the audit was under way.
        if by := question.get("by"):
            said = opinions.of_answer(draft, question)
            opinions.weigh(draft, anchor, opinions.so_far(draft, anchor), by, said)
        for kind in (*LABEL_KINDS, DecisionKind.JUNK):
            draft.put(kind, anchor, None)
        kept = {name: value for name, value in question.items() if name in _OF_AN_ANSWER}
        draft.put(DecisionKind.TEST, anchor, kept)
    return f"Kept {counted(len(answered), 'answer')} in the test set"


def _record(draft: Draft, scored: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    record = {name: value for name, value in scored[0].items() if name in _OF_THE_AUDIT}
    record["pairs"] = [[question["predicted"], question["answer"]] for question in scored]
    offered = [record.name for record in draft.classes.values()]
    if draft.multilabel:
        offered = record["classes"] = sorted(set.intersection(*({*q["classes"]} for q in scored)))
    for name in ("row", "group"):
        if name in scored[0]:
            record[f"{name}s"] = [question[name] for question in scored]
    # A class that an answer names was in the mind of whoever answered.
    named = (name for _, label in record["pairs"] for name in classes_in(label, draft.multilabel))
    return record | {"offered": sorted({*offered, *named}), "revision": draft.decisions.revision}


def release(draft: Draft) -> str:
    """End the test set, and let its answers teach."""
    kept = draft.decisions[DecisionKind.TEST]
    if not kept:
        raise AnyshotError("The project has no test set.")
    for anchor in kept:
        draft.put(DecisionKind.TEST, anchor, None)
    answered = {row: kept[key] for row, key in sorted(draft.anchored.items()) if key in kept}
    return _learn(draft, answered, f"Released the test set's {counted(len(kept), 'answer')}")


def _learn(draft: Draft, answered: Mapping[int, Mapping[str, Any]], summary: str) -> str:
    """Make shots and junk of the answers. The summary gains the classes that are now deleted."""
    shots, sets, junk = {}, {}, []
    deleted: set[str] = set()
    for row, question in answered.items():
        name, draft.row_authors[row] = question["answer"], question.get("by")
        if draft.multilabel:
            gone = {each for each in question["classes"] if draft.find_class(each) is None}
            yes = LabelSet.parse(name).yes
            answers = dict.fromkeys(question["classes"], False) | dict.fromkeys(yes, True)
            deleted |= gone.intersection(yes)
            sets[row] = LabelSet.of_answers({c: a for c, a in answers.items() if c not in gone})
        elif opinions.means_junk(draft, name):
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
    if deleted:
        summary += f", with no shots of the deleted {listed(sorted(deleted), 3)}"
    return summary


def discard(draft: Draft) -> str:
    for anchor in draft.decisions[DecisionKind.QUESTION]:
        draft.put(DecisionKind.QUESTION, anchor, None)
        if opinions.held(draft, anchor) is None:
            draft.put(DecisionKind.CONFLICT, anchor, None)
    return "Discarded the audit"
