"""`project.attributes`: the Attributes view, with the edits of the table and its weights."""

import warnings
from collections.abc import Mapping
from typing import Any

from anyshot.errors import AnyshotWarning
from anyshot.project.edits import attributes as edits
from anyshot.project.outcome import Outcome
from anyshot.project.samples.dataset import Samples
from anyshot.project.storage import inputs
from anyshot.sources import read_attributes, read_classes
from anyshot.views.attributes import AttributesView
from anyshot.views.attributes.notes import table_notes
from anyshot.views.naming import Names, distinct


class Attributes(AttributesView):
    """Teach classes by a table of their traits, see which traits mislead, and steer them."""

    def steer(self, weights: Mapping[str, float]) -> Outcome:
        """Set some attributes' weights, from 0 to 2, and retrain."""
        return self._workspace.edit(lambda draft: edits.set_weights(draft, weights))

    def reset_weights(self) -> Outcome:
        return self._workspace.edit(edits.reset_weights)

    def reword(self, attribute: str, description: str) -> Outcome:
        """Have the encoder look for these words, or with "" for the attribute's name again."""
        return self._workspace.edit(lambda draft: edits.reword(draft, attribute, description))

    def answer(self, attribute: str, samples: Samples, has: bool | None) -> Outcome:
        """Say that some samples have the attribute, or lack it. None takes the answers back."""
        before = self._workspace.snapshot()
        rows = before.dataset.whole_rows(samples).tolist()
        return self._workspace.edit(lambda draft: edits.answer(draft, attribute, rows, has), before)

    def load(self, table: Any, classes: Any = None) -> Outcome:
        """Replace the table. A row without shots is an unseen class, if `classes` names it."""
        wanted = None if classes is None else read_classes(classes).names
        before = self._workspace.snapshot()
        read = read_attributes(table, before.decisions.class_names, before.attribute_table.names)
        outcome = self._workspace.edit(lambda draft: edits.replace_table(draft, read, wanted))
        inputs.remember(self._workspace.store, table, classes)
        for note in table_notes(self._workspace.snapshot(wait=True)):
            warnings.warn(note, AnyshotWarning, stacklevel=2)
        return outcome

    def edit(self, values: Mapping[str, edits.Values]) -> Outcome:
        """Change cells, given as {class: {attribute: value}}. None is unknown.

        Text is read as in a file: "no" is 0, and "yes" the top of the attribute's scale.
        """
        return self._workspace.edit(lambda draft: edits.set_values(draft, values))

    def describe(self, name: str, values: edits.Values, like: str | None = None) -> Outcome:
        """Add a class by its attributes: those of the class that it is `like`, but for `values`.

        The exact name of a class that exists changes that class. Another spelling of it is refused.
        """
        return self._workspace.edit(lambda draft: edits.describe(draft, name, values, like))

    def add(self, attributes: Names) -> Outcome:
        """Add attributes, unknown for every class."""
        names = distinct(attributes)
        return self._workspace.edit(lambda draft: edits.add_attributes(draft, names))

    def rename(self, attribute: str, new_name: str) -> Outcome:
        return self._workspace.edit(
            lambda draft: edits.rename_attribute(draft, attribute, new_name)
        )

    def delete(self, attribute: str) -> Outcome:
        return self._workspace.edit(lambda draft: edits.delete_attribute(draft, attribute))
