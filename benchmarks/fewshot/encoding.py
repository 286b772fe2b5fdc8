"""Learners from raw files, as the product makes them."""

from anyshot.encoders import encode, pin
from anyshot.numerics.arrays import FloatArray
from anyshot.sources import Source


def encoded(source: Source, encoders: list[str]) -> dict[str, FloatArray]:
    parts = (encode(source, pin(name, source.kind), folder=None) for name in encoders)
    return {name: array for part in parts for name, array in part.features.items()}
