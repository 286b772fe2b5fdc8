"""Where the marks of a report's plots go. The templates draw them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from anyshot.numerics import sets
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.features import at_most
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.storage.store import Edit
from anyshot.views.overview import UNSURE
from anyshot.views.trust.audits import Audit

MAP_SIZE = np.array([840, 680])
_MOST_POINTS = 12_000
_MOST_SHOTS = 400
_MOST_NAMES = 60
_NAME_CHARACTERS = 26
_LETTER = np.array([6.4, 15])
"""Roughly the width and height of a letter on the map."""


@dataclass(frozen=True)
class Name:
    text: str
    x: float
    y: float


@dataclass(frozen=True)
class SampleMap:
    """Points are SVG paths of round dots, by class name."""

    size: list[int]
    drawn: int
    dot: float
    sure: dict[str, str]
    unsure: str
    shots: dict[str, str]
    names: list[Name]


@dataclass(frozen=True)
class Curve:
    ticks: range
    """Numbers of shots, from 0 to past the most."""
    floor: float
    """The accuracy at which the axis starts."""
    truth: list[tuple[int, float]]
    """The accuracy against ground truth, as last seen with each number of shots."""


def sample_map(snapshot: Snapshot, layout: FloatArray) -> SampleMap:
    supervision, predictions = snapshot.supervision, snapshot.model.predictions
    extent = np.maximum(np.ptp(layout, axis=0), 1e-6)
    centred = layout - layout.min(axis=0) - extent / 2
    points = centred * np.min((MAP_SIZE - 40) / extent) + MAP_SIZE / 2

    def dots(rows: IntArray) -> str:
        return "".join(f"M{x:.1f} {y:.1f}h0" for x, y in points[rows].tolist())

    names = snapshot.decisions.class_names
    rows = at_most(sets.union(supervision.pool, supervision.shots), _MOST_POINTS, 0)
    is_sure = (predictions.confidence[rows] >= UNSURE) & (predictions.predicted[rows] >= 0)
    sure = _by_class(rows[is_sure], predictions.predicted, names)
    # Thousands of rings would hide the map.
    ringed = supervision.shots if len(supervision.shots) <= _MOST_SHOTS else supervision.shots[:0]
    ringed = ringed[predictions.predicted[ringed] >= 0]
    return SampleMap(
        size=MAP_SIZE.tolist(),
        drawn=len(rows),
        dot=round(float(np.clip(200 / math.sqrt(len(rows) + 1), 2.5, 8)), 1),
        sure={name: dots(members) for name, members in sure.items()},
        unsure=dots(rows[~is_sure]),
        shots={
            n: dots(some) for n, some in _by_class(ringed, predictions.predicted, names).items()
        },
        names=_names({name: points[members] for name, members in sure.items()}),
    )


def accuracy_curve(history: Sequence[Edit], audits: Sequence[Audit]) -> Curve | None:
    """None until accuracy has been measured with two numbers of shots."""
    effects = [edit.effect for edit in history if edit.effect]
    truth = {effect.shots: effect.accuracy for effect in effects if effect.accuracy is not None}
    counts = {*truth, *(audit.shots for audit in audits)}
    if len(counts) < 2:
        return None
    power = 10 ** max(0, len(str(max(counts))) - 2)
    step = next(k * power for k in (1, 2, 5, 10, 20) if 8 * k * power >= max(counts))
    lowest = min([*truth.values(), *(audit.headline[1] for audit in audits)])
    floor = min(math.floor(5 * lowest), 4) / 5
    return Curve(range(0, max(counts) + step, step), floor, sorted(truth.items()))


def _by_class(rows: IntArray, classes: IntArray, names: Sequence[str]) -> dict[str, IntArray]:
    return {names[number]: rows[classes[rows] == number] for number in np.unique(classes[rows])}


def _names(clouds: dict[str, FloatArray]) -> list[Name]:
    """The largest classes' names, each at its densest place, where it covers no other name."""
    names: list[Name] = []
    boxes: list[tuple[FloatArray, FloatArray]] = []
    for name in sorted(clouds, key=lambda name: -len(clouds[name]))[:_MOST_NAMES]:
        cloud = clouds[name][:300]
        crowding = (np.linalg.norm(cloud[:, None] - cloud, axis=2) < 30).sum(axis=1)
        text = name if len(name) <= _NAME_CHARACTERS else name[: _NAME_CHARACTERS - 1] + "…"
        half = _LETTER * (len(text) + 1, 1) / 2
        centre = np.clip(cloud[crowding.argmax()], half, MAP_SIZE - half)
        if not any((np.abs(centre - other) < half + reach).all() for other, reach in boxes):
            boxes.append((centre, half))
            names.append(Name(text, *centre.round(1).tolist()))
    return names
