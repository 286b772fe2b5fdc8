"""Tables of a few numeric columns: `auto` beside a scaled logistic regression."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from anyshot import FewShotEnsemble
from anyshot.numerics.arrays import FloatArray, IntArray
from benchmarks.report import publish

SHOTS = (1, 3, 10, 25)
DRAWS = 50


def line(noise_columns: int) -> tuple[FloatArray, IntArray]:
    """Five separated classes along one column."""
    rng, classes = np.random.default_rng(0), np.arange(300) % 5
    position = classes + 0.15 * rng.normal(size=len(classes))
    return np.c_[position, rng.normal(size=(len(classes), noise_columns))], classes


TASKS: dict[str, Callable[[], tuple[FloatArray, IntArray]]] = {
    "wine": partial(datasets.load_wine, return_X_y=True),
    "iris": partial(datasets.load_iris, return_X_y=True),
    "breast cancer": partial(datasets.load_breast_cancer, return_X_y=True),
    "five on a line": partial(line, 0),
    "five on a line, and two columns of noise": partial(line, 2),
}


def accuracies(X: FloatArray, truth: IntArray, shots: int, draws: int) -> FloatArray:
    """Of `auto` and of the regression, on the unlabelled rows, with random shots of each class."""
    results = []
    for seed in range(draws):
        rng, y = np.random.default_rng([seed, shots]), np.full(len(truth), -1)
        for label in np.unique(truth):
            y[rng.choice(np.flatnonzero(truth == label), shots, replace=False)] = label
        ours = FewShotEnsemble().fit(X, y).transduction_
        theirs = LogisticRegression().fit(scale(X)[y >= 0], y[y >= 0]).predict(scale(X))
        results.append([(predicted == truth)[y < 0].mean() for predicted in (ours, theirs)])
    return np.mean(results, axis=0)


def main() -> None:
    rows = [
        [name, *("{:.1%} / {:.1%}".format(*accuracies(*load(), n, DRAWS)) for n in SHOTS)]
        for name, load in TASKS.items()
    ]
    publish("fewshot-measurements", ["Shots a class", *map(str, SHOTS)], rows)
