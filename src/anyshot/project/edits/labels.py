"""The edits of labels and classes. Each changes a draft and says what it did."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from anyshot.errors import AnyshotError
from anyshot.messages import counted
from anyshot.project.edits import label_sets, opinions
from anyshot.project.edits.draft import Draft
from anyshot.project.storage.decisions import LABEL_KINDS, DecisionKind
from anyshot.project.storage.opinions import Opinion


def label(draft: Draft, labels: Mapping[int, str | None]) -> str:
    """Give rows their classes, adding those that are new; None returns a shot to the pool."""
    names = [name for name in dict.fromkeys(labels.values()) if name is not None]
    given = (label_sets.Resolved if draft.multilabel else _Classes)(draft, names)
    said = {name: opinions.of_label(draft, name) for name in names}
    changed = {}
    for anchor, (row, name) in zip(draft.anchors(labels), labels.items(), strict=True):
        if name is not None:
            opinions.record(draft, row, anchor, said[name])
        if given.give(anchor, name):
            record = None if name is None else draft.find_class(name)
            changed[row] = record.name if record else name
        draft.put(DecisionKind.JUNK, anchor, None)
        draft.put(DecisionKind.SKIP, anchor, None)
        _mark_checked(draft, anchor)
    return _label_summary(draft, changed or labels)


class _Classes:
    """Some labels as the classes of a single-label project, with the new ones added."""

    def __init__(self, draft: Draft, labels: Iterable[str]) -> None:
        self._draft = draft
        self._ids = {label: draft.ensure_class(label).id for label in labels}

    def give(self, anchor: str, label: str | None) -> bool:
        """Give a sample one of the labels, or None. Tells if that is a change."""
        draft, class_id = self._draft, None if label is None else self._ids[label]
        before = draft.get(DecisionKind.LABEL, anchor)
        draft.put(DecisionKind.LABEL, anchor, class_id)
        if class_id is not None and any(answers := label_sets.held(draft, anchor)):
            draft.put(DecisionKind.ANSWER, anchor, answers.changed(class_id, None).stored())
        return bool(before != class_id)


def _label_summary(draft: Draft, labels: Mapping[int, str | None]) -> str:
    samples, names = subject(draft, list(labels)), set(labels.values())
    if not any(names):
        return f"Removed the label of {samples}"
    if len(names) == 1:
        return f"Labelled {samples} as {names.pop()}"
    removed = sum(name is None for name in labels.values())
    if removed:
        added = counted(len(labels) - removed, "sample")
        return f"Labelled {added} and removed {counted(removed, 'shot')}"
    return f"Labelled {samples}"


def skip(draft: Draft, rows: Sequence[int]) -> str:
    for anchor in draft.anchors(rows):
        draft.put(DecisionKind.SKIP, anchor, True)
    return f"Skipped {subject(draft, rows)}"


def unskip(draft: Draft) -> str:
    for anchor in draft.decisions[DecisionKind.SKIP]:
        draft.put(DecisionKind.SKIP, anchor, None)
    return "Brought back the skipped samples"


def set_aside(draft: Draft, rows: Sequence[int], junk: bool) -> str:
    for row, anchor in zip(rows, draft.anchors(rows), strict=True):
        if junk:
            opinions.record(draft, row, anchor, Opinion())
        draft.put(DecisionKind.JUNK, anchor, junk or None)
        if junk:
            for kind in LABEL_KINDS:
                draft.put(kind, anchor, None)
        _mark_checked(draft, anchor)
    samples = subject(draft, rows)
    return f"Set aside {samples} as junk" if junk else f"Returned {samples} to the pool"


def add_classes(
    draft: Draft, names: Sequence[str], descriptions: Mapping[str, str] | None = None
) -> str:
    """Add the classes that are new, even under a name that another class once had."""
    added = [draft.add_class(name).name for name in names if not draft.has_class(name)]
    for name, description in (descriptions or {}).items():
        describe_class(draft, name, description)
    if len(added) == 1:
        return f"Added the class {added[0]}"
    return f"Added {counted(len(added), 'class')}" if added else "Described classes"


def rename_class(draft: Draft, name: str, new_name: str) -> str:
    record = draft.existing_class(name)
    if new_name.strip() != record.name:
        draft.put_class(replace(record, name=new_name, aliases=(*record.aliases, record.name)))
    return f"Renamed {record.name} to {new_name.strip()}"


def describe_class(draft: Draft, name: str, description: str) -> str:
    record = draft.put_class(replace(draft.existing_class(name), description=description.strip()))
    return f"Described {record.name}"


def merge_classes(draft: Draft, name: str, into: str) -> str:
    merged, target = draft.existing_class(name), draft.existing_class(into)
    if merged.id == target.id:
        raise AnyshotError(f'"{merged.name}" cannot be merged into itself.')
    _move_shots(draft, merged.id, target.id)
    if draft.get(DecisionKind.ATTRIBUTE_ROW, target.id) is None:
        draft.put(
            DecisionKind.ATTRIBUTE_ROW, target.id, draft.get(DecisionKind.ATTRIBUTE_ROW, merged.id)
        )
    draft.drop_class(merged)
    draft.put_class(replace(target, aliases=(*target.aliases, *merged.aliases, merged.name)))
    opinions.review_conflicts(draft)
    return f"Merged {merged.name} into {target.name}"


def delete_class(draft: Draft, name: str) -> str:
    record = draft.existing_class(name)
    opinions.review_conflicts(draft, deleted=record.name)
    _move_shots(draft, record.id, None)
    draft.drop_class(record)
    return f"Deleted the class {record.name}"


def dismiss_changes(draft: Draft) -> str:
    for anchor in draft.decisions[DecisionKind.SOURCE_CHANGE]:
        _mark_checked(draft, anchor)
    return "Dismissed the changes in the source"


def _mark_checked(draft: Draft, anchor: str) -> None:
    """A new decision on a sample settles any note about its change in the source."""
    if (
        draft.decisions[DecisionKind.SOURCE_CHANGE].get(anchor)
        or (DecisionKind.SOURCE_CHANGE, anchor) in draft.outside_history
    ):
        draft.outside_history[DecisionKind.SOURCE_CHANGE, anchor] = None


def _move_shots(draft: Draft, old: int, new: int | None) -> None:
    label_sets.forget(draft, old, new)
    for anchor, class_id in draft.decisions[DecisionKind.LABEL].items():
        if class_id == old:
            draft.put(DecisionKind.LABEL, anchor, new)


def subject(draft: Draft, rows: Sequence[int]) -> str:
    if len(rows) != 1:
        return counted(len(rows), "sample")
    sample = draft.source.samples["id"][int(rows[0])]
    return f"sample {sample}" if sample.isdigit() else sample
