"""The edits of the attribute table and its weights. Each changes a draft and says what it did."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import counted, listed, option, quoted, unknown
from anyshot.project.edits.draft import MAX_NAME, Draft
from anyshot.project.edits.labels import delete_class
from anyshot.project.fitting.attribute_table import NAMES_KEY, NOTES_KEY
from anyshot.project.storage.decisions import ClassRecord, DecisionKind
from anyshot.sources import class_name, match_classes, spoken_name
from anyshot.sources.classes.attribute_values import known_values, to_numbers
from anyshot.sources.limits import MAX_ATTRIBUTES, check_count
from anyshot.sources.samples import AttributeTable
from anyshot.sources.tables.cells import as_text

MAX_VALUES = 5_000_000
MAX_WEIGHT = 2.0
MAX_ANSWERS = 2_000
_KINDS_BY_ATTRIBUTE = (DecisionKind.ATTRIBUTE_WEIGHT, DecisionKind.ATTRIBUTE_DESCRIPTION)

Values = Mapping[str, float | str | None]
"""By attribute; None is unknown. Text is read as a cell of a file is, and True as "yes"."""


def replace_table(draft: Draft, table: AttributeTable, wanted: Collection[str] | None) -> str:
    """Make this the project's table, and keep with it the notes on how it was read.

    A row without shots becomes an unseen class, unless there are `wanted` names and it is not one.
    """
    rows = dict(zip(table.classes, table.values, strict=True))
    if wanted is not None:
        named, taught = match_classes(rows, wanted), _classes_with_shots(draft)
        rows = {
            name: row
            for name, row in rows.items()
            if name in named or ((record := draft.find_class(name)) and record.id in taught)
        }
    if not rows:
        raise AnyshotError(
            f"No row of the attribute table names a class. It has {listed(table.classes, 3)}."
        )
    check_count(len(rows) * len(table.names), MAX_VALUES, "values", "The attribute table")
    notes = list(table.notes)
    if left_out := len(table.classes) - len(rows):
        notes.append(f"Left out {counted(left_out, 'row')} of attributes for other classes.")
    for class_id in draft.classes:
        draft.put(DecisionKind.ATTRIBUTE_ROW, class_id, None)
    for name, row in rows.items():
        record = draft.find_class(name) or _add_unseen_class(draft, name)
        _put_row(draft, record, [None if math.isnan(value) else value for value in row.tolist()])
    _put_names(draft, table.names)
    draft.put(DecisionKind.ATTRIBUTES, NOTES_KEY, notes or None)
    return f"Loaded {counted(len(table.names), 'attribute')} for {counted(len(rows), 'class')}"


def choose_rows(draft: Draft, table: AttributeTable, wanted: Collection[str]) -> list[str]:
    """Make the `wanted` rows of a table that was loaded before the unseen classes; give notes."""
    named, taught = match_classes(table.classes, wanted), _classes_with_shots(draft)
    attributes, dropped = set(names_of(draft)), 0
    # By id, since a class that was renamed or merged into goes by several names.
    listed_ids = {record.id for name in (*named, *wanted) if (record := draft.find_class(name))}
    for name, row in zip(table.classes, table.values.tolist(), strict=True):
        record = draft.find_class(name)
        if record is None or record.id in taught:
            continue
        has_row = draft.get(DecisionKind.ATTRIBUTE_ROW, record.id) is not None
        if has_row and record.id not in listed_ids:
            delete_class(draft, name)
            dropped += 1
        elif record.id in listed_ids and not has_row:
            cells = {a: v for a, v in zip(table.names, row, strict=True) if a in attributes}
            set_values(draft, {name: cells})
    return (
        [f"Left out {counted(dropped, 'unseen class')} not in {option('classes')}."]
        if dropped
        else []
    )


def set_weights(draft: Draft, weights: Mapping[str, float]) -> str:
    for name, weight in weights.items():
        if not 0 <= weight <= MAX_WEIGHT:
            raise AnyshotError(
                f"A weight runs from 0 to {MAX_WEIGHT:g}, but that of {quoted(name)} is {weight}."
            )
        draft.put(DecisionKind.ATTRIBUTE_WEIGHT, name, None if weight == 1 else float(weight))
    _places(draft, weights)
    if len(weights) == 1:
        return "Set the weight of {} to {:g}".format(*next(iter(weights.items())))
    same = set(weights.values())
    to = f" to {same.pop():g}" if len(same) == 1 else ""
    return f"Set {counted(len(weights), 'weight')}{to}"


def reset_weights(draft: Draft) -> str:
    for name in draft.decisions[DecisionKind.ATTRIBUTE_WEIGHT]:
        draft.put(DecisionKind.ATTRIBUTE_WEIGHT, name, None)
    return "Reset the attribute weights"


def reword(draft: Draft, attribute: str, description: str) -> str:
    """Have the attribute read by this description or, if it is blank, by its name."""
    _places(draft, [attribute])
    text = class_name(description)
    if len(text) > MAX_NAME:
        raise AnyshotError(f"An attribute's description takes at most {MAX_NAME} characters.")
    draft.put(DecisionKind.ATTRIBUTE_DESCRIPTION, attribute, text or None)
    if text:
        return f"Reworded {attribute} as {quoted(text)}"
    return f"Removed the description of {attribute}"


def answer(draft: Draft, attribute: str, rows: Sequence[int], has: bool | None) -> str:
    """Say whether these rows have the attribute; None takes an answer back."""
    _places(draft, [attribute])
    if has not in (True, False, None):
        raise AnyshotError(f"An answer is True, False or None, not {has!r}.")
    for anchor in draft.anchors(rows):
        given = _answers(draft, anchor)
        given.pop(attribute, None)
        _put_answers(draft, anchor, given if has is None else given | {attribute: bool(has)})
    anchors = {*draft.decisions[DecisionKind.ATTRIBUTE_ANSWER], *draft.anchors(rows)}
    count = sum(attribute in _answers(draft, anchor) for anchor in anchors)
    if count > MAX_ANSWERS:
        raise AnyshotError(
            f"An attribute takes at most {MAX_ANSWERS:,} answers, and {quoted(attribute)} "
            f"would have {count:,}. Give it fewer, or label those samples instead."
        )
    verb = {True: "Answered yes", False: "Answered no", None: "Took back the answer"}[has]
    return f"{verb} to {attribute} on {counted(len(set(rows)), 'sample')}"


def set_values(draft: Draft, values: Mapping[str, Values]) -> str:
    """Change some cells, given by class and then by attribute."""
    for name, cells in _as_numbers(draft, values).items():
        record = draft.existing_class(name)
        row = _row(draft, record)
        for place, value in zip(_places(draft, cells), cells.values(), strict=True):
            if value is not None and math.isinf(value):
                raise AnyshotError("An attribute's value is a finite number, or unknown.")
            row[place] = None if value is None or math.isnan(value) else float(value)
        _put_row(draft, record, row)
    changed = [(name, attribute) for name, cells in values.items() for attribute in cells]
    if len(changed) == 1:
        return "Changed {1} of {0}".format(*changed[0])
    whose = next(iter(values)) if len(values) == 1 else counted(len(values), "class")
    return f"Changed {counted(len(changed), 'attribute value')} of {whose}"


def describe(draft: Draft, name: str, values: Values, like: str | None) -> str:
    """Give a class, new or not, the row of the class that it is `like`, but for `values`."""
    row = None if like is None else _row(draft, draft.existing_class(like))
    name = class_name(name)
    same = match_classes([name], [record.name for record in draft.classes.values()]).get(name)
    if same not in (None, name):
        raise AnyshotError(
            f"There is already a class {quoted(str(same))}. Choose another name, "
            "or spell that one exactly to change its attributes."
        )
    new = same is None
    record = draft.add_class(name) if new else draft.existing_class(name)
    if row is not None:
        _put_row(draft, record, row)
    set_values(draft, {record.name: values})
    if draft.get(DecisionKind.ATTRIBUTE_ROW, record.id) is None:
        raise AnyshotError(f"Give {quoted(record.name)} a value for at least one attribute.")
    return f"{'Added the class' if new else 'Described'} {record.name} by its attributes"


def add_attributes(draft: Draft, new: Sequence[str]) -> str:
    names = names_of(draft)
    added = [_checked_name(name, names) for name in dict.fromkeys(map(class_name, new))]
    check_count(len(names) + len(added), MAX_ATTRIBUTES, "attributes", "The attribute table")
    _put_names(draft, [*names, *added])
    if len(added) == 1:
        return f"Added the attribute {added[0]}"
    return f"Added {counted(len(added), 'attribute')}"


def rename_attribute(draft: Draft, name: str, new_name: str) -> str:
    names, (place,) = names_of(draft), _places(draft, [name])
    if class_name(new_name) != name:
        names[place] = _checked_name(class_name(new_name), names)
        for kind in _KINDS_BY_ATTRIBUTE:
            draft.put(kind, names[place], draft.get(kind, name))
        for anchor in draft.decisions[DecisionKind.ATTRIBUTE_ANSWER]:
            if name in (given := _answers(draft, anchor)):
                _put_answers(draft, anchor, given | {names[place]: given[name]})
        _put_names(draft, names)
    return f"Renamed the attribute {name} to {names[place]}"


def delete_attribute(draft: Draft, name: str) -> str:
    names, (place,) = names_of(draft), _places(draft, [name])
    for record in draft.classes.values():
        row = _row(draft, record)
        _put_row(draft, record, row[:place] + row[place + 1 :])
    _put_names(draft, names[:place] + names[place + 1 :])
    return f"Deleted the attribute {name}"


def _as_numbers(draft: Draft, values: Mapping[str, Values]) -> dict[str, dict[str, Any]]:
    """The values with their text read, an attribute at a time, on that attribute's scale."""
    read: dict[str, dict[str, Any]] = {name: dict(cells) for name, cells in values.items()}
    typed: dict[str, dict[str, str]] = defaultdict(dict)
    for name, cells in values.items():
        for attribute, value in cells.items():
            if isinstance(value, str | bool):
                typed[attribute][name] = str(value)
    rows = [_row(draft, record) for record in draft.classes.values()] if typed else []
    for place, texts in zip(_places(draft, typed), typed.values(), strict=True):
        attribute, classes = names_of(draft)[place], list(texts)
        known = known_values(as_text(pl.Series(attribute, list(texts.values()))).to_frame())
        largest = max((row[place] or 0 for row in rows), default=0)
        for name, (number,) in zip(
            classes, to_numbers(known, classes.__getitem__, largest), strict=True
        ):
            read[name][attribute] = number
    return read


def _add_unseen_class(draft: Draft, name: str) -> ClassRecord:
    """Labels that come later may well say "killer whale" for the table's "killer+whale"."""
    record = draft.add_class(name)
    spoken = spoken_name(name)
    if draft.find_class(spoken) is None:
        record = draft.put_class(replace(record, aliases=(spoken,)))
    return record


def _classes_with_shots(draft: Draft) -> set[int]:
    changed = {
        key: value for (kind, key), value in draft.changes.items() if kind == DecisionKind.LABEL
    }
    return set({**draft.decisions[DecisionKind.LABEL], **changed}.values())


def names_of(draft: Draft) -> list[str]:
    return list(draft.get(DecisionKind.ATTRIBUTES, NAMES_KEY) or ())


def _put_names(draft: Draft, names: Sequence[str]) -> None:
    """Set the attributes' names. Whatever else was said of those that are gone goes too."""
    if draft.multilabel:
        raise AnyshotError(
            "Attributes tell apart classes that exclude one another, so a multi-label project "
            "takes none. Teach a class by its name, a description or shots."
        )
    notes = draft.get(DecisionKind.ATTRIBUTES, NOTES_KEY) or ()
    # The words of a column "colour" are the attributes "colour::red" and so on.
    before, after = ({name.split("::")[0] for name in each} for each in (names_of(draft), names))
    kept = [note for note in notes if not any(quoted(name) in note for name in before - after)]
    draft.put(DecisionKind.ATTRIBUTES, NOTES_KEY, kept if kept and names else None)
    draft.put(DecisionKind.ATTRIBUTES, NAMES_KEY, list(names) or None)
    left = set(names)
    for kind in _KINDS_BY_ATTRIBUTE:
        for gone in draft.decisions[kind].keys() - left:
            draft.put(kind, gone, None)
    for anchor in draft.decisions[DecisionKind.ATTRIBUTE_ANSWER]:
        given = _answers(draft, anchor)
        _put_answers(draft, anchor, {name: given[name] for name in given.keys() & left})


def _answers(draft: Draft, anchor: str) -> dict[str, bool]:
    return dict(draft.get(DecisionKind.ATTRIBUTE_ANSWER, anchor) or {})


def _put_answers(draft: Draft, anchor: str, answers: Mapping[str, bool]) -> None:
    draft.put(DecisionKind.ATTRIBUTE_ANSWER, anchor, dict(sorted(answers.items())) or None)


def _checked_name(name: str, taken: Collection[str]) -> str:
    if not 0 < len(name) <= MAX_NAME:
        raise AnyshotError(f"An attribute's name takes 1 to {MAX_NAME} characters.")
    if name in taken:
        raise AnyshotError(f"There is already an attribute {quoted(name)}.")
    return name


def _places(draft: Draft, attributes: Iterable[str]) -> list[int]:
    places = {name: place for place, name in enumerate(names_of(draft))}
    try:
        return [places[name] for name in attributes]
    except KeyError as error:
        raise unknown("attribute", "name", str(error.args[0]), places) from None


def _row(draft: Draft, record: ClassRecord) -> list[float | None]:
    row = draft.get(DecisionKind.ATTRIBUTE_ROW, record.id) or []
    return [*row, *[None] * (len(names_of(draft)) - len(row))]


def _put_row(draft: Draft, record: ClassRecord, row: Sequence[float | None]) -> None:
    """Unknown values at the end are left off, so that a new attribute changes no row."""
    length = max((place + 1 for place, value in enumerate(row) if value is not None), default=0)
    draft.put(DecisionKind.ATTRIBUTE_ROW, record.id, list(row[:length]) or None)
