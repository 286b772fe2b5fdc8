"""A fit without its pool: what classifies new samples, and its stored form."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from anyshot.methods.fewshot.auto.classifier import Classifier
from anyshot.methods.fewshot.auto.hints import Hint, Hints
from anyshot.methods.fewshot.auto.space import Space
from anyshot.methods.fewshot.priors import PriorSoftmax
from anyshot.numerics.arrays import Arrays, FloatArray
from anyshot.numerics.features import Transform, chunks, unit


@dataclass(frozen=True)
class AutoPredictor:
    """`transforms` and the embeddings' `axes` are those of the learners in `space`, by number."""

    transforms: Mapping[int, Transform]
    axes: Mapping[int, FloatArray]
    space: Space
    hints: Hints
    classifier: Classifier

    @property
    def learners(self) -> tuple[int, ...]:
        return (*self.transforms, *self.hints.parts)

    def distributions(self, inputs: Mapping[int, FloatArray]) -> FloatArray:
        n_rows, n_classes = len(inputs[self.learners[0]]), len(self.classifier.known)
        result = np.empty((n_rows, n_classes), dtype=np.float32)
        for chunk in chunks(n_rows, max(n_classes, *self.classifier.centres.shape)):
            result[chunk] = self._distributions({k: inputs[k][chunk] for k in self.learners})
        return result

    def _distributions(self, inputs: Mapping[int, FloatArray]) -> FloatArray:
        # In single precision, a sample's result would vary with the size of its batch.
        plain = {k: make(inputs[k]).astype(np.float64) for k, make in self.transforms.items()}
        vectors = self.space.join(
            lambda k, width: unit(plain[k] @ self.axes[k])[:, :width], plain.__getitem__
        )
        return self.classifier.distributions(vectors, self.hints(inputs, len(vectors)))

    def to_arrays(self) -> Arrays:
        arrays = {"has_shots": self.hints.has_shots, "priors": np.array([*self.hints.parts], int)}
        for part in (self.space, self.classifier):
            arrays |= {f.name: np.atleast_1d(getattr(part, f.name)) for f in fields(part)}
        for k, transform in self.transforms.items():
            arrays |= transform.to_arrays(k)
        arrays |= {f"embedding{k}": axes for k, axes in self.axes.items()}
        for k, hint in self.hints.parts.items():
            arrays[f"taught{k}"], arrays[f"offsets{k}"] = hint.learner.taught, hint.offsets
            arrays[f"prior{k}"] = np.array([hint.learner.scale, self.hints.weights[k]])
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        space: Space = _restore(Space, arrays)
        parts, weights = {}, {}
        for k in arrays["priors"].tolist():
            scale, weights[k] = arrays[f"prior{k}"].tolist()
            parts[k] = Hint(PriorSoftmax(arrays[f"taught{k}"], scale), arrays[f"offsets{k}"])
        return cls(
            transforms={k: Transform.from_arrays(arrays, k) for k in space.learners},
            axes={k: arrays[f"embedding{k}"] for k in space.learners if space.widths[k]},
            space=space,
            hints=Hints(parts, weights, arrays["has_shots"]),
            classifier=_restore(Classifier, arrays),
        )


def _restore(kind: Any, arrays: Arrays) -> Any:
    return kind(
        *(arrays[f.name].item() if f.type is float else arrays[f.name] for f in fields(kind))
    )
