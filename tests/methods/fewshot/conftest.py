from dataclasses import dataclass

import numpy as np
import pytest

from anyshot.methods.contracts import Supervision
from anyshot.numerics.features import Features


@dataclass(frozen=True)
class Blobs:
    """Four classes seen by two good learners, a fair one and one that is only noise."""

    raw: list
    truth: np.ndarray
    features: Features

    def supervision(self, shots=range(12), weights=(1, 1, 1, 1), **rest):
        labels = np.where(np.isin(np.arange(len(self.truth)), shots), self.truth, -1)
        return Supervision(labels, 4, np.array(weights, dtype=float), **rest)


@pytest.fixture(scope="session")
def four_blobs():
    rng = np.random.default_rng(0)
    truth = np.arange(160) % 4
    raw = [
        signal * rng.normal(size=(4, 16))[truth] + rng.normal(size=(160, 16))
        for signal in (1, 1, 0.5, 0)
    ]
    return Blobs(raw, truth, Features(raw))
