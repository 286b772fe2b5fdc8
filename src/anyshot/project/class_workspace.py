"""A multi-label workspace, seen as the two-class problem of one of its classes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from anyshot.errors import AnyshotError
from anyshot.numerics.arrays import IntArray
from anyshot.project.edits.draft import Draft
from anyshot.project.fitting.multilabel import ClassSnapshot, MultiLabelSnapshot
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.growth import fully_encoded
from anyshot.project.outcome import Outcome
from anyshot.project.workspace import Workspace


class ClassWorkspace:
    """Its snapshots have two classes. All else is the workspace's own, an edit's effect too."""

    def __init__(self, whole: Workspace, class_id: int) -> None:
        self._whole, self._class_id = whole, class_id

    def __getattr__(self, name: str) -> Any:
        return getattr(self._whole, name)

    def snapshot(self, wait: bool = False) -> ClassSnapshot:
        return self._of_class(self._whole.snapshot(wait))

    def shown(self) -> ClassSnapshot:
        whole = self._whole.shown()
        snapshot, earlier = self._of_class(whole), whole.earlier
        if earlier is None:
            return snapshot
        if any(record.id == self._class_id for record in earlier.decisions.classes):
            return snapshot.standing_in(self._of_class(earlier))
        return replace(snapshot, earlier=earlier)

    def whole(self, snapshot: Snapshot | None = None) -> Snapshot:
        """One class is seen only among the encoded samples."""
        return snapshot or self.snapshot()

    def widest(self) -> ClassSnapshot:
        return self._of_class(fully_encoded(self._whole, "A search within one class"))

    def with_rows(self, snapshot: ClassSnapshot, rows: IntArray) -> ClassSnapshot:
        wider = self._whole.with_rows(snapshot.whole, rows)
        return snapshot if wider is snapshot.whole else self._of_class(wider)

    def edit(self, change: Callable[[Draft], str], before: Snapshot | None = None) -> Outcome:
        return self._whole.edit(
            change, before.whole if isinstance(before, ClassSnapshot) else before
        )

    def _of_class(self, snapshot: Snapshot) -> ClassSnapshot:
        if not isinstance(snapshot, MultiLabelSnapshot):
            raise AnyshotError("Only a multi-label project is seen one class at a time.")
        for record in snapshot.decisions.classes:
            if record.id == self._class_id:
                return snapshot.of_class(record.name)
        raise AnyshotError("That class is no longer in the project.")
