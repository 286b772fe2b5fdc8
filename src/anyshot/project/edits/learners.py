"""The edits of which learners are on, how much each counts, and how the matrix groups them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from anyshot.errors import AnyshotError
from anyshot.messages import counted
from anyshot.methods.fewshot.weighting import MAX_WEIGHT
from anyshot.project.edits.draft import Draft
from anyshot.project.storage.decisions import DecisionKind

LOOKS = "{} looks"
"""The key, for an axis, of whether each member's cluster is expanded or hidden."""


def switch(draft: Draft, learners: Sequence[str], names: Collection[str], on: bool) -> str:
    """Switch some of the project's `learners` on or off."""
    for name in names:
        draft.put(DecisionKind.OFF, name, None if on else True)
    _check_any_on(draft, learners)
    subject = next(iter(names)) if len(names) == 1 else counted(len(names), "learner")
    return f"Switched {'on' if on else 'off'} {subject}"


def use(draft: Draft, learners: Sequence[str], names: Collection[str]) -> str:
    for name in learners:
        draft.put(DecisionKind.OFF, name, None if name in names else True)
    _check_any_on(draft, learners)
    return f"Kept {len(names)} of {counted(len(learners), 'learner')} on"


def set_weight(draft: Draft, learners: Sequence[str], name: str, weight: float) -> str:
    """A weight of 0 switches the learner off, and any other switches it on."""
    if not 0 <= weight <= MAX_WEIGHT:
        raise AnyshotError(f"A weight runs from 0 to {MAX_WEIGHT:,g}, not {weight:,.12g}.")
    if weight == 0:
        return switch(draft, learners, [name], on=False)
    draft.put(DecisionKind.WEIGHT, name, None if weight == 1 else float(weight))
    draft.put(DecisionKind.OFF, name, None)
    return f"Set the weight of {name} to {weight_text(weight)}"


def reset(draft: Draft, names: Collection[str]) -> str:
    for name in names:
        draft.put(DecisionKind.WEIGHT, name, None)
    return f"Reset the weight of {next(iter(names)) if len(names) == 1 else 'every learner'}"


def arrange(
    draft: Draft,
    axis: str,
    clusters: Sequence[Mapping[str, Any]],
    looks: Mapping[str, Mapping[str, bool]],
    summary: str,
) -> str:
    """Store the clusters of an axis, and whether some members are expanded or hidden.

    The clusters are a step of the history only if it has a `summary`. The looks never are, so that
    undoing a move leaves them as they are.
    """
    if summary:
        draft.put(DecisionKind.CLUSTERS, axis, clusters)
    elif draft.get(DecisionKind.CLUSTERS, axis) is None:
        draft.outside_history[DecisionKind.CLUSTERS, axis] = clusters
    if looks:
        key = LOOKS.format(axis)
        draft.outside_history[DecisionKind.CLUSTERS, key] = {
            **(draft.get(DecisionKind.CLUSTERS, key) or {}),
            **looks,
        }
    return summary


def weight_text(weight: float) -> str:
    """Three significant digits, with no exponent."""
    return np.format_float_positional(weight, precision=3, fractional=False, trim="-")


def _check_any_on(draft: Draft, learners: Sequence[str]) -> None:
    if all(draft.get(DecisionKind.OFF, name) for name in learners):
        raise AnyshotError("At least one learner must stay on. Switch another on first.")
