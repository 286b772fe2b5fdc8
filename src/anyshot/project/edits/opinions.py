"""Who gave each label, and what is kept when two people disagree.

The latest label teaches. If it contradicts another person's, both are kept as a conflict.
"""

from collections.abc import Mapping
from typing import Any

from anyshot.project.edits import label_sets
from anyshot.project.edits.draft import Draft
from anyshot.project.storage.decisions import DecisionKind
from anyshot.project.storage.opinions import (
    Opinion,
    Opinions,
    disputed_classes,
    read_opinions,
    stored_opinions,
)
from anyshot.sources import class_key
from anyshot.sources.tables.label_sets import NONE_OF_THESE, LabelSet


def means_junk(draft: Draft, answer: str) -> bool:
    """With several labels a sample, to be of no class is an ordinary label."""
    is_none = class_key(answer) == class_key(NONE_OF_THESE)
    return is_none and not draft.has_class(answer) and not draft.multilabel


def of_label(draft: Draft, label: str) -> Opinion:
    """What a label says: a class, junk, a list of classes, or answers for some classes."""
    if means_junk(draft, label):
        return Opinion()
    said = LabelSet.parse(label).renamed(draft.name_now)
    if draft.multilabel:
        every = (record.name for record in draft.classes.values())
        return Opinion.of(said.yes, every if said.no is None else said.no)
    if said.no is None or draft.find_class(label):
        return Opinion.of([draft.name_now(label)])
    return Opinion.of(said.yes) if said.yes else Opinion.of((), said.no)


def of_answer(draft: Draft, question: Mapping[str, Any]) -> Opinion:
    """What the answer to an audit's question says."""
    if "classes" not in question:
        return of_label(draft, question["answer"])
    yes = LabelSet.parse(question["answer"]).yes
    return Opinion.of(map(draft.name_now, yes), map(draft.name_now, question["classes"]))


def held(draft: Draft, anchor: str) -> Opinion | None:
    """What the project's labels say of a sample, if anything."""
    if (class_id := draft.get(DecisionKind.LABEL, anchor)) is not None:
        return Opinion.of([draft.classes[class_id].name])
    if draft.get(DecisionKind.JUNK, anchor):
        return Opinion()
    if not any(answers := label_sets.held(draft, anchor)):
        return None
    classes = draft.classes.values()
    yes, no = ([c.name for c in classes if answers.of(c.id) is given] for given in (True, False))
    return Opinion.of(yes, no)


def in_conflict(draft: Draft, anchor: str) -> Opinions:
    return read_opinions(draft.get(DecisionKind.CONFLICT, anchor), draft.name_now)


def so_far(draft: Draft, anchor: str) -> Opinions:
    """The opinions behind a sample's label, and those of any conflict about it."""
    if (label := held(draft, anchor)) is None:
        behind = {}
    elif isinstance(stored := draft.authors_of(anchor), str):
        behind = {stored: label}
    else:
        # A part of the label may have been taken back since.
        behind = _within(read_opinions(stored, draft.name_now), label)
    disputing = in_conflict(draft, anchor)
    return {name: said for name, said in behind.items() if name not in disputing} | disputing


def record(draft: Draft, row: int, anchor: str, said: Opinion) -> None:
    """Note who says this of a sample. Call it just before the sample's label is changed."""
    if draft.get(DecisionKind.TEST, anchor):
        return
    by, before = draft.author_for(row), held(draft, anchor)
    after = said.over(before)
    if by is None:
        if after != before and DecisionKind.AUTHOR in draft.decisions.revisions:
            draft.put(DecisionKind.AUTHOR, anchor, None)
    elif before is None and not draft.get(DecisionKind.CONFLICT, anchor):
        draft.put(DecisionKind.AUTHOR, anchor, by)
    elif (earlier := so_far(draft, anchor)) or after != before:
        _credit(draft, anchor, weigh(draft, anchor, earlier, by, said), after)


def weigh(draft: Draft, anchor: str, earlier: Opinions, by: str, said: Opinion) -> Opinions:
    """Set one person's word beside the earlier ones, which begins or ends a conflict."""
    others = {person: opinion for person, opinion in earlier.items() if person != by}
    opinions = others | {by: said.over(earlier.get(by))}
    if opinions != earlier:
        _put_conflict(draft, anchor, opinions)
        if against := [person for person, opinion in others.items() if said.disputed(opinion)]:
            draft.contradicted[anchor] = against
        return opinions
    return earlier


def end_conflict(draft: Draft, anchor: str) -> None:
    """Let the sample's label stand, and forget what was said against it."""
    if (label := held(draft, anchor)) is not None:
        _credit(draft, anchor, so_far(draft, anchor), label)
    draft.put(DecisionKind.CONFLICT, anchor, None)
    draft.contradicted.pop(anchor, None)


def review_conflicts(draft: Draft, deleted: str | None = None) -> None:
    """End the conflicts that a merge of classes, or a class about to be `deleted`, makes moot."""
    for anchor in draft.decisions[DecisionKind.CONFLICT]:
        rest = {
            person: Opinion(yes - {deleted}, no and no - {deleted})
            for person, (yes, no) in in_conflict(draft, anchor).items()
            if no is not None or deleted not in yes
        }
        _put_conflict(draft, anchor, rest)


def _put_conflict(draft: Draft, anchor: str, opinions: Opinions) -> None:
    conflict = stored_opinions(opinions) if disputed_classes(opinions) else None
    draft.put(DecisionKind.CONFLICT, anchor, conflict)


def _credit(draft: Draft, anchor: str, opinions: Opinions, label: Opinion) -> None:
    """Store who is behind a label. Where one person said it all, their name is enough."""
    behind = _within(opinions, label)
    alone = list(behind.values()) == [label]
    draft.put(DecisionKind.AUTHOR, anchor, next(iter(behind)) if alone else stored_opinions(behind))


def _within(opinions: Opinions, label: Opinion) -> Opinions:
    parts = {person: opinion.within(label) for person, opinion in opinions.items()}
    return {person: part for person, part in parts.items() if part is not None}
