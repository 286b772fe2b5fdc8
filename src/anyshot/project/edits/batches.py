"""The edit that adds a batch of samples, with its classes and labels."""

from dataclasses import asdict, replace

from anyshot.errors import AnyshotError
from anyshot.messages import counted, listed, quoted
from anyshot.project.batches.arrival import Arrival
from anyshot.project.edits import given_labels
from anyshot.project.edits import labels as edits
from anyshot.project.edits.draft import Draft
from anyshot.project.edits.given_labels import LabelChanges
from anyshot.project.edits.opinions import means_junk
from anyshot.project.samples.dataset import RECOUNTED
from anyshot.project.storage.decisions import DecisionKind
from anyshot.sources.batches.joining import batches_of
from anyshot.sources.names import typo_notes
from anyshot.sources.samples import Source


def enter(draft: Draft, arrival: Arrival, notes: list[str]) -> str:
    """Make the new samples the project's, so that the rest of the edit can label them."""
    if not arrival.before.is_current(draft.decisions):
        raise AnyshotError(RECOUNTED)
    if (addition := arrival.addition) is None:
        return ""
    draft.append(DecisionKind.BATCH, asdict(addition))
    draft.move_to(arrival.after)
    source, start = arrival.after.source, len(arrival.before.source)
    if addition.prefixed:
        row = start + int(
            batches_of(source)[start:]["batch"].is_in(addition.prefixed).arg_max() or 0
        )
        notes.append(
            "The new ids begin with their batch's name, so that they differ from all others: "
            f"{quoted(source.samples['id'][row])}."
        )
    if draft.decisions[DecisionKind.FEATURES]:
        notes.append(
            "The feature files that were added to the project have no rows for the new samples, "
            "so those learners say nothing about them."
        )
    names = f"the batch{'es' * (len(addition.names) > 1)} {listed(addition.names, 3)}"
    return f"Added {counted(len(source) - start, 'sample')} as {names}"


def add(
    draft: Draft, arrival: Arrival, new: Source, notes: list[str], own_labels: bool
) -> tuple[str, LabelChanges]:
    """A sample that the project had already takes its label only if it has none.

    The labels are the batch's `own_labels`, or else from a table that the author gave with it.
    """
    added, known = enter(draft, arrival, notes), [c.name for c in draft.classes.values()]
    is_new = arrival.rows >= len(arrival.before.source)
    if added and (repeated := int((~is_new).sum())):
        notes.append(f"Left out {counted(repeated, 'sample')} that the project has already.")
    labels, differing, came_with = {}, 0, draft.source.samples["label"]
    for place in new.samples["label"].is_not_null().arg_true():
        row, name = int(arrival.rows[place]), new.samples["label"][place]
        if is_new[place]:
            labels[row] = name
        elif name != came_with[row] and not given_labels.holds(draft, row, name):
            is_open = draft.anchored.get(row) not in draft.decisions.decided
            labels |= {row: name} if is_open else {}
            differing += not is_open
    if differing:
        notes.append(
            f"Kept the project's own labels of {counted(differing, 'earlier sample')}, for which "
            "the batch has others. Import it as labels to replace them."
        )
    if added:
        # A list answers only the classes that exist, so those that are declared come first.
        unknown = (name for name in new.classes if draft.find_class(name) is None)
        edits.add_classes(draft, [name for name in unknown if not means_junk(draft, name)])
    declared = [c.name for c in draft.classes.values()][len(known) :]
    notes += typo_notes(declared, known) if known else []
    if own_labels:
        # As with the first source, they are nobody's.
        draft.row_authors |= dict.fromkeys(labels)
    summary, changes = given_labels.apply(draft, labels, notes)
    if added:
        summary = added + (f", with {counted(changes.added, 'label')}" if changes.added else "")
    return summary, replace(changes, new_classes=(*declared, *changes.new_classes))
