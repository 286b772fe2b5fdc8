"""Bringing a project's decisions up to date with a source that has changed."""

from collections.abc import Mapping

import polars as pl

from anyshot.messages import counted, listed
from anyshot.numerics.arrays import IntArray
from anyshot.project.edits import labels as edits
from anyshot.project.edits.draft import Draft
from anyshot.project.samples import truth
from anyshot.project.storage.anchors import Reading, anchor_table, follow_changed, found, locate
from anyshot.project.storage.decisions import DecisionKind, Decisions
from anyshot.project.storage.origin import Origin
from anyshot.project.storage.store import Transaction, as_blob
from anyshot.sources.samples import Source

_FINGERPRINTS = "fingerprints"


def catch_up(transaction: Transaction, reading: Reading) -> list[str]:
    """Move anchors and ground truth to their samples, take up new labels, and give notes."""
    source, decisions = reading.source, Decisions().refreshed(transaction)
    earlier = transaction.blob(_FINGERPRINTS)

    def follow(wanted: pl.DataFrame) -> IntArray:
        rows = locate(wanted, source.samples)
        if earlier and not source.numbered:
            follow_changed(rows, wanted, source.samples, pl.read_parquet(earlier).to_series())
        return rows

    truth.move(transaction, source, follow)
    before = decisions[DecisionKind.ANCHOR]
    present = found(before, follow(anchor_table(before)))
    draft = Draft(decisions, source, present)
    draft.renew_anchors(present)
    gained = {}
    if Origin.of(decisions).labels_from_source:
        taken = {row: before[key][2] for key, row in present.items()}
        gained = {row: name for row, name in labels_of(source).items() if taken.get(row) != name}
    edits.label(draft, gained)
    draft.save(transaction, f"Took {counted(len(gained), 'new label')} from the source")
    remember(transaction, reading)
    return _change_notes(decisions, source, present)


def remember(transaction: Transaction, reading: Reading) -> None:
    """Store what the next `catch_up` compares the source with."""
    fingerprints = reading.source.samples.select("fingerprint")
    transaction.put_blob(_FINGERPRINTS, as_blob(fingerprints))
    transaction.note({(DecisionKind.ORIGIN, "contents"): reading.contents})


def labels_of(source: Source) -> dict[int, str]:
    """The source's own labels, by row."""
    return dict(source.samples.with_row_index().select("index", "label").drop_nulls().iter_rows())


def _change_notes(decisions: Decisions, source: Source, present: Mapping[str, int]) -> list[str]:
    shots = [
        (decisions[DecisionKind.ANCHOR][key], present.get(key))
        for key in decisions[DecisionKind.LABEL]
    ]
    now = source.samples["fingerprint"]
    changed = [old[0] for old, row in shots if row is not None and old[1] != now[row]]
    if not changed:
        return []
    # A camera card that was filled anew looks just like photos that were edited.
    return [
        f"The content of {counted(len(changed), 'labelled sample')} has changed "
        f"({listed(changed, 3)}). A label stays with its id: check that it is still right."
    ]
