"""What each person has said of a sample, in a form that fits every kind of label."""

from collections.abc import Callable, Iterable, Mapping
from itertools import combinations
from typing import Any, NamedTuple


class Opinion(NamedTuple):
    """The names of the classes that a sample is of, and of those that it is not of.

    A single label is one yes, with no for every other class. Junk is no for every class.
    """

    yes: frozenset[str] = frozenset()
    no: frozenset[str] | None = None
    """None stands for every other class."""

    @classmethod
    def of(cls, yes: Iterable[str], no: Iterable[str] | None = None) -> "Opinion":
        yes = frozenset(yes)
        return cls(yes, None if no is None else frozenset(no) - yes)

    def disputed(self, other: "Opinion") -> frozenset[str]:
        """The classes to which one says yes and the other no."""
        return self._denied(other.yes) | other._denied(self.yes)

    def over(self, earlier: "Opinion | None") -> "Opinion":
        """This, with what an earlier opinion says of the classes that this leaves open."""
        if earlier is None or self.no is None:
            return self
        if earlier.no is None:
            return self if self.disputed(earlier) or not earlier.yes else earlier
        return Opinion.of(earlier.yes - self.no | self.yes, earlier.no | self.no)

    def within(self, other: "Opinion") -> "Opinion | None":
        """The part of this that the other says too, if there is any."""
        if self.no is None:
            return self if self.yes == other.yes else None
        shared = Opinion(self.yes & other.yes, other._denied(self.no))
        return shared if any(shared) else None

    def about(self, classes: frozenset[str]) -> "Opinion":
        """Of answers for several classes, those for these. A single label stays whole."""
        return self if self.no is None else Opinion(self.yes & classes, self.no & classes)

    def _denied(self, names: frozenset[str]) -> frozenset[str]:
        return names - self.yes if self.no is None else names & self.no


Opinions = dict[str, Opinion]
"""By person, the latest last."""


def read_opinions(stored: Mapping[str, Any] | None, name_now: Callable[[str], str]) -> Opinions:
    """With the classes as they are called after any renaming or merging."""
    return {
        person: Opinion.of(map(name_now, yes), None if no is None else map(name_now, no))
        for person, (yes, no) in (stored or {}).items()
    }


def stored_opinions(opinions: Opinions) -> dict[str, Any] | None:
    return {
        person: [sorted(yes), None if no is None else sorted(no)]
        for person, (yes, no) in opinions.items()
    } or None


def disputed_classes(opinions: Opinions) -> frozenset[str]:
    """The classes on which any two of the people disagree."""
    return frozenset().union(*(a.disputed(b) for a, b in combinations(opinions.values(), 2)))


def author_names(stored: str | Mapping[str, Any] | None) -> list[str]:
    """The people in a decision of the kind "author"."""
    return [stored] if isinstance(stored, str) else list(stored or ())
