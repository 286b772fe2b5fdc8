"""What the user should know about a project's samples and labels."""

from collections import defaultdict

import polars as pl

from anyshot.encoders.question import is_worth_asking_again
from anyshot.messages import counted, listed
from anyshot.project.fitting.attributes import why_unfitted
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.storage.decisions import DecisionKind, Decisions, SourceChange
from anyshot.sources.skipped import MOST_LISTED, skipped_notes
from anyshot.views.attributes.notes import table_notes

_CHANGE_NOTES = {
    SourceChange.CONTENT: "The content of {count} has changed ({ids}). "
    "A label stays with its id: check that it is still right.",
    SourceChange.MISSING: "The source lacks {count} ({ids}). "
    "A label is kept, and counts again when its sample returns.",
    SourceChange.UNLABELLED: "The source has no labels any more. Anyshot keeps {count} ({ids}).",
}


def sample_notes(snapshot: Snapshot) -> list[str]:
    dataset, decisions = snapshot.dataset, snapshot.decisions
    notes = [*dataset.whole.notes, *skipped_notes(dataset.skipped)]
    notes += [
        f"Exact duplicates have different labels: {listed(ids)}."
        for ids in conflicts(snapshot)[:MOST_LISTED]
    ]
    notes += source_changes(decisions)
    for spec in dict.fromkeys(learner.encoder for learner in dataset.learners):
        if (
            spec
            and spec.reads
            and is_worth_asking_again(spec.options or (), decisions.descriptions)
        ):
            notes.append(
                f"The classes have changed since {spec.short_name} read the texts. Add the encoder "
                f"{spec.name} again to have it read them with the current ones."
            )
    table = snapshot.attribute_table
    if table.names and (reason := why_unfitted(snapshot.attribute_supervision)):
        notes.append(f"The attributes teach nothing yet. {reason}")
    return notes + table_notes(snapshot)


def source_changes(decisions: Decisions) -> list[str]:
    """What has happened in the source to labelled samples, until a person deals with it."""
    ids = defaultdict(list)
    for anchor, change in decisions[DecisionKind.SOURCE_CHANGE].items():
        if anchor in decisions.decided:
            ids[change].append(decisions[DecisionKind.ANCHOR][anchor][0])
    return [
        note.format(
            count=counted(len(ids[change]), "labelled sample"), ids=listed(sorted(ids[change]), 3)
        )
        for change, note in _CHANGE_NOTES.items()
        if change in ids
    ]


def conflicts(snapshot: Snapshot) -> list[list[str]]:
    """The ids of each group of identical shots whose labels differ."""
    shots = snapshot.supervision.shots
    table = snapshot.dataset.source.samples[shots].with_columns(
        label=snapshot.supervision.labels[shots]
    )
    groups = table.group_by("fingerprint", maintain_order=True).agg(
        "id", pl.col("label").n_unique()
    )
    return groups.filter(pl.col("label") > 1)["id"].to_list()
