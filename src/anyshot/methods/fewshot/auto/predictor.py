"""A fit without its pool: what classifies new samples, and its stored form."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from anyshot.methods.fewshot.auto.decision_function import DecisionFunction, Inputs, Link, Mean
from anyshot.methods.fewshot.auto.priors import CentredPrior, PriorMixture
from anyshot.methods.fewshot.auto.space import JointSpace
from anyshot.methods.fewshot.priors import PriorSoftmax
from anyshot.numerics.arrays import Arrays, FloatArray
from anyshot.numerics.features import Transform, chunks, unit


@dataclass(frozen=True)
class AutoPredictor:
    """`transforms` and the denoising `axes` are those of the learners in `space`, by number."""

    transforms: Mapping[int, Transform]
    axes: Mapping[int, FloatArray]
    space: JointSpace
    priors: PriorMixture
    function: DecisionFunction

    @property
    def learners(self) -> tuple[int, ...]:
        return (*self.transforms, *self.priors.parts)

    def distributions(self, inputs: Mapping[int, FloatArray]) -> FloatArray:
        n_rows, n_classes = len(inputs[self.learners[0]]), len(self.function.known)
        result = np.empty((n_rows, n_classes), dtype=np.float32)
        for chunk in chunks(n_rows, max(n_classes, *self.function.centres.shape)):
            part = self.joined({k: inputs[k][chunk] for k in self.learners})
            result[chunk] = self.function.distributions(part)
        return result

    def joined(self, inputs: Mapping[int, FloatArray]) -> Inputs:
        """From each learner's raw features or prior scores to the decision function's inputs."""
        # In single precision, a sample's result would vary with the size of its batch.
        plain = {k: make(inputs[k]).astype(np.float64) for k, make in self.transforms.items()}
        vectors = self.space.join(
            lambda k, width: unit(plain[k] @ self.axes[k])[:, :width],
            lambda k, width: plain[k][:, :width],
        )
        return Inputs(vectors, self.priors(inputs, len(vectors)))

    def to_arrays(self) -> Arrays:
        """Every number that the answers depend on, as `classifier/schema.py` lists them."""
        space, function = self.space, self.function
        values: dict[str, Any] = {
            "embedding_widths": space.widths,
            "embedding_scales": space.scales,
            "feature_widths": space.plain_widths,
            "feature_scales": space.plain_scales,
            "priors": np.array([*self.priors.parts], dtype=int),
            "has_shots": self.priors.has_shots,
            "known": function.known,
            "base_rates": function.mean.base_rates,
            "prior_factors": function.mean.prior_factors,
            "cluster_factors": function.mean.cluster_factors,
            "cluster_directions": function.mean.cluster_directions,
            "cluster_biases": function.mean.cluster_biases,
            "kernel_centres": function.centres,
            "kernel_gamma": function.gamma,
            "kernel_coefficients": function.coefficients,
            "logit_blur": function.link.blur,
            "logit_power": function.link.power,
            "logit_power_slope": function.link.power_slope,
            "uniform_share": function.link.uniform_share,
            "prior_reliance": function.prior_reliance,
            "prior_mix": function.prior_mix,
        }
        for k, transform in self.transforms.items():
            values |= transform.to_arrays(k)
        values |= {f"embedding{k}": axes for k, axes in self.axes.items()}
        for k, prior in self.priors.parts.items():
            values[f"prior_classes{k}"] = prior.classes
            values[f"prior_offsets{k}"] = prior.offsets
            values[f"prior_scale{k}"] = prior.softmax.scale
            values[f"prior_weight{k}"] = self.priors.weights[k]
        return {key: np.asarray(value) for key, value in values.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        space = JointSpace(
            widths=arrays["embedding_widths"],
            scales=arrays["embedding_scales"],
            plain_widths=arrays["feature_widths"],
            plain_scales=arrays["feature_scales"],
        )
        parts, weights = {}, {}
        for k in arrays["priors"].tolist():
            softmax = PriorSoftmax(arrays[f"prior_classes{k}"], float(arrays[f"prior_scale{k}"]))
            parts[k] = CentredPrior(softmax, arrays[f"prior_offsets{k}"])
            weights[k] = float(arrays[f"prior_weight{k}"])
        return cls(
            transforms={k: Transform.from_arrays(arrays, k) for k in space.learners},
            axes={k: arrays[f"embedding{k}"] for k in space.learners if space.widths[k]},
            space=space,
            priors=PriorMixture(parts, weights, arrays["has_shots"]),
            function=DecisionFunction(
                known=arrays["known"],
                mean=Mean(
                    base_rates=arrays["base_rates"],
                    prior_factors=arrays["prior_factors"],
                    cluster_factors=arrays["cluster_factors"],
                    cluster_directions=arrays["cluster_directions"],
                    cluster_biases=arrays["cluster_biases"],
                ),
                centres=arrays["kernel_centres"],
                gamma=float(arrays["kernel_gamma"]),
                coefficients=arrays["kernel_coefficients"],
                link=Link(
                    blur=float(arrays["logit_blur"]),
                    power=float(arrays["logit_power"]),
                    power_slope=float(arrays["logit_power_slope"]),
                    uniform_share=float(arrays["uniform_share"]),
                ),
                prior_reliance=arrays["prior_reliance"],
                prior_mix=float(arrays["prior_mix"]),
            ),
        )
