"""What the user should know about the attribute table as it stands."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress

import numpy as np

from anyshot.cache.keys import digest
from anyshot.messages import closest, listed
from anyshot.project.fitting.attribute_table import NOTES_KEY, StoredAttributes
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.storage.decisions import DecisionKind

MOST_ALIKE = 10


def table_notes(snapshot: Snapshot) -> list[str]:
    """What in the table teaches nothing, and then how its file was read."""
    table, classes = snapshot.attribute_table, snapshot.decisions.class_names
    unseen = list(compress(classes, table.described & (snapshot.shots_by_class == 0)))
    key = "attribute notes", digest(table.names, classes, unseen, table.values)
    found = snapshot.dataset.recent(key, lambda: list(_faults(table, classes, unseen)))
    return [*found, *snapshot.decisions[DecisionKind.ATTRIBUTES].get(NOTES_KEY, ())]


def _faults(table: StoredAttributes, classes: list[str], unseen: list[str]) -> Iterator[str]:
    described, values = table.described, table.values
    if not described.any():
        return
    if blank := list(compress(classes, ~described)):
        # A misspelt row has become an unseen class.
        hint = closest(blank[0], unseen) if len(blank) == 1 else ""
        yield f"The table has no values for {listed(blank)}, which attributes cannot predict.{hint}"
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if empty := list(compress(table.names, np.isnan(low))):
        yield f"No class has a value for {listed(empty)}."
    if constant := list(compress(table.names, low == high)):
        yield f"The classes do not differ in {listed(constant)}, so nothing is learned there."
    by_row = defaultdict(list)
    for number in np.flatnonzero(described):
        by_row[(np.nan_to_num(values[number], nan=np.inf) + 0.0).tobytes()].append(classes[number])
    for alike in [group for group in by_row.values() if len(group) > 1][:MOST_ALIKE]:
        yield f"{listed(alike)} have the same attributes, so attributes cannot tell them apart."
