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
from typing import Any

import polars as pl

from anyshot.errors import AnyshotError
from anyshot.project.storage.database import Database, create

FIRST_EDIT = 1
"""The edit that created the project, which cannot be undone."""

Changes = Mapping[tuple[str, str], Any]
"""New values by (kind, key); None deletes."""

_MARKS = "marks-"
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


class Transaction:
    """Reads and writes that take effect together or not at all."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection
        self.decided = False
        """Whether it has written a decision."""

    def revisions(self) -> dict[str, int]:
        """For each kind, the revision of the project in which it last changed."""
        return dict(self._sql.execute("SELECT kind, revision FROM revisions"))

    def decisions(self, kind: str) -> dict[str, Any]:
        """Every decision of a kind."""
        rows = self._sql.execute(
            "SELECT key, value FROM decisions WHERE kind = ? ORDER BY key", (kind,)
        ).fetchall()
        values = json.loads(f"[{','.join(value for _, value in rows)}]")
        return dict(zip((key for key, _ in rows), values, strict=True))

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

    def edit(self, summary: str, changes: Changes) -> int | None:
        """Write an edit and return its id, or None if it would change nothing."""
        return self._edit(summary, ((*place, _text(value)) for place, value in changes.items()))

    def undo(self) -> Edit:
        edit, _ = self.neighbours()
        if edit is None:
            raise AnyshotError("There is nothing to undo.")
        return self._replay(edit, undone=True)

    def redo(self) -> Edit:
        _, edit = self.neighbours()
        if edit is None:
            raise AnyshotError("There is nothing to redo.")
        return self._replay(edit, undone=False)

    def restore(self, summary: str, edit: int) -> int | None:
        """Return to the state just after `edit`, as a new edit that can itself be undone."""
        target = self.find(edit)
        if target.undone:
            query = """after FROM changes JOIN edits ON id = edit
                WHERE undone AND dropped_by IS NULL AND id <= ? ORDER BY id"""
        else:
            query = """before FROM changes JOIN edits ON id = edit
                WHERE NOT undone AND id > ? ORDER BY id DESC"""
        rows = self._sql.execute(f"SELECT kind, key, {query}", (edit,))
        values = {(kind, key): value for kind, key, value in rows}
        return self._edit(summary, ((*place, value) for place, value in values.items()))

    def retract(self, edit: int) -> bool:
        """Leave things as if an edit had never been made, what redo would do included.

        That is refused, with False, once a later edit has been made.
        """
        last = self._edits("WHERE NOT undone ORDER BY id DESC LIMIT 1")
        if last[0].id != edit or self.neighbours()[1] is not None:
            return False
        self._replay(last[0], undone=True)
        self._sql.execute("DELETE FROM edits WHERE id = ?", (edit,))
        self._sql.execute("UPDATE edits SET dropped_by = NULL WHERE dropped_by = ?", (edit,))
        return True

    def history(self) -> list[Edit]:
        return self._edits("ORDER BY id")

    def neighbours(self) -> tuple[Edit | None, Edit | None]:
        """The edits that undo and redo would act on."""
        done = self._edits("WHERE NOT undone AND id > ? ORDER BY id DESC LIMIT 1", FIRST_EDIT)
        undone = self._edits("WHERE undone ORDER BY id LIMIT 1")
        return next(iter(done), None), next(iter(undone), None)

    def find(self, edit: int) -> Edit:
        edits = self._edits("WHERE id = ?", edit) if 0 < edit < 2**63 else []
        if not edits:
            raise AnyshotError(f"The history has no step {edit}.")
        return edits[0]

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

    def _edit(self, summary: str, values: Iterable[_Text]) -> int | None:
        changes = []
        for kind, key, after in values:
            (before,) = self._sql.execute(
                "SELECT (SELECT value FROM decisions WHERE kind = ? AND key = ?)", (kind, key)
            ).fetchone()
            if before != after:
                changes.append((kind, key, before, after))
        if not changes:
            return None
        edit = self._sql.execute(
            "INSERT INTO edits (time, summary, kinds) VALUES (?, ?, ?)",
            (
                datetime.now(UTC).isoformat(timespec="seconds"),
                summary,
                " ".join(sorted({change[0] for change in changes})),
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

    def _replay(self, edit: Edit, undone: bool) -> Edit:
        side = "before" if undone else "after"
        rows = self._sql.execute(
            f"SELECT kind, key, {side} FROM changes WHERE edit = ?", (edit.id,)
        )
        self._write(rows.fetchall())
        self._sql.execute("UPDATE edits SET undone = ? WHERE id = ?", (undone, edit.id))
        return edit

    def _write(self, values: list[_Text]) -> None:
        self.decided |= bool(values)
        self._sql.executemany(
            "INSERT OR REPLACE INTO decisions VALUES (?, ?, ?)",
            (row for row in values if row[2] is not None),
        )
        self._sql.executemany(
            "DELETE FROM decisions WHERE kind = ? AND key = ?",
            (row[:2] for row in values if row[2] is None),
        )
        revision = max(self.revisions().values(), default=0) + 1
        self._sql.executemany(
            "INSERT OR REPLACE INTO revisions VALUES (?, ?)",
            ((kind, revision) for kind in {row[0] for row in values}),
        )

    def _edits(self, clause: str, *parameters: int) -> list[Edit]:
        rows = self._sql.execute(
            f"""SELECT id, time, summary, kinds, undone, changed, shots, mean_confidence, accuracy,
            test_accuracy FROM (SELECT * FROM edits WHERE dropped_by IS NULL) {clause}""",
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
            )
            for number, time, summary, kinds, undone, *effect in rows
        ]


class Store:
    """Safe to share between threads and processes. Opening it checks the file for damage."""

    def __init__(self, folder: Path) -> None:
        self._database = Database(folder)

    @classmethod
    def create(cls, folder: Path) -> "Store":
        create(folder)
        return cls(folder)

    def notes(self) -> list[str]:
        return self._database.notes()

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[Transaction]:
        with self._database.writing() if write else self._database.reading() as sql:
            yield (transaction := Transaction(sql))
        if transaction.decided:
            self._database.back_up()


def as_blob(table: pl.DataFrame) -> bytes:
    """What `pl.read_parquet` reads back."""
    table.write_parquet(content := io.BytesIO())
    return content.getvalue()


def _text(value: Any) -> str | None:
    return None if value is None else json.dumps(value, allow_nan=False)
