"""The peer: MaxHerding's picks, and a logistic probe or label spreading, on the best learners."""

import warnings

import numpy as np
from skactiveml.pool import MaxHerding
from sklearn.linear_model import LogisticRegression
from sklearn.semi_supervised import LabelSpreading

from anyshot.methods.contracts import UNLABELLED
from anyshot.numerics.arrays import FloatArray, IntArray
from benchmarks.data import by_purity
from benchmarks.fewshot.protocol import ROUNDS, Draw


def purest_learners(draw: Draw) -> IntArray:
    return by_purity(map(draw.features.of, range(draw.features.n_learners)), draw.truth)


def peer_errors(draw: Draw) -> FloatArray:
    """(3 learners * 2 classifiers, ROUNDS) percent of the pool left wrong."""
    return np.vstack([_errors(draw, draw.features.of(k)) for k in purest_learners(draw)[:3]])


def best_in_hindsight(errors: FloatArray) -> FloatArray:
    """(n_draws, variants, ROUNDS) to (ROUNDS,): at each budget, the variant with the least mean."""
    return errors.mean(axis=0).min(axis=0)


def _errors(draw: Draw, vectors: FloatArray) -> FloatArray:
    first = draw.random_shots(1)
    herding = MaxHerding(metric_dict={"gamma": 0.5}, missing_label=UNLABELLED, random_state=0)
    # Its picks are greedy and ignore what the labels say, so one query gives every round's.
    picks = herding.query(
        vectors, draw.supervision(first).labels, batch_size=(ROUNDS - 1) * draw.n_classes
    )
    errors = np.empty((2, ROUNDS))
    for turn in range(ROUNDS):
        shots = np.append(first, picks[: turn * draw.n_classes])
        probe = LogisticRegression(C=10, class_weight="balanced")
        spreading = LabelSpreading(kernel="knn", n_neighbors=10, alpha=0.9)
        with warnings.catch_warnings(action="ignore"):
            probe.fit(vectors[shots], draw.truth[shots])
            spreading.fit(vectors, draw.supervision(shots).labels)
        errors[:, turn] = [
            draw.wrong(predicted, shots)
            for predicted in (probe.predict(vectors), spreading.transduction_)
        ]
    return errors
