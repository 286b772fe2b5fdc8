"""What `auto` keeps of a multi-label fit: a logistic model for each class, and no sample."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from anyshot.methods.fewshot.multilabel.calibration import sigmoid
from anyshot.methods.fewshot.multilabel.priors import Standardiser
from anyshot.numerics.arrays import Arrays, FloatArray
from anyshot.numerics.features import Transform


@dataclass(frozen=True)
class AutoMultiLabelPredictor:
    """The mappings are by learner number."""

    transforms: Mapping[int, Transform]
    coefficients: Mapping[int, FloatArray]
    frequencies: Mapping[int, FloatArray]
    phases: FloatArray
    wave_coefficients: FloatArray
    priors: Mapping[int, Standardiser]
    prior_slopes: Mapping[int, FloatArray]
    intercepts: FloatArray
    ceilings: FloatArray

    @property
    def learners(self) -> tuple[int, ...]:
        return (*self.transforms, *self.priors)

    def distributions(self, inputs: Mapping[int, FloatArray]) -> FloatArray:
        # In single precision, a sample's result would vary with the size of its batch.
        return self.probabilities(
            lambda k: self.transforms[k](inputs[k]).astype(np.float64), inputs.__getitem__
        )

    def probabilities(
        self, vectors: Callable[[int], FloatArray], scores: Callable[[int], FloatArray]
    ) -> FloatArray:
        """(n, n_classes), from each learner's unit `vectors` and each prior's `scores`."""
        logits, angles = self.intercepts, self.phases
        for k, coefficients in self.coefficients.items():
            own = vectors(k)
            logits, angles = logits + own @ coefficients, angles + own @ self.frequencies[k]
        if len(self.phases):
            logits = logits + np.cos(angles) @ self.wave_coefficients
        for k, standardiser in self.priors.items():
            logits = logits + standardiser(scores(k)) * self.prior_slopes[k]
        return (self.ceilings * sigmoid(logits)).astype(np.float32, copy=False)

    def to_arrays(self) -> Arrays:
        arrays = {
            "phases": self.phases,
            "wave_coefficients": self.wave_coefficients,
            "intercepts": self.intercepts,
            "ceilings": self.ceilings,
        }
        for k, transform in self.transforms.items():
            arrays |= transform.to_arrays(k)
            arrays[f"coefficients{k}"] = self.coefficients[k]
            arrays[f"frequencies{k}"] = self.frequencies[k]
        for k, standardiser in self.priors.items():
            arrays |= {**standardiser.to_arrays(k), f"prior_slopes{k}": self.prior_slopes[k]}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        coefficients, slopes = (
            by_learner(arrays, "coefficients"),
            by_learner(arrays, "prior_slopes"),
        )
        return cls(
            transforms={k: Transform.from_arrays(arrays, k) for k in coefficients},
            coefficients=coefficients,
            frequencies={k: arrays[f"frequencies{k}"] for k in coefficients},
            phases=arrays["phases"],
            wave_coefficients=arrays["wave_coefficients"],
            priors={k: Standardiser.from_arrays(arrays, k) for k in slopes},
            prior_slopes=slopes,
            intercepts=arrays["intercepts"],
            ceilings=arrays["ceilings"],
        )


def by_learner(arrays: Arrays, stem: str) -> dict[int, FloatArray]:
    """The arrays whose keys are `stem` and a learner's number, in the learners' order."""
    numbers = sorted(int(key.removeprefix(stem)) for key in arrays if key.startswith(stem))
    return {k: arrays[f"{stem}{k}"] for k in numbers}
