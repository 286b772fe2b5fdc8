"""Labels as users give them, and what is news in a table that comes back.

Three things are compared: what Anyshot wrote (each row's key tells), what came back, and what the
project holds now. A cell that a person changed is a label, once. One left as written is no news.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import counted
from anyshot.project.edits import answers, label_sets, opinions
from anyshot.project.edits import labels as edits
from anyshot.project.edits.draft import Draft
from anyshot.project.label_tables.matching import match, one_label_each, refuse_unknown
from anyshot.project.label_tables.reading import LabelRows
from anyshot.project.samples.dataset import Dataset, Samples
from anyshot.project.storage.authors import person_key
from anyshot.project.storage.decisions import DecisionKind, Decisions
from anyshot.project.storage.opinions import Opinion, author_names
from anyshot.sources.labels import CONTENT_LENGTH, Cell, class_keys, shows_label
from anyshot.sources.names import class_key, typo_notes
from anyshot.sources.samples import Source
from anyshot.sources.tables.label_sets import LabelSet, label_text

_UNCHANGED = pl.col("cell") == Cell.UNCHANGED.value


@dataclass(frozen=True)
class LabelChanges:
    """What an edit did to the shots."""

    added: int
    replaced: int
    """Earlier labels and junk marks that gave way to another."""
    removed: int
    new_classes: tuple[str, ...]
    notes: tuple[str, ...]
    """What was inferred or left out, and new classes that look like typos."""
    conflicts: int = 0
    """Labels that contradict another person's, and wait to be settled."""


def paired(
    dataset: Dataset, samples: Samples, labels: Any, multilabel: bool = False
) -> dict[int, str | None]:
    """One label for all the samples, or one each."""
    rows = dataset.whole_rows(samples).tolist()
    of_one = multilabel and isinstance(samples, str | int)
    if of_one or isinstance(labels, str | Mapping) or not isinstance(labels, Iterable):
        names = [label_text(labels, multilabel)] * len(rows)
    else:
        names = [label_text(label, multilabel) for label in labels]
    if len(names) != len(rows):
        raise AnyshotError(f"Got {len(names):,} labels for {len(rows):,} samples.")
    return dict(zip(rows, names, strict=True))


def by_row(
    rows: LabelRows, source: Source, notes: list[str], only_new: bool = False
) -> dict[int, str]:
    return dict(matched(rows, source, notes, only_new).select("row", "label").iter_rows())


def matched(rows: LabelRows, source: Source, notes: list[str], only_new: bool) -> pl.DataFrame:
    """What people say in a table, whatever the project holds: ground truth, or audit answers."""
    cells = [Cell.NEW.value] if only_new else [Cell.NEW.value, Cell.UNCHANGED.value]
    rows = replace(rows, frame=rows.frame.filter(pl.col("cell").is_in(cells)))
    matches = match(rows, source)
    refuse_unknown(rows, matches.unknown, source)
    notes += [*rows.notes, *matches.notes]
    return one_label_each(rows, matches.found, source)


def news(draft: Draft, rows: LabelRows, notes: list[str]) -> dict[int, str | None]:
    """The labels of a table that the project should take, which the draft records as imported.

    An unchanged label is news only for content that the project has never decided anything about,
    as when an export starts another project.
    """
    rows = _marked(rows, draft.decisions)
    matches = match(rows, draft.source)
    refuse_unknown(rows, matches.unknown.filter(~pl.col("old")), draft.source)
    notes += [*rows.notes, *matches.notes]
    found = matches.found.with_columns(
        content=draft.source.samples["fingerprint"]
        .gather(matches.found["row"])
        .str.head(CONTENT_LENGTH)
    )
    new = one_label_each(rows, found.filter(~pl.col("old")), draft.source)
    old = found.filter("old").join(new, "row", "anti", maintain_order="left")
    adopted = _UNCHANGED & ~pl.col("content").is_in(_decided(draft) if len(old) else [])

    labels: dict[int, str | None] = {}
    taken = pl.concat([new, old.filter(adopted)]).sort("line", maintain_order=True)
    draft.row_authors |= dict(taken.select("row", "author").drop_nulls().iter_rows())
    outdated = 0
    for row, label, cell, content, mark, key in taken.select(
        "row", "label", "cell", "content", "mark", "key"
    ).iter_rows():
        if holds(draft, row, label):
            # A label that is given again still counts as checked.
            labels |= {row: label} if label else {}
            continue
        if key and row in draft.anchored and _gives_way(draft, row, label, key):
            outdated += 1
        else:
            labels[row] = label
        if cell == Cell.UNCHANGED:
            draft.outside_history[DecisionKind.ADOPTED, content] = True
        if mark or cell == Cell.UNCHANGED:
            earlier = draft.get(DecisionKind.IMPORTED, content) or []
            draft.put(DecisionKind.IMPORTED, content, [*earlier, mark or ""])

    tested = [row for row, key in draft.anchored.items() if draft.get(DecisionKind.TEST, key)]
    stale = old.filter(~adopted, ~pl.col("row").is_in(tested)).select("row", "label").iter_rows()
    if kept := sum(not holds(draft, row, label) for row, label in stale):
        notes.append(
            f"Kept the project's later decisions on {counted(kept, 'sample')}, whose cells are "
            "as they were written or last imported."
        )
    if outdated:
        notes.append(
            f"Kept a colleague's label on {counted(outdated, 'sample')}, since the table was "
            "written without it. A label that contradicts it is listed as a conflict."
        )
    if lost := len(matches.unknown):
        notes.append(f"Left out {counted(lost, 'earlier label')} that no single sample matches.")
    return labels


def _gives_way(draft: Draft, row: int, label: str | None, key: str) -> bool:
    """Whether a row would overrule a colleague's label that it did not show.

    If so, its own label is kept as a conflict.
    """
    anchor, by = draft.anchored[row], draft.author_for(row)
    held = opinions.held(draft, anchor)
    if by is None or held is None or not {*author_names(draft.authors_of(anchor))} - {by}:
        return False
    # Junk is written as a blank.
    if shows_label(key, "" if held == Opinion() else str(LabelSet(tuple(held.yes)))):
        return False
    if label is None:
        return True
    earlier, said = opinions.so_far(draft, anchor), opinions.of_label(draft, label)
    theirs = (opinion.within(held) for person, opinion in earlier.items() if person != by)
    if not any(said.disputed(opinion) for opinion in theirs if opinion is not None):
        return False
    opinions.weigh(draft, anchor, earlier, by, said)
    return True


def unimported(draft: Draft, rows: LabelRows) -> int:
    """How many of a table's answers the project has neither as labels nor in an audit."""
    rows = _marked(rows, draft.decisions)
    rows = replace(rows, frame=rows.frame.filter(~pl.col("old"), pl.col("label").is_not_null()))
    matches = match(rows, draft.source)

    def has(row: int, label: str) -> bool:
        anchor = draft.anchored.get(row, "")
        question = draft.get(DecisionKind.QUESTION, anchor) or draft.get(DecisionKind.TEST, anchor)
        answer = (question or {}).get("answer", "")
        return holds(draft, row, label) or class_key(answer) == class_key(label)

    missing = sum(not has(*row) for row in matches.found.select("row", "label").iter_rows())
    return missing + len(matches.unknown)


def apply(
    draft: Draft, labels: Mapping[int, str | None], notes: Iterable[str] = ()
) -> tuple[str, LabelChanges]:
    """Give rows their labels, "none of these" making junk. Returns a summary, and what changed."""
    known = [record.name for record in draft.classes.values()]
    if draft.decisions[DecisionKind.TEST]:
        anchors = draft.anchored
        labels = {r: name for r, name in labels.items() if not draft.withholds(anchors.get(r, ""))}
    if draft.untaught:
        tested = counted(len(draft.untaught), "sample")
        notes = [*notes, f"Left out {tested} of the test set, which never teaches."]
    changed = {row: name for row, name in labels.items() if not holds(draft, row, name)}
    removed = sum(name is None for name in changed.values())
    replaced = sum(name is not None and _is_decided(draft, row) for row, name in changed.items())
    of_no_class = {name for name in {*labels.values()} if name and opinions.means_junk(draft, name)}
    junk = [row for row, name in labels.items() if name in of_no_class]
    shots = {row: name for row, name in labels.items() if name not in of_no_class}
    by_class: dict[str, dict[int, bool]] = {}
    for row, name in labels.items():
        if said := _one_answer(draft, name):
            by_class.setdefault(said[0], {})[row] = said[1]
            del shots[row]
    summaries = [edits.label(draft, shots)] if shots or not labels else []
    summaries += [answers.answer(draft, name, given) for name, given in by_class.items()]
    summaries += [edits.set_aside(draft, junk, True)] if junk else []
    new = [record.name for record in draft.classes.values()][len(known) :]
    # In a first table, no spelling is established that another could be a slip for.
    typos = typo_notes(new, known) if known else []
    added = len(changed) - replaced - removed
    return ". ".join(summaries), LabelChanges(
        added, replaced, removed, tuple(new), (*notes, *typos), len(draft.contradicted)
    )


def _one_answer(draft: Draft, label: str | None) -> tuple[str, bool] | None:
    """The class and the yes or no, if a label answers one of the project's classes and no more."""
    if label is None or not label.startswith("{"):
        return None
    said = LabelSet.parse(label)
    if said.no is None or len(said.names) != 1 or not draft.find_class(said.names[0]):
        return None
    return said.names[0], bool(said.yes)


def _marked(rows: LabelRows, decisions: Decisions) -> LabelRows:
    """The rows with the `mark` that an import leaves, and whether each is `old` news."""
    marks = [mark for marks in decisions[DecisionKind.IMPORTED].values() for mark in marks]
    parts = "key", pl.col("id").fill_null(""), class_keys(rows.frame["label"]).fill_null("")
    # Two people may each fill in a copy of one table.
    people = {name: f" {person_key(name)}" for name in rows.frame["author"].drop_nulls().unique()}
    person = pl.col("author").replace_strict(people, default="", return_dtype=pl.String)
    frame = rows.frame.with_columns(mark=pl.concat_str(parts, separator=" ") + person)
    imported = pl.col("mark").is_in(marks).fill_null(False)
    return replace(rows, frame=frame.with_columns(old=_UNCHANGED | imported))


def _decided(draft: Draft) -> list[str]:
    """The content that the project has decided on, apart from an adoption that was undone."""
    decisions, anchors = draft.decisions, draft.decisions[DecisionKind.ANCHOR]
    undone = decisions[DecisionKind.ADOPTED].keys() - decisions[DecisionKind.IMPORTED].keys()
    held = decisions.decided
    contents = ((key, anchor[1][:CONTENT_LENGTH]) for key, anchor in anchors.items())
    return [content for key, content in contents if key in held or content not in undone]


def _is_decided(draft: Draft, row: int) -> bool:
    anchor = draft.anchored.get(row, "")
    kind = DecisionKind.ANSWER if draft.multilabel else DecisionKind.LABEL
    return any(draft.get(each, anchor) is not None for each in (kind, DecisionKind.JUNK))


def holds(draft: Draft, row: int, name: str | None) -> bool:
    """Whether a row of the source already has this label, or for None, has no label."""
    anchor = draft.anchored.get(row, "")
    if draft.multilabel:
        return label_sets.holds(draft, anchor, name)
    held = draft.get(DecisionKind.LABEL, anchor)
    if name is None:
        return held is None
    if record := draft.find_class(name):
        return held == record.id
    if said := _one_answer(draft, name):
        class_id = draft.existing_class(said[0]).id
        stored = label_sets.held(draft, anchor).of(class_id)
        return said[1] == (stored if held is None else held == class_id)
    return bool(draft.get(DecisionKind.JUNK, anchor)) and opinions.means_junk(draft, name)
