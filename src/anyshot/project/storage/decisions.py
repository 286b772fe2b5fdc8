"""What a person decided, as of one revision of the project."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from itertools import count
from typing import Any, TypeVar

from anyshot.messages import unknown
from anyshot.methods.contracts import MethodName
from anyshot.project.storage.store import AUTHORS, Changes, Transaction
from anyshot.sources import class_key

_Found = TypeVar("_Found")
_UNSTORED = count(-1, -1)


class DecisionKind(StrEnum):
    """The kinds of decision in the store, with each one's key and value."""

    CLASS = "class"
    """Class id: the fields of a `ClassRecord`."""
    LABEL = "label"
    """Anchor: class id."""
    ANSWER = "answer"
    """Anchor: its `Answers`. They are a multi-label project's labels. A single-label project
    has only the answer no here, which a label outranks."""
    AUTHOR = AUTHORS
    """Anchor: the name of whoever gave its label, answers or junk mark. If several did, each
    one's `Opinion` by name. `Decisions` leaves this kind in the store, to be read when needed."""
    CONFLICT = "conflict"
    """Anchor: each person's `Opinion` by name, until their disagreement is settled."""
    JUNK = "junk"
    """Anchor: true."""
    SKIP = "skip"
    """Anchor: true."""
    WEIGHT = "weight"
    """Learner name: the user's weight."""
    OFF = "off"
    """Learner name: true."""
    ATTRIBUTES = "attributes"
    """One key: the attributes' names, in the order of the table's columns."""
    ATTRIBUTE_ROW = "attribute_row"
    """Class id: its values, null where unknown."""
    ATTRIBUTE_WEIGHT = "attribute_weight"
    """Attribute name: the user's weight."""
    ATTRIBUTE_DESCRIPTION = "attribute_description"
    """Attribute name: the words that are read in its place."""
    ATTRIBUTE_ANSWER = "attribute_answer"
    """Anchor: by attribute name, whether the sample has it."""
    SETTING = "setting"
    """A field of `Settings`: its value."""
    ENCODER = "encoder"
    """Position: an `EncoderSpec`."""
    FEATURES = "features"
    """Position: the name of a folder under `features/`."""
    BATCH = "batch"
    """Position: the fields of an `Addition`, whose samples are under `batches/`."""
    CLUSTERS = "clusters"
    """Axis ("learners" or "classes"): the clusters of the Learners view, in order."""
    QUESTION = "question"
    """Anchor: its place in the audit under way, the prediction, and any answer with its author."""
    AUDIT = "audit"
    """Position: a finished audit's pairs of prediction and answer."""
    SEARCH = "search"
    """Class id: its `Search`."""
    TEST = "test"
    """Anchor: its answer in the test set. Such a sample has no label and is not junk."""
    ANCHOR = "anchor"
    """Anchor: a sample's [id, fingerprint, label in the source], then "absent" if it has left
    the source or "added" if it is of a batch. Outside the history."""
    SOURCE_CHANGE = "source_change"
    """Anchor: a `SourceChange` that nobody has dealt with yet. Outside the history."""
    GIVEN = "given"
    """Anchor: its label when `--labels` last named it. Outside the history."""
    IMPORTED = "imported"
    """The start of a fingerprint: a mark for each returned row that changed its label."""
    ADOPTED = "adopted"
    """The start of a fingerprint: true if another project's label was taken.
    Outside the history."""
    WAITING = "waiting"
    """The blob that lists some samples which came at once: how many of them, from its start, wait
    to be encoded. Outside the history."""
    BROUGHT = "brought"
    """A sample's integer key, in hex: true if it is encoded out of turn. Outside the history."""
    ORIGIN = "origin"
    """Facts about the source and how it is read. Outside the history."""


class SourceChange(StrEnum):
    """What happened in the source to a labelled sample."""

    CONTENT = "content"
    MISSING = "missing"
    UNLABELLED = "unlabelled"
    """The source lost all its labels at once."""


LABEL_KINDS = frozenset({DecisionKind.LABEL, DecisionKind.ANSWER})
"""The kinds that say what a sample is."""
KINDS_BY_CLASS = (
    DecisionKind.CLASS,
    DecisionKind.ATTRIBUTE_ROW,
    DecisionKind.SEARCH,
)
"""The kinds keyed by class id, which go when their class does."""


REST = -2
"""The id of "not NAME", where one class of a multi-label project is seen as two."""


@dataclass(frozen=True)
class ClassRecord:
    id: int
    """Stays through renames, and chooses the class's colour."""
    name: str
    description: str = ""
    aliases: tuple[str, ...] = ()
    """Earlier names, and those of classes merged into it, as files may still spell it."""


@dataclass(frozen=True)
class Settings:
    method: MethodName = "auto"
    seed: int = 0
    use_pool: bool = True
    among: str | list[str] = "all"
    """The default candidates of `predict` and `evaluate`: "all", "unseen" or class names."""
    truth: str | None = None
    """The blob that holds the ground truth which the user gave."""
    multilabel: bool = False
    """Whether each class is a yes-or-no question of its own."""


@dataclass(frozen=True)
class Decisions:
    revisions: Mapping[str, int] = field(default_factory=dict)
    values: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    def refreshed(self, transaction: Transaction) -> "Decisions":
        """The stored decisions, reading only the kinds that changed since these."""
        revisions = transaction.revisions()
        if revisions == self.revisions:
            return self
        values = {
            kind: self[kind]
            if self.revisions.get(kind) == revision
            else transaction.decisions(kind)
            for kind, revision in revisions.items()
            if kind != DecisionKind.AUTHOR
        }
        return Decisions(revisions, values)

    def changed(self, changes: Changes) -> "Decisions":
        """As they would be after these changes. No stored state has the revisions that it gives."""
        values = {kind: dict(self[kind]) for kind, _ in changes}
        for (kind, key), value in json.loads(json.dumps([*changes.items()])):
            values[kind][key] = value
        for kind, held in values.items():
            values[kind] = {key: value for key, value in held.items() if value is not None}
        revisions = dict.fromkeys(values, next(_UNSTORED))
        return Decisions({**self.revisions, **revisions}, {**self.values, **values})

    def __getitem__(self, kind: str) -> Mapping[str, Any]:
        return self.values.get(kind, {})

    def ordered(self, kind: str) -> list[Any]:
        """The values of a kind whose keys are numbers, in their order."""
        return [self[kind][key] for key in sorted(self[kind], key=int)]

    @property
    def revision(self) -> int:
        return max(self.revisions.values(), default=0)

    @cached_property
    def decided(self) -> set[str]:
        """The anchors of the samples that have a label or an answer, or are junk."""
        kinds = *LABEL_KINDS, DecisionKind.JUNK, DecisionKind.TEST
        return {anchor for kind in kinds for anchor in self[kind]}

    @cached_property
    def settings(self) -> Settings:
        return Settings(**self[DecisionKind.SETTING])

    @cached_property
    def classes(self) -> tuple[ClassRecord, ...]:
        """A class's place here is its number in every array."""
        return tuple(
            ClassRecord(**record | {"aliases": tuple(record["aliases"])})
            for record in self.ordered(DecisionKind.CLASS)
        )

    @property
    def class_names(self) -> list[str]:
        return [record.name for record in self.classes]

    @property
    def descriptions(self) -> dict[str, str]:
        """Each class's description, or "", by its name."""
        return {record.name: record.description for record in self.classes}

    @cached_property
    def _numbers(self) -> dict[str, int]:
        numbers = {record.id: number for number, record in enumerate(self.classes)}
        return {key: numbers[record.id] for key, record in by_name(self.classes).items()}

    def find_class(self, name: str) -> int | None:
        """The number of the class with this name, or else that once had it."""
        return look_up(self._numbers, name)

    def name_now(self, name: str) -> str:
        """What a class is called after any renaming or merging; an unknown name as it is."""
        number = self.find_class(name)
        return name if number is None else self.classes[number].name

    def class_number(self, name: str) -> int:
        number = self.find_class(name)
        if number is None:
            raise unknown("class", "name", name, self.class_names)
        return number


def by_name(classes: Collection[ClassRecord]) -> dict[str, ClassRecord]:
    """Classes for `look_up`. An exact name outranks another spelling, and that a former name.

    A project of format 1 can have two classes with one `class_key`.
    """
    return (
        {class_key(alias): record for record in classes for alias in record.aliases}
        | {class_key(record.name): record for record in classes}
        | {record.name: record for record in classes}
    )


def all_names(classes: Iterable[ClassRecord]) -> list[str]:
    """The classes' names, present and former."""
    return [name for record in classes for name in (record.name, *record.aliases)]


def look_up(classes: Mapping[str, _Found], name: str) -> _Found | None:
    return classes[name] if name in classes else classes.get(class_key(name))
