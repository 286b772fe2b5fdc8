"""The X and y that both estimators take, checked and brought to one form."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.validation import check_array, check_random_state, column_or_1d, validate_data

from anyshot.errors import AnyshotError
from anyshot.methods.contracts import AnswerArray
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray, is_missing

_FLOATS = [np.float32, np.float64, np.float16]


class PoolClassifier(ClassifierMixin, BaseEstimator):
    """A classifier whose y may leave samples unlabelled. It has `classes_` once fitted."""

    def _set_classes(self, classes: NDArray[Any]) -> None:
        """The methods number classes in the user's order, but results are in sorted order.

        scikit-learn's scorers take the columns of probabilities to be sorted, whatever `classes_`.
        """
        self._classes, self._sorting = classes, np.argsort(classes)
        self.classes_ = classes[self._sorting]

    def score(self, X: Any, y: Any, sample_weight: Any = None, **predict_params: Any) -> float:
        """Accuracy on the labelled samples: the others have no answer to compare with."""
        predicted = self.predict(X, **predict_params)
        if predicted.ndim == 2:
            answers = read_answers(y, len(predicted), self._classes)[1]
            labelled = (answers >= 0).all(axis=1)
            values = answers[labelled]
        else:
            values, labelled = _labelled(y, len(predicted))
        if not labelled.any():
            raise AnyshotError("y labels no sample, so there is nothing to score.")
        if values.ndim == 1 and _are_positions(values, self._classes):
            values = self._classes[values]
        weights = None if sample_weight is None else np.asarray(sample_weight)[labelled]
        return float(accuracy_score(values, predicted[labelled], sample_weight=weights))


def untensor(values: Any) -> Any:
    """A PyTorch tensor as an array, whatever its device and precision; anything else as it is."""
    if not hasattr(values, "detach"):
        return values
    values = values.detach().cpu()
    return (values.float() if values.is_floating_point() else values).numpy()


def read_seed(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))


def read_features(
    estimator: BaseEstimator, X: Any, learners: Mapping[str, Any] | None = None, *, reset: bool
) -> dict[str, FloatArray]:
    """X as {learner: (n_samples, width) finite floats}, with no copy where X is that already.

    X is such a mapping, or one array that `learners` may split by slices, column numbers or a
    DataFrame's column names. With `reset`, the estimator notes the learners in `learner_widths_`;
    without, X must match them, and the result has their order.
    """
    if isinstance(X, Mapping) and not issparse(X):
        if not X:
            raise AnyshotError("X names no learner. Give {name: array} with at least one entry.")
        arrays = {
            name: check_array(untensor(array), dtype=_FLOATS, input_name=f"X[{name!r}]")
            for name, array in X.items()
        }
        lengths = {name: len(array) for name, array in arrays.items()}
        if len(set(lengths.values())) > 1:
            raise AnyshotError(
                f"Every learner needs the same samples, but their rows are {lengths}."
            )
        if reset:
            estimator.n_features_in_ = sum(array.shape[1] for array in arrays.values())
    else:
        whole = validate_data(estimator, untensor(X), dtype=_FLOATS, reset=reset)
        names = list(getattr(estimator, "feature_names_in_", []))
        arrays = {
            name: _columns(whole, names, name, columns)
            for name, columns in (learners or {"features": slice(None)}).items()
        }
    widths = {name: array.shape[1] for name, array in arrays.items()}
    if reset:
        estimator.learner_widths_ = widths
    elif widths != estimator.learner_widths_:
        raise AnyshotError(
            f"X has the learners and widths {widths}, but fit saw {estimator.learner_widths_}."
        )
    return {name: arrays[name] for name in estimator.learner_widths_}


def read_labels(y: Any, n_samples: int, classes: Any = None) -> tuple[NDArray[Any], IntArray]:
    """(the classes, each sample's position among them or -1). In y, -1, None and NA are none.

    The classes are `classes` in their order, else those in y, sorted. If `classes` are names, y may
    hold their positions.
    """
    values, labelled = _labelled(y, n_samples)
    labels = np.full(n_samples, -1)
    present, inverse = np.unique(values, return_inverse=True)
    if classes is None:
        labels[labelled] = inverse
        return present, labels
    classes = np.array(list(untensor(classes)))
    position = {name: i for i, name in enumerate(classes.tolist())}
    if len(position) < len(classes) or -1 in position:
        raise AnyshotError("classes must all differ, and none may be -1, which means unlabelled.")
    if _are_positions(present, classes):
        position = {i: i for i in range(len(classes))}
    if unknown := [name for name in present.tolist() if name not in position]:
        raise AnyshotError(f"y has the label {unknown[0]!r}, which is not among the classes.")
    labels[labelled] = np.array([position[name] for name in present.tolist()], dtype=int)[inverse]
    return classes, labels


def is_indicator_matrix(y: Any) -> bool:
    """As scikit-learn tells: at least two columns. A single column holds classes."""
    shape = getattr(y, "shape", None) or np.shape(np.asarray(y, dtype=object))
    return len(shape) == 2 and shape[1] > 1


def read_answers(y: Any, n_samples: int, classes: Any = None) -> tuple[NDArray[Any], AnswerArray]:
    """(the classes, their answers) from an indicator matrix, in which -1 and NaN are no answer.

    The classes are `classes`, which name the columns, or else the columns' numbers.
    """
    y = y.toarray() if issparse(y) else untensor(y)
    values = np.nan_to_num(check_array(y, ensure_all_finite="allow-nan", input_name="y"), nan=-1)
    if len(values) != n_samples:
        raise AnyshotError(f"X has {n_samples} samples, but y has {len(values)}.")
    if not np.isin(values, (-1, 0, 1)).all():
        raise AnyshotError("With a column for each class, y holds 1, 0, or -1 for no answer.")
    classes = np.arange(values.shape[1]) if classes is None else np.array(list(untensor(classes)))
    if not len(set(classes.tolist())) == len(classes) == values.shape[1]:
        raise AnyshotError(f"classes must name each of y's {values.shape[1]} columns once.")
    return classes, values.astype(np.int8)


def _are_positions(values: NDArray[Any], classes: NDArray[Any]) -> bool:
    return values.dtype.kind in "iu" and classes.dtype.kind == "U"


def _labelled(y: Any, n_samples: int) -> tuple[NDArray[Any], BoolArray]:
    """The labels that y holds, and which samples have them."""
    if y is None:
        raise AnyshotError(
            "This estimator requires y to be passed, but the target y is None. "
            "Give -1 for each unlabelled sample."
        )
    # NumPy would turn the integers of a pandas or Polars column with gaps into floats.
    if hasattr(y, "is_null") or (
        hasattr(y, "isna") and hasattr(y, "dtype") and not isinstance(y.dtype, np.dtype)
    ):
        y = list(y)
    # As objects, a list's -1 among strings stays a number.
    y = np.asarray(untensor(y), dtype=object if isinstance(y, list | tuple) else None)
    y = column_or_1d(y, warn=True) if y.ndim != 1 else y
    if len(y) != n_samples:
        raise AnyshotError(f"X has {n_samples} samples, but y has {len(y)}.")
    if y.dtype.kind in "OU" and any(isinstance(value, str) for value in y):
        labelled = np.array([isinstance(value, str) and value not in ("-1", "") for value in y])
        if any(isinstance(value, Integral) and value != -1 for value in y[~labelled]):
            raise AnyshotError("y mixes names and numbers. Use one kind, with None for unlabelled.")
        return y[labelled].astype(str), labelled
    if y.dtype.kind == "O":
        y = np.array([-1 if is_missing(value) else value for value in y])
    if y.dtype.kind == "f" and not np.isfinite(y).all():
        raise AnyshotError("Input y contains NaN or infinity. Give -1 for an unlabelled sample.")
    if y.dtype.kind == "f" and (y % 1).any():
        raise AnyshotError("Unknown label type: continuous. y must hold classes, not quantities.")
    labelled = y != -1
    return y[labelled], labelled


def _columns(whole: FloatArray, names: list[str], learner: str, columns: Any) -> FloatArray:
    try:
        if not isinstance(columns, slice):
            columns = [names.index(c) if isinstance(c, str) else c for c in columns]
        part = whole[:, columns]
    except (IndexError, TypeError, ValueError):
        part = whole[:, :0]
    if not part.shape[1]:
        raise AnyshotError(
            f"learners[{learner!r}] must be a slice or a list of X's {whole.shape[1]} columns, "
            f"not {columns!r}."
        )
    return part
