"""A fitted attribute model, and what the views ask of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from anyshot.methods.zeroshot.compatibility import Account, Compatibility
from anyshot.methods.zeroshot.diagnostics.diagnosis import Diagnosis
from anyshot.methods.zeroshot.predictor import AttributePredictor, normalised
from anyshot.methods.zeroshot.supervision import AttributeSupervision
from anyshot.numerics.arrays import BoolArray, FloatArray, IntArray
from anyshot.numerics.features import chunks, unit


@dataclass(frozen=True)
class Confusion:
    """A class that another is likely to be taken for."""

    label: int
    similarity: float
    """The cosine of the two classes' weighted attribute vectors."""
    attributes: IntArray
    """Those that separate the two, most telling first."""
    shares: FloatArray
    """Each one's share of the squared distance: above 0 where the class asked about has more."""


@dataclass(frozen=True)
class AttributeFit:
    """One method under one supervision. A shot is always scored by a model that has not seen it."""

    supervision: AttributeSupervision
    predictor: AttributePredictor
    x: FloatArray
    scorers: list[Compatibility]
    scored_by: IntArray
    """(n_samples,) places in `scorers`: 0 for the pool, and one more for each fold of the shots."""

    @property
    def vectors(self) -> FloatArray:
        """(n_classes, n_attributes) the classes as the model sees them: centred and weighted."""
        return self.scorers[0].vectors

    def log_probabilities(
        self, rows: IntArray | None = None, among: BoolArray | None = None
    ) -> FloatArray:
        """(n_rows, n_classes), calibrated; NaN for a class without attributes or not `among`."""
        rows = np.arange(len(self.x)) if rows is None else rows
        result = np.empty((len(rows), len(self.vectors)), np.float32)
        for place, scorer in enumerate(self.scorers):
            own = np.flatnonzero(self.scored_by[rows] == place)
            for chunk in chunks(len(own), self.x.shape[1] + result.shape[1]):
                scores = scorer.scores(self.x[rows[own[chunk]]])
                result[own[chunk]] = normalised(scores, self.predictor.described, among)
        return result

    def account(self, row: int, label: int, against: int) -> Account:
        """Why `label` outscores `against` for one sample, or falls short of it."""
        self.predictor.require(label, against)
        return self.scorers[self.scored_by[row]].account(self.x[row], label, against)

    @cached_property
    def diagnosis(self) -> Diagnosis:
        seen, shots = self.supervision.seen, self.supervision.shots
        shots = shots[seen[self.supervision.labels[shots]]]
        # A lone seen class has only the unseen ones to be mistaken for.
        among = seen if seen.sum() > 1 else None
        predicted = np.nanargmax(self.log_probabilities(shots, among), axis=1)
        wrong = predicted != self.supervision.labels[shots]
        rows, labels, predicted = (
            shots[wrong],
            self.supervision.labels[shots[wrong]],
            predicted[wrong],
        )
        blame = np.empty((len(rows), self.vectors.shape[1]), np.float32)
        for place, scorer in enumerate(self.scorers):
            own = self.scored_by[rows] == place
            activations, summands = scorer.summands(self.x[rows[own]], predicted[own], labels[own])
            blame[own] = np.maximum(summands, 0) * np.sign(activations)
        return Diagnosis(self.supervision.counts * seen, rows, labels, predicted, blame)

    def confusions(self, label: int, n: int = 5, n_attributes: int = 5) -> list[Confusion]:
        """The `n` classes that `label` is most like by its attributes, and what separates them."""
        self.predictor.require(label)
        directions = unit(self.vectors)
        similarity = directions @ directions[label]
        others = [k for k in np.argsort(-similarity) if k != label and self.predictor.described[k]]
        confusions = []
        for other in others[:n]:
            difference = self.vectors[label] - self.vectors[other]
            shares = difference * np.abs(difference) / max(float(difference @ difference), 1e-12)
            # Scaling classes to unit length parts their vectors even where the table agrees.
            shares *= np.sign(shares) == np.sign(
                self.supervision.table[label] - self.supervision.table[other]
            )
            order = np.argsort(-np.abs(shares))[: min(n_attributes, np.count_nonzero(shares))]
            confusions.append(Confusion(int(other), float(similarity[other]), order, shares[order]))
        return confusions
