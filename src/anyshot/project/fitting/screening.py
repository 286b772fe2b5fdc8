"""Choosing which waiting samples to encode, by the features of the cascade's cheap first stage."""

from dataclasses import dataclass

import numpy as np

from anyshot.cache.disk import DiskCache
from anyshot.cache.keys import digest
from anyshot.numerics import sets
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.features import Features, at_most
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.samples import waiting
from anyshot.project.samples.loading import Loader

MOST_TAUGHT = 1_500
"""An estimate is learned from at most this many shots, and as many other encoded samples."""
PENALTY = 0.2


@dataclass(frozen=True)
class Screen:
    """Cheap features of the encoded samples and of waiting ones. Places count in `rows`."""

    rows: IntArray
    """Of the source, in order."""
    features: Features
    readable: BoolArray

    @classmethod
    def of(cls, loader: Loader, snapshot: Snapshot, most: int | None = None) -> "Screen":
        """With all waiting samples, or a random `most`."""
        spec = waiting.first_stage(loader.encoders(snapshot.decisions))
        seed, every = snapshot.decisions.settings.seed, np.arange(len(loader.source))
        rows = sets.union(at_most(every, most or len(every), seed), snapshot.dataset.ready)
        key = digest(loader.reading.contents, rows, spec.key, seed)

        def make() -> "Screen":
            # All the samples and a part of them are kept apart, so that neither evicts the other.
            name = "screened-all" if len(rows) == len(every) else "screened-part"
            encoded = loader.encode(spec, loader.take(rows), loader.cache / "features" / name)
            memo = DiskCache(loader.cache).rotating(name, key, keep=1)
            readable = ~np.isin(np.arange(len(rows)), list(encoded.failed))
            return cls(rows, Features(list(encoded.features.values()), seed, memo), readable)

        return loader.screens(key, make)

    def places(self, rows: IntArray) -> IntArray:
        """Where those of the source's rows are that it has, and that can be read."""
        return np.flatnonzero(np.isin(self.rows, rows) & self.readable)

    def estimate(self, snapshot: Snapshot, values: FloatArray) -> FloatArray:
        """Values of the encoded samples, (n_encoded, ...), carried to all by ridge regression."""
        is_shot = np.isin(np.arange(len(values)), snapshot.supervision.shots)
        seed = snapshot.decisions.settings.seed
        kinds = (at_most(np.flatnonzero(kind), MOST_TAUGHT, seed) for kind in (is_shot, ~is_shot))
        taught = np.concatenate(list(kinds))
        known = self.features.matrix[np.searchsorted(self.rows, snapshot.dataset.ready[taught])]
        gram = known @ known.T / self.features.n_learners
        gram[np.diag_indices_from(gram)] += PENALTY
        mean = values[taught].mean(axis=0)
        dual = np.linalg.solve(gram, (values[taught] - mean).astype(np.float32))
        return mean + self.features.matrix @ (known.T @ dual / self.features.n_learners)
