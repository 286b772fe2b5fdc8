"""Holding out samples and classes, the same way for a seed."""

import numpy as np

from anyshot.numerics.arrays import BoolArray, IntArray

N_FOLDS = 4


def ranks(labels: IntArray, seed: int) -> IntArray:
    """Each shot's place in a random order of its class's shots."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    order = shuffled[np.argsort(labels[shuffled], kind="stable")]
    counts, places = np.bincount(labels), np.empty_like(order)
    places[order] = np.arange(len(order)) - (counts.cumsum() - counts)[labels[order]]
    return places


def sample_folds(labels: IntArray, seed: int) -> IntArray:
    """A fold for each shot, with every class spread over the folds and their sizes about equal."""
    return (ranks(labels, seed) + (np.bincount(labels) > 0).cumsum()[labels]) % N_FOLDS


def class_folds(seen: BoolArray, seed: int, repeats: int = 1, least: int = 1) -> list[BoolArray]:
    """Masks of the classes to hold out, `least` or more at a time, while 2 or more remain."""
    classes, rng = np.flatnonzero(seen), np.random.default_rng(seed)
    if len(classes) < least + 2:
        return []
    n_folds = min(N_FOLDS, len(classes) // least)
    return [
        np.isin(np.arange(len(seen)), group)
        for _ in range(repeats)
        for group in np.array_split(rng.permutation(classes), n_folds)
        if len(group) <= len(classes) - 2
    ]
