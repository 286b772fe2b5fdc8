"""The attribute table and weights of one revision of a project."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from anyshot.messages import unknown
from anyshot.numerics.arrays import BoolArray, FloatArray
from anyshot.project.storage.decisions import DecisionKind, Decisions

KINDS = (
    DecisionKind.ATTRIBUTES,
    DecisionKind.ATTRIBUTE_ROW,
    DecisionKind.ATTRIBUTE_WEIGHT,
    DecisionKind.ATTRIBUTE_DESCRIPTION,
    DecisionKind.ATTRIBUTE_ANSWER,
)
"""The decisions that steer the attribute model."""
NAMES_KEY = "names"
NOTES_KEY = "notes"
"""Beside the names: what was inferred in reading the table's file."""


@dataclass(frozen=True)
class StoredAttributes:
    names: tuple[str, ...]
    values: FloatArray
    """(n_classes, n_attributes) on the user's own scale, NaN where unknown."""
    weights: FloatArray
    descriptions: tuple[str, ...]
    """Empty for an attribute that is read by its name."""

    @classmethod
    def of(cls, decisions: Decisions) -> Self:
        names = tuple(decisions[DecisionKind.ATTRIBUTES].get(NAMES_KEY, ()))
        values = np.full((len(decisions.classes), len(names)), np.nan)
        for number, record in enumerate(decisions.classes):
            row = decisions[DecisionKind.ATTRIBUTE_ROW].get(str(record.id), ())
            values[number, : len(row)] = row
        weights = decisions[DecisionKind.ATTRIBUTE_WEIGHT]
        descriptions = decisions[DecisionKind.ATTRIBUTE_DESCRIPTION]
        return cls(
            names,
            values,
            np.array([weights.get(name, 1.0) for name in names]),
            tuple(descriptions.get(name, "") for name in names),
        )

    @property
    def described(self) -> BoolArray:
        """(n_classes,) which classes have any known attribute."""
        return np.logical_not(np.isnan(self.values).all(axis=1))

    def number(self, attribute: str) -> int:
        if attribute not in self.names:
            raise unknown("attribute", "name", attribute, self.names)
        return self.names.index(attribute)
