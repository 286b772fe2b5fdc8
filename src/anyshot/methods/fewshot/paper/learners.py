"""The base learners: each is a vote of the shots in one feature space."""

import numpy as np

from anyshot.numerics.arrays import FloatArray, IntArray
from anyshot.numerics.features import chunks

TEMPERATURE = 0.1


class Shots:
    """The shots' classes, and how the shots vote in any learner's space."""

    def __init__(self, labels: IntArray, n_classes: int, temperature: float = TEMPERATURE) -> None:
        from scipy import sparse

        self.labels = labels
        self.temperature = temperature
        self.counts = np.bincount(labels, minlength=n_classes)
        self._members = sparse.csr_array(
            (np.ones(len(labels), dtype=np.float32), (labels, np.arange(len(labels)))),
            shape=(n_classes, len(labels)),
        )

    def vote(
        self, shots: FloatArray, samples: FloatArray, own: IntArray | None = None
    ) -> FloatArray:
        """A softmax over `shots` of minus the squared distance / temperature, summed by class.

        Both take unit vectors. Sample i gets no vote from shot `own[i]`. Without shots, all is 0.
        """
        sums = self.sums(shots, samples, own)
        if len(shots):
            sums /= sums.sum(axis=0)
        return sums.T

    def sums(
        self, shots: FloatArray, samples: FloatArray, own: IntArray | None = None
    ) -> FloatArray:
        """(n_classes, n_samples) the votes before they are divided by their total."""
        # Classes come first, so that every pass runs along the long axis.
        sums = np.zeros((len(self.counts), len(samples)), dtype=np.float32)
        scaled = shots * np.float32(2 / self.temperature)
        for chunk in chunks(len(samples) if len(shots) else 0, len(shots)):
            # For unit vectors the exponent is 2 cos / 0.1 and a constant: too small to overflow.
            affinity = scaled @ samples[chunk].T
            np.exp(affinity, out=affinity)
            if own is not None:
                affinity[own[chunk], np.arange(affinity.shape[1])] = 0
            sums[:, chunk] = self._members @ affinity
        return sums
