"""How labels and changes of classes reach the stored answers."""

from collections.abc import Iterable

from anyshot.project.edits.draft import Draft
from anyshot.project.storage.answers import Answers, bits
from anyshot.project.storage.decisions import DecisionKind
from anyshot.sources.tables.label_sets import LabelSet


def held(draft: Draft, anchor: str) -> Answers:
    return Answers.read(draft.get(DecisionKind.ANSWER, anchor))


def every_class(draft: Draft) -> int:
    return bits(draft.classes)


def put(draft: Draft, anchor: str, answers: Answers, every: int) -> None:
    """Store a sample's answers. It becomes a shot once `every` class is answered."""
    answered = answers.yes | answers.no
    shot = draft.multilabel and bool(answered) and (answers.shot or answered == every)
    draft.put(DecisionKind.ANSWER, anchor, answers._replace(shot=shot).stored())


class Resolved:
    """Some labels as answers. Their new classes are added first, so that each list answers all."""

    def __init__(self, draft: Draft, labels: Iterable[str]) -> None:
        self._draft = draft
        sets = {label: LabelSet.parse(label) for label in labels}
        names = dict.fromkeys(name for found in sets.values() for name in found.names)
        ids = {name: draft.ensure_class(name).id for name in names}
        self._every = every_class(draft)
        self._answers = {
            label: _as_answers(found, ids, self._every) for label, found in sets.items()
        }

    def give(self, anchor: str, label: str | None) -> bool:
        """Give a sample one of the labels, or None to take all back. Tells if that is a change."""
        before = held(self._draft, anchor)
        after = Answers() if label is None else _over(before, self._answers[label])
        put(self._draft, anchor, after, self._every)
        return before[:2] != after[:2]


def holds(draft: Draft, anchor: str, label: str | None) -> bool:
    """Whether a sample's answers already say all that a label does."""
    answers = held(draft, anchor)
    if label is None or not any(answers):
        return label is None and not any(answers)
    found = LabelSet.parse(label)
    ids = {name: record.id for name in found.names if (record := draft.find_class(name))}
    if len(ids) < len({*found.names}):
        return False
    # A list says nothing of the classes that were added after it.
    every = answers.yes | answers.no if answers.shot else every_class(draft)
    return _over(answers, _as_answers(found, ids, every)) == answers


def forget(draft: Draft, class_id: int, into: int | None = None) -> None:
    """Drop a class's answers. Merged `into` another, it is yes for either, and no for both."""
    every = every_class(draft) & ~bits([class_id])
    changed = (key for kind, key in draft.changes if kind == DecisionKind.ANSWER)
    for anchor in {*draft.decisions[DecisionKind.ANSWER], *changed}:
        answers = held(draft, anchor)
        if into is not None:
            pair = {answers.of(class_id), answers.of(into)}
            answers = answers.changed(
                into, True if True in pair else None if None in pair else False
            )
        put(draft, anchor, answers.changed(class_id, None), every)


def _as_answers(label: LabelSet, ids: dict[str, int], every: int) -> Answers:
    yes = bits(ids[name] for name in label.yes)
    no = every if label.no is None else bits(ids[name] for name in label.no)
    return Answers(yes, no & ~yes)


def _over(old: Answers, new: Answers) -> Answers:
    return old._replace(yes=old.yes & ~new.no | new.yes, no=old.no & ~new.yes | new.no)
