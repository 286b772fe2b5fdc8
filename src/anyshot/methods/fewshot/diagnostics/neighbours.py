"""Which samples are alike, by the mean cosine over weighted learners. The same for both methods."""

from dataclasses import dataclass

import numpy as np

from anyshot.methods.contracts import Coverage, Supervision
from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.features import Features, chunks
from anyshot.numerics.nearest import nearest


def similar(
    features: Features,
    row: int,
    n: int,
    weights: FloatArray | None = None,
    among: IntArray | None = None,
) -> Coverage:
    """The `n` other samples most like `row`. With `among=supervision.shots`, its nearest shots."""
    query = _weighted(features, weights, row)
    among = np.arange(features.n_samples) if among is None else among
    among = among[among != row]
    # Gathering many rows would copy most of the matrix; multiplying all of it copies nothing.
    if len(among) * 10 > features.n_samples:
        cosines = (features.matrix @ query)[among]
    else:
        cosines = features.matrix[among] @ query
    order = np.argsort(-cosines, kind="stable")[:n]
    return Coverage(among[order], cosines[order].clip(0, 1))


@dataclass(frozen=True)
class ShotCoverage:
    """For each `pool` row, its most similar shot, as a position in `shots`."""

    shots: IntArray
    pool: IntArray
    owner: IntArray
    similarity: FloatArray

    @property
    def counts(self) -> IntArray:
        """(n_shots,) how many samples each of `shots` covers."""
        return np.bincount(self.owner, minlength=len(self.shots))

    def of(self, shot: int) -> Coverage:
        """The coverage of the shot in this row; empty if it is no shot."""
        covered = np.flatnonzero(self.shots[self.owner] == shot)
        covered = covered[np.argsort(-self.similarity[covered], kind="stable")]
        return Coverage(self.pool[covered], self.similarity[covered])


def coverage(
    features: Features, supervision: Supervision, weights: FloatArray | None = None
) -> ShotCoverage:
    """Every shot's coverage: the pool samples whose most similar shot it is."""
    shots = supervision.shots
    pool = supervision.pool if len(shots) else shots
    references = _weighted(features, weights, shots)
    owner = np.empty(len(pool), dtype=np.intp)
    cosines = np.empty(len(pool), dtype=np.float32)
    if len(pool) * 2 > features.n_samples:
        found = nearest(features.matrix, references, 1)
        owner[:, None], cosines[:, None] = (part[pool] for part in found)
    else:
        for chunk in chunks(len(pool), references.shape[1]):
            found = nearest(features.matrix[pool[chunk]], references, 1)
            owner[chunk, None], cosines[chunk, None] = found
    return ShotCoverage(shots, pool, owner, cosines.clip(0, 1))


def _weighted(features: Features, weights: FloatArray | None, rows: int | IntArray) -> FloatArray:
    """Rows whose products with the matrix are mean cosines, so that it need not be copied."""
    return features.scaled(features.shares(weights), rows)
