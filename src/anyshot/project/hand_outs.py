"""Which samples are out with whom, so that two people or tabs are not asked about the same ones.

A hand-out is no decision. It is kept in a small file of its own, outside the history, and lapses.
"""

import json
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from anyshot.cache.atomic import atomic_write
from anyshot.numerics import sets
from anyshot.numerics.arrays import IntArray
from anyshot.project.samples.dataset import Dataset
from anyshot.project.storage.anchors import MISSING
from anyshot.project.storage.authors import Author, person_key

FILE = "hand-outs.json"
TAB_SECONDS = 120
"""A tab that is in use renews its hand-out more often than this, even in the background."""
EXPORT_SECONDS = 7 * 24 * 3600

Choose = Callable[[IntArray], IntArray]
"""From the rows that are taken to the rows to hand out."""

_NO_ROWS = np.empty(0, dtype=np.int64)


@dataclass(frozen=True)
class HandOut:
    name: str
    tab: str | None
    """None for one that was exported, as a file or a table."""
    until: float
    rows: list[int]
    """In the whole source, as it was then."""
    fingerprints: list[str]
    audit: bool
    """Whether these are an audit's questions."""

    def is_for(self, name: str) -> bool:
        return person_key(self.name) == person_key(name)

    def is_held_by(self, author: Author) -> bool:
        return self.tab == author.tab and (self.tab is not None or self.is_for(author.name))

    def binds(self, author: Author) -> bool:
        """Whether its samples are kept from an author. An anonymous one shares with their tabs."""
        return not (self.is_for(author.name) if author.anonymous else self.is_held_by(author))

    def rows_in(self, dataset: Dataset) -> IntArray:
        """Its samples, which are found by their content if the source has changed."""
        fingerprints = dataset.whole.samples["fingerprint"]
        rows: IntArray = np.array(self.rows, np.int64)
        unmoved = (rows < len(fingerprints)).all()
        if not (unmoved and fingerprints.gather(rows).to_list() == self.fingerprints):
            rows = fingerprints.is_in(pl.Series(self.fingerprints).implode()).arg_true().to_numpy()
        rows = dataset.row_of_whole[rows]
        return rows[rows != MISSING]


class HandOutFile:
    """Safe to share between threads and processes."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / FILE

    def current(self) -> list[HandOut]:
        """Those that have not lapsed. A file that is missing or damaged holds none."""
        try:
            stored = [HandOut(**each) for each in json.loads(self._file.read_bytes())]
            return [each for each in stored if each.until > time.time()]
        except (OSError, ValueError, TypeError):
            return []

    def taken(self, author: Author, dataset: Dataset) -> IntArray:
        """The rows that are out with others."""
        return _rows((each for each in self.current() if each.binds(author)), dataset)

    def deal(
        self, author: Author, dataset: Dataset, choose: Choose, keep: IntArray = _NO_ROWS
    ) -> IntArray:
        """Hand out the rows that `choose` picks when it is told which are taken.

        A tab gives up what it held before, apart from the rows to `keep`. Earlier exports stay
        out, but may be dealt to their owner again. An anonymous caller holds nothing.
        """
        if author.anonymous:
            return choose(self.taken(author, dataset))
        rows, taken = self._deal(author, dataset, choose, lambda h: h.binds(author), keep)
        if len(taken) and not len(rows):
            # When nothing else is left, a person may have what they hold in another tab or export.
            rows, _ = self._deal(author, dataset, choose, lambda h: not h.is_for(author.name), keep)
        return rows

    def hold(
        self, author: Author, dataset: Dataset, rows: IntArray, n: int, audit: bool
    ) -> tuple[IntArray, IntArray]:
        """Hand out the first `n` of the rows that are free. Gives them, and all that are taken.

        An audit needs every answer, so a question is free even if its sample is out for a label.
        """

        def counts(hand_out: HandOut) -> bool:
            return hand_out.binds(author) and (hand_out.audit or not audit)

        def choose(taken: IntArray) -> IntArray:
            return rows[~np.isin(rows, taken)][:n]

        return self._deal(author, dataset, choose, counts, audit=audit)

    def renew(self, author: Author) -> None:
        """A tab is still in use."""
        with suppress(OSError), self._changing() as hand_outs:
            hand_outs[:] = [
                replace(each, until=_until(author)) if each.is_held_by(author) else each
                for each in hand_outs
            ]

    def release(self, author: Author) -> None:
        """End a tab's hand-out, or all that were exported for a person."""
        with self._changing() as hand_outs:
            hand_outs[:] = [each for each in hand_outs if not each.is_held_by(author)]

    @contextmanager
    def tentatively(self, author: Author) -> Iterator[None]:
        """If the block fails, the author holds what they held before it."""
        held = [each for each in self.current() if each.is_held_by(author)]
        try:
            yield
        except BaseException:
            with suppress(OSError), self._changing() as hand_outs:
                hand_outs[:] = [each for each in hand_outs if not each.is_held_by(author)] + held
            raise

    def _deal(
        self,
        author: Author,
        dataset: Dataset,
        choose: Choose,
        counts: Callable[[HandOut], bool],
        keep: IntArray = _NO_ROWS,
        audit: bool = False,
    ) -> tuple[IntArray, IntArray]:
        """The rows that are dealt, and those that are taken by the hand-outs that count."""
        # Choosing can take long, so it is done without the lock, and again if someone was quicker.
        while True:
            rows = choose(taken := _rows(filter(counts, self.current()), dataset))
            try:
                with self._changing() as hand_outs:
                    if np.isin(rows, taken := _rows(filter(counts, hand_outs), dataset)).any():
                        continue
                    held = sets.union(rows, sets.difference(keep, taken))
                    _add(hand_outs, author, dataset, held, audit)
            except OSError:
                # A page still shows its samples when the disk is full.
                if author.tab is None:
                    raise
            return rows, taken

    @contextmanager
    def _changing(self) -> Iterator[list[HandOut]]:
        from filelock import FileLock

        with FileLock(self._file.with_suffix(".lock")):
            before = self.current()
            yield (hand_outs := list(before))
            if hand_outs != before:
                with atomic_write(self._file, sync=False) as stream:
                    stream.write(json.dumps(list(map(vars, hand_outs))).encode())


def _add(
    hand_outs: list[HandOut], author: Author, dataset: Dataset, rows: IntArray, audit: bool
) -> None:
    """The new hand-out takes the place of the tab's last, or of the exports that it repeats."""
    whole = dataset.ready[rows]
    held = dataset.whole.samples["fingerprint"].gather(whole).to_list()
    hand_outs[:] = [
        each
        for each in hand_outs
        if not (each.is_held_by(author) and (author.tab or {*each.fingerprints} <= {*held}))
    ]
    if held:
        hand_outs.append(
            HandOut(author.name, author.tab, _until(author), whole.tolist(), held, audit)
        )


def _until(author: Author) -> float:
    return time.time() + (TAB_SECONDS if author.tab else EXPORT_SECONDS)


def _rows(hand_outs: Iterable[HandOut], dataset: Dataset) -> IntArray:
    return sets.union(_NO_ROWS, *(each.rows_in(dataset) for each in hand_outs))
