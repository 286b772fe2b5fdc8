"""Few-shot classification in memory, by scikit-learn's conventions."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_array, check_is_fitted

from anyshot.errors import AnyshotError
from anyshot.methods.contracts import UNLABELLED, Method, MethodName, Prior, ShotAdvice, Supervision
from anyshot.methods.fewshot import Features, build_method
from anyshot.methods.fewshot.multilabel import build_multilabel_method
from anyshot.methods.fewshot.multilabel.contracts import MultiLabelFit, MultiLabelSupervision
from anyshot.methods.fewshot.paper import SolverName
from anyshot.methods.inputs import (
    PoolClassifier,
    is_indicator_matrix,
    read_answers,
    read_features,
    read_labels,
    read_seed,
    untensor,
)
from anyshot.numerics.arrays import FloatArray, IntArray

PRIOR = "prior"


class FewShotEnsemble(PoolClassifier):
    """Classify from a few labelled samples with an ensemble of learners, and say what to label.

    X is `{learner: (n_samples, width) array}`, or one array. In y, -1 (None among strings) marks
    the unlabelled samples, the pool.

    For several labels a sample, y is an indicator matrix: a column for each class, with 1, 0, or -1
    where there is no answer. Results then have y's columns, and `predict` gives such a matrix.

    Parameters
    ----------
    method : "auto" or "paper"
        Anyshot's own method, or FSLDiagnotor as published.
    classes : sequence, optional
        Every class, with or without a shot, in the order of a prior's columns. By default those
        in y, sorted.
    learners : mapping, optional
        Splits one array into learners: `{name: slice, column numbers or column names}`.
    random_state : int, RandomState or None
    weights : mapping or sequence, optional
        Your own weight for each learner, or for those named: 1 by default, 0 to switch one off.
    solver : "fast" or "admm"
        How `paper` selects learners and shots: combinatorially, or by the paper's ADMM.
    sampling_ratio : float
        The share of the pool that `paper` selects learners and shots from.

    Attributes
    ----------
    classes_ : (n_classes,) array
        Sorted. The columns of every result are in this order.
    transduction_ : (n_samples,) array
        Each fitted sample's class: its label if it has one, else the prediction.
    label_distributions_ : (n_samples, n_classes) array
    learner_names_ : list of str
        The learners in X, then "prior" if `fit` was given one.
    learner_weights_ : (n_learners,) array
        Each learner's share of the ensemble: its automatic weight times yours, summing to 1.
    user_weights_ : (n_learners,) array
    thresholds_ : (n_classes,) array
        After an indicator matrix: the probability above which each class is predicted.
    """

    def __init__(
        self,
        method: MethodName = "auto",
        classes: Any = None,
        learners: Mapping[str, Any] | None = None,
        random_state: Any = 0,
        *,
        weights: Any = None,
        solver: SolverName = "fast",
        sampling_ratio: float = 1.0,
    ) -> None:
        self.method = method
        self.classes = classes
        self.learners = learners
        self.random_state = random_state
        self.weights = weights
        self.solver = solver
        self.sampling_ratio = sampling_ratio

    def fit(self, X: Any, y: Any, prior: Any = None) -> Self:
        """Learn from the shots and the pool.

        `prior` is (n_samples, n_classes) scores from class names or attributes, higher for
        likelier, with a column of NaN for each class that it says nothing of. Its columns are in
        the order of `classes`, here and in `predict`.
        """
        arrays = read_features(self, X, self.learners, reset=True)
        n_samples = len(next(iter(arrays.values())))
        multilabel = is_indicator_matrix(y)
        classes, labels = (read_answers if multilabel else read_labels)(y, n_samples, self.classes)
        if prior is not None and PRIOR in arrays:
            raise AnyshotError(f"The name {PRIOR!r} is taken by the prior. Rename that learner.")
        priors = () if prior is None else (Prior(_read_prior(prior, n_samples, len(classes))),)
        self.learner_names_ = [*arrays, *[PRIOR] * len(priors)]
        weights = self._read_weights(self.weights, np.ones(len(self.learner_names_)))
        seed = read_seed(self.random_state)
        build: Callable[..., Method] = build_multilabel_method if multilabel else build_method
        self._method = build(
            self.method,
            Features(list(arrays.values()), seed, given=range(len(arrays))),
            seed=seed,
            solver=self.solver,
            sampling_ratio=self.sampling_ratio,
        )
        return self._refit(classes, _supervision(labels, len(classes), weights, priors))

    def update(self, y: Any) -> Self:
        """Take new labels for the same samples, reusing all the work that labels do not change."""
        check_is_fitted(self)
        supervision = self._fit.supervision
        # A prior's columns are the classes, so with one they cannot change.
        known = self._classes if supervision.priors else self.classes
        read = read_answers if self._multilabel else read_labels
        classes, labels = read(y, len(supervision.labels), known)
        given = supervision.weights, supervision.priors
        return self._refit(classes, _supervision(labels, len(classes), *given))

    def set_weights(self, weights: Any) -> Self:
        """Change your weights in the fitted model: all of them in order, or `{learner: weight}`."""
        check_is_fitted(self)
        weights = self._read_weights(weights, self.user_weights_)
        return self._refit(self._classes, replace(self._fit.supervision, weights=weights))

    def predict_proba(self, X: Any, prior: Any = None) -> FloatArray:
        """(n_new, n_classes) probabilities. A model that was fitted with a prior needs one here."""
        check_is_fitted(self)
        if not len(self.classes_):
            raise AnyshotError("There is no class to predict yet. Label a sample and call update.")
        inputs = dict(enumerate(read_features(self, X, self.learners, reset=False).values()))
        if prior is not None:
            if not self._fit.supervision.priors:
                raise AnyshotError("This model was fitted without a prior. Give one to fit too.")
            inputs[len(inputs)] = _read_prior(prior, len(inputs[0]), len(self.classes_))
        predictor = self._fit.predictor()
        if not set(predictor.learners) <= set(inputs):
            raise AnyshotError(
                "This model was fitted with a prior. Give one for these samples too."
            )
        distributions = predictor.distributions(inputs)
        if self._multilabel:
            return distributions.astype(float) * (self.thresholds_ < 1)
        return _as_float64(distributions)[:, self._sorting]

    def predict(self, X: Any, prior: Any = None) -> NDArray[Any]:
        """The likeliest class of each new sample, or its row of an indicator matrix."""
        probabilities = self.predict_proba(X, prior)
        if self._multilabel:
            return (probabilities > self.thresholds_).astype(int)
        return self.classes_[probabilities.argmax(axis=1)]

    def recommend_shots(self, n: int = 10, region: Any = None, exclude: Any = None) -> ShotAdvice:
        """`n` unlabelled rows to label, most useful first, and the shots that are redundant.

        `region` confines both to some rows, and `exclude` bars some from being added; each is row
        numbers or a mask. If fewer than `n` rows are left, all of them are given.
        """
        check_is_fitted(self)
        if not isinstance(n, Integral) or n < 0:
            raise AnyshotError(f"n must be a whole number, 0 or more, not {n!r}.")
        return self._fit.recommend_shots(
            int(n),
            None if region is None else self._read_rows(region, "region"),
            None if exclude is None else self._read_rows(exclude, "exclude"),
        )

    def recommend_learners(self) -> dict[str, bool]:
        """Whether to keep each learner on. `set_weights` applies the result."""
        check_is_fitted(self)
        return dict(zip(self.learner_names_, self._fit.recommend_learners().tolist(), strict=True))

    def adjust_weight(self, learner: str, rows: Any, increase: bool = True) -> float | None:
        """Raise a learner's weight so that `rows` follow it, or lower it so that they do not.

        The other samples keep their classes as far as possible (Eq. 5). Applies the new weight and
        gives it, or gives None and changes nothing if no weight would help.
        """
        check_is_fitted(self)
        number = self._learner_number(learner)
        weight = self._fit.adjust_weight(number, self._read_rows(rows, "rows"), increase)
        if weight is not None:
            self.set_weights({learner: weight})
        return weight

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fit")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    @property
    def _multilabel(self) -> bool:
        return isinstance(self._fit.supervision, MultiLabelSupervision)

    def _refit(self, classes: NDArray[Any], supervision: Supervision) -> Self:
        self._fit = self._method.fit(supervision)
        self._set_classes(classes)
        self.user_weights_ = supervision.weights.copy()
        self.learner_weights_ = self._fit.weights
        if isinstance(supervision, MultiLabelSupervision):
            # An indicator matrix's columns keep their order.
            self.classes_, self.thresholds_ = classes, cast(MultiLabelFit, self._fit).thresholds
            answers = supervision.answers_of(np.arange(len(supervision.labels)))
            chances = self._fit.distributions().astype(float) * supervision.taught
            self.label_distributions_ = np.where(answers < 0, chances, answers)
            self.transduction_ = np.where(answers < 0, chances > self.thresholds_, answers).astype(
                int
            )
            return self
        distributions = _as_float64(self._fit.distributions())
        shots = supervision.shots
        distributions[shots] = 0
        distributions[shots, supervision.labels[shots]] = 1
        self.label_distributions_ = distributions[:, self._sorting]
        if len(classes):
            self.transduction_ = self.classes_[self.label_distributions_.argmax(axis=1)]
        else:
            self.transduction_ = np.full(len(distributions), UNLABELLED)
        return self

    def _learner_number(self, name: str) -> int:
        if name not in self.learner_names_:
            raise AnyshotError(f"No learner is named {name!r}. There are {self.learner_names_}.")
        return self.learner_names_.index(name)

    def _read_weights(self, given: Any, start: FloatArray) -> FloatArray:
        weights = start.copy()
        if isinstance(given, Mapping):
            for name, weight in given.items():
                weights[self._learner_number(name)] = weight
        elif given is not None:
            weights = np.array(untensor(given), dtype=float)
        usable = np.isfinite(weights).all() and (weights >= 0).all() and weights.any()
        if weights.shape != start.shape or not usable:
            raise AnyshotError(
                f"weights must be {len(start)} numbers of 0 or more, not all 0, but got {given!r}."
            )
        return weights

    def _read_rows(self, given: Any, name: str) -> IntArray:
        n_samples = len(self.transduction_)
        rows = np.asarray(untensor(given))
        if rows.dtype == bool and rows.shape == (n_samples,):
            return np.flatnonzero(rows)
        if rows.size and (rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= n_samples):
            raise AnyshotError(
                f"{name} must be row numbers from 0 to {n_samples - 1}, or a mask of {n_samples}."
            )
        return np.unique(rows).astype(np.intp)


def _supervision(
    labels: NDArray[Any], n_classes: int, weights: FloatArray, priors: tuple[Prior, ...]
) -> Supervision:
    """From each sample's class, or from its row of answers."""
    if labels.ndim == 1:
        return Supervision(labels, n_classes, weights, priors)
    rows = np.flatnonzero((labels != UNLABELLED).any(axis=1))
    is_shot = (labels[rows] != UNLABELLED).all(axis=1)
    return MultiLabelSupervision.of(len(labels), rows, labels[rows], is_shot, weights, priors)


def _as_float64(distributions: FloatArray) -> FloatArray:
    """Rows that sum to 1 in double precision, as scikit-learn's metrics expect."""
    return distributions / distributions.sum(axis=1, keepdims=True, dtype=np.float64)


def _read_prior(prior: Any, n_samples: int, n_classes: int) -> FloatArray:
    scores = check_array(
        untensor(prior),
        dtype=np.float32,
        copy=True,
        ensure_all_finite="allow-nan",
        input_name=PRIOR,
    )
    if scores.shape != (n_samples, n_classes):
        raise AnyshotError(
            f"prior must be (samples, classes), here {(n_samples, n_classes)}, not {scores.shape}. "
            "Name classes that have no shot in `classes`."
        )
    missing = np.isnan(scores)
    if (missing.any(axis=0) & ~missing.all(axis=0)).any():
        raise AnyshotError("prior may hold NaN only as whole columns: classes it says nothing of.")
    return scores
