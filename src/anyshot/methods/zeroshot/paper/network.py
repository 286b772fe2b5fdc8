"""`method="paper"`: the two-layer network and max-margin loss of Sahoo and Berger (2020)."""

import numpy as np

from anyshot.methods.zeroshot.compatibility import Affine, Compatibility
from anyshot.methods.zeroshot.supervision import AttributeSupervision, paper_vectors
from anyshot.methods.zeroshot.trainer import Recipe
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.progress import Progress

HIDDEN = 512
MARGIN = 1.0
RATE = 1e-3
DECAY = 1e-4
EPOCHS = 15
BATCH = 128
LEAST_STEPS = 100
"""Fifteen epochs over a few dozen shots would be fifteen steps, which teach next to nothing."""


def loss_and_gradients(
    parameters: list[FloatArray], x: FloatArray, labels: IntArray, vectors: FloatArray
) -> tuple[float, list[FloatArray]]:
    """Eq. 1, averaged over the rows. With D z as `vectors` it is the loss under Eq. 5."""
    first, first_bias, second, second_bias = parameters
    rows = np.arange(len(x))
    hidden = np.maximum(x @ first + first_bias, 0)
    scores = (hidden @ second + second_bias) @ vectors.T
    own = scores[rows, labels]
    scores[rows, labels] = -np.inf
    rivals = scores.argmax(axis=1)
    hinge = np.maximum(scores[rows, rivals] - own + MARGIN, 0)
    at_output = (vectors[rivals] - vectors[labels]) * (hinge > 0)[:, None] / len(x)
    at_hidden = (at_output @ second.T) * (hidden > 0)
    gradients = [x.T @ at_hidden, at_hidden.sum(0), hidden.T @ at_output, at_output.sum(0)]
    return float(hinge.mean()), gradients


def train(
    x: FloatArray, labels: IntArray, vectors: FloatArray, seed: int, progress: Progress
) -> Compatibility:
    """Minimise Eq. 1 over the classes in `labels`, by Adam (Kingma and Ba 2015)."""
    rng = np.random.default_rng(seed)
    parameters: list[FloatArray] = [
        rng.uniform(-1, 1, shape).astype(np.float32) / n_in**0.5
        for n_in, n_out in [(x.shape[1], HIDDEN), (HIDDEN, vectors.shape[1])]
        for shape in [(n_in, n_out), (n_out,)]
    ]
    means, squares = ([np.zeros_like(p) for p in parameters] for _ in range(2))
    seen, targets = np.unique(labels, return_inverse=True)
    seen_vectors, n_batches = vectors[seen], -(-len(x) // BATCH)
    epochs = max(EPOCHS, LEAST_STEPS // n_batches) if len(seen) > 1 else 0
    for epoch in range(epochs):
        progress("Training the attribute network", epoch, epochs)
        batches = np.array_split(rng.permutation(len(x)), n_batches)
        for step, rows in enumerate(batches, start=epoch * n_batches + 1):
            gradients = loss_and_gradients(parameters, x[rows], targets[rows], seen_vectors)[1]
            rate = RATE * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
            for p, gradient, mean, square in zip(
                parameters, gradients, means, squares, strict=True
            ):
                gradient += DECAY * p
                mean += 0.1 * (gradient - mean)
                square += 0.001 * (gradient * gradient - square)
                p -= rate * mean / (np.sqrt(square) + 1e-8)
        # Weight decay shrinks unused weights into subnormal numbers, which are very slow.
        for array in (*parameters, *means):
            array[np.abs(array) < 1e-12] = 0
    intercept = np.zeros(len(vectors), np.float32)
    return Compatibility(
        vectors, Affine(*parameters[2:]), intercept, hidden=Affine(*parameters[:2])
    )


class Network:
    """The paper's method on one set of shots: `x` holds their features."""

    repeats = 1

    def __init__(self, x: FloatArray, labels: IntArray, seed: int) -> None:
        self._x, self._labels, self._seed = x, labels, seed

    def recipe(
        self, supervision: AttributeSupervision, progress: Progress, *, pool_step: bool
    ) -> Recipe:
        """The paper has no settings to choose, and does not use the pool."""

        def without(
            rows: BoolArray | None, supervision: AttributeSupervision, progress: Progress
        ) -> Compatibility:
            kept = supervision.described[self._labels]
            if rows is not None:
                kept &= ~rows
            vectors = paper_vectors(supervision)
            return train(self._x[kept], self._labels[kept], vectors, self._seed, progress)

        return Recipe(without, calibrated=False)
