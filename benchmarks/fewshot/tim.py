"""TIM-GD: Boudiaf et al., "Transductive Information Maximization for Few-Shot Learning" (2020).

The constants are those of the authors' released configuration.
"""

import numpy as np
from scipy.special import softmax

from anyshot.methods.contracts import Supervision
from anyshot.numerics.arrays import FloatArray
from anyshot.numerics.nearest import group_sums

TEMPERATURE = 15
CROSS_ENTROPY, MARGINAL_ENTROPY, CONDITIONAL_ENTROPY = 0.1, 1.0, 0.1
LEARNING_RATE = 1e-4
ITERATIONS = 1_000


def tim(vectors: FloatArray, supervision: Supervision) -> FloatArray:
    """Each sample's distribution, after Adam has moved the prototypes of the classes with shots."""
    shots, pool = supervision.shots, supervision.pool
    classes, labels = np.unique(supervision.labels[shots], return_inverse=True)
    targets = np.eye(len(classes), dtype=np.float32)[labels]
    prototypes = group_sums(vectors[shots], labels, len(classes)) / targets.sum(axis=0)[:, None]
    momentum, energy = np.zeros((2, *prototypes.shape), dtype=np.float32)
    for step in range(1, ITERATIONS + 1):
        logits = TEMPERATURE * (vectors @ prototypes.T - np.square(prototypes).sum(axis=1) / 2)
        p = softmax(logits, axis=1)
        # The loss's slope in each probability of the pool, then through the softmax.
        q = p[pool]
        slope = MARGINAL_ENTROPY * np.log(q.mean(axis=0)) - CONDITIONAL_ENTROPY * np.log(q + 1e-12)
        pull = np.empty_like(p)
        pull[pool] = q * (slope - (q * slope).sum(axis=1, keepdims=True)) / len(pool)
        pull[shots] = CROSS_ENTROPY * (p[shots] - targets) / len(shots)
        gradient = TEMPERATURE * (pull.T @ vectors - pull.sum(axis=0)[:, None] * prototypes)
        momentum += 0.1 * (gradient - momentum)
        energy += 0.001 * (np.square(gradient) - energy)
        scale = np.sqrt(energy / (1 - 0.999**step)) + 1e-8
        prototypes -= LEARNING_RATE / (1 - 0.9**step) * momentum / scale
    return p @ np.eye(supervision.n_classes)[classes]
