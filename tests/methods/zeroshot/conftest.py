from dataclasses import dataclass

import numpy as np
import pytest

from anyshot.methods.zeroshot import AttributeModel, AttributeSupervision
from anyshot.numerics.features import Features, unit


@dataclass(frozen=True)
class World:
    """Classes whose means follow their attributes, up to a residual. The first ones are unseen."""

    raw: list
    table: np.ndarray
    truth: np.ndarray
    labels: np.ndarray
    n_unseen: int
    effects: np.ndarray
    """How each attribute moves the features."""

    @classmethod
    def make(cls, n_classes=20, n_unseen=4, size=30, shots=10, noise=2.5, widths=(16, 16), seed=0):
        rng = np.random.default_rng(seed)
        table = rng.random((n_classes, 10))
        effects = rng.normal(size=(10, sum(widths)))
        means = 3 * table @ effects
        means += rng.normal(size=means.shape)
        sizes = np.broadcast_to(size, n_classes)
        truth = np.repeat(np.arange(n_classes), sizes)
        x = (means[truth] + noise * rng.normal(size=(len(truth), sum(widths)))).astype(np.float32)
        places = np.concatenate([np.arange(n) for n in sizes])
        labels = np.where((truth >= n_unseen) & (places < shots), truth, -1)
        return cls(
            np.split(x, np.cumsum(widths)[:-1], axis=1), table, truth, labels, n_unseen, effects
        )

    def supervision(self, **changes):
        return AttributeSupervision(**{"labels": self.labels, "table": self.table, **changes})

    def words(self, noise=0.5):
        """Each attribute's effect on the first learner, as an encoder might roughly know it."""
        effects = self.effects[:, : self.raw[0].shape[1]]
        rough = effects + noise * np.random.default_rng(1).normal(size=effects.shape)
        return {0: unit(rough).astype(np.float32)}

    def model(self, method="auto", **options):
        return AttributeModel(Features(self.raw), method, **options)

    def unseen_accuracy(self, fit):
        unseen = np.arange(len(self.table)) < self.n_unseen
        predicted = np.nanargmax(fit.log_probabilities(among=unseen), axis=1)
        classes = np.intersect1d(self.truth, np.flatnonzero(unseen))
        return np.mean([np.mean(predicted[self.truth == k] == k) for k in classes])


@pytest.fixture(scope="session")
def make_world():
    return World.make


@pytest.fixture(scope="session")
def world():
    return World.make()


@pytest.fixture(scope="session")
def noisy_world():
    return World.make(noise=6)


@pytest.fixture(scope="session", params=["auto", "paper"])
def fit(request, noisy_world):
    return noisy_world.model(request.param).fit(
        noisy_world.supervision(weights=np.linspace(0.5, 1, 10))
    )
