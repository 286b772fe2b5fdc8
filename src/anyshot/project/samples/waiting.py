"""Which samples of a large project wait to be encoded.

When many samples come at once, a random part of them is encoded and the others wait. The project
stores that choice by the samples' contents, so it does not depend on any cache or on their order.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from math import floor

import numpy as np

from anyshot.cache.keys import digest
from anyshot.cache.memory import MemoryCache
from anyshot.encoders import EncoderSpec
from anyshot.encoders.drafts import draft_of, relative_cost
from anyshot.numerics import sets
from anyshot.numerics.arrays import BoolArray, IntArray
from anyshot.project.storage.anchors import Reading
from anyshot.project.storage.decisions import LABEL_KINDS, DecisionKind, Decisions
from anyshot.project.storage.searches import Search
from anyshot.project.storage.store import Changes, Store, Transaction
from anyshot.sources.fingerprints import integer_keys
from anyshot.sources.samples import Source

LARGE = 4_000
"""With no more distinct unlabelled samples than this, none waits."""
AT_FIRST = 1_200
AT_FIRST_A_CLASS = 10
"""How many of the samples that come at once are encoded: the greater of these two."""
MOST_COST = 0.35
"""Samples wait only if the first stage costs at most this share of all the encoders."""
FIRST_STEP, GROWTH = 100, 4
"""The page begins on this many encoded samples, and each later step has this many times more."""

CHECKED = (DecisionKind.QUESTION, DecisionKind.TEST)
"""The kinds of decision that check a sample's prediction."""
_ASKING = (*sorted(LABEL_KINDS), DecisionKind.CONFLICT, DecisionKind.ATTRIBUTE_ANSWER, *CHECKED)
"""The kinds of decision that need a sample's features, or its place in the page."""
_SEEN, _SEEN_IN = "seen-keys", "seen-in"
"""The blobs with the last reading's keys, and with its `contents`."""


class Waiting:
    """The waiting samples of one reading of the source. Rows count in the source."""

    def __init__(self, store: Store, reading: Reading) -> None:
        self._store, self._reading = store, reading
        self._masks, self._asked = MemoryCache(2), MemoryCache(2)

    @cached_property
    def keys(self) -> IntArray:
        """(n_source,) the start of each fingerprint, as a number."""
        return integer_keys(self._reading.source.samples["fingerprint"]).to_numpy()

    @cached_property
    def order(self) -> str:
        """The `Dataset.order` of all the source's rows, in which a large project's audits count."""
        return self._reading.order(np.arange(len(self._reading.source)))

    def hold_back(self) -> None:
        """If the reading has many samples that the one before lacked, let most of them wait."""
        contents = self._reading.contents.encode()
        with self._store.transaction() as transaction:
            if self._reading.source.kind == "vectors" or transaction.blob(_SEEN_IN) == contents:
                return
        with self._store.transaction(write=True) as transaction:
            is_tracked = transaction.blob(_SEEN_IN) is not None
            # A project that an earlier release has encoded keeps all its samples.
            if is_tracked or not transaction.decisions(DecisionKind.ORIGIN).get("encoded"):
                _hold_back(transaction, self._reading, self.keys)
            transaction.put_blob(_SEEN, _packed(self.keys))
            transaction.put_blob(_SEEN_IN, contents)

    def mask(self, decisions: Decisions) -> BoolArray:
        """(n_source,) which samples are not in the random part."""

        def find() -> BoolArray:
            if not any(decisions[DecisionKind.WAITING].values()):
                return np.zeros(len(self._reading.source), dtype=bool)
            with self._store.transaction() as transaction:
                return np.isin(self.keys, _waiting_keys(transaction, decisions))

        return self._masks(digest(dict(decisions[DecisionKind.WAITING])), find)

    def brought_in(self, decisions: Decisions) -> IntArray:
        """The waiting rows that are encoded all the same, since a decision or the page needs them.

        A label brings its sample in, so undoing the label takes it out again.
        """
        if not any(decisions[DecisionKind.WAITING].values()):
            return np.zeros(0, dtype=np.int64)

        def find() -> IntArray:
            needed = np.isin(self.keys, [int(key, 16) for key in decisions[DecisionKind.BROUGHT]])
            needed[decided_rows(self._reading, decisions, _ASKING)] = True
            for search in map(Search.read, decisions[DecisionKind.SEARCH].values()):
                if search.samples and search.order == self.order:
                    needed[search.samples[-1].rows] = True
            return np.flatnonzero(needed & self.mask(decisions))

        kinds = *_ASKING, DecisionKind.SEARCH, DecisionKind.BROUGHT, DecisionKind.WAITING
        return self._asked(tuple(map(decisions.revisions.get, kinds)), find)


def steps(start: int, total: int) -> Iterator[int]:
    """The sizes at which the page is fitted anew while `start` encoded samples grow to `total`."""
    while 2 * (start := max(FIRST_STEP, GROWTH * start)) <= total:
        yield start


def first_stage(specs: Sequence[EncoderSpec]) -> EncoderSpec:
    """The cheapest pretrained encoder or draft, by which waiting samples are searched."""
    paid = [spec for spec in specs if spec.backend != "builtin"]
    return draft_of(paid) or min(paid or specs, key=relative_cost)


def saves_work(specs: Sequence[EncoderSpec]) -> bool:
    """Whether a cascade over these encoders can be much cheaper than running them all."""
    # A project that was made with a function must open, and predict, without it.
    if any(spec.backend == "function" for spec in specs):
        return False
    total = sum(map(relative_cost, specs))
    return total > 0 and relative_cost(first_stage(specs)) <= MOST_COST * total


def bringing(source: Source, rows: IntArray) -> Changes:
    """What brings these rows in for good."""
    keys = integer_keys(source.samples["fingerprint"].gather(rows))
    return {(DecisionKind.BROUGHT, f"{key:x}"): True for key in keys}


def decided_rows(reading: Reading, decisions: Decisions, kinds: Iterable[str]) -> IntArray:
    """The source's rows that have a decision of one of these kinds."""
    anchors = reading.anchors(decisions)
    keys = {key for kind in kinds for key in decisions[kind]} & anchors.keys()
    return np.array(sorted(anchors[key] for key in keys), dtype=np.int64)


def fewer(counts: Mapping[str, int], share: float) -> Changes:
    """What lets a random `share` of the waiting samples join the encoded part."""
    return {
        (DecisionKind.WAITING, name): floor(n * max(0, 1 - share)) for name, n in counts.items()
    }


def _hold_back(transaction: Transaction, reading: Reading, keys: IntArray) -> None:
    decisions = Decisions().refreshed(transaction)
    counts = decisions[DecisionKind.WAITING]
    specs = [*map(EncoderSpec.from_json, decisions.ordered(DecisionKind.ENCODER))]
    if not any(counts.values()) and (len(keys) <= LARGE or not saves_work(specs)):
        return
    size = max(AT_FIRST, AT_FIRST_A_CLASS * len(decisions.classes))
    pool = sets.difference(keys, keys[decided_rows(reading, decisions, _ASKING)])
    n_waiting = int(np.isin(pool, _waiting_keys(transaction, decisions)).sum())
    # Samples that come back, as a batch does on redo, stay as they were chosen the first time.
    known = np.concatenate([_stored_keys(transaction, name) for name in (_SEEN, *counts)])
    new = np.random.default_rng(decisions.settings.seed).permutation(sets.difference(pool, known))
    name, more = f"waiting-{digest(_packed(new))}", len(new) - size
    if more > 0 and n_waiting + more > LARGE - AT_FIRST:
        transaction.put_blob(name, _packed(new))
        transaction.note({(DecisionKind.WAITING, name): more})
    elif n_waiting and (lacking := size - (len(pool) - n_waiting)) > size / 2:
        # Most of the encoded part has left the source.
        transaction.note(fewer(counts, lacking / n_waiting))


def _packed(keys: IntArray) -> bytes:
    return keys.astype("<i8").tobytes()


def _stored_keys(transaction: Transaction, blob: str) -> IntArray:
    return np.frombuffer(transaction.blob(blob) or b"", "<i8")


def _waiting_keys(transaction: Transaction, decisions: Decisions) -> IntArray:
    lists = [
        _stored_keys(transaction, name)[:count]
        for name, count in decisions[DecisionKind.WAITING].items()
    ]
    return np.concatenate([np.zeros(0, dtype=np.int64), *lists])
