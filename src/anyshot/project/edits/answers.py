"""Answering one class with yes or no, and making every class such a question."""

from collections.abc import Mapping

from anyshot.errors import AnyshotError
from anyshot.messages import counted
from anyshot.project.edits import label_sets, opinions
from anyshot.project.edits import labels as edits
from anyshot.project.edits.draft import Draft
from anyshot.project.fitting import attribute_table
from anyshot.project.storage.decisions import DecisionKind
from anyshot.project.storage.opinions import Opinion
from anyshot.sources.tables.label_sets import LabelSet


def answer(draft: Draft, name: str, answers: Mapping[int, bool | None]) -> str:
    """Say of rows whether they are of a class; None takes an answer back.

    In a single-label project a yes is a label, and anything else takes that label back.
    """
    record = draft.existing_class(name)
    anchors = dict(zip(answers, draft.anchors(answers), strict=True))
    said = {True: Opinion.of([record.name], ()), False: Opinion.of((), [record.name])}
    for row, given in answers.items():
        if given is not None and (draft.multilabel or not given):
            opinions.record(draft, row, anchors[row], said[given])
    if not draft.multilabel:
        labels = {
            row: record.name if given else None
            for row, given in answers.items()
            if given or draft.get(DecisionKind.LABEL, anchors[row]) == record.id
        }
        edits.label(draft, labels)
    every = label_sets.every_class(draft)
    for row, given in answers.items():
        if draft.multilabel or not given:
            changed = label_sets.held(draft, anchors[row]).changed(record.id, given)
            label_sets.put(draft, anchors[row], changed, every)
        if given is not None and draft.multilabel:
            draft.put(DecisionKind.JUNK, anchors[row], None)
    words = {True: "yes", False: "no", None: "taken back"}
    counts = {word: list(answers.values()).count(given) for given, word in words.items()}
    told = ", ".join(f"{n:,} {word}" for word, n in counts.items() if n)
    return f"Answered {record.name} for {counted(len(answers), 'sample')}: {told or 'none'}"


def make_multilabel(draft: Draft) -> str:
    """Each shot becomes yes for its class and no for the rest. A class "a|b" becomes a and b."""
    summary = "Allowed several labels a sample"
    if draft.multilabel:
        return summary
    if draft.decisions[DecisionKind.QUESTION]:
        raise AnyshotError("An audit is under way. Finish or discard it first.")
    if draft.decisions[DecisionKind.TEST]:
        raise AnyshotError("The test set's answers have one class each. Release it first.")
    if any(draft.decisions[kind] for kind in attribute_table.KINDS):
        # The table stays in the history, so undo brings it back.
        for kind in attribute_table.KINDS:
            for key in draft.decisions[kind]:
                draft.put(kind, key, None)
        summary += ", without the attributes"
    names = {record.id: record.name for record in draft.classes.values()}
    for record in list(draft.classes.values()):
        if LabelSet.parse(record.name) != LabelSet((record.name,)):
            label_sets.forget(draft, record.id)
            draft.drop_class(record)
    draft.put(DecisionKind.SETTING, "multilabel", True)
    sets = label_sets.Resolved(draft, names.values())
    for anchor, class_id in draft.decisions[DecisionKind.LABEL].items():
        draft.put(DecisionKind.LABEL, anchor, None)
        sets.give(anchor, names[class_id])
    return summary
