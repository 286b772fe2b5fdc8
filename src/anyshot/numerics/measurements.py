"""Measurements, such as a table's lengths and weights, as vectors that cosines can compare.

An embedding's meaning is in its direction. Measurements come in different units, and their size
matters: "small" and "very small" lie in one direction from the mean. So each column is standardised
and becomes an angle, and a sample is those angles' sines and cosines. The cosine of two samples is
then the mean cosine of their differences in each column, which falls with their distance.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from anyshot.numerics.arrays import FloatArray

FEW_COLUMNS = 32
MOST_COLUMNS = 256
"""Between these widths, the columns' scales tell measurements from an embedding."""
SCALE_RATIO = 30.0
LEAST_ROWS = 10
"""With fewer, columns of one scale can seem to differ that much."""
ONE_UNIT_COLUMNS, ONE_UNIT_RATIO = 8, 3.0
"""So many columns, with standard deviations within that ratio, are likely to share a unit."""
DEVIATIONS = 1.5
MAX_ANGLE = 2.0
"""In radians. Outliers come ever closer to it, so none goes round the circle or drowns the rest."""


def are_measurements(sample: FloatArray) -> bool:
    """Whether there are few columns, or they are in such different units that some drown the rest.

    That takes a column far above the median scale, and a great step between two side by side. An
    embedding may have either: principal components fall in small steps, and some units are dead.
    """
    n_rows, width = sample.shape
    if width <= FEW_COLUMNS or width > MOST_COLUMNS or n_rows < LEAST_ROWS:
        return width <= FEW_COLUMNS
    deviations = _deviations(sample[:: 1 + n_rows // 4_096])
    logs = np.log(deviations[deviations > 0])
    if len(logs) < 2:
        return True
    return bool(
        min(logs.max() - np.median(logs), np.abs(np.diff(logs)).max()) > np.log(SCALE_RATIO)
    )


@dataclass(frozen=True)
class Angles:
    """angle = max_angle * tanh(centred / spread), for each column."""

    spreads: FloatArray
    """(n_columns,) 0 for a column that is constant, and so is left out."""
    max_angle: float

    @classmethod
    def fit(cls, sample: FloatArray) -> Self:
        deviations = _deviations(sample)
        varying = deviations[deviations > 0]
        if len(varying) >= ONE_UNIT_COLUMNS and varying.max() <= ONE_UNIT_RATIO * varying.min():
            # In one unit, a column that varies more tends to matter more, so go only half way.
            deviations = np.sqrt(deviations * varying.mean())
        return cls(DEVIATIONS * deviations, MAX_ANGLE)

    def __call__(self, centred: FloatArray) -> FloatArray:
        """(n_samples, n_columns) to (n_samples, 2 * n_columns): the sines, then the cosines."""
        varies = self.spreads > 0
        ratios = centred / np.where(varies, self.spreads, np.inf)
        angles = (self.max_angle * np.tanh(ratios)).astype(np.float32)
        return np.hstack([np.sin(angles), np.cos(angles) * varies])


def _deviations(sample: FloatArray) -> FloatArray:
    """Each column's standard deviation: exactly 0 for a constant, whatever the rounding."""
    if not len(sample):
        return np.zeros(sample.shape[1])
    return np.subtract(sample, sample[0], dtype=np.float64).std(axis=0)
