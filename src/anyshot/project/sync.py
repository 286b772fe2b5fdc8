"""Bringing a project's decisions up to date with a source that has changed."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from anyshot.errors import AnyshotError
from anyshot.messages import counted, listed, option
from anyshot.numerics.arrays import BoolArray, IntArray
from anyshot.project.edits import given_labels
from anyshot.project.edits.draft import Draft
from anyshot.project.samples import following, truth
from anyshot.project.samples.following import Followed, Follower, MatchBy
from anyshot.project.storage.anchors import ABSENT, ADDED, MISSING, Reading, anchor_table, found
from anyshot.project.storage.decisions import DecisionKind, Decisions, SourceChange
from anyshot.project.storage.origin import Origin
from anyshot.project.storage.store import Transaction
from anyshot.sources import class_key
from anyshot.sources.samples import Source

_FEWEST_TO_STOP = 2
"""The loss of a single label is told in a note, even if it was the only one."""


def catch_up(
    transaction: Transaction, reading: Reading, folder: Path, match_by: MatchBy | None = None
) -> list[str]:
    """Move anchors and ground truth to their samples, and take up the source's changed labels.

    If most labels would be lost or in doubt, this refuses until it is told what to `match_by`.
    What needs a person's attention is stored, and the notes that it returns tell the rest.
    """
    source, decisions = reading.own, Decisions().refreshed(transaction)
    follower, before = Follower(transaction, reading, match_by), _own_anchors(decisions)
    followed = follower.follow(anchor_table(before))
    held = decisions.decided
    decided = np.array([key in held for key in before], dtype=bool)
    if match_by is None:
        _stop_if_most_are_lost(decisions, followed, decided, folder)

    def follow(wanted: pl.DataFrame) -> IntArray:
        rows = reading.added_rows(wanted)
        rows[rows == MISSING] = follower.follow(wanted.filter(rows == MISSING)).rows
        return rows

    truth.move(transaction, reading.source, follow)

    present = found(before, followed.rows)
    draft = Draft(decisions, source, present)
    draft.renew_anchors(present)
    carried = 0
    now = source.samples["fingerprint"].gather(np.maximum(followed.rows, 0))
    for (key, anchor), doubtful, content in zip(
        before.items(), followed.doubtful, now, strict=True
    ):
        if key not in present and ABSENT not in anchor[3:]:
            draft.outside_history[DecisionKind.ANCHOR, key] = [*anchor, ABSENT]
            _flag(draft, key, SourceChange.MISSING if key in held else None)
        elif doubtful and key in held and match_by is None:
            _flag(draft, key, SourceChange.CONTENT)
        elif key in present and ABSENT in anchor[3:]:
            _flag(draft, key, None)
        elif key in present and key in held and not doubtful:
            carried += content != anchor[1]
    notes = []
    if carried:
        notes.append(f"Carried {counted(carried, 'label')} over to the same samples in a new form.")

    changed = _changed_labels(draft, present) if Origin.of(decisions).labels_from_source else {}
    _, changes = given_labels.apply(draft, changed)
    counts = {"added": changes.added, "replaced": changes.replaced, "removed": changes.removed}
    summary = "Took labels from the source: " + ", ".join(
        f"{n:,} {verb}" for verb, n in counts.items() if n
    )
    if source.tables:
        origin = Origin.of(decisions)
        origin = origin.with_columns(replace(origin.columns, tables=source.tables))
        draft.outside_history |= origin.changes("reading")
    if draft.save(transaction, summary):
        notes += [f"{summary}.", *changes.notes]
    remember(transaction, reading)
    return notes


def remember(transaction: Transaction, reading: Reading) -> None:
    """Store what the next `catch_up` compares the source with."""
    following.remember(transaction, reading)
    transaction.note({(DecisionKind.ORIGIN, "contents"): reading.own_contents})


def labels_of(source: Source) -> dict[int, str]:
    """The source's own labels, by row."""
    return dict(source.samples.with_row_index().select("index", "label").drop_nulls().iter_rows())


def _own_anchors(decisions: Decisions) -> dict[str, list[str | None]]:
    """Those of the project's own source. A batch never changes."""
    anchors = decisions[DecisionKind.ANCHOR].items()
    return {key: anchor for key, anchor in anchors if ADDED not in anchor[3:]}


def _flag(draft: Draft, anchor: str, change: SourceChange | None) -> None:
    if change or anchor in draft.decisions[DecisionKind.SOURCE_CHANGE]:
        draft.outside_history[DecisionKind.SOURCE_CHANGE, anchor] = change


def _changed_labels(draft: Draft, present: Mapping[str, int]) -> dict[int, str | None]:
    """The source's labels that differ from the last reading, and None for those blanked since.

    A blank takes back only the label that the source gave, and not a person's correction of it.
    """
    anchors, given = draft.decisions[DecisionKind.ANCHOR], labels_of(draft.source)
    earlier = {row: anchors[key][2] for key, row in present.items() if anchors[key][2] is not None}
    changed: dict[int, str | None] = {
        row: name
        for row, name in given.items()
        if earlier.get(row) != name and class_key(earlier.get(row, "")) != class_key(name)
    }
    blanked = [
        row
        for row, name in earlier.items()
        if row not in given and given_labels.holds(draft, row, name)
    ]
    if not given and len(blanked) >= _FEWEST_TO_STOP:
        # The label column or the class folders are gone, which says nothing about any one label.
        for row in blanked:
            _flag(draft, draft.anchored[row], SourceChange.UNLABELLED)
        return changed
    return changed | dict.fromkeys(blanked)


def _stop_if_most_are_lost(
    decisions: Decisions, followed: Followed, decided: BoolArray, folder: Path
) -> None:
    decided = decided & followed.was_there
    lost = decided & (followed.doubtful | (followed.rows == MISSING))
    if lost.sum() < _FEWEST_TO_STOP or 2 * lost.sum() <= decided.sum():
        return
    origin, anchors = Origin.of(decisions), _own_anchors(decisions).values()
    ids = [str(anchor[0]) for anchor, is_lost in zip(anchors, lost, strict=True) if is_lost]
    place = origin.find(folder)
    wrong_file = "If it is the wrong file, put the right one back"
    if place != Path(origin.path) and Path(origin.path).exists():
        wrong_file = f"The project was made from {origin.path}. To go on with that, open it"
        wrong_file += f" with this project as {option('project')}"
    raise AnyshotError(
        f"{place} has changed: of {counted(int(decided.sum()), 'labelled sample')}, {len(ids):,} "
        f"are gone or have other content ({listed(ids, 3)}). The project is left as it was.\n"
        f"{wrong_file}. If these are the same samples, edited, open the project with "
        f"{option('match_by', 'id')}. If they are other samples, open it with "
        f"{option('match_by', 'content')}: the labels then wait for their own samples to return."
    )
