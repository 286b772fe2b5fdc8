"""Stage 1: each class's row of the table as a unit vector."""

import numpy as np

from anyshot.methods.zeroshot.auto import constants
from anyshot.methods.zeroshot.supervision import AttributeSupervision, centred, filled
from anyshot.numerics.arrays import FloatArray
from anyshot.numerics.features import unit


def class_vectors(supervision: AttributeSupervision) -> FloatArray:
    """(n_classes, n_attributes). An attribute at weight 0 is as good as removed."""
    table = supervision.table
    low, high = filled(table).min(axis=0), filled(table).max(axis=0)
    ranges = high - low
    scaled = (table - low) * (range_shares(table, low, high) / np.where(ranges > 0, ranges, 1))
    return unit(centred(scaled**constants.VALUE_POWER) * supervision.diagonal).astype(np.float32)


def range_shares(table: FloatArray, low: FloatArray, high: FloatArray) -> FloatArray:
    """(n_attributes,) each attribute's range as a share of the usual one.

    On a shared scale, a narrow range marks an attribute that hardly varies and should count for
    less. A range far above the usual one, or a yes/no column, is on a scale of its own.
    """
    ranges = high - low
    shares = ranges / (np.quantile(ranges[ranges > 0], 0.75) if ranges.any() else 1)
    binary = ((table == low) | (table == high) | np.isnan(table)).all(axis=0)
    return np.where(binary | (shares > 2), 1, np.maximum(shares, constants.LEAST_RANGE))
