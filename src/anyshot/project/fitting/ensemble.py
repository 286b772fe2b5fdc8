"""A fitted ensemble with its predictions."""

from collections.abc import Sequence

import numpy as np

from anyshot.cache.memory import MemoryCache
from anyshot.classifier.candidates import limited
from anyshot.classifier.predictions import Predictions
from anyshot.methods.contracts import UNLABELLED, Fit
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.features import Features, chunks
from anyshot.project.fitting.priors import PriorLearner


class FittedEnsemble:
    """Shared by every revision of a project that teaches the same."""

    shared_key = ""
    """Differs with whatever its learners depend on beside its own supervision."""

    def __init__(
        self,
        fit: Fit,
        features: Features,
        learners: Sequence[str],
        priors: Sequence[PriorLearner],
        pool_used: bool,
        candidates: BoolArray,
        noes: tuple[IntArray, BoolArray] | None = None,
    ) -> None:
        """`noes` are sorted rows, and for each the classes that a person said it is not of."""
        self._noes = noes
        self.fit = fit
        self.pool_used = pool_used
        self.features = features
        self.learners = tuple(learners)
        """The names of the feature learners, then of the priors."""
        self.priors = tuple(priors)
        self.recent = MemoryCache(64)
        """What views have derived from this model."""
        self.taught = self._taught()
        """(n_classes,) which classes a learner that is on knows anything of."""
        self.candidates = candidates
        """(n_classes,) the classes that the project's own setting lets predictions be among."""
        self.predictions = self._predict(candidates)

    @property
    def thresholds(self) -> FloatArray | None:
        """(n_classes,) above which each is predicted; None where a sample has one class."""
        return None

    def distributions(self, rows: IntArray, candidates: BoolArray | None = None) -> FloatArray:
        """(n_rows, n_classes), all zero while no class is taught, and certain for shots."""
        candidates = self.taught & (self.candidates if candidates is None else candidates)
        labels = self.fit.supervision.labels[rows]
        shots = labels != UNLABELLED
        distributions = np.zeros((len(rows), len(candidates)), dtype=np.float32)
        distributions[shots, labels[shots]] = 1
        if candidates.any() and not shots.all():
            distributions[~shots] = limited(self.fit.distributions(rows[~shots]), candidates)
        if self._noes is not None:
            answered, denied = self._noes
            known = np.flatnonzero(np.isin(rows, answered) & ~shots)
            allowed = ~denied[np.searchsorted(answered, rows[known])]
            distributions[known] = limited(distributions[known], allowed)
        return distributions

    def predict(self, candidates: BoolArray) -> Predictions:
        usual = np.array_equal(candidates, self.candidates)
        return self.predictions if usual else self._predict(candidates)

    def _taught(self) -> BoolArray:
        supervision = self.fit.supervision
        shots = np.bincount(supervision.labels[supervision.shots], minlength=supervision.n_classes)
        taught = shots > 0
        for weight, prior in zip(
            supervision.weights[self.features.n_learners :], supervision.priors, strict=True
        ):
            taught |= (weight > 0) & ~np.isnan(prior.scores[0])
        return taught

    def _decide(self, distributions: FloatArray) -> Predictions:
        return Predictions.of(distributions)

    def _predict(self, candidates: BoolArray) -> Predictions:
        rows = np.arange(self.features.n_samples)
        parts = chunks(len(rows), len(candidates))
        decided = [self._decide(self.distributions(rows[part], candidates)) for part in parts]
        return decided[0].joined(decided)
