"""A fit without its pool: what classifies new samples, and its stored form."""

from collections.abc import Mapping
from dataclasses import dataclass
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
        """Every number that the answers depend on, as `classifier/schema.py` lists them."""
        space, classifier = self.space, self.classifier
        values: dict[str, Any] = {
            "embedding_widths": space.widths,
            "embedding_scales": space.scales,
            "feature_scales": space.plain_scales,
            "priors": np.array([*self.hints.parts], dtype=int),
            "has_shots": self.hints.has_shots,
            "known": classifier.known,
            "base_rates": classifier.base_rates,
            "prior_factors": classifier.hint_scales,
            "cluster_directions": classifier.directions,
            "cluster_share": classifier.pool_share,
            "kernel_centres": classifier.centres,
            "kernel_gamma": classifier.sharpness,
            "kernel_coefficients": classifier.coefficients,
            "class_boosts": classifier.boosts,
            "logit_blur": classifier.blur,
            "logit_power": classifier.power[0],
            "logit_power_slope": classifier.power[1],
            "logit_scale": classifier.boldness,
            "prior_reliance": classifier.reliance,
            "prior_mix": classifier.deference,
        }
        for k, transform in self.transforms.items():
            values |= transform.to_arrays(k)
        values |= {f"embedding{k}": axes for k, axes in self.axes.items()}
        for k, hint in self.hints.parts.items():
            values[f"prior_classes{k}"] = hint.learner.taught
            values[f"prior_offsets{k}"] = hint.offsets
            values[f"prior_scale{k}"] = hint.learner.scale
            values[f"prior_weight{k}"] = self.hints.weights[k]
        return {key: np.asarray(value) for key, value in values.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        space = Space(
            arrays["embedding_widths"], arrays["embedding_scales"], arrays["feature_scales"]
        )
        parts, weights = {}, {}
        for k in arrays["priors"].tolist():
            prior = PriorSoftmax(arrays[f"prior_classes{k}"], float(arrays[f"prior_scale{k}"]))
            parts[k] = Hint(prior, arrays[f"prior_offsets{k}"])
            weights[k] = float(arrays[f"prior_weight{k}"])
        return cls(
            transforms={k: Transform.from_arrays(arrays, k) for k in space.learners},
            axes={k: arrays[f"embedding{k}"] for k in space.learners if space.widths[k]},
            space=space,
            hints=Hints(parts, weights, arrays["has_shots"]),
            classifier=Classifier(
                known=arrays["known"],
                base_rates=arrays["base_rates"],
                hint_scales=arrays["prior_factors"],
                directions=arrays["cluster_directions"],
                pool_share=float(arrays["cluster_share"]),
                centres=arrays["kernel_centres"],
                sharpness=float(arrays["kernel_gamma"]),
                coefficients=arrays["kernel_coefficients"],
                boosts=arrays["class_boosts"],
                blur=float(arrays["logit_blur"]),
                power=(float(arrays["logit_power"]), float(arrays["logit_power_slope"])),
                boldness=float(arrays["logit_scale"]),
                reliance=arrays["prior_reliance"],
                deference=float(arrays["prior_mix"]),
            ),
        )
