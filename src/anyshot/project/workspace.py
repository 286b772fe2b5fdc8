"""An open project: its store, its samples, and the fitted snapshot that follows them."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import polars as pl

from anyshot.cache.folders import SUFFIX
from anyshot.cache.memory import MemoryCache
from anyshot.encoders.runtime import Runtime
from anyshot.errors import EXPECTED, AnyshotError, CancelledError
from anyshot.messages import counted, quoted
from anyshot.numerics.arrays import IntArray
from anyshot.project import undoing
from anyshot.project.batches.joined import with_batches
from anyshot.project.edits.draft import Draft
from anyshot.project.effects import Effects
from anyshot.project.fitting.cascade import prepare_drafts
from anyshot.project.fitting.multilabel import MultiLabelSnapshot, fit_multilabel_model
from anyshot.project.fitting.snapshot import Snapshot, fit_model
from anyshot.project.fitting.whole import whole_snapshot
from anyshot.project.hand_outs import HandOutFile
from anyshot.project.outcome import Outcome, outcome_at
from anyshot.project.provisional import awaited_stage, is_provisional
from anyshot.project.samples import truth
from anyshot.project.samples.dataset import Dataset
from anyshot.project.samples.following import MatchBy
from anyshot.project.samples.loading import Loader
from anyshot.project.storage import inputs
from anyshot.project.storage.anchors import MISSING, Reading
from anyshot.project.storage.authors import Author, current_author
from anyshot.project.storage.decisions import DecisionKind, Decisions
from anyshot.project.storage.origin import Origin
from anyshot.project.storage.store import FIRST_EDIT, Changes, Effect, Store, Transaction
from anyshot.project.sync import catch_up

_STOPPED = (CancelledError, KeyboardInterrupt)


class Workspace:
    """Safe to share between threads, and sees what other processes write to the same folder."""

    def __init__(
        self,
        folder: Path,
        runtime: Runtime,
        notes: Sequence[str] = (),
        match_by: MatchBy | None = None,
    ) -> None:
        self.folder = folder.resolve()
        self.notes = list(notes)
        """What reading the source and the user's tables inferred, in this run."""
        self.runtime = runtime
        self.by: str | None = None
        """The name of whoever works here, where a call or a request gives none."""
        self.store = Store(self.folder)
        self.effects = Effects(self.store)
        self.hand_outs = HandOutFile(self.folder)
        self._decisions = Decisions()
        self.loader = self._read(match_by)
        self._dataset: Dataset | None = None
        self._snapshot: Snapshot | None = None
        self._ahead: tuple[Loader, Dataset] | None = None
        """The samples as they will be once a batch that is ready has been saved."""
        self._models = MemoryCache(3)
        self._fitting = threading.RLock()
        self._encoding = threading.RLock()
        """Held while the dataset may be an early part."""
        self._pinned: ContextVar[Snapshot | None] = ContextVar("pinned", default=None)

    def decisions(self) -> Decisions:
        """The latest stored decisions, which a snapshot may still be catching up with."""
        with self.store.transaction() as transaction:
            self._decisions = decisions = self._decisions.refreshed(transaction)
        return decisions

    def revision(self) -> int:
        """That of the stored decisions, without reading them."""
        with self.store.transaction() as transaction:
            return max(transaction.revisions().values(), default=0)

    @property
    def name(self) -> str:
        return self.folder.name.removesuffix(SUFFIX)

    @property
    def author(self) -> Author:
        """Who is asking."""
        return current_author(self.by)

    @property
    def source_path(self) -> Path | None:
        return Origin.of(self._decisions).find(self.folder)

    def check_output(self, output: Path | None, *given: Any) -> None:
        """Refuse to replace what is `given`, or the project, its source or a file that it took."""
        inputs.check_output(output, *given, self.folder, self.source_path, store=self.store)

    @property
    def encoded(self) -> bool:
        """Whether the project's first encoding has run to its end."""
        return Origin.of(self.decisions()).encoded

    @property
    def latest(self) -> Snapshot | None:
        """The last snapshot that was fitted, without any work."""
        return self._snapshot

    def snapshot(self, wait: bool = False) -> Snapshot:
        """The project as it now stands, with every edit fitted. It lacks samples that wait.

        After `provisional`, it may be of an early part of the samples and, while another thread
        is fitting, it is the snapshot before, unless asked to `wait`. It always is that one if
        edits are awaited only until they are saved.
        """
        if (pinned := self._pinned.get()) is not None:
            return pinned
        if awaited_stage() == "saved" and self._snapshot and not wait:
            return self._snapshot
        if is_provisional():
            return self._refitted(wait)
        with self._encoding:
            if self._dataset is not None and self._dataset.early:
                self._dataset = self.loader.dataset(self.decisions())
            return self._refitted()

    def shown(self) -> Snapshot:
        """`snapshot`. After `provisional` it may have earlier predictions, in place of a wait."""
        snapshot = self.snapshot()
        return self.effects.shown(snapshot) if is_provisional() else snapshot

    def whole(self, snapshot: Snapshot | None = None) -> Snapshot:
        """A snapshot, by default the present one, with a row for each waiting sample too.

        The cascade predicts those when they are asked about. An early snapshot stays as it is.
        """
        snapshot = snapshot or self.snapshot()
        dataset, decisions = snapshot.dataset, snapshot.decisions
        # Once samples have waited, those that cannot be read keep their rows, as audits count them.
        lacking = decisions[DecisionKind.WAITING] and len(dataset) < len(dataset.whole)
        if not lacking or dataset.early:
            return snapshot
        return whole_snapshot(self.loader, snapshot, lambda each: self._true_names(each, decisions))

    def widest(self) -> Snapshot:
        """The `whole` snapshot; after `provisional` the encoded part, in which the page counts."""
        return self.snapshot() if is_provisional() else self.whole()

    def with_rows(self, snapshot: Snapshot, rows: IntArray) -> Snapshot:
        """The snapshot with these rows of the source encoded too. Nothing is saved."""
        if not snapshot.dataset.waiting or (snapshot.dataset.row_of_whole[rows] != MISSING).all():
            return snapshot
        return self.fitted(self.loader.dataset(snapshot.decisions, rows), snapshot.decisions)

    def preview(self, snapshot: Snapshot, change: Callable[[Draft], str]) -> Snapshot:
        """The snapshot as it would be after an edit."""
        decisions = self._decisions_after(change, snapshot)
        if self.loader.made(snapshot.dataset, decisions):
            return self.fitted(snapshot.dataset, decisions)
        return self.fitted(self.loader.dataset(decisions), decisions)

    def bring_in(self, changes: Callable[[Decisions], Changes]) -> None:
        """Store changes that let waiting samples join, once those are encoded and fitted.

        Until then nothing is locked, so edits go on, and a cancellation leaves all as it was.
        """
        dataset = None
        while True:
            decisions = (stored := self.decisions()).changed(changes(stored))
            if dataset is not None and self.loader.made(dataset, decisions):
                break
            self.fitted(dataset := self.loader.dataset(decisions), decisions)
        with self._fitting:
            with self.store.transaction(write=True) as transaction:
                transaction.note(changes(self._decisions.refreshed(transaction)))
            self._dataset = dataset
            self._refitted()

    @contextmanager
    def pinned(self) -> Iterator[Snapshot]:
        """Have all that the block reads be of one snapshot, whatever others edit meanwhile."""
        token = self._pinned.set(snapshot := self.snapshot(wait=True))
        try:
            yield snapshot
        finally:
            self._pinned.reset(token)

    def _refitted(self, wait: bool = True) -> Snapshot:
        if not self._fitting.acquire(blocking=wait or self._snapshot is None):
            assert self._snapshot is not None
            return self._snapshot
        try:
            # Another process may have caught up with a change in the source.
            while not self.loader.reading.is_current(decisions := self.decisions()):
                if (ahead := self._ahead) and ahead[0].reading.is_current(decisions):
                    self.loader, self._dataset = ahead
                else:
                    self.loader = self._read()
            dataset, last = self._dataset, self._snapshot
            if dataset is None or not self.loader.made(dataset, decisions):
                self._dataset = dataset = self.loader.dataset(decisions)
            if last and last.dataset is dataset and last.decisions.revision == decisions.revision:
                return last
            self._snapshot = self.fitted(dataset, decisions)
            return self._snapshot
        finally:
            self._fitting.release()

    def fitted(self, dataset: Dataset, decisions: Decisions) -> Snapshot:
        """The project under these decisions, which need not be the stored ones."""
        given = dataset, decisions, self.runtime, self._models
        true_names = self._true_names(dataset, decisions)
        if decisions.settings.multilabel:
            return MultiLabelSnapshot(dataset, decisions, fit_multilabel_model(*given), true_names)
        return Snapshot(dataset, decisions, fit_model(*given), true_names)

    def prepare(self, early: bool = False) -> None:
        """Encode and fit. With `early`, other threads can begin on a part of a new project."""
        with self._encoding:
            decisions = self.decisions()
            part = self._dataset
            if (part is not None and part.early) or (early and not self.encoded):
                for rows in self.loader.early_rows(decisions):
                    if part is None or len(rows) > len(part):
                        self._dataset = self.loader.early_dataset(decisions, rows)
                        self._refitted()
                self._dataset = self.loader.dataset(self.decisions())
            snapshot = self._refitted()
        if not self.encoded:
            prepare_drafts(self.loader, snapshot)
            with self.store.transaction(write=True) as transaction:
                transaction.note({(DecisionKind.ORIGIN, "encoded"): True})
                if transaction.neighbours() == (None, None):
                    transaction.record_effect(FIRST_EDIT, snapshot.effect(None))
        snapshot.dataset.memo.remove_others()

    def edit(self, change: Callable[[Draft], str], before: Snapshot | None = None) -> Outcome:
        """Save an edit, predict with it, and tell what that changed.

        An edit about samples gives the snapshot `before` it, in which their rows were counted.
        """
        before = before or self.snapshot()
        return self._follow(before, *self.save(change, before.dataset.reading))

    def edit_to(
        self, reading: Reading, change: Callable[[Draft], str], before: Snapshot
    ) -> Outcome:
        """An `edit` that makes these the project's samples, once they are encoded and fitted.

        Until then nothing is saved or locked, so edits go on, here and in other programs.
        """
        if reading is before.dataset.reading:
            return self.edit(change, before)
        # An encoding that is under way ends first, or its samples would be encoded twice.
        with self._encoding:
            loader = self._loader_of(reading)
        decisions = self._decisions_after(change, before)
        self.fitted(dataset := loader.dataset(decisions), decisions)
        self._ahead = loader, dataset
        try:
            return self.edit(change, before)
        finally:
            self._ahead = None

    def save(
        self, change: Callable[[Draft], str], reading: Reading | None = None
    ) -> tuple[str, int | None]:
        """Store, as one step of the history, what `change` does to a draft and says it did."""
        with self.store.transaction(write=True) as transaction:
            draft = self._draft(transaction, reading or self.loader.reading)
            summary = change(draft)
            if draft.untaught:
                summary += f"; left out {len(draft.untaught):,} of the test set"
            if against := draft.contradicted:
                people = ", ".join(sorted({name for names in against.values() for name in names}))
                summary += f"; {counted(len(against), 'conflict')} with {people} to settle"
            edit = draft.save(transaction, summary)
            if draft.untaught and edit is None:
                raise AnyshotError(
                    f"The test set holds {counted(len(draft.untaught), 'sample')} of these, and "
                    "never teaches. To correct an answer, give it to the audit again."
                )
            return summary, edit

    def undo(self, confirm: int | None = None) -> Outcome:
        return self._step(undo=True, confirm=confirm)

    def redo(self, confirm: int | None = None) -> Outcome:
        return self._step(undo=False, confirm=confirm)

    def restore(self, edit: int, confirm: int | None = None) -> Outcome:
        before = self.snapshot()
        summary = f"Went back to step {edit}"
        with self.store.transaction(write=True) as transaction:
            undoing.check_restore(transaction, self.author, edit, confirm)
            new = transaction.restore(summary, edit, self.author)
        return self._follow(before, summary, new)

    def read_again(self) -> None:
        """After a lost copy of a batch was put back, which no decision tells of."""
        with self._fitting:
            self.loader = self._read()

    def _read(self, match_by: MatchBy | None = None) -> Loader:
        decisions = self.decisions()
        own = Origin.of(decisions).read(self.folder, self.runtime.progress)
        reading = with_batches(own, decisions.ordered(DecisionKind.BATCH), self.folder)
        if reading.own_contents != Origin.of(self.decisions()).contents:
            with self.store.transaction(write=True) as transaction:
                self.notes += catch_up(transaction, reading, self.folder, match_by)
        return self._loader_of(reading)

    def _loader_of(self, reading: Reading) -> Loader:
        loader = Loader(self.folder, self.store, reading, self.runtime)
        loader.waiting.hold_back()
        return loader

    def _decisions_after(self, change: Callable[[Draft], str], before: Snapshot) -> Decisions:
        with self.store.transaction() as transaction:
            change(draft := self._draft(transaction, before.dataset.reading))
        return draft.decisions.changed(draft.outside_history | draft.changes)

    def _draft(self, transaction: Transaction, reading: Reading) -> Draft:
        decisions = self._decisions.refreshed(transaction)
        anchors = reading.anchors(decisions) if reading.is_current(decisions) else None
        return Draft(decisions, reading.source, anchors, self.author, transaction, len(reading.own))

    def _step(self, undo: bool, confirm: int | None) -> Outcome:
        before = None
        with suppress(*EXPECTED):
            before = self.snapshot()
        with self.store.transaction(write=True) as transaction:
            edit = undoing.choose(transaction, self.author, undo, confirm)
            transaction.replay(edit, undone=undo)
        summary = undoing.summary(edit, self.author)
        if self._deferred(None):
            return Outcome(summary, True, None, self.revision(), edit.id)
        # Undo is the way out of states that cannot be fitted, so such a failure lets it stand.
        reasons = _STOPPED if undo else _STOPPED + EXPECTED
        try:
            after = self.snapshot(wait=True)
        except reasons:
            with self.store.transaction(write=True) as transaction:
                undoing.reverse(transaction, edit)
            raise
        return outcome_at(after, summary, self._effect(after, before), edit.id)

    def _follow(self, before: Snapshot, summary: str, edit: int | None) -> Outcome:
        """Fit what was just saved, and record what it changed."""
        if self._deferred(edit):
            return Outcome(summary, edit is not None, None, self.revision(), edit)
        try:
            after = self.snapshot(wait=True)
        except (*_STOPPED, *EXPECTED) as error:
            # Otherwise every reader would start the cancelled work again, or fail as this did.
            with self.store.transaction(write=True) as transaction:
                stays = edit is not None and not transaction.retract(edit)
            if stays and isinstance(error, CancelledError):
                raise AnyshotError(
                    f"It is too late to cancel {quoted(summary)}: another edit has followed it. "
                    "Undo both to take it back."
                ) from error
            raise
        return outcome_at(after, summary, self._effect(after, before, edit), edit, edit is not None)

    def _deferred(self, edit: int | None) -> bool:
        """Whether not even the fit is awaited. Unless all is, the effect is recorded later."""
        if awaited_stage() != "predicted":
            self.effects.expect(self.revision(), edit)
        return awaited_stage() == "saved"

    def _effect(
        self, after: Snapshot, before: Snapshot | None, edit: int | None = None
    ) -> Effect | None:
        if awaited_stage() != "predicted":
            return self.effects.measure(after) if after.model.is_quick else None
        # An answer to a request holds its effect, so there nothing is gained by deferring it.
        fitted = None if is_provisional() else self.fitted
        return self.effects.of_edit(edit, after, before, fitted)

    def _true_names(self, dataset: Dataset, decisions: Decisions) -> pl.Series:
        name = decisions.settings.truth

        def read() -> pl.Series:
            with self.store.transaction() as transaction:
                kept = None if name is None else transaction.blob(name)
            return truth.names(dataset.reading, kept).gather(dataset.ready)

        return dataset.recent(("truth", name), read)
