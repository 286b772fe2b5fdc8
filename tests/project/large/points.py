"""A large project in small: a cheap and a dear encoder read a point from a text that names it."""

from collections import Counter

import numpy as np
import polars as pl

import anyshot
from anyshot.project.samples import waiting

N, AT_FIRST = 2_000, 500
CLASSES = np.array(["ash", "birch", "cedar", "yew"])
_random = np.random.default_rng(0)
TRUTH = np.where(np.arange(3 * N) % 80 == 79, 3, _random.integers(3, size=3 * N))
"""One sample in 80 is a yew."""
CLEAR, BLURRED = (
    gap * _random.normal(size=(4, 24))[TRUTH] + _random.normal(size=(3 * N, 24))
    for gap in (0.9, 0.85)
)
calls = Counter()


def _read(name, points, texts):
    calls[name] += len(texts)
    words = [text.split() for text in texts]
    broken = [[word == "broken"] for word, _ in words]
    return np.where(broken, np.nan, points[[int(number) for _, number in words]])


def cheap(texts):
    return _read("cheap", BLURRED, texts)


def dear(texts):
    return _read("dear", CLEAR, texts)


def make_small(patch):
    """Lower the limits, and let a function be the first stage, which otherwise takes a model."""
    patch.setattr(waiting, "LARGE", 1_000)
    patch.setattr(waiting, "AT_FIRST", AT_FIRST)
    patch.setattr(waiting, "saves_work", lambda _: True)


def table(rows, broken=()):
    texts = [f"{'broken' if row in broken else 'point'} {row}" for row in rows]
    return pl.DataFrame({"id": [*map(str, rows)], "text": texts})


def true_labels(rows):
    return {str(row): str(CLASSES[TRUTH[int(row)]]) for row in rows}


def make(folder, source=None, **choices):
    source = table(range(N)) if source is None else source
    choices = {"labels": true_labels(range(30)), "encoder": [cheap, dear]} | choices
    return anyshot.create(source, folder / "project", **choices)


def reopen(project):
    return anyshot.open(project.path, encoder=[cheap, dear])


def encoded(project):
    return set(project.workspace.snapshot().dataset.ids)


def waiting_ids(project, rows=range(N)):
    held = encoded(project)
    return [str(row) for row in rows if str(row) not in held]
