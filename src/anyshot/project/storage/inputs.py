"""The files that a project was given, which no output may replace."""

import os
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

from anyshot.cache.keys import digest
from anyshot.errors import AnyshotError
from anyshot.project.storage.decisions import DecisionKind
from anyshot.project.storage.store import Store

_BLOBS = "input-"


def remember(store: Store, *given: Any) -> None:
    """Keep the paths among these values, such as those of a truth or an attribute table."""
    paths = {os.fsencode(path.resolve()) for path in _paths(given)}
    # A project on a read-only disk can still be evaluated.
    with suppress(AnyshotError):
        if new := paths - set(map(os.fsencode, _remembered(store))):
            with store.transaction(write=True) as transaction:
                for path in new:
                    transaction.put_blob(_BLOBS + digest(path), path)


def check_output(output: Path | None, *given: Any, store: Store | None = None) -> None:
    """Refuse to replace a path among the `given` values or the `store`'s, or a file within one.

    Files are compared, not names, so links, `..` and letter case make no difference.
    """
    if output is None or not (target := Path(os.path.realpath(output))).exists():
        return
    for path in _paths([*given, *(_remembered(store) if store else ())]):
        if any(place.samefile(path) for place in (target, *target.parents)):
            raise AnyshotError(f"Writing {output} would overwrite {path}. Choose another name.")
    if store and target.is_file():
        with store.transaction() as transaction:
            signature = transaction.decisions(DecisionKind.ORIGIN).get("options", {})
        # An option's file is known by its content too, wherever it has moved to.
        if signature and digest(target.read_bytes()) in signature.values():
            raise AnyshotError(
                f"Writing {output} would overwrite a table that the project was given. "
                "Choose another name."
            )


def _remembered(store: Store) -> list[str]:
    with store.transaction() as transaction:
        return [os.fsdecode(path) for path in transaction.blobs(_BLOBS).values()]


def _paths(values: Any) -> list[Path]:
    # Unlike `Path.exists`, this accepts a list of classes too long to be a file's name.
    return [Path(v) for v in values if isinstance(v, str | PathLike) and os.path.exists(v)]  # noqa: PTH110
