"""`auto`'s stages in the order they run, for one set of answers and one set of weights."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from anyshot.methods.contracts import UNLABELLED, AnswerArray
from anyshot.methods.fewshot.multilabel.calibration import Calibration, best_thresholds, usual_rate
from anyshot.methods.fewshot.multilabel.contracts import MultiLabelSupervision, numbered
from anyshot.methods.fewshot.multilabel.predictor import AutoMultiLabelPredictor
from anyshot.methods.fewshot.multilabel.priors import Standardiser
from anyshot.methods.fewshot.multilabel.regression import (
    CONSTANT,
    Design,
    Regression,
    Space,
    learner_weights,
)
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.features import Features, at_most, chunks

FIRST_PRIOR_SLOPE = 0.1
"""What one standard deviation of the priors, together, adds to a score before any answer."""
PRIOR_SLOPE_SPREAD = 0.05
IMAGINED_ANSWERS = 20
"""The base rate starts from so many answers at `usual_rate`."""
WEIGHING_ROWS = 128
CALIBRATION_ANSWERS = 200_000


@dataclass(frozen=True)
class Evidence:
    """What the user's weights do not change."""

    features: Features
    supervision: MultiLabelSupervision
    rows: IntArray
    """The answered samples, without near-duplicates that only repeat another's answers."""
    answers: AnswerArray
    groups: IntArray
    """Equal for related samples among `rows`, which do not vouch for one another."""
    priors: Mapping[int, Standardiser]
    reference: IntArray
    """The samples that thresholds are set on."""
    seed: int

    @cached_property
    def rate(self) -> float:
        imagined = IMAGINED_ANSWERS * usual_rate(self.supervision.n_classes)
        given = np.count_nonzero(self.answers != UNLABELLED)
        return float((np.count_nonzero(self.answers == 1) + imagined) / (given + IMAGINED_ANSWERS))

    @cached_property
    def blocks(self) -> list[tuple[IntArray, IntArray]]:
        """(places in `rows`, classes): the classes that the same samples answer, most first."""
        given = (self.answers != UNLABELLED).T
        numbers = numbered(given)
        groups = [np.flatnonzero(numbers == number) for number in np.unique(numbers)]
        groups.sort(key=lambda classes: -given[classes].sum())
        if not groups:
            return [(self.rows[:0], self.rows[:0])]
        return [(np.flatnonzero(given[classes[0]]), classes) for classes in groups]

    def scores(self, learner: int) -> FloatArray:
        return self.supervision.priors[learner - self.features.n_learners].scores

    @cached_property
    def standardised(self) -> FloatArray:
        """(len(rows), n_classes, n_priors)."""
        stacked = np.empty((*self.answers.shape, len(self.priors)), dtype=np.float32)
        for place, (k, standardiser) in enumerate(self.priors.items()):
            stacked[..., place] = standardiser(self.scores(k)[self.rows])
        return stacked

    @cached_property
    def learner_weights(self) -> FloatArray:
        places, classes = self.blocks[0]
        cells = np.ix_(some := at_most(places, WEIGHING_ROWS, self.seed), classes)
        first = FIRST_PRIOR_SLOPE * self.standardised[cells].sum(axis=2) / max(len(self.priors), 1)
        learners = [self.features.of(k, self.rows[some]) for k in range(self.features.n_learners)]
        return learner_weights(learners, (self.answers[cells] - self.rate - first).astype("f"))


class Posterior:
    """score = base rate + slopes . priors + a Gaussian process on what that leaves."""

    def __init__(self, evidence: Evidence, weights: FloatArray) -> None:
        self.evidence = evidence
        n, rate = evidence.features.n_learners, evidence.rate
        self.learner_weights = evidence.learner_weights * weights[:n]
        space = Space.of(evidence.features, self.learner_weights, evidence.seed)
        design = Design(space, evidence.rows, evidence.seed)
        self.regressions = [Regression(design, places) for places, _ in evidence.blocks]
        self.prior_slopes = self._prior_slopes(weights[n:] > 0) * weights[n:].astype(np.float32)

        residuals = evidence.answers - np.float32(rate) - evidence.standardised @ self.prior_slopes
        duals, self.left_out = np.zeros((2, *residuals.shape), dtype=np.float32)
        for regression, block in zip(self.regressions, evidence.blocks, strict=True):
            cells = np.ix_(*block)
            duals[cells] = regression.solve(residuals[cells])
            errors = regression.left_out_errors(duals[cells], evidence.groups[block[0]])
            self.left_out[cells] = evidence.answers[cells] - errors
        most = CALIBRATION_ANSWERS // max(residuals.shape[1], 1)
        some = at_most(np.arange(len(residuals)), most, evidence.seed)
        self.calibration = Calibration.fit(self.left_out[some], evidence.answers[some], rate)
        self.predictor = self._predictor(space, design.coefficients(duals), weights)

    def probabilities(self, rows: IntArray) -> FloatArray:
        """(n_rows, n_classes)."""
        if len(self.evidence.reference) == self.evidence.features.n_samples:
            return self._of_reference[rows]
        return self._computed(rows)

    @cached_property
    def thresholds(self) -> FloatArray:
        return best_thresholds(self._of_reference, self.evidence.supervision.taught)

    @cached_property
    def _of_reference(self) -> FloatArray:
        return self._computed(self.evidence.reference)

    def _computed(self, rows: IntArray) -> FloatArray:
        evidence, n_classes = self.evidence, self.evidence.supervision.n_classes
        probabilities = np.empty((len(rows), n_classes), dtype=np.float32)
        for chunk in chunks(len(rows), max(n_classes, 1_024)):
            part = rows[chunk]
            # A slice of the features copies nothing.
            which = slice(part[0], part[-1] + 1) if (np.diff(part) == 1).all() else part
            probabilities[chunk] = self.predictor.probabilities(
                lambda k, which=which: evidence.features.of(k, which),  # type: ignore[misc]
                lambda k, which=which: evidence.scores(k)[which],  # type: ignore[misc]
            )
        return probabilities

    def _prior_slopes(self, on: BoolArray) -> FloatArray:
        """Generalised least squares over all classes (Eq. 2.41): poor names lose their say."""
        evidence = self.evidence
        variance = evidence.rate * (1 - evidence.rate)
        precision = np.eye(len(on)) / PRIOR_SLOPE_SPREAD**2
        moments = precision @ (on * FIRST_PRIOR_SLOPE / max(on.sum(), 1))
        for regression, block in zip(self.regressions, evidence.blocks, strict=True):
            basis = evidence.standardised[np.ix_(*block)] * on
            if basis.size:
                solved = regression.solve(basis.reshape(len(basis), -1)).reshape(-1, len(on))
                targets = evidence.answers[np.ix_(*block)].ravel() - evidence.rate
                precision += solved.T @ basis.reshape(-1, len(on)) / variance
                moments += solved.T @ targets / variance
        return np.linalg.solve(precision, moments).clip(0).astype(np.float32)

    def _predictor(
        self, space: Space, coefficients: FloatArray, weights: FloatArray
    ) -> AutoMultiLabelPredictor:
        """The calibration's lines are multiplied into the coefficients."""
        evidence, lines = self.evidence, self.calibration
        coefficients = coefficients * lines.slopes
        slopes = dict(zip(evidence.priors, self.prior_slopes, strict=True))
        priors = {k: prior for k, prior in evidence.priors.items() if weights[k]}
        constant = coefficients[-1] * CONSTANT**0.5 + evidence.rate * lines.slopes
        return AutoMultiLabelPredictor(
            transforms={k: evidence.features.transforms[k] for k in space.scales},
            coefficients=space.by_learner(coefficients),
            frequencies=space.by_learner(space.frequencies),
            phases=space.phases,
            wave_coefficients=coefficients[len(space.frequencies) : -1] * space.wave_scale,
            priors=priors,
            prior_slopes={k: slopes[k] * lines.slopes for k in priors},
            intercepts=constant + lines.intercepts,
            ceilings=lines.ceilings,
        )
