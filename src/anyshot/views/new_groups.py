"""Accuracy on new groups, which samples that share a group with a shot would flatter."""

import polars as pl

from anyshot.messages import counted
from anyshot.methods.statistics.groups import grouped_share
from anyshot.methods.statistics.intervals import LEVEL, Share
from anyshot.numerics.arrays import BoolArray, IntArray
from anyshot.sources.tables.label_sets import as_texts


def new_group_accuracy(
    truth: pl.Series, predicted: pl.Series, groups: IntArray, new: BoolArray
) -> Share:
    """On the samples whose group is `new`. With several labels, every class must be right."""
    if isinstance(predicted.dtype, pl.List):
        # A truth that leaves some classes open cannot tell that.
        new = new & ~truth.str.starts_with("{").to_numpy()
    return grouped_share(truth.eq_missing(as_texts(predicted)).to_numpy()[new], groups[new])


def in_new_groups(found: Share | None) -> str:
    """The sentence that goes with an accuracy; empty without a group column."""
    if found is None:
        return ""
    if not found.of:
        return "Each shares a group with a shot, so new groups may do far worse."
    return (
        f"For new groups, expect {found.right / found.of:.1%} right, with a {LEVEL:.0%} interval "
        f"from {found.low:.1%} to {found.high:.1%}: that is of the {counted(found.of, 'sample')} "
        "in groups without a shot."
    )
