"""What a person decided, and the history of those decisions, in the project's SQLite file.

A decision is a JSON value under a (kind, key). An edit records each value it replaces, so undo,
redo and restoring an earlier state work alike for every kind.
"""

import io
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.project.storage.authors import Author, person_key
from anyshot.project.storage.database import Database, create

FIRST_EDIT = 1
"""The edit that created the project, which cannot be undone."""

Changes = Mapping[tuple[str, str], Any]
"""New values by (kind, key); None deletes."""

AUTHORS = "author"
"""The kind that says who gave each label. It goes with other kinds, and no fit needs it."""

_FEW_VALUES = 1_000
"""After a write of more values than this, reading a kind again is as quick as following it."""
_MARKS = "marks-"
_OWN = "author IS :name AND (:tab IS NULL OR tab = :tab)"
"""An author's edits. In a tab, only that tab's: others may work under the same default name."""
_Text = tuple[str, str, str | None]


@dataclass(frozen=True)
class Effect:
    """What an edit did to the predictions."""

    changed: int
    """Pool samples whose predicted class changed."""
    shots: int
    mean_confidence: float | None
    """Over the pool; None while there are no predictions."""
    accuracy: float | None
    """Over the pool samples that have ground truth, if any do."""
    test_accuracy: float | None = None
    """On the test set, if the project had one."""


@dataclass(frozen=True)
class Edit:
    """One step of the history."""

    id: int
    time: str
    summary: str
    kinds: tuple[str, ...]
    """The kinds of decision that it changed, such as "label" or "weight"."""
    undone: bool
    effect: Effect | None
    """None if the program stopped between saving the edit and predicting with it."""
    author: str | None
    """None for what was taken from the source, and in projects from before authors were kept."""


class Change(NamedTuple):
    """A decision that an edit changed, with its values as JSON. None is no value."""

    kind: str
    key: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class _Written:
    """The values that one revision set, and the kinds' revisions before it."""

    before: Mapping[str, int]
    revision: int
    values: list[_Text]


class _Known:
    """Each kind's decisions as last read or written here, so that a label does not reread all."""

    def __init__(self) -> None:
        self.kinds: dict[str, tuple[int | None, Mapping[str, Any]]] = {}
        """By kind: a committed revision, and the decisions then."""

    def follow(self, written: _Written) -> None:
        for kind in {row[0] for row in written.values} & {*self.kinds}:
            revision, known = self.kinds[kind]
            if revision == written.before.get(kind) and len(written.values) <= _FEW_VALUES:
                own = (row[1:] for row in written.values if row[0] == kind)
                values = {**known, **{key: json.loads(text or "null") for key, text in own}}
                kept = {key: values[key] for key in sorted(values) if values[key] is not None}
                self.kinds[kind] = written.revision, kept


class Transaction:
    """Reads and writes that take effect together or not at all."""

    def __init__(self, connection: sqlite3.Connection, known: _Known) -> None:
        self._sql = connection
        self._known = known
        self.written: list[_Written] = []

    def revisions(self) -> dict[str, int]:
        """For each kind, the revision of the project in which it last changed."""
        return dict(self._sql.execute("SELECT kind, revision FROM revisions"))

    def decisions(self, kind: str) -> Mapping[str, Any]:
        """Every decision of a kind, in the order of their keys."""
        if self.written:
            return self._read(kind)
        revision, known = self.revisions().get(kind), self._known.kinds.get(kind)
        if known is None or known[0] != revision:
            known = self._known.kinds[kind] = revision, self._read(kind)
        return known[1]

    def decision(self, kind: str, key: str) -> Any:
        return json.loads(self._stored(kind, key) or "null")

    def spelling(self, name: str) -> str:
        """A person's name as the project first had it."""
        query = "SELECT ifnull((SELECT name FROM people WHERE key = ?), ?)"
        return self._sql.execute(query, (person_key(name), name)).fetchone()[0]

    def put_person(self, name: str) -> None:
        self._sql.execute("INSERT OR IGNORE INTO people VALUES (?, ?)", (person_key(name), name))

    def blob(self, name: str) -> bytes | None:
        row = self._sql.execute("SELECT content FROM blobs WHERE name = ?", (name,)).fetchone()
        return None if row is None else row[0]

    def blobs(self, prefix: str) -> dict[str, bytes]:
        """The blobs whose names start with `prefix`."""
        return dict(self._sql.execute("SELECT * FROM blobs WHERE name GLOB ?", (f"{prefix}*",)))

    def put_blob(self, name: str, content: bytes) -> None:
        self._sql.execute("INSERT OR REPLACE INTO blobs VALUES (?, ?)", (name, content))

    def note(self, changes: Changes) -> None:
        """Write outside the history, where undo does not reach."""
        self._write([(*place, _text(value)) for place, value in changes.items()])

    def edit(self, summary: str, changes: Changes, author: Author | None = None) -> int | None:
        """Write an edit and return its id, or None if it would change nothing."""
        values = ((*place, _text(value)) for place, value in changes.items())
        return self._edit(summary, values, author)

    def replay(self, edit: Edit, undone: bool) -> None:
        """Undo or redo an edit. `project.undoing` tells when that is safe."""
        side = "before" if undone else "after"
        rows = self._sql.execute(
            f"SELECT kind, key, {side} FROM changes WHERE edit = ?", (edit.id,)
        )
        self._write(rows.fetchall())
        self._sql.execute("UPDATE edits SET undone = ? WHERE id = ?", (undone, edit.id))

    def restore(self, summary: str, edit: int, author: Author) -> int | None:
        """Return to the state just after `edit`, as a new edit that can itself be undone."""
        self.find(edit)
        queries = (
            "before FROM changes JOIN edits ON id = edit"
            " WHERE NOT undone AND id > ? ORDER BY id DESC",
            "after FROM changes JOIN edits ON id = edit"
            " WHERE undone AND dropped_by IS NULL AND id <= ? ORDER BY id",
        )
        values = {
            (kind, key): value
            for query in queries
            for kind, key, value in self._sql.execute(f"SELECT kind, key, {query}", (edit,))
        }
        return self._edit(summary, ((*place, value) for place, value in values.items()), author)

    def retract(self, edit: int) -> bool:
        """Leave things as if an edit had never been made, what redo would do included.

        That is refused, with False, once a later edit has been made.
        """
        last = self._edits("WHERE NOT undone ORDER BY id DESC LIMIT 1")
        if last[0].id != edit or self.neighbours()[1] is not None:
            return False
        self.replay(last[0], undone=True)
        self._sql.execute("DELETE FROM edits WHERE id = ?", (edit,))
        self._sql.execute("UPDATE edits SET dropped_by = NULL WHERE dropped_by = ?", (edit,))
        return True

    def history(self) -> list[Edit]:
        return self._edits("ORDER BY id")

    def neighbours(self, author: Author | None = None) -> tuple[Edit | None, Edit | None]:
        """The last edit that is in effect and the first that is undone, of one author or of all."""
        own, who = (_OWN, self._who(author)) if author else ("TRUE", {})
        last = f"WHERE NOT undone AND id > {FIRST_EDIT} AND {own} ORDER BY id DESC LIMIT 1"
        done = self._edits(last, **who)
        undone = self._edits(f"WHERE undone AND {own} ORDER BY id LIMIT 1", **who)
        return next(iter(done), None), next(iter(undone), None)

    def edits_of_others(self, author: Author, after: int) -> list[Edit]:
        """The edits in effect since a step that are not the author's own."""
        clause = f"WHERE NOT undone AND id > :after AND NOT ({_OWN}) ORDER BY id"
        return self._edits(clause, after=self.find(after).id, **self._who(author))

    def crossed(self, edit: Edit) -> list[Edit]:
        """The edits that an undo or redo of this one would go past, the first in turn first."""
        if edit.undone:
            return self._edits("WHERE undone AND id < :id ORDER BY id", id=edit.id)
        return self._edits("WHERE NOT undone AND id > :id ORDER BY id DESC", id=edit.id)

    def find(self, edit: int) -> Edit:
        edits = self._edits("WHERE id = :id", id=edit) if 0 < edit < 2**63 else []
        if not edits:
            raise AnyshotError(f"The history has no step {edit}.")
        return edits[0]

    def changes(self, edit: int) -> list[Change]:
        query = "SELECT kind, key, before, after FROM changes WHERE edit = ?"
        return list(map(Change._make, self._sql.execute(query, (edit,))))

    def replaced(self, edit: int) -> Changes:
        """The values that an edit replaced."""
        rows = self._sql.execute("SELECT kind, key, before FROM changes WHERE edit = ?", (edit,))
        return {(kind, key): json.loads(before or "null") for kind, key, before in rows}

    def record_effect(self, edit: int, effect: Effect) -> None:
        """The edit stands, so the undone edits that it dropped are not needed for `retract`."""
        self._sql.execute("DELETE FROM edits WHERE dropped_by <= ?", (edit,))
        self._sql.execute(
            """UPDATE edits SET changed = ?, shots = ?, mean_confidence = ?, accuracy = ?,
            test_accuracy = ? WHERE id = ?""",
            (*astuple(effect), edit),
        )

    def record_marks(self, edit: int, marks: bytes) -> None:
        """Keep which answers of the test set were predicted rightly after an edit."""
        self.put_blob(f"{_MARKS}{edit}", marks)

    def marks(self) -> dict[int, bytes]:
        """By edit, those that have left the history included."""
        return {int(name.removeprefix(_MARKS)): each for name, each in self.blobs(_MARKS).items()}

    def _read(self, kind: str) -> dict[str, Any]:
        rows = self._sql.execute(
            "SELECT key, value FROM decisions WHERE kind = ? ORDER BY key", (kind,)
        ).fetchall()
        values = json.loads(f"[{','.join(value for _, value in rows)}]")
        return dict(zip((key for key, _ in rows), values, strict=True))

    def _stored(self, kind: str, key: str) -> str | None:
        query = "SELECT (SELECT value FROM decisions WHERE kind = ? AND key = ?)"
        return self._sql.execute(query, (kind, key)).fetchone()[0]

    def _who(self, author: Author | None) -> dict[str, str | None]:
        name, tab = (self.spelling(author.name), author.tab) if author else (None, None)
        return {"name": name, "tab": tab}

    def _edit(self, summary: str, values: Iterable[_Text], author: Author | None) -> int | None:
        changes = [
            (kind, key, before, after)
            for kind, key, after in values
            if (before := self._stored(kind, key)) != after
        ]
        if not changes:
            return None
        if author:
            self.put_person(author.name)
        edit = self._sql.execute(
            "INSERT INTO edits (time, summary, kinds, author, tab) VALUES (?, ?, ?, ?, ?)",
            (
                datetime.now(UTC).isoformat(timespec="seconds"),
                summary,
                " ".join(sorted({change[0] for change in changes} - {AUTHORS})),
                *self._who(author).values(),
            ),
        ).lastrowid
        self._sql.execute(
            "UPDATE edits SET dropped_by = ? WHERE undone AND dropped_by IS NULL", (edit,)
        )
        self._sql.executemany(
            "INSERT INTO changes VALUES (?, ?, ?, ?, ?)", ((edit, *change) for change in changes)
        )
        self._write([(kind, key, after) for kind, key, _, after in changes])
        return edit

    def _write(self, values: list[_Text]) -> None:
        if not values:
            return
        self._sql.executemany(
            "INSERT OR REPLACE INTO decisions VALUES (?, ?, ?)",
            (row for row in values if row[2] is not None),
        )
        self._sql.executemany(
            "DELETE FROM decisions WHERE kind = ? AND key = ?",
            (row[:2] for row in values if row[2] is None),
        )
        revision = max((before := self.revisions()).values(), default=0) + 1
        self.written.append(_Written(before, revision, values))
        self._sql.executemany(
            "INSERT OR REPLACE INTO revisions VALUES (?, ?)",
            ((kind, revision) for kind in {row[0] for row in values}),
        )

    def _edits(self, clause: str, **parameters: int | str | None) -> list[Edit]:
        rows = self._sql.execute(
            f"""SELECT id, time, summary, kinds, undone, author, changed, shots, mean_confidence,
            accuracy, test_accuracy FROM (SELECT * FROM edits WHERE dropped_by IS NULL) {clause}""",
            parameters,
        )
        return [
            Edit(
                number,
                time,
                summary,
                tuple(kinds.split()),
                bool(undone),
                None if effect[0] is None else Effect(*effect),
                author,
            )
            for number, time, summary, kinds, undone, author, *effect in rows
        ]


class Store:
    """Safe to share between threads and processes. Opening it checks the file for damage."""

    def __init__(self, folder: Path) -> None:
        self._database = Database(folder)
        self._known = _Known()

    @classmethod
    def create(cls, folder: Path) -> "Store":
        create(folder)
        return cls(folder)

    def notes(self) -> list[str]:
        return self._database.notes()

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[Transaction]:
        with self._database.writing() if write else self._database.reading() as sql:
            yield (transaction := Transaction(sql, self._known))
        for written in transaction.written:
            self._known.follow(written)
        if transaction.written:
            self._database.back_up()


def as_blob(table: pl.DataFrame) -> bytes:
    """What `pl.read_parquet` reads back."""
    table.write_parquet(content := io.BytesIO())
    return content.getvalue()


def _text(value: Any) -> str | None:
    return None if value is None else json.dumps(value, allow_nan=False)
