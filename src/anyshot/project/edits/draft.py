"""An edit in the making."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

from anyshot.errors import AnyshotError
from anyshot.messages import quoted, unknown
from anyshot.project.samples.dataset import RECOUNTED
from anyshot.project.storage.anchors import ADDED, Reading
from anyshot.project.storage.authors import Author, person_key, person_name
from anyshot.project.storage.decisions import (
    KINDS_BY_CLASS,
    LABEL_KINDS,
    ClassRecord,
    DecisionKind,
    Decisions,
    by_name,
    look_up,
)
from anyshot.project.storage.store import Transaction
from anyshot.sources import class_key, class_name
from anyshot.sources.limits import MAX_CLASSES
from anyshot.sources.samples import Source
from anyshot.sources.tables.label_sets import NONE_OF_THESE, SEPARATOR, LabelSet

MAX_NAME = 500


class Draft:
    """Collects changes against the latest decisions, under the project's write lock.

    `anchors` gives their rows in `source`. It is None if they have moved on to a later reading of
    the source, and then no decision about a sample can be made. The source's own labels have no
    `author`. The `transaction` tells who gave the earlier ones. Any rows after the first `n_own`
    are of batches that were added.
    """

    def __init__(
        self,
        decisions: Decisions,
        source: Source,
        anchors: Mapping[str, int] | None,
        author: Author | None = None,
        transaction: Transaction | None = None,
        n_own: int | None = None,
    ) -> None:
        self.decisions = decisions
        self.source = source
        self.changes: dict[tuple[str, str], Any] = {}
        self.outside_history: dict[tuple[str, str], Any] = {}
        """Written with the edit, but not taken back by undo."""
        self.blobs: dict[str, bytes] = {}
        self.classes = {record.id: record for record in decisions.classes}
        """By id, with this draft's changes."""
        self.untaught: set[str] = set()
        """The anchors of test samples that this draft refused to label or set aside."""
        self.author = author
        self.row_authors: dict[int, str | None] = {}
        """The rows whose labels are not the `author`'s, as when one person imports another's."""
        self.contradicted: dict[str, list[str]] = {}
        """By anchor, the people whose label this draft contradicts."""
        self._transaction = transaction
        self._people: dict[str, str] = {}
        self._stored_anchors = anchors
        self._n_own = len(source) if n_own is None else n_own
        self._next_anchor = len(decisions[DecisionKind.ANCHOR])
        self._names: dict[str, ClassRecord] | None = None

    def save(self, transaction: Transaction, summary: str) -> int | None:
        """Write the edit and return its id, or None if it changes nothing."""
        for name, content in self.blobs.items():
            transaction.put_blob(name, content)
        transaction.note(self.outside_history)
        for name in self._people.values():
            transaction.put_person(name)
        return transaction.edit(summary, self.changes, self.author)

    def author_for(self, row: int) -> str | None:
        """Who gives this row its label, with their name as the project spells it."""
        name = self.row_authors.get(row, self.author.name if self.author else None)
        if name is None:
            return None
        if (key := person_key(name)) not in self._people:
            name = person_name(name)
            self._people[key] = self._transaction.spelling(name) if self._transaction else name
        return self._people[key]

    def authors_of(self, anchor: str) -> Any:
        """A sample's decision of the kind `AUTHOR`."""
        place = DecisionKind.AUTHOR, anchor
        if place in self.changes or self._transaction is None:
            return self.changes.get(place)
        return self._transaction.decision(*place)

    def put(self, kind: str, key: str | int, value: Any) -> None:
        """Set a decision; None deletes it."""
        teaches = value is not None and (kind in LABEL_KINDS or kind == DecisionKind.JUNK)
        if not (teaches and self.withholds(str(key))):
            self.changes[kind, str(key)] = value

    def withholds(self, anchor: str) -> bool:
        """Whether a sample that is about to teach is in the test set, and so must not.

        Its answer stays too, or accepting predictions in bulk would make them all right.
        """
        if self.get(DecisionKind.TEST, anchor) is not None:
            self.untaught.add(anchor)
        return anchor in self.untaught

    def get(self, kind: str, key: str | int) -> Any:
        return self.changes.get((kind, str(key)), self.decisions[kind].get(str(key)))

    @property
    def multilabel(self) -> bool:
        return bool(self.get(DecisionKind.SETTING, "multilabel"))

    def append(self, kind: str, value: Any) -> None:
        """Add to a kind whose keys are positions, unless it has this value."""
        keys = [*self.decisions[kind], *(key for other, key in self.changes if other == kind)]
        if all(self.get(kind, key) != value for key in keys):
            self.put(kind, max(map(int, keys), default=-1) + 1, value)

    @cached_property
    def anchored(self) -> dict[int, str]:
        """The anchor of each row of the whole source that has one."""
        if self._stored_anchors is None:
            raise AnyshotError(RECOUNTED)
        return {row: key for key, row in self._stored_anchors.items()}

    def move_to(self, reading: Reading) -> None:
        """Count rows in a reading with one more batch, before any sample is decided on."""
        self.source = reading.source
        self.anchored = {row: key for key, row in reading.anchors(self.decisions).items()}

    def anchors(self, rows: Iterable[int]) -> list[str]:
        """The keys under which decisions about these rows of the whole source are stored."""
        rows = [int(row) for row in rows]
        new = [row for row in dict.fromkeys(rows) if row not in self.anchored]
        self.renew_anchors({str(key): row for key, row in enumerate(new, self._next_anchor)})
        self._next_anchor += len(new)
        return [self.anchored[row] for row in rows]

    def renew_anchors(self, rows: Mapping[str, int]) -> None:
        """Have each anchor stand for the sample that is now in its row."""
        samples = self.source.samples[list(rows.values()), ["id", "fingerprint", "label"]]
        for (key, row), sample in zip(rows.items(), samples.iter_rows(), strict=True):
            self.anchored[row] = key
            anchor = sample if row < self._n_own else (*sample, ADDED)
            self.outside_history[DecisionKind.ANCHOR, key] = anchor

    def find_class(self, name: str) -> ClassRecord | None:
        """The class with this name, or else that once had it."""
        if self._names is None:
            self._names = by_name(self.classes.values())
        return look_up(self._names, name)

    def name_now(self, name: str) -> str:
        """What a class is called after any renaming or merging; an unknown name as it is."""
        record = self.find_class(name)
        return name if record is None else record.name

    def has_class(self, name: str) -> bool:
        """Whether a class has this name now."""
        record = self.find_class(name)
        return record is not None and class_key(record.name) == class_key(name)

    def existing_class(self, name: str) -> ClassRecord:
        record = self.find_class(name)
        if record is None:
            raise unknown("class", "name", name, [c.name for c in self.classes.values()])
        return record

    def ensure_class(self, name: str) -> ClassRecord:
        """The class of this name, added if there is none."""
        return self.find_class(name) or self.add_class(name)

    def add_class(self, name: str) -> ClassRecord:
        if len(self.classes) >= MAX_CLASSES:
            raise AnyshotError(f"A project holds at most {MAX_CLASSES:,} classes.")
        return self.put_class(ClassRecord(max(self.classes, default=-1) + 1, name))

    def put_class(self, record: ClassRecord) -> ClassRecord:
        record = replace(record, name=checked_name(record.name))
        if self.multilabel and LabelSet.parse(record.name) != LabelSet((record.name,)):
            raise AnyshotError(
                f'With several labels a sample, "{SEPARATOR}" joins classes and "{NONE_OF_THESE}" '
                f"means no class, so {quoted(record.name)} cannot be a class's name."
            )
        if (
            self.has_class(record.name)
            and (other := self.existing_class(record.name)).id != record.id
        ):
            raise AnyshotError(f'There is already a class "{other.name}". Merge the two instead.')
        if self._names is not None and record.id not in self.classes:
            self._names[class_key(record.name)] = record
        else:
            self._names = None
        self.classes[record.id] = record
        self.put(DecisionKind.CLASS, record.id, asdict(record))
        return record

    def drop_class(self, record: ClassRecord) -> None:
        del self.classes[record.id]
        self._names = None
        for kind in KINDS_BY_CLASS:
            self.put(kind, record.id, None)


def checked_name(typed: str) -> str:
    name = class_name(typed)
    if not 0 < len(name) <= MAX_NAME:
        raise AnyshotError(f"A class's name takes 1 to {MAX_NAME} characters.")
    return name
