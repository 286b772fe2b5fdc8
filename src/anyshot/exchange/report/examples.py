"""The samples that a report shows."""

from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from anyshot.errors import AnyshotError
from anyshot.exchange.report.paths import without_folders
from anyshot.numerics.arrays import IntArray
from anyshot.progress import Progress
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.sources import thumbnail

MOST_CLASSES = 200
"""So many of the largest classes get examples, which keeps a report to a few megabytes."""

_IMAGES, _TEXTS = 3, 2
_SIDE = 112
_CHARACTERS = 160


@dataclass(frozen=True)
class Example:
    id: str
    image: str | None
    """A data URL."""
    text: str | None


@dataclass(frozen=True)
class ClassExamples:
    shots: list[Example]
    random: list[Example]
    """Drawn from the predictions at random, since the surest would flatter the model."""
    unsure: list[Example]


def by_class(snapshot: Snapshot, progress: Progress) -> dict[str, ClassExamples]:
    """Empty where the samples have nothing to show."""
    source, supervision = snapshot.dataset.source, snapshot.supervision
    if source.images is None and source.samples["text"].is_null().all():
        return {}
    n = _TEXTS if source.images is None else _IMAGES
    predictions, names = snapshot.model.predictions, snapshot.decisions.class_names
    random = np.random.default_rng(snapshot.decisions.settings.seed)
    pool, shots = random.permutation(supervision.pool), supervision.shots
    sizes = snapshot.shots_by_class + predictions.counts(pool, len(names))
    largest = np.argsort(-sizes, kind="stable")[:MOST_CLASSES].tolist()
    found = {}
    for done, number in enumerate(largest, 1):
        members = predictions.has_any([number])
        drawn, others = np.split(pool[members[pool]], [n])
        unsure = others[np.argsort(predictions.confidence[others])]
        groups = shots[snapshot.answers(number)[shots] == 1], drawn, unsure
        found[names[number]] = ClassExamples(*(shown(snapshot, rows[:n]) for rows in groups))
        progress("Choosing examples", done, len(largest))
    return found


def shown(snapshot: Snapshot, rows: IntArray) -> list[Example]:
    """Those of the rows that have an image or a text."""
    source = snapshot.dataset.source
    examples, private = [], without_folders()
    for row in rows.tolist():
        image, text = None, source.samples["text"][row]
        if source.images is not None:
            with suppress(AnyshotError):
                content = b64encode(thumbnail(source.images, row, _SIDE)).decode()
                image = f"data:image/jpeg;base64,{content}"
        if text and len(text) > _CHARACTERS:
            text = text[:_CHARACTERS].rstrip() + "…"
        if image or text:
            examples.append(Example(private(source.samples["id"][row]), image, text))
    return examples
