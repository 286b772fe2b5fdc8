"""The classes that a prediction may choose among."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from anyshot.errors import AnyshotError, AnyshotWarning
from anyshot.messages import listed, option
from anyshot.numerics.arrays import BoolArray, FloatArray
from anyshot.sources import match_classes, read_classes

Among = str | Sequence[str]
"""Candidate classes: "all", "unseen" (those without shots) or a sequence of names."""


def read_among(among: Any, known: Sequence[str]) -> Among:
    if isinstance(among, str) and among in ("all", "unseen"):
        return among
    given = read_classes(among).names
    spellings = match_classes(given, known)
    names = [spellings.get(name, name) for name in given]
    # A published list of test classes may name more than a part of its data set has.
    absent = [name for name in names if name not in known]
    if 0 < len(absent) < len(names):
        warnings.warn(
            f"The candidates {listed(absent)} are not among the classes.",
            AnyshotWarning,
            stacklevel=1,
        )
        return [name for name in names if name in known]
    return names


def candidate_classes(among: Among, seen: BoolArray, number: Callable[[str], int]) -> BoolArray:
    """(n_classes,) the classes that `among` allows; `number` finds a class by its name."""
    if among == "all":
        return np.ones_like(seen)
    if among == "unseen":
        if seen.all():
            raise AnyshotError(
                f"Every class has shots, so none is unseen. Use {option('among', 'all')}."
            )
        return ~seen
    return np.isin(np.arange(len(seen)), [number(name) for name in among])


def limited(distributions: FloatArray, candidates: BoolArray) -> FloatArray:
    """The distributions given that each sample belongs to one of the candidate classes.

    What a row leaves for no class at all stays so.
    """
    if candidates.all():
        return distributions
    kept = distributions * candidates
    totals = kept.sum(axis=1, keepdims=True)
    return kept * distributions.sum(axis=1, keepdims=True) / np.where(totals > 0, totals, 1)
