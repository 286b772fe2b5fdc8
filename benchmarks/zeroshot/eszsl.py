"""The peer: ESZSL (Romera-Paredes and Torr 2015), tuned on the classes that `auto` holds out."""

from itertools import product

import numpy as np

from anyshot.methods.zeroshot import AttributeSupervision
from anyshot.methods.zeroshot.folds import class_folds
from anyshot.methods.zeroshot.supervision import paper_vectors
from anyshot.numerics.arrays import FloatArray, IntArray
from benchmarks.zeroshot.tasks import per_class_accuracy

GRID = 10.0 ** np.arange(-3, 4)


def solutions(
    x: FloatArray, labels: IntArray, vectors: FloatArray, gammas: FloatArray, lambdas: FloatArray
) -> list[FloatArray]:
    """V = (X'X + gamma I)^-1 X'YS (S'S + lambda I)^-1 for each pair, sharing all that can be."""
    classes = np.unique(labels)
    signatures = vectors[classes]
    targets = x.T @ (labels[:, None] == classes).astype(np.float32) @ signatures
    gram, overlap = x.T @ x, signatures.T @ signatures
    lefts = [
        np.linalg.solve(gram + np.float32(g) * np.eye(len(gram), dtype=np.float32), targets)
        for g in gammas
    ]
    rights = [
        np.linalg.inv(overlap + value * np.eye(len(overlap))).astype(np.float32)
        for value in lambdas
    ]
    return [left @ right for left, right in product(lefts, rights)]


def eszsl(features: FloatArray, supervision: AttributeSupervision, seed: int = 0) -> FloatArray:
    """(width, n_classes): a sample's scores are its features times this."""
    x, labels, vectors = (
        features[supervision.shots],
        supervision.labels[supervision.shots],
        paper_vectors(supervision),
    )
    accuracies = np.zeros(len(GRID) ** 2)
    for held in class_folds(supervision.seen, seed):
        out, classes = held[labels], np.flatnonzero(held)
        x_out, truth = x[out], labels[out]
        for place, v in enumerate(solutions(x[~out], labels[~out], vectors, GRID, GRID)):
            predicted = classes[(x_out @ (v @ vectors[classes].T)).argmax(axis=1)]
            accuracies[place] += per_class_accuracy(predicted, truth)
    gamma, lambda_ = divmod(accuracies.argmax(), len(GRID))
    return solutions(x, labels, vectors, GRID[[gamma]], GRID[[lambda_]])[0] @ vectors.T
