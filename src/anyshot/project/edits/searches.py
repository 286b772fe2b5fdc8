"""The edits of a search for one class: its words, and its random samples."""

from dataclasses import replace
from typing import Any

from anyshot.messages import quoted
from anyshot.project.edits.draft import Draft
from anyshot.project.storage.decisions import DecisionKind
from anyshot.project.storage.searches import Search


def start(draft: Draft, name: str, words: str) -> str:
    """Set the search words of a class, which is added if it is new."""
    record = draft.ensure_class(name)
    update(draft, record.name, words=words)
    return f"Searched for {record.name} by {quoted(words) if words else 'its shots and name'}"


def update(draft: Draft, name: str, **fields: Any) -> None:
    """Change some fields of a class's `Search`."""
    class_id = draft.existing_class(name).id
    search = Search.read(draft.get(DecisionKind.SEARCH, class_id))
    draft.put(DecisionKind.SEARCH, class_id, replace(search, **fields).stored())
