"""Zero-shot classification in memory, by scikit-learn's conventions."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_array, check_is_fitted

from anyshot.errors import AnyshotError
from anyshot.methods.inputs import PoolClassifier, read_features, read_labels, read_seed, untensor
from anyshot.methods.zeroshot import (
    Account,
    AttributeModel,
    AttributeSupervision,
    Diagnosis,
    Suggestion,
    Verdict,
)
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.features import Features


class AttributeClassifier(PoolClassifier):
    """Classify into classes that are described by attributes, with or without labelled samples.

    X is `{learner: (n_samples, width) array}`, or one array. y holds rows of `attributes` or names
    from `classes`; -1 (None among strings) marks the unlabelled samples, the pool.

    Parameters
    ----------
    attributes : (n_classes, n_attributes) array or DataFrame
        Numbers on any scale, NaN where unknown. A class whose row is all NaN is never predicted.
    method : "auto" or "paper"
        Anyshot's closed form with its pool step, or the network of Sahoo and Berger.
    weights : (n_attributes,) array, optional
        Each attribute's importance (Eq. 5): 1 by default, 0 to ignore it.
    classes : sequence, optional
        A name for each row of `attributes`. By default a DataFrame's index, else 0, 1, 2, ...
    random_state : int, RandomState or None
    learners : mapping, optional
        Splits one array into learners: `{name: slice, column numbers or column names}`.
    use_pool : bool
        False keeps the unlabelled samples out of the fit, as inductive results require.

    Attributes
    ----------
    classes_, unseen_classes_ : arrays
        Every class, and those with attributes but no labelled sample. Both are sorted, and the
        columns of `predict_proba` follow `classes_`.
    transduction_ : (n_samples,) array
        Each fitted sample's class: its label if it has one, else the prediction.
    """

    def __init__(
        self,
        attributes: Any,
        method: Literal["auto", "paper"] = "auto",
        weights: Any = None,
        classes: Any = None,
        random_state: Any = 0,
        *,
        learners: Mapping[str, Any] | None = None,
        use_pool: bool = True,
    ) -> None:
        self.attributes = attributes
        self.method = method
        self.weights = weights
        self.classes = classes
        self.random_state = random_state
        self.learners = learners
        self.use_pool = use_pool

    def fit(self, X: Any, y: Any) -> Self:
        arrays = list(read_features(self, X, self.learners, reset=True).values())
        table = _read_table(self.attributes)
        classes = self.classes
        if classes is None:
            index = self.attributes.index if hasattr(self.attributes, "loc") else None
            classes = range(len(table)) if index is None else index
        classes, labels = read_labels(y, len(arrays[0]), classes)
        if len(classes) != len(table):
            raise AnyshotError(
                f"There are {len(classes)} classes, but attributes has {len(table)} rows."
            )
        supervision = AttributeSupervision(labels, table, _read_weights(self.weights))
        supervision.check()
        seed = read_seed(self.random_state)
        use_pool = self.use_pool and self.method == "auto"
        features = Features(arrays, seed, fit_rows=None if use_pool else supervision.shots)
        self._model = AttributeModel(features, self.method, seed=seed, use_pool=use_pool)
        self._fit = self._model.fit(supervision, out_of_fold=False)
        self._set_classes(classes)
        self.unseen_classes_ = np.sort(classes[supervision.unseen])
        labels = labels.copy()
        labels[supervision.pool] = np.nanargmax(
            self._fit.log_probabilities(supervision.pool), axis=1
        )
        self.transduction_ = classes[labels]
        return self

    def predict_proba(self, X: Any, classes: Any = None) -> FloatArray:
        """(n_new, n_classes) probabilities: 0 outside `classes`, the candidates, by default all."""
        arrays = self._read_new(X)
        among: BoolArray | None = None
        if classes is not None:
            among = np.isin(np.arange(len(self.classes_)), self._positions(classes))
        scores = self._fit.predictor.log_probabilities(arrays, among)
        return np.nan_to_num(np.exp(scores[:, self._sorting]))

    def predict(self, X: Any, classes: Any = None) -> NDArray[Any]:
        """The likeliest of `classes` for each new sample: by default of all, seen and unseen."""
        likeliest = self.predict_proba(X, classes).argmax(axis=1)
        return self.classes_[likeliest]

    def explain(self, X: Any, label: Any, against: Any) -> list[Account]:
        """For each new sample, the exact terms by which `label` outscores `against` (Eq. 2, 3)."""
        arrays, pair = self._read_new(X), self._positions([label, against])
        return [self._fit.predictor.account(sample, *pair) for sample in zip(*arrays, strict=True)]

    def diagnose(self) -> Diagnosis:
        """The attributes behind the errors on labelled samples, predicted out of fold (Eq. 4)."""
        check_is_fitted(self)
        return self._model.fit(self._fit.supervision).diagnosis

    def judge(self, weights: Any = None, attributes: Any = None) -> Verdict:
        """Whether other weights, or another table, would classify unseen classes better."""
        check_is_fitted(self)
        before = after = self._fit.supervision
        if weights is not None:
            after = replace(after, weights=_read_weights(weights))
        if hasattr(attributes, "loc") and set(attributes.index) == set(self.classes_):
            attributes = attributes.loc[self._classes]
        if attributes is not None:
            after = replace(after, table=_read_table(attributes))
        if len(after.table) != len(before.table):
            raise AnyshotError(
                f"attributes needs {len(before.table)} rows, not {len(after.table)}."
            )
        return self._model.verdict(before, after)

    def recommend_weights(self) -> Suggestion | None:
        """Attributes to turn down, or None if held-out classes support no such change."""
        check_is_fitted(self)
        return self._model.suggest(self._fit.supervision)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fit")

    def _read_new(self, X: Any) -> list[FloatArray]:
        check_is_fitted(self)
        return list(read_features(self, X, self.learners, reset=False).values())

    def _positions(self, classes: Any) -> IntArray:
        names = list(
            np.atleast_1d(untensor(list(classes) if isinstance(classes, set) else classes))
        )
        positions = read_labels(names, len(names), self._classes)[1]
        if (positions < 0).any():
            raise AnyshotError("None and -1 mean unlabelled. Name a class in their place.")
        return positions


def _read_table(attributes: Any) -> FloatArray:
    return check_array(
        untensor(attributes),
        dtype=np.float64,
        ensure_all_finite="allow-nan",
        input_name="attributes",
        copy=True,
    )


def _read_weights(weights: Any) -> FloatArray | None:
    if isinstance(weights, Mapping):
        raise AnyshotError("weights must be a list, with a number for each attribute in order.")
    return None if weights is None else np.array(untensor(weights), dtype=float)
