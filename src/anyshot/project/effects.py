"""Predicting the whole pool after edits, and recording what they changed.

In a large project that takes seconds, so the page does not wait for it. Edits then pile up, and
one pass over the pool measures them together. Python waits only once it reads an edit's effect.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import astuple, dataclass
from functools import cache
from typing import Any

from anyshot.cache.memory import MemoryCache
from anyshot.errors import AnyshotError, CancelledError
from anyshot.progress import Progress
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.samples.dataset import Dataset
from anyshot.project.storage.decisions import Decisions
from anyshot.project.storage.store import Effect, Store


@dataclass(frozen=True)
class Measured:
    """A snapshot whose every sample is predicted, and how it differs from the one before."""

    snapshot: Snapshot
    effect: Effect

    @property
    def revision(self) -> int:
        return self.snapshot.decisions.revision


class DeferredEffect(Effect):
    """An effect that is measured when it is first read. Its project has no test set."""

    measured: Callable[[], Effect]

    def __init__(self, measure: Callable[[], Effect]) -> None:
        object.__setattr__(self, "measured", cache(measure))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.measured(), name)

    def __eq__(self, other: object) -> bool:
        return self.measured() == other

    def __hash__(self) -> int:
        return hash(self.measured())

    def __repr__(self) -> str:
        return repr(self.measured())

    def __reduce__(self) -> tuple[Any, ...]:
        return Effect, astuple(self.measured())


class Effects:
    def __init__(self, store: Store) -> None:
        self.latest: Measured | None = None
        self._store = store
        self._waiting: dict[int, int | None] = {}
        """By revision, the edits that are still to be measured; None for an undo or a redo."""
        self._lock = threading.Lock()
        self._stand_ins = MemoryCache(1)
        self._deferred: tuple[Decisions, DeferredEffect] | None = None

    def expect(self, revision: int, edit: int | None) -> None:
        """Have `measure` record this edit's effect, unless a later edit is measured with it."""
        if self.latest is None or self.latest.revision < revision:
            self._waiting.setdefault(revision, edit)

    def are_measured(self, snapshot: Snapshot) -> bool:
        return self.latest is not None and self.latest.snapshot is snapshot

    def measure(self, snapshot: Snapshot, before: Snapshot | None = None) -> Effect:
        """Predict every sample, and compare with `before`, by default the last measured."""
        snapshot.model.predict_all()
        with self._lock:
            last = self.latest
            if before is None and last and last.snapshot is snapshot:
                return last.effect
            effect = snapshot.effect(before or (last.snapshot if last else None))
            revision = snapshot.decisions.revision
            due = sorted(each for each in [*self._waiting] if each <= revision)
            edits = [self._waiting.pop(each) for each in due]
            if edits:
                self.record(edits[-1], snapshot, effect)
            if last is None or last.revision <= revision:
                self.latest = Measured(snapshot, effect)
            return effect

    def of_edit(
        self,
        edit: int | None,
        after: Snapshot,
        before: Snapshot | None,
        fitted: Callable[[Dataset, Decisions], Snapshot] | None,
    ) -> Effect:
        """Measure and record one edit. Where that is slow, defer it, given a way to fit again.

        Every state is scored on a test set, so a project that has one always waits.
        """
        dataset, is_slow = after.dataset, after.model.is_slow and not len(after.test_rows)
        if not (is_slow and fitted and before and before.dataset is dataset):
            self.record(edit, after, effect := self.measure(after, before))
            return effect
        # The same decisions give the same fit, so a list of outcomes need keep no models alive.
        now, then = after.decisions, before.decisions

        def measure() -> Effect:
            effect = self.measure(snapshot := fitted(dataset, now), fitted(dataset, then))
            # After a later edit, this step may have left the history.
            self.record(edit if self._is_current(now) else None, snapshot, effect)
            return effect

        self._deferred = now, DeferredEffect(measure)
        return self._deferred[1]

    def settle(self) -> None:
        """Record the last edit's effect, if it was deferred and nobody has read it."""
        if (deferred := self._deferred) and self._is_current(deferred[0]):
            deferred[1].measured()

    def record(self, edit: int | None, after: Snapshot, effect: Effect) -> None:
        if edit is None:
            return
        # The edit itself is safe, so a full disk must not report it as lost.
        with suppress(AnyshotError), self._store.transaction(write=True) as transaction:
            transaction.record_effect(edit, effect)
            if effect.test_accuracy is not None:
                transaction.record_marks(edit, after.test_set.marks.to_bytes())

    def until_edited(self, snapshot: Snapshot) -> Progress:
        """For long work on a snapshot: it cancels that work once a later edit has been saved."""

        def check(stage: str, done: int, total: int) -> None:
            if not self._is_current(snapshot.decisions):
                raise CancelledError

        return check

    def shown(self, snapshot: Snapshot) -> Snapshot:
        """The snapshot, with the last measured predictions if its own would be slow to come."""
        last = self.latest
        if last is None or snapshot.model.is_quick or not snapshot.follows(last.snapshot):
            self.measure(snapshot)
            return snapshot
        key = snapshot.dataset.key, snapshot.decisions.revision, last.revision
        return self._stand_ins(key, lambda: snapshot.standing_in(last.snapshot))

    def _is_current(self, decisions: Decisions) -> bool:
        with self._store.transaction() as transaction:
            return transaction.revisions() == decisions.revisions
